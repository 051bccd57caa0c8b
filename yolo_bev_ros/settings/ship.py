"""Links to the ship's systems. Each is off until it has an address."""

from yolo_bev_ros.settings.section import Section


class ShipSettings(Section):
    pass
