"""Finds a recording's topics by type. Names only rule topics out and settle what is not really a choice."""

import posixpath
import re
from collections.abc import Callable, Mapping

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages.attitudes import orientation_of
from yolo_bev_ros.sources.messages.images import is_depth
from yolo_bev_ros.sources.messages.profiles import (
    GENERIC,
    MAVROS_GIMBAL,
    NOT_READ,
    NUMBERS,
    ORIENTATIONS,
    ROLE_TYPES,
    SHIP_ROLES,
    Role,
    Topic,
    camera_folder,
    candidate_profiles,
    configured_name,
    describe_topics,
    is_drivers,
    is_one_of,
    wrong_type,
)
from yolo_bev_ros.sources.messages.sensors import NoReading


def _words(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({'|'.join(words)})(?![a-z])", re.IGNORECASE)


VEHICLE = _words("(?P<ship>ship|ownship|mothership|vessel|boat|usv)", "drone", "uav", "copter")
NOT_A_SENSOR = _words("annotated", "truth", "groundtruth", "datum", "dummy", "target", "home", "setpoint", "origin")
OF_THE_CAMERA = _words("camera", "cam", "gimbal")
NOT_A_VIEW = _words("depth", "compresseddepth", "disparity", "mask")
RELATIVE_ALTITUDE = _words("rel(ative)?_?alt(itude)?")
# What image_proc makes of one camera's pictures, best first.
IMAGE_VERSIONS = ("image", "image_raw", "image_color", "image_rect_color", "image_mono", "image_rect")


def find_topics(
    available: Mapping[str, str], settings: Settings, first_message: Callable[[str], Message], with_image: bool = True
) -> dict[Role, Topic]:
    """`available` gives the type of each topic that has messages. An InputError says what is ambiguous or absent."""
    names: dict[Role, str] = {}
    for role in ROLE_TYPES:
        configured = configured_name(role, settings)
        if configured == NOT_READ or (role == "image" and not with_image):
            continue
        if configured:
            names[role] = _configured(role, configured, available)
            continue
        candidates = _by_driver(role, available, settings) or _by_type(role, available, settings)
        if len(candidates) > 1:
            candidates = _narrowed(role, candidates, names.get("image", ""), first_message)
        if len(candidates) > 1:
            raise InputError(
                f"more than one topic could be the {role.replace('_', ' ')}: {', '.join(candidates)}; "
                f"choose with --set inputs.{role}_topic=NAME"
            )
        if candidates and not (role == "camera_info" and _of_another_camera(candidates[0], names, available)):
            names[role] = candidates[0]
        elif role == "image":
            raise InputError("no image topic (Image or CompressedImage) has messages from a camera")
    return describe_topics(names, available, settings)


def _configured(role: Role, configured: str, available: Mapping[str, str]) -> str:
    """A relative name, as in a namespaced node's parameter file, may lie in any one namespace."""
    wanted = (configured.lstrip("/"), f"{configured.lstrip('/')}/compressed")
    matches = [name for each in wanted for name in available if name.lstrip("/") == each][:1]
    if not matches and not configured.startswith("/"):
        matches = _one_per_camera([name for name in available if is_one_of(name, wanted)])
    if len(matches) != 1:
        raise InputError(f"inputs.{role}_topic: {configured} is {'ambiguous' if matches else 'absent or empty'}")
    if available[matches[0]] not in ROLE_TYPES[role]:
        raise InputError(f"inputs.{role}_topic: {wrong_type(role, matches[0], available[matches[0]])}")
    return matches[0]


def _by_driver(role: Role, available: Mapping[str, str], settings: Settings) -> list[str]:
    usable = [name for name in available if available[name] in ROLE_TYPES[role] and not _is_the_ships(name)]
    for profile in candidate_profiles(settings):
        for relative_name in () if profile is GENERIC else profile.names.get(role, ()):
            if matches := [name for name in usable if is_drivers(name, relative_name)]:
                return matches
    return []


def _by_type(role: Role, available: Mapping[str, str], settings: Settings) -> list[str]:
    named = {configured_name(other, settings) for other in ROLE_TYPES}
    taken = tuple(name.lstrip("/") for name in named if name)
    return [
        name for name, type_name in available.items() if _could_be(role, name, type_name) and not is_one_of(name, taken)
    ]


def _is_the_ships(name: str) -> bool:
    """The last vehicle named counts: /ship/drone/fix is the drone's, and /drone/ship/fix the ship's."""
    vehicles = list(VEHICLE.finditer(name))
    return bool(vehicles and vehicles[-1]["ship"])


def _could_be(role: Role, name: str, type_name: str) -> bool:
    """Bare numbers and vectors say nothing of their meaning, so their type alone is never enough."""
    if NOT_A_SENSOR.search(name) or (role != "image" and (role in SHIP_ROLES) != _is_the_ships(name)):
        return False
    if role == "attitude":
        return type_name == MAVROS_GIMBAL or (type_name in ORIENTATIONS and bool(OF_THE_CAMERA.search(name)))
    if role == "body_attitude":
        return type_name in ORIENTATIONS and not OF_THE_CAMERA.search(name)
    if role == "ship_heading":
        return type_name in NUMBERS and name.endswith("/heading")
    if role == "ship_attitude":
        return type_name in ORIENTATIONS
    if role == "relative_altitude":
        return type_name in NUMBERS and bool(RELATIVE_ALTITUDE.search(name))
    if role == "image" and NOT_A_VIEW.search(name):
        return False
    return type_name in ROLE_TYPES[role] and type_name not in NUMBERS


def _narrowed(role: Role, candidates: list[str], image_name: str, first_message: Callable[[str], Message]) -> list[str]:
    if role == "image":
        views = _one_per_camera([name for name in candidates if not _is_the_ships(name)] or candidates)
        return [name for name in views if len(views) == 1 or not is_depth(first_message(name))] or views
    if role in ("attitude", "body_attitude", "ship_attitude"):
        candidates = [name for name in candidates if _has_orientation(first_message(name))] or candidates[:1]
    shared_path = {name: len(posixpath.commonpath([f"/{name}", f"/{image_name}"])) for name in candidates}
    nearest = [name for name in candidates if shared_path[name] == max(shared_path.values())]
    return [name for name in nearest if name == f"{camera_folder(image_name)}camera_info"] or nearest


def _has_orientation(message: Message) -> bool:
    try:
        return hasattr(message, "vector") or orientation_of(message) is not None
    except NoReading:
        return False


def _one_per_camera(names: list[str]) -> list[str]:
    def camera_and_rank(name: str) -> tuple[str, int, bool]:
        base = name.removesuffix("/compressed")
        version = base.rpartition("/")[2]
        if version in IMAGE_VERSIONS:
            return camera_folder(name), IMAGE_VERSIONS.index(version), base != name
        return base, 0, base != name

    best_last = sorted(names, key=camera_and_rank, reverse=True)
    return sorted({camera_and_rank(name)[0]: name for name in best_last}.values())


def _of_another_camera(info_name: str, names: Mapping[Role, str], available: Mapping[str, str]) -> bool:
    """The only CameraInfo in a bag must not be used if it lies beside some other camera's pictures."""
    folder = camera_folder(info_name)
    if "image" not in names or folder == camera_folder(names["image"]):
        return False
    others = (name for name, type_name in available.items() if type_name in ROLE_TYPES["image"])
    return any(camera_folder(name) == folder and not NOT_A_SENSOR.search(name) for name in others)
