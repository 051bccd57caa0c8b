"""What to simulate. Whatever is left as None is drawn from the seed."""

from dataclasses import dataclass
from enum import Enum

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import LatLon


class Story(str, Enum):
    OVERBOARD = "overboard"
    """People fall from the ship; the drone stays with them until a rescue boat has taken them aboard."""
    DROP = "drop"
    """A few seconds, in which one person enters the view or falls in within it."""
    SEARCH = "search"
    """A creeping line over people and debris. With no people it is the empty sea."""
    CROWD = "crowd"
    """A hover with everyone in view."""
    PASSES = "passes"
    """Two passes over the same people, on opposite headings."""
    REVISIT = "revisit"
    """The drone leaves the people, and comes back to where they have drifted."""
    MISSING = "missing"
    """Someone falls unseen while the drone looks out ahead of the ship. Only a drone that is guided finds them."""

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise InputError(f"there is no story {value!r}; choose from {', '.join(story.value for story in cls)}")


LIMITS = {
    "seed": (0, 2**63),
    "seconds": (0.01, 86_400),
    "people": (0, 500),
    "debris": (0, 500),
    "clutter": (0, 500),
    "width_px": (64, 8192),
    "height_px": (64, 8192),
    "fps": (0.01, 240),
    "height_m": (5, 1000),
    "person_px": (2, 200),
    "pitch_deg": (-90, -20),
    "horizontal_fov_deg": (5, 100),
    "yaw_bias_deg": (-180, 180),
    "sea_state": (0, 1),
    "unseen_s": (20, 86_400),
}


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    story: Story = Story.OVERBOARD
    seconds: float | None = None
    """None lasts as long as the story needs."""
    people: int = 1
    debris: int = 3
    width_px: int = 1920
    height_px: int = 1080
    fps: float = 30.0
    height_m: float | None = None
    """Above the sea. None is the height at which person_px holds."""
    person_px: float | None = None
    """The length of 1.7 m at the centre of the picture; in a drop, of the person when they first come into view."""
    pitch_deg: float | None = None
    horizontal_fov_deg: float | None = None
    yaw_bias_deg: float | None = None
    """What the gimbal adds to the true yaw, all flight long."""
    sea_state: float | None = None
    """0 is a light breeze, with a few whitecaps; 1 a strong one."""
    report_weather: bool = False
    """Whether the ship's instruments report wind and current."""
    unseen_s: float = 120.0
    """How long the drone is away in a revisit."""
    skip_unseen: bool = False
    """Leave out the frames of that time; telemetry goes on."""
    start_s: float = 1_780_315_200.0
    place: LatLon = LatLon(49.2, -6.4)  # noqa: RUF009 (a named tuple is immutable)
    clutter: int = 0
    """Birds, weed and litter, drawn in a way that no network has trained on."""
    white_water: bool = False
    """Whether everything afloat lies in thick foam."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "story", Story(self.story))
        for name, (least, most) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} is {value}; it must be from {least} to {most}")
