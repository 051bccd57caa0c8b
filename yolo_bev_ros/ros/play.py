"""Publishes a bag's topics, as `ros2 bag play` does."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import rclpy
from rclpy.signals import SignalHandlerOptions

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.player import CLOCK_TOPIC, PLAYER_NAME, Player, Timed
from yolo_bev_ros.ros.transport import prepare_for_large_images
from yolo_bev_ros.ros.wire import check_topic_name
from yolo_bev_ros.sources.bags import Bag

# Played back, a recorded alert would pass for a live one.
OUR_TOPICS = tuple(f"/{output.topic}" for output in Output if not output.topic.startswith("/"))
ROS_OWN_TOPICS = ("/rosout", "/parameter_events")
BETWEEN_LOOPS_S = 0.1


def play_bag(
    bag: Bag, topics: Sequence[str], rate: float, loop: bool, clock: bool, wait_s: float, say: Callable[[str], None]
) -> None:
    names = _chosen(bag, topics, clock, say)
    prepare_for_large_images()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        player = Player(rclpy.create_node(PLAYER_NAME))
        names = list(_advertised(player, bag, names, say))
        if not names:
            raise InputError(f"{bag.path}: nothing to play. It holds:\n{bag.listing()}")
        if clock:
            player.advertise_clock()
        if not player.wait_for_listeners(wait_s):
            say("nobody is listening yet")
        say(f"playing {len(names)} topics")
        for _ in itertools.count() if loop else range(1):
            player.play(_timed(bag, names), rate, clock)
            player.flush(BETWEEN_LOOPS_S)
        player.flush()
    finally:
        rclpy.try_shutdown()


def _chosen(bag: Bag, topics: Sequence[str], clock: bool, say: Callable[[str], None]) -> list[str]:
    if unknown := [name for name in topics if name not in bag.topics]:
        raise InputError(f"{bag.path} has no topic {', '.join(unknown)}. It holds:\n{bag.listing()}")
    if topics:
        return list(topics)
    if ours := [name for name in bag.topics if f"/{name}".endswith(OUR_TOPICS)]:
        say(f"the node's own recorded topics are left out: {', '.join(ours)}")
    left_out = {*ours, *ROS_OWN_TOPICS, *([CLOCK_TOPIC] if clock else [])}
    return [name for name, topic in bag.topics.items() if topic.count and name not in left_out]


def _advertised(player: Player, bag: Bag, names: list[str], say: Callable[[str], None]) -> Iterator[str]:
    for name in names:
        topic = bag.topics[name]
        try:
            check_topic_name(name)
            player.advertise(name, topic.type_name, topic.reliable, topic.latched)
        except InputError as error:
            say(f"{name} is left out: {error}")
        else:
            yield name


def _timed(bag: Bag, names: list[str]) -> Iterator[Timed]:
    return ((raw.topic, raw.time_ns / NANOSECONDS, bytes(raw.data)) for raw in bag.messages(set(names)))
