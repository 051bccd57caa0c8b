"""The link between the ship's node and a camera's node on another machine."""

from yolo_bev_ros.settings.section import Section


class LinkSettings(Section):
    """Each end of the link sets one of these."""

    remote: bool = False
    """On the ship's node, under cameras.NAME: this camera runs in a node of its own, in the namespace NAME."""
    to_ship: bool = False
    """On a camera's own node: send its contacts to the ship's node, and raise no alerts here."""
