"""The camera's height above the sea, from the best of the sources that are there."""

import math
from dataclasses import dataclass, replace

from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.records import Fix, ShipFix
from yolo_bev_ros.settings.position import PositionSettings

UNSET_DECK_SIGMA_M = 18.0
"""Wide enough for the top deck of a cruise ship."""
UNSET_ANTENNA_M, UNSET_ANTENNA_SIGMA_M = 10.0, 10.0
GPS_VERTICAL_SIGMA_M = 5.0
TIDE_SIGMA_M = 2.0
ASSUMED_SIGMA_RATIO = 1.0
LOWEST_M = 1.0


@dataclass(frozen=True)
class Height:
    metres: float
    sigma_m: float
    source: str
    doubts: tuple[str, ...] = ()
    above_deck_m: float | None = None
    """Known only from a source good enough to tell the deck from the air."""
    assumed: bool = False


def height_above_sea(
    settings: PositionSettings, relative_m: float | None, drone: Fix | ShipFix | None, ship: Fix | ShipFix | None
) -> Height:
    sources = [_from_take_off(settings, relative_m), _from_ship(settings, drone, ship), _from_geoid(drone)]
    found = [height for height in sources if height]
    above_deck_m = next((height.above_deck_m for height in found if height.above_deck_m is not None), None)
    possible = [height for height in found if height.metres >= LOWEST_M]
    if not possible:
        doubts = tuple(f"{height.source} gives {height.metres:.0f} m above the sea" for height in found)
        metres = settings.assumed_height_m
        return Height(metres, metres * ASSUMED_SIGMA_RATIO, "assumed", doubts, above_deck_m, assumed=True)
    best = min(possible, key=lambda height: height.sigma_m)
    sigma_m, doubts = best.sigma_m, best.doubts
    for other in found:
        gap_m = abs(other.metres - best.metres)
        if gap_m > 2 * math.hypot(best.sigma_m, other.sigma_m):
            sigma_m = max(sigma_m, gap_m / 2)
            doubts += (f"{best.source} and {other.source} disagree by {gap_m:.0f} m",)
    return replace(best, sigma_m=sigma_m, doubts=doubts, above_deck_m=above_deck_m)


def _from_take_off(settings: PositionSettings, relative_m: float | None) -> Height | None:
    if relative_m is None:
        return None
    sigma_m, source = settings.relative_altitude_sigma_m, "relative altitude"
    if settings.deck_height_m is None:
        doubts = ("position.deck_height_m is not set",)
        return Height(relative_m, math.hypot(sigma_m, UNSET_DECK_SIGMA_M), source, doubts, relative_m)
    return Height(relative_m + settings.deck_height_m, sigma_m, source, (), relative_m)


def _from_ship(settings: PositionSettings, drone: Fix | ShipFix | None, ship: Fix | ShipFix | None) -> Height | None:
    drone_height, ship_height = _from_geoid(drone), _from_geoid(ship)
    if drone is None or ship is None or drone_height is None or ship_height is None:
        return None
    # Neighbouring receivers share much of their error, and the tide cancels.
    sigma_m = math.hypot(_vertical_sigma_m(drone), _vertical_sigma_m(ship)) / 2
    if "unknown" in (drone.datum, ship.datum):
        sigma_m = math.hypot(sigma_m, _datum_sigma_m(drone if drone.datum == "unknown" else ship) * 0.8)
    above_antenna_m, source = drone_height.metres - ship_height.metres, "the fix above the ship's"
    if settings.ship_antenna_height_m is None:
        doubts = ("position.ship_antenna_height_m is not set",)
        return Height(above_antenna_m + UNSET_ANTENNA_M, math.hypot(sigma_m, UNSET_ANTENNA_SIGMA_M), source, doubts)
    metres = above_antenna_m + settings.ship_antenna_height_m
    knows_deck = settings.deck_height_m is not None and sigma_m < GPS_VERTICAL_SIGMA_M
    return Height(metres, sigma_m, source, (), metres - (settings.deck_height_m or 0) if knows_deck else None)


def _from_geoid(fix: Fix | ShipFix | None) -> Height | None:
    if fix is None or not fix.altitude_m:  # exactly 0 is a field that the driver never filled
        return None
    sea_level_m = 0.0 if fix.datum == "sea_level" else geoid_height_m(fix.latitude_deg, fix.longitude_deg)
    sigma_m = math.hypot(_vertical_sigma_m(fix), TIDE_SIGMA_M, _datum_sigma_m(fix))
    return Height(fix.altitude_m - sea_level_m, sigma_m, "the fix above the geoid")


def _vertical_sigma_m(fix: Fix | ShipFix) -> float:
    return fix.vertical_sigma_m or GPS_VERTICAL_SIGMA_M


def _datum_sigma_m(fix: Fix | ShipFix) -> float:
    """Wide enough that an altitude from sea level, taken for an ellipsoidal one, stays within two sigma."""
    return abs(geoid_height_m(fix.latitude_deg, fix.longitude_deg)) / 2 if fix.datum == "unknown" else 0.0
