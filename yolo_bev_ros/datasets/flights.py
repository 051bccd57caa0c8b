"""Which flight a frame is from. Frames of one flight are near-duplicates, so a split must never part them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

MOBDRONE_NAME = re.compile(r"(?P<clip>(?P<flight>DJI_\d{4}_\d{4})_\d+m?(?:_\d{1,2})?)_(?P<frame>\d{4,})")
ROBOFLOW_SUFFIX = re.compile(r"(_[a-z]{3,4})?\.rf\.\w+$", re.IGNORECASE)
FRAME_NUMBER = re.compile(r"[-_. ]*(frame|image|img)?[-_. ]*\(?\d+\)?$", re.IGNORECASE)
CAMERA_PREFIXES = {"", "dji", "dsc", "dscf", "gopr", "pic", "photo"}
PARTS = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
CONTAINERS = {"images", "frames", "pictures", "data", "obj", "."}


def part_named_in(*names: str) -> str | None:
    """From names such as valid, instances_val or test2017. The last that says anything counts."""
    words = re.findall(r"[a-z]+", " ".join(names).lower())
    return next((PARTS[word] for word in reversed(words) if word in PARTS), None)


def stated_flight(fields: Mapping[str, Any], set_name: str) -> str | None:
    """From the keys of a COCO image."""
    if (flight := fields.get("flight", fields.get("group"))) not in (None, ""):
        return str(flight)
    source = fields.get("source")
    if isinstance(source, dict) and (folder := source.get("folder_name")):  # SeaDronesSee
        day = "" if source.get("video") else str(fields.get("date_time") or "")[:10]
        return "-".join(filter(None, ("sds", str(source.get("drone") or ""), str(folder), day)))
    return f"{set_name}/video-{fields['video_id']}" if "video_id" in fields else None


def flight_by_name(stem: str, folders: Sequence[str], set_name: str, part: str | None) -> str:
    """The picture's folder and its name less the frame number. With neither, the set's own part is one flight."""
    if mobdrone := MOBDRONE_NAME.match(stem):
        return f"mobdrone-{mobdrone['flight']}"
    prefix = FRAME_NUMBER.sub("", ROBOFLOW_SUFFIX.sub("", stem))
    words = [
        name for name in folders if name.lower() not in CONTAINERS and name.lower().rstrip("0123456789") not in PARTS
    ]
    if prefix.lower() not in CAMERA_PREFIXES:
        words.append(prefix)
    return "/".join(words or filter(None, (set_name, part)))
