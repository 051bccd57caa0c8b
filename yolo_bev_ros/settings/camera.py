"""What is known of the camera beforehand."""

from pathlib import Path

from pydantic import Field, field_validator

from yolo_bev_ros.settings.section import Section


class CameraSettings(Section):
    calibration_file: Path | None = None
    """A ROS calibration YAML, used while no CameraInfo arrives."""
    horizontal_fov_deg: float | None = Field(None, gt=0.1, lt=170)
    """Used with no calibration. Unset, a typical lens is assumed and the ellipse widens."""
    delay_s: float = Field(0.0, ge=0, le=10)
    """How long after its exposure a picture is stamped, as behind a video link."""
    mount_pitch_deg: float | None = Field(None, ge=-180, le=90)
    """Tilt of a camera fixed to the airframe; -90 is straight down. Leave it unset for a gimbal."""
    mount_yaw_deg: float = Field(0.0, ge=-360, le=360)
    """Turn of a fixed camera, clockwise from the nose. With a gimbal, it is added to the reported yaw."""
    mount_roll_deg: float = Field(0.0, ge=-180, le=180)
    """Roll of a fixed camera, right side down. With a gimbal, it is added to the reported roll."""
    pitch_trim_deg: float = Field(0.0, ge=-45, le=45)
    """How much higher the camera looks than its gimbal or its mount says."""
    mask: str = ""
    """Parts of the picture to ignore: corners x,y from 0 to 1, with spaces between and ; between polygons."""

    @field_validator("mask")
    @classmethod
    def _check_mask(cls, text: str) -> str:
        from yolo_bev_ros.records.masks import parse_mask  # `records` loads NumPy, which --help should not wait for

        parse_mask(text)
        return text
