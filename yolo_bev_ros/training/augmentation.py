"""Other seas, weathers and cameras for a batch of windows: RGB in 0..1, [image, 3, row, column], on any device."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

EMPTY_PATCHES = 3


def onto_other_water(images: Tensor, water: Tensor, boxes: Tensor, present: Tensor) -> Tensor:
    """Moves the boxes to another sea, and some empty patches too, so that a patch alone means nothing."""
    count, side_px, device = len(images), images.shape[-1], images.device
    spots = torch.rand(count, EMPTY_PATCHES, 4, device=device)
    patches = torch.cat((boxes, torch.cat((side_px * spots[..., :2], 8 * 6 ** spots[..., 2:]), -1)), 1)
    used = torch.cat((present, torch.rand(count, EMPTY_PATCHES, device=device) < 0.6), 1)
    offsets_px = (torch.arange(side_px, device=device) + 0.5 - patches[..., :2, None]).abs()
    reaches_px = patches[..., 2:, None] / 2
    fade_px = 0.7 * reaches_px.amin(2, keepdim=True) + 2
    ramps = (1 - (offsets_px - 0.8 * reaches_px) / fade_px).clamp(0, 1) * used[..., None, None]
    mask = torch.einsum("bmy,bmx->byx", ramps[:, :, 1], ramps[:, :, 0]).clamp(0, 1)[:, None]
    old, new = (each[:, :, ::8, ::8].flatten(2).median(-1).values[..., None, None] for each in (images, water))
    watery = _likeness(images, old, _log_uniform(images, 0.02, 0.15))
    return water.lerp(images + (new - old) * watery, mask)


def in_any_conditions(images: Tensor) -> Tensor:
    """Random weather, through a random camera."""
    # Colour arithmetic is faster plane by plane, and convolution pixel by pixel.
    return through_camera(in_weather(images.contiguous())).contiguous(memory_format=torch.channels_last)


def in_weather(images: Tensor) -> Tensor:
    """Other colours of water and clothing, cloud shadow, haze and dusk."""
    images = _sometimes(0.6, _tint_water, images)
    images = _sometimes(0.3, _yellow_clothes, images)
    images = _sometimes(0.06, lambda some: some.flip(1), images)
    saturation = _log_uniform(images, 0.55, 1.6) * (_uniform(images, 0, 1) > 0.04)
    images = _grey(images).lerp(images, saturation)
    images = images.mean((2, 3), keepdim=True).lerp(images, _log_uniform(images, 0.65, 1.5))
    images *= _log_uniform(images, 0.88, 1.14, 3) * _log_uniform(images, 0.65, 1.45)
    images *= 1 + 0.08 * _clouds(images)
    images = _sometimes(0.2, _haze, images)
    dusk = _uniform(images, 0, 1) < 0.15
    gamma = torch.where(dusk, _uniform(images, 1.3, 2.8), _log_uniform(images, 0.8, 1.25))
    return images.clamp_(1e-4, 1).log_().mul_(gamma).exp_()


def through_camera(images: Tensor) -> Tensor:
    """Blur or sharpening, a coarser sensor, smeared colour, noise and rounding to bytes."""
    images = _sometimes(0.6, lambda some: some.lerp(_softened(some), _uniform(some, -1, 1)), images)
    images = _sometimes(0.12, lambda some: _coarsened(_softened(some), 2), images)
    images = _sometimes(0.2, lambda some: _grey(some) + _coarsened(some - _grey(some), 4), images)
    images = _sometimes(0.4, lambda some: some + torch.randn_like(some) * _log_uniform(some, 0.002, 0.025), images)
    return images.clamp_(0, 1).mul_(255).round_().div_(255)


def _sometimes(share: float, change: Callable[[Tensor], Tensor], images: Tensor) -> Tensor:
    """In place, and at the cost of the chosen images only."""
    if chosen := (torch.rand(len(images)) < share).nonzero().flatten().tolist():
        images[chosen] = change(images[chosen])
    return images


def _uniform(images: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return torch.rand(len(images), channels, 1, 1, device=images.device) * (high - low) + low


def _log_uniform(images: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return _uniform(images, math.log(low), math.log(high), channels).exp()


def _grey(images: Tensor) -> Tensor:
    return images.mean(1, keepdim=True)


def _likeness(images: Tensor, colour: Tensor, tolerance: Tensor | float) -> Tensor:
    return (-(images - colour).square().sum(1, keepdim=True) / tolerance).exp()


def _watery(images: Tensor) -> Tensor:
    return _likeness(images, images.mean((2, 3), keepdim=True), 0.06)


def _tint_water(images: Tensor) -> Tensor:
    return images + _watery(images) * _uniform(images, -0.1, 0.1, 3)


def _yellow_clothes(images: Tensor) -> Tensor:
    red, green, blue = images.split(1, 1)
    return torch.cat((red, green.lerp(red, _uniform(images, -0.5, 0.95) * (1 - _watery(images))), blue), 1)


def _clouds(images: Tensor) -> Tensor:
    cells = torch.randn(len(images), 1, 3, 3, device=images.device)
    return functional.interpolate(cells, images.shape[2:], mode="bilinear")


def _haze(images: Tensor) -> Tensor:
    veil = (_uniform(images, 0, 0.7) + 0.05 * _clouds(images)).clamp(0, 0.8)
    return images.lerp(_uniform(images, 0.55, 0.95), veil)


def _softened(images: Tensor) -> Tensor:
    padded = functional.pad(images, (1, 1, 1, 1), "replicate")
    rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9


def _coarsened(images: Tensor, factor: int) -> Tensor:
    return functional.interpolate(functional.avg_pool2d(images, factor), images.shape[2:], mode="bilinear")
