"""What one camera tells the ship of the things that it tracks. Times are on the watch's steady clock."""

from enum import IntEnum
from typing import NamedTuple

from yolo_bev_ros.records.alerts import Box
from yolo_bev_ros.records.places import LatLon, Position


class TrackState(IntEnum):
    """How good the evidence for a person has been."""

    TENTATIVE = 0
    POSSIBLE = 1
    """Too little to alert, but worth a look."""
    LASTING = 2
    """Faint, but it has outlasted any whitecap."""
    CLEAR = 3


class Chip(NamedTuple):
    """A magnified JPEG of a contact, and where the contact is in it."""

    jpeg: bytes
    box_xyxy: Box


class Observation(NamedTuple):
    """One sighting that counts in favour of a person."""

    time_s: float
    camera_id: str
    position: Position | None
    camera_bearing_deg: float | None
    box_xyxy: Box
    length_m: float
    """Of the box's longer side, if the thing is at sea level."""
    drift: tuple[float, float, float | None]
    """East, north and sigma, as in Datum."""
    basis: str
    """What was measured and what assumed. The fields below can be compared only between sightings with one basis."""
    is_measured: bool
    """Whether the whole pose was measured. If not, the view may move without the telemetry telling of it."""
    camera_place: LatLon | None
    offset_m: tuple[float, float]
    """East and north of the camera. Where its heading is not measured, as if it faced north."""
    is_over_the_sea: bool
    """False where the heading is not measured, so that the camera's own flight cannot be added to the offset."""
    apparent_mps: tuple[float, float]
    """Its motion, including whatever of the camera's own is not measured."""
    noise_m: float
    """The part of the position's error that is new in each frame."""


class ContactReport(NamedTuple):
    """One track, after one frame."""

    camera_id: str
    track_id: int
    class_name: str
    state: TrackState
    is_convincing: bool
    """Whether it has enough evidence to alert now. `state` says whether it ever had."""
    confidence: float
    first_seen_s: float
    last_seen_s: float
    position: Position | None
    box_xyxy: Box | None
    """None if it was not seen in this frame."""
    camera_bearing_deg: float | None
    observation: Observation | None
    """Of a person beyond TENTATIVE, in this frame."""
    chip: Chip | None
    breaks: int
    """How often it has been lost and found again in a way that leaves room for its being something else."""
    suppressed_because: str | None = None
    """A reason for no alert that only its camera can know."""
    drift: tuple[float, float, float | None] = (0.0, 0.0, None)
    """As in Observation, but for a thing of any class."""


class SeaInView(NamedTuple):
    """The water in which a camera would now find a person."""

    outline: tuple[LatLon, ...]
    hidden: tuple[tuple[LatLon, ...], ...] = ()
    """The parts of it that lie behind a mask or the ship."""
