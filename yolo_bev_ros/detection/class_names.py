"""What other people's class names mean in ours, for their models and their data sets alike."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON

CLASS_NAMES = (PERSON, "boat", "surfboard", "lifebuoy", "wood", "buoy")
IGNORE = "ignore"
SYNONYMS = {
    PERSON: ("swimmer", "floater", "swimmerwithlifejacket", "personinwater", "people", "human", "manoverboard"),
    "boat": ("jetski",),
    "lifebuoy": ("lifesavingappliances", "lifering", "lifejacket"),
    IGNORE: ("ignored", "ignoredregions", "swimmeronboat", "floateronboat", "persononboat"),
}
"""What SeaDronesSee and others call our classes, in lower case and without spaces. Closest first."""


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def usual_meanings(class_names: Iterable[str]) -> dict[str, str]:
    """From plain names to those of the given classes that they mean."""
    class_names = tuple(class_names)
    meanings = {synonym: name for name in class_names for synonym in SYNONYMS.get(name, ())}
    return meanings | {plain(name): name for name in class_names}


class ClassMap:
    """From text such as "swimmer=person, kayak=boat, bird=ignore"."""

    def __init__(self, text: str) -> None:
        self._pairs = {}
        for entry in filter(str.strip, re.split("[,;]", text)):
            theirs, _, ours = (word.strip() for word in entry.rpartition("="))
            if not theirs or not ours:
                raise InputError(f"class map: expected THEIRS=OURS, such as swimmer=person, not {entry.strip()!r}")
            self._pairs[theirs] = ours

    def meanings(self, their_names: Sequence[str], our_names: Sequence[str] = CLASS_NAMES) -> dict[str, str]:
        """For each of their names: one of ours, IGNORE, or the name itself if it is something else."""
        known = usual_meanings((*our_names, IGNORE))
        if unknown := [name for name in self._pairs if plain(name) not in map(plain, their_names)]:
            raise InputError(f"class map: there is no class {unknown[0]!r}, only {', '.join(their_names)}")
        stated = {plain(theirs): known.get(plain(ours), ours) for theirs, ours in self._pairs.items()}
        return {name: stated.get(plain(name)) or known.setdefault(plain(name), name) for name in their_names}
