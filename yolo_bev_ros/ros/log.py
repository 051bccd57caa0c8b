"""The node's log. A line that would have to wait is dropped."""

import select
from tempfile import TemporaryFile
from typing import Any

from rclpy.logging import get_logging_directory

STANDARD_ERROR = 2
LONGEST_LINE = 3500
"""A pipe that can be written to has room for this, with ROS's prefix."""


class Log:
    """rclpy keeps every thread waiting while it writes, so a paused terminal or a stalled ssh would stop the watch."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger

    def info(self, text: str) -> None:
        if _can_write():
            self._logger.info(text[-LONGEST_LINE:])

    def warning(self, text: str) -> None:
        if _can_write():
            self._logger.warning(text[-LONGEST_LINE:])

    def error(self, text: str) -> None:
        if _can_write():
            self._logger.error(text[-LONGEST_LINE:])


def log_file_arguments() -> list[str]:
    """ROS refuses to start where it cannot make its log file. The terminal and /rosout will do."""
    try:
        (folder := get_logging_directory()).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return ["--ros-args", "--disable-external-lib-logs"]
    return []


def _can_write() -> bool:
    return bool(select.select([], [STANDARD_ERROR], [], 0)[1])
