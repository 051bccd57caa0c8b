"""A DJI gimbal's angles, as psdk_ros2 gives them, and how far its yaw can be trusted."""

import math
from collections import deque
from statistics import median

from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Attitude
from yolo_bev_ros.sources.messages.sensors import NoReading

USUAL_OFFSET_DEG, WORST_OFFSET_DEG = 5.0, 45.0
"""The gimbal keeps the north that it found at power-on, which is wrong by up to this much near steel."""
WARNING_OFFSET_DEG = 15.0
OFFSET_PERIOD_S, OFFSETS_KEPT = 1.0, 600
SLOW_STEP_S = 0.75


class DjiGimbal:
    """A gimbal mostly follows the nose, so a lasting difference between the two may be an error in its north.

    It may also be the pilot's choice, so the yaw is not corrected: its sigma grows to cover both cases.
    """

    def __init__(self) -> None:
        self.warning: str | None = None
        self._offsets_deg: deque[float] = deque(maxlen=OFFSETS_KEPT)
        self._offset_deg = WORST_OFFSET_DEG
        self._compared_s = -math.inf
        self._times_s: deque[float] = deque(maxlen=6)

    def attitude(self, angles_rad: Message, time_s: float, heading_deg: float | None) -> Attitude:
        """x is roll, y is pitch downwards, and z is yaw anticlockwise from east."""
        roll_deg, down_deg, from_east_deg = map(math.degrees, (angles_rad.x, angles_rad.y, angles_rad.z))
        if not math.isfinite(roll_deg + down_deg + from_east_deg):
            raise NoReading("an angle is not a number")
        yaw_deg = (90 - from_east_deg) % 360
        if heading_deg is not None and abs(time_s - self._compared_s) >= OFFSET_PERIOD_S:
            self._compared_s = time_s
            self._offsets_deg.append(math.remainder(yaw_deg - heading_deg, 360))
            self._offset_deg = abs(median(self._offsets_deg))
        self._times_s.append(time_s)
        self.warning = self._describe_problem()
        sigma_deg = min(self._offset_deg, WORST_OFFSET_DEG) / 2 if self._offset_deg > USUAL_OFFSET_DEG else 0.0
        return Attitude(time_s, yaw_deg, -down_deg, roll_deg, extra_yaw_sigma_deg=sigma_deg)

    def _describe_problem(self) -> str | None:
        if self._offsets_deg and self._offset_deg > WARNING_OFFSET_DEG:
            return (
                f"the gimbal's yaw stays {self._offset_deg:.0f} degrees from the nose, so ellipses are wider; "
                "if it looks straight ahead, restart the aircraft away from steel"
            )
        steps = len(self._times_s) - 1
        if steps >= 2 and (self._times_s[-1] - self._times_s[0]) / steps > SLOW_STEP_S:
            return "the gimbal reports only about once a second; set data_frequency.gimbal_data to 50 in psdk_ros2"
        return None
