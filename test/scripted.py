"""A scripted scene for driving a real Watch cheaply: the detector is replaced by exact geometry."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np
from pyproj import Geod
from scipy.spatial.transform import Rotation

from yolo_bev_ros.records import (
    Attitude,
    Calibration,
    Detections,
    Fix,
    Frame,
    LatLon,
    Origin,
    RelativeAltitude,
    ShipFix,
)
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.camera import FindsBoxes

GEOD = Geod(ellps="WGS84")
HOME = LatLon(54.0, 7.0)
START_S = 1_800_000_000.0
WIDTH_PX, HEIGHT_PX, FOCAL_PX = 960, 540, 700.0
CLASS_NAMES = ("person", "boat")


def place(east_m, north_m, home=HOME):
    bearing_deg = math.degrees(math.atan2(east_m, north_m))
    longitude_deg, latitude_deg, _ = GEOD.fwd(home[1], home[0], bearing_deg, math.hypot(east_m, north_m))
    return LatLon(latitude_deg, longitude_deg)


def metres_between(first, second):
    return GEOD.inv(first.longitude_deg, first.latitude_deg, second.longitude_deg, second.latitude_deg)[2]


@lru_cache(maxsize=16)
def _to_ned(yaw_deg, pitch_deg):
    return Rotation.from_euler("ZYX", (yaw_deg, pitch_deg, 0), degrees=True).as_matrix()


@lru_cache(maxsize=1)
def _sea():
    return np.random.default_rng(0).integers(40, 120, (HEIGHT_PX + 64, WIDTH_PX, 3), np.uint8)


class ScriptedDetector(FindsBoxes):
    """Finds whatever is in `boxes`: rows of (left, top, right, bottom, score[, class id])."""

    runtime = "scripted"
    class_names = CLASS_NAMES

    def __init__(self, boxes=()):
        cv2.setNumThreads(0)  # as the real one does
        self.boxes = list(boxes)
        self.followed = None

    def detect(self, image, follow_xyxy, step_s):
        self.followed = follow_xyxy
        rows = np.array([(*box, 0)[:6] for box in sorted(self.boxes, key=lambda box: -box[4])], float).reshape(-1, 6)
        return Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(np.int64), CLASS_NAMES)


@dataclass
class Thing:
    east_m: float
    north_m: float
    score: float = 0.9
    length_m: float = 1.2
    velocity_mps: tuple = (0.0, 0.0)
    class_id: int = 0


@dataclass
class Scene:
    """Change any field between calls to `fly`. Places are metres east and north of HOME."""

    things: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)
    origin: Origin = Origin.LIVE
    drone_m: tuple = (0.0, 0.0)
    velocity_mps: tuple = (0.0, 0.0)
    height_m: float = 40.0
    deck_m: float = 0.0
    size_px: tuple = (WIDTH_PX, HEIGHT_PX)
    """A smaller picture is a crop from the middle of the full one."""
    zoom: float = 1.0
    tells_zoom: bool = False
    yaw_deg: float = 0.0
    pitch_deg: float = -90.0
    pictured_aim_deg: tuple | None = None
    """The yaw and pitch that a late picture shows."""
    yaw_bias_deg: float = 0.0
    fix_error_m: tuple = (0.0, 0.0)
    noise: float = 0.0
    """1 is half a metre of GPS noise, a third of a degree of attitude noise and a pixel of box noise."""
    ship_m: tuple | None = None
    ship_velocity_mps: tuple = (0.0, 0.0)
    telemetry: tuple = ("fix", "height", "attitude", "lens")
    rate_hz: float = 10.0
    time_s: float = START_S
    host_offset_s: float = 0.0
    """The host's clock, less the drone's."""
    steady_s: float | None = None
    """The host's steady clock, if it gives the watch one."""
    flushes: bool = True
    """Whether `fly` and `wait` return only once every event has been heard."""
    seed: int = 0

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        self.sea = _sea().copy()
        self.image = None
        self.detector, self.events, self.frames = ScriptedDetector(), [], 0
        self.start()

    def start(self):
        """A new watch, as after a restart."""
        values = {"position.deck_height_m": 0, "alerts.video_budget_mb": 0, **self.settings}
        settings = load_settings(None, {name: value for name, value in values.items() if value is not None})
        self.watch = Watch(settings, self.origin, self.detector)
        self.watch.add_listener(self.events.append)

    @property
    def alerts(self):
        return self.watch.alerts()

    def check(self, name):
        return next(check for check in self.watch.situation().checks if check.name == name)

    def fly(self, seconds):
        """Returns the last frame's result."""
        for _ in range(max(round(seconds * self.rate_hz), 1)):
            self._advance(1 / self.rate_hz)
            self.frames += 1
            self.detector.boxes = [box for thing in self.things if (box := self.box_of(thing))]
            width_px, height_px = self.size_px
            image = self.sea[self.frames % 64 :][:height_px, :width_px] if self.image is None else self.image
            self.watch.tick(self.time_s + self.host_offset_s, self.steady_s)
            result = self.watch.process(Frame(self.time_s, image))
        if self.flushes:
            self.watch.flush()
        return result

    def wait(self, seconds, step_s=1.0):
        """Time and telemetry go on, with no frames."""
        for _ in range(round(seconds / step_s)):
            self._advance(step_s)
            self.watch.tick(self.time_s + self.host_offset_s, self.steady_s)
        if self.flushes:
            self.watch.flush()

    def box_of(self, thing):
        offset_m = (thing.north_m - self.drone_m[1], thing.east_m - self.drone_m[0], self.height_m)
        ahead, right, down = (offset_m @ _to_ned(*(self.pictured_aim_deg or (self.yaw_deg, self.pitch_deg)))).tolist()
        if ahead <= 0:
            return None
        (noise_x, noise_y), px_per_m = self._noise(1.0, 2).tolist(), FOCAL_PX * self.zoom / ahead
        width_px, height_px = self.size_px
        x, y = right * px_per_m + width_px / 2 + noise_x, down * px_per_m + height_px / 2 + noise_y
        half_px = thing.length_m * px_per_m / 2
        if 0 < x < width_px and 0 < y < height_px:
            return x - half_px, y - half_px, x + half_px, y + half_px, thing.score, thing.class_id
        return None

    def _noise(self, sigma, count):
        return self.random.normal(0, sigma * self.noise, count)

    def _advance(self, step_s):
        self.time_s = time_s = self.time_s + step_s
        self.steady_s = None if self.steady_s is None else self.steady_s + step_s
        self.drone_m = np.add(self.drone_m, np.multiply(self.velocity_mps, step_s))
        for thing in self.things:
            thing.east_m += thing.velocity_mps[0] * step_s
            thing.north_m += thing.velocity_mps[1] * step_s
        yaw_noise_deg, pitch_noise_deg = self._noise(0.33, 2)
        focal_px = FOCAL_PX * (self.zoom if self.tells_zoom else 1)
        samples = {
            "fix": Fix(time_s, *place(*(self.drone_m + self.fix_error_m + self._noise(0.5, 2)))),
            "height": RelativeAltitude(time_s, self.height_m - self.deck_m),
            "attitude": Attitude(
                time_s, self.yaw_deg + self.yaw_bias_deg + yaw_noise_deg, self.pitch_deg + pitch_noise_deg
            ),
            "lens": Calibration(time_s, *self.size_px, focal_px, focal_px, *((side - 1) / 2 for side in self.size_px)),
        }
        for name in self.telemetry:
            self.watch.feed(samples[name])
        if self.ship_m is not None:
            self.ship_m = np.add(self.ship_m, np.multiply(self.ship_velocity_mps, step_s))
            self.watch.feed(ShipFix(time_s, *place(*self.ship_m)))
