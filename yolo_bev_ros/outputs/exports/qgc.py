"""A search plan as a QGroundControl .plan file."""

import json
from typing import Any

from yolo_bev_ros.notation import wrapped_longitude_deg
from yolo_bev_ros.outputs.exports.fields import marked
from yolo_bev_ros.records import LatLon, Origin, SearchPlan

# MAVLink's numbers.
NAV_WAYPOINT, NAV_TAKEOFF, DO_CHANGE_SPEED = 16, 22, 178
FRAME_MISSION, FRAME_RELATIVE_ALTITUDE, AUTOPILOT_GENERIC, TYPE_QUADROTOR = 2, 3, 0, 2
GROUND_SPEED, SAME_THROTTLE = 1, -1


def plan_qgc(plan: SearchPlan, origin: Origin = Origin.LIVE) -> str:
    """Heights are from the take-off point. If the deck's height is unknown, the drone flies higher by that much.

    There is no return item, as the ship will have left the place of the launch.
    """
    height_m, home = round(plan.height_m - (plan.deck_height_m or 0.0), 1), plan.start or plan.waypoints[0]
    # ArduCopter will not start on deck without a take-off, and PX4 refuses one that follows a waypoint.
    items: list[tuple[int, int, list[Any]]] = [
        (NAV_TAKEOFF, FRAME_RELATIVE_ALTITUDE, [0, 0, 0, None, *_degrees(home), height_m]),
        (DO_CHANGE_SPEED, FRAME_MISSION, [GROUND_SPEED, plan.speed_mps, SAME_THROTTLE, 0, 0, 0, 0]),
        *(
            (NAV_WAYPOINT, FRAME_RELATIVE_ALTITUDE, [0, 0, 0, None, *_degrees(place), height_m])
            for place in plan.waypoints
        ),
    ]
    document = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "yolo_bev_ros",
        "name": marked(f"Search {plan.alert_id}", origin),
        "mission": {
            "version": 2,
            "firmwareType": AUTOPILOT_GENERIC,
            "vehicleType": TYPE_QUADROTOR,
            "cruiseSpeed": plan.speed_mps,
            "hoverSpeed": plan.speed_mps,
            "plannedHomePosition": [*_degrees(home), plan.deck_height_m or 0],
            "items": [_item(number, *item) for number, item in enumerate(items, 1)],
        },
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    }
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def _degrees(place: LatLon) -> tuple[float, float]:
    return place.latitude_deg, wrapped_longitude_deg(place.longitude_deg)


def _item(number: int, command: int, frame: int, params: list[Any]) -> dict[str, Any]:
    return {
        "type": "SimpleItem",
        "doJumpId": number,
        "command": command,
        "frame": frame,
        "params": params,
        "autoContinue": True,
    }
