"""Remembers what was wrong with each topic for long enough to be read."""

from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.sources.messages.profiles import Role

SHOWN_S = 3.0


class TopicWarnings:
    """The latest warning about each topic's values, and about its stamps."""

    def __init__(self) -> None:
        self._latest: dict[tuple[Role, bool], tuple[float, str]] = {}

    def note(self, role: Role, text: str, arrival_s: float, of_stamps: bool = False) -> None:
        """Replaces the role's earlier warning of the same kind."""
        self._latest[role, of_stamps] = arrival_s, f"{role.replace('_', ' ')}: {text}"

    def check(self, arrival_s: float) -> Check:
        """The warnings of the last few seconds, for the health."""
        recent = [text for noted_s, text in self._latest.values() if abs(arrival_s - noted_s) < SHOWN_S]
        return Check("messages", Level.WARN if recent else Level.OK, "; ".join(recent) or "all plausible")

    def texts(self) -> list[str]:
        """The warnings of any age, for the end of a recording."""
        return [text for _, text in self._latest.values()]
