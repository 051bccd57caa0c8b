"""Heights, and how far each input is trusted. Each sigma is one standard deviation."""

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class PositionSettings(Section):
    deck_height_m: float | None = Field(None, ge=0, le=500)
    """The launch deck above the sea. Unset, it counts as 0 and the ellipse widens."""
    ship_antenna_height_m: float | None = Field(None, ge=0, le=150)
    """The ship's GPS antenna above the sea. Unset, it counts as 10 m and the ellipse widens."""
    assumed_height_m: float = Field(50.0, gt=0, le=3000)
    """Used, with a wide ellipse, when nothing gives the height above the sea."""
    fix_sigma_m: float = Field(3.5, gt=0, le=100)
    """Horizontal error of a fix that states none."""
    relative_altitude_sigma_m: float = Field(3.0, gt=0, le=100)
    """Error of the height above take-off."""
    yaw_sigma_deg: float = Field(6.0, gt=0, le=45)
    """Error of the camera's yaw, compass bias included."""
    tilt_sigma_deg: float = Field(4.0, gt=0, le=20)
    """Error of the camera's pitch and roll."""
    timing_sigma_s: float = Field(0.1, ge=0, le=5)
    """Error between the stamps of pictures and of telemetry, after camera.delay_s."""
    stale_after_s: float = Field(2.5, gt=0, le=60)
    """Drone telemetry further than this from a picture's time is unknown."""
