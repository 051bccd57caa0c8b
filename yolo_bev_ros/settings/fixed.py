"""A camera that is fixed to the ship, and the hull that it looks over."""

from pydantic import Field, model_validator

from yolo_bev_ros.settings.section import Section


class FixedSettings(Section):
    """Where a camera is on the ship. With none of these set, the camera is on a drone."""

    height_m: float | None = Field(None, ge=1, le=150)
    """The camera above the sea. It needs forward_m, yaw_deg and pitch_deg too."""
    forward_m: float | None = Field(None, ge=-500, le=500)
    """How far ahead of the ship's GPS antenna the camera is; negative is aft."""
    starboard_m: float = Field(0.0, ge=-100, le=100)
    """How far to starboard of the antenna it is; negative is to port."""
    yaw_deg: float | None = Field(None, ge=-360, le=360)
    """Where it looks, clockwise from the bow; 180 is astern."""
    pitch_deg: float | None = Field(None, ge=-90, le=30)
    """Its tilt; negative is down."""
    roll_deg: float = Field(0.0, ge=-180, le=180)
    """Its roll, right side down."""
    angle_sigma_deg: float = Field(1.0, gt=0, le=20)
    """Error of these angles, together with that of the ship's heading, roll and pitch."""
    frame_id: str | None = None
    """The camera's TF frame, in place of the offsets and angles. It needs position.ship_antenna_height_m."""
    antenna_frame_id: str = "ship_gps"
    """The TF frame of the ship's GPS antenna: x to the bow, y to port and z up."""

    @property
    def is_set(self) -> bool:
        return self.height_m is not None or self.frame_id is not None

    @model_validator(mode="after")
    def _is_whole(self) -> "FixedSettings":
        given = [value is not None for value in (self.height_m, self.forward_m, self.yaw_deg, self.pitch_deg)]
        if any(given) and (self.frame_id or not all(given)):
            raise ValueError("give all of height_m, forward_m, yaw_deg and pitch_deg, or else frame_id alone")
        return self


class HullSettings(Section):
    """The ship's size, measured from her GPS antenna as for AIS. People on her deck raise no alert."""

    bow_m: float | None = Field(None, gt=0, le=500)
    """From the ship's GPS antenna to her bow. Give all four distances, or none."""
    stern_m: float | None = Field(None, gt=0, le=500)
    """From the antenna to her stern."""
    port_m: float | None = Field(None, gt=0, le=100)
    """From the antenna to her port side."""
    starboard_m: float | None = Field(None, gt=0, le=100)
    """From the antenna to her starboard side."""
    freeboard_m: float = Field(0.0, ge=0, le=60)
    """Her lowest open deck above the sea. Too high a value hides people in the water beside her."""

    @property
    def is_set(self) -> bool:
        return self.bow_m is not None

    @model_validator(mode="after")
    def _is_whole(self) -> "HullSettings":
        if len({value is None for value in (self.bow_m, self.stern_m, self.port_m, self.starboard_m)}) > 1:
            raise ValueError("give all of bow_m, stern_m, port_m and starboard_m, or none")
        return self
