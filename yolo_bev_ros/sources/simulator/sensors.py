"""What the drone and the ship report: the truth, plus the errors of ordinary instruments."""

import heapq
import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from pyproj import Geod

from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.records import (
    Attitude,
    Calibration,
    Current,
    Fix,
    FloatArray,
    LatLon,
    RelativeAltitude,
    ShipFix,
    ShipHeading,
    Telemetry,
    Wind,
)
from yolo_bev_ros.sources.simulator.ship import ANTENNA_HEIGHT_M, DECK_HEIGHT_M
from yolo_bev_ros.sources.simulator.stories import Stage
from yolo_bev_ros.sources.simulator.textures import log_uniform

WGS84 = Geod(ellps="WGS84")
GPS_SIGMAS_M = (1.2, 1.2, 2.0)
"""East, north and up."""
BAROMETER_SIGMA_M = 0.6
YAW_BIAS_SIGMA_DEG = 3.0
GIMBAL_WANDER_SIGMAS_DEG = (0.5, 0.4, 0.3)
"""Yaw, pitch and roll."""
GIMBAL_JITTER_SIGMA_DEG = 0.05


def lat_lon(origin: LatLon, place_m: FloatArray) -> LatLon:
    east_m, north_m = place_m.tolist()
    bearing_deg = math.degrees(math.atan2(east_m, north_m))
    longitude_deg, latitude_deg, _ = WGS84.fwd(*origin[::-1], bearing_deg, math.hypot(east_m, north_m))
    return LatLon(latitude_deg, longitude_deg)


class Wander:
    """A smooth random error: a sum of sines, so that it can be read at any time."""

    def __init__(self, rng: Generator, sigmas: tuple[float, ...], periods_s: tuple[float, float]) -> None:
        shape = (len(sigmas), 8)
        self._amplitudes = np.array(sigmas) * math.sqrt(2 / shape[1])
        self._rates = 2 * np.pi / log_uniform(rng, periods_s, shape)
        self._phases = rng.uniform(0, 2 * np.pi, shape)

    def __call__(self, time_s: float) -> FloatArray:
        return self._amplitudes * np.sin(self._rates * time_s + self._phases).sum(axis=1)


class Sensors:
    def __init__(self, rng: Generator, stage: Stage, parts: tuple[str, ...] = ("lens", "drone", "ship")) -> None:
        """`parts` says whose instruments report."""
        self.parts = parts
        self._stage, self._scenario = stage, stage.scenario
        any_bias_deg = rng.normal(0, YAW_BIAS_SIGMA_DEG)
        self.yaw_bias_deg = any_bias_deg if stage.scenario.yaw_bias_deg is None else stage.scenario.yaw_bias_deg
        self._drone_gps, self.ship_gps = (Wander(rng, GPS_SIGMAS_M, (30, 600)) for _ in range(2))
        self._barometer = Wander(rng, (BAROMETER_SIGMA_M,), (15, 300))
        self._gimbal = Wander(rng, GIMBAL_WANDER_SIGMAS_DEG, (8, 200))
        self._jitter = Wander(rng, (GIMBAL_JITTER_SIGMA_DEG,) * 3, (0.1, 1))

    def telemetry(self) -> Iterator[Telemetry]:
        rates_hz: dict[Callable[[float, float], Telemetry], float] = {}
        if "lens" in self.parts:
            rates_hz |= {self._calibration: 1}
        if "drone" in self.parts:
            rates_hz |= {self._fix: 10, self._relative_altitude: 10, self._attitude: 25}
        if "ship" in self.parts:
            rates_hz |= {self._ship_fix: 1, self._ship_heading: 1}
        if "ship" in self.parts and self._scenario.report_weather:
            rates_hz |= {self._wind: 1, self._current: 1}
        return heapq.merge(*map(self._readings, rates_hz, rates_hz.values()), key=lambda record: record.time_s)

    def _readings(self, read: Callable[[float, float], Telemetry], rate_hz: float) -> Iterator[Telemetry]:
        for count in range(math.ceil(self._stage.seconds * rate_hz) + 1):
            yield read(self._scenario.start_s + count / rate_hz, count / rate_hz)

    def _gps(self, error_m: FloatArray, place_m: FloatArray, height_m: float) -> tuple:
        place = lat_lon(self._scenario.place, place_m + error_m[:2])
        return *place, float(geoid_height_m(*place) + height_m + error_m[2]), "ellipsoid", *GPS_SIGMAS_M[1:]

    def _calibration(self, stamp_s: float, _: float) -> Calibration:
        lens = self._stage.first_view.lens
        centre_px = ((lens.width_px - 1) / 2, (lens.height_px - 1) / 2)
        return Calibration(stamp_s, lens.width_px, lens.height_px, lens.focal_px, lens.focal_px, *centre_px)

    def _fix(self, stamp_s: float, time_s: float) -> Fix:
        view = self._stage.view(time_s)
        return Fix(stamp_s, *self._gps(self._drone_gps(time_s), view.place_m, view.height_m))

    def _relative_altitude(self, stamp_s: float, time_s: float) -> RelativeAltitude:
        height_m = self._stage.view(time_s).height_m - DECK_HEIGHT_M + self._barometer(time_s)[0]
        return RelativeAltitude(stamp_s, float(height_m))

    def _attitude(self, stamp_s: float, time_s: float) -> Attitude:
        view = self._stage.view(time_s)
        error_deg = self._gimbal(time_s) + self._jitter(time_s)
        yaw_deg, pitch_deg, roll_deg = np.add(error_deg, (view.yaw_deg + self.yaw_bias_deg, view.pitch_deg, 0)).tolist()
        return Attitude(stamp_s, yaw_deg % 360, pitch_deg, roll_deg)

    def _ship_fix(self, stamp_s: float, time_s: float) -> ShipFix:
        return ShipFix(stamp_s, *self._gps(self.ship_gps(time_s), self._stage.ship.place_m(time_s), ANTENNA_HEIGHT_M))

    def _ship_heading(self, stamp_s: float, _: float) -> ShipHeading:
        return ShipHeading(stamp_s, self._stage.ship.heading_deg % 360)

    def _wind(self, stamp_s: float, _: float) -> Wind:
        return Wind(stamp_s, self._stage.weather.wind_from_deg, self._stage.weather.wind_speed_mps)

    def _current(self, stamp_s: float, _: float) -> Current:
        return Current(stamp_s, self._stage.weather.current_towards_deg, self._stage.weather.current_speed_mps)
