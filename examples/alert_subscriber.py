"""Prints where to steer for each open alert: python examples/alert_subscriber.py [--ros-args -r __ns:=/demo]"""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile
from yolo_bev_ros.msg import MobAlertArray


def on_alerts(message: MobAlertArray) -> None:
    for alert in message.alerts:
        place = alert.position
        where = f"{place.latitude_deg:.6f}, {place.longitude_deg:.6f}" if place.known else "an unknown position"
        print(f"{'TEST ' if alert.is_test else ''}{alert.id} ({alert.state}) at {where}", flush=True)


rclpy.init()
node = rclpy.create_node("alert_subscriber")
# Transient local brings the alerts that were raised before this node started.
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(MobAlertArray, "mob/alerts", on_alerts, latched)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
