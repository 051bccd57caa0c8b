"""What is remembered of one tracked thing."""

import math
from dataclasses import dataclass, field

from yolo_bev_ros.records import Chip, FloatArray, TrackState
from yolo_bev_ros.tracking.evidence import Evidence, FrameContext
from yolo_bev_ros.tracking.opinion import Opinion
from yolo_bev_ros.tracking.sightings import Sighting

GLINT_LIFE_S, TENTATIVE_LIFE_S, CONFIRMED_LIFE_S, MIN_MISSED_FRAMES = 1.2, 5.0, 10.0, 3
"""How long a track goes on unseen: one with next to no evidence, one with some, and one that has alerted."""
WORTH_WAITING_S = 1.0
FRESH_S = 0.4
BROKEN_AFTER_S = 1.5
NEW_CHIP_AFTER_S = 30.0
MAX_DOUBTFUL_GROWTH = 2.5
FOLLOWED_CONFIDENCE = 0.72
"""Few whitecaps score this, so following those that do costs little."""
CONFIDENCE_SMOOTHING_S = 0.5
SMALLEST_VOUCHED_PX = 14
"""To the verifier, any smaller speck on the water may be a head."""


@dataclass(eq=False, slots=True)
class Track:
    """One thing followed from frame to frame. Only its tracker changes it."""

    id: int
    latest: Sighting
    firm: Sighting
    """The latest sighting that counted in favour; until there is one, the first."""
    box_xyxy: FloatArray
    """Where it is, or should be, in the current frame."""
    first_seen_s: float
    confidence: float
    state: TrackState = TrackState.TENTATIVE
    """The best verdict so far."""
    verdict: TrackState = TrackState.TENTATIVE
    evidence: Evidence = field(default_factory=Evidence)
    opinion: Opinion = field(default_factory=Opinion)
    missed_frames: int = 0
    unseen_s: float = 0.0
    breaks: int = 0
    chip: Chip | None = None
    chip_time_s: float = -math.inf

    @classmethod
    def starting_with(cls, track_id: int, sighting: Sighting, frame: FrameContext) -> "Track":
        track = cls(track_id, sighting, sighting, sighting.box_xyxy, sighting.time_s, sighting.score)
        track.add_sighting(sighting, 0.0, frame._replace(step_s=0.0))
        return track

    @property
    def is_confirmed(self) -> bool:
        return self.state >= TrackState.LASTING

    @property
    def is_firmly_seen(self) -> bool:
        """Whether the current frame holds a sighting that counts in favour."""
        return self.firm is self.latest and not self.missed_frames

    @property
    def is_promising(self) -> bool:
        evidence = self.evidence
        is_lasting = evidence.lasting_s > 0 and (not self.latest.is_foam or self.confidence > FOLLOWED_CONFIDENCE)
        return self.state > TrackState.TENTATIVE or evidence.clear_sightings > 0 or is_lasting

    @property
    def is_settled(self) -> bool:
        """A sure person, seen clearly in the last frame."""
        return self.state is TrackState.CLEAR and not self.missed_frames and self.latest.is_clear

    @property
    def was_a_glint(self) -> bool:
        """Whether the current frame is the first to look for it in vain, after a clear sighting."""
        is_just_missed = self.missed_frames == 1 and self.evidence.frames_since_clear == 1
        return is_just_missed and self.state is TrackState.TENTATIVE and self.evidence.clear_sightings > 0

    @property
    def is_fresh(self) -> bool:
        return not self.missed_frames or self.unseen_s < FRESH_S

    @property
    def longest_doubtful_m(self) -> float:
        """Of a faint box that may continue the track. Where a sure person went under, a faint patch is a wave."""
        if self.state is TrackState.CLEAR:
            return MAX_DOUBTFUL_GROWTH * self.firm.length_m if self.is_fresh else 0.0
        if self.is_fresh:
            return math.inf
        return MAX_DOUBTFUL_GROWTH * self.firm.length_m if self._is_worth_waiting_for else 0.0

    @property
    def has_lapsed(self) -> bool:
        life_s = TENTATIVE_LIFE_S if self._is_worth_waiting_for else GLINT_LIFE_S
        life_s = CONFIRMED_LIFE_S if self.is_confirmed else life_s
        is_missed = self.missed_frames >= MIN_MISSED_FRAMES
        return self.unseen_s > (life_s if is_missed else max(life_s, CONFIRMED_LIFE_S))

    @property
    def is_worth_verifying(self) -> bool:
        """Whether the current frame shows someone who may be a person, has not alerted, and is due to be read."""
        seen = self.latest
        is_due = seen.is_person and not self.missed_frames and seen.time_s >= self.opinion.due_s
        return is_due and not self.is_confirmed and (seen.is_plausible or self.state > TrackState.TENTATIVE)

    @property
    def _is_worth_waiting_for(self) -> bool:
        return self.state > TrackState.TENTATIVE or self.evidence.lasting_s >= WORTH_WAITING_S

    def add_sighting(self, sighting: Sighting, gate_px2: float, frame: FrameContext) -> None:
        """Continues the track. A sighting that may be of a mark in the picture keeps it going, and proves nothing."""
        was_missed = self.missed_frames > 0
        if self.unseen_s > BROKEN_AFTER_S and self.unseen_s > 2.5 * frame.step_s:
            self.breaks += 1
            if sighting.time_s - self.chip_time_s > NEW_CHIP_AFTER_S:
                self.chip_time_s = -math.inf
        if not self.is_fresh:
            self.opinion.ask_again(sighting.time_s)
        if sighting.is_person and not self.is_confirmed:
            self._vouch_for(sighting, frame)
        self.latest, self.box_xyxy, self.missed_frames, self.unseen_s = sighting, sighting.box_xyxy, 0, 0.0
        if sighting.may_be_mark:
            self.verdict = TrackState.TENTATIVE
            return
        self.confidence += (sighting.discounted_score - self.confidence) * min(
            frame.step_s / CONFIDENCE_SMOOTHING_S + 0.1, 0.5
        )
        if sighting.is_person:
            self.evidence.add_sighting(sighting, gate_px2, was_missed, frame)
            self._judge(frame)
        # A whitecap over a sure person who went under is not that person.
        needs_clear = sighting.is_foam and self.state is TrackState.CLEAR
        if sighting.is_clear or (sighting.is_plausible and not needs_clear):
            self.firm = sighting

    def add_miss(self, is_in_picture: bool, frame: FrameContext) -> None:
        """Takes a frame without it. That counts against it only if the camera was looking there."""
        self.missed_frames += 1
        if is_in_picture:
            self.evidence.add_miss(frame)
            self._judge(frame)

    def _vouch_for(self, sighting: Sighting, frame: FrameContext) -> None:
        neutral_score = frame.settings.neutral_score
        weight = self.opinion.weight(neutral_score)
        if weight <= max(sighting.weight, 0.0) or (sighting.is_foam and not self.opinion.is_sure(neutral_score)):
            return
        if sighting.length_m >= SMALLEST_VOUCHED_PX * sighting.metres_per_px:
            sighting.weight, sighting.is_clear, sighting.is_plausible = weight, True, True

    def _judge(self, frame: FrameContext) -> None:
        verdict = self.evidence.verdict(frame)
        if not self.is_confirmed and self.opinion.doubts(self.latest.time_s, frame.settings.neutral_score):
            verdict = min(verdict, TrackState.POSSIBLE)
        self.verdict = verdict
        if verdict > self.state:
            if not self.is_confirmed and not self.missed_frames:
                self.chip_time_s = -math.inf
            self.state = verdict
        elif self.state is TrackState.TENTATIVE and self.evidence.is_unanswered_glimpse(frame):
            self.verdict = TrackState.POSSIBLE
