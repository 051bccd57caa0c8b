"""What lies under a data set's folder, listed once."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
VIDEO_SUFFIXES = (".mp4", ".mov")


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def with_suffix(self, *suffixes: str) -> list[str]:
        return [path for path in self._paths if path.lower().endswith(suffixes)]

    @cached_property
    def pictures_by_stem(self) -> dict[str, list[str]]:
        return _by_stem(self.with_suffix(*PICTURE_SUFFIXES))

    @cached_property
    def videos_by_stem(self) -> dict[str, list[str]]:
        return _by_stem(self.with_suffix(*VIDEO_SUFFIXES))

    def folders_to(self, path: str) -> list[str]:
        """Those between the root and the file; none for a file elsewhere."""
        prefix = f"{self.root}{os.sep}"
        return path.removeprefix(prefix).split(os.sep)[:-1] if path.startswith(prefix) else []  # noqa: PTH206

    @cached_property
    def _paths(self) -> list[str]:
        # Strings, because 126,000 Path objects take ten times as long.
        return sorted(self._walk())

    def _walk(self) -> Iterator[str]:
        visited = set()
        for folder, subfolders, names in os.walk(self.root, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
            yield from (f"{folder}{os.sep}{name}" for name in names if not name.startswith("."))


def set_folder_of(folder: Path) -> Path:
    """Annotations are often kept in a folder beside the pictures."""
    return folder.parent if folder.name.lower() == "annotations" else folder


def stem_of(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _by_stem(paths: list[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[stem_of(path)].append(path)
    return dict(found)
