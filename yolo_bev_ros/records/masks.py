"""Polygons that hide parts of a picture. Each corner is a share of the width and of the height, from the top left."""

from yolo_bev_ros.errors import InputError

Mask = tuple[tuple[tuple[float, float], ...], ...]

MAX_POLYGONS, MAX_CORNERS = 16, 32


def check_mask(mask: Mask) -> None:
    """Raises an InputError that says what is wrong with it."""
    if len(mask) > MAX_POLYGONS:
        raise InputError(f"a mask may have up to {MAX_POLYGONS} polygons")
    for polygon in mask:
        if not 3 <= len(polygon) <= MAX_CORNERS:
            raise InputError(f"a mask's polygon has {len(polygon)} corners; it needs 3 to {MAX_CORNERS}")
        if not all(len(corner) == 2 and all(0 <= share <= 1 for share in corner) for corner in polygon):
            raise InputError("each corner of a mask is x,y, and both are from 0 to 1")


def parse_mask(text: str) -> Mask:
    """From "x,y x,y x,y; x,y ...", with a semicolon between polygons."""
    try:
        corners = [[corner.split(",") for corner in polygon.split()] for polygon in text.split(";") if polygon.strip()]
        mask = tuple(tuple((float(x), float(y)) for x, y in polygon) for polygon in corners)
    except ValueError as error:
        raise InputError("a mask is written as corners x,y with spaces between, such as 0,0.8 1,0.8 1,1 0,1") from error
    check_mask(mask)
    return mask
