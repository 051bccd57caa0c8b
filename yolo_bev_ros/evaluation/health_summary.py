"""What the watch itself complained of during a recording. That explains many a bad score, and many an empty result."""

from collections import Counter
from collections.abc import Iterable

from yolo_bev_ros.records import Check, Level


class HealthSummary:
    """Counts how often each health check failed, and keeps its worst message."""

    def __init__(self) -> None:
        self._checkups = 0
        self._failures: Counter[str] = Counter()
        self._worst: dict[str, Check] = {}

    def __contains__(self, check_name: str) -> bool:
        """Whether that check has failed, for any camera."""
        return any(name.rpartition(": ")[2] == check_name for name in self._failures)

    def add(self, checks: Iterable[Check]) -> None:
        """Call it at even intervals."""
        self._checkups += 1
        for check in (check for check in checks if check.level is not Level.OK):
            self._failures[check.name] += 1
            self._worst[check.name] = max(check, self._worst.get(check.name, check), key=lambda each: each.level)

    def lines(self) -> list[str]:
        return [
            f"{name}, {max(count / self._checkups, 0.01):.0%} of the time: {self._worst[name].message}"
            for name, count in self._failures.items()
        ]
