"""Drift, and the search for someone out of sight."""

from typing import Literal

from pydantic import Field, model_validator

from yolo_bev_ros.settings.section import Section


class SearchSettings(Section):
    pattern: Literal["expanding_square", "sector"] = "expanding_square"
    """The search that is planned round the datum."""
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

    @model_validator(mode="after")
    def _speeds_have_directions(self) -> "SearchSettings":
        if (self.current_speed_mps is None) != (self.current_towards_deg is None):
            raise ValueError("give both current_speed_mps and current_towards_deg, or neither")
        if (self.wind_speed_mps is None) != (self.wind_from_deg is None):
            raise ValueError("give both wind_speed_mps and wind_from_deg, or neither")
        return self
