"""Finds a drone camera's trims and its video's delay, from passes over one floating thing."""

from yolo_bev_ros.calibration.fit import Estimate, Trims, find_trims
from yolo_bev_ros.calibration.flight import Flight, read_flight

__all__ = ["Estimate", "Flight", "Trims", "find_trims", "read_flight"]
