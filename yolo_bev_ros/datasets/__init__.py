"""Labelled frames, truth tracks and drawn weather, for detection, evaluation and training alike."""
