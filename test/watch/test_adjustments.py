import pytest
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.rotations import attitude_from_body, rotation_from_euler, trimmed
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.settings.adjustments import adjusted
from yolo_bev_ros.settings.camera import CameraSettings


def test_a_trim_changed_during_an_alert_moves_it_to_the_person_and_raises_no_other():
    scene = Scene([Thing(0, 40)], pitch_deg=-45, yaw_bias_deg=-6)
    scene.fly(3)
    assert metres_between(scene.alerts[0].position, place(0, 40)) > 4
    scene.watch.adjust({"camera.mount_yaw_deg": 6, "camera.delay_s": 0.6})
    assert scene.fly(10).pose.time_s == pytest.approx(scene.time_s - 0.6, abs=1e-3)
    (alert,) = scene.alerts
    assert alert.in_view and metres_between(alert.position, place(0, 40)) < 1.5


def test_a_current_given_while_running_carries_the_datum_and_a_wrong_change_changes_nothing():
    scene = Scene()
    scene.fly(0.2)
    scene.watch.raise_by_hand(place=place(500, 0))
    scene.watch.adjust({"search.current_speed_mps": 1, "search.current_towards_deg": 90})
    before = scene.watch.settings
    for wrong in ({"camera.delay_s": -1}, {"search.wind_speed_mps": 3}, {"camera.mask": ""}, {"camera.delay_s": True}):
        with pytest.raises(InputError):
            scene.watch.adjust({"search.current_speed_mps": 5, **wrong})
    scene.wait(20)
    assert scene.watch.settings is before and metres_between(scene.alerts[0].position, place(520, 0)) < 2


def test_each_named_camera_has_its_own_trims():
    settings = load_settings(None, {"cameras.a.camera.delay_s": 1, "cameras.b.camera.delay_s": 2})
    changed = adjusted(settings, {"cameras.b.camera.delay_s": 3})
    assert [own.camera.delay_s for own in changed.cameras.values()] == [1, 3]
    with pytest.raises(InputError, match=r"cameras\.a\.camera\.delay_s"):
        adjusted(settings, {"camera.delay_s": 3})


def test_a_fixed_mount_changed_while_running_aims_as_if_it_had_started_so():
    old = CameraSettings(mount_pitch_deg=-50, mount_yaw_deg=10, mount_roll_deg=2)
    new = CameraSettings(mount_pitch_deg=-50, mount_yaw_deg=16, mount_roll_deg=-1, pitch_trim_deg=3)
    body = rotation_from_euler(70, -12, 8)
    changed = trimmed(attitude_from_body(0, body, old), new, old)
    assert vars(changed) == pytest.approx(vars(trimmed(attitude_from_body(0, body, new), new)))
