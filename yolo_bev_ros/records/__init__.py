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
from yolo_bev_ros.records.masks import Mask
from yolo_bev_ros.records.places import Datum, LatLon, Pose, Position, SearchPlan, Zone
from yolo_bev_ros.records.reports import CameraState, FrameResult, Ship, Situation
from yolo_bev_ros.records.telemetry import (
    AltitudeDatum,
    Attitude,
    Calibration,
    CameraTelemetry,
    Current,
    FieldOfView,
    Fix,
    Heading,
    Mount,
    RelativeAltitude,
    ShipAttitude,
    ShipFix,
    ShipHeading,
    ShipMotion,
    Telemetry,
    Wind,
)
from yolo_bev_ros.records.tracks import Chip, ContactReport, Observation, SeaInView, TrackState
from yolo_bev_ros.records.traffic import Beacon, BeaconKind, BeaconReport, Traffic, Vessel, VesselDetails
from yolo_bev_ros.records.vision import PERSON, Detections, FloatArray, Frame, Image

Record = Frame | Telemetry | CameraTelemetry | Traffic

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
    "CameraTelemetry",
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
    "Mask",
    "Mount",
    "Observation",
    "Origin",
    "Pose",
    "Position",
    "Record",
    "RelativeAltitude",
    "SeaInView",
    "SearchPlan",
    "Ship",
    "ShipAttitude",
    "ShipFix",
    "ShipHeading",
    "ShipMotion",
    "Situation",
    "Telemetry",
    "TrackState",
    "Traffic",
    "Vessel",
    "VesselDetails",
    "Wind",
    "Zone",
]
