"""yolo-bev replay"""

import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_bev_ros.cli.options import (
    Assignments,
    Autopilot,
    FixTopic,
    ImageTopic,
    ModelFile,
    Params,
    Runtime,
    Search,
    option_for,
    settings_from,
)

if TYPE_CHECKING:
    from yolo_bev_ros.replay import Summary

INTERRUPTED_STATUS = 130


def replay(
    source: Annotated[str, typer.Argument(help="A ROS 2 or ROS 1 bag, a video file, a stream's address or a still.")],
    out: Annotated[Path | None, typer.Option(help="The folder for the results. Unset, a new NAME_replay.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in that folder.")] = False,
    video: Annotated[bool, typer.Option("--video", help="Also write the annotated video.")] = False,
    console: Annotated[bool, typer.Option("--console", help="Serve the operator's page, until Ctrl-C.")] = False,
    rate: Annotated[
        float | None,
        typer.Option(min=0, help="A multiple of real time; 0 is at full speed. Unset: 0, or 1 with --console."),
    ] = None,
    autopilot: Autopilot = None,
    image_topic: ImageTopic = None,
    fix_topic: FixTopic = None,
    model: ModelFile = None,
    search: Search = None,
    runtime: Runtime = None,
    nmea: Annotated[str | None, option_for("ship.nmea_out", "--nmea")] = None,
    nmea_in: Annotated[str | None, option_for("ship.nmea_in", "--nmea-in")] = None,
    signalk: Annotated[str | None, option_for("ship.signalk", "--signalk")] = None,
    cot: Annotated[str | None, option_for("ship.cot", "--cot")] = None,
    webhook: Annotated[str | None, option_for("ship.webhook", "--webhook")] = None,
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Run a recording through the node's pipeline, with no ROS, and write its alerts, tracks and an output bag."""
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.replay import Replay, results_folder
    from yolo_bev_ros.sources.recordings import open_recording

    flags = {
        **{"inputs.autopilot": autopilot, "inputs.image_topic": image_topic, "inputs.fix_topic": fix_topic},
        **{"detection.model": model, "detection.search": search, "detection.runtime": runtime},
        **{"ship.nmea_out": nmea, "ship.nmea_in": nmea_in, "ship.signalk": signalk, "ship.cot": cot},
        **{"ship.webhook": webhook, "console.enabled": console or None},
    }
    settings = settings_from(params, assignments, flags)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_recording(source, settings) as recording:
        folder = results_folder(recording, out, overwrite)
        for role, topic in recording.topics.items():
            print(f"{role}: {topic}", file=sys.stderr)
        with Replay(recording, settings) as session:
            if session.console_url:
                print(f"console: {session.console_url}", flush=True)
            started_s = time.perf_counter()
            with progress_bar() as bar:
                task = bar.add_task("replay", total=recording.frame_count)
                summary = session.run(
                    folder, video, float(console) if rate is None else rate, lambda _: bar.advance(task)
                )
            _print_summary(summary, folder, time.perf_counter() - started_s)
            if console and session.console_url and not summary.interrupted:
                print("The console stays open until Ctrl-C.", flush=True)
                session.serve_until_interrupted()
    for warning in session.link_warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if summary.model_failed or (summary.interrupted and recording.kind != "stream"):
        raise typer.Exit(1 if summary.model_failed else INTERRUPTED_STATUS)


def _print_summary(summary: "Summary", folder: Path, elapsed_s: float) -> None:
    for warning in summary.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for line in summary.findings:
        print(line)
    speed = f"{summary.frames} frames ({summary.duration_s:.1f} s) at {summary.frames / elapsed_s:.1f} frames a second"
    print(f"alerts: {len(summary.alerts)}; {speed}; results in {folder}", flush=True)
