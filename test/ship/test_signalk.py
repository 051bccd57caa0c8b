from contextlib import closing as closed_after

import pytest
from loopback import wait_for
from ship.alerting import ALERT, closing, event, ship_systems, status

from benchmarks.ship_equipment import SignalKServer, signalk_program
from yolo_bev_ros.records import AlertState, EventKind, Level, Origin
from yolo_bev_ros.ship.status import WatchState


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (program := signalk_program()):
        pytest.skip("needs signalk-server, from npm")
    with closed_after(SignalKServer(program, tmp_path_factory.mktemp("signalk"))) as server:
        yield server


def notification(server, alert_id, parent="mob"):
    """As the server holds it; empty once cleared, which it may store as the normal state."""
    held = server.request("/signalk/v1/api/vessels/self").get("notifications", {}).get(parent, {})
    values = [each.get("value") for name, each in held.items() if name.startswith(alert_id)]
    live = [value for value in values if value and value["state"] != "normal"]
    assert len(live) <= 1
    return live[0] if live else {}


def test_an_alert_is_raised_silenced_restored_and_cleared(server, tmp_path):
    (tmp_path / "token").write_text(server.device_token("readwrite") + "\n")
    with ship_systems(signalk=server.address, signalk_token_file=tmp_path / "token") as (systems, checks):
        systems.send(event())
        raised = wait_for(lambda: notification(server, ALERT.id))
        assert (raised["state"], raised["method"]) == ("emergency", ["visual", "sound"])
        assert raised["position"] == {"latitude": -33.5, "longitude": -70.25}
        systems.send(event(EventKind.ACKNOWLEDGED, state=AlertState.ACKNOWLEDGED))
        wait_for(lambda: notification(server, ALERT.id)["method"] == ["visual"])

        server.close()
        checks.wait(Level.ERROR)
        server.start()
        assert wait_for(lambda: notification(server, ALERT.id))["position"] == raised["position"]
        checks.wait(Level.OK)

        systems.send(closing())
        wait_for(lambda: not notification(server, ALERT.id))


def test_a_display_acknowledges_an_alert_and_it_still_sounds_when_reopened_even_after_a_restart(server, monkeypatch):
    monkeypatch.setenv("YOLO_BEV_SIGNALK_TOKEN", server.device_token("readwrite"))
    alert_id, heard = "bbbbbbbb", []
    with ship_systems(heard.append, signalk=server.address) as (systems, _):
        systems.send(event(id=alert_id))
        server.acknowledge(wait_for(lambda: notification(server, alert_id))["id"])
        assert wait_for(lambda: heard) == [alert_id]
        systems.send(closing(id=alert_id))
        wait_for(lambda: not notification(server, alert_id))
        systems.send(event(EventKind.REOPENED, id=alert_id))
        assert "sound" in wait_for(lambda: notification(server, alert_id))["method"]
    with ship_systems(heard.append, signalk=server.address) as (systems, _):
        systems.send(closing(id=alert_id))
        wait_for(lambda: not notification(server, alert_id))
    assert heard == [alert_id]


def test_a_blind_watch_is_an_alarm_each_time(server, monkeypatch):
    monkeypatch.setenv("YOLO_BEV_SIGNALK_TOKEN", server.device_token("readwrite"))
    with ship_systems(signalk=server.address) as (systems, _):
        for _ in range(2):
            systems.send_status(status(WatchState.BLIND, "camera"))
            alarm = wait_for(lambda: notification(server, "main", "mobWatch"))
            assert "sound" in alarm["method"] and alarm["message"].endswith("is BLIND; camera: it broke")
            server.acknowledge(alarm["id"])
            systems.send_status(status())
            wait_for(lambda: not notification(server, "main", "mobWatch"))
        assert server.request("/signalk/v1/api/vessels/self/sensors/mobWatch/main/state")["value"] == "watching"


@pytest.mark.parametrize(("number", "token"), [(0, ""), (1, "not.a.token"), (2, "readonly")])
def test_a_token_that_cannot_write_is_an_error_until_it_is_replaced(server, monkeypatch, number, token):
    alert_id, token = f"0000000{number}", server.device_token(token) if token == "readonly" else token
    monkeypatch.setenv("YOLO_BEV_SIGNALK_TOKEN", token)
    with ship_systems(signalk=f"http://127.0.0.1:{server.port}/signalk/v1/stream") as (systems, checks):
        systems.send(event(id=alert_id, origin=Origin.DRILL))
        checks.wait(Level.ERROR, "token with write access")
        assert not notification(server, alert_id)
        monkeypatch.setenv("YOLO_BEV_SIGNALK_TOKEN", server.device_token("readwrite"))
        assert wait_for(lambda: notification(server, alert_id))["message"].startswith("TEST (drill)")
    assert not token or token not in repr(checks)
