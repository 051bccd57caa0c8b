"""Labelled frames from the layouts in which people have them, and their split by flight."""
