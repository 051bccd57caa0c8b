"""Rounding a convolution's weights to few bits, so that its output changes as little as possible."""

import torch
from torch import Tensor

LARGEST_WEIGHT = 63
"""Seven bits, not eight: without VNNI a CPU adds two byte products in 16 bits, which larger weights can overflow."""
DAMPING = 1e-4
COLUMNS_AT_ONCE = 128


def round_weights(weights: Tensor, input_moments: Tensor | None, damping: float = DAMPING) -> tuple[Tensor, Tensor]:
    """Whole numbers, [output, input], and each output's scale, for weights of that shape.

    Given the second moments of the inputs, each rounding error is made up for by the weights not yet rounded
    (the method of GPTQ, Frantar et al. 2022). The sea is a large constant plus faint detail, so plain rounding
    leaks enough of the constant into a colour-difference filter to drown a swimmer.
    """
    remaining = weights.double().clone()
    scales = (remaining.abs().amax(1) / LARGEST_WEIGHT).clamp(min=1e-12)
    if input_moments is None:
        return (remaining / scales[:, None]).round(), scales
    damped = input_moments.double() + torch.eye(len(input_moments)) * (damping * input_moments.diag().mean() + 1e-12)
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True)
    whole = torch.empty_like(remaining)
    errors = torch.empty_like(remaining)
    for first in range(0, remaining.shape[1], COLUMNS_AT_ONCE):
        end = min(first + COLUMNS_AT_ONCE, remaining.shape[1])
        for i in range(first, end):
            whole[:, i] = (remaining[:, i] / scales).round().clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            errors[:, i] = (remaining[:, i] - whole[:, i] * scales) / spread[i, i]
            remaining[:, i:end] -= torch.outer(errors[:, i], spread[i, i:end])
        remaining[:, end:] -= errors[:, first:end] @ spread[first:end, end:]
    return whole, scales
