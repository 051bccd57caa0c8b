"""Subscribes to whichever of the wanted topics are published, each with the QoS of its publishers."""

import posixpath
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rosbags.serde import SerdeError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.ros.player import PLAYER_NAMES
from yolo_bev_ros.ros.transport import lost_images_advice
from yolo_bev_ros.ros.wire import decode, qos, subscribe, subscribe_in_batches
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages import ROLE_TYPES, Role, Topic, TopicChoice, choose_topics, how_to_start

SILENT_AFTER_S = 3.0
# Every message is taken at once and only the newest image is kept, so a queue adds no lag.
QUEUE_DEPTH = 10
# But DDS keeps the memory of the longest queue that it has had, so large images get a short one.
LARGE_MESSAGE_BYTES, LARGE_QUEUE_DEPTH = 4 << 20, 2
MOST_SUGGESTIONS = 3
SELDOM_SENT = ("camera_info", "home_altitude", "ship_fix")


@dataclass(frozen=True)
class _Wanted:
    topic: Topic
    reliable: bool
    latched: bool
    depth: int


@dataclass
class _Feed:
    wanted: _Wanted
    subscription: Any
    heard_s: float
    was_heard: bool = False

    @property
    def is_silent(self) -> bool:
        return time.monotonic() - self.heard_s >= SILENT_AFTER_S

    @property
    def is_only_advertised(self) -> bool:
        """One that has sent and stopped is a fault. The next topic might be the ship's, so it must not stand in."""
        return self.is_silent and not self.was_heard


class Inputs:
    """The node's subscriptions. For each role it reads the best topic that sends."""

    def __init__(
        self, node: Node, on_message: Callable[[Topic, Message], None], faults: FaultLog, log: Log, folder: str = ""
    ) -> None:
        """Relative names lie under `folder`."""
        self._resolve: Callable[[str], str] = lambda name: node.resolve_topic_name(posixpath.join(folder, name))
        self._node, self._on_message, self._faults, self._log = node, on_message, faults, log
        self._feeds: dict[tuple[Role, str], _Feed] = {}
        self._large_topics: set[str] = set()
        self._unreadable: set[str] = set()
        self.from_a_player = False

    def refresh(self, settings: Settings) -> Check:
        """Follows the graph as publishers come and go, and says what is still awaited."""
        available, self.from_a_player = self._published_topics(), False
        silent = self._unreadable | {name for (_, name), feed in self._feeds.items() if feed.is_only_advertised}
        choice = choose_topics(available, settings, resolve=self._resolve, silent=silent)
        self._drop_unwanted(choice, available)
        problems = [self._awaited(role, choice, available) for role in choice.missing if role in choice.required]
        for topic in choice.topics.values():
            try:
                self._follow(topic)
            except InputError as error:
                self._unreadable.add(topic.name)
                problems.append(f"{topic.name}: {error}")
        problems += [text for feed in self._feeds.values() for text in _silence(feed, choice)]
        return _check(choice, problems)

    def _drop_unwanted(self, choice: TopicChoice, available: dict[str, str]) -> None:
        """A silent topic is kept in case it starts, and so is one that has no publisher and nothing in its place."""
        for (role, name), feed in list(self._feeds.items()):
            chosen, may_start = choice.topics.get(role), feed.is_only_advertised and name in available
            if not (chosen.name == name or may_start if chosen else role in choice.missing):
                self._node.destroy_subscription(self._feeds.pop((role, name)).subscription)

    def _published_topics(self) -> dict[str, str]:
        names_and_types = self._node.get_topic_names_and_types()
        return {
            name: types[0] if len(types) == 1 else self._publishers_type(name)
            for name, types in names_and_types
            if self._node.count_publishers(name)
        }

    def _publishers_type(self, name: str) -> str:
        """Subscribers, our own too, may know the topic under another type."""
        return next((info.topic_type for info in self._node.get_publishers_info_by_topic(name)), "")

    def _follow(self, topic: Topic) -> None:
        publishers = self._node.get_publishers_info_by_topic(topic.name)
        offers = [info.qos_profile for info in publishers if info.topic_type == topic.type_name]
        # Best effort hears every publisher, but loses any image that overflows a buffer on its way.
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        depth = LARGE_QUEUE_DEPTH if topic.name in self._large_topics else QUEUE_DEPTH
        key = topic.role, topic.name
        wanted, feed = _Wanted(topic, reliable, latched, depth), self._feeds.get(key)
        if topic.role == "image":
            self.from_a_player = {info.node_name.startswith(PLAYER_NAMES) for info in publishers} == {True}
        if feed and feed.wanted == wanted:
            return
        if feed:  # First, since DDS allows a process one type for each topic.
            self._node.destroy_subscription(self._feeds.pop(key).subscription)
        profile = qos(reliable, latched, depth)
        listen = subscribe if topic.role == "image" else subscribe_in_batches
        subscription = listen(self._node, topic.name, topic.type_name, profile, partial(self._receive, topic))
        self._feeds[key] = _Feed(wanted, subscription, time.monotonic())
        self._log.info(f"{topic.role}: {topic.name} ({'reliable' if reliable else 'best effort'})")

    def _receive(self, topic: Topic, cdr: bytes) -> None:
        with self._faults.guard(topic.name):
            if feed := self._feeds.get((topic.role, topic.name)):
                feed.heard_s, feed.was_heard = time.monotonic(), True
            if len(cdr) > LARGE_MESSAGE_BYTES:
                self._large_topics.add(topic.name)
            try:
                message = decode(cdr, topic.type_name)
            except SerdeError as error:
                raise InputError(str(error)) from error
            self._on_message(topic, message)

    def _awaited(self, role: Role, choice: TopicChoice, available: dict[str, str]) -> str:
        taken = {topic.name for topic in choice.topics.values()}
        others = [
            name
            for name, type_name in sorted(available.items())
            if type_name in ROLE_TYPES[role] and name not in taken and "/mob/" not in name
        ]
        hint = f" (inputs.{role}_topic could name {', '.join(others[:MOST_SUGGESTIONS])})" if others else ""
        return choice.missing[role] + hint


def _silence(feed: _Feed, choice: TopicChoice) -> list[str]:
    topic = feed.wanted.topic
    if feed.wanted.latched or topic.role in SELDOM_SENT or not feed.is_silent:
        return []
    if topic.role not in choice.required:
        return [f"{topic.name} has stopped"] if feed.was_heard else []
    if choice.topics.get(topic.role) != topic:
        return []
    advice = [] if feed.was_heard else how_to_start(topic)
    if topic.role == "image" and not feed.wanted.reliable:
        advice.append(f"if it is sending, {lost_images_advice()}")
    return ["; ".join([f"{topic.name} has a publisher, but nothing arrives", *advice])]


def _check(choice: TopicChoice, problems: list[str]) -> Check:
    values: dict[str, str] = {role: topic.name for role, topic in choice.topics.items()}
    values.update(choice.missing.items())
    if problems:
        blind = "image" in choice.missing
        return Check("inputs", Level.ERROR if blind else Level.WARN, "; ".join(problems), values)
    optional = "; optional: " + ", ".join(choice.missing.values()) if choice.missing else ""
    return Check("inputs", Level.OK, f"every required topic is there{optional}", values)
