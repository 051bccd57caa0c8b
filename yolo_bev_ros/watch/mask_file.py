"""Keeps the masks that were drawn on the console, beside the incident log."""

import threading
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Mask
from yolo_bev_ros.records.masks import check_mask

MASKS = TypeAdapter(dict[str, Mask])


class MaskFile:
    """A file that cannot be read counts as empty, so that the whole of each picture is searched."""

    def __init__(self, path: Path | None) -> None:
        """With no path, as in a replay, masks last only while the watch runs."""
        self._path, self._lock = path, threading.Lock()
        self.masks: dict[str, Mask] = {}
        with suppress(OSError, ValueError):
            masks = MASKS.validate_json(path.read_bytes()) if path else {}
            for mask in masks.values():
                check_mask(mask)
            self.masks = masks

    def save(self, camera_id: str, mask: Mask) -> None:
        """It waits for the disk, so hold no lock of the watch."""
        with self._lock:
            self.masks[camera_id] = mask
            try:
                if self._path:
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    (draft := self._path.with_suffix(".new")).write_bytes(MASKS.dump_json(self.masks))
                    draft.replace(self._path)
            except OSError as error:
                raise InputError(f"the mask is in force, but will not outlast a restart: {error}") from error
