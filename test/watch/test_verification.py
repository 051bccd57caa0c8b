"""The verifier on video, with scripted boxes and scripted answers."""

import threading
import time

import numpy as np
import pytest
from scripted import Scene, ScriptedDetector, Thing

from yolo_bev_ros.records import Frame, Level, Origin
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch.verification import SAVED_UP_S, STUCK_AFTER_S, USUAL_CROP_S

PERSON, NOBODY = 6.0, -6.0


class ScriptedVerifier:
    def __init__(self, logit, delay_s=0.0):
        self.logit, self.delay_s, self.crops = logit, delay_s, 0
        self.may_answer = threading.Event()
        self.may_answer.set()

    def logits(self, crops, threads):
        self.may_answer.wait()
        time.sleep(self.delay_s)
        if isinstance(self.logit, Exception):
            raise self.logit
        self.crops += len(crops)
        return np.full(len(crops), self.logit)


def scene_with(verifier, *things, origin=Origin.REPLAY, **settings):
    scene = Scene(list(things), settings, origin)
    scene.watch.close()
    scene.detector.verifier = verifier
    scene.start()
    return scene


def frames_until_alert(scene, most=200):
    while not scene.alerts and scene.frames < most:
        scene.fly(0.1)
    return scene.frames if scene.alerts else None


def rocks(count):
    return [Thing(4 * (index % 8) - 14, 4 * (index // 8) - 8, 0.7) for index in range(count)]


def test_a_person_whom_it_believes_alerts_as_soon_as_without_it():
    with_it, without = (frames_until_alert(scene_with(each, Thing(0, 0))) for each in (ScriptedVerifier(PERSON), None))
    assert with_it == without <= 5


def test_what_it_doubts_stays_a_possible_contact_and_alerts_once_it_is_believed():
    scene = scene_with(verifier := ScriptedVerifier(NOBODY), Thing(0, 0))
    scene.fly(15)
    assert not scene.alerts and len(scene.watch.situation().possible_contacts) == 1
    assert verifier.crops < 15
    verifier.logit = PERSON
    scene.fly(4)
    assert len(scene.alerts) == 1 and not scene.watch.situation().possible_contacts


def test_a_clear_person_whom_it_merely_fails_to_recognise_alerts():
    assert frames_until_alert(scene_with(ScriptedVerifier(-1.2), Thing(0, 5, 0.72)), most=15)


def test_it_never_takes_back_an_alert_and_spends_nothing_on_one():
    scene = scene_with(verifier := ScriptedVerifier(PERSON), Thing(0, 0))
    scene.fly(1)
    verifier.logit, read = NOBODY, verifier.crops
    scene.fly(5)
    assert scene.alerts[0].in_view and verifier.crops == read


def test_a_faint_person_whom_it_is_sure_of_need_not_outlast_a_whitecap():
    assert frames_until_alert(scene_with(ScriptedVerifier(PERSON), Thing(0, 0, 0.45))) < 12
    assert frames_until_alert(scene_with(None, Thing(0, 0, 0.45))) > 50


def test_a_faint_person_whom_it_only_believes_alerts_later_in_proportion():
    sure, believed = (
        frames_until_alert(scene_with(ScriptedVerifier(each), Thing(0, 0, 0.45))) for each in (PERSON, 1.0)
    )
    assert sure < believed < 25


def test_live_frames_and_a_clear_contact_do_not_wait_for_a_verifier_that_hangs():
    (verifier := ScriptedVerifier(NOBODY)).may_answer.clear()
    scene = scene_with(verifier, Thing(0, 0), origin=Origin.LIVE)
    try:
        assert frames_until_alert(scene) <= 5
        scene.fly(21)
        assert scene.check("verifier").level is Level.WARN
    finally:
        verifier.may_answer.set()
        scene.watch.close()


def test_when_it_fails_health_says_so_and_its_doubts_lapse_and_it_is_tried_again():
    scene = scene_with(verifier := ScriptedVerifier(NOBODY), Thing(0, 0))
    scene.fly(2)
    verifier.logit = RuntimeError("out of memory")
    scene.fly(9)
    assert len(scene.alerts) == 1 and scene.watch.situation().searching
    assert "out of memory" in scene.check("verifier").message
    verifier.logit, scene.things = PERSON, [Thing(9, 9)]
    scene.fly(6)
    deadline_s = time.monotonic() + 30
    while scene.check("verifier").level is not Level.OK and time.monotonic() < deadline_s:
        scene.fly(0.1)
    assert scene.check("verifier").level is Level.OK


@pytest.mark.parametrize("share", [0.01, 0.05])
def test_it_keeps_to_its_share_of_the_cpu(share):
    scene = scene_with(verifier := ScriptedVerifier(NOBODY), *rocks(40), **{"detection.verifier_cpu_share": share})
    scene.things = [Thing(each.east_m, each.north_m, 0.45) for each in scene.things]
    scene.fly(4)
    assert 0.5 * share * 4 < verifier.crops * USUAL_CROP_S <= share * (4 + SAVED_UP_S) + 2 * USUAL_CROP_S


def test_a_reef_of_look_alikes_raises_no_alert():
    scene = scene_with(ScriptedVerifier(NOBODY), *rocks(30))
    scene.fly(12)
    assert not scene.alerts


def test_a_replay_is_the_same_however_slow_the_verifier_is():
    def story(delay_s):
        scene = scene_with(ScriptedVerifier(PERSON, delay_s), *(Thing(5 * i, 0, 0.45) for i in range(3)))
        return [[contact.alert_id is None for contact in scene.fly(0.1).contacts] for _ in range(12)]

    assert (quick := story(0)) == story(0.03) and quick[-1] == [False] * 3


def test_a_replay_that_outruns_its_loading_reports_no_fault():
    (verifier := ScriptedVerifier(PERSON)).may_answer.clear()
    scene = scene_with(verifier)
    scene.fly(STUCK_AFTER_S + 2)
    level = scene.check("verifier").level
    verifier.may_answer.set()
    assert level is Level.OK


def test_a_second_camera_is_verified_too():
    scene, other = scene_with(verifier := ScriptedVerifier(NOBODY)), ScriptedDetector([(100, 100, 130, 130, 0.9)])
    other.verifier = verifier
    scene.watch.add_camera("mast", Settings(), other)
    for _ in range(20):
        scene.fly(0.1)
        result = scene.watch.process(Frame(scene.time_s, scene.sea[scene.frames :][:400]), "mast")
    assert not scene.alerts and len(result.contacts) == 1 and verifier.crops > 3
    assert scene.check("mast: verifier").level is Level.OK
