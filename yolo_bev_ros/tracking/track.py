"""What is remembered of one tracked thing, and the evidence that it is a person."""

import math
from dataclasses import dataclass

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.scores import MAX_DOUBT
from yolo_bev_ros.tracking.sightings import Sighting

MAX_STEP_S = 0.5
MIN_CLEAR_SIGHTINGS = 3
TENTATIVE_LIFE_S, ESTABLISHED_LIFE_S, MIN_MISSED_FRAMES = 1.2, 5.0, 3
FRESH_S = 0.4
MAX_DOUBTFUL_GROWTH = 2.5
FOLLOWED_CONFIDENCE = 0.72
"""Few whitecaps score this, so following those that do costs little."""


@dataclass(eq=False, slots=True)
class Track:
    id: int
    first_seen_s: float
    latest: Sighting
    firm: Sighting
    """The latest sighting with a score that counts in favour; until there is one, the first."""
    box_xyxy: FloatArray
    """Where it is, or should be, in the current frame."""
    confidence: float
    evidence_s: float = 0.0
    evidence_since_s: float = 0.0
    lasting_s: float = 0.0
    clear_sightings: int = 0
    missed_frames: int = 0
    established: bool = False
    """It has had enough evidence at some time."""
    convincing: bool = False
    """It has enough evidence now."""
    was_clear: bool = False
    is_firmly_seen: bool = False
    """`firm` is from the current frame."""
    ended: bool = False
    velocity: tuple[float, float, float | None] = (0.0, 0.0, None)
    """East, north and sigma, as in Datum."""
    suppressed_because: str | None = None

    @classmethod
    def starting_with(cls, track_id: int, sighting: Sighting, settings: AlertSettings) -> "Track":
        track = cls(track_id, sighting.time_s, sighting, sighting, sighting.box_xyxy, sighting.score)
        track.weigh(sighting, 0.0, settings)
        return track

    @property
    def is_promising(self) -> bool:
        is_lasting = self.lasting_s > 0 and (not self.latest.is_foam or self.confidence > FOLLOWED_CONFIDENCE)
        return self.established or self.clear_sightings > 0 or is_lasting

    @property
    def is_settled(self) -> bool:
        """A sure person, seen clearly in the last frame."""
        return self.was_clear and self.missed_frames == 0 and self.latest.is_clear

    @property
    def longest_doubtful_m(self) -> float:
        """When a sure person goes under, a large faint patch nearby is a wave, and must not carry the track off."""
        return MAX_DOUBTFUL_GROWTH * self.firm.length_m if self.was_clear else math.inf

    def is_fresh(self, time_s: float) -> bool:
        return self.missed_frames == 0 or time_s - self.latest.time_s < FRESH_S

    def has_lapsed(self, time_s: float) -> bool:
        life_s = ESTABLISHED_LIFE_S if self.established else TENTATIVE_LIFE_S
        unseen_s = time_s - self.latest.time_s
        return self.ended or (unseen_s > life_s and (self.missed_frames >= MIN_MISSED_FRAMES or unseen_s > 4 * life_s))

    def weigh(self, sighting: Sighting | None, step_s: float, settings: AlertSettings) -> None:
        """Evidence is in seconds, so that the frame rate does not decide what alerts.

        A clear person needs a moment. Something faint, or as white as foam, must outlast any whitecap.
        """
        step_s, weight, lasts = _within(step_s, 0.0, MAX_STEP_S), -MAX_DOUBT, False
        needed_s, needed_lasting_s = settings.evidence_s, settings.lasting_s
        self.missed_frames = 0 if sighting else self.missed_frames + 1
        if sighting:
            self.latest, self.box_xyxy = sighting, sighting.box_xyxy
            weight, lasts = sighting.weight, sighting.is_plausible
            self.confidence += (sighting.discounted_score - self.confidence) * _within(
                step_s / MAX_STEP_S + 0.1, 0, 0.5
            )
            if self.evidence_s <= 0:
                self.evidence_since_s = sighting.time_s - self.lasting_s
        # What has looked like debris runs up a debt, so that a splash beside it does not make it a person.
        least_s = -2 * needed_s if sighting and sighting.rival_score else _within(self.evidence_s, -2 * needed_s, 0.0)
        self.evidence_s = _within(self.evidence_s + weight * step_s, least_s, 2 * needed_s)
        self.lasting_s = _within(self.lasting_s + (step_s if lasts else -MAX_DOUBT * step_s), 0.0, 2 * needed_lasting_s)
        self.clear_sightings = self.clear_sightings + (weight >= 0) if self.evidence_s > 0 or weight >= 0 else 0
        is_clear_now = self.evidence_s >= needed_s and self.clear_sightings >= MIN_CLEAR_SIGHTINGS
        self.convincing = is_clear_now or self.lasting_s >= needed_lasting_s
        self.established |= self.convincing
        self.was_clear |= is_clear_now
        self.is_firmly_seen = sighting is not None and self._counts(sighting)
        if self.is_firmly_seen:
            self.firm = self.latest

    def _counts(self, sighting: Sighting) -> bool:
        if not self.established or (sighting.is_foam and self.was_clear):  # a whitecap over someone who went under
            return sighting.is_clear
        return sighting.is_plausible


def _within(value: float, least: float, most: float) -> float:
    """Several times as fast as min and max, which counts in a crowd."""
    return least if value < least else most if value > most else value
