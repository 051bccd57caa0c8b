"""Heartbeats, faults and acknowledgements."""

import json
import socket
from contextlib import closing as closed_after

import pytest
from loopback import free_port, wait_for
from ship.alerting import event, ship_systems, status

from benchmarks.ship_equipment import UdpReceiver, WebhookReceiver
from yolo_bev_ros.records import Level
from yolo_bev_ros.ship.nmea.alarms import Alarms
from yolo_bev_ros.ship.nmea.framing import Sentence, framed
from yolo_bev_ros.ship.status import StatusFilter, WatchState


def said(alarms, *state_and_faults):
    """HBT's status, and the condition and acknowledgement of each ALR."""
    sentences = alarms.for_status(status(*state_and_faults))
    assert all(len(framed(Sentence("II", *sentence))) <= 82 for sentence in sentences)
    (_, heartbeat), *others = sentences
    return " ".join([heartbeat[1], *(fields[2] + fields[3] for _, fields in others)])


def test_a_blind_watch_sounds_until_acknowledged_and_again_the_next_time():
    alarms = Alarms()
    assert said(alarms) == "A VA VA"
    assert said(alarms, WatchState.BLIND, "camera") == "V AV AV"
    assert alarms.acknowledge(["001"]) is None
    assert said(alarms, WatchState.BLIND, "camera") == "V AA AV"
    assert said(alarms, WatchState.WATCHING, *["a,$long*náme\r\n"] * 9) == "A VA AV"
    assert said(alarms, WatchState.BLIND) == "V AV VA"
    assert said(alarms, WatchState.STANDBY) == "V AA VA"


def test_a_moment_of_blindness_is_not_passed_on(monkeypatch):
    statuses, good, blind = StatusFilter(), status(), status(WatchState.BLIND)
    assert [statuses.settled(each) for each in (blind, good, blind)] == [None, good, good]
    monkeypatch.setattr("yolo_bev_ros.ship.status.GRACE_S", 0)
    assert statuses.settled(blind) == blind


def test_open_alerts_never_share_an_alarm_number_and_one_lasts_through_a_restart():
    alarms = Alarms()
    numbers = {f"{900 * n:08x}": alarms.for_alert(event(id=f"{900 * n:08x}"))[1] for n in range(50)}
    assert all(alarms.acknowledge([number]) == alert_id for alert_id, number in numbers.items())
    assert Alarms().for_alert(event()) == Alarms().for_alert(event())
    assert [alarms.acknowledge([text]) for text in ("", "999", "x", "-1", "²")] == [None] * 5


def test_a_heartbeat_goes_only_for_news_or_when_due():
    with closed_after(UdpReceiver()) as panel, ship_systems(nmea_out=panel.address) as (systems, _):
        for state, beat in ((WatchState.WATCHING, b"HBT,10,A,0"), (WatchState.BLIND, b"HBT,10,V,1")):
            for _ in range(5):
                systems.send_status(status(state))
                wait_for(lambda beat=beat: beat in panel.data)
        wait_for(lambda: b"ALR,120000.00,001,A,V,MOB WATCH BLIND*" in panel.data)
        assert panel.data.count(b"HBT") == 2


@pytest.mark.parametrize("route", ["reply", "input"])
def test_the_bridge_acknowledges_an_alert_by_its_number(route):
    port, heard = free_port(), []
    with ship_systems(heard.append, nmea_out=f"tcp-server://127.0.0.1:{port}") as (systems, checks):
        systems.send(event())
        checks.wait(Level.WARN, "nothing is connected")
        with socket.create_connection(("127.0.0.1", port), 30) as panel:
            alarm = next(line for line in panel.makefile() if "ALR" in line).split(",")
            answer = Sentence("BN", "ACK", [alarm[2]])
            panel.sendall(framed(answer)) if route == "reply" else systems.hear(answer)
            assert wait_for(lambda: heard) == ["abcde123"]


@pytest.mark.parametrize("period_s", [0, 60])
def test_a_webhook_gets_heartbeats_only_if_it_asks(period_s):
    with closed_after(WebhookReceiver()) as receiver:
        with ship_systems(webhook=receiver.address, webhook_heartbeat_s=period_s) as (systems, _):
            systems.send_status(status(WatchState.BLIND, "camera"))
        bodies = [json.loads(line) for line in receiver.data.splitlines()]
    expected = ("heartbeat", "blind", [{"name": "camera", "message": "it broke"}])
    assert [(body["event"], body["state"], body["faults"]) for body in bodies] == [expected] * bool(period_s)
