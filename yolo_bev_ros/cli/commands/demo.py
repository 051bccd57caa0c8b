import itertools
import sys
from dataclasses import replace
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import Assignments, Params, settings_from

ROUNDS_HELP = "How often to tell the story; 0 is until Ctrl-C, the default at a terminal. Elsewhere the default is 1."
SEARCH_HELP = "Tell the other story: nobody sees the fall, and the drone searches by the guidance."


def demo(
    search: Annotated[bool, typer.Option("--search", help=SEARCH_HELP)] = False,
    seed: Annotated[int, typer.Option(help="Chooses the sea, the ship and the flight.")] = 0,
    people: Annotated[int, typer.Option(help="How many fall overboard.")] = 1,
    seconds: Annotated[float | None, typer.Option(help="The length of a round. The whole story takes 60.")] = None,
    rounds: Annotated[int | None, typer.Option(min=0, help=ROUNDS_HELP)] = None,
    fps: Annotated[float, typer.Option(help="The simulated camera's frame rate.")] = 15.0,
    width: Annotated[int, typer.Option(help="The width of its pictures, in pixels.")] = 1920,
    rate: Annotated[float, typer.Option(min=0.1, max=10, help="Times real time.")] = 1.0,
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Fly the simulator through the real node, on loopback only: a fall, the alarm and the rescue."""
    from yolo_bev_ros.ros import ros_command
    from yolo_bev_ros.sources.simulator import Scenario

    scenario = Scenario(seed=seed, people=people, seconds=seconds, fps=fps, width_px=width, height_px=width * 9 // 16)
    sections = settings_from(params, assignments).model_dump(mode="json", exclude_unset=True)
    given = {f"{section}.{name}": value for section, values in sections.items() for name, value in values.items()}
    if rounds is None:
        rounds = 0 if sys.stdout.isatty() and seconds is None else 1
    with ros_command():
        from yolo_bev_ros.ros.demo import run_demo
        from yolo_bev_ros.ros.demo_search import run_search_demo

        if not search:
            run_demo(scenario, rounds, rate, given, typer.echo)
            return
        for number in range(rounds) if rounds else itertools.count():
            run_search_demo(replace(scenario, seed=seed + number), rate, given, typer.echo)
