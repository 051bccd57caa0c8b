"""The services and the links to the ship, on a live watch."""

import math
import signal
import socket
import time

import pytest
from builtin_interfaces.msg import Time
from loopback import free_port
from ros.flying import IMAGE, OK, WARN, ask_console, fly, hover, rows_of, wait_for_check
from yolo_bev_ros.msg import LatLon, Zone

from yolo_bev_ros.geo.earth import displaced, range_bearing
from yolo_bev_ros.outputs.messages import Output


def test_an_alerts_life(harness):
    events, arrays, datums = map(harness.listen, (Output.ALERT, Output.ALERTS, Output.DATUM))
    harness.start_node()
    fell = Time(sec=int(time.time()) - 30)
    alert = harness.call("raise", time=fell, place=LatLon(latitude_deg=50.0, longitude_deg=-4.0)).alert
    assert (alert.manual, alert.is_test, alert.first_seen) == (True, False, fell)
    assert harness.call("acknowledge", id=alert.id).alert.state == "acknowledged"
    assert harness.wait_for(lambda: datums)[0].header.frame_id == f"mob_{alert.id}"

    for service, request, words in (
        ("close", {"id": alert.id, "outcome": "active"}, "rescued or false_alarm"),
        ("acknowledge", {"id": "nobody"}, "nobody"),
        ("raise", {"place": LatLon(latitude_deg=math.nan, longitude_deg=1.0)}, "latitude"),
        ("set_zones", {"zones": [Zone(name="beach")]}, "corners"),
    ):
        reply = harness.call(service, **request)
        assert not reply.success and words in reply.message

    assert harness.call("close", id=alert.id, outcome="rescued").success
    harness.wait_for(lambda: not arrays[-1].alerts and datums[-1].status.status == -1)
    assert math.isnan(datums[-1].latitude)
    assert not harness.call("get_search_plan").success
    assert harness.call("reopen", id=alert.id).success
    drill = harness.call("raise", drill=True).alert
    assert (drill.origin, drill.is_test, drill.position.known) == ("drill", True, False)
    assert math.isnan(drill.position.latitude_deg)
    harness.wait_for(lambda: len(arrays[-1].alerts) == 2 and len(events) == 5)
    assert [event.event for event in events] == ["raised", "acknowledged", "closed", "reopened", "raised"]
    assert harness.stop_node(signal.SIGTERM) == 0
    assert "Traceback" not in harness.log


def test_standby_and_zones_hold_an_alert_back_until_they_are_lifted(harness):
    events, contacts = harness.listen(Output.ALERT), harness.listen(Output.CONTACTS)
    harness.start_node()
    simulator = hover(seconds=4.5)
    rows, place = rows_of(simulator), simulator.truth(simulator.frame_times_s[0]).people[0].place
    corners = [displaced(place, east_m, north_m) for east_m, north_m in ((-90, -90), (90, -90), (90, 90), (-90, 90))]
    third = len(rows) // 3

    def reasons():
        return {contact.suppressed_because for message in contacts[-3:] for contact in message.contacts}

    assert harness.call("standby", data=True).success
    wait_for_check(harness, "alerting", WARN, "standby")
    fly(harness, rows[:third])
    assert any("standby" in reason for reason in reasons())
    assert harness.call(
        "set_zones", zones=[Zone(name="beach", corners=[LatLon(**c._asdict()) for c in corners])]
    ).success
    assert harness.call("standby", data=False).success
    fly(harness, rows[third : 2 * third])
    assert any("beach" in reason for reason in reasons())
    assert not events
    assert harness.call("set_zones").success
    fly(harness, rows[2 * third :])
    assert harness.wait_for(lambda: events)[0].origin == "live"


@pytest.fixture
def plotter():
    with socket.socket(type=socket.SOCK_DGRAM) as plotter:
        plotter.bind(("127.0.0.1", 0))
        plotter.settimeout(30)
        yield plotter


def test_the_ships_instruments_plotter_and_console_are_wired_in(harness, plotter):
    instruments = "127.0.0.1", free_port(socket.SOCK_DGRAM)
    harness.start_node(
        {
            "ship.nmea_in": "udp://{}:{}".format(*instruments),
            "ship.nmea_out": "udp://{}:{}".format(*plotter.getsockname()),
            "console.enabled": "true",
            "console.port": 0,
        }
    )
    fix = b"$GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47\r\n"
    harness.wait_for(lambda: plotter.sendto(fix, instruments) and (ship := harness.check("ship")) and ship.level == OK)
    alert = harness.call("raise", drill=True).alert
    assert range_bearing(alert.position, LatLon(latitude_deg=48.1173, longitude_deg=11.516667))[0] < 60
    heard = b""
    while b"MOB," not in heard:
        heard += plotter.recv(4096)
    assert ",T," in heard.decode().partition("MOB,")[2].splitlines()[0]
    assert "<html" in ask_console(harness)[1]

    harness.connect({"camera/image": IMAGE})
    stream = {"command": "video_address", "address": f"rtsp://127.0.0.1:{free_port()}/live"}
    assert ask_console(harness, "command", stream)[0] == 204
    harness.wait_for(lambda: harness.check("video link") and not harness.player.listeners("camera/image"))
    assert harness.stop_node(signal.SIGINT) == 0
