"""How far someone afloat moves within moments. Drift over minutes is in the search package."""

WANDER_M2PS = 0.3
"""Waves and swimming, as a random walk."""
BODY_M, UNSEEN_SWIMMING_MPS, MOST_SWUM_M = 1.5, 0.3, 1.5
MOST_VIEW_CHANGE_M = 1.5
"""The most that a change in the line of sight adds to the reach."""
UNMEASURED_DIVE_S = 4.0
"""The longest gap that is bridged while the pose is partly assumed."""


def reach_m(unseen_s: float, noise_m: float) -> float:
    """How far from the expected place someone who was unseen for a moment comes up. Further off is someone else."""
    return BODY_M + min(UNSEEN_SWIMMING_MPS * unseen_s, MOST_SWUM_M) + 2 * noise_m
