"""What the incident log keeps about the watch itself."""

from typing import Literal, NamedTuple


class LogNote(NamedTuple):
    """A command, a version in use, or a change in whether a camera is watching."""

    time_s: float
    kind: Literal["command", "version", "camera"]
    subject: str
    """The id of the alert or of the camera, if it is about one."""
    text: str
    source: str = ""
    """Where a command came from."""
