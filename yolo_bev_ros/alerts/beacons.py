"""One alert for each beacon or button that is set off. Only its own reports move it."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from yolo_bev_ros.alerts.record import AlertRecord
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.geo.earth import offset_m, position_at
from yolo_bev_ros.records import Beacon, BeaconKind, BeaconReport, Datum, EventKind, LatLon, Origin

FIX_SIGMA_M, ESTIMATE_SIGMA_M, OLD_FIX_SIGMA_M = 10.0, 50.0, 500.0
SAME_PRESS_S = 5.0
SWITCHED_OFF_S, TEST_OVER_S = 300.0, 30.0
"""A closed alert mutes its beacon until that has been silent for this long."""
DRIFT_SPAN_S, LEAST_DRIFT_SPAN_S, FASTEST_DRIFT_MPS = 600.0, 30.0, 5.0
ON_BOARD = (BeaconKind.SENTENCE, BeaconKind.BUTTON)


@dataclass
class _Activation:
    record: AlertRecord
    heard_s: float
    mark: str
    fixes: deque[tuple[float, LatLon]] = field(default_factory=lambda: deque(maxlen=1000))


class BeaconAlerts:
    """Raises the alerts of beacons, and keeps their positions up to date."""

    def __init__(self, register: AlertRegister, fall_from_ship: Callable[[float], tuple[Datum | None, str]]) -> None:
        self._register, self._fall_from_ship = register, fall_from_ship
        self._activations: dict[tuple[Beacon, Origin], _Activation] = {}

    def hear(self, report: BeaconReport, now_s: float) -> None:
        """Takes a report that has just arrived. `now_s` is on the steady clock."""
        if self._is_own_sentence(report):
            return
        origin = Origin.DRILL if report.is_test and self._register.origin.is_logged else self._register.origin
        key = report.beacon, origin
        known = self._activations.get(key) or self._from_before_restart(report, origin, now_s)
        if known and self._continues(known, report, now_s):
            known.heard_s, known.mark = now_s, report.activation
            self._locate(known, report, now_s)
        else:
            known = _Activation(self._register.new_record(origin, now_s), now_s, report.activation)
            self._raise(known, report, now_s)
        self._activations[key] = known

    def _is_own_sentence(self, report: BeaconReport) -> bool:
        """Ours carry the start of an alert's id, and may come back through a multiplexer under any talker."""
        emitter = report.beacon.number.lower()
        could_be = report.beacon.kind is BeaconKind.SENTENCE and len(emitter) == 5 and not report.is_own_fix
        return could_be and any(alert_id.startswith(emitter) for alert_id in self._register.records)

    def _from_before_restart(self, report: BeaconReport, origin: Origin, now_s: float) -> _Activation | None:
        records = [each for each in self._register.records.values() if each.beacon == report.beacon]
        if not (record := next((each for each in reversed(records) if each.origin is origin), None)):
            return None
        # Nothing says whether a button was released meanwhile, and a duplicate is the lesser harm.
        mark = report.activation if report.is_own_fix or report.beacon.kind not in ON_BOARD else "unknown"
        return _Activation(record, record.datum.time_s if record.datum else record.first_seen_s, mark)

    def _continues(self, known: _Activation, report: BeaconReport, now_s: float) -> bool:
        silent_s = now_s - known.heard_s
        if report.activation != known.mark and silent_s > SAME_PRESS_S:
            return False
        is_open = self._register.head_of(known.record).state.is_open
        return is_open or silent_s < (TEST_OVER_S if report.is_test else SWITCHED_OFF_S)

    def _raise(self, new: _Activation, report: BeaconReport, now_s: float) -> None:
        record = new.record
        record.manual, record.beacon = True, report.beacon
        # An AIS beacon may be miles away, so the ship's position would be no hint of its own.
        if report.beacon.kind in ON_BOARD and not report.place:
            record.datum, record.note = self._fall_from_ship(now_s)
        elif not report.place:
            record.note = "The beacon has no position yet"
        self._locate(new, report, now_s)
        self._register.raise_alert(record)

    def _locate(self, known: _Activation, report: BeaconReport, now_s: float) -> None:
        record, fixes, place = known.record, known.fixes, report.place
        if place is None or (fixes and fixes[-1][1] == place):  # A repeated place must not undo the drift since.
            return
        if report.is_own_fix:
            fixes.append((now_s, place))
            while now_s - fixes[0][0] > DRIFT_SPAN_S:
                fixes.popleft()
            datum, note = Datum(now_s, position_at(place, np.eye(2) * FIX_SIGMA_M**2), *_drift(fixes)), ""
        elif record.datum:
            return
        elif report.beacon.kind in ON_BOARD:
            datum, note = Datum(now_s, position_at(place, np.eye(2) * ESTIMATE_SIGMA_M**2)), ""
        else:
            datum, note = Datum(now_s, position_at(place, np.eye(2) * OLD_FIX_SIGMA_M**2)), "The beacon's fix is old"
        is_first_position, record.datum, record.note = record.datum is None, datum, note
        if is_first_position and record.state.is_open:
            self._register.note(EventKind.UPDATED, record)


def _drift(fixes: deque[tuple[float, LatLon]]) -> tuple[float, float, float | None]:
    """East and north in m/s, and their sigma, from the oldest fix to the newest."""
    (first_s, first), (last_s, last) = fixes[0], fixes[-1]
    span_s, (east_m, north_m) = last_s - first_s, offset_m(first, last)
    if span_s < LEAST_DRIFT_SPAN_S or math.hypot(east_m, north_m) > FASTEST_DRIFT_MPS * span_s:
        return 0.0, 0.0, None
    return east_m / span_s, north_m / span_s, math.sqrt(2) * FIX_SIGMA_M / span_s
