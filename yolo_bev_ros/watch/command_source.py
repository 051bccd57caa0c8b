"""Which door a command came through, for the incident log."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

COMMAND_SOURCE = ContextVar("command source", default="API")


@contextmanager
def commands_from(source: str) -> Iterator[None]:
    """Commands that this thread or task gives inside it are logged as coming from there."""
    token = COMMAND_SOURCE.set(source)
    try:
        yield
    finally:
        COMMAND_SOURCE.reset(token)
