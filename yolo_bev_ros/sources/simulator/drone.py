"""A multirotor that does what the follower asks, as quickly as its motors and its gimbal allow."""

from dataclasses import dataclass

from yolo_bev_ros.search.follower import Command
from yolo_bev_ros.search.plane import limited

ACCELERATION_MPS2, TURN_DEGPS, TILT_DEGPS = 2.5, 90.0, 90.0


@dataclass
class ObedientDrone:
    """Level vectors are east + i north. The height is above the sea."""

    place_m: complex
    height_m: float
    yaw_deg: float = 0.0
    pitch_deg: float = -90.0
    velocity_mps: complex = 0j

    def fly(self, command: Command, step_s: float) -> None:
        """For that long, which should be a fraction of a second."""
        change_mps = limited(command.velocity_mps - self.velocity_mps, ACCELERATION_MPS2 * step_s)
        self.place_m += (self.velocity_mps + change_mps / 2) * step_s
        self.velocity_mps += change_mps
        self.height_m += command.climb_mps * step_s
        if command.aim_deg:
            yaw_deg, pitch_deg = command.aim_deg
            self.yaw_deg += limited((yaw_deg - self.yaw_deg + 180) % 360 - 180, TURN_DEGPS * step_s).real
            self.pitch_deg += limited(pitch_deg - self.pitch_deg, TILT_DEGPS * step_s).real
