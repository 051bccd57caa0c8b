"""Says in words what keeps the watch from seeing or placing a person. Silence must not look like an empty sea."""

from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.tracking.picture import PictureJudge

NO_FRAMES_AFTER_S, NO_SHIP_FIX_AFTER_S = 2.0, 3.5
SLOWEST_FPS = 1.8

ASSUMPTIONS = {
    "height": "height assumed",
    "tilt": "camera tilt assumed",
    "heading": "camera heading assumed",
    "lens": "field of view assumed",
}


def camera_check(frames: int, silent_s: float, judge: PictureJudge) -> Check:
    values = {"frames processed": str(frames)}
    if not frames:
        return Check("camera", Level.ERROR, "no frames yet", values)
    if silent_s > NO_FRAMES_AFTER_S:
        return Check("camera", Level.ERROR, f"no frames for {silent_s:.0f} s", values)
    if judge.is_snow:
        return Check("camera", Level.ERROR, "the picture is only noise: the video signal is lost", values)
    if judge.frozen:
        return Check("camera", Level.ERROR, "the picture is frozen", values)
    return Check("camera", Level.OK, "frames are arriving", values)


def frame_rate_check(step_s: float, too_few_looks: bool) -> Check:
    rate = f"{1 / step_s:.1f} new pictures a second" if step_s else "not measured yet"
    if too_few_looks:
        return Check(
            "frame rate", Level.WARN, f"{rate} are too few at this speed: a person passes before they can alert"
        )
    if step_s > 1 / SLOWEST_FPS:
        return Check("frame rate", Level.WARN, f"only {rate}: alerts are slow, and someone passed quickly is missed")
    return Check("frame rate", Level.OK, "high enough", {"rate": rate})


def model_check(runtime: str, fault: str | None) -> Check:
    values = {"runtime": runtime}
    return (
        Check("model", Level.ERROR, f"failed: {fault}", values) if fault else Check("model", Level.OK, runtime, values)
    )


def view_check(camera: Check, blind_because: str | None) -> Check:
    if camera.level is not Level.OK:
        return Check("view", Level.WARN, "not searching: no live picture")
    if blind_because:
        return Check("view", Level.ERROR, f"no person could be seen: {blind_because}")
    return Check("view", Level.OK, "a person could be seen")


def fix_check(estimate: PoseEstimate, newest_fix_s: float | None, carrier: str = "drone") -> Check:
    if estimate.located:
        return Check("fix", Level.OK, f"the {carrier} has a fix")
    cause = "no fix yet"
    if newest_fix_s is not None:
        age_s = estimate.pose.time_s - newest_fix_s
        cause = f"no fix for {age_s:.0f} s" if age_s > 0 else f"the fix's clock is {-age_s:.0f} s ahead of the camera's"
    return unplaced_check(cause if carrier == "drone" else f"from the {carrier}, {cause}")


def unplaced_check(cause: str) -> Check:
    return Check("fix", Level.ERROR, f"{cause}: alerts have no position")


def pose_check(estimate: PoseEstimate) -> Check:
    pose, height = estimate.pose, estimate.height
    values = {"height": f"{height.metres:.1f} m, sigma {height.sigma_m:.1f} m", "height from": height.source}
    doubts = [ASSUMPTIONS[name] for name in pose.assumed if name != "heading" or pose.yaw_deg is not None]
    if pose.yaw_deg is None:
        doubts.append("no heading, so positions are the drone's own")
    doubts += estimate.doubts
    if doubts:
        return Check("pose", Level.WARN, f"ellipses are wider: {'; '.join(doubts)}", values)
    return Check("pose", Level.OK, "height, attitude and lens are known", values)


def ship_check(silent_s: float) -> Check:
    if silent_s <= NO_SHIP_FIX_AFTER_S:
        return Check("ship", Level.OK, "the ship has a fix")
    return Check(
        "ship", Level.ERROR, f"no fix from the ship for {silent_s:.0f} s: ranges and manual alarms will be wrong"
    )


def alerting_check(standby: bool, on_deck: bool, at_limit: bool, zones: int) -> Check:
    if at_limit:
        return Check("alerting", Level.ERROR, "the limit on contacts or open alerts is reached: new people are missed")
    if standby:
        return Check("alerting", Level.WARN, "standby: people raise no alert")
    if on_deck:
        return Check("alerting", Level.WARN, "below the minimum height: people on deck raise no alert")
    return Check("alerting", Level.OK, "armed", {"exclusion zones": str(zones)})


def zones_check(useless: tuple[str, ...], ellipse_m: float) -> Check:
    reason = f"narrower than a position's ellipse of {2 * ellipse_m:.0f} m, so people there still alert"
    return Check("zones", Level.WARN, f"{', '.join(useless)}: {reason}")


def possible_contacts_check(limit: int) -> Check:
    return Check("possible contacts", Level.WARN, f"{limit} are waiting, so each new one pushes the weakest out")
