"""One alert, with all that is known of its person."""

import math
from dataclasses import dataclass, replace

import numpy as np

from yolo_bev_ros.geo.drift import WANDER_M2PS, Weather, drift_velocity, predict
from yolo_bev_ros.geo.earth import Place, covariance_m2, offset_m, range_bearing
from yolo_bev_ros.records import Alert, Datum, Position
from yolo_bev_ros.records.boxes import sizes_of
from yolo_bev_ros.tracking.kalman import MEMORY_S
from yolo_bev_ros.tracking.sightings import Sighting
from yolo_bev_ros.tracking.track import Track

IN_VIEW_S = 1.5
"""A dive under a wave is not out of sight."""
UNMEASURED_AIM_MEMORY_S = 1.0
SWIMMING_SIGMA_MPS, SWIMMING_S, LEAST_SIGMA_M = 0.4, 10.0, 0.8
VAGUER_RATIO = 3.0
ONE_BODY_M, TOUCHING_RATIO = 1.3, 1.25


@dataclass(eq=False)
class Case:
    alert: Alert
    datum: Datum | None
    contact_id: int
    track: Track | None = None
    seen: Sighting | None = None
    """The latest firm one. The alert itself is brought up to date only when it goes out."""
    sighting: Sighting | None = None
    """The one that gave the datum; lost in a restart."""
    earlier_datum: Datum | None = None
    """From before the person was last lost: a long baseline for their drift."""

    @property
    def live_track(self) -> Track | None:
        return self.track if self.track and not self.track.ended else None

    @property
    def last_seen_s(self) -> float:
        return self.seen.time_s if self.seen else self.alert.last_seen_s

    def follow(self, track: Track) -> None:
        if self.track:
            self.track.ended = True
        if self.sighting:
            self.earlier_datum = self.datum
        self.track = track

    def take_sighting(self, weather: Weather) -> None:
        assert self.track
        sighting = self.track.firm
        self.seen = sighting
        if sighting.position and not self._knows_better(sighting.position, sighting.time_s, weather):
            datum = Datum(sighting.time_s, sighting.position, *self.track.velocity)
            self.datum, self.sighting = _with_best_velocity(datum, self.earlier_datum), sighting

    def shift_time(self, step_s: float) -> None:
        first_seen_s, last_seen_s = self.alert.first_seen_s + step_s, self.last_seen_s + step_s
        self.alert = replace(self.alert, first_seen_s=first_seen_s, last_seen_s=last_seen_s)
        self.datum = self.datum and replace(self.datum, time_s=self.datum.time_s + step_s)
        self.seen = self.earlier_datum = None

    def bring_up_to(self, time_s: float, weather: Weather, ship: Place | None) -> Alert:
        position, velocity_mps, from_ship = None, (0.0, 0.0), (None, None)
        if self.datum:
            position = predict(self.datum, max(time_s, self.datum.time_s), weather)
            velocity_mps = drift_velocity(self.datum, weather)[0].tolist()
        range_m, bearing_deg = range_bearing(ship, position) if ship and position else from_ship
        self.alert = replace(
            self.alert,
            updated_s=time_s,
            last_seen_s=self.last_seen_s,
            confidence=self.track.confidence if self.track else self.alert.confidence,
            camera_bearing_deg=self.seen.camera_bearing_deg if self.seen else self.alert.camera_bearing_deg,
            position=position,
            in_view=self.alert.is_open and self.live_track is not None and time_s - self.last_seen_s < IN_VIEW_S,
            drift_east_mps=velocity_mps[0],
            drift_north_mps=velocity_mps[1],
            range_m=range_m,
            bearing_deg=bearing_deg,
        )
        return self.alert

    def is_seen_beside(self, track: Track) -> bool:
        """Whether this person was in sight while the other track gathered its evidence."""
        own = self.live_track
        if own is None or (self.alert.is_open and _are_one_body(own, track)):
            return False
        return own.firm.time_s > (track.evidence_since_s + track.firm.time_s) / 2

    def mismatch(self, sighting: Sighting, weather: Weather) -> tuple[float, float] | None:
        """The squared Mahalanobis distance to a sighting, and the log of the gate's size. None if it cannot be told."""
        if self.datum is None or sighting.position is None:
            return None
        elapsed_s = abs(sighting.time_s - self.datum.time_s)
        expected = predict(self.datum, sighting.time_s, weather)
        loose_m = math.hypot(LEAST_SIGMA_M, SWIMMING_SIGMA_MPS * min(elapsed_s, SWIMMING_S), sighting.noise_m)
        spread_m2 = covariance_m2(expected) + covariance_m2(sighting.position) + np.eye(2) * loose_m**2
        if self.sighting:
            # A bias that both sightings share cancels in a hover, and doubles on an opposite pass.
            aims_measured = self.sighting.aim_measured and sighting.aim_measured
            retained = np.exp(-elapsed_s / (MEMORY_S if aims_measured else UNMEASURED_AIM_MEMORY_S))
            shared_m2 = (self.sighting.bias_m * retained) @ sighting.bias_m.T
            spread_m2 -= shared_m2 + shared_m2.T
        miss_m = np.array(offset_m(expected, sighting.position))
        return float(miss_m @ np.linalg.solve(spread_m2, miss_m)), math.log(np.linalg.det(spread_m2))

    def unseen_s(self, time_s: float) -> float:
        """Infinite for someone reported by hand whom the camera has yet to see."""
        return math.inf if self.alert.manual and not self.alert.chip_jpeg else abs(time_s - self.last_seen_s)

    def _knows_better(self, position: Position, time_s: float, weather: Weather) -> bool:
        """When the telemetry fails, a good position from a moment ago beats a vague new one."""
        if self.datum is None or _spread_m2(position) <= VAGUER_RATIO**2 * _spread_m2(self.datum.position):
            return False
        return self.sighting is not None and _spread_m2(position) > _spread_m2(predict(self.datum, time_s, weather))


def _are_one_body(known: Track, new: Track) -> bool:
    """With the trunk under water, the head and the legs get a box each."""
    if known.firm.time_s < new.first_seen_s:
        return False
    # In plain numbers, as each newcomer is compared with everyone.
    own, other = known.box_xyxy.tolist(), new.box_xyxy.tolist()
    apart_px = [abs(own[axis] + own[axis + 2] - other[axis] - other[axis + 2]) / 2 for axis in (0, 1)]
    if math.hypot(*apart_px) * new.firm.metres_per_px >= ONE_BODY_M:
        return False
    return bool((apart_px < TOUCHING_RATIO * sizes_of(np.array((own, other))).mean(0)).all())


def _spread_m2(position: Position) -> float:
    return position.east_variance_m2 + position.north_variance_m2


def _with_best_velocity(datum: Datum, earlier: Datum | None) -> Datum:
    if earlier is None or (span_s := datum.time_s - earlier.time_s) <= 0:
        return datum
    ends_m2 = _spread_m2(datum.position) + _spread_m2(earlier.position)
    sigma_mps = math.sqrt(ends_m2 + WANDER_M2PS * span_s) / span_s
    east_m, north_m = offset_m(earlier.position, datum.position)
    across_the_gap = replace(datum, east_mps=east_m / span_s, north_mps=north_m / span_s, velocity_sigma_mps=sigma_mps)
    as_before = replace(earlier, time_s=datum.time_s, position=datum.position)
    return min((datum, across_the_gap, as_before), key=lambda option: option.velocity_sigma_mps or math.inf)
