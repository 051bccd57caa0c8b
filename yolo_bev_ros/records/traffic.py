"""What the ship hears from others: vessels on AIS, and the beacons and buttons that report a person overboard."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from yolo_bev_ros.records.places import LatLon


class BeaconKind(str, Enum):
    AIS_MOB = "AIS-MOB"
    AIS_SART = "AIS-SART"
    AIS_EPIRB = "EPIRB-AIS"
    SENTENCE = "MOB sentence"
    BUTTON = "MOB button"


class Beacon(NamedTuple):
    """A device that raises an alarm by itself."""

    kind: BeaconKind
    number: str = ""
    """Its MMSI, or the emitter id or else the talker of its sentence."""

    def __str__(self) -> str:
        return f"{self.kind.value} {self.number}".strip()


@dataclass(frozen=True)
class BeaconReport:
    """One message from a beacon that has been set off."""

    time_s: float
    beacon: Beacon
    is_test: bool = False
    place: LatLon | None = None
    is_own_fix: bool = False
    """Whether the beacon has just measured the place itself, so that it follows the person."""
    activation: str = ""
    """Changes when a button is pressed anew."""


@dataclass(frozen=True)
class Vessel:
    """Another vessel, where AIS puts her at that time."""

    time_s: float
    mmsi: int
    latitude_deg: float
    longitude_deg: float
    course_deg: float | None = None
    speed_mps: float | None = None
    name: str = ""
    """Her MMSI until her name has been heard."""


@dataclass(frozen=True)
class VesselDetails:
    """What AIS says of a vessel every few minutes. A message may give only one of the two."""

    time_s: float
    mmsi: int
    name: str = ""
    length_m: float = 0.0


Traffic = BeaconReport | Vessel | VesselDetails
