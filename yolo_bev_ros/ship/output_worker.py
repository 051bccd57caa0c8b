"""The one way that alerts leave: on their own thread, again after a reconnection, and with the link's health."""

import asyncio
import math
import time
from collections.abc import Callable

from yolo_bev_ros.addresses import resolve_address, shown
from yolo_bev_ros.reconnection import Reconnection
from yolo_bev_ros.records import AlertEvent, Check, Level
from yolo_bev_ros.ship.background import Background, explained, first_of, within
from yolo_bev_ros.ship.channel import Channel
from yolo_bev_ros.ship.outbox import Outbox

SEND_TIMEOUT_S = 5.0
IDLE_S = 0.25
REPEAT_CLOSINGS_S = 10.0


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
        self._changed, self._updated = asyncio.Event(), asyncio.Event()
        self._background = Background(channel.name, self._run())

    def send(self, event: AlertEvent) -> None:
        self._background.call(self._accept, event)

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
            if channel.lossy and now_s - repeated_s > REPEAT_CLOSINGS_S:
                outbox.repeat_closings(repeated_s := now_s)
            event = outbox.next(math.inf if self._finishing else now_s) if channel.has_peer else None
            if event:
                await within(SEND_TIMEOUT_S, channel.send(event))
                outbox.sent(event, time.monotonic(), channel.confirms)
            # After a failure the link must first prove itself: a refusal comes only after something is sent.
            if not self._reconnection.fault or time.monotonic() - connected_s >= IDLE_S:
                self._reconnection.succeeded()
                self._report_working()
            if not event:
                if self._finishing:
                    return
                await _wait(self._updated, IDLE_S)

    def _report_working(self) -> None:
        if not self._channel.has_peer:
            self._report(Level.WARN, f"{self._shown}: nothing is connected")
        elif caveat := self._channel.caveat:
            self._report(Level.WARN, f"{self._shown}: {caveat}")
        else:
            self._report(Level.OK, f"sending to {self._shown}")

    def _report(self, level: Level, message: str) -> None:
        if (check := Check(self._channel.name, level, message)) != self._check:
            self._check = check
            self._on_check(check)


async def _wait(flag: asyncio.Event, timeout_s: float) -> None:
    alarm = asyncio.get_running_loop().call_later(timeout_s, flag.set)
    try:
        await flag.wait()
    finally:
        alarm.cancel()
    flag.clear()
