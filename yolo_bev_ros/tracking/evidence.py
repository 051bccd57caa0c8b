"""Adds up one track's sightings into a judgement of whether it is a person."""

from dataclasses import dataclass
from typing import NamedTuple

from yolo_bev_ros.records import TrackState
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.scores import MAX_DOUBT
from yolo_bev_ros.tracking.sightings import Sighting

MIN_CLEAR_SIGHTINGS = 3
MOST_CLEAR_STEP_S, MOST_LASTING_STEP_S = 0.15, 1.0
"""What one frame can add. A frame says nothing of the time before it, however long that was."""
WHITECAP_MARGIN, MOST_LASTING_RATIO = 1.6, 1.8
"""Where whitecaps last long, two in a row would pass for a person, so a person must outlast them by this margin."""
FEW_FRAMES_S = 0.4
"""With frames further apart than this, a run of luck is likelier, and a person must last longer in proportion."""
DIVE_DOUBT = 0.25
"""What a second under water takes from a track's time of lasting."""
POSSIBLE_CLEAR_RATIO, POSSIBLE_LASTING_RATIO = 0.5, 0.7
"""Of the evidence that alerts."""
ALERTS_BY_CHANCE_PER_H, POSSIBLES_BY_CHANCE_PER_H = 0.005, 8.0
MOST_CHANCE_RATIO = 0.2
"""Each clear sighting makes chance at least this much less likely, so that no sea is too busy for an alert."""
DISPROVING_FRAMES = 3
ROUNDING_S = 1e-4


class FrameContext(NamedTuple):
    """What all tracks share in one frame."""

    settings: AlertSettings
    step_s: float
    """Since the frame before, but not much longer than is usual for this camera: a stall is no evidence."""
    glints_per_h: float
    glints_per_px2: float
    """In one frame."""
    whitecap_s: float
    """About the longest that anything has lately lasted and then come to nothing."""


@dataclass(slots=True)
class Evidence:
    """A clear person needs a moment. Something faint, or as white as foam, must outlast any whitecap."""

    clear_s: float = 0.0
    in_favour_s: float = 0.0
    """All that clear sightings have added, with nothing taken off for the doubtful ones between them."""
    lasting_s: float = 0.0
    most_lasting_s: float = 0.0
    clear_sightings: int = 0
    chance_ratio: float = 1.0
    """The share of glints that would be followed, by chance, by clear sightings like those of this track."""
    frames_since_clear: int = 0
    has_strong_sighting: bool = False

    def add_sighting(self, sighting: Sighting, gate_px2: float, was_missed: bool, frame: FrameContext) -> None:
        """`gate_px2` is the area in which any box would have been taken for this track."""
        needed_s, step_s = frame.settings.evidence_s, frame.step_s
        # Looking like debris takes the evidence below zero, so that one splash beside it does not make it a person.
        least_s = -2 * needed_s if sighting.rival_score else _within(self.clear_s, -2 * needed_s, 0.0)
        gain_s = sighting.weight * (step_s if step_s < MOST_CLEAR_STEP_S else MOST_CLEAR_STEP_S)
        self.clear_s = _within(self.clear_s + gain_s, least_s, 2 * needed_s)
        self.in_favour_s += gain_s if gain_s > 0 and not sighting.rival_score else 0.0
        step_s = step_s if step_s < MOST_LASTING_STEP_S else MOST_LASTING_STEP_S
        # It has lasted through this step only if it was there at both ends; scattered glints never are.
        gain_s = (0.0 if was_missed else step_s) if sighting.is_plausible else -MAX_DOUBT * step_s
        self.lasting_s = _within(self.lasting_s + gain_s, 0.0, 2 * frame.settings.lasting_s)
        if self.lasting_s > self.most_lasting_s:
            self.most_lasting_s = self.lasting_s
        if not sighting.is_clear:
            self._note_unclear_frame()
            return
        if self.clear_sightings:
            glints_in_gate = frame.glints_per_px2 * gate_px2 * (self.frames_since_clear + 1)
            self.chance_ratio *= glints_in_gate if glints_in_gate < MOST_CHANCE_RATIO else MOST_CHANCE_RATIO
        self.clear_sightings, self.frames_since_clear = self.clear_sightings + 1, 0
        self.has_strong_sighting |= sighting.weight >= 1

    def add_miss(self, frame: FrameContext) -> None:
        """For a frame in which it should have been seen."""
        if self.clear_s > 0:
            self.clear_s = max(self.clear_s - MAX_DOUBT * min(frame.step_s, MOST_CLEAR_STEP_S), 0.0)
        self.lasting_s = max(self.lasting_s - DIVE_DOUBT * min(frame.step_s, MOST_LASTING_STEP_S), 0.0)
        self._note_unclear_frame()

    def verdict(self, frame: FrameContext) -> TrackState:
        """What the evidence amounts to now."""
        settings, by_chance_per_h = frame.settings, frame.glints_per_h * self.chance_ratio
        is_enough = self.clear_s + ROUNDING_S >= settings.evidence_s and self.clear_sightings >= MIN_CLEAR_SIGHTINGS
        if is_enough and by_chance_per_h < ALERTS_BY_CHANCE_PER_H:
            return TrackState.CLEAR
        needed_s = max(WHITECAP_MARGIN * frame.whitecap_s, settings.lasting_s) * max(frame.step_s / FEW_FRAMES_S, 1.0)
        needed_s = min(needed_s, MOST_LASTING_RATIO * settings.lasting_s)
        if self.lasting_s + ROUNDING_S >= needed_s:
            return TrackState.LASTING
        is_part_way = max(self.clear_s, self.in_favour_s) + ROUNDING_S >= POSSIBLE_CLEAR_RATIO * settings.evidence_s
        if is_part_way and by_chance_per_h < POSSIBLES_BY_CHANCE_PER_H:
            return TrackState.POSSIBLE
        is_lasting = self.lasting_s >= POSSIBLE_LASTING_RATIO * settings.lasting_s
        return TrackState.POSSIBLE if is_lasting else TrackState.TENTATIVE

    def is_unanswered_glimpse(self, frame: FrameContext) -> bool:
        """A strong sighting on a quiet sea, which later frames have had no chance to confirm or disprove."""
        return (
            self.has_strong_sighting
            and self.frames_since_clear < DISPROVING_FRAMES
            and frame.glints_per_h * self.chance_ratio < POSSIBLES_BY_CHANCE_PER_H
        )

    def _note_unclear_frame(self) -> None:
        self.frames_since_clear += 1
        if self.clear_s <= 0 and self.frames_since_clear >= DISPROVING_FRAMES:
            self.clear_sightings, self.chance_ratio, self.has_strong_sighting = 0, 1.0, False


def _within(value: float, least: float, most: float) -> float:
    """Several times as fast as min and max, which counts in a crowd."""
    return least if value < least else most if value > most else value
