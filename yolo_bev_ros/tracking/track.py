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
MIN_CLEAR_SIGHTINGS = 3
FAINT_MARGIN, EXPLAINED_MARGIN = 0.15, 0.05
"""A score this far below the neutral one still counts towards lasting; less, where foam or a float explains it."""
RIVAL_DISCOUNT, SURE_RIVAL_SCORE = 0.2, 0.8
TENTATIVE_LIFE_S, ESTABLISHED_LIFE_S, MIN_MISSED_FRAMES = 1.2, 5.0, 3
FRESH_S = 0.4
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
        step_s, weight, lasts = min(step_s, MAX_STEP_S), -MAX_DOUBT, False
        self.missed_frames = 0 if sighting else self.missed_frames + 1
        if sighting:
            self.latest, self.box_xyxy = sighting, sighting.box_xyxy
            self.confidence += (_discounted(sighting) - self.confidence) * min(step_s / MAX_STEP_S + 0.1, 0.5)
            lasts = _is_plausible(sighting, settings)
            if not sighting.is_foam:
                weight = min(max((_discounted(sighting) - settings.neutral_score) / CLEAR_MARGIN, -MAX_DOUBT), 1.0)
            if self.evidence_s <= 0:
                self.evidence_since_s = sighting.time_s - self.lasting_s
        # What has looked like debris runs up a debt, so that a splash beside it does not make it a person.
        least_s = -2 * settings.evidence_s if sighting and sighting.rival_score else min(self.evidence_s, 0.0)
        self.evidence_s = min(max(self.evidence_s + weight * step_s, least_s), 2 * settings.evidence_s)
        lasting_s = self.lasting_s + (step_s if lasts else -MAX_DOUBT * step_s)
        self.lasting_s = min(max(lasting_s, 0.0), 2 * settings.lasting_s)
        self.clear_sightings = self.clear_sightings + (weight >= 0) if self.evidence_s > 0 or weight >= 0 else 0
        is_clear_now = self.evidence_s >= settings.evidence_s and self.clear_sightings >= MIN_CLEAR_SIGHTINGS
        self.convincing = is_clear_now or self.lasting_s >= settings.lasting_s
        self.established |= self.convincing
        self.was_clear |= is_clear_now
        self.is_firmly_seen = sighting is not None and self._counts(sighting, settings)
        if self.is_firmly_seen:
            self.firm = self.latest

    def _counts(self, sighting: Sighting, settings: AlertSettings) -> bool:
        if not self.established or (sighting.is_foam and self.was_clear):  # a whitecap over someone who went under
            return is_clear(sighting, settings)
        return _is_plausible(sighting, settings)


def is_clear(sighting: Sighting, settings: AlertSettings) -> bool:
    return _discounted(sighting) >= settings.neutral_score and not sighting.is_foam


def _discounted(sighting: Sighting) -> float:
    """Whoever holds a lifebuoy scores higher as a person than an empty one does, so a limited discount parts them."""
    return sighting.score - min(max(sighting.rival_score - sighting.score + RIVAL_DISCOUNT, 0.0), RIVAL_DISCOUNT)


def _is_plausible(sighting: Sighting, settings: AlertSettings) -> bool:
    """Only what the model is unsure of gets the wider margin: someone upright in a lifejacket looks like a buoy."""
    if sighting.is_foam or sighting.rival_score >= SURE_RIVAL_SCORE:
        return _discounted(sighting) >= settings.neutral_score - EXPLAINED_MARGIN
    return sighting.score >= settings.neutral_score - FAINT_MARGIN
