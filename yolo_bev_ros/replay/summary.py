"""How a replay went. No alert means an empty sea only if the watch could see, so its troubles are counted."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from yolo_bev_ros.evaluation.health_summary import HealthSummary
from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.outputs.exports import Track
from yolo_bev_ros.records import PERSON, Alert, Attitude, Fix, Frame, Record, RelativeAltitude
from yolo_bev_ros.watch.health import NO_FRAMES_AFTER_S


@dataclass
class Summary:
    recording: str
    topics: dict[str, str]
    frames: int = 0
    duration_s: float = 0.0
    """Of the pictures, without the gaps between them."""
    interrupted: bool = False
    alerts: list[Alert] = field(default_factory=list)
    possible_contacts: list[Alert] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    troubles: HealthSummary = field(default_factory=HealthSummary)
    _last_s: float | None = None
    _unseen_before_s: float = 0.0
    _unseen_after_s: float = 0.0
    _gaps_s: list[float] = field(default_factory=list)

    def noting_telemetry(self, records: Iterable[Record]) -> Iterator[Record]:
        """Passes the records on. The drone's telemetry shows how long it flew before and after its pictures."""
        since_s, has_frames = None, False
        for record in records:
            if isinstance(record, Frame):
                since_s, self._unseen_after_s, has_frames = None, 0.0, True
            elif isinstance(record, Fix | Attitude | RelativeAltitude):
                since_s = record.time_s if since_s is None else since_s
                if has_frames:
                    self._unseen_after_s = record.time_s - since_s
                else:
                    self._unseen_before_s = record.time_s - since_s
            yield record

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
            f"TEST {'MOB' if alert.state.has_sounded else 'possible contact'} {alert.id}, "
            f"first seen {iso_time(alert.first_seen_s)}: "
            + (_place(*alert.position.lat_lon, alert.position.ellipse_95[0]) if alert.position else "no position")
            + (f"; may be {' or '.join(alert.may_be)}" if alert.may_be else "")
            for alert in (*self.alerts, *self.possible_contacts)
        ]
        unalerted = (
            track for track in self.tracks if track.kind == PERSON and not track.alert_id and track.state != "possible"
        )
        return lines + [f"person {track.id}, {track.state}: {_place(*track.points[-1][1:])}" for track in unalerted]

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.notes)
        if self.interrupted:
            warnings.append(f"stopped early: the results are those of the first {self.frames} frames")
        if gaps_s := [gap_s for gap_s in self._gaps_s if gap_s > 0]:
            warnings.append(f"camera: no frames for {sum(gaps_s):.0f} s in all; the longest gap is {max(gaps_s):.0f} s")
        for unseen_s, part in ((self._unseen_before_s, "first"), (self._unseen_after_s, "last")):
            if unseen_s > NO_FRAMES_AFTER_S and not self.interrupted:
                warnings.append(f"camera: no frames in the {part} {unseen_s:.0f} s of the recording")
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
            "possible_contacts": len(self.possible_contacts),
            "warnings": self.warnings,
        }
        return json.dumps(values, indent=2) + "\n"


def _place(latitude_deg: float, longitude_deg: float, error_95_m: float | None) -> str:
    return f"{latitude_deg:.6f}, {longitude_deg:.6f}, within {error_95_m:.0f} m (95%)"
