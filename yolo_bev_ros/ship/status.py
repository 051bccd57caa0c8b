"""Whether anyone is being looked for, so that the ship's equipment can tell a blind watch from an empty sea."""

import time
from dataclasses import dataclass
from enum import Enum

from yolo_bev_ros.records import Check, Level, Origin, Situation

HEARTBEAT_S = 10.0
GRACE_S = 5.0


class WatchState(str, Enum):
    WATCHING = "watching"
    BLIND = "blind"
    STANDBY = "standby"
    TEST = "test"
    """The pictures are from a recording or the simulator."""


DESCRIPTIONS = {
    WatchState.WATCHING: "is watching",
    WatchState.BLIND: "is BLIND",
    WatchState.STANDBY: "is on standby",
    WatchState.TEST: "is running a test",
}


@dataclass(frozen=True)
class WatchStatus:
    """What a heartbeat says."""

    name: str
    """Tells one node from another: its namespace, or "main"."""
    time_s: float
    state: WatchState
    faults: tuple[Check, ...] = ()

    @classmethod
    def of(cls, situation: Situation, namespace: str) -> "WatchStatus":
        """The status in a situation. Its faults are the health's errors."""
        if situation.origin is not Origin.LIVE:
            state = WatchState.TEST
        elif situation.standby:
            state = WatchState.STANDBY
        else:
            state = WatchState.WATCHING if situation.searching else WatchState.BLIND
        faults = tuple(check for check in situation.checks if check.level is Level.ERROR)
        return cls(namespace.strip("/").replace("/", "_") or "main", situation.time_s, state, faults)

    @property
    def fault_names(self) -> list[str]:
        return [fault.name for fault in self.faults]

    @property
    def text(self) -> str:
        """One sentence for a display."""
        faults = "".join(f"; {fault.name}: {fault.message}" for fault in self.faults)
        return f"The man-overboard watch {DESCRIPTIONS[self.state]}{faults}"


class StatusFilter:
    """Holds bad news back for a moment, so that neither starting up nor a glance at the sky sounds on the bridge."""

    def __init__(self) -> None:
        self._last: WatchStatus | None = None
        self._good_s = time.monotonic()

    def settled(self, status: WatchStatus) -> WatchStatus | None:
        """The status to send now; None while starting."""
        if status.state is not WatchState.BLIND and not status.faults:
            self._good_s, self._last = time.monotonic(), status
        elif time.monotonic() - self._good_s >= GRACE_S:
            self._last = status
        return self._last
