"""An aircraft behind MAVROS: what it says of itself, and the velocities and gimbal angles that are sent to it."""

import math
import time
from functools import partial
from typing import Any

from rclpy.node import Node

from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Fix, LatLon
from yolo_bev_ros.ros.wire import qos, ros_type
from yolo_bev_ros.search.follower import Aircraft, Command
from yolo_bev_ros.settings.camera import CameraSettings

GUIDED_MODES = ("GUIDED", "OFFBOARD")
"""ArduCopter's and PX4's. The state's own `guided` flag is also set in missions and on the way home."""
PX4_WAITING_MODES = ("POSCTL", "ALTCTL", "AUTO.LOITER", "AUTO.MISSION")
"""PX4 lets the pilot choose OFFBOARD only while setpoints are arriving, and ignores them until then."""
STATE_STALE_S = 3.0

# MAVLink's numbers. MAVROS takes east, north and up, and turns them into this frame.
FRAME_LOCAL_NED = 1
IGNORE_POSITION, IGNORE_ACCELERATION, IGNORE_YAW, IGNORE_YAW_RATE = 0b111, 0b111 << 6, 1 << 10, 1 << 11
ROLL_AND_PITCH_LOCK = 4 | 8
UNCHANGED, TAKE_CONTROL, GIVE_UP_CONTROL = -1, -2, -3
SAME_PITCH_DEG, REPEAT_PITCH_S, GIMBAL_REPLY_S = 2.0, 5.0, 2.0


class Mavros:
    """Times are those of `time.monotonic`. It has no way to arm the aircraft or to change its mode."""

    def __init__(self, node: Node, namespace: str, camera: CameraSettings) -> None:
        self.mode, self._is_armed, self._node, self._camera = "", False, node, camera
        self._latest: dict[str, tuple[float, Message]] = {}
        for topic, type_name in (
            ("state", "mavros_msgs/msg/State"),
            ("global_position/global", "sensor_msgs/msg/NavSatFix"),
            ("global_position/rel_alt", "std_msgs/msg/Float64"),
        ):
            profile = qos(reliable=False, depth=1)
            node.create_subscription(ros_type(type_name), f"{namespace}/{topic}", partial(self._hear, topic), profile)
        self._target_type = ros_type("mavros_msgs/msg/PositionTarget")
        self._setpoints = node.create_publisher(
            self._target_type, f"{namespace}/setpoint_raw/local", qos(False, depth=1)
        )
        self.gimbal = Gimbal(node, namespace) if camera.mount_pitch_deg is None else None

    @property
    def is_guided(self) -> bool:
        """Whether the pilot had handed over, when the autopilot was last heard."""
        return self._is_armed and self.mode in GUIDED_MODES

    @property
    def wants_setpoints(self) -> bool:
        """Whether a hold must be sent although the pilot has not handed over."""
        return self._is_armed and self.mode in PX4_WAITING_MODES

    def aircraft(self) -> Aircraft | None:
        """None without a fix, or if the mode may have changed unheard."""
        if len(self._latest) < 3 or time.monotonic() - self._latest["state"][0] > STATE_STALE_S:
            return None
        (fix_s, fix), (height_s, height) = (self._latest[f"global_position/{each}"] for each in ("global", "rel_alt"))
        if fix.status.status < 0 or not Fix(fix_s, fix.latitude, fix.longitude).usable:
            return None
        return Aircraft(min(fix_s, height_s), LatLon(fix.latitude, fix.longitude), height.data)

    def send(self, command: Command) -> None:
        """As a velocity, so that no altitude datum is involved, and the aircraft stops if this node does."""
        target = self._target_type(coordinate_frame=FRAME_LOCAL_NED)
        target.header.stamp = self._node.get_clock().now().to_msg()
        target.type_mask = IGNORE_POSITION | IGNORE_ACCELERATION | (IGNORE_YAW_RATE if command.aim_deg else IGNORE_YAW)
        velocity = target.velocity
        velocity.x, velocity.y, velocity.z = command.velocity_mps.real, command.velocity_mps.imag, command.climb_mps
        if command.aim_deg:
            # The airframe carries the camera's yaw, as not every gimbal can turn or knows where north is.
            nose_deg = command.aim_deg[0] - self._camera.mount_yaw_deg
            target.yaw = math.remainder(math.radians(90 - nose_deg), math.tau)
        self._setpoints.publish(target)

    def _hear(self, topic: str, message: Message) -> None:
        self._latest[topic] = time.monotonic(), message
        if topic == "state":
            self.mode, self._is_armed = message.mode, message.connected and message.armed


class Gimbal:
    """Tilts the camera through the autopilot's gimbal manager, one request at a time."""

    def __init__(self, node: Node, namespace: str) -> None:
        self._configure, self._tilt = (
            node.create_client(
                ros_type(f"mavros_msgs/srv/GimbalManager{name}"), f"{namespace}/gimbal_control/manager/{name.lower()}"
            )
            for name in ("Configure", "Pitchyaw")
        )
        self._has_control, self._pitch_deg, self._asked_s = False, math.inf, -math.inf
        self._reply: Any = None

    def point(self, pitch_deg: float) -> None:
        """PX4 obeys only whoever has taken control, so that comes first."""
        waited_s = time.monotonic() - self._asked_s
        if not self._tilt.service_is_ready() or (self._reply and not self._reply.done() and waited_s < GIMBAL_REPLY_S):
            return
        if not self._has_control:
            self._set_control(TAKE_CONTROL)
        elif abs(pitch_deg - self._pitch_deg) > SAME_PITCH_DEG or waited_s > REPEAT_PITCH_S:
            self._pitch_deg, no_rates = pitch_deg, {"pitch_rate": math.nan, "yaw_rate": math.nan}
            self._ask(self._tilt, pitch=float(pitch_deg), yaw=0.0, flags=ROLL_AND_PITCH_LOCK, **no_rates)

    def release(self) -> None:
        """Gives the gimbal back to the pilot."""
        if self._has_control:
            self._set_control(GIVE_UP_CONTROL)

    def _set_control(self, who: int) -> None:
        self._has_control, self._pitch_deg = who == TAKE_CONTROL, math.inf
        others = {"sysid_secondary": UNCHANGED, "compid_secondary": UNCHANGED}
        self._ask(self._configure, sysid_primary=who, compid_primary=who, **others)

    def _ask(self, client: Any, **fields: Any) -> None:
        if self._reply:
            self._reply.cancel()
        self._reply, self._asked_s = client.call_async(client.srv_type.Request(**fields)), time.monotonic()
