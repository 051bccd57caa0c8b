"""What the verifier has made of one track so far, and when it should look again."""

import math
from dataclasses import dataclass

from yolo_bev_ros.tracking.scores import CLEAR_MARGIN, FAINT_MARGIN

FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.1, 3.2
REMEMBERED_READINGS = 4
LEAST_VOUCHING_MARGIN, FULL_VOUCHING_MARGIN = 0.05, 0.15
"""How far above the neutral score a mean begins to be evidence, and is full evidence."""
SURE_READINGS = 2
LAPSES_AFTER_S = 5.0
"""How long past due a doubt still holds. A verifier that has failed, or cannot keep up, must not hold anyone back."""


@dataclass(slots=True)
class Opinion:
    """A running mean of the track's verified scores. The pause between readings doubles while they agree."""

    score: float = 0.0
    readings: int = 0
    due_s: float = -math.inf
    _pause_s: float = FIRST_PAUSE_S

    def add(self, score: float, time_s: float, neutral_score: float) -> None:
        """Takes the verified score of a sighting."""
        agrees = self.readings > 0 and (score >= neutral_score) == (self.score >= neutral_score)
        self.readings += 1
        self.score += (score - self.score) / min(self.readings, REMEMBERED_READINGS)
        self._pause_s = min(2 * self._pause_s, LONGEST_PAUSE_S) if agrees else FIRST_PAUSE_S
        self.due_s = time_s + self._pause_s

    def ask_again(self, time_s: float) -> None:
        """For a track that was out of sight: what has come up may be something else."""
        if self.readings:
            self.due_s = time_s

    def doubts(self, time_s: float, neutral_score: float) -> bool:
        """Whether the track should stay a possible contact, however much other evidence it has."""
        # The verifier fails to recognise some real people, so only a score that is not even faint holds anyone back.
        return self.score < neutral_score - FAINT_MARGIN and time_s < self.due_s + LAPSES_AFTER_S

    def weight(self, neutral_score: float) -> float:
        """The seconds of evidence that it vouches for in each second, however faint the track's sightings are."""
        margin = self.score - neutral_score - LEAST_VOUCHING_MARGIN
        return min(max(margin / (FULL_VOUCHING_MARGIN - LEAST_VOUCHING_MARGIN), 0.0), 1.0)

    def is_sure(self, neutral_score: float) -> bool:
        """Whether it may vouch even for what holds nothing but water and white."""
        return self.readings >= SURE_READINGS and self.score >= neutral_score + CLEAR_MARGIN
