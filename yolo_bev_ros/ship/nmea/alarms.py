"""ALR and HBT for a bridge's alarm system, and the ACK with which it answers."""

import re
from itertools import cycle

from yolo_bev_ros.notation import utc
from yolo_bev_ros.records import Alert, AlertEvent, AlertState
from yolo_bev_ros.ship.status import HEARTBEAT_S, WatchState, WatchStatus
from yolo_bev_ros.ship.summary import may_be, short_id

NOT_WATCHING, FAULT = 1, 2
ALERT_NUMBERS = range(100, 1000)
LONGEST_TEXT = 50

Fields = list[str]


class Alarms:
    """Numbers the alarms, and remembers which of the watch's own have been acknowledged."""

    def __init__(self) -> None:
        self._owners: dict[int, Alert] = {}
        self._texts: dict[int, str | None] = {}
        self._acknowledged: set[int] = set()
        self._changed_s: dict[int, float] = {}
        self._heartbeats = cycle("0123456789")

    def for_alert(self, event: AlertEvent) -> Fields:
        """The ALR of a person in the water."""
        alert = event.alert
        text = f"{'TEST ' if alert.is_test else ''}MAN OVERBOARD {short_id(alert)} {may_be(alert)}".strip()
        if alert.joined_to:
            text = f"{'TEST ' if alert.is_test else ''}MOB {short_id(alert)} SAME AS {alert.joined_to[:5]}"
        number, acknowledged = self._number(alert), alert.state is not AlertState.ACTIVE
        return _alr(alert.first_seen_s, number, alert.is_open, acknowledged, text)

    def for_status(self, status: WatchStatus) -> list[tuple[str, Fields]]:
        """The heartbeat, and the ALRs that say why the watch cannot be relied on. Those in order say so too."""
        watching = status.state is WatchState.WATCHING
        conditions = {
            NOT_WATCHING: None if watching else f"MOB WATCH {status.state.value}",
            FAULT: f"MOB WATCH FAULT {' / '.join(status.fault_names)}" if status.faults else None,
        }
        sentences = [("HBT", [f"{HEARTBEAT_S:g}", "A" if watching else "V", next(self._heartbeats)])]
        chosen = status.state in (WatchState.STANDBY, WatchState.TEST)  # The officer knows, so nothing need sound.
        for number, text in conditions.items():
            if self._texts.get(number, "") != text:
                self._texts[number], self._changed_s[number] = text, status.time_s
                self._acknowledged.discard(number)
            acknowledged = not text or chosen or number in self._acknowledged
            sentences.append(("ALR", _alr(self._changed_s[number], number, bool(text), acknowledged, text or "")))
        return sentences

    def acknowledge(self, fields: Fields) -> str | None:
        """Takes an ACK, and gives the id of the sounding alert that it names."""
        if not re.fullmatch(r"[0-9]{1,3}", fields[0]):
            return None
        if (number := int(fields[0])) in self._texts:
            self._acknowledged.add(number)
        owner = self._owners.get(number)
        return owner.id if owner and owner.state is AlertState.ACTIVE else None

    def _number(self, alert: Alert) -> int:
        """It follows from the id, so that it lasts through a restart; unless another open alert has it."""
        start = int(alert.id, 16) % len(ALERT_NUMBERS)
        own = (number for number, owner in self._owners.items() if owner.id == alert.id)
        tried = (*ALERT_NUMBERS[start:], *ALERT_NUMBERS[:start])
        free = (number for number in tried if number not in self._owners or not self._owners[number].is_open)
        number = next(own, None) or next(free, tried[0])
        self._owners[number] = alert
        return number


def _alr(time_s: float, number: int, active: bool, acknowledged: bool, text: str) -> Fields:
    text = re.sub(r"[^A-Z0-9 /.-]", " ", text.upper())[:LONGEST_TEXT]
    return [f"{utc(time_s):%H%M%S.00}", f"{number:03d}", "A" if active else "V", "A" if acknowledged else "V", text]
