"""The folder of one run: what it was started with, its latest checkpoint, its curves and its results."""

import csv
import hashlib
import io
import json
import os
import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from yolo_bev_ros.datasets.split import Split, by_flight
from yolo_bev_ros.detection.model_file import SUFFIX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.training.curves import Row, curves_page
from yolo_bev_ros.training.recipe import Recipe

UNFINISHED = ".partial"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model_file = path / f"model{SUFFIX}"
        self.curves_file = path / "curves.html"
        self._description, self._checkpoint = path / "run.json", path / "checkpoint.pt"

    def claim(self, description: dict[str, Any]) -> None:
        """A new folder, or one that this same run left behind. Nothing else is ever written over."""
        if self._description.exists():
            try:
                earlier = dict(json.loads(self._description.read_text("utf-8")))
            except (ValueError, TypeError):
                earlier = {}
            if differing := [name for name, value in description.items() if earlier.get(name) != value]:
                raise InputError(
                    f"{self.path} holds a run with other {', '.join(differing)}: repeat its command to resume it, "
                    "or choose another --out (with --from to build on it)"
                )
        elif self.path.exists() and any(each.suffix != UNFINISHED for each in self.path.iterdir()):
            raise InputError(f"{self.path}: the folder is not empty; choose a new one")
        self.path.mkdir(parents=True, exist_ok=True)
        self.write_json(self._description.name, description)

    def read_checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint.exists():
            return None
        try:
            return torch.load(self._checkpoint, "cpu", weights_only=True)
        except (RuntimeError, EOFError, pickle.UnpicklingError):
            raise InputError(f"{self._checkpoint}: damaged; delete it to start the run again") from None

    def write_checkpoint(self, state: dict[str, Any]) -> None:
        content = io.BytesIO()
        torch.save(state, content)
        self._write(self._checkpoint.name, content.getvalue())

    def write_curves(self, rows: Sequence[Row]) -> None:
        table = io.StringIO()
        writer = csv.DictWriter(table, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
        self._write("curves.csv", table.getvalue().encode())
        self._write(self.curves_file.name, curves_page(self.path.name, rows).encode())

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        self._write(name, (json.dumps(content, indent=2) + "\n").encode())

    def _write(self, name: str, content: bytes) -> None:
        """A kill or a power cut leaves the earlier file whole."""
        unfinished = self.path / f"{name}{UNFINISHED}"
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self.path / name)


def describe_run(
    recipe: Recipe, split: Split, class_names: Sequence[str], start: Sequence[nn.Module]
) -> dict[str, Any]:
    """Paths are no part of it, so that the data may move between a kill and a resumption."""
    labels, weights = hashlib.sha256(), hashlib.sha256()
    for frame in split.train:
        labels.update(repr((frame.flight, frame.boxes)).encode())
    for network in () if recipe.scratch else start:
        for tensor in network.state_dict().values():
            weights.update(tensor.cpu().numpy().tobytes())
    return {
        **recipe.model_dump(mode="json"),
        "classes": list(class_names),
        "flights": {part: list(by_flight(frames)) for part, frames in split.parts.items()},
        "labels": labels.hexdigest()[:16],
        "starting_weights": weights.hexdigest()[:16],
    }
