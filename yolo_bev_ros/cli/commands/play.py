from pathlib import Path
from typing import Annotated

import typer


def play(
    bag: Annotated[Path, typer.Argument(help="A bag's folder, or one .db3, .mcap or .bag file.")],
    topic: Annotated[list[str] | None, typer.Option(help="Play only this topic. Repeatable.")] = None,
    rate: Annotated[float, typer.Option(min=0.01, max=1000, help="Times real time.")] = 1.0,
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end.")] = False,
    clock: Annotated[bool, typer.Option("--clock", help="Publish the bag's time on /clock, for use_sim_time.")] = False,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for a subscriber before starting.")] = 10.0,
) -> None:
    """Publish a bag's topics, with their recorded QoS, to a live node."""
    from yolo_bev_ros.ros import ros_command
    from yolo_bev_ros.sources.bags import open_bag

    with ros_command(), open_bag(bag) as opened:
        from yolo_bev_ros.ros.play import play_bag

        try:
            play_bag(opened, topic or (), rate, loop, clock, wait, typer.echo)
        finally:
            for problem in opened.problems:
                typer.echo(f"warning: {problem}", err=True)
