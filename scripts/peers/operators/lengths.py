"""Unique and NMS."""

from typing import Any

import numpy as np

from ..families import Array, torch
from ..workloads import Source, normal, uniform
from . import integers, row


def unique(x: Any, return_inverse: bool) -> Any:
    return torch.unique(x, return_inverse=return_inverse)


def boxes_of(count: int) -> Source:
    def draw(rng: np.random.Generator) -> Array:
        return np.sort(rng.uniform(0, 100, (count, 2, 2)), 1).reshape(count, 4).astype(np.float32)
    return draw


def are_apart(some: Any, others: Any, threshold: float) -> Any:
    """The first axis of each holds the corners and the area."""
    sides = (torch.minimum(some[2:4], others[2:4]) - torch.maximum(some[:2], others[:2])).clamp_(min=0)
    overlap = sides[0] * sides[1]
    return overlap / (some[4] + others[4] - overlap + 1e-6) <= threshold


def nms(boxes: Any, scores: Any, iou_threshold: float) -> Any:
    """By blocks: each is settled by a table of its own pairs, and then thins out all that follow."""
    order = scores.argsort(descending=True, stable=True)
    corners = boxes[order].double().T
    rest, kept = torch.cat([corners, (corners[2:] - corners[:2]).prod(0, keepdim=True)]), []
    while len(order):
        block = rest[:, :64]
        apart = are_apart(block[:, :, None], block[:, None], iou_threshold).numpy() | np.tri(block.shape[1], dtype=bool)
        stays = np.ones(len(apart), bool)
        for index, others in enumerate(apart):
            if stays[index]:
                stays &= others
        kept.append(order[:64][stays])
        left = are_apart(block[:, stays, None], rest[:, None, 64:], iou_threshold).all(0)
        order, rest = order[64:][left], rest[:, 64:][:, left]
    return torch.cat(kept)


WORKLOADS = [
    row("unique-small", "Unique", {"x": normal(3001)}, {"return_inverse": True}, unique),
    row("unique-large", "Unique", {"x": normal(2048, 1024)}, {"return_inverse": True}, unique),
    row("unique-half-large", "Unique", {"x": normal(2048, 1024, dtype="float16")}, {"return_inverse": False}, unique),
    row("unique-bytes-large", "Unique", {"x": integers(4096, 2048, hi=255, dtype="uint8")}, {"return_inverse": True},
        unique),
    row("unique-wide-large", "Unique", {"x": integers(2048, 1024, hi=2**62)}, {"return_inverse": False}, unique),
    row("nms-small", "NMS", {"boxes": boxes_of(150), "scores": uniform(150)}, {"iou_threshold": 0.4}, nms),
    row("nms-large", "NMS", {"boxes": boxes_of(4096), "scores": uniform(4096)}, {"iou_threshold": 0.7}, nms),
]
