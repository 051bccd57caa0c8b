"""The simulator's several cameras, with their true boxes in place of the detector."""

from functools import partial

import numpy as np
from scripted import Scene, ScriptedDetector, Thing, metres_between

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import Frame, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import Scenario, Story
from yolo_bev_ros.sources.simulator.cameras import SeveralCameras
from yolo_bev_ros.watch import Watch

SEA = np.random.default_rng(0).integers(40, 120, (1080 + 64, 1920, 3), np.uint8)


def overboard(seed, drones=2, stern_camera=True, **changes):
    """Three people fall from the ship's side, 0.7 s apart, and pass astern."""
    story = {"people": 3, "debris": 0, "seconds": 28, "fps": 4}
    return SeveralCameras(Scenario(seed, Story.OVERBOARD, **{**story, **changes}), drones, stern_camera)


def run(several, sees=lambda camera_id, person_id, flown_s: True, settings=None):
    """Gives the watch after the whole story."""
    values = {**several.parameters, **(settings or {})}
    detectors = {name: ScriptedDetector() for name in several.cameras}
    watch = Watch(load_settings(None, values), Origin.SIMULATION, detectors)
    for record in several.records(draw=False):
        if not isinstance(record, Frame):
            watch.feed(record)
            continue
        name, flown_s = record.camera_id, record.time_s - several.scenario.start_s
        people = several.cameras[name].truth(record.time_s).people
        detectors[name].boxes = [
            (*each.box_xyxy, 0.9) for each in people if each.box_xyxy and sees(name, each.id, flown_s)
        ]
        watch.process(Frame(record.time_s, SEA[round(flown_s * 35) % 64 :][:1080], name))
    watch.settle()
    return watch


def people_at_the_end(several):
    return [person.place for person in several.lead.truth(several.lead.frame_times_s[-1]).people]


def is_inside(alert, place):
    return mahalanobis_squared(alert.position, place) <= CHI_SQUARE_95


def worst_error_m(alerts, places):
    return max(min(metres_between(alert.position, place) for alert in alerts) for place in places)


class Seat:
    """Lets a scripted Scene be one camera of a shared watch."""

    def __init__(self, watch, camera_id):
        self.tick, self.flush = watch.tick, watch.flush
        self.feed = partial(watch.feed, camera_id=camera_id)
        self.process = partial(watch.process, camera_id=camera_id)


class Ship:
    """Scripted scenes, by camera, on one watch."""

    def __init__(self, settings=None, origin=Origin.SIMULATION, **scenes):
        self.scenes = scenes
        values = {"position.deck_height_m": 0, **{f"cameras.{name}.camera.delay_s": 0 for name in scenes}}
        self.settings = load_settings(None, {**values, **(settings or {})})
        self.watch = Watch(self.settings, origin, {name: scene.detector for name, scene in scenes.items()})
        for name, scene in scenes.items():
            scene.watch.close()
            scene.watch, scene.flushes = Seat(self.watch, name), False

    def fly(self, seconds, each_step=lambda: None):
        """Gives the alerts."""
        for _ in range(round(seconds * 5)):
            each_step()
            for scene in self.scenes.values():
                scene.fly(0.2)
        return self.watch.alerts()

    def check(self, name):
        return next(check for check in self.watch.situation().checks if check.name == name)


def drone(*places_m, **changes):
    """It hovers 60 m up, and sees 82 by 46 m of sea and the people at those places."""
    things = [Thing(*place_m) for place_m in places_m]
    return Scene(things, origin=Origin.SIMULATION, **{"height_m": 60.0, "rate_hz": 5.0, **changes})
