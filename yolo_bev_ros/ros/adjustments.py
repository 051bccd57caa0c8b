"""Lets `ros2 param set` change the wind, the current, the delay and the trims of a running watch."""

from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.adjustments import WEATHER_PAIRS, adjustable, adjusted
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.command_source import commands_from

UNSET = (None, "")


def accept_adjustments(node: Node, watch: Watch) -> None:
    """A refused value leaves the parameter and the watch as they were."""

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name in adjustable(watch.settings)}
        try:
            if None in changes.values():  # ROS would undeclare the parameter for good.
                raise InputError("give an empty string to unset a value")
            waiting = _complete_pairs(node, watch, changes)
            with commands_from("ROS parameter"):
                watch.adjust(changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if waiting:
            node.get_logger().warning(waiting)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)


def _complete_pairs(node: Node, watch: Watch, changes: dict[str, Any]) -> str:
    """ROS sets one value at a time, so a speed or a direction waits for the other. Returns a note if one does."""
    note = ""
    for pair in (pair for pair in WEATHER_PAIRS if changes.keys() & pair):
        values = {name: changes[name] if name in changes else node.get_parameter(name).value for name in pair}
        missing = [name for name in pair if values[name] in UNSET]
        adjusted(watch.settings, values | dict.fromkeys(missing, 0.0))  # refuses a wrong half at once
        changes.update(dict.fromkeys(pair) if missing else values)
        note = f"{' and '.join(pair)} are not used until both are set" if len(missing) == 1 else note
    return note
