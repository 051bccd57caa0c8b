"""Drift, and the search for someone out of sight."""

from typing import Literal

from pydantic import Field, model_validator

from yolo_bev_ros.settings.section import Section


class SearchSettings(Section):
    pattern: Literal["best_route", "expanding_square", "sector"] = "best_route"
    """The route that finds the most in one battery, or a fixed pattern round the datum."""
    height_m: float | None = Field(None, ge=15, le=1000)
    """Above the sea, and never less than 15 m above the deck. Unset, it comes from the camera and the light."""
    speed_mps: float | None = Field(None, ge=2, le=40)
    """Over the ground. Unset, it comes from the footprint and the frame rate, and is at most 12."""
    endurance_min: float = Field(20.0, ge=1, le=240)
    """What one battery gives for flying out and searching. Leave out the way back and the reserve."""
    max_range_m: float | None = Field(None, ge=50, le=1_000_000)
    """Water further than this from the ship is left out of the best route."""
    min_person_px: float = Field(17.0, ge=4, le=100)
    """Water where a 1.7 m person would be shorter than this is not searched. A swimmer shows half of that."""
    current_speed_mps: float | None = Field(None, ge=0, le=10)
    """The surface current, used while the ship's instruments give none."""
    current_towards_deg: float | None = Field(None, ge=0, le=360)
    """Where the current flows to, clockwise from true north."""
    wind_speed_mps: float | None = Field(None, ge=0, le=80)
    """The true wind, used while the ship's instruments give none."""
    wind_from_deg: float | None = Field(None, ge=0, le=360)
    """Where the wind comes from, clockwise from true north."""
    stand_off_m: float = Field(50.0, ge=10, le=5000)
    """How far short of the selected person the ship's goal lies."""
    goal_frame: str | None = None
    """An east-north-up frame for the ship's goal, with its origin below. Unset, it is the node's own mob_map."""
    goal_latitude_deg: float | None = Field(None, ge=-90, le=90)
    """Of the origin of goal_frame."""
    goal_longitude_deg: float | None = Field(None, ge=-180, le=180)
    """Of the origin of goal_frame."""
    goal_for_tests: bool = False
    """Also publish the ship's goal for drills, replays and simulations. Nothing in it marks them as tests."""

    @model_validator(mode="after")
    def _speeds_have_directions(self) -> "SearchSettings":
        if (self.current_speed_mps is None) != (self.current_towards_deg is None):
            raise ValueError("give both current_speed_mps and current_towards_deg, or neither")
        if (self.wind_speed_mps is None) != (self.wind_from_deg is None):
            raise ValueError("give both wind_speed_mps and wind_from_deg, or neither")
        if len({self.goal_frame is None, self.goal_latitude_deg is None, self.goal_longitude_deg is None}) > 1:
            raise ValueError("give all of goal_frame, goal_latitude_deg and goal_longitude_deg, or none")
        return self
