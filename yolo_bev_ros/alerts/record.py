"""All that is known of one alert's person."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import NamedTuple

from yolo_bev_ros.alerts.clock import ClockReading
from yolo_bev_ros.geo.drift import WANDER_M2PS
from yolo_bev_ros.geo.earth import Place, covariance_m2, offset_m, position_at, range_bearing
from yolo_bev_ros.geo.fusion import fused
from yolo_bev_ros.records import Alert, AlertSighting, AlertState, Beacon, Chip, Datum, Observation, Origin, Position
from yolo_bev_ros.search.drift import Weather, drifts_of, expected_velocity_mps, predict, predict_with

IN_VIEW_S = 1.5
"""A dive under a wave is not out of sight."""
WORSE_RATIO = 1.05
"""A sighting whose variance is more than this times that of what is already known is a poorer one."""
LONGEST_BELIEVED_ABSENCE_S = 48 * 3600.0
HELD_NOTE = "Not drifted for the time that the watch was off, as its clock gives no believable length for that"


class Moment(NamedTuple):
    """The time and the ship's state, for which alerts are worked out."""

    time_s: float
    shown_offset_s: float
    weather: Weather
    ship: Place | None
    played_offset_s: float | None = None
    widenings: Mapping[Datum, float] = MappingProxyType({})
    """A search that finds nobody near a datum makes its ellipse wider, by this ratio of the covariance."""

    def offset_for(self, origin: Origin) -> float:
        """What to add to show the times of an alert from there."""
        is_played = origin is Origin.REPLAY and self.played_offset_s is not None
        return (self.played_offset_s or 0.0) if is_played else self.shown_offset_s


@dataclass(frozen=True)
class Resumable:
    """What the log keeps beside an alert, so that a restarted watch can go on with it. Times are as shown."""

    clock: ClockReading
    first_seen_s: float
    last_seen_s: float
    anchor: Observation | None = None
    was_cut_off: bool = False


@dataclass(eq=False)
class AlertRecord:
    """One alert or possible contact, with its own sightings alone. Its times are on the steady clock."""

    id: str
    origin: Origin
    state: AlertState
    contact_id: int
    first_seen_s: float
    last_seen_s: float
    datum: Datum | None = None
    confidence: float = 1.0
    manual: bool = False
    beacon: Beacon | None = None
    note: str = ""
    camera_id: str | None = None
    camera_bearing_deg: float | None = None
    anchor: Observation | None = None
    """The sighting that gave the datum, or else the latest."""
    latest: Observation | None = None
    """None after a restart."""
    views: dict[str, Observation] = field(default_factory=dict)
    """The latest sighting by each camera."""
    chip: Chip | None = None
    unstored_sightings: list[AlertSighting] = field(default_factory=list)
    may_be: tuple[str, ...] = ()
    ruled_out: tuple[str, ...] = ()
    joined_to: str | None = None
    published: Alert | None = None
    """As it last went out. That of a closed alert no longer changes."""
    stored: Resumable | None = None
    """Set from a restart until the clock runs. Until then, its times are as they were shown."""
    was_cut_off: bool = False
    """It was in view when the watch, or its camera's pictures, last stopped."""

    @classmethod
    def restored(cls, alert: Alert, datum: Datum | None, stored: Resumable, contact_id: int) -> "AlertRecord":
        """From its last row in the log."""
        record = cls(alert.id, alert.origin, alert.state, contact_id, stored.first_seen_s, stored.last_seen_s, datum)
        record.confidence, record.manual, record.note = alert.confidence, alert.manual, alert.note
        record.camera_bearing_deg, record.anchor = alert.camera_bearing_deg, stored.anchor
        record.camera_id = stored.anchor.camera_id if stored.anchor else "" if alert.chip_jpeg else None
        record.chip = Chip(alert.chip_jpeg, alert.chip_box_xyxy or (0, 0, 0, 0)) if alert.chip_jpeg else None
        record.may_be, record.ruled_out, record.joined_to = alert.may_be, alert.ruled_out, alert.joined_to
        record.published, record.stored, record.beacon = alert, stored, alert.beacon
        record.was_cut_off = stored.was_cut_off or stored.clock.shown_s - stored.last_seen_s < IN_VIEW_S
        return record

    def resume(self, now_s: float, absent_s: float) -> None:
        """Puts a restored record on the steady clock, `absent_s` after it was stored."""
        assert self.stored
        shift_s = now_s - max(absent_s, 0.0) - self.stored.clock.shown_s
        self.first_seen_s, self.last_seen_s = self.first_seen_s + shift_s, self.last_seen_s + shift_s
        self.anchor = self.anchor and self.anchor._replace(time_s=self.anchor.time_s + shift_s)
        if self.datum and not -IN_VIEW_S <= absent_s <= LONGEST_BELIEVED_ABSENCE_S:
            shift_s, self.note = now_s - self.stored.clock.shown_s, HELD_NOTE
        self.datum = self.datum and replace(self.datum, time_s=self.datum.time_s + shift_s)
        self.stored = None

    def begin_at(self, now_s: float) -> None:
        """For an alarm that was raised before the watch knew the time: it counts from when the clock starts."""
        self.first_seen_s = self.last_seen_s = now_s
        self.datum = self.datum and replace(self.datum, time_s=now_s)

    def resumable(self, clock: ClockReading, shown_offset_s: float) -> tuple[Datum | None, Resumable]:
        """Its datum and the rest, as the log keeps them."""
        if self.stored:
            return self.datum, self.stored
        datum = self.datum and replace(self.datum, time_s=self.datum.time_s + shown_offset_s)
        anchor = self.anchor and self.anchor._replace(time_s=self.anchor.time_s + shown_offset_s)
        seen_s = self.first_seen_s + shown_offset_s, self.last_seen_s + shown_offset_s
        return datum, Resumable(clock, *seen_s, anchor, self.was_cut_off)

    def add_observation(self, seen: Observation, confidence: float, weather: Weather) -> None:
        """A poor sighting shows that the person is there, but does not replace a better position."""
        self.views[seen.camera_id] = seen
        if self.latest and self.latest.camera_id != seen.camera_id and seen.time_s < self.last_seen_s - IN_VIEW_S:
            return  # it was held up on the link from its camera
        self.latest, self.last_seen_s, self.confidence = seen, max(seen.time_s, self.last_seen_s), confidence
        self.camera_id, self.camera_bearing_deg, self.was_cut_off = seen.camera_id, seen.camera_bearing_deg, False
        position, best = seen.position, seen
        if len(self.views) > 1:
            position = self._position_by_all(seen.time_s)
            best = min(self._views_at(seen.time_s), key=lambda view: view.drift[2] or math.inf)
        if seen.position and position and not self._knows_better(position, seen.time_s, weather):
            self.datum, self.anchor = Datum(seen.time_s, position, *best.drift), seen
            if self.note == HELD_NOTE:
                self.note = ""
        elif self.datum is None:
            self.anchor = seen

    def forget_camera(self, camera_id: str) -> None:
        """For when that camera's track has proved to be someone else. The position is the other cameras' again."""
        self.views.pop(camera_id, None)
        others = (seen for seen in self.views.values() if seen.position)
        if (seen := max(others, key=lambda each: each.time_s, default=None)) and seen.position:
            self.datum, self.anchor, self.latest = Datum(seen.time_s, seen.position, *seen.drift), seen, seen

    def add_picture(self, chip: Chip, seen: Observation, shown_offset_s: float) -> None:
        """Earlier pictures stay in the log."""
        self.chip = chip
        self.unstored_sightings.append(
            AlertSighting(self.id, seen.time_s + shown_offset_s, seen.camera_id, seen.position, *chip)
        )

    def position_at(self, time_s: float, weather: Weather) -> Position | None:
        return predict(self.datum, max(time_s, self.datum.time_s), weather) if self.datum else None

    def is_in_view(self, time_s: float) -> bool:
        return self.latest is not None and time_s - self.last_seen_s < IN_VIEW_S

    def _views_at(self, time_s: float) -> list[Observation]:
        return [seen for seen in self.views.values() if abs(time_s - seen.time_s) < IN_VIEW_S]

    def _position_by_all(self, time_s: float) -> Position | None:
        positions = [seen.position for seen in self._views_at(time_s) if seen.position]
        return fused(positions) if positions else None

    def _knows_better(self, position: Position, time_s: float, weather: Weather) -> bool:
        if self.datum is None or _spread_m2(position) <= WORSE_RATIO * _spread_m2(self.datum.position):
            return False
        return _spread_m2(position) > WORSE_RATIO * _spread_m2(predict(self.datum, time_s, weather))


def alert_of(group: list[AlertRecord], moment: Moment) -> Alert:
    """The alert of the first record at that moment, with what the others, which were joined to it, have seen."""
    own, time_s, weather, ship = group[0], moment.time_s, moment.weather, moment.ship
    offset_s = moment.offset_for(own.origin)
    seen = max(group, key=lambda record: (record.camera_id is not None, record.last_seen_s))
    position, drift_mps = None, 0j
    if datum := datum_of(group, moment):
        drifts = drifts_of(datum, weather.apart_from([record.id for record in group]))
        position, drift_mps = predict_with(datum, max(time_s, datum.time_s), drifts), expected_velocity_mps(drifts)
        if moment.widenings and (ratio := moment.widenings.get(datum)):
            position = position_at(position, covariance_m2(position) * ratio)
    range_m, bearing_deg = range_bearing(ship, position) if ship and position else (None, None)
    return Alert(
        own.id,
        own.origin,
        own.state,
        min(record.first_seen_s for record in group) + offset_s,
        seen.last_seen_s + offset_s,
        time_s + offset_s,
        position,
        seen.confidence,
        own.manual,
        (own.state.is_open or own.state is AlertState.POSSIBLE) and seen.is_in_view(time_s),
        drift_mps.real,
        drift_mps.imag,
        range_m,
        bearing_deg,
        seen.camera_bearing_deg,
        seen.chip.jpeg if seen.chip else b"",
        seen.chip.box_xyxy if seen.chip else None,
        camera_id=seen.camera_id,
        note=seen.note,
        beacon=own.beacon,
    )


def datum_of(group: list[AlertRecord], moment: Moment) -> Datum | None:
    """Of records that are one person, the datum that says most about where they are now."""
    datums = [record.datum for record in group if record.datum]
    if len(datums) < 2:
        return datums[0] if datums else None
    best = min(datums, key=lambda datum: _spread_m2(predict(datum, max(moment.time_s, datum.time_s), moment.weather)))
    earlier = [record.datum for record in group if record.datum and not record.manual]
    options = [best, *(option for other in earlier if other.time_s < best.time_s for option in _drifts(other, best))]
    return min(options, key=lambda option: option.velocity_sigma_mps or math.inf)


def _drifts(earlier: Datum, later: Datum) -> tuple[Datum, Datum]:
    """The later datum with the drift across the gap between them, and with the drift that was seen before it."""
    span_s = later.time_s - earlier.time_s
    sigma_mps = math.sqrt(_spread_m2(later.position) + _spread_m2(earlier.position) + WANDER_M2PS * span_s) / span_s
    east_m, north_m = offset_m(earlier.position, later.position)
    across = Datum(later.time_s, later.position, east_m / span_s, north_m / span_s, sigma_mps)
    return across, replace(earlier, time_s=later.time_s, position=later.position)


def _spread_m2(position: Position) -> float:
    return position.east_variance_m2 + position.north_variance_m2
