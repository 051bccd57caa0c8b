"""kill -9, while people fall in and an officer raises, acknowledges and closes alerts. --kills says how often."""

import itertools
import json
import random
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress

from faults.drone import SETTINGS, Drone
from scripted import metres_between, place
from yolo_bev_ros.msg import LatLon
from yolo_bev_ros.srv import AlertCommand, CloseAlert, RaiseAlert

from benchmarks.ship_equipment import WebhookReceiver
from yolo_bev_ros.alerts.incident_log import IncidentLog
from yolo_bev_ros.records import EventKind

STAYING_M = [(-2, 0), (2, 0)]
SPOTS_M = [(east_m, north_m) for north_m in (-5, 5) for east_m in (-10, -6, -2, 2, 6, 10)]
FAR_AWAY = LatLon(latitude_deg=10.0, longitude_deg=10.0)


class Bridge:
    """Two people stay in the water. Others fall in at each spot in turn, and are rescued once they have an alert."""

    def __init__(self, drone):
        self._drone, self._spots, self._random = drone, itertools.cycle(SPOTS_M), random.Random(0)
        services = {"raise": RaiseAlert, "acknowledge": AlertCommand, "close": CloseAlert}
        self._clients = {name: drone.harness.node.create_client(kind, f"mob/{name}") for name, kind in services.items()}
        self._visitors, self.falls = set(), Counter(STAYING_M)

    def act(self):
        """Waits for no reply, as the node may be dead."""
        alerts = self._drone.arrays[-1].alerts
        taken = {spot_of(alert) for alert in alerts if not alert.manual}
        self._visitors -= taken
        if not self._visitors and (spot := next(self._spots)) not in taken:
            self._visitors.add(spot)
            self.falls[spot] += 1
        self._drone.set_afloat([*STAYING_M, *self._visitors])
        done = [alert for alert in alerts if alert.manual or (spot_of(alert) in SPOTS_M and not alert.in_view)]
        if len(done) < 3:
            self._ask("raise", place=FAR_AWAY)
        elif (alert := self._random.choice(done)).state == "active":
            self._ask("acknowledge", id=alert.id)
        else:
            self._ask("close", id=alert.id, outcome="rescued")

    def _ask(self, name, **fields):
        self._clients[name].call_async(self._clients[name].srv_type.Request(**fields))


def spot_of(alert):
    return min((*STAYING_M, *SPOTS_M), key=lambda spot: metres_between(alert.position, place(*spot)))


def stored_events(log_file):
    with closing(sqlite3.connect(f"{log_file.as_uri()}?mode=ro", uri=True)) as log:
        assert log.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return log.execute("SELECT alert_id, kind FROM events WHERE kind != 'updated' ORDER BY number").fetchall()


def raised_spots(log_file):
    """Where each alert began."""
    with closing(IncidentLog(log_file, read_only=True)) as log:
        events = [event for entry in log.latest() for event in log.history(entry.event.alert.id)]
        assert not log.damaged_rows
    return [spot_of(event.alert) for event in events if event.kind is EventKind.RAISED and not event.alert.manual]


def times_of_those_who_stay(log_file):
    """For a failure's message: the first and last sighting in each of their alerts, and when the node started."""
    with closing(IncidentLog(log_file, read_only=True)) as log:
        alerts = [entry.event.alert for entry in log.latest() if entry.event.alert.state.has_sounded]
        starts_s = [run.started_s for run in log.runs()]
    rows = [(spot_of(alert), alert.first_seen_s, alert.last_seen_s) for alert in alerts if not alert.manual]
    return f"{[row for row in rows if row[0] in STAYING_M]}, {starts_s}"


def kill_soon(harness, bridge, events, log_file, number):
    """In turn: as an event is written, as one is heard, and at any moment."""
    chance = random.Random(number)
    for _ in range(chance.randint(10, 30)):
        bridge.act()
        time.sleep(0.05)
    signs = (lambda: log_file.with_suffix(".sqlite3-wal").stat().st_mtime_ns, lambda: len(events), time.time)
    sign, deadline_s = signs[number % 3], time.monotonic() + 1
    before = sign()
    bridge.act()
    while sign() == before and time.monotonic() < deadline_s:
        time.sleep(0.0001)
    time.sleep(chance.uniform(0, 0.1) if sign is time.time else chance.expovariate(2000))
    harness.process.send_signal(signal.SIGSTOP)  # The moment of death: the harness first notes what to clear up.
    harness.stop_node(signal.SIGKILL)


def kill_while_starting(harness, settings, after_s):
    killer = threading.Timer(after_s, lambda: harness.process.kill())
    killer.start()
    with suppress(ChildProcessError):
        harness.start_node(settings)
    killer.join()
    harness.stop_node(signal.SIGKILL)


def test_every_alert_that_was_published_is_there_after_a_kill_and_none_is_doubled(harness, request):
    log_file, kills = harness.folder / "yolo_bev_ros/incidents.sqlite3", request.config.getoption("kills")
    with Drone(harness, STAYING_M) as drone, closing(WebhookReceiver()) as webhook:
        settings, bridge, drone.size_px = {**SETTINGS, "ship.webhook": webhook.address}, Bridge(drone), (576, 384)
        started_s = time.monotonic()
        harness.start_node(settings)
        start_up_s = time.monotonic() - started_s
        drone.next_alerts(lambda alerts: len(alerts) == len(STAYING_M))
        for number in range(kills):
            kill_soon(harness, bridge, drone.events, log_file, number)
            if number % 10 == 9:
                kill_while_starting(harness, settings, start_up_s * random.Random(number).uniform(0.5, 1))
            harness.start_node(settings)
            restored = [alert.id for alert in drone.next_alerts()]
            heard = Counter((event.id, event.event) for event in drone.events if event.event != "restored")
            stored = Counter(stored_events(log_file))
            assert not heard - stored
            assert {count for (_, kind), count in stored.items() if kind in ("raised", "closed")} == {1}
            assert all(stored[each, "acknowledged"] <= 1 for each, _ in stored)
            expected = {alert_id for alert_id, _ in heard if (alert_id, "closed") not in stored}
            harness.wait_for(lambda expected=expected: expected <= {alert.id for alert in drone.arrays[-1].alerts})
            assert len(restored) == len(set(restored))
            assert not any((alert_id, "closed") in heard for alert_id in restored)

        drone.keeps_finding(10)
        seen = raised_spots(log_file)
        assert not Counter(seen) - bridge.falls, times_of_those_who_stay(log_file)
        assert (drone.events[0].id, "restored") in [(event.id, event.event) for event in drone.events]
        closed = {alert_id for alert_id, kind in stored if kind == "closed"}

        def webhook_agrees():
            told = {body["id"]: body["event"] for body in map(json.loads, webhook.data.splitlines())}
            return all(told.get(alert_id, "closed") == "closed" for alert_id in closed) and told.keys() >= expected

        harness.wait_for(webhook_agrees)
        print(
            f"{kills} kills on watch and {kills // 10} at start-up; {len({key[0] for key in stored})} alerts, "
            f"{len(seen)} by the camera; {len(stored)} events stored, of which {len(stored - heard)} were not heard"
        )
