import torch


def nms(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    """Greedy non-maximum suppression in float64: the indices of the boxes kept, by descending score."""
    x1, y1, x2, y2 = boxes.double().unbind(dim=1)
    areas = (x2 - x1) * (y2 - y1)
    order = scores.argsort(descending=True, stable=True)
    keep = []
    while order.numel() > 0:
        best, rest = order[0].item(), order[1:]
        keep.append(best)
        width = (torch.minimum(x2[best], x2[rest]) - torch.maximum(x1[best], x1[rest])).clamp(min=0)
        height = (torch.minimum(y2[best], y2[rest]) - torch.maximum(y1[best], y1[rest])).clamp(min=0)
        overlap = width * height
        order = rest[overlap / (areas[best] + areas[rest] - overlap + 1e-6) <= iou_threshold]
    keep_indices = torch.tensor(keep, dtype=torch.long, device=boxes.device)
    return keep_indices
