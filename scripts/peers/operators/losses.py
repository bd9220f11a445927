"""The vendor's losses, gathers, scatters, quantisers, list operators and matrix products."""

from typing import Any, Callable

from ..families import torch
from ..workloads import Source, Workload, normal, uniform
from . import Peer, integers, row


def positional(function: Callable[..., Any]) -> Peer:
    """Takes the inputs and then the attributes, in the order of the row."""
    return lambda **given: function(*given.values())


def adder(size: str, rows: list[Workload]) -> Callable[..., None]:
    def add(op: str, inputs: dict[str, Any], peer: Callable[..., Any], **attrs: Any) -> None:
        rows.append(row(f"nn-{op}-{size}", op, inputs, attrs, positional(peer)))

    return add


def entropy(x: Any, target: Any) -> Any:
    logs = x.log_softmax(1)
    return torch.nn.functional.nll_loss(logs, target), logs


def entropy_grad(grad: Any, logs: Any, target: Any) -> Any:
    return logs.exp().scatter_(1, target[:, None], -1, reduce="add").mul_(grad / len(logs))


def with_logits(x: Any, labels: Any) -> Any:
    logs = x.log_softmax(1)
    return -(labels * logs).sum(1), logs.exp_().sub_(labels)


def with_classes(x: Any, labels: Any) -> Any:
    logs = x.log_softmax(1)
    return -logs.gather(1, labels[:, None]), logs.exp_().scatter_(1, labels[:, None], -1, reduce="add")


def losses(add: Callable[..., None], n: int, c: int) -> None:
    x, target, column = normal(n, c), integers(n, hi=c - 1), uniform(n, lo=1, hi=2)
    add("ir.CrossEntropyLoss", dict(input=x, target=target), entropy)
    add("CrossEntropyLossGrad", dict(grad_loss=normal(1), log_prob=x, target=target), entropy_grad)
    add("NLLLoss", dict(x=x, target=target), lambda x, t: torch.nn.functional.nll_loss(x, t))
    add("SoftmaxCrossEntropyWithLogits", dict(features=x, labels=x), with_logits)
    add("SparseSoftmaxCrossEntropyWithLogits", dict(features=x, labels=target), with_classes)
    add("FusedCrossEntropyLossWithMaxSum",
        dict(logits_max=column, sum_exp_logits=column, predicted_logits=column, vocab_parallel_logits=x),
        lambda peak, total, chosen, x: (total.log() - chosen, (x - peak[:, None]).exp_().div_(total[:, None])))
    add("MseLoss", dict(predict=x, label=x), lambda x, y: torch.nn.functional.mse_loss(x, y))
    add("MseLossGrad", dict(predict=x, label=x, dout=normal(1)),
        lambda x, y, dout: torch.ops.aten.mse_loss_backward(dout, x, y, 1))


def shuffled(count: int) -> Source:
    return lambda rng: rng.permutation(count)[:, None]


def by_index(add: Callable[..., None], n: int, c: int) -> None:
    x, rows, places = normal(n, c), integers(n, hi=n - 1), integers(n, c, hi=c - 1)
    add("GatherV2", dict(x=x, indices=rows, axis=integers(1, hi=0)), lambda x, i, axis: x.index_select(0, i))
    add("GatherElements", dict(x=x, index=places), lambda x, i, dim: x.gather(dim, i), dim=1)
    add("GatherNd", dict(x=x, indices=shuffled(n)), lambda x, i: x.index_select(0, i[:, 0]))
    add("ScatterElementsV2", dict(var=x, indices=places, updates=x),
        lambda x, i, v, axis, _: x.scatter_add(axis, i, v), axis=1, reduction="add")
    add("ScatterNdUpdate", dict(var=x, indices=shuffled(n), updates=x), lambda x, i, v: x.index_copy(0, i[:, 0], v))
    add("ScatterAdd", dict(var=x, indices=rows, updates=x), lambda x, i, v: x.index_add(0, i, v))
    add("InplaceAdd", dict(x=x, indices=rows, v=x), lambda x, i, v: x.index_add(0, i % n, v))
    add("InplaceSub", dict(x=x, indices=rows, v=x), lambda x, i, v: x.index_add(0, i % n, v, alpha=-1))
    add("EmbeddingDenseGrad", dict(grad=x, indices=rows),
        lambda x, i, count: torch.ops.aten.embedding_dense_backward(x, i, count, -1, False), num_weights=n)


def dynamic(z: Any) -> Any:
    scale = z.abs().amax(-1, keepdim=True) / 127
    return (z / scale).round_().to(torch.int8), scale


def in_blocks(x: Any, axis: int) -> Any:
    blocks = x.unflatten(axis, (-1, 32))
    scale = (blocks.abs().amax(axis + 1, keepdim=True).log2_().floor_() - 8).exp2_()
    return (blocks / scale).clamp_(-448, 448).to(torch.float8_e4m3fn), scale


def quantisers(add: Callable[..., None], n: int, c: int) -> None:
    x, scale = normal(n, c), uniform(c, lo=5, hi=9)
    add("AscendQuantV2", dict(x=x, scale=scale), lambda x, s: (x * s).round_().clamp_(-128, 127).to(torch.int8))
    add("ir.DynamicQuant", dict(x=x, smooth_scales=scale), lambda x, s: dynamic(x * s))
    add("DynamicMxQuantWithDualAxis", dict(x=x), lambda x, _: (in_blocks(x, 1), in_blocks(x, 0)),
        dst_type="float8_e4m3fn")
    add("ir.DequantSwigluQuant", dict(x=x),
        lambda x, _: dynamic(torch.nn.functional.silu(x[:, c // 2:]).mul_(x[:, :c // 2])), quant_mode="dynamic")


def lists(add: Callable[..., None], n: int, c: int) -> None:
    x, one = [uniform(n // 4, c, lo=1, hi=2)] * 4, uniform(1, lo=2, hi=3)
    for name in ("Add", "Mul", "Div"):
        def step(x: Any, scalars: Any, name: str = name) -> Any:
            return getattr(torch, "_foreach_" + name.lower())(x, scalars.squeeze().tolist())

        add(f"Foreach{name}Scalar", dict(x=x, scalar=one), step)
        add(f"Foreach{name}ScalarList", dict(x=x, scalars=uniform(4, lo=2, hi=3)), step)
    add("ForeachAddcmulScalar", dict(x1=x, x2=x, x3=x, scalar=one),
        lambda a, b, c, s: torch._foreach_addcmul(a, b, c, s.item()))
    add("ForeachLerpScalar", dict(x1=x, x2=x, weight=one), lambda a, b, w: torch._foreach_lerp(a, b, w.item()))
    add("ForeachSqrt", dict(x=x), lambda x: torch._foreach_sqrt(x))
    add("ir.ForeachNorm", dict(x=x, scalar=one), lambda x, _: torch._foreach_norm(x, 2, dtype=torch.float64))
    add("ForeachNonFiniteCheckAndUnscale", dict(scaled_grads=x, found_inf=one, inv_scale=one), unscaled)


def unscaled(grads: Any, found_inf: Any, inv_scale: Any) -> Any:
    copies = [grad.clone() for grad in grads]
    torch._amp_foreach_non_finite_check_and_unscale_(copies, found_inf.clone(), inv_scale)
    return copies


def products(add: Callable[..., None], n: int) -> None:
    x, whole = normal(n, n), integers(n, n, lo=-9, hi=9, dtype="int8")
    add("MatMulV3", dict(x1=x, x2=x), lambda a, b: a @ b)
    add("BatchMatMulV3", dict(x1=normal(4, n // 4, n), x2=x), lambda a, b: a @ b)
    add("QuantBatchMatmulV3", dict(x1=whole, x2=whole, scale=normal(n)),
        lambda a, b, s, _: (torch._int_mm(a, b) * s).half(), dtype="float16")
    add("WeightQuantBatchMatmulV2",
        dict(x=normal(n, n, dtype="float16"), weight=whole, antiquant_scale=normal(n, dtype="float16")),
        lambda x, w, s: (x.float() @ (w * s).float()).half())


def workloads() -> list[Workload]:
    rows: list[Workload] = []
    for size, n, c in (("small", 256, 1024), ("large", 1024, 4096)):
        for family in (losses, by_index, quantisers, lists):
            family(adder(size, rows), n, c)
        products(adder(size, rows), n)
    return rows


WORKLOADS = workloads()
