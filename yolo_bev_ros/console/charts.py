"""Tiles from a raster MBTiles chart."""

import sqlite3
import threading
from pathlib import Path

from yolo_bev_ros.errors import InputError

MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}


class Chart:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        try:
            address = f"{path.expanduser().resolve().as_uri()}?mode=ro&immutable=1"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
            # The tiles themselves are asked, as the metadata of many charts leaves out the zooms and the format.
            self.min_zoom, first_tile = self._row("SELECT zoom_level, tile_data FROM tiles ORDER BY 1") or (0, b"")
            (self.max_zoom,) = self._row("SELECT zoom_level FROM tiles ORDER BY 1 DESC") or (0,)
            (self.attribution,) = self._row("SELECT value FROM metadata WHERE name = 'attribution'") or ("",)
        except sqlite3.Error as error:
            raise InputError(f"{path} is no MBTiles chart: {error}") from error
        if not isinstance(first_tile, bytes) or first_tile[:3] not in MEDIA_TYPES:
            raise InputError(f"{path} holds no PNG, JPEG or WebP tiles; vector charts cannot be shown")

    def tile(self, zoom: int, column: int, row_from_north: int) -> tuple[bytes, str] | None:
        """The picture and its media type."""
        query = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"
        found = self._row(query, zoom, column, 2**zoom - 1 - row_from_north)
        return (found[0], MEDIA_TYPES.get(found[0][:3], "image/png")) if found else None

    def close(self) -> None:
        self._database.close()

    def _row(self, query: str, *values: int) -> tuple | None:
        with self._lock:
            return self._database.execute(f"{query} LIMIT 1", values).fetchone()
