"""Starts the follower, which flies a drone by the watch's guidance while its pilot allows. See docs/search.md first."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", description="A YAML parameter file with the follower's limits."),
            DeclareLaunchArgument("namespace", default_value="", description="That of the watch."),
            DeclareLaunchArgument("name", default_value="follow", description="One for each drone."),
            OpaqueFunction(function=node_for),
        ]
    )


def node_for(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    # launch_ros would only warn of a missing file, and fly with the default limits.
    file = Path(given["params_file"]).expanduser().resolve(strict=True)
    place = {"namespace": given["namespace"] or None, "name": given["name"]}
    return [Node(package="yolo_bev_ros", executable="follow_node", parameters=[str(file)], output="screen", **place)]
