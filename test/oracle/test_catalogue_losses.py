"""The vendor's losses, gathers, scatters, quantisers, list operators and matrix products, against PyTorch and NumPy."""

import ast
import csv
import itertools
import pathlib

import numpy as np

from definition_support import HAS_TORCH, DefinitionTest, Result, draw, library_input, needs_torch, results_in, typed
from support import BFloat16

if HAS_TORCH:
    import torch
    import torch.nn.functional as F

TABLE = pathlib.Path(__file__).resolve().parents[1] / "ttk" / "nn_losses.csv"
FLOATS = ("float16", "bfloat16", "float32")
REDUCTIONS = ("none", "mean", "sum")
STEPS = {"float16": 2.0 ** -10, "bfloat16": 2.0 ** -7, "float32": 2.0 ** -17, "complex64": 2.0 ** -17}


def values(x):
    return x.values if isinstance(x, BFloat16) else x


def wide(x):
    """As a tensor, with floats as float32."""
    tensor = library_input(x, True, False)
    return tensor.float() if tensor is not None and tensor.is_floating_point() else tensor


def gradient(function, x, dout):
    x = x.clone().requires_grad_()
    return torch.autograd.grad(function(x), x, dout)[0]


class Oracle(DefinitionTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(20)
        self.cases, self.wanted = [], []

    def draw(self, shape, dtype="float32", low=None, high=None):
        return draw(self.random, shape, dtype, low, high)

    def case(self, op, inputs, attrs, **more):
        return {"op": op, "direct": True, "inputs": {name: x for name, x in inputs.items() if x is not None},
                "attrs": attrs, **more}

    def expect(self, op, inputs, attrs, right, dtypes, **more):
        """`right` holds a right kernel's outputs, before their rounding to `dtypes`: one name, or one for each."""
        results = results_in(right)
        dtypes = [dtypes] * len(results) if isinstance(dtypes, str) else dtypes
        self.cases.append(self.case(op, inputs, attrs, name=f"case{len(self.cases)}", **more))
        with np.errstate(over="ignore"):
            self.wanted.append([Result(dtype, values(typed(result.values, dtype)))
                                for result, dtype in zip(results, dtypes)])

    def verify(self):
        """Our results must be near those expected, and the judge must pass those."""
        cases = self.plain(self.cases)
        for case, wanted, outcome in zip(cases, self.wanted, self.outcomes_of(cases)):
            with self.subTest(case["name"], op=case["op"], attrs=case["attrs"]):
                self.assertEqual(outcome.status, "ok", outcome.error)
                outputs = outcome.entry["outputs"]
                self.assertEqual([(output["dtype"], output["shape"]) for output in outputs],
                                 [(want.dtype, list(want.values.shape)) for want in wanted])
                self.save_dump(case["name"], outputs, wanted)
                for output, want in zip(outputs, wanted):
                    got, step = outcome.outputs[output["name"]], STEPS.get(want.dtype)
                    if step:
                        np.testing.assert_allclose(got, want.values, rtol=step, atol=4e-6)
                    else:
                        np.testing.assert_array_equal(got, want.values)
        for case, outcome in zip(cases, self.outcomes_of(cases, "--got", self.folder / "eager", command="check")):
            with self.subTest(case["name"], op=case["op"], attrs=case["attrs"]):
                self.assertEqual(outcome.status, "ok", outcome.error)


@needs_torch
class Losses(Oracle):
    def test_of_classes(self):
        for dtype, reduction, weighted in itertools.product(FLOATS[1:], REDUCTIONS, (False, True)):
            x, target = self.draw([6, 11], dtype), np.array([3, 0, 7, 10, 7, 1])
            weight = self.draw([11], low=0.5) if weighted else None
            attrs = {"reduction": reduction, "ignore_index": 7}
            smoothed = {**attrs, "label_smoothing": 0.25 * weighted}

            def entropy(logits):
                return F.cross_entropy(logits, wide(target), wide(weight), **smoothed)

            logs = wide(x).log_softmax(1)
            self.expect("ir.CrossEntropyLoss", dict(input=x, target=target, weight=weight), smoothed,
                        [entropy(wide(x)), logs], dtype)
            dout = self.draw([6] if reduction == "none" else [])
            self.expect("CrossEntropyLossGrad",
                        dict(grad_loss=dout, log_prob=logs.numpy(), target=target, weight=weight),
                        smoothed, gradient(entropy, wide(x), wide(dout)), "float32")
            total = (weight if weighted else np.ones(11))[target[target != 7]].sum()
            self.expect("NLLLoss", dict(x=x, target=target.astype("int32"), weight=weight), attrs,
                        [F.nll_loss(wide(x), wide(target), wide(weight), **attrs), None
                         if reduction == "none" else total],
                        dtype)
        for shape, rows in (([5], []), ([2, 5, 3, 4], [2, 3, 4]), ([0, 5], [0])):
            x, target = self.draw(shape), self.draw(rows, "int64", 0, 5)
            self.expect("NLLLoss", dict(x=x, target=target), {}, [F.nll_loss(wide(x), wide(target)), target.size],
                        "float32")
        self.verify()

    def test_with_logits(self):
        for dtype, rows in itertools.product(FLOATS, (0, 5)):
            x, shares = self.draw([rows, 19], dtype), self.draw([rows, 19], dtype, 0)
            classes = self.draw([rows], "int32", 0)
            for op, labels, dense in (("Softmax", shares, wide(shares)),
                                      ("SparseSoftmax", classes, torch.eye(19)[wide(classes)])):
                self.expect(op + "CrossEntropyWithLogits", dict(features=x, labels=labels), {},
                            [F.cross_entropy(wide(x), dense, reduction="none"), wide(x).softmax(1) - dense], dtype)
            peak, total, chosen = self.draw([rows]), self.draw([rows], low=1, high=9), self.draw([rows])
            total[:2] = [0, -1][:rows]
            given = dict(logits_max=peak, sum_exp_logits=total, predicted_logits=chosen)
            loss = wide(total).log() - wide(chosen)
            self.expect("FusedCrossEntropyLossWithMaxSum", given, {"label_smoothing": 0.5}, loss, "float32")
            self.expect("FusedCrossEntropyLossWithMaxSum", dict(given, input=x, vocab_parallel_logits=x), {},
                        [loss, (wide(x) - wide(peak)[:, None]).exp() * wide(total).reciprocal()[:, None]], "float32")
        self.verify()

    def test_squared_error(self):
        for dtype, reduction, shape in itertools.product(FLOATS[::2], REDUCTIONS, ([], [0, 3], [3, 17])):
            x, label, dout = (self.draw(s, dtype) for s in (shape, shape, shape if reduction == "none" else []))

            def loss(predict):
                return F.mse_loss(predict, wide(label), reduction=reduction)

            self.expect("MseLoss", dict(predict=x, label=label), {"reduction": reduction}, loss(wide(x)), dtype)
            self.expect("MseLossGrad", dict(predict=x, label=label, dout=dout), {"reduction": reduction},
                        gradient(loss, wide(x), wide(dout)), dtype)
        self.verify()


class Gradients(Oracle):
    def assert_slope(self, forward, x, dout, grad):
        """The gradient must give the central difference of our own forward operator, along a random direction."""
        direction = self.draw(x.shape, "float64")
        above, below = (next(iter(outputs.values()))
                        for outputs in self.outputs_of([forward(x + h * direction) for h in (1e-6, -1e-6)]))
        self.assertAlmostEqual(((above - below) * dout).sum() / 2e-6, (grad * direction).sum(), places=6)

    def test_against_finite_differences(self):
        x, label, weight = (self.draw(shape, "float64", 0.1) for shape in ([5, 7], [5, 7], [7]))
        target = np.array([2, 6, 0, 2, 3])
        for reduction in REDUCTIONS:
            attrs = {"reduction": reduction, "ignore_index": 6, "label_smoothing": 0.2}
            dout = self.draw([5] if reduction == "none" else [], "float64")

            def entropy(logits):
                return self.case("ir.CrossEntropyLoss", dict(input=logits, target=target, weight=weight), attrs)

            given = dict(grad_loss=dout, log_prob=self.outputs_of([entropy(x)])[0]["log_prob"], target=target,
                         weight=weight)
            self.assert_slope(entropy, x, dout,
                              self.outputs_of([self.case("CrossEntropyLossGrad", given, attrs)])[0]["x_grad"])
            attrs, dout = {"reduction": reduction}, self.draw([5, 7] if reduction == "none" else [], "float64")
            grad = self.outputs_of([self.case("MseLossGrad", dict(predict=x, label=label, dout=dout), attrs)])[0]["y"]
            self.assert_slope(lambda at: self.case("MseLoss", dict(predict=at, label=label), attrs), x, dout, grad)
        for op, labels in (("Softmax", label / label.sum(1, keepdims=True)), ("SparseSoftmax", target)):
            def with_logits(at):
                return self.case(op + "CrossEntropyWithLogits", dict(features=at, labels=labels), {})

            self.assert_slope(with_logits, x, 1, self.outputs_of([with_logits(x)])[0]["backprop"])
        grad = self.outputs_of([self.case("EmbeddingDenseGrad", dict(grad=label, indices=target), {"num_weights": 8})])
        self.assert_slope(lambda at: self.case("GatherV2", dict(x=at, indices=target, axis=0), {}),
                          self.draw([8, 7], "float64"), label, grad[0]["y"])


class Indices(Oracle):
    def test_rows_added(self):
        dtypes = (*FLOATS, "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "complex64")
        shapes = [([5, 3, 2], 9), ([1], 3), ([4, 3], 0), ([0, 3], 0), ([4, 0], 2)]
        for dtype, (shape, count) in [*((dtype, shapes[0]) for dtype in dtypes), *(("int8", s) for s in shapes[1:])]:
            high = 128 if "int" in dtype else None
            x, v = self.draw(shape, dtype, high=high), self.draw([count, *shape[1:]], dtype, high=high)
            indices = self.draw([count], "int32", -30, 30)
            indices[:2] = [-2 ** 31, 2 ** 31 - 1][:count]
            rows = indices % max(shape[0], 1)
            for op, ufunc, inputs in (("InplaceAdd", np.add, dict(x=x, indices=indices, v=v)),
                                      ("InplaceSub", np.subtract, dict(x=x, indices=indices, v=v)),
                                      ("ScatterAdd", np.add, dict(var=x, indices=rows, updates=v))):
                y = values(x).astype("float32" if dtype in FLOATS else dtype)
                ufunc.at(y, rows, values(v))
                self.expect(op, inputs, {}, y, dtype)
        self.verify()

    def test_complex32_rows_are_rounded_once(self):
        x, v = ([[complex(*self.draw([2], "float16")) for _ in range(3)] for _ in range(rows)] for rows in (2, 4))
        want = np.array(x)
        np.subtract.at(want, [1, 0, 1, 1], v)
        inputs = dict(x={"value": x, "dtype": "complex32"}, indices=np.array([-1, 2, 1, 3], "int32"),
                      v={"value": v, "dtype": "complex32"})
        got = self.outputs_of([self.case("InplaceSub", inputs, {}, outputs=[{"dtype": "complex64"}])])[0]["y"]
        np.testing.assert_allclose(got, want, rtol=2.0 ** -10)

    def test_gathers_and_scatters(self):
        x = self.draw([3, 4, 5, 2], "float16")
        for axis, shape in ((0, []), (-2, [2, 3]), (1, [0])):
            indices = self.draw(shape, "int32", -3, 3)
            self.expect("GatherV2", dict(x=x, indices=indices, axis=[axis]), {}, np.take(x, indices, axis), "float16")
        for axis, batch_dims in ((1, 1), (2, -2)):
            indices = self.draw([3, 2, 6], "int64", 0, 4)
            self.expect("GatherV2", dict(x=x, indices=indices, axis=axis), {"batch_dims": batch_dims},
                        np.stack([np.take(*pair, axis - 1) for pair in zip(x, indices)]), "float16")
        for depth, shape in ((1, [2]), (2, [2, 3]), (4, []), (4, [7]), (3, [0])):
            place = np.unravel_index(self.random.permutation(np.prod(x.shape[:depth]))[:int(np.prod(shape))],
                                     x.shape[:depth])
            indices = np.stack(place, -1).reshape([*shape, depth])
            place = tuple(np.moveaxis(indices, -1, 0))
            self.expect("GatherNd", dict(x=x, indices=indices), {}, x[place], "float16")
            y, updates = x.copy(), self.draw(x[place].shape, "float16")
            y[place] = updates
            self.expect("ScatterNdUpdate", dict(var=x, indices=indices, updates=updates), {}, y, "float16")
        indices = self.random.random([2, 4, 5, 1]).argsort(2)[:, :, :3].astype("int32")
        updates = self.draw(indices.shape, "float16")
        for reduction, ufunc in (("none", None), ("add", np.add), ("mul", np.multiply)):
            indices = indices // 2 if ufunc else indices
            grid = np.indices(indices.shape)
            place, y = (grid[0], grid[1], indices, grid[3]), x.astype("float32")
            ufunc.at(y, place, updates) if ufunc else y.__setitem__(place, updates)
            self.expect("GatherElements", dict(x=x, index=indices), {"dim": -2}, x[place], "float16")
            self.expect("ScatterElementsV2", dict(var=x, indices=indices, updates=updates),
                        {"axis": 2, "reduction": reduction, "include_self": False}, y, "float16")
        self.verify()

    def test_generated_indices_reach_every_place(self):
        x = np.arange(24, dtype="int32").reshape(4, 2, 3)
        places, along = self.outputs_of([
            self.case("GatherNd", dict(x=x, indices={"shape": [2, 4, 2], "dtype": "int64"}), {}),
            self.case("GatherV2", dict(x=x, indices={"shape": [99], "dtype": "int32"}, axis=-3), {})])
        np.testing.assert_array_equal(np.sort(places["y"], None), x.ravel())
        np.testing.assert_array_equal(np.unique(along["y"]), x.ravel())

    @needs_torch
    def test_embedding(self):
        for dtype, padding, scaled in itertools.product(FLOATS[::2], (-1, 2), (False, True)):
            grad, indices = self.draw([3, 4, 5], dtype), self.draw([3, 4], "int32", 0, 6)
            y = torch.ops.aten.embedding_dense_backward(wide(grad), wide(indices), 7, padding, scaled)
            self.expect("EmbeddingDenseGrad", dict(grad=grad, indices=indices),
                        {"num_weights": 7, "padding_idx": padding, "scale_grad_by_freq": scaled}, y, dtype)
        self.verify()


@needs_torch
class Lists(Oracle):
    def members(self, dtype):
        return [self.draw(shape, dtype) for shape in ([3, 7], [], [0, 2], [33])]

    def test_steps(self):
        for dtype in (*FLOATS, "int32"):
            x1, x2, x3 = (self.members(dtype) for _ in range(3))
            a, b, c = ([wide(member) for member in x] for x in (x1, x2, x3))
            scalar, scalars = (self.draw([n], "float32" if dtype == "bfloat16" else dtype) for n in (1, 4))
            for name in ("Add", "Mul", "Div")[:2 if dtype == "int32" else 3]:
                step = getattr(torch, "_foreach_" + name.lower())
                self.expect(f"Foreach{name}Scalar", dict(x=x1, scalar=scalar), {}, step(a, scalar.item()), dtype)
                self.expect(f"Foreach{name}ScalarList", dict(x=x1, scalars=scalars), {}, step(a, scalars.tolist()),
                            dtype)
            self.expect("ForeachAddcmulScalar", dict(x1=x1, x2=x2, x3=x3, scalar=scalar), {},
                        torch._foreach_addcmul(a, b, c, scalar.item()), dtype)
            if dtype != "int32":
                self.expect("ForeachSqrt", dict(x=x1), {}, torch._foreach_sqrt(a), dtype)
                self.expect("ForeachLerpScalar", dict(x1=x1, x2=x2, weight=np.float32([0.75])), {},
                            torch._foreach_lerp(a, b, 0.75), dtype)
        self.verify()

    def test_norms(self):
        for dtype, (scalar, order) in itertools.product(FLOATS[1:],
                                                        ((1.9, 1), (0, 2), (3, 2), (-1, 2), (-np.inf, np.inf))):
            x = self.members(dtype) + [typed(row, dtype) for row in ([3e30, -4e30], [0, 0], [1, np.inf], [np.nan, 1])]
            norms = [np.linalg.norm(np.append(values(member), 0.0).astype("float64"), order).reshape(1) for member in x]
            self.expect("ir.ForeachNorm", dict(x=x, scalar=np.float32([scalar])), {}, norms, dtype)
        self.verify()

    def test_unscaling(self):
        for dtype, (last, before, after) in itertools.product(FLOATS,
                                                              ((6e4, 0, 0), (1, 5, 5), (np.nan, 0, 1),
                                                               (-np.inf, 5, 1))):
            x = self.members(dtype) + [typed([1, last], dtype)]
            inputs = dict(scaled_grads=x, found_inf=np.float32([before]), inv_scale=np.float32([1.7]))
            self.expect("ForeachNonFiniteCheckAndUnscale", inputs, {},
                        [*(wide(m) * 1.7 for m in x), np.float32([after])],
                        [dtype] * 5 + ["float32"])
        self.verify()


@needs_torch
class Quantisers(Oracle):
    def expect_narrow(self, op, inputs, attrs, dst_type, y, *scale, rounding="round"):
        """Narrow outputs are asked for as wider ones."""
        if dst_type.startswith("int"):
            top = 2 ** (int(dst_type[3]) - 1)
            y, stored = getattr(y, rounding)().clamp(-top, top - 1).nan_to_num(), "int8"
        else:
            y, stored = y.to(getattr(torch, dst_type)).float(), "float32"
        self.expect(op, inputs, {**attrs, "dst_type": dst_type}, [y, *scale], [stored, "float32"],
                    outputs={"y": {"dtype": stored}})

    def test_static(self):
        for dst_type, mode in (("int8", "round"), ("int8", "floor"), ("int4", "ceil"), ("int8", "trunc"),
                               ("float8_e5m2", "round")):
            x, scale, offset = self.draw([5, 9], "float16", -90, 90), self.draw([5]), self.draw([5])
            self.expect_narrow("AscendQuantV2", dict(x=x, scale=scale, offset=offset),
                               {"round_mode": mode, "sqrt_mode": True, "axis": -2}, dst_type,
                               wide(x) * wide(scale)[:, None] ** 2 + wide(offset)[:, None], rounding=mode)
        ties = np.arange(-9, 9, dtype="float32")
        self.expect_narrow("AscendQuantV2", dict(x=ties, scale=np.float32([0.5])), {}, "int8", wide(ties) / 2)
        self.verify()

    def expect_dynamic(self, op, inputs, attrs, dst_type, z):
        scale = z.abs().amax(-1) / {"int8": 127, "int4": 7, "float8_e4m3fn": 448}[dst_type]
        self.expect_narrow(op, inputs, attrs, dst_type, z / scale[..., None], scale)

    def test_dynamic(self):
        groups = [0, 0, 2, 2, 2, 2]
        for dst_type in ("int8", "int4", "float8_e4m3fn"):
            x, smooth = self.draw([2, 3, 10], "bfloat16"), self.draw([3, 10], "float16")
            self.expect_dynamic("ir.DynamicQuant", dict(x=x), {}, dst_type, wide(x))
            self.expect_dynamic("ir.DynamicQuant", dict(x=x, smooth_scales=smooth[0]), {}, dst_type,
                                wide(x) * wide(smooth[0]))
            self.expect_dynamic("ir.DynamicQuant", dict(x=x, smooth_scales=smooth, group_index=np.int32([2, 2, 6])), {},
                                dst_type, wide(x) * wide(smooth[groups]).view(2, 3, 10))
        self.expect_dynamic("ir.DynamicQuant", dict(x=np.zeros([2, 3], "float16")), {}, "int8", torch.zeros(2, 3))
        x, bias = self.draw([6, 20], "int32"), self.draw([3, 20], "int32")
        by_column, by_row, smooth = self.draw([3, 20]), self.draw([6, 1]), self.draw([3, 10])
        z = wide(x + bias[groups]) * wide(by_column[groups]) * wide(by_row)
        inputs = dict(x=x, weight_scale=by_column, activation_scale=by_row, bias=bias, quant_scale=smooth,
                      group_index=np.int64([2, 0, 4]))
        gate = z[:, ::2].clamp(max=7)
        for attrs, gated in (({}, F.silu(z[:, 10:]) * z[:, :10]),
                             ({"activate_left": True}, F.silu(z[:, :10]) * z[:, 10:]),
                             ({"swiglu_mode": 1}, gate * (1.702 * gate).sigmoid() * (z[:, 1::2].clamp(-7, 7) + 1))):
            self.expect_dynamic("ir.DequantSwigluQuant", inputs, {"quant_mode": "dynamic", **attrs}, "int8",
                                gated * wide(smooth[groups]))
        self.verify()

    def test_both_axes(self):
        x, outputs = self.draw([40, 70], "float16", -50, 50), []
        for rows, back in ((wide(x), lambda t: t), (wide(x).T, lambda t: t.transpose(0, 1))):
            blocks = F.pad(rows, (0, -rows.shape[1] % 64)).unflatten(1, (-1, 32))
            scale = (blocks.abs().amax(2, keepdim=True).log2().floor() - 8).exp2().clamp(min=2.0 ** -127)
            y = (blocks / scale).clamp(-448, 448).to(torch.float8_e4m3fn).float().flatten(1)[:, :rows.shape[1]]
            outputs += [back(y), back(scale.reshape(len(rows), -1, 2))]
        self.expect("DynamicMxQuantWithDualAxis", dict(x=x), {"dst_type": 36}, outputs, "float32",
                    outputs=[{"dtype": "float32"}] * 4)
        self.verify()


@needs_torch
class Products(Oracle):
    def test_of_floats(self):
        for dtype, is_hf32 in itertools.product(FLOATS, (False, True)):
            x1, x2, bias = self.draw([2, 1, 9, 5], dtype), self.draw([3, 7, 9], dtype), self.draw([7])
            a, b = (wide((x.view("uint32") + 0x800 & 0xFFFFF000).view("float32")
                         if is_hf32 and dtype == "float32" else x)
                    for x in (x1, x2))
            y = a.mT @ b.mT + wide(bias)
            self.expect("BatchMatMulV3", dict(x1=x1, x2=x2, bias=bias),
                        {"adj_x1": True, "adj_x2": True, "enable_hf32": is_hf32}, y, dtype)
            self.expect("MatMulV3",
                        dict(x1=typed(values(x1)[0, 0], dtype), x2=typed(values(x2)[0].T.copy(), dtype), bias=bias),
                        {"transpose_x1": True, "opImplMode": 64 if is_hf32 else 1}, y[0, 0], dtype)
        self.verify()

    def test_of_integers(self):
        x1, x2, by_row = self.draw([2, 5, 9], "int8"), self.draw([7, 9], "int8"), self.draw([5])
        product, scale = wide(x1).float() @ wide(x2).float().T, self.draw([7])
        scale[:2] = 0, 1e-40
        for dtype, bias in (("float16", self.draw([7], "int32")), ("bfloat16", self.draw([7]))):
            before, after = (wide(bias), 0) if dtype == "float16" else (0, wide(bias))
            self.expect("QuantBatchMatmulV3", dict(x1=x1, x2=x2, scale=scale, bias=bias, pertoken_scale=by_row),
                        {"dtype": dtype, "transpose_x2": True},
                        (product + before) * wide(scale) * wide(by_row)[:, None] + after, dtype)
        y = product * wide((scale.view("uint32") & 0xFFFFE000).view("float32"))
        inputs = dict(x1=x1, x2=x2, scale=scale.view("uint32").astype("uint64") | np.uint64(2 ** 63 + 2 ** 46))
        self.expect("QuantBatchMatmulV3", inputs, {"dtype": 0, "transpose_x2": True}, y, "float32")
        self.expect("QuantBatchMatmulV3", inputs, {"dtype": 2, "transpose_x2": True}, y.round().clamp(-128, 127),
                    "int8")
        self.verify()

    def test_of_quantised_weights(self):
        """Quarters and small integers make every step of the weight exact."""
        x, weight, bias = self.draw([5, 10], "float16"), self.draw([7, 10], "int8"), self.draw([7], "float16")
        for shape, group in (([1], 0), ([7, 1], 0), ([7, 3], 4)):
            scale, offset = (self.draw(shape, "int8").astype("float16") / 4 for _ in range(2))
            a, b = (wide(f.repeat(4, 1)[:, :10] if group else f) for f in (scale, offset))
            y = wide(x) @ ((wide(weight) + b) * a).T + wide(bias)
            inputs = dict(x=x, weight=weight, antiquant_scale=scale, antiquant_offset=offset, bias=bias)
            attrs = {"transpose_weight": True, "antiquant_group_size": group}
            self.expect("WeightQuantBatchMatmulV2", inputs, attrs, y, "float16")
        self.expect("WeightQuantBatchMatmulV2",
                    dict(inputs, quant_scale=np.float32([0.7]), quant_offset=np.float32([3])),
                    attrs, (y * 0.7 + 3).round().clamp(-128, 127), "int8")
        self.verify()


def leaves(cell, is_leaf):
    return [cell] if is_leaf(cell) else [leaf for item in cell or () for leaf in leaves(item, is_leaf)]


class Table(DefinitionTest):
    def test_each_row_gives_what_it_declares_and_passes(self):
        with TABLE.open() as file:
            rows = list(csv.DictReader(file))
        outcomes = self.run_file(TABLE, command="check")
        self.assertEqual(len(outcomes), len(rows))
        for row, outcome in zip(rows, outcomes):
            with self.subTest(row["testcase_name"]):
                self.assertEqual(outcome.status, "ok", outcome.error)
                shapes = leaves(ast.literal_eval(row["output_shapes"]),
                                lambda cell: cell is not None and all(isinstance(item, int) for item in cell))
                dtypes = leaves(ast.literal_eval(row["output_dtypes"]), lambda cell: isinstance(cell, str))
                declared = [(list(shape), dtype) for shape, dtype in zip(shapes, dtypes)]
                unjudged = int(row["remark"].split()[0] if row["remark"] else 0)
                self.assertEqual([(output["shape"], output["dtype"]) for output in outcome.entry["outputs"]],
                                 declared[:len(declared) - unjudged])
