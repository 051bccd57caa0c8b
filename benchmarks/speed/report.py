"""Figures as Markdown tables, and the targets that they meet or miss."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

Row = dict[str, object]


@dataclass
class Timing:
    frames_per_second: float
    times_ms: Sequence[float]
    cpu_ms: float
    """For each frame, over all threads."""
    peak_mb: float | None = None
    start_s: float | None = None

    @classmethod
    def of(
        cls, times_ms: Sequence[float], all_cpu_ms: float, peak_mb: float | None = None, start_s: float | None = None
    ) -> "Timing":
        """Of frames that are done one after the other."""
        return cls(1000 / float(np.mean(times_ms)), times_ms, all_cpu_ms / len(times_ms), peak_mb, start_s)

    @classmethod
    def between(cls, clocks_s: Sequence[Sequence[float]], peak_mb: float, launched_s: float) -> "Timing":
        """From the wall clock and the CPU clock, as read at the end of each frame."""
        times_ms, cpu_ms = 1000 * np.diff(clocks_s, axis=0).T
        return cls.of(times_ms, cpu_ms.sum(), peak_mb, clocks_s[0][0] - launched_s)

    def percentile_ms(self, percent: float) -> float:
        return float(np.percentile(self.times_ms, percent)) if len(self.times_ms) else float("nan")

    def cells(self, unit: str = "frame") -> Row:
        cells = {
            f"{unit.capitalize()}s timed": len(self.times_ms),
            f"{unit.capitalize()}s/s": self.frames_per_second,
            "Median ms": self.percentile_ms(50),
            "99% ms": self.percentile_ms(99),
            f"CPU ms/{unit}": self.cpu_ms,
            "Peak MB": self.peak_mb,
            "Start s": self.start_s,
        }
        return {name: value for name, value in cells.items() if value is not None}


@dataclass
class Report:
    """One door's."""

    rows: list[Row] = field(default_factory=list)
    targets: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print("  " + ", ".join(f"{name}: {shown(value)}" for name, value in row.items()), file=sys.stderr)

    def note(self, text: str) -> None:
        self.notes += [text] * (text not in self.notes)

    def target(self, wanted: str, case: object, measured: float, met: bool) -> None:
        self.targets.append({"Target": wanted, "Case": case, "Measured": measured, "": "met" if met else "**missed**"})


def table(rows: Sequence[Row]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([shown(row.get(name, "")) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
    return str(value)
