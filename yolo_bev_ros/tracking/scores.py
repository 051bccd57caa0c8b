"""What each box's score says about its being a person."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray

CLEAR_MARGIN = 0.25
"""A score this far above the neutral one is full evidence."""
MAX_DOUBT = 0.5
"""The most evidence that a second out of sight, or poorly seen, takes away."""
FAINT_MARGIN, EXPLAINED_MARGIN = 0.15, 0.05
"""A score this far below the neutral one still counts towards lasting; less, where foam or a float explains it."""
RIVAL_DISCOUNT, SURE_RIVAL_SCORE = 0.2, 0.8


class Verdicts(NamedTuple):
    discounted_scores: FloatArray
    """Less the doubt from another class in the same box."""
    weights: FloatArray
    """Seconds of evidence for each second seen like this."""
    is_clear: NDArray[np.bool_]
    is_plausible: NDArray[np.bool_]
    """Whether it counts towards lasting."""


def judge(scores: FloatArray, rival_scores: FloatArray, is_foam: NDArray[np.bool_], neutral_score: float) -> Verdicts:
    # Whoever holds a lifebuoy scores higher as a person than an empty one does, so a limited discount parts them.
    discounted = scores - np.minimum(np.maximum(rival_scores - scores + RIVAL_DISCOUNT, 0.0), RIVAL_DISCOUNT)
    above_neutral = discounted - neutral_score
    weights = np.where(is_foam, -MAX_DOUBT, np.minimum(np.maximum(above_neutral / CLEAR_MARGIN, -MAX_DOUBT), 1.0))
    # Only what the model is unsure of gets the wider margin: someone upright in a lifejacket looks like a buoy.
    is_plausible = np.where(
        is_foam | (rival_scores >= SURE_RIVAL_SCORE),
        discounted >= neutral_score - EXPLAINED_MARGIN,
        scores >= neutral_score - FAINT_MARGIN,
    )
    return Verdicts(discounted, weights, weights >= 0, is_plausible)
