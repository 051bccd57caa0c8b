"""The separate node that flies a drone by the guidance. The watch itself uses none of these."""

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class FollowerSettings(Section):
    camera_id: str = ""
    """Whose guidance to follow, where the watch has several cameras."""
    mavros_namespace: str = Field("mavros", pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")
    """Where MAVROS has its topics."""
    min_height_m: float = Field(15.0, ge=5, le=120)
    """The least height above the take-off point. Set it above the ship's masts."""
    max_height_m: float = Field(120.0, ge=5, le=500)
    """The greatest height above the take-off point. The least height goes first if the two disagree."""
    max_range_m: float = Field(3000.0, ge=50, le=50_000)
    """The greatest distance from the ship."""
    max_speed_mps: float = Field(15.0, ge=1, le=30)
    """The greatest speed over the ground."""
    obey_tests: bool = False
    """Also fly for drills, replays and simulations."""
