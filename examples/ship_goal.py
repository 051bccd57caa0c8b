"""Prints where the ship should stop, as an autonomy stack would hear it: python examples/ship_goal.py

To try it, run `yolo-bev demo` and add `--ros-args -r __ns:=/demo` here.
"""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import ExternalShutdownException


def on_goal(goal: PoseStamped) -> None:
    place, turn = goal.pose.position, goal.pose.orientation
    heading_deg = (90 - math.degrees(2 * math.atan2(turn.z, turn.w))) % 360
    where = f"{place.x:.0f} m east and {place.y:.0f} m north in {goal.header.frame_id}"
    print(f"stop at {where}, heading {heading_deg:03.0f}", flush=True)


rclpy.init()
node = rclpy.create_node("ship_goal")
# A goal comes once a second for as long as it holds. Give it up when they stop coming.
node.create_subscription(PoseStamped, "mob/ship_goal", on_goal, 1)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
