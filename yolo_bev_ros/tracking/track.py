"""What is remembered of one tracked thing, and the evidence that it is a person."""

from dataclasses import dataclass

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.sightings import Sighting

CLEAR_MARGIN = 0.25
"""A score this far above the neutral one is full evidence."""
MAX_DOUBT = 0.5
"""The most evidence that a second out of sight, or poorly seen, takes away."""
MAX_STEP_S = 0.5
MIN_FIRM_SIGHTINGS = 3
TENTATIVE_LIFE_S, ESTABLISHED_LIFE_S, MIN_MISSED_FRAMES = 1.2, 5.0, 3
FRESH_S = 0.4


@dataclass(eq=False)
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
    firm_sightings: int = 0
    missed_frames: int = 0
    established: bool = False
    """It has had enough evidence at some time."""
    convincing: bool = False
    """It has enough evidence now."""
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
    def is_firmly_seen(self) -> bool:
        """In the current frame."""
        return self.missed_frames == 0 and self.firm is self.latest and self.firm_sightings > 0

    def is_fresh(self, time_s: float) -> bool:
        return self.missed_frames == 0 or time_s - self.latest.time_s < FRESH_S

    def has_lapsed(self, time_s: float) -> bool:
        life_s = ESTABLISHED_LIFE_S if self.established else TENTATIVE_LIFE_S
        unseen_s = time_s - self.latest.time_s
        return self.ended or (unseen_s > life_s and (self.missed_frames >= MIN_MISSED_FRAMES or unseen_s > 4 * life_s))

    def weigh(self, sighting: Sighting | None, step_s: float, settings: AlertSettings) -> None:
        """Evidence is seconds of clear sight, so that the frame rate does not decide what alerts."""
        step_s, weight = min(step_s, MAX_STEP_S), -MAX_DOUBT
        self.missed_frames = 0 if sighting else self.missed_frames + 1
        if sighting:
            weight = min(max((sighting.score - settings.neutral_score) / CLEAR_MARGIN, -MAX_DOUBT), 1.0)
            self.latest, self.box_xyxy = sighting, sighting.box_xyxy
            self.confidence += (sighting.score - self.confidence) * min(step_s / MAX_STEP_S + 0.1, 0.5)
            if self.evidence_s == 0:
                self.evidence_since_s = sighting.time_s
            if weight >= 0:
                self.firm, self.firm_sightings = sighting, self.firm_sightings + 1
        self.evidence_s = min(max(self.evidence_s + weight * step_s, 0.0), 2 * settings.evidence_s)
        if self.evidence_s == 0 and weight < 0:
            self.firm_sightings = 0
        self.convincing = self.evidence_s >= settings.evidence_s and self.firm_sightings >= MIN_FIRM_SIGHTINGS
        self.established |= self.convincing
