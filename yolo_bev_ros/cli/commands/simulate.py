"""yolo-bev simulate"""

import signal
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import size_px


def simulate(
    out: Annotated[Path, typer.Option(help="The bag's folder, which must be new.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same flight.")] = 0,
    seconds: Annotated[float | None, typer.Option(help="Unset, as long as the story needs.")] = None,
    story: Annotated[str, typer.Option(help="overboard, drop, search, crowd, passes or revisit.")] = "overboard",
    people: Annotated[int, typer.Option(help="0 for an empty sea.")] = 1,
    debris: Annotated[int, typer.Option(help="Pieces along the whole flight.")] = 3,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT", help="Of the pictures.")] = "1920x1080",
    fps: Annotated[float, typer.Option(help="Pictures per second.")] = 30.0,
    height: Annotated[float | None, typer.Option(help="Metres above the sea. Unset, by the seed.")] = None,
    pitch: Annotated[float | None, typer.Option(help="Degrees; -90 is straight down. Unset, by the seed.")] = None,
    sea_state: Annotated[float | None, typer.Option(help="0 is calm, 1 is rough. Unset, by the seed.")] = None,
    yaw_bias: Annotated[float | None, typer.Option(help="The gimbal's error in degrees. Unset, by the seed.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="bgr8 pictures instead of JPEG.")] = False,
) -> None:
    """Write a bag of a simulated flight, with its ground truth on /truth."""
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.outputs.bag_writer import BagWriter
    from yolo_bev_ros.sources.simulator import TRUTH_TOPIC, Scenario, Simulator, Story

    width_px, height_px = size_px(size)
    scenario = Scenario(
        seed=seed,
        story=Story(story),
        seconds=seconds,
        people=people,
        debris=debris,
        width_px=width_px,
        height_px=height_px,
        fps=fps,
        height_m=height,
        pitch_deg=pitch,
        sea_state=sea_state,
        yaw_bias_deg=yaw_bias,
    )
    simulator = Simulator(scenario)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with BagWriter(out) as bag, progress_bar() as bar:
        task = bar.add_task("simulate", total=len(simulator.frame_times_s))
        for topic, _, time_s, message in simulator.messages(raw):
            bag.write(topic, time_s, message)
            if topic == TRUTH_TOPIC:
                bar.advance(task)
    print(f"{len(simulator.frame_times_s)} simulated frames ({simulator.stage.seconds:.1f} s) in {out}")
