"""A simulated flight whose drone obeys the watch's guidance, through the follower."""

from collections import deque
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.records.search import Guidance, GuidanceMode
from yolo_bev_ros.search.follower import Aircraft, Follower
from yolo_bev_ros.settings.follower import FollowerSettings
from yolo_bev_ros.sources.simulator.camera import View
from yolo_bev_ros.sources.simulator.drone import ObedientDrone
from yolo_bev_ros.sources.simulator.scenario import Scenario
from yolo_bev_ros.sources.simulator.sea import Sea
from yolo_bev_ros.sources.simulator.sensors import lat_lon
from yolo_bev_ros.sources.simulator.ship import DECK_HEIGHT_M
from yolo_bev_ros.sources.simulator.simulator import SEA, Simulator

STEP_S = 0.05
SHALLOWEST_PITCH_DEG = -45.0


class GuidedSimulator(Simulator):
    """The pilot flies the story, and hands over at the first guidance to search.

    What has been flown can be asked for again. Asking for a later moment flies on to it with the guidance so far.
    """

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._follower, self._piloted = Follower(FollowerSettings(obey_tests=True)), self.stage.view
        self.stage.view = self._view  # type: ignore[method-assign]
        self._heard: deque[Guidance] = deque()
        self._drone: ObedientDrone | None = None
        self._flown: list[FloatArray] = []
        """East, north, height, yaw and pitch, at each step since the handover."""
        self._latest_s = self._handed_over_s = 0.0

    def hear(self, guidance: Guidance) -> None:
        """Any thread may call it."""
        self._heard.append(guidance)

    @cached_property
    def _sea(self) -> Sea:
        """At the same scale, but wide enough for the camera to tilt."""
        view = self.stage.first_view
        height_m = view.metres_per_px * view.lens.focal_px * np.sin(np.radians(-SHALLOWEST_PITCH_DEG))
        tilted = replace(view, pitch_deg=SHALLOWEST_PITCH_DEG, height_m=float(height_m))
        return Sea(np.random.default_rng((self.scenario.seed, SEA)), self.stage.weather, tilted)

    def _view(self, time_s: float) -> View:
        while self._heard:
            self._follower.hear(guidance := self._heard.popleft(), self._latest_s)
            if self._drone is None and guidance.mode is GuidanceMode.SEARCH:
                self._hand_over()
        self._latest_s = max(self._latest_s, time_s)
        if self._drone is None or time_s <= self._handed_over_s:
            return self._piloted(time_s)
        step, fraction = divmod((time_s - self._handed_over_s) / STEP_S, 1)
        while len(self._flown) < step + 2:
            self._fly_on(self._drone)
        before, after = self._flown[int(step) : int(step) + 2]
        state = before + (after - before) * fraction
        return View(self.stage.first_view.lens, state[:2], *state[2:].tolist())

    def _hand_over(self) -> None:
        view, next_view = self._piloted(self._latest_s), self._piloted(self._latest_s + STEP_S)
        velocity_mps = complex(*(next_view.place_m - view.place_m)) / STEP_S
        self._drone = ObedientDrone(complex(*view.place_m), view.height_m, view.yaw_deg, view.pitch_deg, velocity_mps)
        self._handed_over_s = self._latest_s

    def _fly_on(self, drone: ObedientDrone) -> None:
        place_m, height_m, yaw_deg, pitch_deg, _ = astuple(drone)
        time_s = self._handed_over_s + STEP_S * len(self._flown)
        self._flown.append(state := np.array((place_m.real, place_m.imag, height_m, yaw_deg, pitch_deg)))
        aircraft = Aircraft(time_s, lat_lon(self.scenario.place, state[:2]), height_m - DECK_HEIGHT_M)
        drone.fly(self._follower.command(aircraft, time_s), STEP_S)
