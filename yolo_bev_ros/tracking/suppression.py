"""Reasons for which a convincing person raises no alert. Each is shown on the contact."""

from dataclasses import dataclass

from yolo_bev_ros.geo.earth import Place, range_bearing
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.zones import is_inside
from yolo_bev_ros.records import Zone
from yolo_bev_ros.tracking.sightings import Sighting

PERSON_LENGTH_RANGE_M = (0.15, 3.5)
"""From a head alone to a swimmer at full stretch with their splash."""
CLEAR_OF_SHIP_M = 400.0
"""From the ship's antenna; the longest ships are this long."""
BELOW_DECK_M = 2.0


@dataclass(frozen=True)
class Suppression:
    standby: bool = False
    on_deck: bool = False
    zones: tuple[Zone, ...] = ()

    def reason(self, sighting: Sighting) -> str | None:
        if self.standby:
            return "standby"
        if self.on_deck:
            return "below the minimum height"
        least_m, most_m = PERSON_LENGTH_RANGE_M
        if not least_m / sighting.length_margin <= sighting.length_m <= most_m * sighting.length_margin:
            return f"not the size of a person: {sighting.length_m:.1f} m long"
        if position := sighting.position:
            return next((f"in zone {zone.name}" for zone in self.zones if is_inside(position, zone)), None)
        return None


def is_on_deck(estimate: PoseEstimate, ship: Place | None, min_height_m: float) -> bool:
    """A drone well below the deck, or far from the ship, is flying low over the water and must alert."""
    above_deck_m = estimate.height.above_deck_m
    if not min_height_m or above_deck_m is None or not -BELOW_DECK_M < above_deck_m < min_height_m:
        return False
    return not (ship and estimate.located and range_bearing(ship, estimate.pose)[0] > CLEAR_OF_SHIP_M)
