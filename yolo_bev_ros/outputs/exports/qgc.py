"""A search plan as a QGroundControl .plan file."""

import json
from typing import Any

from yolo_bev_ros.outputs.exports.fields import marked
from yolo_bev_ros.records import LatLon, Origin, SearchPlan

# MAVLink's numbers.
NAV_WAYPOINT, FRAME_RELATIVE_ALTITUDE, AUTOPILOT_GENERIC, TYPE_QUADROTOR = 16, 3, 0, 2
SPEED_MPS = 8


def plan_qgc(plan: SearchPlan, origin: Origin = Origin.LIVE) -> str:
    """Heights are from the take-off point, so the drone flies higher than planned by the deck's height, never lower."""
    height_m = round(plan.height_m, 1)
    document = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "yolo_bev_ros",
        "name": marked(f"Search {plan.alert_id}", origin),
        "mission": {
            "version": 2,
            "firmwareType": AUTOPILOT_GENERIC,
            "vehicleType": TYPE_QUADROTOR,
            "cruiseSpeed": SPEED_MPS,
            "hoverSpeed": SPEED_MPS,
            "plannedHomePosition": [*plan.waypoints[0], 0],
            "items": [_waypoint(number, place, height_m) for number, place in enumerate(plan.waypoints, 1)],
        },
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _waypoint(number: int, place: LatLon, height_m: float) -> dict[str, Any]:
    return {
        "type": "SimpleItem",
        "doJumpId": number,
        "command": NAV_WAYPOINT,
        "frame": FRAME_RELATIVE_ALTITUDE,
        "params": [0, 0, 0, None, *place, height_m],
        "autoContinue": True,
    }
