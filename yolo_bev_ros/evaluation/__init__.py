"""Scores and reports: how well the detector and the watch do against ground truth."""
