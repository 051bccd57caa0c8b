"""Says each trouble once in the log, however often it recurs, and keeps it on the diagnostics while it lasts."""

import re
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.ros.log import Log

FAULTS_CHECK = "faults"
FAULT_SHOWN_S = 5.0
FORGOTTEN_AFTER_S = 30.0


class FaultLog:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._last_heard_s: dict[str, float] = {}
        self._faults: dict[str, tuple[float, str]] = {}
        self._fault_count = 0
        self._unwell: set[str] = set()

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """Whatever goes wrong inside is reported, and the watch goes on."""
        try:
            yield
        except Exception as error:
            message = f"{what}: {error}"
            with self._lock:
                self._faults[what] = time.monotonic(), message
                self._fault_count += 1
            if self._is_news(message):
                self._log.error(message if isinstance(error, InputError) else f"{what}: {traceback.format_exc()}")

    def faults_check(self) -> Check:
        with self._lock:
            recent = [text for time_s, text in self._faults.values() if time.monotonic() - time_s < FAULT_SHOWN_S]
            values = {"since start": str(self._fault_count)}
        return Check(FAULTS_CHECK, Level.WARN if recent else Level.OK, "; ".join(recent) or "none lately", values)

    def log_changes(self, checks: Iterable[Check]) -> None:
        for check in checks:
            message = f"{check.name}: {check.message}"
            if check.level is Level.OK:
                if check.name in self._unwell:
                    self._unwell.remove(check.name)
                    self._log.info(message)
            elif check.name != FAULTS_CHECK and self._is_news(message):
                self._unwell.add(check.name)
                (self._log.error if check.level is Level.ERROR else self._log.warning)(message)

    def _is_news(self, message: str) -> bool:
        """A message that differs only in its numbers is the same one."""
        gist, now_s = re.sub(r"\d[\d.]*", "", message), time.monotonic()
        with self._lock:
            heard = {old: time_s for old, time_s in self._last_heard_s.items() if now_s - time_s < FORGOTTEN_AFTER_S}
            self._last_heard_s = {**heard, gist: now_s}
        return gist not in heard
