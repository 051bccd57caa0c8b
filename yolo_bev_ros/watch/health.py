"""Says in words what keeps the watch from seeing or placing a person. Silence must not look like an empty sea."""

from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.tracking.suppression import Suppression
from yolo_bev_ros.watch.clock import WatchClock

ASSUMPTIONS = {
    "height": "height assumed",
    "tilt": "camera tilt assumed",
    "heading": "camera heading assumed",
    "lens": "field of view assumed",
}


def camera_check(clock: WatchClock, frozen: bool, frames: int) -> Check:
    values = {"frames processed": str(frames)}
    if clock.last_frame_s is None:
        return Check("camera", Level.ERROR, "no frames yet", values)
    if not clock.has_frames:
        return Check("camera", Level.ERROR, f"no frames for {abs(clock.now_s - clock.last_frame_s):.0f} s", values)
    if frozen:
        return Check("camera", Level.ERROR, "the picture is frozen", values)
    return Check("camera", Level.OK, "frames are arriving", values)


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


def fix_check(estimate: PoseEstimate, newest_fix_s: float | None) -> Check:
    if estimate.located:
        return Check("fix", Level.OK, "the drone has a fix")
    cause = "no fix yet"
    if newest_fix_s is not None:
        age_s = estimate.pose.time_s - newest_fix_s
        cause = f"no fix for {age_s:.0f} s" if age_s > 0 else f"the fix's clock is {-age_s:.0f} s ahead of the camera's"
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


def ship_check(has_fix: bool) -> Check:
    if has_fix:
        return Check("ship", Level.OK, "the ship has a fix")
    return Check("ship", Level.WARN, "the ship's fix has stopped: no range and bearing")


def alerting_check(suppression: Suppression, at_limit: bool) -> Check:
    if at_limit:
        return Check("alerting", Level.ERROR, "the limit on contacts or open alerts is reached: new people are missed")
    if suppression.standby:
        return Check("alerting", Level.WARN, "standby: people raise no alert")
    if suppression.on_deck:
        return Check("alerting", Level.WARN, "below the minimum height: people raise no alert")
    return Check("alerting", Level.OK, "armed", {"exclusion zones": str(len(suppression.zones))})
