"""Commands as they arrive over HTTP, the wrong ones too."""

import pytest
from console.officer import ask

from yolo_bev_ros.records import AlertState

TRIANGLE = [[54, 7], [54.1, 7], [54, 7.1]]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ([], "object"),
        ({"command": "abandon ship"}, "does not match"),
        ({"command": "standby", "on": "no"}, "on: Input should be a valid boolean"),
        ({"command": "rescued", "id": "nobody"}, "no alert 'nobody'"),
        ({"command": "raise", "ago_s": -5}, "ago_s"),
        ({"command": "raise", "ago_s": float("nan")}, "finite"),
        ({"command": "raise", "ago_s": 1e12}, "48 hours"),
        ({"command": "add_zone", "name": " ", "corners": TRIANGLE}, "name"),
        ({"command": "add_zone", "name": "Beach", "corners": TRIANGLE[:2]}, "2 corners"),
        ({"command": "add_zone", "name": "Beach", "corners": [[95, 7], *TRIANGLE]}, "no latitude"),
        ({"command": "video_address", "address": "rtsp://127.0.0.1/"}, "no video link"),
    ],
    ids=str,
)
def test_a_wrong_command_changes_nothing_and_says_why(scene, console, command, cause):
    refusal = ask(console, command=command)
    assert refusal.status == 400
    assert cause in refusal.data.decode()
    situation = scene.watch.situation()
    assert not (situation.alerts or situation.zones or situation.standby)


def test_only_json_of_a_sensible_size_is_a_command(console):
    assert ask(console, "/command", body='{"command": "raise"}', headers={"Content-Type": "text/plain"}).status == 415
    assert ask(console, command={"command": "reopen", "id": "f" * 70_000}).status == 413


def test_acknowledging_silences_only_the_alerts_that_the_officer_saw(scene, console):
    closed_meanwhile, seen, _newcomer = (scene.watch.raise_by_hand().id for _ in range(3))
    scene.watch.close_alert(closed_meanwhile, AlertState.RESCUED)
    assert ask(console, command={"command": "acknowledge", "ids": [closed_meanwhile, seen]}).status == 204
    assert [alert.state for alert in scene.alerts] == [AlertState.RESCUED, AlertState.ACKNOWLEDGED, AlertState.ACTIVE]
