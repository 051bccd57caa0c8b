"""JSON files of a known shape."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from yolo_bev_ros.errors import InputError

MAX_FILE_BYTES = 1 << 30

Content = TypeVar("Content")


def read_json(path: Path, shape: type[Content], expected: str) -> Content:
    """`expected` completes "this file is not ..."."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: a JSON file may be {MAX_FILE_BYTES >> 20} MB at most")
    try:
        return TypeAdapter(shape).validate_json(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path}: not {expected}, which is JSON saved as UTF-8") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:3]))
        raise InputError(f"{path}: not {expected}: {place}{place and ': '}{fault['msg']}") from None
