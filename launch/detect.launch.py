"""Starts the node. An argument that is not given leaves the parameter file's value, or the default, in force."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

# Argument: the parameter that it sets, and what that is.
ARGUMENTS = {
    "image_topic": ("inputs.image_topic", "Image or CompressedImage."),
    "camera_info_topic": ("inputs.camera_info_topic", "CameraInfo."),
    "fix_topic": ("inputs.fix_topic", "The drone's NavSatFix."),
    "attitude_topic": ("inputs.attitude_topic", "The camera's attitude."),
    "relative_altitude_topic": ("inputs.relative_altitude_topic", "Metres above the take-off point."),
    "ship_fix_topic": ("inputs.ship_fix_topic", "The ship's NavSatFix."),
    "autopilot": ("inputs.autopilot", "auto, generic, mavros or psdk."),
    "video_address": ("video.address", "A stream or a video file, in place of the image topic."),
    "model": ("detection.model", "A model file, in place of the shipped one."),
    "console": ("console.enabled", "true serves the operator's web page."),
    "console_port": ("console.port", "The page's port."),
    "origin": ("node.origin", "live, replay or simulation. Alerts of all but live are marked as tests."),
    "use_sim_time": ("use_sim_time", "true takes the time from /clock."),
}
OTHER_ARGUMENTS = {
    "namespace": "One for each drone.",
    "params_file": "A YAML parameter file; config/ has some to start from.",
}


def generate_launch_description() -> LaunchDescription:
    descriptions = {**OTHER_ARGUMENTS, **{name: text for name, (_, text) in ARGUMENTS.items()}}
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in descriptions.items()]
    return LaunchDescription([*arguments, OpaqueFunction(function=node_for)])


def node_for(context: LaunchContext) -> list[Node]:
    given = {name: value for name, value in context.launch_configurations.items() if value}
    parameters: list[object] = []
    if "params_file" in given:
        # launch_ros would only warn of a missing file, and start the watch on the wrong topics.
        parameters.append(str(Path(given["params_file"]).expanduser().resolve(strict=True)))
    overrides = {parameter: _typed(name, given[name]) for name, (parameter, _) in ARGUMENTS.items() if name in given}
    node = Node(
        package="yolo_bev_ros",
        executable="detect_node",
        namespace=given.get("namespace"),
        parameters=[*parameters, overrides],
        output="screen",
    )
    return [node]


def _typed(name: str, text: str) -> ParameterValue:
    """ROS lets a value override the parameter file's only if it has the same type."""
    if name in ("console", "use_sim_time"):
        if text.lower() not in ("true", "false", "1", "0"):
            raise ValueError(f"{name}:={text}: expected true or false")
        return ParameterValue(text.lower() in ("true", "1"), value_type=bool)
    if name == "console_port" and text.isdecimal():
        return ParameterValue(int(text), value_type=int)
    return ParameterValue(text, value_type=str)
