"""Tiles from a raster MBTiles chart."""

import math
import sqlite3
import threading
from pathlib import Path

import cv2
import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import Place

MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}
DEEPEST_ZOOM, MERCATOR_LIMIT_DEG = 24, 85.05


class Chart:
    """A chart file, whose zooms may differ from place to place."""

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
        """The picture and its media type. Where the chart has less detail, it is part of a coarser tile, enlarged."""
        if not (found := self._finest(zoom, column, row_from_north)):
            return None
        picture, scale = found
        if scale == 1:
            return picture, MEDIA_TYPES.get(picture[:3], "image/png")
        coarse = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_UNCHANGED)
        if coarse is None:
            return None
        size_px = coarse.shape[1::-1]
        shift_px = (scale - 1) / 2 - np.multiply(size_px, (column % scale, row_from_north % scale))
        enlarging = np.column_stack((np.eye(2) * scale, shift_px))
        enlarged = cv2.warpAffine(coarse, enlarging, size_px, borderMode=cv2.BORDER_REPLICATE)
        return cv2.imencode(".png", enlarged)[1].tobytes(), "image/png"

    def covers(self, place: Place) -> bool:
        """Whether there is a tile of that place, at any zoom."""
        if abs(place.latitude_deg) > MERCATOR_LIMIT_DEG:
            return False
        east_share = (place.longitude_deg / 360 + 0.5) % 1
        south_share = 0.5 - math.asinh(math.tan(math.radians(place.latitude_deg))) / math.tau
        across = 2**DEEPEST_ZOOM
        return self._finest(DEEPEST_ZOOM, int(east_share * across), int(south_share * across)) is not None

    def close(self) -> None:
        self._database.close()

    def _finest(self, zoom: int, column: int, row_from_north: int) -> tuple[bytes, int] | None:
        """The most detailed stored tile that holds this one, and how many times wider it is."""
        query = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"
        for stored_zoom in range(zoom, -1, -1):
            scale = 2 ** (zoom - stored_zoom)
            found = self._row(query, stored_zoom, column // scale, 2**stored_zoom - 1 - row_from_north // scale)
            if found and found[0]:
                return found[0], scale
        return None

    def _row(self, query: str, *values: int) -> tuple | None:
        with self._lock:
            return self._database.execute(f"{query} LIMIT 1", values).fetchone()
