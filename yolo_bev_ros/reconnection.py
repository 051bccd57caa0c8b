"""The one rule for a link that fails: whatever went wrong, say why, wait a little and try again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

FIRST_DELAY_S = 0.25


class Reconnection:
    """The state of a loop that keeps one link open, on a thread or in a coroutine."""

    def __init__(self, describe: Callable[[Exception], str], longest_delay_s: float = 2.0) -> None:
        self._describe, self._longest_delay_s = describe, longest_delay_s
        self.fault: str | None = None
        """Why the last attempt failed, until the link works again."""
        self.delay_s = 0.0
        """How long to wait before the next attempt. It doubles with each failure in a row."""

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Turns any error inside into the fault."""
        try:
            yield
        except Exception as error:
            self.fault = self._describe(error)
            self.delay_s = min(max(2 * self.delay_s, FIRST_DELAY_S), self._longest_delay_s)

    def succeeded(self) -> None:
        """Clears the fault, once the link has shown that it works."""
        self.fault, self.delay_s = None, 0.0
