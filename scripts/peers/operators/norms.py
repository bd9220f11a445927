"""The vendor's activations, softmaxes and norms, with their gradients."""

from typing import Any, Iterator

from ..families import torch
from ..workloads import Source, Workload, normal, uniform
from . import Peer, row

F = torch.nn.functional
aten = torch.ops.aten


def swi_glu_grad(y_grad: Any, x: Any) -> Any:
    a, b = x.chunk(2, -1)
    return torch.cat([aten.silu_backward(y_grad * b, a), F.silu(a).mul_(y_grad)], -1)


def rms_norm(x: Any, gamma: Any) -> Any:
    return F.rms_norm(x, gamma.shape, gamma, 1e-6)


def rms_norm_grad(dy: Any, x: Any, rstd: Any, gamma: Any) -> Any:
    h, g = x * rstd, dy * gamma
    return g.addcmul_(h, (g * h).mean(-1, keepdim=True), value=-1).mul_(rstd), h.mul_(dy).sum(0)


def layer_norm(x: Any, gamma: Any, beta: Any) -> Any:
    return torch.native_layer_norm(x, gamma.shape, gamma, beta, 1e-5)


def layer_norm_grad(dy: Any, x: Any, rstd: Any, mean: Any, gamma: Any) -> Any:
    return aten.native_layer_norm_backward(dy, x, gamma.shape, mean, rstd, gamma, gamma, [True] * 3)


def from_sums(x: Any, total: Any, square_sum: Any, scale: Any, offset: Any) -> Any:
    count = x.numel() // x.shape[1]
    mean = total / count
    return F.batch_norm(x, mean, square_sum / count - mean * mean, scale, offset)


def in_infer(x: Any, gamma: Any, beta: Any, mean: Any, variance: Any) -> Any:
    return F.batch_norm(x.flatten(0, 1)[None], mean.flatten(), variance.flatten(), gamma.flatten(), beta.flatten())


def workloads(size: str, rows: int, width: int, image: tuple[int, int, int, int]) -> Iterator[Workload]:
    def one(op: str, names: str, sources: list[Source], peer: Peer, **attrs: Any) -> Workload:
        slots = names.split()
        return row(f"norms-{op.lower().replace('.', '-')}-{size}", op, dict(zip(slots, sources)), attrs,
                   lambda **given: peer(*[given[slot] for slot in slots]))

    x, line, column = normal(rows, width), normal(width), uniform(rows, 1, lo=0.5, hi=2)
    yield one("ReluGrad", "gradients features", [x, x], lambda dy, x: aten.threshold_backward(dy, x, 0))
    yield one("LeakyRelu", "x", [x], lambda x: F.leaky_relu(x, 0.1), negative_slope=0.1)
    yield one("LeakyReluGrad", "gradients features", [x, x], lambda dy, x: aten.leaky_relu_backward(dy, x, 0, False))
    yield one("ir.Sigmoid", "x", [x], torch.sigmoid)
    yield one("SigmoidGrad", "y dy", [x, x], lambda y, dy: aten.sigmoid_backward(dy, y))
    yield one("ir.Gelu", "x", [x], lambda x: F.gelu(x, approximate="tanh"))
    yield one("GeluV2", "x", [x], F.gelu)
    yield one("GeluGrad", "dy x y", [x, x, x], lambda dy, x, y: aten.gelu_backward(dy, x, approximate="tanh"))
    yield one("FastGelu", "x", [x], lambda x: (1.702 * x).sigmoid_().mul_(x))
    yield one("FastGeluGrad", "dy x", [x, x], lambda dy, x: aten.silu_backward(dy, 1.702 * x))
    yield one("Swish", "x", [x], F.silu)
    yield one("SwishGrad", "grad x y", [x, x, x], lambda dy, x, y: aten.silu_backward(dy, x))
    yield one("SiluGrad", "dy x", [x, x], aten.silu_backward)
    yield one("ir.SwiGlu", "x", [x], lambda x: F.silu(x[:, :width // 2]).mul_(x[:, width // 2:]))
    yield one("SwiGluGrad", "y_grad x", [normal(rows, width // 2), x], swi_glu_grad)
    yield one("GeGluV2", "x", [x], lambda x: F.gelu(x[:, width // 2:], approximate="tanh") * x[:, :width // 2])
    yield one("SoftmaxV2", "x", [x], lambda x: x.softmax(-1))
    yield one("LogSoftmaxV2", "logits", [x], lambda x: x.log_softmax(-1))
    yield one("SoftmaxGrad", "softmax grad_softmax", [x, x],
              lambda p, g: aten._softmax_backward_data(g, p, -1, p.dtype))
    yield one("LogSoftmaxGrad", "grad x", [x, x], lambda g, x: aten._log_softmax_backward_data(g, x, -1, x.dtype))
    yield one("ir.RmsNorm", "x gamma", [x, line], rms_norm)
    yield one("RmsNormGrad", "dy x rstd gamma", [x, x, column, line], rms_norm_grad)
    yield one("AddRmsNorm", "x1 x2 gamma", [x, x, line], lambda a, b, gamma: rms_norm(a + b, gamma))
    yield one("AddRmsNormCast", "x1 x2 gamma", [x, x, line], lambda a, b, g: rms_norm(a + b, g).clone())
    yield one("AddRmsNormQuant", "x1 x2 gamma scales1", [x, x, line, uniform(width, lo=0.02, hi=0.1)],
              lambda a, b, gamma, scale: rms_norm(a + b, gamma).div_(scale).round_().clamp_(-128, 127).char())
    for op in ("ir.LayerNorm", "LayerNormV3"):
        yield one(op, "x gamma beta", [x, line, line], layer_norm, begin_norm_axis=-1, begin_params_axis=-1)
    yield one("LayerNormV4", "x gamma beta normalized_shape", [x, line, line, lambda rng: rng.integers(1, 9, 1)],
              lambda x, gamma, beta, _: layer_norm(x, gamma, beta))
    yield one("AddLayerNorm", "x1 x2 gamma beta", [x, x, line, line], lambda a, b, *rest: layer_norm(a + b, *rest))
    yield one("LayerNormGradV3", "dy x rstd mean gamma", [x, x, column, column, line], layer_norm_grad)
    yield one("LayerNormGrad", "dy x variance mean gamma", [x, x, column, column, line],
              lambda dy, x, variance, *rest: layer_norm_grad(dy, x, variance.rsqrt(), *rest))
    x, channel, instance = normal(*image), uniform(image[1], lo=0.5, hi=2), uniform(*image[:2], lo=0.5, hi=2)
    affine = [x, channel, channel]
    for op in ("ir.GroupNorm", "GroupNormV2"):
        yield one(op, "x gamma beta", affine, lambda x, *rest: F.group_norm(x, 8, *rest), num_groups=8)
    yield one("GroupNormSilu", "x gamma beta", affine, lambda x, *rest: F.silu(F.group_norm(x, 8, *rest), True),
              num_groups=8)
    yield one("InstanceNorm", "x gamma beta", affine, lambda x, *rest: F.group_norm(x, image[1], *rest))
    yield one("INInferV2", "x gamma beta mean variance", [x] + [instance] * 4, in_infer)
    yield one("BatchNormV3", "x weight bias running_mean running_var", [x] + [channel] * 4,
              lambda x, weight, bias, mean, var: F.batch_norm(x, mean.clone(), var.clone(), weight, bias, True))
    for op in ("BNTrainingUpdateV2", "BNTrainingUpdateV3"):
        yield one(op, "x sum square_sum scale offset", [x] + [channel] * 4, from_sums, epsilon=1e-5)


WORKLOADS = [*workloads("small", 64, 1024, (2, 32, 32, 32)), *workloads("large", 1024, 4096, (8, 128, 64, 64))]
