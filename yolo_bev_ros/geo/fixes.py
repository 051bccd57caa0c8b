"""Where a GPS antenna was at a given time, and how it was moving."""

import math
from dataclasses import dataclass, replace

from yolo_bev_ros.geo.earth import displaced, offset_m
from yolo_bev_ros.geo.timeline import Timeline
from yolo_bev_ros.records import Fix, ShipFix

VELOCITY_BASELINE_S = 1.5
MAX_SPEED_MPS = 70.0
"""Anything faster is the receiver jumping."""


@dataclass(frozen=True)
class Motion:
    fix: Fix | ShipFix
    east_mps: float
    north_mps: float
    age_s: float
    """Of the nearest real fix."""

    @property
    def speed_mps(self) -> float:
        return math.hypot(self.east_mps, self.north_mps)


def motion_at(fixes: Timeline[Fix] | Timeline[ShipFix], time_s: float, stale_after_s: float) -> Motion | None:
    """Interpolated between fixes, or dead-reckoned from the last one while that is fresh."""
    bracket = fixes.around(time_s, stale_after_s)
    if bracket is None:
        return None
    before, after, fraction, age_s = bracket
    earlier = fixes.latest(after.time_s - VELOCITY_BASELINE_S) or after
    later = after if earlier is not after else fixes.earliest(after.time_s + VELOCITY_BASELINE_S) or after
    east_mps, north_mps = _velocity_mps(earlier, later)
    altitude_m = after.altitude_m
    if before is after:
        east_m, north_m = (speed_mps * (time_s - before.time_s) for speed_mps in (east_mps, north_mps))
    else:
        east_m, north_m = (length_m * fraction for length_m in offset_m(before, after))
        if altitude_m is not None and before.altitude_m is not None:
            altitude_m = before.altitude_m + (altitude_m - before.altitude_m) * fraction
    latitude_deg, longitude_deg = displaced(before, east_m, north_m)
    fix = replace(after, time_s=time_s, latitude_deg=latitude_deg, longitude_deg=longitude_deg, altitude_m=altitude_m)
    return Motion(fix, east_mps, north_mps, age_s)


def _velocity_mps(earlier: Fix | ShipFix, later: Fix | ShipFix) -> tuple[float, float]:
    span_s = later.time_s - earlier.time_s
    east_m, north_m = offset_m(earlier, later)
    if not 0.15 < span_s < 15 or math.hypot(east_m, north_m) > MAX_SPEED_MPS * span_s:
        return 0.0, 0.0
    return east_m / span_s, north_m / span_s
