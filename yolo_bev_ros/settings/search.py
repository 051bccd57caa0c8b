"""Drift, and the search for someone out of sight."""

from yolo_bev_ros.settings.section import Section


class SearchSettings(Section):
    pass
