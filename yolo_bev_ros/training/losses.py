"""What the two networks are trained to get right.

Boxes are [image, box, (middle x, y, width, height)] in square images; class ids are indices, IGNORED or ABSENT.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from yolo_bev_ros.detection.boxes import OBJECT_FIELD
from yolo_bev_ros.detection.pyramid import CELL_PX
from yolo_bev_ros.training.scenes import ABSENT, IGNORED

BOX_WEIGHT, CLASS_WEIGHT = 2.0, 0.5
MAX_ANCHOR_RATIO = 3.5
LOOKOUT_SIDES_PX = (5.0, 72.0)
"""The lookout answers for things of this length. Larger ones are its business in the shrunken copies."""
MISSED_LEAD_WEIGHT = 3.0
POINTING_CELLS = (((0, 0), 0.6), ((1, 0), 0.1), ((-1, 0), 0.1), ((0, 1), 0.1), ((0, -1), 0.1))
"""A cell beside the middle may win the peak, so those too learn to point at it."""


def complete_iou(one: Tensor, other: Tensor) -> Tensor:
    """IoU, less penalties for distance and for shape (Zheng et al. 2020)."""
    (low, high), (other_low, other_high) = (
        (box[..., :2] - box[..., 2:] / 2, box[..., :2] + box[..., 2:] / 2) for box in (one, other)
    )
    shared = (torch.minimum(high, other_high) - torch.maximum(low, other_low)).clamp(min=0).prod(-1)
    iou = shared / (one[..., 2] * one[..., 3] + other[..., 2] * other[..., 3] - shared + 1e-6)
    diagonal2 = (torch.maximum(high, other_high) - torch.minimum(low, other_low)).square().sum(-1) + 1e-6
    aspects = [torch.atan2(box[..., 2] + 1e-4, box[..., 3] + 1e-4) for box in (one, other)]
    shape = (2 / math.pi * (aspects[0] - aspects[1])) ** 2
    shape_weight = (shape / (1 - iou + shape + 1e-6)).detach()
    return iou - (one[..., :2] - other[..., :2]).square().sum(-1) / diagonal2 - shape_weight * shape


def detector_loss(
    levels: Sequence[Tensor],
    strides_px: Sequence[int],
    anchors_px: Tensor,
    boxes: Tensor,
    class_ids: Tensor,
    water_weight: float = 1,
) -> Tensor:
    """`water_weight` is the cost of finding something away from every label, against that of missing a label."""
    parts = [
        _level_loss(*level, boxes, class_ids, water_weight)
        for level in zip(levels, strides_px, anchors_px, strict=True)
    ]
    return torch.stack([loss for loss, _ in parts]).sum() / max(sum(matches for _, matches in parts), len(boxes))


def _level_loss(
    logits: Tensor, stride_px: int, anchors_px: Tensor, boxes: Tensor, class_ids: Tensor, water_weight: float
) -> tuple[Tensor, int]:
    logits, cells = logits.float(), logits.shape[2]
    image, box, anchor, cell_xy = _assign(boxes, class_ids, anchors_px, stride_px, cells)
    picked = logits[image, anchor, cell_xy[:, 1], cell_xy[:, 0]]
    fields = picked[:, :OBJECT_FIELD].sigmoid() * 2
    guess = torch.cat(((fields[:, :2] - 0.5 + cell_xy) * stride_px, fields[:, 2:] ** 2 * anchors_px[anchor]), 1)
    quality = complete_iou(guess, boxes[image, box])
    class_logits = picked[:, OBJECT_FIELD + 1 :]
    is_class = class_ids[image, box, None] == torch.arange(class_logits.shape[1], device=boxes.device)
    class_error = binary_cross_entropy_with_logits(class_logits, is_class.float(), reduction="sum")

    objectness = logits[..., OBJECT_FIELD]
    slots = ((image * len(anchors_px) + anchor) * cells + cell_xy[:, 1]) * cells + cell_xy[:, 0]
    wanted = objectness.new_zeros(objectness.numel()).scatter_reduce(0, slots, quality.detach(), "amax")
    wanted = wanted.view(objectness.shape)
    counted = ~_touched(boxes, class_ids == IGNORED, cells, stride_px)[:, None] | (wanted > 0)
    afloat = _touched(boxes, class_ids >= 0, cells, stride_px)[:, None] | (wanted > 0)
    weights = counted * torch.where(afloat, 1.0, water_weight)
    object_error = binary_cross_entropy_with_logits(objectness, wanted, weights, reduction="sum")
    return BOX_WEIGHT * (1 - quality).sum() + CLASS_WEIGHT * class_error + object_error, len(picked)


def _assign(
    boxes: Tensor, class_ids: Tensor, anchors_px: Tensor, stride_px: int, cells: int
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """As YOLOv5: each anchor that fits, in the box's cell and its two nearest. Image, box, anchor and cell of each."""
    middles = boxes[..., :2] / stride_px
    home = middles.floor()
    towards = torch.where(middles - home < 0.5, -1.0, 1.0)[:, :, None] * torch.eye(2, device=boxes.device)
    near_xy = torch.cat((home[:, :, None], home[:, :, None] + towards), 2).long()
    ratios = boxes[:, :, None, 2:] / anchors_px
    fits = (torch.maximum(ratios, 1 / ratios).amax(-1) < MAX_ANCHOR_RATIO) & (class_ids >= 0)[..., None]
    inside = ((near_xy >= 0) & (near_xy < cells)).all(-1)
    image, box, anchor, near = (fits[..., None] & inside[:, :, None]).nonzero(as_tuple=True)
    return image, box, anchor, near_xy[image, box, near]


def lookout_loss(maps: Tensor, boxes: Tensor, class_ids: Tensor) -> Tensor:
    maps, cells, sides_px = maps.float(), maps.shape[2], boxes[..., 2:].amax(-1)
    answerable = (class_ids >= 0) & (sides_px > LOOKOUT_SIDES_PX[0]) & (sides_px < LOOKOUT_SIDES_PX[1])
    image, box = answerable.nonzero(as_tuple=True)
    middles, log_sides = boxes[image, box, :2] / CELL_PX, (sides_px[image, box, None] / CELL_PX).log()
    home = middles.long().clamp(0, cells - 1)
    wanted = torch.zeros_like(maps[:, 0])
    wanted[image, home[:, 1], home[:, 0]] = 1
    weights = torch.where(wanted > 0, MISSED_LEAD_WEIGHT, ~_touched(boxes, class_ids != ABSENT, cells, CELL_PX) * 1.0)
    error = binary_cross_entropy_with_logits(maps[:, 0], wanted, weights, reduction="sum")
    for step_xy, weight in POINTING_CELLS:
        cell = (home + home.new_tensor(step_xy)).clamp(0, cells - 1)
        truth = torch.cat((middles - cell - 0.5, log_sides), 1)
        error = error + weight * smooth_l1_loss(
            maps[image, 1:, cell[:, 1], cell[:, 0]], truth, reduction="sum", beta=0.1
        )
    return error / max(len(image), len(maps))


def drift_loss(logits: Tensor, earlier_logits: Tensor, object_field: int) -> Tensor:
    """How far answers, [image, cell, field], are from earlier ones. The rest of a cell counts as far as it held
    something."""
    earlier_logits = earlier_logits.float()
    wanted = earlier_logits.sigmoid()
    afloat = wanted[..., object_field, None]
    weights = torch.where(torch.arange(logits.shape[2], device=logits.device) == object_field, 1.0, afloat)
    error, least = (
        binary_cross_entropy_with_logits(each, wanted, weights, reduction="sum")
        for each in (logits.float(), earlier_logits)
    )
    return (error - least) / afloat.sum().clamp(min=len(logits))


def _touched(boxes: Tensor, chosen: Tensor, cells: int, stride_px: int) -> Tensor:
    """[image, row, column]: the cells that a chosen box touches."""
    centres_px = (torch.arange(cells, device=boxes.device) + 0.5) * stride_px
    near = ((centres_px - boxes[..., :2, None]).abs() < (boxes[..., 2:, None] + stride_px) / 2) & chosen[
        ..., None, None
    ]
    return torch.einsum("bmy,bmx->byx", near[:, :, 1].float(), near[:, :, 0].float()) > 0
