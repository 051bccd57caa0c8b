"""Sorts the settings of named cameras, which stand under `cameras.NAME`, from those of the whole ship."""

import re
from collections.abc import Mapping
from typing import Any

PREFIX = "cameras."
MAX_CAMERAS = 64
NAME = re.compile(r"(?!ship$|mob$|.*__)[A-Za-z][A-Za-z0-9_]{0,31}")
"""It must do as a part of a topic's name, beside the ship's topics and ours."""
SHIPS_OWN = (
    "console.",
    "ship.",
    "node.",
    "hull.",
    "link.to_ship",
    "inputs.ship_",
    "inputs.button_topic",
    "alerts.standby",
    "alerts.log_file",
    "alerts.video_budget_mb",
    "search.",
    "follower.",
)
CAMERAS_OWN = ("search.min_person_px", "search.height_m", "search.speed_mps", "search.endurance_min")
NEVER_SHARED = ("video.address", "camera.mask")


def is_for_one_camera(name: str) -> bool:
    """Whether a camera may have a value of its own for the setting "section.field"."""
    return name in CAMERAS_OWN or not name.startswith(SHIPS_OWN)


def without_camera(name: str) -> str:
    """The "section.field" of a setting's name, whichever camera it is for."""
    return name.split(".", 2)[-1] if name.startswith(PREFIX) else name


def split_by_camera(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, Any]], list[str]]:
    """The shared values, each camera's own by its name, and a message for each value that has no place."""
    shared: dict[str, Any] = {}
    cameras: dict[str, dict[str, Any]] = {}
    problems = []
    for name, value in values.items():
        camera_id, _, setting = name.removeprefix(PREFIX).partition(".")
        if not name.startswith(PREFIX):
            shared[name] = value
        elif not NAME.fullmatch(camera_id):
            rule = "a letter and then up to 31 letters, digits or single underscores, other than ship and mob"
            problems.append(f"{PREFIX}{camera_id}: a camera's name is {rule}")
        elif camera_id not in cameras and len(cameras) >= MAX_CAMERAS:
            problems.append(f"cameras: the limit is {MAX_CAMERAS}")
        elif is_for_one_camera(setting):
            cameras.setdefault(camera_id, {})[setting] = value
        else:
            cameras.setdefault(camera_id, {})
            problems.append(f"{name}: this is for the whole ship, so give it as {setting}")
    if shared.pop("link.remote", None):
        problems.append(f"link.remote: this is for a named camera, so give it as {PREFIX}NAME.link.remote")
    for name in NEVER_SHARED if cameras else ():
        if shared.pop(name, None):
            problems.append(f"{name}: this is for one camera, so give it as {PREFIX}NAME.{name}")
    # ROS gives no order to rely on, and a replay must number its contacts as the node did.
    return shared, dict(sorted(cameras.items())), list(dict.fromkeys(problems))
