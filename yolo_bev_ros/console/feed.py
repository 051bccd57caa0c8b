"""What the pages are told: alerts as they happen, the rest at a steady beat.

Each message is the whole of one topic, so a slow page skips to the newest and still misses no alert.
"""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

from yolo_bev_ros.console import search_views, views
from yolo_bev_ros.console.cameras import camera_views
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.records import Alert, AlertEvent, Check, Situation

BEAT_S = 0.5
SEARCHED_EVERY_S = 3.0
OUTLINES_PER_S = 100  # a long search is sent, and drawn, less often
BURST_GAP_S = 0.03
STALLED_AFTER_S = 5.0
log = logging.getLogger(__name__)


class Feed:
    """Made, and used, on the console's event loop."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._loop = asyncio.get_running_loop()
        self._messages: dict[str, str] = {}
        self._readers: set[asyncio.Event] = set()
        self._beating: asyncio.Task[None] | None = None
        self._beat_now = asyncio.Event()
        self._open_changed = self._closed_changed = True
        self._unsounded: dict[str, list[Alert]] = {}
        """The possible and the dismissed contacts, by topic. Listeners hear nothing of them, so the beat reads them."""
        self._publish("setup", views.setup(station))
        station.watch.add_listener(self._hear)
        self._alerts = {alert.id: alert for alert in sorted(station.watch.alerts(), key=_closing_order)}

    async def messages(self) -> AsyncIterator[str]:
        """For one page."""
        changed = asyncio.Event()
        changed.set()
        self._readers.add(changed)
        if self._beating is None or self._beating.done():
            self._beating = asyncio.create_task(self._beat())
        # An old situation would tell a page that reconnects to a hung watch that all is well.
        sent = {"situation": self._messages.get("situation")}
        self.refresh()
        try:
            while await changed.wait():
                changed.clear()
                self._publish_alerts()
                for topic, message in list(self._messages.items()):
                    if sent.get(topic) is not message:
                        sent[topic] = message
                        yield message
                await asyncio.sleep(BURST_GAP_S)
        finally:
            self._readers.discard(changed)

    def refresh(self) -> None:
        """Shows the effect of a command without waiting for the beat."""
        self._beat_now.set()

    def find(self, alert_id: str) -> Alert | None:
        """An alert or a possible contact, as the pages were last told of it."""
        unsounded = (each for listed in self._unsounded.values() for each in listed if each.id == alert_id)
        return self._alerts.get(alert_id) or next(unsounded, None)

    def _hear(self, event: AlertEvent) -> None:
        """Runs on the watch's thread."""
        with suppress(RuntimeError):  # the console has stopped
            self._loop.call_soon_threadsafe(self._take, event)

    def _take(self, event: AlertEvent) -> None:
        before = self._alerts.get(event.alert.id)
        if not event.alert.is_open:
            self._alerts.pop(event.alert.id, None)  # so that the closed ones stand in the order of their closing
        if event.alert.selected and not (before and before.selected):
            # The alert that gives up the selection says so in an event of its own, and a page must never show two.
            self._alerts |= {each.id: replace(each, selected=False) for each in self._alerts.values() if each.selected}
        if (head := self._alerts.get(event.alert.joined_to or "")) and event.alert.id not in head.joined:
            # Its event also comes later, and a page must know at once which card carries on.
            self._alerts[head.id] = replace(head, joined=(*head.joined, event.alert.id))
        self._alerts[event.alert.id] = event.alert
        self._open_changed = True
        self._closed_changed |= not event.alert.is_open or (before is not None and not before.is_open)
        self._wake_readers()

    def _publish_alerts(self) -> None:
        if self._open_changed:
            self._publish("alerts", [views.alert(alert) for alert in self._alerts.values() if alert.is_open])
        if self._closed_changed:
            closed = [alert for alert in self._alerts.values() if not alert.is_open]
            self._publish("closed", [views.alert(alert) for alert in closed[-views.CLOSED_LISTED :]])
        self._open_changed = self._closed_changed = False

    async def _beat(self) -> None:
        """Runs while a page is open. If it fails or hangs, the pages hear nothing, and say that the node is lost."""
        clock, searched_due_s = _Stillness(), time.monotonic()
        try:
            while self._readers:
                self._beat_now.clear()
                situation, dismissed, checks = await asyncio.to_thread(self._read)
                stalled = clock.seconds_unchanged(situation.time_s) > STALLED_AFTER_S
                view = views.situation(situation, self._station, stalled, checks) | {"cameras": camera_views(situation)}
                self._publish("situation", view, even_if_same=True)
                self._publish("search", await asyncio.to_thread(search_views.search, situation.search))
                self._publish_unsounded("possible", list(situation.possible_contacts))
                self._publish_unsounded("dismissed", dismissed)
                if time.monotonic() >= searched_due_s:
                    self._publish("ship_track", await asyncio.to_thread(self._ship_track))
                    self._publish("searched", outlines := await asyncio.to_thread(self._searched))
                    searched_due_s = time.monotonic() + max(SEARCHED_EVERY_S, len(outlines) / OUTLINES_PER_S)
                self._wake_readers()
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._beat_now.wait(), BEAT_S)
        except Exception:
            log.exception("the console could not read the watch")

    def _read(self) -> tuple[Situation, list[Alert], list[Check]]:
        """The situation, the contacts that were dismissed last, and the checks that matter only to the page."""
        watch, chart = self._station.watch, self._station.chart
        situation, dismissed = watch.situation(), sorted(watch.possible_contacts(dismissed=True), key=_closing_order)
        here = situation.ship or situation.drone
        checks = [views.OFF_THE_CHART] if chart and here and not chart.covers(here) else []
        return situation, dismissed[-views.CLOSED_LISTED :], checks

    def _publish_unsounded(self, topic: str, contacts: list[Alert]) -> None:
        if contacts != self._unsounded.get(topic):
            self._unsounded[topic] = contacts
            self._publish(topic, [views.alert(contact) for contact in contacts])

    def _ship_track(self) -> views.Outline:
        return views.outline(self._station.watch.ship_track())

    def _searched(self) -> list[views.Outline]:
        return [views.outline(corners) for corners in self._station.watch.searched_water()]

    def _publish(self, topic: str, content: object, even_if_same: bool = False) -> None:
        message = json.dumps({"topic": topic, "content": content}, separators=(",", ":"))
        if even_if_same or message != self._messages.get(topic):
            self._messages[topic] = message

    def _wake_readers(self) -> None:
        for changed in self._readers:
            changed.set()


def _closing_order(alert: Alert) -> float:
    """A closed alert was last updated when it was closed. Open ones keep their order."""
    return 0.0 if alert.is_open else alert.updated_s


class _Stillness:
    def __init__(self) -> None:
        self._value: float | None = None
        self._changed_at_s = 0.0

    def seconds_unchanged(self, value: float) -> float:
        if value != self._value:
            self._value, self._changed_at_s = value, time.monotonic()
        return time.monotonic() - self._changed_at_s
