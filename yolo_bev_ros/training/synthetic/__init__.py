"""Rendered people and clutter on real water: the poses, angles and distractions that the real frames lack."""
