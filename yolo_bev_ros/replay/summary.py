"""How a replay went. No alert means an empty sea only if the watch could see, so its troubles are counted."""

import json
from dataclasses import dataclass, field

from yolo_bev_ros.evaluation.health_summary import HealthSummary
from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.outputs.exports import Track
from yolo_bev_ros.records import PERSON, Alert
from yolo_bev_ros.watch.clock import NO_FRAMES_AFTER_S


@dataclass
class Summary:
    recording: str
    topics: dict[str, str]
    frames: int = 0
    duration_s: float = 0.0
    """Of the pictures, without the gaps between them."""
    interrupted: bool = False
    alerts: list[Alert] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    troubles: HealthSummary = field(default_factory=HealthSummary)
    _last_s: float | None = None
    _gaps_s: list[float] = field(default_factory=list)

    def add_frame(self, time_s: float) -> None:
        step_s = 0.0 if self._last_s is None else time_s - self._last_s
        if abs(step_s) > NO_FRAMES_AFTER_S:
            self._gaps_s.append(step_s)
        else:
            self.duration_s += step_s
        self.frames, self._last_s = self.frames + 1, time_s

    @property
    def model_failed(self) -> bool:
        return "model" in self.troubles

    @property
    def findings(self) -> list[str]:
        """A line for each alert, and for each person who was seen but raised none."""
        lines = [
            f"TEST MOB {alert.id}, first seen {iso_time(alert.first_seen_s)}: "
            + (_place(*alert.position.lat_lon, alert.position.ellipse_95[0]) if alert.position else "no position")
            for alert in self.alerts
        ]
        unalerted = (track for track in self.tracks if track.kind == PERSON and not track.alert_id)
        return lines + [f"person {track.id}, {track.state}: {_place(*track.points[-1][1:])}" for track in unalerted]

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.notes)
        if self.interrupted:
            warnings.append(f"stopped early: the results are those of the first {self.frames} frames")
        if gaps_s := [gap_s for gap_s in self._gaps_s if gap_s > 0]:
            warnings.append(f"camera: no frames for {sum(gaps_s):.0f} s in all; the longest gap is {max(gaps_s):.0f} s")
        if any(gap_s < 0 for gap_s in self._gaps_s):
            warnings.append("camera: the stamps jump back in time, as when a bag is played in a loop")
        return warnings + self.troubles.lines()

    def as_json(self) -> str:
        """With no wall-clock time and no path, so that two replays give the same bytes."""
        values = {
            "test": True,
            "recording": self.recording,
            "topics": self.topics,
            "frames": self.frames,
            "duration_s": round(self.duration_s, 3),
            "alerts": len(self.alerts),
            "warnings": self.warnings,
        }
        return json.dumps(values, indent=2) + "\n"


def _place(latitude_deg: float, longitude_deg: float, error_95_m: float | None) -> str:
    return f"{latitude_deg:.6f}, {longitude_deg:.6f}, within {error_95_m:.0f} m (95%)"
