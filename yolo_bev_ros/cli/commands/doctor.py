"""yolo-bev doctor"""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_bev_ros.cli.options import Assignments, Params, settings_from

if TYPE_CHECKING:
    from yolo_bev_ros.records import Check
    from yolo_bev_ros.settings import Settings


def doctor(
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to listen to topics and links.")] = 8.0,
    namespace: Annotated[str, typer.Option(help="The node's namespace.")] = "/",
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Check an installation: detector, clock, disk, topics and each link. It exits with 1 on an error."""
    from yolo_bev_ros.doctor import machine
    from yolo_bev_ros.doctor.links import trying_links
    from yolo_bev_ros.records import Level

    settings = settings_from(params, assignments)
    checks = [machine.detector_check(settings), machine.clock_check(), machine.disk_check(settings, namespace)]
    with trying_links(settings) as link_checks:
        checks += _listen(settings, namespace, seconds)
    checks += link_checks
    for check in checks:
        print(f"{check.level.name:<6}{check.name}: {check.message}")
        if advice := check.values.get("advice"):
            print(f"      to do: {advice}")
    raise typer.Exit(any(check.level is Level.ERROR for check in checks))


def _listen(settings: "Settings", namespace: str, seconds: float) -> list["Check"]:
    from yolo_bev_ros.records import Check, Level
    from yolo_bev_ros.ros import HOW_TO_GET_ROS, has_ros

    if not has_ros():
        time.sleep(seconds)
        return [Check("topics", Level.WARN, "not checked, as there is no ROS 2 here", {"advice": HOW_TO_GET_ROS})]
    from yolo_bev_ros.ros.survey import survey_topics
    from yolo_bev_ros.ros.wire import check_topic_name

    check_topic_name(f"{namespace.rstrip('/')}/mob")
    return survey_topics(settings, namespace, seconds)
