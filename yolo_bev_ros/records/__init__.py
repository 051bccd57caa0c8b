"""The frozen records that pass between the parts of the product.

Times are seconds since the Unix epoch (or of simulated time). None means unknown; NaN is never stored.
"""

from yolo_bev_ros.records.alerts import (
    Alert,
    AlertEvent,
    AlertSighting,
    AlertState,
    Contact,
    ContactState,
    EventKind,
    Origin,
)
from yolo_bev_ros.records.health import Check, Level
from yolo_bev_ros.records.places import Datum, LatLon, Pose, Position, SearchPlan, Zone
from yolo_bev_ros.records.reports import CameraState, FrameResult, Ship, Situation
from yolo_bev_ros.records.telemetry import (
    AltitudeDatum,
    Attitude,
    Calibration,
    Current,
    FieldOfView,
    Fix,
    Heading,
    RelativeAltitude,
    ShipFix,
    ShipHeading,
    Telemetry,
    Wind,
)
from yolo_bev_ros.records.tracks import Chip, ContactReport, Observation, TrackState
from yolo_bev_ros.records.traffic import Beacon, BeaconKind, BeaconReport, Traffic, Vessel, VesselDetails
from yolo_bev_ros.records.vision import PERSON, Detections, FloatArray, Frame, Image

Record = Frame | Telemetry | Traffic

__all__ = [
    "PERSON",
    "Alert",
    "AlertEvent",
    "AlertSighting",
    "AlertState",
    "AltitudeDatum",
    "Attitude",
    "Beacon",
    "BeaconKind",
    "BeaconReport",
    "Calibration",
    "CameraState",
    "Check",
    "Chip",
    "Contact",
    "ContactReport",
    "ContactState",
    "Current",
    "Datum",
    "Detections",
    "EventKind",
    "FieldOfView",
    "Fix",
    "FloatArray",
    "Frame",
    "FrameResult",
    "Heading",
    "Image",
    "LatLon",
    "Level",
    "Observation",
    "Origin",
    "Pose",
    "Position",
    "Record",
    "RelativeAltitude",
    "SearchPlan",
    "Ship",
    "ShipFix",
    "ShipHeading",
    "Situation",
    "Telemetry",
    "TrackState",
    "Traffic",
    "Vessel",
    "VesselDetails",
    "Wind",
    "Zone",
]
