"""Reasons for which a person raises no alert. Each needs positive knowledge, and is shown on the contact."""

from dataclasses import dataclass

from yolo_bev_ros.geo.earth import Place, displaced, offset_m, range_bearing
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.zones import ZoneShape
from yolo_bev_ros.records import LatLon, Observation

CLEAR_OF_SHIP_M = 400.0
"""From the ship's antenna; the longest ships are this long."""
AT_LAUNCH_M = 60.0
BELOW_DECK_M, RESTING_M, LEAST_CAMERA_M = 2.0, 1.0, 1.5
SMALLEST_CREW_M, LARGEST_SWIMMER_M = 0.4, 3.5


@dataclass(frozen=True)
class DeckView:
    """A camera that is low enough to be looking at the crew."""

    deck_ratio: float
    """The camera's height above the deck, over its height above the sea."""
    at_launch: bool

    def shows_crew(self, length_at_sea_m: float) -> bool:
        """From just above a high deck, a swimmer looks far too small to be standing on it, and crew far too large."""
        is_large_enough = length_at_sea_m * self.deck_ratio >= SMALLEST_CREW_M
        return is_large_enough and (self.at_launch or length_at_sea_m > LARGEST_SWIMMER_M)


class LaunchDeck:
    """Remembers where one drone rested, so that a low flight elsewhere is not taken for a launch."""

    def __init__(self, min_height_m: float) -> None:
        self._min_height_m = min_height_m
        self._rested_at: LatLon | None = None
        self._rested_from_ship_m: tuple[float, float] | None = None
        self._has_flown = False

    def view_from(self, estimate: PoseEstimate, ship: Place | None) -> DeckView | None:
        """None if the camera is too high, too low or too far from the ship to see her deck closely."""
        above_m, pose = estimate.height.above_deck_m, estimate.pose
        if above_m is None or not self._min_height_m:
            return None
        if not -BELOW_DECK_M < above_m < self._min_height_m:
            self._has_flown = True
            return None
        # With no deck height set, a resting camera's height above the sea is the assumed one, so crew look large.
        ratio = min(max(above_m, LEAST_CAMERA_M) / pose.height_m, 1.0)
        if not estimate.located:
            return DeckView(ratio, above_m < RESTING_M or not self._has_flown)
        range_m = range_bearing(ship, pose)[0] if ship else None
        if range_m is not None and range_m > CLEAR_OF_SHIP_M:
            return None
        if not self._has_flown and (abs(above_m) < RESTING_M or (ship is None and self._rested_at is None)):
            self._rested_at = LatLon(pose.latitude_deg, pose.longitude_deg)
            self._rested_from_ship_m = offset_m(ship, pose) if ship else None
        launch = displaced(ship, *self._rested_from_ship_m) if ship and self._rested_from_ship_m else self._rested_at
        ranges_m = (range_m, range_bearing(launch, pose)[0] if launch else None)
        return DeckView(ratio, any(each is not None and each < AT_LAUNCH_M for each in ranges_m))


@dataclass(frozen=True)
class Suppression:
    """The operator's standing orders."""

    standby: bool = False
    zones: tuple[ZoneShape, ...] = ()

    def reason(self, seen: Observation, deck: DeckView | None) -> str | None:
        """Why this sighting raises no alert, if there is a reason."""
        if self.standby:
            return "standby"
        if deck and deck.shows_crew(seen.length_m):
            return "below the minimum height"
        if position := seen.position:
            return next((f"in zone {shape.zone.name}" for shape in self.zones if shape.holds(position)), None)
        return None
