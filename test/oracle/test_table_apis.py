"""Each aclnn API's row gives what PyTorch gives for the same call."""

import csv
import operator

import numpy as np
from definition_support import HAS_TORCH, needs_torch
from support import CaseTest

if HAS_TORCH:
    import torch
    import torch.nn.functional as F

MIXES = [("float32", "float32"), ("int32", "float16"), ("int8", "int32")]


def draw(dtype, *shape, low=-9, high=9):
    """No element is 0, unless `low` is."""
    values = torch.rand(shape, dtype=torch.float64) * (high - low) + low
    if dtype == "bool":
        return values > 0
    return (values + values.sign() * (low != 0 and "int" in dtype)).to(getattr(torch, dtype))


def call(name, peer, *tensors, out=None, **attributes):
    """The peer takes the tensors, and then the attributes' values."""
    want = peer(*tensors, *attributes.values())
    want = list(want) if isinstance(want, tuple) else [want]
    return name, tensors, attributes, [one.to(out) for one in want] if out else want


def each(tensors, read):
    return tuple(each(one, read) if isinstance(one, list) else None if one is None else read(one) for one in tensors)


def arithmetic():
    pairs = {"Mul": operator.mul, "Div": operator.truediv, "FloorDivide": operator.floordiv}
    forms = [(name, name + "s", peer) for name, peer in pairs.items()]
    forms += [(f"{name}Tensor", f"{name}Scalar", getattr(torch, name.lower()))
              for name in "Eq Ne Lt Le Gt Ge Fmod".split()]
    forms += [("RemainderTensorTensor", "RemainderTensorScalar", torch.remainder)]
    for first, second in MIXES:
        x, y, scalar = draw(first, 2, 5), draw(second, 5), 3 if second == "int32" else 2.5
        for of_tensor, of_scalar, peer in forms:
            yield call(of_tensor, peer, x, y)
            yield call(of_scalar, peer, x, other=scalar)
        for name in "Add", "Sub", "Rsub":
            def scaled(a, b, alpha):
                return getattr(torch, name.lower())(a, b, alpha=alpha)
            yield call(name, scaled, x, y, alpha=2)
            yield call(name + "s", scaled, x, other=scalar, alpha=-2)
        for mode, rounding in enumerate([None, "trunc", "floor"]):
            yield call("DivMod", lambda a, b, _: a.div(b, rounding_mode=rounding), x, y, mode=mode)
            yield call("DivMods", lambda a, b, _: a.div(b, rounding_mode=rounding), x, other=scalar, mode=mode)
        for name, peer in {"Maximum": torch.maximum, "Minimum": torch.minimum, "Atan2": torch.atan2,
                           "LogicalAnd": torch.logical_and, "LogicalOr": torch.logical_or,
                           "ClampMaxTensor": torch.clamp_max,
                           "LogicalXor": torch.logical_xor, "ClampMinTensor": torch.clamp_min}.items():
            yield call(name, peer, x, y)
        yield call("RemainderScalarTensor", lambda a, b: b % a, x, self=scalar)
        yield call("PowTensorTensor", torch.pow, x.abs(), y.abs().clamp(max=3))
        yield call("PowTensorScalar", torch.pow, y.abs(), exponent=scalar)
        yield call("PowScalarTensor", lambda a, b: b ** a, y.abs(), self=scalar)
        yield call("Clamp", torch.clamp, x, clipValueMin=-2, clipValueMax=scalar)
        yield call("Clamp", torch.clamp, x, clipValueMin=None, clipValueMax=scalar)
        yield call("ClampMin", torch.clamp_min, x, clipValueMin=scalar)
        yield call("ClampMax", torch.clamp_max, x, clipValueMax=scalar)
        yield call("ClampTensor", torch.clamp, x, None, y)
        yield call("SWhere", torch.where, draw("bool", 2, 1), x, y)
        yield call("Addcmul", lambda a, b, c, value: a.addcmul(b, c, value=value), x, y, y, value=2)


def other_maps():
    x, y, whole = draw("float32", 2, 5), draw("float32", 5), draw("int32", 2, 5)
    for name in ("Abs Neg Sign Square Reciprocal Sqrt Rsqrt Exp Exp2 Expm1 Log Log2 Log10 Log1p Erf Erfc Sin Cos Tan "
                 "Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Floor Ceil Trunc Round IsFinite IsInf "
                 "IsPosInf IsNegInf Signbit Sigmoid Relu").split():
        yield from (call(name, getattr(torch, name.lower()), given) for given in (x / 5, whole))
    for name in "Silu Selu Mish Hardsigmoid Hardswish LogSigmoid Hardshrink Softshrink Celu Softplus".split():
        yield call(name, getattr(F, name.lower()), x / 3)
    for name, peer in {"And": operator.and_, "Or": operator.or_, "Xor": operator.xor}.items():
        yield call(f"Bitwise{name}Tensor", peer, whole, draw("int8", 5))
        yield call(f"Bitwise{name}Scalar", peer, whole, other=6)
    yield from [
        call("BitwiseNot", operator.inv, whole), call("Frac", torch.frac, x), call("Gcd", torch.gcd, whole, whole + 2),
        call("LogAddExp", torch.logaddexp, x, y), call("XLogYTensor", torch.xlogy, x, y),
        call("Add", torch.add, whole.char() * 12, whole.char() * 12, out=torch.int32),
        call("Mul", torch.mul, x.half(), draw("float32")),
        call("Mul", torch.mul, x.half(), y.half(), out=torch.float32),
        call("RoundDecimals", lambda a, n: a.round(decimals=n), x, decimals=1),
        call("Addcdiv", lambda a, b, c, value: a.addcdiv(b, c, value=value), x, x, y, value=0.5),
        call("Lerp", torch.lerp, x, y, x / 9), call("Lerps", torch.lerp, x, y, weight=0.25),
        call("IsClose", torch.isclose, x, y, rtol=0.5, atol=1, equal_nan=False),
        call("GeluV2", lambda a, _: F.gelu(a, approximate="tanh"), x / 4, approximate=1),
        call("LeakyRelu", F.leaky_relu, x, negativeSlope=0.3), call("Prelu", F.prelu, x, y),
        call("Elu", torch.ops.aten.elu, x, alpha=2, scale=3, inputScale=0.5),
        call("Hardtanh", F.hardtanh, x, clipValueMin=-2, clipValueMax=3),
        call("Threshold", F.threshold, x, threshold=1, value=7)]


def folds():
    x, whole = draw("float32", 3, 4, 5), draw("int8", 3, 4)
    for name in "Max", "Min":
        peer = getattr(torch, name.lower())
        yield from [call(name, peer, x), call(name + "Dim", peer, x, dim=1, keepdim=True),
                    call("A" + name.lower(), getattr(torch, "a" + name.lower()), x, dim=[0, -1], keepDim=False),
                    call("Arg" + name, getattr(torch, "arg" + name.lower()), x, dim=-1, out=torch.int32)]
    yield from [
        call("ReduceSum", lambda a, dims, _: a.sum(dims, dtype=torch.int32), x, dims=[1], dtype=3),
        call("ReduceSum", lambda a, _: a.sum(), whole > 0, dims=[]),
        call("Mean", lambda a, dim, keep, _: a.float().mean(dim, keep), whole, dim=[1], keepDim=True, dtype="float32"),
        call("Prod", torch.prod, whole), call("ProdDim", torch.prod, x, dim=0),
        call("LogSumExp", torch.logsumexp, x, dim=[1]),
        call("All", torch.all, whole > -7, dim=[1]), call("Any", torch.any, whole > 7, dim=[0], keepdim=True),
        call("Cumsum", lambda a, dim, _: a.cumsum(dim, dtype=torch.float32), whole, dim=1, dtype=0),
        call("Sort", lambda a, _, dim, down: a.sort(stable=True, dim=dim, descending=down), whole, stable=True, dim=0,
             descending=True),
        call("Argsort", torch.argsort, x, dim=1), call("Topk", torch.topk, x, k=2, dim=1, largest=False),
        call("Softmax", torch.softmax, x, dim=1), call("LogSoftmax", torch.log_softmax, x, dim=0),
        call("Histc", torch.histc, x, bins=4, min=-3, max=5),
        call("Bincount", torch.bincount, draw("int32", 9, low=0), None, minlength=12),
        call("Bincount", torch.bincount, draw("int64", 9, low=0), draw("float32", 9))]
    yield from (call("Equal", lambda a, b: torch.tensor([a.equal(b)]), x, other) for other in (x, x + 1, x[:1]))


def copies_and_products():
    x, y, index = draw("float32", 3, 4), draw("float32", 4, 3), draw("int64", 3, 2, low=0, high=3)
    yield from [
        call("Cat", torch.cat, [x, draw("int32", 3, 2)], dim=1), call("Stack", torch.stack, [x, x + 1], dim=-1),
        call("Permute", torch.permute, x, dims=[1, 0]), call("Expand", torch.Tensor.expand, x, size=[2, -1, 4]),
        call("Repeat", torch.Tensor.repeat, x, repeats=[2, 1, 2]), call("Flip", torch.flip, x, dims=[1]),
        call("Slice", torch.ops.aten.slice, x, dim=-1, start=-3, end=99, step=2),
        call("Roll", torch.roll, x, shifts=[1], dims=[1]), call("Roll", torch.roll, x, shifts=[5], dims=[]),
        call("Tril", torch.tril, x, diagonal=1), call("Triu", torch.triu, x, diagonal=-1),
        call("Gather", lambda a, i, dim: a.gather(dim, i), x, index, dim=1),
        call("Embedding", torch.embedding, x, index),
        call("IndexSelect", lambda a, i, dim: a.index_select(dim, i), x, index[0], dim=1),
        call("Matmul", lambda a, b, _: a @ b.float(), x, y.half(), cubeMathType=0), call("Mm", torch.mm, x, y),
        call("BatchMatMul", torch.bmm, x[None], y[None]),
        call("Addmm", lambda c, a, b, beta, alpha: beta * c + alpha * a @ b, y[0], x, y, beta=2, alpha=0.5),
        call("Baddbmm", torch.baddbmm, y[0], x[None], y[None]),
        call("LayerNorm", lambda a, w, b, shape, eps: torch.native_layer_norm(a, shape, w, b, eps), x, x[0], None,
             normalizedShape=[4], eps=0.1),
        call("RmsNorm", lambda a, g, eps: (F.rms_norm(a, [4], g, eps), (a.square().mean(1, True) + eps).rsqrt()),
             x, x[0], epsilon=0.1)]


def in_place():
    x, mask = draw("float16", 2, 5), draw("bool", 5)
    yield from [
        call("InplaceAdd", lambda a, b, alpha: a.clone().add_(b, alpha=alpha), x, draw("float32", 5), alpha=2),
        call("InplaceRelu", torch.relu, x), call("InplaceZero", torch.zeros_like, x),
        call("InplaceOne", torch.ones_like, x),
        call("InplaceFillScalar", torch.full_like, x, value=3),
        call("InplaceMaskedFillScalar", torch.masked_fill, x, mask, value=3),
        call("InplaceMaskedFillTensor", torch.masked_fill, x, mask, draw("float16")),
        call("InplaceCopy", lambda a, b: a.clone().copy_(b), x, draw("int32", 5))]


@needs_torch
class ApiTest(CaseTest):
    def row(self, name, tensors, attributes, want):
        files = []

        def save(tensor):
            files.append(f"{len(list(self.folder.iterdir()))}.npy")
            np.save(self.folder / files[-1], tensor.numpy())

        for tensor in tensors:
            files.append(None) if tensor is None else each([tensor], save)
        outputs = [] if name.startswith("Inplace") else want
        listed = [*tensors, *outputs]
        return {"api_name": "aclnn" + name, "tensor_view_shapes": each(listed, lambda one: tuple(one.shape)),
                "tensor_dtypes": each(listed, lambda one: str(one.dtype).removeprefix("torch.")),
                "attributes": attributes, "output_tensor_indexes": tuple(range(-len(outputs), 0)) or (0,),
                "manual_tensor_binaries": tuple(files)}

    def run_rows(self, rows, command="run"):
        with open(self.folder / "ttk_t.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
            writer.writeheader()
            writer.writerows(rows)
        outcomes = self.run_file("ttk_t.csv", command=command)
        self.assertEqual(len(outcomes), len(rows))
        return outcomes

    def test_each_api_agrees_with_pytorch(self):
        torch.manual_seed(0)
        calls = [*arithmetic(), *other_maps(), *folds(), *copies_and_products(), *in_place()]
        rows = [self.row(*one) for one in calls]
        for (*_, wanted), row, outcome in zip(calls, rows, self.run_rows(rows)):
            with self.subTest(api=row["api_name"], dtypes=row["tensor_dtypes"]):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(len(outcome.outputs), len(wanted))
                for got, want in zip(outcome.outputs.values(), wanted):
                    close = {"rtol": 2e-3, "atol": 2e-3} if want.dtype == torch.float16 else {}
                    torch.testing.assert_close(torch.from_numpy(np.array(got)), want, equal_nan=True, **close)

    def test_scalars_follow_their_columns(self):
        adds = {"api_name": "aclnnAdds", "tensor_view_shapes": "((1,), (1,))", "input_data_ranges": "((1, 1),)",
                "tensor_dtypes": "('int32', 'float64')"}
        fixed, truncated, *drawn = [outcome.outputs["y"][0] for outcome in self.run_rows([
            {**adds, "scalar_dtypes": "('float32', 'int32')", "scalar_data_ranges": "((0.5, 0.5), (3, 3))"},
            {**adds, "scalar_dtypes": "('int32',)", "attributes": "{'other': 2.75, 'alpha': 2}"},
            *[{**adds, "scalar_dtypes": "('float32',)", "scalar_data_ranges": "((10, 20), (1, 1))"}] * 8])]
        self.assertEqual((fixed, truncated), (2.5, 5))
        self.assertTrue(len(set(drawn)) == 8 and all(11 <= value <= 21 for value in drawn), drawn)

    def test_a_route_is_that_of_the_kernel_on_the_promoted_dtype(self):
        def row(name, dtypes, **cells):
            return {"api_name": name, "tensor_view_shapes": "((4,), (4,), (4,))", "tensor_dtypes": dtypes, **cells}

        outcomes = self.run_rows([row("aclnnMul", ("int32", "float32", "float32")),
                                  row("aclnnAdd", ("int32", "float64", "float64")),
                                  row("aclnnAdd", "float32", attributes={"alpha": 2})], "explain")
        self.assertEqual([outcome.entry["core"] for outcome in outcomes], ["aicore", "aicpu", "unknown"])

    def test_what_an_api_would_not_do_is_refused(self):
        grown, narrowed = self.run_rows([
            {"api_name": "aclnnInplaceMul", "tensor_view_shapes": "((1,), (4,))", "tensor_dtypes": "float32"},
            {"api_name": "aclnnMm", "tensor_view_shapes": ((2, 2),) * 3, "tensor_dtypes": "float32",
             "attributes": {"cubeMathType": 2}}])
        self.assert_refused(grown, "invalid", "writes over")
        self.assert_refused(narrowed, "unsupported", "cubeMathType")
