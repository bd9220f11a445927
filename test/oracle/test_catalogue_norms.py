"""The vendor's activations, softmaxes and norms against float64 NumPy, and their gradients against differences."""

import ast
import csv
import math

import numpy as np

from support import ROOT, CaseTest

TABLE = ROOT / "test" / "ttk" / "nn_norms.csv"


def sig(x):
    return 1 / (1 + np.exp(-x))


def gelu(x, tanh=True):
    inner = np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)) if tanh else np.vectorize(math.erf)(x / 2**0.5)
    return x * (1 + inner) / 2


def softmax(x, axes):
    return np.exp(x) / np.exp(x).sum(axes, keepdims=True)


def swi_glu(x, dim):
    a, b = np.split(x, 2, dim)
    return a * sig(a) * b


def average(x, axes):
    return x.sum(axes, keepdims=True) / np.float64(math.prod(x.shape[axis] for axis in axes))


def norm(x, axes, epsilon):
    """The normalised x, mean, variance and rstd."""
    mean = average(x, axes)
    variance = average((x - mean) ** 2, axes)
    return (x - mean) / np.sqrt(variance + epsilon), mean, variance, (variance + epsilon) ** -0.5


def rms(x, gamma):
    rstd = (average(x * x, tuple(range(-gamma.ndim, 0))) + 1e-6) ** -0.5
    return x * rstd * gamma, rstd


def slope(function, x, dy):
    """The gradient of sum(dy * function(x)), by central differences."""
    steps = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(dy * (function(x + step) - function(x - step))).sum() / 2e-6 for step in steps], x.shape)


def on_axis_1(values, x):
    return values.reshape(-1, *[1] * (x.ndim - 2))


def activations(draw):
    x, dy, wide = draw(3, 5), draw(3, 5), draw(6, 10)
    yield "Relu", [x], {}, [np.maximum(x, 0)]
    yield "ReluGrad", [dy, x], {}, [slope(lambda x: np.maximum(x, 0), x, dy)]
    yield "ReluGrad", [np.array([np.inf, 2.0]), np.array([0.0, np.nan])], {}, [np.array([np.nan, 0])]
    yield "LeakyRelu", [x], {}, [np.maximum(x, 0)]
    yield "LeakyRelu", [x], {"negative_slope": -7}, [np.where(x > 0, x, -7 * x)]
    yield "LeakyReluGrad", [dy, x], {"negative_slope": 7}, [slope(lambda x: np.where(x > 0, x, 7 * x), x, dy)]
    yield "ir.Sigmoid", [x], {}, [sig(x)]
    yield "SigmoidGrad", [sig(x), dy], {}, [slope(sig, x, dy)]
    yield "ir.Gelu", [x], {}, [gelu(x)]
    yield "GeluV2", [x], {}, [gelu(x, False)]
    yield "GeluV2", [x], {"approximate": "tanh"}, [gelu(x)]
    yield "GeluGrad", [dy, x, x * np.nan], {}, [slope(gelu, x, dy)]
    yield "FastGelu", [x], {}, [x * sig(1.702 * x)]
    yield "FastGeluGrad", [dy, x], {}, [slope(lambda x: x * sig(1.702 * x), x, dy)]
    yield "Swish", [x], {"scale": -3}, [x * sig(-3 * x)]
    yield "SwishGrad", [dy, x, x * np.nan], {"scale": -3}, [slope(lambda x: x * sig(-3 * x), x, dy)]
    yield "SiluGrad", [dy, x], {}, [slope(lambda x: x * sig(x), x, dy)]
    for dim in (0, -1):
        (a, b), grad = np.split(wide, 2, dim), draw(*swi_glu(wide, dim).shape)
        yield "ir.SwiGlu", [wide], {"dim": dim}, [swi_glu(wide, dim)]
        yield "SwiGluGrad", [grad, wide], {"dim": dim}, [slope(lambda x: swi_glu(x, dim), wide, grad)]
        yield "GeGluV2", [wide], {"dim": dim}, [a * gelu(b), gelu(b)]
    yield "GeGluV2", [wide], {"approximate": 0, "activate_left": True}, [b * gelu(a, False), gelu(a, False)]


def softmaxes(draw):
    for shape, axes in [((2, 3, 5), (-1,)), ((2, 3, 5), (2, 0)), ((2, 0, 5), (1, 2)), ((), ())]:
        x, dy, listed = draw(*shape), draw(*shape), list(axes or [-1])
        p = softmax(x, axes)
        yield "SoftmaxV2", [x], {"axes": listed}, [p]
        yield "LogSoftmaxV2", [x], {"axes": listed}, [np.log(p)]
        if x.size:
            yield "SoftmaxGrad", [p, dy], {"axes": listed}, [slope(lambda x: softmax(x, axes), x, dy)]
            gradient = slope(lambda x: np.log(softmax(x, axes)), x, dy)
            for key in ("axis", "axes"):
                yield "LogSoftmaxGrad", [dy, np.log(p)], {key: listed}, [gradient]


def row_norms(draw):
    x, other, dy = draw(2, 3, 5), draw(2, 3, 5), draw(2, 3, 5)
    for rank in (1, 2, 3):
        axes, gamma, beta = tuple(range(-rank, 0)), draw(*x.shape[-rank:]), draw(*x.shape[-rank:])
        (y, rstd), begins = rms(x + other, gamma), {"begin_norm_axis": 3 - rank, "begin_params_axis": -rank}
        yield "ir.RmsNorm", [x, gamma], {}, rms(x, gamma)
        yield "AddRmsNorm", [x, other, gamma], {}, [y, rstd, x + other]
        yield "AddRmsNormCast", [x, other, gamma], {}, [y, y, rstd, x + other]
        yield ("AddRmsNormQuant", [x, other, gamma, np.array([2.0**-6]), beta * 0 + 0.25, None, beta, beta], {},
               [np.rint((y + beta) * 64).clip(-128, 127).astype("i1"),
                np.rint((y + beta) * 4 + beta).astype("i1"), x + other])
        yield ("RmsNormGrad", [dy, x, rms(x, gamma)[1].reshape(x.shape[:-rank]), gamma], {},
               [slope(lambda x: rms(x, gamma)[0], x, dy), slope(lambda gamma: rms(x, gamma)[0], gamma, dy)])
        h, mean, variance, rstd = norm(x, axes, 1e-5)
        yield "ir.LayerNorm", [x, gamma, beta], begins, [norm(x, axes, 1e-7)[0] * gamma + beta, mean, variance]
        yield "LayerNormV3", [x, gamma, beta], begins, [h * gamma + beta, mean, rstd]
        yield "LayerNormV4", [x, np.full(rank, 77, "i4"), None, beta], {}, [h + beta, mean, rstd]
        gradients = [slope(lambda x: norm(x, axes, 1e-5)[0] * gamma, x, dy), slope(lambda g: h * g, gamma, dy),
                     slope(lambda beta: h + beta, beta, dy)]
        yield "LayerNormGradV3", [dy, x, rstd, mean, gamma], {"output_mask": [True, False, 1]}, gradients
        yield "LayerNormGrad", [dy, x, variance + 1e-5, mean, gamma], {}, gradients
    gamma, beta = draw(5), draw(5)
    for bias in (None, draw(5), dy):
        total = x + other + (0 if bias is None else bias)
        h, mean, _, rstd = norm(total, (-1,), 1e-5)
        yield ("AddLayerNorm", [x, other, gamma, beta, bias], {"additional_output": True},
               [h * gamma + beta, mean, rstd, total])


def channel_norms(draw):
    for shape in [(3, 6, 5, 2), (1, 6), (3, 6), (2, 6, 1, 3, 2), (0, 6, 2), (2, 6, 0)]:
        x, gamma, beta, total, squares = draw(*shape), draw(6), draw(6), draw(6), 3 * draw(6)
        samples, positions = shape[0], math.prod(shape[2:])
        count, spatial = samples * positions, tuple(range(2, x.ndim))

        def scaled(h):
            return h.reshape(shape) * on_axis_1(gamma, x) + on_axis_1(beta, x)

        h, *statistics = norm(x.reshape(samples, 2, 3 * positions), (2,), 1e-4)
        mean, variance, rstd = [value[..., 0] for value in statistics]
        yield "ir.GroupNorm", [x, gamma, beta], {"num_groups": 2}, [scaled(h), mean, variance]
        yield "GroupNormV2", [x, gamma, beta], {"num_groups": 2, "eps": 1e-4}, [scaled(h), mean, rstd]
        yield "GroupNormSilu", [x], {"num_groups": 2, "eps": 1e-4}, [(h * sig(h)).reshape(shape), mean, rstd]
        if positions > 1:
            h, mean, variance, _ = norm(x, spatial, 1e-6)
            last = [np.moveaxis(value, 1, -1) for value in (x, scaled(h), mean, variance)]
            yield "InstanceNorm", [x, gamma, beta], {}, [scaled(h), mean, variance]
            yield "InstanceNorm", [last[0], gamma, beta], {"input_format": "NHWC"}, last[1:]
            h, *statistics = norm(x, (0, *spatial), 1e-5)
            mean, variance, rstd = map(np.ravel, statistics)
            yield ("BatchNormV3", [x, gamma, beta, total, squares], {},
                   [scaled(h), 0.9 * total + 0.1 * mean, 0.9 * squares + 0.1 * variance * count / (count - 1),
                    mean, rstd])
        rstd = (squares + 1e-5) ** -0.5
        yield ("BatchNormV3", [x, gamma, beta, total, squares], {"is_training": False},
               [scaled((x - on_axis_1(total, x)) * on_axis_1(rstd, x)), total, squares, total, rstd])
        given = [draw(samples, 6, *[1] * len(spatial)) for _ in range(4)]
        flat, h = [value.reshape(samples, 6) for value in given], (x - given[2]) / np.sqrt(given[3] + 1e-5)
        yield "INInferV2", [x, *given], {}, [h * given[0] + given[1], *given[2:]]
        yield "INInferV2", [x, None, None, *flat[2:]], {}, [h, *flat[2:]]
        m, v = total / count, squares / count - (total / count) ** 2
        y = scaled((x - on_axis_1(m, x)) / np.sqrt(on_axis_1(v, x) + 0.01))
        inputs = [x, total, squares, gamma, beta]
        yield "BNTrainingUpdateV2", inputs, {"epsilon": 0.01}, [y, m, v]
        yield "BNTrainingUpdateV3", inputs, {"epsilon": 0.01}, [y, m, v * (count != 1 and count / (count - 1)), m, v]


def examples(family):
    """Each is the operator, its inputs, its attributes and its outputs."""
    random = np.random.default_rng(20)
    with np.errstate(all="ignore"):
        return list(family(lambda *shape: random.uniform(-2, 2, shape).astype("f4").astype("f8")))


def narrowed(value):
    return None if value is None else np.array(value, "f4" if value.dtype.kind == "f" else None, order="C")


class Norms(CaseTest):
    def assert_family(self, family):
        found = examples(family)
        cases = [{"name": f"case{index}", "op": op, "inputs": [*map(narrowed, inputs)], "attrs": attrs, "direct": True}
                 for index, (op, inputs, attrs, _) in enumerate(found)]
        for (op, inputs, attrs, wanted), outcome in zip(found, self.run_cases(cases), strict=True):
            with self.subTest(op, shape=inputs[0].shape, attrs=attrs):
                self.assertEqual(outcome.status, "ok", outcome.error)
                for got, want in zip(outcome.outputs.values(), map(narrowed, wanted), strict=True):
                    self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype))
                    np.testing.assert_allclose(got, want, rtol=2e-5, atol=5e-6)

    def test_activations(self):
        self.assert_family(activations)

    def test_a_large_x_does_not_excuse_a_wrong_slope(self):
        x, dy = np.array([1e6, -1e6, 1e30, -3e38, np.inf], np.float32), np.arange(1, 6, dtype=np.float32)
        right = np.array([1, 0, 3, 0, np.nan], np.float32)
        for name, value in {"x": x, "dy": dy, "right": right, "wrong": right * np.float32(1.01)}.items():
            np.save(self.folder / f"{name}.npy", value)
        for op, output, more in ("SiluGrad", "dx", ""), ("FastGeluGrad", "z", ""), ("GeluGrad", "z", ", {file: x.npy}"):
            (self.folder / "c.yaml").write_text(f"{{op: {op}, inputs: [{{file: dy.npy}}, {{file: x.npy}}{more}]}}")
            for got, code in ("right", 0), ("wrong", 1):
                done = self.opsrun("check", "c.yaml", "--got", f"{output}={got}.npy")
                self.assertEqual(done.returncode, code, (op, got, done.stderr))

    def test_softmaxes(self):
        self.assert_family(softmaxes)

    def test_row_norms(self):
        self.assert_family(row_norms)

    def test_channel_norms(self):
        self.assert_family(channel_norms)

    def test_table_rows_give_what_they_declare_and_pass(self):
        rows = csv.DictReader(TABLE.read_text().splitlines())
        for row, outcome in zip(rows, self.run_file(TABLE, command="check"), strict=True):
            with self.subTest(row["testcase_name"]):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual([(tuple(output["shape"]), output["dtype"]) for output in outcome.entry["outputs"]],
                                 list(zip(*(ast.literal_eval(row[key]) for key in ("output_shapes", "output_dtypes")))))
