"""Publishes alerts the moment that they happen, and the whole situation once a second."""

import threading
import time
from collections.abc import Callable

from yolo_bev_ros.outputs.messages import Output, SituationMessages, alert_message
from yolo_bev_ros.records import AlertEvent, EventKind, Situation
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.watch import Watch

TICK_S = 0.1
SITUATION_PERIOD_S = 1.0
DISCOVERY_S = 2.0
"""Until then, an input that is missing has most likely just not been discovered, and is not worth a line of log."""


class Reporter:
    """Its thread also ticks the watch, so that neither inference nor a flood of messages can stop that."""

    def __init__(
        self,
        watch: Watch,
        publishers: Publishers,
        faults: FaultLog,
        log: Log,
        clock: Callable[[], float],
        namespace: str,
    ) -> None:
        self._watch, self._publishers, self._faults = watch, publishers, faults
        self._log, self._clock = log, clock
        self._messages = SituationMessages(namespace)
        self._changed = threading.Event()
        self._standings: dict[str, object] = {}
        self._stopping = False
        self.on_situation: Callable[[Situation], None] = lambda situation: None
        self._thread = threading.Thread(target=self._run, name="reporter", daemon=True)

    def start(self) -> None:
        # Restored alerts are aged by the first tick, which must come before they are published and before any frame.
        self._watch.tick(self._clock(), _steady_s())
        self._watch.add_listener(self._on_event)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._changed.set()
        self._thread.join()

    def _on_event(self, event: AlertEvent) -> None:
        standing = event.alert.selected, event.alert.may_be, event.alert.joined
        if self._standings.get(event.alert.id, standing) != standing:
            self._changed.set()
        self._standings[event.alert.id] = standing
        if event.kind is not EventKind.UPDATED:
            with self._faults.guard("publishing an alert"):
                self._changed.set()
                self._publishers.publish(Output.ALERT, alert_message(event.alert, event.kind))
                self._log.warning(describe(event))

    def _run(self) -> None:
        started_s = due_s = time.monotonic()
        while not self._stopping:
            changed = self._changed.wait(min(TICK_S, due_s - time.monotonic()))
            self._changed.clear()
            with self._faults.guard("the watch's tick"):
                self._watch.tick(self._clock(), _steady_s())
            if changed or time.monotonic() >= due_s:
                due_s = time.monotonic() + SITUATION_PERIOD_S
                with self._faults.guard("publishing the situation"):
                    self._publish_situation(log=time.monotonic() - started_s > DISCOVERY_S)

    def _publish_situation(self, log: bool) -> None:
        self._watch.report(self._faults.faults_check())
        situation = self._watch.situation()
        for output, message in self._messages.messages(situation, self._publishers.is_heard(Output.MARKERS)):
            self._publishers.publish(output, message)
        self.on_situation(situation)
        if log:
            self._faults.log_changes(situation.checks)


def _steady_s() -> float:
    """Unlike the monotonic clock, this one counts the time for which the machine was suspended."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def describe(event: AlertEvent) -> str:
    alert = event.alert
    what = alert.state.value.replace("_", " ") if event.kind is EventKind.CLOSED else event.kind.value
    words = [f"{f'TEST ({alert.origin.value}) ' if alert.is_test else ''}MAN OVERBOARD {alert.id} {what}:"]
    if position := alert.position:
        words.append(f"{position.latitude_deg:.6f}, {position.longitude_deg:.6f} within {position.ellipse_95[0]:.0f} m")
    else:
        words.append("position unknown")
    if alert.range_m is not None and alert.bearing_deg is not None:
        words.append(f"({alert.range_m:.0f} m from the ship, bearing {round(alert.bearing_deg) % 360:03})")
    if alert.joined_to:
        words.append(f"(the same person as {alert.joined_to})")
    elif alert.may_be and alert.is_open:
        words.append(f"(may be {' or '.join(alert.may_be)})")
    return " ".join(words)
