"""The simulator's several cameras, with their true boxes in place of the detector."""

import numpy as np
from scripted import ScriptedDetector, metres_between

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
