"""MISB ST 0601 metadata, from a stream of bytes that may be cut anywhere."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from yolo_bev_ros.geo.rotations import euler_from_rotation, rotation_from_euler
from yolo_bev_ros.sources.video.sample import Sample, plausible_date_s

KEY = bytes.fromhex("060e2b34020b01010e01030101000000")
OLDER_KEY = bytes.fromhex("060e2b34020101010e01010201010000")
MAX_PACKET_BYTES = 65_536
HOLD_S = 30.0
"""A sender may leave out for this long a value that has not changed."""
TIME_TAG = 2


class Item(NamedTuple):
    """An integer mapped linearly onto low..high; signed where that range is symmetric."""

    name: str
    size: int
    low: float
    high: float


ITEMS = {
    5: Item("heading", 2, 0, 360),
    6: Item("platform_pitch", 2, -20, 20),
    7: Item("platform_roll", 2, -50, 50),
    13: Item("latitude", 4, -90, 90),
    14: Item("longitude", 4, -180, 180),
    15: Item("sea_level", 2, -900, 19_000),
    16: Item("horizontal_fov", 2, 0, 180),
    18: Item("azimuth", 4, 0, 360),
    19: Item("elevation", 4, -180, 180),
    20: Item("sensor_roll", 4, 0, 360),
    75: Item("ellipsoid", 2, -900, 19_000),
    90: Item("full_pitch", 4, -90, 90),
    91: Item("full_roll", 4, -90, 90),
}
EXTENDED_HEIGHT_TAG = 104
POSITION_NAMES = {"latitude", "longitude"}
ANGLE_NAMES = {ITEMS[tag].name for tag in (5, 6, 7, 18, 19, 20, 90, 91)}

Values = dict[str, float | None]
"""None is the standard's "error" or "unknown"; an item that was never sent has no key."""


class KlvReader:
    """Reads one data stream."""

    def __init__(self, verify_checksums: bool = True) -> None:
        self._verify_checksums = verify_checksums
        self._pending = b""
        self._held: dict[str, tuple[float, float | None]] = {}
        self.packets = 0
        self._damaged = 0
        self._older_set_seen = False

    def feed(self, data: bytes) -> list[Sample]:
        return [self._sample(items) for items in self._split(data)]

    @property
    def problem(self) -> str | None:
        if self._damaged:
            total = self._damaged + self.packets
            return f"{self._damaged} of {total} KLV packets have a wrong checksum or length (see video.klv_checksums)"
        if self._older_set_seen and not self.packets:
            return "its KLV is the older EG 0104 universal set; only MISB ST 0601 is read"
        return None

    def _split(self, data: bytes) -> Iterator[dict[int, bytes]]:
        data = self._pending + data
        self._older_set_seen = self._older_set_seen or OLDER_KEY in data
        cursor = 0
        while (start := data.find(KEY, cursor)) >= 0:
            length, body = _ber_length(data, start + len(KEY))
            end = body + length
            # A key inside a packet is the next packet: bytes were lost, or the length is damaged.
            cut_short = length > MAX_PACKET_BYTES or data.find(KEY, start + 1, end) >= 0
            if end > len(data) and not cut_short:
                self._pending = data[start:]
                return
            intact = not cut_short and (
                not self._verify_checksums or checksum(data[start : end - 2]) == data[end - 2 : end]
            )
            if intact and (items := _items(data[body:end])) is not None:
                self.packets += 1
                cursor = end
                yield items
            else:
                self._damaged += 1
                cursor = start + 1
        self._pending = data[max(cursor, len(data) - len(KEY) + 1) :]

    def _sample(self, items: dict[int, bytes]) -> Sample:
        date_s = int.from_bytes(items.get(TIME_TAG, b"")[:8], "big") / 1e6
        sent = {ITEMS[tag].name: _value(ITEMS[tag], raw) for tag, raw in items.items() if tag in ITEMS}
        if EXTENDED_HEIGHT_TAG in items:
            sent["ellipsoid"] = _extended_height_m(items[EXTENDED_HEIGHT_TAG])
        self._held.update({name: (date_s, value) for name, value in sent.items()})
        values = {name: value for name, (sent_s, value) in self._held.items() if abs(date_s - sent_s) <= HOLD_S}
        sample = Sample(
            date_s=plausible_date_s(date_s),
            heading_deg=sent.get("heading"),
            horizontal_fov_deg=values.get("horizontal_fov") or None,
        )
        if POSITION_NAMES & sent.keys():
            sample = _with_position(sample, values)
        return _with_attitude(sample, values) if ANGLE_NAMES & sent.keys() else sample


def checksum(data: bytes) -> bytes:
    return (((sum(data[::2]) << 8) + sum(data[1::2])) & 0xFFFF).to_bytes(2, "big")


def _ber_length(data: bytes, at: int) -> tuple[int, int]:
    """A length, and where the value starts; that lies past the end if the data stops short."""
    if at >= len(data):
        return 0, at + 1
    if data[at] < 0x80:
        return data[at], at + 1
    value_at = at + 1 + (data[at] & 0x7F)
    return int.from_bytes(data[at + 1 : value_at], "big"), value_at


def _items(body: bytes) -> dict[int, bytes] | None:
    items, at = {}, 0
    while at < len(body):
        tag_at = at
        while at < len(body) - 1 and body[at] & 0x80:
            at += 1
        length, value_at = _ber_length(body, at + 1)
        if at == tag_at:  # No tag of more than one byte is of use here.
            items[body[at]] = body[value_at : value_at + length]
        at = value_at + length
    return items if at == len(body) else None


def _value(item: Item, raw: bytes) -> float | None:
    if len(raw) != item.size:
        return None
    bits = 8 * item.size
    if item.low == -item.high:
        number = int.from_bytes(raw, "big", signed=True)
        return None if number == -(2 ** (bits - 1)) else number * item.high / (2 ** (bits - 1) - 1)
    number = int.from_bytes(raw, "big")
    if item.low < 0 and number == 0:
        return None  # An altitude left at zero bits would read as 900 m under the sea.
    return item.low + number * (item.high - item.low) / (2**bits - 1)


def _extended_height_m(raw: bytes) -> float | None:
    """ST 1201's IMAPB for -900 to 40,000 m, in 1 to 8 bytes. A set top bit marks NaN and the like."""
    if not 1 <= len(raw) <= 8 or raw[0] & 0x80 or not any(raw):
        return None
    steps_per_m = 2.0 ** (8 * len(raw) - 17)
    return (int.from_bytes(raw, "big") + math.floor(-900 * steps_per_m)) / steps_per_m


def _with_position(sample: Sample, values: Values) -> Sample:
    sample = replace(sample, latitude_deg=values.get("latitude"), longitude_deg=values.get("longitude"))
    if values.get("sea_level") is not None:
        return replace(sample, altitude_m=values["sea_level"], datum="sea_level")
    if values.get("ellipsoid") is not None:
        return replace(sample, altitude_m=values["ellipsoid"], datum="ellipsoid")
    return sample


def _with_attitude(sample: Sample, values: Values) -> Sample:
    """The sensor's angles are relative to the airframe. A tilt that is never sent is level; one in error is unknown."""
    heading, azimuth, elevation = values.get("heading"), values.get("azimuth"), values.get("elevation")
    pitch, roll = _platform_tilt(values, "pitch"), _platform_tilt(values, "roll")
    sensor_roll = values.get("sensor_roll", 0.0)
    if azimuth is None or elevation is None or sensor_roll is None or pitch is None or roll is None:
        return sample
    rotation = rotation_from_euler(heading or 0.0, pitch, roll) @ rotation_from_euler(azimuth, elevation, sensor_roll)
    yaw_deg, pitch_deg, roll_deg = euler_from_rotation(rotation)
    return replace(sample, yaw_deg=None if heading is None else yaw_deg % 360, pitch_deg=pitch_deg, roll_deg=roll_deg)


def _platform_tilt(values: Values, axis: str) -> float | None:
    known = [values[name] for name in (f"full_{axis}", f"platform_{axis}") if name in values]
    return next((angle for angle in known if angle is not None), None) if known else 0.0
