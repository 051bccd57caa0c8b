"""The one way that alerts leave: on their own thread, again after a reconnection, and with the link's health."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine
from typing import Any

from yolo_bev_ros.addresses import resolve_address, shown
from yolo_bev_ros.reconnection import Reconnection
from yolo_bev_ros.records import AlertEvent, Check, Level
from yolo_bev_ros.ship.background import Background, explained, first_of, within
from yolo_bev_ros.ship.channel import Channel, Refused
from yolo_bev_ros.ship.outbox import Outbox
from yolo_bev_ros.ship.status import WatchStatus

SEND_TIMEOUT_S = 5.0
IDLE_S = 0.25
STATUS_STEP_S = 1.5
"""Statuses come up to this far apart, and a heartbeat must not be later than it promises."""
REPEAT_CLOSINGS_S = 10.0
REFUSAL_RETRY_S, REFUSED_CLOSING_KEPT_S = 2.0, 600.0


class OutputWorker:
    """Delivers events to one output from a thread of its own, and reports how the link is doing."""

    def __init__(self, channel: Channel, address: str, on_check: Callable[[Check], None]) -> None:
        self._channel, self._address, self._on_check = channel, address, on_check
        self._outbox = Outbox(channel.update_period_s)
        self._shown = shown(address)
        self._check: Check | None = None
        self._reconnection = Reconnection(lambda error: f"{self._shown}: {explained(error)}; retrying")
        self._start_over = False
        self._finishing = False
        self._refusals: dict[str, tuple[float, str]] = {}
        """Since when and why each alert, or the status, is being refused."""
        self._status: WatchStatus | None = None
        self._status_sent: tuple[float, object] = -math.inf, None
        self._changed, self._updated = asyncio.Event(), asyncio.Event()
        self._background = Background(channel.name, self._run())

    def send(self, event: AlertEvent) -> None:
        self._background.call(self._accept, event)

    def send_status(self, status: WatchStatus) -> None:
        """It goes out if it is news or a heartbeat is due. None is repeated, so a hung watch has no heartbeat."""
        self.call(self._accept_status, status)

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        """Runs a function on the channel's thread, without waiting."""
        self._background.call(function, *arguments)

    def finish(self) -> None:
        """Sends what is left, and then ends."""
        self._background.call(self._finish)

    def stop(self, grace_s: float) -> None:
        self._background.stop(grace_s)
        if count := self._outbox.undelivered:
            cause = self._check.message if self._check and self._check.level > Level.OK else f"{self._shown}: too slow"
            self._report(Level.ERROR, f"{cause.removesuffix('; retrying')}; alerts left undelivered: {count}")

    def _accept(self, event: AlertEvent) -> None:
        if self._outbox.put(event):
            self._changed.set()
        self._updated.set()

    def _accept_status(self, status: WatchStatus) -> None:
        (sent_s, gist), period_s = self._status_sent, self._channel.heartbeat_period_s
        is_due = period_s and (gist != _gist(status) or time.monotonic() - sent_s > period_s - STATUS_STEP_S)
        self._status = status if is_due else None
        if is_due:
            self._updated.set()

    def _finish(self) -> None:
        self._finishing = True
        self._changed.set()
        self._updated.set()

    def _peers_changed(self) -> None:
        self._start_over = True
        self._updated.set()

    async def _run(self) -> None:
        while True:
            last_try = self._finishing
            with self._reconnection.attempt():
                address = resolve_address(self._address)
                self._shown = shown(address)
                async with self._channel.connected(address, self._peers_changed):
                    await first_of(self._deliver(), self._channel.watch())
                return
            self._report(Level.ERROR, self._reconnection.fault or "")
            self._outbox.start_over(time.monotonic())
            if last_try or (self._finishing and not self._outbox.undelivered):
                return
            self._start_over = True
            await _wait(self._changed, self._reconnection.delay_s)  # A new alert does not wait for the next try.

    async def _deliver(self) -> None:
        channel, outbox = self._channel, self._outbox
        connected_s = repeated_s = time.monotonic()
        while True:
            now_s = time.monotonic()
            if self._start_over:
                self._start_over = False
                outbox.start_over(now_s)
                self._status_sent = -math.inf, None
            if channel.lossy and now_s - repeated_s > REPEAT_CLOSINGS_S:
                outbox.repeat_closings(repeated_s := now_s)
            event = outbox.next(math.inf if self._finishing else now_s) if channel.has_peer else None
            if event:
                await self._send_event(event)
            if (status := self._status) and channel.has_peer:
                self._status, self._status_sent = None, (now_s, _gist(status))
                await self._is_taken("the heartbeat", channel.send_status(status))
            # After a failure the link must first prove itself: a refusal comes only after something is sent.
            if not self._reconnection.fault or time.monotonic() - connected_s >= IDLE_S:
                self._reconnection.succeeded()
                self._report_working()
            if not event:
                if self._finishing:
                    return
                await _wait(self._updated, IDLE_S)

    async def _send_event(self, event: AlertEvent) -> None:
        alert = event.alert
        if not await self._is_taken(alert.id, self._channel.send(event)):
            if alert.is_open or time.monotonic() - self._refusals[alert.id][0] < REFUSED_CLOSING_KEPT_S:
                self._outbox.postpone(event, math.inf if self._finishing else time.monotonic() + REFUSAL_RETRY_S)
                return
            del self._refusals[alert.id]
        self._outbox.sent(event, time.monotonic(), self._channel.confirms)

    async def _is_taken(self, subject: str, sending: Coroutine[Any, Any, None]) -> bool:
        try:
            await within(SEND_TIMEOUT_S, sending)
        except Refused as refusal:
            self._refusals.setdefault(subject, (time.monotonic(), f"{refusal} for {subject}"))
            return False
        self._refusals.pop(subject, None)
        return True

    def _report_working(self) -> None:
        if self._refusals:
            self._report(Level.ERROR, f"{self._shown}: {min(self._refusals.values())[1]}; retrying")
        elif not self._channel.has_peer:
            self._report(Level.WARN, f"{self._shown}: nothing is connected")
        elif caveat := self._channel.caveat:
            self._report(Level.WARN, f"{self._shown}: {caveat}")
        else:
            self._report(Level.OK, f"sending to {self._shown}")

    def _report(self, level: Level, message: str) -> None:
        if (check := Check(self._channel.name, level, message)) != self._check:
            self._check = check
            self._on_check(check)


def _gist(status: WatchStatus) -> object:
    return status.state, status.fault_names


async def _wait(flag: asyncio.Event, timeout_s: float) -> None:
    alarm = asyncio.get_running_loop().call_later(timeout_s, flag.set)
    try:
        await flag.wait()
    finally:
        alarm.cancel()
    flag.clear()
