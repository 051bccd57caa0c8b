"""Chooses live topics. Only names count: on a ship's network, the one NavSatFix in sight may well be the ship's."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages.profiles import (
    GENERIC,
    NOT_READ,
    PROFILES,
    ROLE_TYPES,
    Role,
    Topic,
    camera_folder,
    candidate_profiles,
    configured_name,
    describe_topics,
    short_type,
    wrong_type,
)


@dataclass(frozen=True)
class TopicChoice:
    topics: dict[Role, Topic]
    missing: dict[Role, str]
    """A sentence for each role that has no topic yet."""
    required: frozenset[Role]
    """The image, the fix, and whatever the user named."""


def choose_topics(
    available: Mapping[str, str],
    settings: Settings,
    namespace: str = "/",
    resolve: Callable[[str], str] | None = None,
    silent: Collection[str] = (),
) -> TopicChoice:
    """`available` gives the type of each absolute name; `resolve` makes a name absolute, as a node's remapping does.

    Drivers advertise topics on which they never send, so one that is `silent` is taken only if all the others are too.
    """
    absolute = resolve or (lambda name: posixpath.join("/", namespace, name))
    roles = [role for role in ROLE_TYPES if configured_name(role, settings) != NOT_READ]
    if settings.video.address and "image" in roles:
        roles.remove("image")
    expected = {**GENERIC.names, **PROFILES.get(settings.inputs.autopilot, GENERIC).names}
    names: dict[Role, str] = {}
    missing: dict[Role, str] = {}
    for role in roles:
        wanted = [absolute(name) for name in _wanted_names(role, settings, names.get("image"))]
        if role == "image":
            wanted = [name + transport for name in wanted for transport in ("", "/compressed")]
        present = [name for name in wanted if name in available]
        if fitting := [name for name in present if available[name] in ROLE_TYPES[role]]:
            names[role] = min(fitting, key=lambda name: name in silent)
        elif present:
            missing[role] = wrong_type(role, present[0], available[present[0]])
        elif shown := configured_name(role, settings) or expected.get(role, ("",))[0]:
            missing[role] = f"waiting for {absolute(shown)} ({short_type(ROLE_TYPES[role][0])})"
    required = frozenset(role for role in roles if role in ("image", "fix") or configured_name(role, settings))
    return TopicChoice(describe_topics(names, available, settings), missing, required)


def _wanted_names(role: Role, settings: Settings, image_name: str | None) -> list[str]:
    if configured := configured_name(role, settings):
        return [configured]
    beside_image = [f"{camera_folder(image_name)}camera_info"] if role == "camera_info" and image_name else []
    return beside_image + [name for profile in candidate_profiles(settings) for name in profile.names.get(role, ())]
