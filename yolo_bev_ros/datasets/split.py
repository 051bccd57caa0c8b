"""Which frames are trained on, and which are held out."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.json_files import read_json
from yolo_bev_ros.detection.class_names import plain
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON

SPLIT_FILE = "splits.json"
VALIDATION_SHARE = 0.15


class HeldOut(BaseModel):
    """Names of flights, or patterns with * in them. The content of a splits.json."""

    model_config = ConfigDict(extra="forbid")

    train: list[str] = []
    val: list[str] = []
    test: list[str] = []


@dataclass
class Split:
    train: list[LabelledFrame] = field(default_factory=list)
    val: list[LabelledFrame] = field(default_factory=list)
    test: list[LabelledFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def parts(self) -> dict[str, list[LabelledFrame]]:
        return {"train": self.train, "val": self.val, "test": self.test}


def read_split_files(data_paths: Iterable[Path]) -> HeldOut:
    """The splits.json in or just above each data set, so that a part of a collection keeps to its split."""
    held_out = HeldOut()
    for path in map(Path.resolve, data_paths):
        folder = path if path.is_dir() else path.parent
        for file in filter(Path.is_file, (folder / SPLIT_FILE, folder.parent / SPLIT_FILE)):
            listed = read_json(file, HeldOut, 'of the form {"val": [FLIGHT, ...], "test": [FLIGHT, ...]}')
            held_out.train += listed.train
            held_out.val += listed.val
            held_out.test += listed.test
    return held_out


def split_by_flight(frames: Sequence[LabelledFrame], listed: HeldOut, val_patterns: Sequence[str], seed: int) -> Split:
    """Validation flights are those of the patterns; failing that, those listed; those that lie wholly in the data's
    own validation part; or some drawn by the seed. Test flights stay test flights."""
    flights = by_flight(frames)
    part_of = {flight: _stated_part(flight, own, listed) for flight, own in flights.items()}
    usable = [flight for flight, part in part_of.items() if part != "test"]
    if chosen := _matching(val_patterns, usable) or {flight for flight in usable if _is_among(flight, listed.val)}:
        part_of |= {flight: "val" if flight in chosen else "train" for flight in usable}
    elif not {"train", "val"} <= set(part_of.values()):
        free = {flight: flights[flight] for flight in usable if not _is_among(flight, listed.train)}
        part_of |= dict.fromkeys(usable, "train") | dict.fromkeys(_drawn_for_validation(free, seed), "val")
    split = Split(notes=_check_listed(listed, flights))
    for flight, own in flights.items():
        split.parts[part_of[flight]].extend(own)
    if mixed := sum(len({frame.part for frame in own} - {None}) > 1 for own in flights.values()):
        split.notes.append(f"the data's own split cuts through {mixed} flights, so each is kept whole instead")
    if len(flights) > max(len(frames) / 2, 20):
        split.notes.append("nearly every frame counts as a flight: put each flight in a folder, or the scores flatter")
    if not split.val:
        split.notes.append("too few flights with people to hold one out, so nothing shows whether training helps")
    return split


def split_at_random(frames: Sequence[LabelledFrame], listed: HeldOut, seed: int) -> Split:
    """The paper's 8:1:1. Flights that a splits.json reserves for tests stay out of it."""
    shuffled = [frame for frame in frames if not _is_among(frame.flight, listed.test)]
    random.Random(seed).shuffle(shuffled)
    tenth = round(len(shuffled) / 10)
    notes = _check_listed(listed, by_flight(frames))
    notes.append("a random split puts near-duplicates on both sides, so its scores flatter the model")
    return Split(shuffled[2 * tenth :], shuffled[:tenth], shuffled[tenth : 2 * tenth], notes)


def by_flight(frames: Iterable[LabelledFrame]) -> dict[str, list[LabelledFrame]]:
    flights = defaultdict(list)
    for frame in frames:
        flights[frame.flight].append(frame)
    return dict(sorted(flights.items()))


def count_people(frames: Iterable[LabelledFrame]) -> int:
    return sum(frame.count(PERSON) for frame in frames)


def _is_among(flight: str, patterns: Iterable[str]) -> bool:
    return any(flight == pattern or fnmatchcase(flight, pattern) for pattern in patterns)


def _check_listed(listed: HeldOut, flights: Collection[str]) -> list[str]:
    """A mistyped name would let a held-out flight be trained on. An absent one may be in another part of the data."""
    names = dict.fromkeys(listed.val + listed.test)
    absent = [name for name in names if not any(_is_among(flight, [name]) for flight in flights)]
    unlisted = {plain(flight): flight for flight in flights if not _is_among(flight, [*names, *listed.train])}
    for name in absent:
        if alike := unlisted.get(plain(name)):
            raise InputError(f"{SPLIT_FILE} lists {name!r}, but the flight is called {alike!r}: spell it so")
    return [f"{SPLIT_FILE} lists flights that are not in this data: {', '.join(absent)}"] if absent else []


def _stated_part(flight: str, frames: list[LabelledFrame], listed: HeldOut) -> str:
    for part, patterns in (("test", listed.test), ("val", listed.val), ("train", listed.train)):
        if _is_among(flight, patterns):
            return part
    parts = Counter(frame.part or "train" for frame in frames)
    return "train" if "train" in parts else "test" if "test" in parts else "val"


def _matching(patterns: Sequence[str], flights: list[str]) -> set[str]:
    for pattern in patterns:
        if not any(_is_among(flight, [pattern]) for flight in flights):
            raise InputError(f"--val {pattern}: no such flight outside the test flights; --dry-run lists them")
    return {flight for flight in flights if _is_among(flight, patterns)}


def _drawn_for_validation(flights: dict[str, list[LabelledFrame]], seed: int) -> list[str]:
    """Flights with people, up to about VALIDATION_SHARE of the people; or, if all have more, the smallest."""
    people = {flight: count for flight, own in flights.items() if (count := count_people(own))}
    if len(people) < 2:
        return []
    order = list(people)
    random.Random(seed).shuffle(order)
    chosen, room = [], VALIDATION_SHARE * sum(people.values())
    for flight in order:
        if people[flight] <= room:
            chosen.append(flight)
            room -= people[flight]
    return chosen or [min(order, key=people.__getitem__)]
