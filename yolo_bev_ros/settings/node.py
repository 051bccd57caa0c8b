"""Settings of the ROS node itself."""

from typing import Literal

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class NodeSettings(Section):
    origin: Literal["auto", "live", "replay", "simulation"] = "auto"
    """What the node's alerts are marked as; all but live are tests. auto is replay for a played bag or file."""
    annotated_width_px: int = Field(1280, ge=160, le=8192)
    """The widest annotated image that is published."""
    annotated_fps: float = Field(10.0, gt=0, le=120)
    """The most annotated images a second."""
