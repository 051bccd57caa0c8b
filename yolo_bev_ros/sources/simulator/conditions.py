"""Wind and current, and what they do to things afloat."""

from dataclasses import dataclass

from numpy.random import Generator

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.sources.simulator.camera import ahead_and_right, towards


@dataclass(frozen=True)
class SeaConditions:
    sea_state: float
    wind_from_deg: float
    current_towards_deg: float
    current_speed_mps: float

    @classmethod
    def drawn(cls, rng: Generator, sea_state: float | None) -> "SeaConditions":
        any_state, *rest = rng.uniform((0, 0, 0, 0.05), (1, 360, 360, 0.6)).tolist()
        return cls(any_state if sea_state is None else sea_state, *rest)

    @property
    def wind_speed_mps(self) -> float:
        return 3 + 10 * self.sea_state

    @property
    def current_mps(self) -> FloatArray:
        return self.current_speed_mps * towards(self.current_towards_deg)

    def drift_mps(self, rng: Generator) -> FloatArray:
        """The current plus one draw of the leeway of a person in an unknown state (class PIW-1)."""
        downwind = 0.0096 * self.wind_speed_mps + rng.normal(0, 0.12)
        crosswind = rng.choice((-0.0054, 0.0054)) * self.wind_speed_mps + rng.normal(0, 0.094)
        return self.current_mps + (downwind, crosswind) @ ahead_and_right(self.wind_from_deg + 180)
