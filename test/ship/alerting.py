from contextlib import contextmanager
from dataclasses import replace

from loopback import wait_for

from yolo_bev_ros.records import Alert, AlertEvent, AlertState, Check, EventKind, Level, Origin, Position
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.status import WatchState, WatchStatus
from yolo_bev_ros.ship.systems import ShipSystems

SEEN_S = 1_717_243_200.0
"""2024-06-01 12:00:00 UTC."""
ALERT = Alert(
    "abcde123", Origin.LIVE, AlertState.ACTIVE, SEEN_S, SEEN_S + 60, SEEN_S + 65, Position(-33.5, -70.25, 25, 4), 0.9
)


def event(kind=EventKind.RAISED, **changes):
    return AlertEvent(kind, SEEN_S + 65, replace(ALERT, **changes))


def closing(**changes):
    return event(EventKind.CLOSED, state=AlertState.RESCUED, **changes)


def status(state=WatchState.WATCHING, *fault_names):
    return WatchStatus("main", SEEN_S, state, tuple(Check(name, Level.ERROR, "it broke") for name in fault_names))


class Checks(list):
    def wait(self, level, words=""):
        wait_for(lambda: self and self[-1].level is level and words in self[-1].message)


@contextmanager
def ship_systems(on_acknowledge=print, **settings):
    checks = Checks()
    systems = ShipSystems(ShipSettings(**settings), checks.append, on_acknowledge)
    try:
        yield systems, checks
    finally:
        systems.close()
