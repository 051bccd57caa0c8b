"""Alerts, tracks and search plans as files for charts, spreadsheets and ground stations.

Whatever is not live is marked as a test, and an unknown position is left empty, never written as 0,0.
"""

from yolo_bev_ros.outputs.exports.geojson import alerts_geojson
from yolo_bev_ros.outputs.exports.gpx import alerts_gpx, plan_gpx
from yolo_bev_ros.outputs.exports.probability import probability_geojson
from yolo_bev_ros.outputs.exports.qgc import plan_qgc
from yolo_bev_ros.outputs.exports.tables import alerts_csv, tracks_csv
from yolo_bev_ros.outputs.exports.tracks import Track, TrackPoint, TrackRecorder, alert_track

__all__ = [
    "Track",
    "TrackPoint",
    "TrackRecorder",
    "alert_track",
    "alerts_csv",
    "alerts_geojson",
    "alerts_gpx",
    "plan_gpx",
    "plan_qgc",
    "probability_geojson",
    "tracks_csv",
]
