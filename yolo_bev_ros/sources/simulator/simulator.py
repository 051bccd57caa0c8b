"""One simulated flight: its pictures, its telemetry and its ground truth."""

import heapq
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import PERSON, FloatArray, Frame, Image, Record, Telemetry
from yolo_bev_ros.sources.simulator.camera import View
from yolo_bev_ros.sources.simulator.floaters import Floater
from yolo_bev_ros.sources.simulator.scenario import Scenario
from yolo_bev_ros.sources.simulator.sea import Sea
from yolo_bev_ros.sources.simulator.sensors import Sensors, lat_lon
from yolo_bev_ros.sources.simulator.ship import Vessel
from yolo_bev_ros.sources.simulator.sprites import SPAN_M
from yolo_bev_ros.sources.simulator.stories import set_stage
from yolo_bev_ros.sources.simulator.topics import topic_and_message
from yolo_bev_ros.sources.simulator.wake import foam_patches
from yolo_bev_ros.sources.truth import SIMULATED_CAMERA_FRAME, TRUTH_TOPIC, TrueObject, TruthFrame, truth_message

CAMERA_LATENCY_S = 0.04
"""A picture arrives this long after its stamp."""
CAST, SEA, INSTRUMENTS = range(3)
"""Separate random streams, so that adding people changes neither the sea nor the instruments."""


class Simulator:
    """Every time is a stamp: scenario.start_s plus the seconds flown. Any moment can be asked for, in any order."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.stage = set_stage(np.random.default_rng((scenario.seed, CAST)), scenario)
        self.sensors = Sensors(np.random.default_rng((scenario.seed, INSTRUMENTS)), self.stage)

    @cached_property
    def frame_times_s(self) -> list[float]:
        flown_s = np.arange(math.ceil(self.stage.seconds * self.scenario.fps - 1e-9)) / self.scenario.fps
        if self.scenario.skip_unseen:
            flown_s = flown_s[(flown_s < self.stage.unseen_s[0]) | (flown_s >= self.stage.unseen_s[1])]
        return (self.scenario.start_s + flown_s).tolist()

    def picture(self, time_s: float) -> Image:
        flown_s = self._flown_s(time_s)
        view = self.stage.view(flown_s)
        frame = self._sea.draw(view, flown_s, foam_patches(self.stage, flown_s))
        for floater in self.stage.clutter + self.stage.floaters:
            if view.shows(floater.course(flown_s)[0], margin_px=SPAN_M[floater.class_name] / view.metres_per_px):
                floater.draw(frame, view, flown_s)
        self.stage.ship.draw(frame, view, flown_s)
        return frame

    def truth(self, time_s: float) -> TruthFrame:
        flown_s, origin, ship = self._flown_s(time_s), self.scenario.place, self.stage.ship
        view, objects = self.stage.view(flown_s), []
        for floater in self.stage.floaters:
            box = _box_in_sight(floater, ship, view, flown_s)
            if box or (floater.class_name == PERSON and floater.enters_s <= flown_s < floater.leaves_s):
                objects.append(
                    TrueObject(floater.name, floater.class_name, box, lat_lon(origin, floater.course(flown_s)[0]))
                )
        if (ship_box := ship.box_xyxy(view, flown_s)) is not None:
            objects.append(TrueObject("ship", "boat", _clipped(ship_box, view), lat_lon(origin, ship.place_m(flown_s))))
        return TruthFrame(time_s, tuple(objects))

    def truths(self) -> Iterator[TruthFrame]:
        return map(self.truth, self.frame_times_s)

    def records(self, draw: bool = True) -> Iterator[Record]:
        """A recording. Undrawn frames are flat grey, for trying tracking on the true boxes."""
        return (record for _, record in self.arrivals(draw))

    def arrivals(self, draw: bool = True) -> Iterator[tuple[float, Record]]:
        """The same records, each with its time of arrival."""
        picture = self.picture if draw else self._undrawn
        for arrival_s, event in self._arrivals():
            yield arrival_s, Frame(event, picture(event)) if isinstance(event, float) else event

    def messages(self, raw: bool = False) -> Iterator[tuple[str, str, float, Message]]:
        """Topic (relative), type name, time of arrival and message. Each picture is followed by its truth."""
        for arrival_s, record in self.arrivals():
            if published := topic_and_message(record, raw):
                yield published[0], published[1].__msgtype__, arrival_s, published[1]
            if isinstance(record, Frame):
                truth = truth_message(self.truth(record.time_s), SIMULATED_CAMERA_FRAME)
                yield TRUTH_TOPIC, truth.__msgtype__, arrival_s, truth

    @cached_property
    def _sea(self) -> Sea:
        return Sea(np.random.default_rng((self.scenario.seed, SEA)), self.stage.weather, self.stage.first_view)

    def _arrivals(self) -> Iterator[tuple[float, Telemetry | float]]:
        """Telemetry, and the stamps of the frames, in order of arrival."""
        telemetry = ((record.time_s, record) for record in self.sensors.telemetry())
        frames = ((time_s + CAMERA_LATENCY_S, time_s) for time_s in self.frame_times_s)
        return heapq.merge(telemetry, frames, key=lambda arrival: arrival[0])

    def _undrawn(self, time_s: float) -> Image:
        # The grey changes, or the watch would take the camera for frozen.
        grey = np.uint8(90 + round(self._flown_s(time_s) * self.scenario.fps) % 31)
        return np.broadcast_to(grey, (self.scenario.height_px, self.scenario.width_px, 3))

    def _flown_s(self, time_s: float) -> float:
        # Rounding away the float error of a large stamp makes the flight the same whenever it starts.
        return round(time_s - self.scenario.start_s, 4)


def _box_in_sight(
    floater: Floater, ship: Vessel, view: View, flown_s: float
) -> tuple[float, float, float, float] | None:
    place_m, _ = floater.course(flown_s)
    if floater.opacity(flown_s) > 0.5 and view.shows(place_m) and not ship.hides(place_m, view, flown_s):
        return _clipped(floater.box_xyxy(view, flown_s), view)
    return None


def _clipped(box_xyxy: FloatArray, view: View) -> tuple[float, float, float, float]:
    left, top, right, bottom = np.clip(box_xyxy, 0, np.tile(view.lens.size, 2)).tolist()
    return left, top, right, bottom
