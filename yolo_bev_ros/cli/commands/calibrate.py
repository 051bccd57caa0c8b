"""yolo-bev calibrate"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_bev_ros.cli.options import Assignments, Autopilot, FixTopic, ImageTopic, ModelFile, Params, settings_from
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.cameras import PREFIX

if TYPE_CHECKING:
    from yolo_bev_ros.calibration import Trims


def calibrate(
    bag: Annotated[str, typer.Argument(help="A bag, or a video with telemetry, of passes over one floating thing.")],
    track: Annotated[Path | None, typer.Option(help="The thing's own GPS track, as GPX or CSV.")] = None,
    utc_offset: Annotated[
        float | None, typer.Option(min=-12, max=14, help="Hours ahead of UTC, for a track's times with no zone.")
    ] = None,
    camera: Annotated[str | None, typer.Option(help="Which camera, if the settings name several.")] = None,
    autopilot: Autopilot = None,
    image_topic: ImageTopic = None,
    fix_topic: FixTopic = None,
    model: ModelFile = None,
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Find the camera's yaw, pitch and roll trims and the video's delay, from passes over one floating thing."""
    from yolo_bev_ros.calibration import find_trims, read_flight
    from yolo_bev_ros.datasets.gps_tracks import read_tracks
    from yolo_bev_ros.sources.recordings import open_recording
    from yolo_bev_ros.watch.detectors import detector_for

    flags = {"inputs.autopilot": autopilot, "inputs.image_topic": image_topic, "inputs.fix_topic": fix_topic}
    settings = settings_from(params, assignments, {**flags, "detection.model": model})
    cameras = settings.by_camera
    camera_id = next(iter(cameras)) if camera is None and len(cameras) == 1 else camera or ""
    if camera_id not in cameras:
        raise InputError(f"--camera must be one that the settings name: {', '.join(cameras) or 'they name none'}")
    if track and not track.is_file():
        raise InputError(f"{track}: no such file")
    with open_recording(bag, settings) as recording:
        if recording.kind == "stream":
            raise InputError("a stream has no end; record the passes first")
        try:
            flight = read_flight(recording, cameras[camera_id], detector_for(cameras[camera_id]), camera_id)
        finally:
            for note in recording.notes:
                print(f"warning: {note}", file=sys.stderr)
    tracks = read_tracks(track, float(flight.stamps_s[0]), utc_offset) if track else []
    if track and len(tracks) != 1:
        raise InputError(f"{track} holds {len(tracks)} tracks; give one, of the floating thing")
    trims = find_trims(flight, *tracks)
    _print_trims(trims, f"{PREFIX}{camera_id}." if camera_id else "")
    if not all(estimate.is_told for estimate in trims.estimates):
        raise typer.Exit(1)


def _print_trims(trims: "Trims", prefix: str) -> None:
    """As lines of a parameter file."""
    from yolo_bev_ros.calibration.fit import ADVICE

    print(f"# {trims.sightings} sightings were used, and {trims.strays} left out as of something else.")
    for name, value, error_95, is_told in trims.estimates:
        if is_told:
            print(f"{prefix}{name}: {value:.2f}  # +/- {error_95:.2f} (95%)")
        else:
            print(f"# {prefix}{name}: this flight cannot tell (+/- {error_95:.2f}), so leave it as it is")
    if all(estimate.is_told for estimate in trims.estimates):
        print(f"# Their scatter goes from {trims.scatter_before_m:.1f} m to {trims.scatter_after_m:.1f} m.")
    else:
        print(f"# {ADVICE}")
