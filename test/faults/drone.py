"""A drone that circles over swimmers in real time, and whose messages can be tampered with."""

import math
import threading
import time

import numpy as np
from ros.flying import wait_for_check
from scenes import swimmers
from scripted import place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import Attitude, Calibration, Fix, Frame, Position, RelativeAltitude
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.sources.simulator.topics import topic_and_message

IMAGE_TOPIC, FIX_TOPIC, ATTITUDE_TOPIC = "camera/image", "fix", "camera/attitude"
SEA_PX, METRES_PER_PX, HEIGHT_M = 1200, 0.06, 40.0
RADIUS_M, SPEED_MPS, PERIOD_S = 4.0, 3.0, 0.1
# Ellipses are then smaller than the circle, so that the pose of a wrong moment shows.
SETTINGS = {
    "position.deck_height_m": 0,
    "position.fix_sigma_m": 0.5,
    "position.yaw_sigma_deg": 1,
    "position.tilt_sigma_deg": 0.5,
    "position.stale_after_s": 1,
    "detection.threads": 1,
}


class Drone:
    """A context manager. `tampering` holds, by topic, a function from the true message to the one to send, or None."""

    def __init__(self, harness, people_m=((0, 0),), raw=False):
        self.harness, self.raw, self.size_px, self.tampering = harness, raw, (384, 256), {}
        self.events, self.arrays = harness.listen(Output.ALERT), harness.listen(Output.ALERTS)
        self.detections = harness.listen(Output.DETECTIONS)
        self.sending = threading.Lock()
        """Hold it to change several things between two frames."""
        self.set_afloat(people_m)
        self._random, self._landed = np.random.default_rng(0), threading.Event()
        self._thread = threading.Thread(target=self._fly)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._landed.set()
        self._thread.join()

    def set_afloat(self, people_m):
        """East and north of the circle's centre."""
        places_xy = [_pixel(east_m, north_m) for east_m, north_m in people_m]
        self._sea = swimmers(places_xy, SEA_PX, SEA_PX)

    def raised(self):
        return [event for event in self.events if event.event == "raised"]

    def says(self, name, level, words=""):
        return wait_for_check(self.harness, name, level, words)

    def next_alerts(self, condition=lambda alerts: True):
        """The open alerts, as next published with the condition met."""
        before = len(self.arrays)
        return self.harness.wait_for(lambda: [each for each in self.arrays[before:] if condition(each.alerts)])[
            0
        ].alerts

    def keeps_finding(self, frames=3):
        before = len(self.detections)
        self.harness.wait_for(lambda: sum(bool(each.detections) for each in self.detections[before:]) >= frames)

    def _fly(self):
        while not self._landed.wait(PERIOD_S):
            with self.sending:
                for record in self._records(time.time()):
                    topic, message = topic_and_message(record, self.raw)
                    if (message := self.tampering.get(topic, lambda same: same)(message)) is not None:
                        self.harness.publish(topic, message)

    def _records(self, time_s):
        angle = time_s * SPEED_MPS / RADIUS_M
        east_m, north_m = RADIUS_M * math.cos(angle), RADIUS_M * math.sin(angle)
        (x, y), (width, height), focal_px = _pixel(east_m, north_m), self.size_px, HEIGHT_M / METRES_PER_PX
        yield Calibration(time_s, width, height, focal_px, focal_px, (width - 1) / 2, (height - 1) / 2)
        yield Fix(time_s, *place(east_m, north_m))
        yield RelativeAltitude(time_s, HEIGHT_M)
        yield Attitude(time_s, 0.0, -89.8 + self._random.normal(0, 0.02))
        yield Frame(time_s, np.ascontiguousarray(self._sea[y - height // 2 :, x - width // 2 :][:height, :width]))


def _pixel(east_m, north_m):
    return round(SEA_PX / 2 + east_m / METRES_PER_PX), round(SEA_PX / 2 - north_m / METRES_PER_PX)


def holds(alert, east_m=0, north_m=0):
    """Whether the alert's 95% ellipse holds that place."""
    where, (east_m2, cross_m2, _, north_m2) = alert.position, alert.position.covariance
    position = Position(where.latitude_deg, where.longitude_deg, east_m2, north_m2, cross_m2)
    return where.known and mahalanobis_squared(position, place(east_m, north_m)) < CHI_SQUARE_95


def is_sharp(alerts):
    """Whether everyone is in view, and placed as well as they are with nothing wrong."""
    return alerts and all(alert.in_view and alert.position.ellipse_semi_major_m < 3 for alert in alerts)
