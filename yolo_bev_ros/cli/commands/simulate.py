"""yolo-bev simulate"""

import signal
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import size_px

CAMERAS_FILE = "cameras.yaml"


def simulate(
    out: Annotated[Path, typer.Option(help="The bag's folder, which must be new.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same flight.")] = 0,
    seconds: Annotated[float | None, typer.Option(help="Unset, as long as the story needs.")] = None,
    story: Annotated[
        str, typer.Option(help="overboard, drop, search, crowd, passes, revisit or missing.")
    ] = "overboard",
    people: Annotated[int, typer.Option(help="0 for an empty sea.")] = 1,
    debris: Annotated[int, typer.Option(help="Pieces along the whole flight.")] = 3,
    clutter: Annotated[int | None, typer.Option(help="Birds, weed and litter. Unset, as many as --debris.")] = None,
    white_water: Annotated[bool, typer.Option("--white-water", help="Thick foam round everything afloat.")] = False,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT", help="Of the pictures.")] = "1920x1080",
    fps: Annotated[float, typer.Option(help="Pictures per second.")] = 30.0,
    height: Annotated[float | None, typer.Option(help="Metres above the sea. Unset, by the seed.")] = None,
    pitch: Annotated[float | None, typer.Option(help="Degrees; -90 is straight down. Unset, by the seed.")] = None,
    sea_state: Annotated[float | None, typer.Option(help="0 is calm, 1 is rough. Unset, by the seed.")] = None,
    yaw_bias: Annotated[float | None, typer.Option(help="The gimbal's error in degrees. Unset, by the seed.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="bgr8 pictures instead of JPEG.")] = False,
    drones: Annotated[int, typer.Option(help="With any but 1, each has its topics under its name.")] = 1,
    stern_camera: Annotated[bool, typer.Option("--stern-camera", help="Add a camera on the ship's stern.")] = False,
) -> None:
    """Write a bag of a simulated flight, with its ground truth on /truth."""
    import yaml

    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.outputs.bag_writer import BagWriter
    from yolo_bev_ros.sources.simulator import TRUTH_TOPIC, Scenario, Simulator, Story
    from yolo_bev_ros.sources.simulator.cameras import SeveralCameras

    width_px, height_px = size_px(size)
    scenario = Scenario(
        seed=seed,
        story=Story(story),
        seconds=seconds,
        people=people,
        debris=debris,
        clutter=debris if clutter is None else clutter,
        white_water=white_water,
        width_px=width_px,
        height_px=height_px,
        fps=fps,
        height_m=height,
        pitch_deg=pitch,
        sea_state=sea_state,
        yaw_bias_deg=yaw_bias,
    )
    several = SeveralCameras(scenario, drones, stern_camera) if drones != 1 or stern_camera else None
    simulator = several.lead if several else Simulator(scenario)
    frames = len(simulator.frame_times_s) * (len(several.cameras) if several else 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with BagWriter(out) as bag, progress_bar() as bar:
        task = bar.add_task("simulate", total=frames)
        for topic, _, time_s, message in (several or simulator).messages(raw):
            bag.write(topic, time_s, message)
            if topic.endswith(TRUTH_TOPIC.lstrip("/")):
                bar.advance(task)
    print(f"{frames} simulated frames ({simulator.stage.seconds:.1f} s) in {out}")
    if several:
        (out / CAMERAS_FILE).write_text(yaml.safe_dump({"/**": {"ros__parameters": several.parameters}}))
        print(f"Use it with --params {out / CAMERAS_FILE}")
