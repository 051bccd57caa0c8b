"""What is measured: the sizes, encodings and seas, and those that a run takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

SIZES_PX = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
ENCODINGS = {"raw": "raw", "jpeg": "JPEG", "h264": "H.264"}
SEAS = {"few": "8 people", "empty": "empty sea", "glitter": "heavy glitter", "crowd": "50 people"}
GPU_RUNTIMES = ("gpu", "cuda", "tensorrt")


@dataclass(frozen=True)
class Case:
    size: str = "1080p"
    encoding: str = "jpeg"
    sea: str = "few"
    fps: int = 30

    def __str__(self) -> str:
        return f"{self.size} at {self.fps}, {ENCODINGS[self.encoding]}, {SEAS[self.sea]}"


BASE = Case()
ONE_FACTOR_AT_A_TIME = (
    BASE,
    Case("720p"),
    Case("4K", fps=25),
    *(replace(BASE, encoding=encoding) for encoding in ENCODINGS if encoding != BASE.encoding),
    *(replace(BASE, sea=sea) for sea in SEAS if sea != BASE.sea),
)


@dataclass(frozen=True)
class Options:
    sizes: Sequence[str]
    encodings: Sequence[str]
    seas: Sequence[str]
    fps: Sequence[int]
    full: bool
    seconds: float
    every: int
    runtime: str
    peers: bool
    sahi_python: Path | None
    foreign: Path | None

    @property
    def on_gpu(self) -> bool:
        return self.runtime in GPU_RUNTIMES

    def cases(self, default: Sequence[Case] = ONE_FACTOR_AT_A_TIME, fast_too: bool = False) -> list[Case]:
        """The grid of what was chosen, with the other factors at the base case or, in a full run, at every value."""
        if not (self.full or self.sizes or self.encodings or self.seas or self.fps):
            return list(default)
        grid = product(
            self.sizes or (SIZES_PX if self.full else [BASE.size]),
            self.encodings or (ENCODINGS if self.full else [BASE.encoding]),
            self.seas or (SEAS if self.full else [BASE.sea]),
        )
        rates = {"4K": [25], "1080p": [30, 60] if self.full and fast_too else [30], "720p": [30]}
        return [Case(size, encoding, sea, fps) for size, encoding, sea in grid for fps in self.fps or rates[size]]
