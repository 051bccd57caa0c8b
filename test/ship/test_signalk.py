from contextlib import closing as closed_after

import pytest
from loopback import wait_for
from ship.alerting import ALERT, closing, event, ship_systems

from benchmarks.ship_equipment import SignalKServer, signalk_program
from yolo_bev_ros.records import AlertState, EventKind, Level, Origin


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (program := signalk_program()):
        pytest.skip("needs signalk-server, from npm")
    with closed_after(SignalKServer(program, tmp_path_factory.mktemp("signalk"))) as server:
        yield server


def notification(server, alert_id):
    """As the server holds it; empty once cleared, which it may store as the normal state."""
    vessel = server.request("/signalk/v1/api/vessels/self")
    value = vessel.get("notifications", {}).get("mob", {}).get(alert_id, {}).get("value")
    return value if value and value["state"] != "normal" else {}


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
