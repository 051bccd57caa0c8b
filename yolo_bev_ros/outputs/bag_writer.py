"""Writes a ROS 2 bag, with the message definitions in it so that Foxglove needs no package of ours."""

import re
from fractions import Fraction
from pathlib import Path

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS, Message, serialize, typestore

UNLIMITED = QosTime(0, 0)


class BagWriter:
    """A context manager. The folder must be new. Even after an error or Ctrl-C, what was written is a whole bag."""

    def __init__(self, folder: Path) -> None:
        if folder.exists():
            raise InputError(f"{folder} already exists; a bag is never overwritten")
        # Version 9 writes QoS in a form that Humble and Iron cannot read.
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Connection] = {}
        self._writer.open()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def write(self, topic: str, time_s: float, message: Message, latched: bool = False) -> None:
        """`message` is of a type in message_types.typestore(); `time_s` is when it counts as received."""
        name = f"/{topic.lstrip('/')}"
        if name not in self._connections:
            type_name = message.__msgtype__
            self._connections[name] = self._writer.add_connection(
                name,
                type_name,
                msgdef=_definition(type_name),
                rihs01=typestore().hash_rihs01(type_name),
                offered_qos_profiles=[_qos(latched)],
            )
        time_ns = round(Fraction(max(time_s, 0.0)) * NANOSECONDS)  # a float product would lose the last digits
        self._writer.write(self._connections[name], time_ns, serialize(message))


def _definition(type_name: str) -> str:
    """rosbags leaves text constants bare, and then cannot read one that starts like a number or with "false"."""
    text, _ = typestore().generate_msgdef(type_name, ros_version=2)
    return re.sub(r"^(string \w+=)(\w+)$", r'\1"\2"', text, flags=re.MULTILINE)


def _qos(latched: bool) -> Qos:
    return Qos(
        history=QosHistory.KEEP_LAST,
        depth=10,
        reliability=QosReliability.RELIABLE,
        durability=QosDurability.TRANSIENT_LOCAL if latched else QosDurability.VOLATILE,
        deadline=UNLIMITED,
        lifespan=UNLIMITED,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=UNLIMITED,
        avoid_ros_namespace_conventions=False,
    )
