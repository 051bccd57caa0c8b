"""Freezes tracks into the reports that leave the camera."""

from yolo_bev_ros.records import ContactReport, LatLon, Observation, TrackState
from yolo_bev_ros.tracking.kalman import VELOCITY, Filters
from yolo_bev_ros.tracking.track import Track
from yolo_bev_ros.tracking.viewpoint import Viewpoint

NO_DRIFT = (0.0, 0.0, None)


def reports_of(tracks: list[Track], filters: Filters, view: Viewpoint, camera_id: str) -> list[ContactReport]:
    """One for each track, whose filter has the same row."""
    if not tracks:
        return []
    place = LatLon(view.pose.latitude_deg, view.pose.longitude_deg) if view.estimate.located else None
    drifts = filters.observed_velocities() if view.is_measured else [NO_DRIFT] * len(tracks)
    reports, basis, is_measured = [], view.basis, view.is_measured
    is_over_the_sea = view.is_over_the_sea
    for track, drift, (east_mps, north_mps) in zip(tracks, drifts, filters.means[:, VELOCITY].tolist(), strict=True):
        seen, observation = track.latest, None
        state = track.state if track.state > track.verdict else track.verdict
        box_xyxy = None if track.missed_frames else tuple(seen.box_xyxy.tolist())
        if box_xyxy and state > TrackState.TENTATIVE and track.firm is seen:
            observation = Observation(
                seen.time_s,
                camera_id,
                seen.position,
                seen.camera_bearing_deg,
                box_xyxy,
                seen.length_m,
                drift,
                basis,
                is_measured,
                place,
                (seen.offset_m[0], seen.offset_m[1]),
                is_over_the_sea,
                (east_mps, north_mps),
                seen.noise_m,
            )
        reports.append(
            ContactReport(
                camera_id,
                track.id,
                seen.class_name,
                state,
                track.verdict >= TrackState.LASTING,
                track.confidence,
                track.first_seen_s,
                seen.time_s,
                seen.position,
                box_xyxy,
                seen.camera_bearing_deg,
                observation,
                track.chip,
                track.breaks,
                None,
                drift,
            )
        )
    return reports
