"""Gives each sounding of a Signal K notification a path of its own."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Value = dict[str, Any]


class NotificationPaths:
    """Once a display has acknowledged a path, the server takes the sound out of all that is sent there later.

    A subject, such as notifications.mob.abcde123, sounds first on that very path, and later on it plus "-" and a time.
    """

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        self._quiet: set[str] = set()

    def values(self, subject: str, notification: Value | None) -> list[Value]:
        """What a delta must hold to show this notification, or with None to clear it."""
        values, path = [], self._paths.setdefault(subject, subject)
        if not _sounds(notification):
            self._quiet.add(subject)
        elif subject in self._quiet:
            self._quiet.remove(subject)
            values.append({"path": path, "value": None})
            path = self._paths[subject] = f"{subject}-{time.time_ns() // 1000}"
        return [*values, {"path": path, "value": notification}]

    def sounding(self, path: str) -> str | None:
        """The subject that is sounding on this path now."""
        subject = path.partition("-")[0]
        return subject if self._paths.get(subject) == path and subject not in self._quiet else None

    def adopt(self, parent: str, held: Mapping[str, Any]) -> None:
        """Learns from what the server holds under `parent` which paths an earlier run has left in use."""
        known = set(self._paths)
        for name in sorted(held):  # A subject's newest path comes last.
            subject = f"{parent}.{name.partition('-')[0]}"
            with suppress(KeyError, TypeError):  # not a notification of ours
                if subject not in known:
                    (self._quiet.discard if _sounds(held[name]["value"]) else self._quiet.add)(subject)
                    self._paths[subject] = f"{parent}.{name}"


def _sounds(notification: Value | None) -> bool:
    return notification is not None and "sound" in notification["method"]
