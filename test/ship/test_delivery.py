import json
import socket
import ssl
import subprocess
import threading
from contextlib import closing as closed_after

import pytest
from loopback import free_port, wait_for
from ship.alerting import closing, event, ship_systems

from benchmarks.ship_equipment import SerialReceiver, TcpReceiver, UdpReceiver, WebhookReceiver
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import AlertState, EventKind, Level, Position
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.ship.outbox import Outbox

SECRET = "hunter2secret"


def posts(receiver):
    return [(body["id"][0], body["event"]) for body in map(json.loads, receiver.data.splitlines())]


def drained(outbox, now_s=0.0):
    events = []
    while waiting := outbox.next(now_s):
        outbox.sent(waiting, now_s, confirmed=False)
        events.append(waiting)
    return events


def test_with_no_address_nothing_starts():
    before = set(threading.enumerate())
    with ship_systems() as (systems, checks):
        systems.send(event())
        assert set(threading.enumerate()) <= before
    assert not checks


@pytest.mark.parametrize(
    ("setting", "kind", "open_mark", "closed_mark"),
    [
        ("nmea_out", UdpReceiver, b"MOB,AAAAA,A", b"MOB,BBBBB,V"),
        ("nmea_out", TcpReceiver, b"MOB,AAAAA,A", b"MOB,BBBBB,V"),
        ("nmea_out", SerialReceiver, b"MOB,AAAAA,A", b"MOB,BBBBB,V"),
        ("cot", UdpReceiver, b"MAN OVERBOARD AAAAA", b"Rescued: man overboard BBBBB"),
        ("cot", TcpReceiver, b"MAN OVERBOARD AAAAA", b"Rescued: man overboard BBBBB"),
        ("webhook", WebhookReceiver, b"MAN OVERBOARD AAAAA", b"Rescued: man overboard BBBBB"),
    ],
)
def test_a_receiver_that_comes_back_hears_open_alerts_and_missed_closings(
    tmp_path, setting, kind, open_mark, closed_mark
):
    first = kind(tmp_path / "tty") if kind is SerialReceiver else kind()
    with ship_systems(**{setting: first.address}) as (systems, checks):
        with closed_after(first):
            systems.send(event(id="aaaaaaaa"))
            systems.send(event(id="bbbbbbbb"))
            wait_for(lambda: open_mark in first.data and b"BBBBB" in first.data)
            checks.wait(Level.OK)
        systems.send(closing(id="bbbbbbbb"))
        checks.wait(Level.ERROR, "retrying")
        with closed_after(kind(tmp_path / "tty" if kind is SerialReceiver else first.port)) as second:
            wait_for(lambda: open_mark in second.data and closed_mark in second.data)
            checks.wait(Level.OK)
        assert open_mark.replace(b"AAAAA", b"BBBBB") not in second.data


def test_each_plotter_that_connects_hears_the_open_alerts():
    port = free_port()
    with ship_systems(nmea_out=f"tcp-server://127.0.0.1:{port}") as (systems, checks):
        systems.send(event())
        checks.wait(Level.WARN, "nothing is connected")
        with socket.create_connection(("127.0.0.1", port), 30) as first:
            assert b"MOB,ABCDE,A" in first.recv(999)
            with socket.create_connection(("127.0.0.1", port), 30) as second:
                assert b"MOB,ABCDE,A" in second.recv(999)
                checks.wait(Level.OK)


def test_closing_flushes_every_change_in_order():
    with closed_after(WebhookReceiver()) as receiver:
        with ship_systems(webhook=receiver.address) as (systems, _):
            for sent in (event(), event(EventKind.ACKNOWLEDGED, state=AlertState.ACKNOWLEDGED), closing()):
                systems.send(sent)
            systems.close(flush_s=30)
        assert posts(receiver) == [("a", "raised"), ("a", "acknowledged"), ("a", "closed")]


def test_a_stuck_receiver_holds_up_neither_the_caller_nor_the_others():
    with closed_after(WebhookReceiver()) as stuck, closed_after(UdpReceiver()) as plotter:
        stuck.delay_s = 600
        with ship_systems(webhook=stuck.address, nmea_out=plotter.address) as (systems, checks):
            for _ in range(2000):
                systems.send(event(EventKind.UPDATED))
            systems.send(event(id="bbbbbbbb"))
            wait_for(lambda: b"BBBBB" in plotter.data)
            systems.close(flush_s=0.1)
        assert [check.message for check in checks if check.name == "webhook"][-1].endswith("undelivered: 2")


@pytest.mark.parametrize("status", [307, 401, 503])
def test_a_refused_post_is_repeated_and_no_secret_is_shown(tmp_path, monkeypatch, caplog, status):
    (tmp_path / "token").write_text(f"{SECRET}\n")
    with closed_after(WebhookReceiver()) as receiver:
        receiver.status = status
        monkeypatch.setenv("HOOK", f"{receiver.address}/{SECRET}")
        with ship_systems(webhook="from-env:HOOK", webhook_token_file=tmp_path / "token") as (systems, checks):
            systems.send(event())
            checks.wait(Level.ERROR, f"HTTP {status}")
            receiver.status = 200
            checks.wait(Level.OK)
        assert posts(receiver) == [("a", "raised")]
    assert set(receiver.requests) == {(f"/mob/{SECRET}", f"Bearer {SECRET}")}
    assert SECRET not in repr(checks) + caplog.text


def test_an_event_that_a_webhook_refuses_holds_up_no_other_alert():
    with closed_after(WebhookReceiver()) as receiver, ship_systems(webhook=receiver.address) as (systems, checks):
        receiver.refuses = b'"latitude": null'
        for sent in (event(position=None), event(id="bbbbbbbb"), closing(id="bbbbbbbb")):
            systems.send(sent)
        wait_for(lambda: posts(receiver) == [("b", "raised"), ("b", "closed")])
        checks.wait(Level.ERROR, "HTTP 422 for abcde123")
        systems.send(event(EventKind.UPDATED))
        checks.wait(Level.OK)
        assert posts(receiver)[2] == ("a", "raised")


def test_an_alert_goes_without_a_picture_that_is_refused():
    with closed_after(WebhookReceiver()) as receiver:
        receiver.refuses = b"picture"
        with ship_systems(webhook=receiver.address, webhook_picture=True) as (systems, _):
            systems.send(event(chip_jpeg=b"jpeg"))
            wait_for(lambda: posts(receiver) == [("a", "raised")])


def test_a_dead_webhook_is_reported_before_any_alert():
    with ship_systems(webhook=f"http://pilot:{SECRET}@127.0.0.1:{free_port()}/?key={SECRET}") as (_, checks):
        checks.wait(Level.ERROR, "connection refused")
    assert SECRET not in repr(checks)


def test_tak_over_tls_checks_the_server_and_shows_its_own_certificate(tmp_path):
    pem = tmp_path / "both.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "-"]
    pem.write_bytes(subprocess.run(["openssl", "req", "-x509", *key, *subject], check=True, capture_output=True).stdout)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
    context.load_cert_chain(pem)
    context.verify_mode = ssl.CERT_REQUIRED
    with closed_after(TcpReceiver(tls=context)) as server:
        with ship_systems(cot=server.address, cot_certificate_file=pem) as (systems, checks):
            systems.send(event())
            checks.wait(Level.ERROR, "TLS failed")
        assert not server.data
        with ship_systems(cot=server.address, cot_certificate_file=pem, ca_file=pem) as (systems, _):
            systems.send(event())
            wait_for(lambda: b"MOB-ABCDE" in server.data)


@pytest.mark.parametrize(
    ("name", "address", "cause"),
    [
        ("nmea_out", "127.0.0.1:10110", "starts with udp://"),
        ("nmea_out", "udp://127.0.0.1", "udp://HOST:PORT"),
        ("nmea_out", "tcp://127.0.0.1:99999", "1 to 65535"),
        ("nmea_out", "serial:///dev/ttyUSB0?baud=fast", "baud=4800"),
        ("nmea_in", "missing.log", "no such log file"),
        ("cot", "udp://:6969", "udp://HOST:PORT"),
        ("webhook", f"ftp://a:{SECRET}@b", "starts with http://"),
    ],
)
def test_a_wrong_address_is_refused_with_its_cause(name, address, cause):
    with pytest.raises(InputError, match=f"ship.{name}: .*{cause}") as refusal:
        load_settings(None, {f"ship.{name}": address})
    assert SECRET not in str(refusal.value)


def test_a_new_alert_overtakes_updates_and_only_the_newest_update_goes():
    outbox = Outbox(0.0)
    outbox.put(event())
    drained(outbox)
    for latitude in range(1, 50):
        outbox.put(event(EventKind.UPDATED, position=Position(latitude, 4, 1, 1)))
    outbox.put(event(id="bbbbbbbb"))
    assert [(sent.alert.id[0], sent.alert.position.latitude_deg) for sent in drained(outbox)] == [
        ("b", -33.5),
        ("a", 49),
    ]


def test_updates_keep_to_their_period():
    outbox = Outbox(10.0)
    outbox.put(event())
    drained(outbox, 100)
    outbox.put(event(EventKind.UPDATED))
    assert (len(drained(outbox, 109)), len(drained(outbox, 110))) == (0, 1)


def test_an_unconfirmed_closing_is_repeated_while_the_link_fails_but_never_after_a_reopening():
    outbox = Outbox(0.0)
    for sent in (
        event(),
        closing(),
        event(id="bbbbbbbb"),
        closing(id="bbbbbbbb"),
        event(EventKind.REOPENED, id="bbbbbbbb"),
    ):
        outbox.put(sent)
    drained(outbox)
    for now_s, expected in ((50, ["restored", "closed"]), (100, ["restored", "closed"]), (170, ["restored"])):
        outbox.start_over(now_s)
        assert [sent.kind.value for sent in drained(outbox, now_s)] == expected
