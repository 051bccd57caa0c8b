"""The simulator's several cameras, with their true boxes in place of the detector."""

from collections import defaultdict
from functools import partial

import numpy as np
from scripted import Scene, ScriptedDetector, Thing

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import Frame, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import Scenario, Story
from yolo_bev_ros.sources.simulator.cameras import SeveralCameras
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.remote import CameraUpdate

SEA = np.random.default_rng(0).integers(40, 120, (1080 + 64, 1920, 3), np.uint8)


def overboard(seed, drones=2, stern_camera=True, **changes):
    """Three people fall from the ship's side, 0.7 s apart, and pass astern."""
    story = {"people": 3, "debris": 0, "seconds": 28, "fps": 4}
    return SeveralCameras(Scenario(seed, Story.OVERBOARD, **{**story, **changes}), drones, stern_camera)


def run(several, sees=lambda camera_id, person_id, flown_s: True, settings=None):
    """Gives the watch after the whole story."""
    watch, take = _watch_of(several, Origin.SIMULATION, settings or {}, sees)
    for record in several.records(draw=False):
        take(record)
    watch.settle()
    return watch


def run_late(several, folder, late_s, remote=()):
    """The same on a live watch. By camera, `late_s(flown_s)` holds up a picture, or else a remote camera's update."""
    links = {f"cameras.{name}.link.remote": True for name in remote}
    watch, take = _watch_of(
        several, Origin.LIVE, links | {"alerts.log_file": folder / "ship", "alerts.video_budget_mb": 0}
    )
    far, take_far = _watch_of(several, Origin.LIVE, {"alerts.log_file": folder / "far", "link.to_ship": True})
    arrivals, last_s, start_s = [], defaultdict(float), several.scenario.start_s
    for record in several.records(draw=False):
        name, arrival_s, deliver = getattr(record, "camera_id", None), record.time_s, partial(take, record)
        if remote and name in (*remote, None):
            take_far(record)
        if isinstance(record, Frame):
            arrival_s += late_s[name](record.time_s - start_s) if name in late_s else 0.0
            arrival_s = last_s[name] = max(arrival_s, last_s[name])
            if name in remote:
                update = CameraUpdate.model_validate_json(far.update_of(name).model_dump_json())
                deliver = partial(watch.take_update, name, update, 1, far.steady_s, with_tracks=True)
        arrivals.append((arrival_s, deliver))
    end_s = max(last_s.values())
    for arrival_s, deliver in sorted(arrivals, key=lambda each: each[0]):
        watch.tick(arrival_s, arrival_s - start_s)
        deliver()
    watch.tick(end_s + 30, end_s + 30 - start_s)
    far.close()
    return watch


def in_bursts(every_s, delay_s=0.0):
    """How late things are on a link that delivers them only now and then."""
    return lambda flown_s: -flown_s % every_s + delay_s


def _watch_of(several, origin, settings, sees=lambda *_: True):
    """A watch, and what gives it one record."""
    detectors = {name: ScriptedDetector() for name in several.cameras}
    watch = Watch(load_settings(None, several.parameters | settings), origin, detectors)

    def take(record):
        if not isinstance(record, Frame):
            watch.feed(record)
            return
        name, flown_s = record.camera_id, record.time_s - several.scenario.start_s
        people = several.cameras[name].truth(record.time_s).people
        detectors[name].boxes = [
            (*each.box_xyxy, 0.9) for each in people if each.box_xyxy and sees(name, each.id, flown_s)
        ]
        watch.process(Frame(record.time_s, SEA[round(flown_s * 35) % 64 :][:1080], name))

    return watch, take


def people_at_the_end(several):
    return [person.place for person in several.lead.truth(several.lead.frame_times_s[-1]).people]


def is_inside(alert, place):
    return mahalanobis_squared(alert.position, place) <= CHI_SQUARE_95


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
