"""The operator's commands: what each must hold, and what it does."""

import threading
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from yolo_bev_ros.console.station import Station
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import AlertState, LatLon, Zone

EDITING_ZONES = threading.Lock()  # two consoles must not undo each other's change
LEAST_DELAY_S, LONGEST_DELAY_S = 3.0, 600.0


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)


class Acknowledge(Command):
    command: Literal["acknowledge"]
    ids: list[str]
    """Those that the officer saw: an alert raised since then goes on sounding."""

    def run(self, station: Station) -> None:
        # Another console may have dealt with some of them already, which must not leave the rest sounding.
        states = {alert.id: alert.state for alert in station.watch.alerts()}
        for alert_id in dict.fromkeys(self.ids):
            if states.get(alert_id, AlertState.ACTIVE) is AlertState.ACTIVE:
                station.watch.acknowledge(alert_id)


class Close(Command):
    command: Literal["rescued", "false_alarm"]
    id: str

    def run(self, station: Station) -> None:
        station.watch.close_alert(self.id, AlertState(self.command))


class Answer(Command):
    """A command that needs only the id of an alert or a possible contact. Each is the watch's method of that name."""

    command: Literal["reopen", "someone_else", "undo", "select", "dismiss_possible", "raise_possible"]
    id: str

    def run(self, station: Station) -> None:
        getattr(station.watch, self.command)(self.id)


class SamePerson(Command):
    command: Literal["same_person"]
    id: str
    other_id: str

    def run(self, station: Station) -> None:
        station.watch.same_person(self.id, self.other_id)


class RaiseByHand(Command):
    command: Literal["raise"]
    drill: bool = False
    ago_s: float = Field(0.0, ge=0)
    """A span, not a time, since the browser's clock may be wrong."""
    is_vague: bool = False
    """The fall was at some time since then."""
    pressed_s: float | None = None
    """The page's reckoning of the watch's time. The ship sails on while a command waits for a stalled node or link."""

    def run(self, station: Station) -> None:
        now_s = station.watch.situation().time_s
        delay_s = 0.0 if self.pressed_s is None or not station.watch.origin.is_logged else now_s - self.pressed_s
        ago_s = self.ago_s + (delay_s if LEAST_DELAY_S < delay_s < LONGEST_DELAY_S else 0.0)
        if self.is_vague:
            station.watch.raise_between(now_s - ago_s, now_s - ago_s + self.ago_s, self.drill)
        else:
            station.watch.raise_by_hand(drill=self.drill, time_s=now_s - ago_s if ago_s else None)


class SetSearch(Command):
    command: Literal["set_search"]
    height_m: float | None = None
    speed_mps: float | None = None
    endurance_min: float | None = None

    def run(self, station: Station) -> None:
        station.watch.set_search(self.height_m, self.speed_mps, self.endurance_min)


class Standby(Command):
    command: Literal["standby"]
    on: bool

    def run(self, station: Station) -> None:
        station.watch.set_standby(self.on)


class AddZone(Command):
    command: Literal["add_zone"]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
    corners: list[tuple[float, float]]

    def run(self, station: Station) -> None:
        with EDITING_ZONES:
            zones = station.watch.situation().zones
            if any(zone.name == self.name for zone in zones):
                raise InputError(f"there is already a zone named {self.name}")
            station.watch.set_zones((*zones, Zone(self.name, tuple(LatLon(*corner) for corner in self.corners))))


class RemoveZone(Command):
    command: Literal["remove_zone"]
    name: str

    def run(self, station: Station) -> None:
        with EDITING_ZONES:
            station.watch.set_zones([zone for zone in station.watch.situation().zones if zone.name != self.name])


class SetMask(Command):
    command: Literal["mask"]
    camera: str
    polygons: list[list[tuple[float, float]]]

    def run(self, station: Station) -> None:
        station.watch.set_mask(self.camera, tuple(map(tuple, self.polygons)))


class SetVideoAddress(Command):
    command: Literal["video_address"]
    address: str = Field(max_length=2000)

    def run(self, station: Station) -> None:
        if station.video_link is None:
            raise InputError("this watch has no video link")
        station.video_link.set_address(self.address.strip())


AnyCommand = (
    Acknowledge
    | Close
    | Answer
    | SamePerson
    | RaiseByHand
    | SetSearch
    | Standby
    | AddZone
    | RemoveZone
    | SetVideoAddress
    | SetMask
)
COMMANDS: TypeAdapter[AnyCommand] = TypeAdapter(Annotated[AnyCommand, Field(discriminator="command")])


def parse_command(body: bytes) -> AnyCommand:
    try:
        return COMMANDS.validate_json(body)
    except ValidationError as error:
        # The value is left out of the message, as an address may hold a password.
        fault = error.errors()[0]
        raise InputError(": ".join([*map(str, fault["loc"][1:2]), fault["msg"]])) from None
