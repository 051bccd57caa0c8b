"""One scene, seen by several drones and by a camera on the ship's stern."""

import copy
import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import (
    FloatArray,
    Record,
    ShipAttitude,
    ShipHeading,
    Telemetry,
)
from yolo_bev_ros.sources.bags.cameras import of_camera
from yolo_bev_ros.sources.simulator.camera import Lens, View, towards
from yolo_bev_ros.sources.simulator.scenario import Scenario
from yolo_bev_ros.sources.simulator.sensors import Sensors, Wander
from yolo_bev_ros.sources.simulator.ship import ANTENNA_HEIGHT_M, DECK_HEIGHT_M, HALF_SIZE_M
from yolo_bev_ros.sources.simulator.simulator import Simulator
from yolo_bev_ros.sources.simulator.topics import ship_topic_and_message

STERN = "stern"
MOST_DRONES = 8
STERN_HEIGHT_M, STERN_FORWARD_M, STERN_PITCH_DEG, STERN_FOV_DEG = 15.0, -14.0, -26.0, 60.0
STERN_ASPECT = 9 / 16
PITCHING_DEG, PITCHING_PERIOD_S = 1.0, 7.0
SHIP_SENSOR_SIGMAS_DEG = (0.3, 0.1)
"""Of her heading and her pitch."""
SHIP_SENSOR_HZ = 10
OTHER_CAMERAS = 100
"""Their random streams start here, clear of the first drone's."""


class SeveralCameras:
    """The first drone flies the story. Each other keeps station beside it on another yaw, with errors of its own."""

    def __init__(self, scenario: Scenario, drones: int = 2, stern_camera: bool = True) -> None:
        if not (0 <= drones <= MOST_DRONES and drones + stern_camera):
            raise InputError(f"there must be a camera, and up to {MOST_DRONES} drones")
        self.scenario, self.lead = scenario, Simulator(scenario)
        self.cameras = {f"drone{number + 1}": self._drone(number) for number in range(drones)}
        if stern_camera:
            self.cameras[STERN] = self._stern_camera()

    @property
    def parameters(self) -> dict[str, Any]:
        """The settings that describe this ship and her cameras."""
        length_m, beam_m = HALF_SIZE_M.tolist()
        values: dict[str, Any] = {
            "position.deck_height_m": DECK_HEIGHT_M,
            "position.ship_antenna_height_m": ANTENNA_HEIGHT_M,
            **{"hull.bow_m": length_m, "hull.stern_m": length_m, "hull.port_m": beam_m, "hull.starboard_m": beam_m},
            "hull.freeboard_m": DECK_HEIGHT_M,
            **{f"cameras.{name}.inputs.autopilot": "generic" for name in self.cameras},
        }
        mount = {
            "height_m": STERN_HEIGHT_M,
            "forward_m": STERN_FORWARD_M,
            "yaw_deg": 180.0,
            "pitch_deg": STERN_PITCH_DEG,
        }
        return values | {f"cameras.{STERN}.fixed.{name}": mount[name] for name in mount if STERN in self.cameras}

    def records(self, draw: bool = True) -> Iterator[Record]:
        """A recording, in which each record is marked with its camera."""

        def marked(name: str) -> Iterator[tuple[float, Record]]:
            camera = self.cameras[name]
            for arrival_s, record in camera.arrivals(draw):
                yield arrival_s, of_camera(name, record)

        ship = ((record.time_s, record) for record in self._ship_telemetry())
        return (record for _, record in heapq.merge(ship, *map(marked, self.cameras), key=lambda each: each[0]))

    def messages(self, raw: bool = False) -> Iterator[tuple[str, str, float, Message]]:
        """As Simulator's, with each camera's topics and truth under its name."""

        def named(name: str) -> Iterator[tuple[str, str, float, Message]]:
            for topic, type_name, arrival_s, message in self.cameras[name].messages(raw):
                yield f"{name}/{topic.lstrip('/')}", type_name, arrival_s, message

        ship = (
            (published[0], published[1].__msgtype__, record.time_s, published[1])
            for record in self._ship_telemetry()
            if (published := ship_topic_and_message(record))
        )
        return heapq.merge(ship, *map(named, self.cameras), key=lambda row: row[2])

    def _drone(self, number: int) -> Simulator:
        stage, rng = self.lead.stage, np.random.default_rng((self.scenario.seed, OTHER_CAMERAS + number))
        turn_deg, aside_m = rng.uniform(60, 300) * bool(number), rng.normal(0, 0.06 * stage.reach_m, 2) * bool(number)

        def view(time_s: float) -> View:
            leader = stage.view(time_s)
            return stage.aimed(leader.places(leader.lens.size / 2) + aside_m, leader.yaw_deg + turn_deg)

        return self._seen_by(view, rng, ("lens", "drone"))

    def _stern_camera(self) -> Simulator:
        ship, width_px = self.lead.stage.ship, self.scenario.width_px
        focal_px = width_px / 2 / math.tan(math.radians(STERN_FOV_DEG) / 2)
        lens = Lens(width_px, min(self.scenario.height_px, round(width_px * STERN_ASPECT)), focal_px)

        def view(time_s: float) -> View:
            pitch_rad = math.radians(pitch_deg := _ship_pitch_deg(time_s))
            above_antenna_m = STERN_HEIGHT_M - ANTENNA_HEIGHT_M
            ahead_m = STERN_FORWARD_M * math.cos(pitch_rad) - above_antenna_m * math.sin(pitch_rad)
            height_m = STERN_HEIGHT_M * math.cos(pitch_rad) + STERN_FORWARD_M * math.sin(pitch_rad)
            place_m: FloatArray = ship.place_m(time_s) + ahead_m * towards(ship.heading_deg)
            return View(lens, place_m, height_m, ship.heading_deg + 180, STERN_PITCH_DEG - pitch_deg)

        return self._seen_by(view, np.random.default_rng(self.scenario.seed), ("lens",))

    def _seen_by(self, view: Callable[[float], View], rng: np.random.Generator, parts: tuple[str, ...]) -> Simulator:
        """The same cast from another camera."""
        camera, stage = copy.copy(self.lead), copy.copy(self.lead.stage)
        stage.view, stage.first_view = view, view(0.0)  # type: ignore[method-assign, assignment]
        camera.scenario = replace(self.scenario, height_px=stage.first_view.lens.height_px)
        camera.stage, camera.sensors = stage, Sensors(rng, stage, parts)
        return camera

    def _ship_telemetry(self) -> Iterator[Telemetry]:
        sensors = copy.copy(self.lead.sensors)
        sensors.parts = ("ship",)
        others = (each for each in sensors.telemetry() if not isinstance(each, ShipHeading))
        return heapq.merge(others, self._ship_aim(), key=lambda each: each.time_s)

    def _ship_aim(self) -> Iterator[Telemetry]:
        stage, rng = self.lead.stage, np.random.default_rng((self.scenario.seed, OTHER_CAMERAS - 1))
        error_deg = Wander(rng, SHIP_SENSOR_SIGMAS_DEG, (8, 200))
        for count in range(math.ceil(stage.seconds * SHIP_SENSOR_HZ) + 1):
            time_s = count / SHIP_SENSOR_HZ
            heading_error_deg, pitch_error_deg = error_deg(time_s).tolist()
            yield ShipHeading(self.scenario.start_s + time_s, (stage.ship.heading_deg + heading_error_deg) % 360)
            yield ShipAttitude(self.scenario.start_s + time_s, _ship_pitch_deg(time_s) + pitch_error_deg, 0.0)


def _ship_pitch_deg(time_s: float) -> float:
    return PITCHING_DEG * math.sin(2 * math.pi * time_s / PITCHING_PERIOD_S)
