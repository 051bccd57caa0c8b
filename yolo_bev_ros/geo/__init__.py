"""Geometry: the camera, its pose, and positions on the sea."""
