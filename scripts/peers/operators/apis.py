"""aclnn APIs that are more than one kernel."""

from ..families import torch
from ..workloads import Workload, normal
from . import integers, row


def rows(size: str, *shape: int) -> list[Workload]:
    x, whole = normal(*shape), integers(*shape, lo=1, hi=99, dtype="int32")
    return [
        row(f"api-add-{size}", "aclnnAdd", {"self": x, "other": whole}, {"alpha": 2},
            lambda self, other, alpha: torch.add(self, other, alpha=alpha)),
        row(f"api-divs-{size}", "aclnnDivs", {"self": whole}, {"other": 3}, lambda self, other: self / other),
        row(f"api-softmax-{size}", "aclnnSoftmax", {"self": x}, {"dim": -1}, lambda self, dim: self.softmax(dim)),
    ]


WORKLOADS = rows("small", 7, 429) + rows("large", 2048, 2048)
