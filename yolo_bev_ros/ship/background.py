"""Runs a link's coroutine on a thread of its own, and words its failures."""

import asyncio
import contextlib
import os
import socket
import ssl
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from yolo_bev_ros.errors import InputError

STOP_WAIT_S = 2.0

Result = TypeVar("Result")


class LinkError(Exception):
    """The other end went away or refused. The message is fit to show."""


class Background:
    def __init__(self, name: str, job: Coroutine[Any, Any, None]) -> None:
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(job)
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def call(self, function: Callable[..., object], *arguments: object) -> None:
        """From any thread, without waiting. Once stopped, it does nothing."""
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(function, *arguments)

    def stop(self, grace_s: float = 0.0) -> None:
        """The job has that long to end by itself."""
        self._thread.join(grace_s)
        self.call(self._task.cancel)
        self._thread.join(STOP_WAIT_S)

    def _run(self) -> None:
        with contextlib.closing(self._loop), contextlib.suppress(asyncio.CancelledError):
            try:
                self._loop.run_until_complete(self._task)
            finally:
                self._loop.run_until_complete(asyncio.sleep(0))  # Transports close their sockets on the next turn.


async def first_of(*jobs: Coroutine[Any, Any, Result]) -> Result:
    """Ends, or fails, with the first job that does. A failure outranks an ending at the same moment."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return max(done, key=lambda task: task.exception() is not None).result()


async def within(timeout_s: float, job: Coroutine[Any, Any, Result]) -> Result:
    """Before Python 3.12, asyncio.wait_for swallows a cancellation that comes just as the job ends."""

    async def expire() -> Result:
        await asyncio.sleep(timeout_s)
        raise TimeoutError

    return await first_of(job, expire())


def explained(error: BaseException) -> str:
    """Libraries quote addresses and headers in their errors, so only our own wording and the system's is used."""
    error = getattr(error, "certificate_error", None) or getattr(error, "os_error", None) or error
    if isinstance(error, InputError | LinkError):
        return str(error)
    if isinstance(error, asyncio.TimeoutError | TimeoutError):
        return "no answer in time"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({getattr(error, 'verify_message', None) or getattr(error, 'reason', 'no reason given')})"
    if isinstance(error, socket.gaierror):
        return "no such host"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return f"the connection failed ({type(error).__name__})"
