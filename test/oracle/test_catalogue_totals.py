"""The totals, compound maps, further functions and generators, against NumPy in float64 or exact integers."""

import math

import numpy as np

from support import BFloat16, CaseTest, round_to_bfloat16

FLOATS = {"float32": 2e-6, "float16": 2.0 ** -10, "bfloat16": 2.0 ** -7}
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
SHAPES = [(), (0, 3), (7, 19)]
EDGES = [0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 0.5, -0.5, 1.5, 2.5, 1e-4, 8]


def typed(values, dtype):
    return BFloat16(values) if dtype == "bfloat16" else np.asarray(values).astype(dtype)


def wide(x):
    return (x.values if isinstance(x, BFloat16) else x).astype(np.float64)


def exactly(function, *arrays):
    """The function of Python's integers, wrapped to the first array's dtype."""
    results = [function(*map(int, items)) % 2 ** 64 for items in np.broadcast(*arrays, 0)]
    return np.array(results, np.uint64).astype(arrays[0].dtype).reshape(np.broadcast(*arrays, 0).shape)


class Oracle(CaseTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(20)
        self.expected = []
        errors = np.errstate(all="ignore")
        errors.__enter__()
        self.addCleanup(errors.__exit__, None, None, None)

    def floats(self, shape, dtype="float32", low=-3, high=3, edges=True):
        values = self.random.uniform(low, high, shape)
        share = self.random.random(shape) < 0.4 * edges
        return typed(np.where(share, self.random.choice(EDGES, shape), values), dtype)

    def integers(self, shape, dtype):
        limits = np.iinfo(dtype)
        ends = np.array([limits.min, limits.max, 0, 1, 5, 7, max(limits.min, -1)], dtype)
        values = self.random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        return np.where(self.random.random(shape) < 0.5, self.random.choice(ends, shape), values)

    def expect(self, op, inputs, attrs, *outputs, dtype=None, steps=1, floor=0.0):
        """A float64 output stands for its rounding to `dtype`, within so many steps; any other must be met exactly."""
        case = {"op": op, "inputs": inputs, "attrs": attrs, "direct": True}
        self.expected.append((case, [np.asarray(output) for output in outputs], dtype, steps, floor))

    def verify(self):
        cases = [self.plain(case) for case, *_ in self.expected]
        for (case, wanted, dtype, steps, floor), outcome in zip(self.expected, self.run_cases(cases)):
            with self.subTest(case["op"], attrs=case["attrs"], dtype=dtype or wanted[0].dtype, shape=wanted[0].shape):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(len(outcome.outputs), len(wanted))
                for entry, got, want in zip(outcome.entry["outputs"], outcome.outputs.values(), wanted):
                    is_real = want.dtype == np.float64
                    self.assertEqual((entry["dtype"], got.shape), (dtype if is_real else want.dtype.name, want.shape))
                    if is_real:
                        want = round_to_bfloat16(want) if dtype == "bfloat16" else want.astype(dtype)
                        tiny = 2.0 ** -24 if dtype == "float16" else 1e-37
                        np.testing.assert_allclose(wide(got), wide(want), steps * FLOATS[dtype], floor + steps * tiny)
                    else:
                        np.testing.assert_array_equal(got, want)
        for case, outcome in zip(cases, self.run_cases(cases, command="check")):
            self.assertEqual(outcome.status, "ok", f"{case['op']}: {outcome.error}")


class Totals(Oracle):
    def test_sums(self):
        for dtype, shape in [(dtype, shape) for dtype in FLOATS for shape in SHAPES] + [("float16", (30011,))]:
            x, other, factor = (self.floats(one, dtype, edges=False) for one in (shape, shape, (1,)))
            a, b, squares = wide(x), wide(other), [np.sum(wide(x) ** 2)]
            self.expect("SquareSumAll", [x, typed(b * np.nan, dtype)], {}, squares, [np.sum(b * np.nan)], dtype=dtype)
            self.expect("SquareSumAll", [other, x], {}, [np.sum(b * b)], squares, dtype=dtype)
            y = a * wide(factor)[0] + b
            self.expect("FusedMulAddNL2loss", [x, other, factor], {}, y, [squares[0] / 2], dtype=dtype, floor=1e-6)
            self.expect("FusedMulAddN", [x, other, factor], {}, y, dtype=dtype, floor=1e-6)
        x = self.floats((3, 5, 7), edges=False)
        for axis, axes in ([0, -1], (0, 2)), ([1, -2], 1), ([], None):
            for keep in False, True:
                self.expect("SquareSumV1", [x], {"axis": axis, "keep_dims": keep},
                            np.sum(wide(x) ** 2, axes, keepdims=keep), dtype="float32")
        self.expect("SquareSumV1", [np.array(-7, np.int32)], {"axis": []}, np.int32(49))
        for layout, axes in ("NCHW", (0, 2)), ("NHWC", (0, 1)):
            self.expect("BiasAddGrad", [x], {"data_format": layout}, wide(x).sum(axes), dtype="float32", floor=1e-5)
        self.expect("GroupedBiasAddGrad", [x], {}, wide(x).sum(1), dtype="float32", floor=1e-5)
        for sizes in [0, 2, 0, 3, 0], [5], [0, 0]:
            rows, ends = x[0, :sum(sizes)], np.cumsum(sizes)
            sums = [part.sum(0) for part in np.split(wide(rows), ends[:-1])]
            for kind, marks in enumerate([ends, np.array(sizes, np.int32)]):
                self.expect("GroupedBiasAddGrad", [rows, marks], {"group_idx_type": kind}, sums, dtype="float32",
                            floor=1e-5)
        self.verify()

    def test_divergence(self):
        for shape in (0, 3), (5, 9):
            x, target = self.floats(shape, high=-2, edges=False), self.floats(shape, edges=False).clip(0)
            a, t = wide(x), wide(target)
            for is_log, terms in (False, np.where(t == 0, 0, t * (np.log(t) - a))), (True, np.exp(t) * (t - a)):
                total = terms.sum().reshape(1)
                results = {"none": terms, "sum": total, "mean": total / a.size, "batchmean": total / len(a)}
                for how, y in results.items():
                    self.expect("KLDivV2", [x, target], {"reduction": how, "log_target": is_log}, y, dtype="float32",
                                floor=1e-6)
        self.verify()

    def test_comparisons_and_extremes(self):
        for dtype in FLOATS:
            for shape in SHAPES:
                x1, x2 = self.floats(shape, dtype), self.floats(shape, dtype)
                a, b = wide(x1), wide(x2)
                self.expect("DataCompare", [x1, x2], {"atol": 0.5, "rtol": 0.25},
                            np.float32([np.sum(abs(a - b) > 0.5 + 0.25 * abs(b))]))
                self.expect("TensorEqual", [x1, x1], {}, [np.array_equal(a, a)])
            for op, find in ("ArgMaxWithValue", np.argmax), ("ArgMinWithValue", np.argmin):
                for axis, keep in (0, False), (-1, True):
                    values = np.take_along_axis(a, find(a, axis, keepdims=True), axis)
                    self.expect(op, [x1], {"dimension": axis, "keep_dims": keep},
                                find(a, axis, keepdims=keep).astype(np.int32), values if keep else values[0],
                                dtype=dtype, steps=0)
            self.expect("ArgMin", [x1], {"dimension": [1]}, a.argmin(1))
        self.expect("ArgMaxWithValue", [np.array(4, np.int32)], {"dimension": 0}, np.int32(0), np.int32(4))
        self.expect("TensorEqual", [np.zeros(3), -np.zeros(3)], {}, [True])
        self.expect("TensorEqual", [np.zeros(3), np.zeros(1)], {}, [False])
        self.verify()


class Maps(Oracle):
    def test_ada_cast_must_saturate(self):
        (self.folder / "c.yaml").write_text("{op: AdaCast, inputs: [{value: [65535, 2], dtype: uint16}], "
                                            "attrs: {pixel: 1}}")
        for got, code in (65504, 0), (np.inf, 1):
            np.save(self.folder / "y.npy", np.float16([got, 2]))
            self.assertEqual(self.opsrun("check", "c.yaml", "--got", "y=y.npy").returncode, code, got)

    def test_a_whole_quotient_has_one_truncation(self):
        (self.folder / "c.yaml").write_text("{op: TruncateDiv, direct: true, inputs: [{value: [-6], dtype: float16}, "
                                            "{value: [2], dtype: float16}]}")
        for got in -4, -3, -2.5, -2:
            np.save(self.folder / "y.npy", np.float16([got]))
            self.assertEqual(self.opsrun("check", "c.yaml", "--got", "y=y.npy").returncode, int(got != -3), got)

    def test_one_float(self):
        functions = {"Acos": np.arccos, "Asin": lambda x: np.arcsin(x.clip(-1, 1)), "Atan": np.arctan,
                     "Atanh": np.arctanh, "Erfc": np.vectorize(math.erfc, otypes=[float]), "Expm1": np.expm1,
                     "Log1p": np.log1p, "Ceil": np.ceil, "Trunc": np.trunc, "Round": np.rint, "Signbit": np.signbit,
                     "Sign": lambda x: np.nan_to_num(np.sign(x)), "IsFinite": np.isfinite, "IsInf": np.isinf,
                     "IsNan": np.isnan, "IsNegInf": np.isneginf, "IsPosInf": np.isposinf, "ZerosLike": np.zeros_like,
                     "OnesLike": np.ones_like}
        for dtype, shape in zip([*FLOATS, "float32", "float16"], [(7, 19)] * 3 + SHAPES):
            x = self.floats(shape, dtype)
            a = wide(x)
            for op, function in functions.items():
                self.expect(op, [x], {}, function(a), dtype=dtype)
            self.expect("Sinc", [x], {}, np.sinc(a), dtype=dtype, floor=2e-7)
            self.expect("Adds", [x], {"value": 0.375}, a + 0.375, dtype=dtype)
            self.expect("Fills", [x], {"value": 0.3}, np.full(shape, 0.3), dtype=dtype, steps=0)
            self.expect("Power", [x], {}, a, dtype=dtype, steps=0)
            self.expect("Power", [x], {"power": 1.5, "scale": 2, "shift": 7}, (a * 2 + 7) ** 1.5, dtype=dtype, steps=2)
            self.expect("NanToNum", [x], {"nan": np.inf, "posinf": 4, "neginf": np.nan},
                        np.select([a != a, a == np.inf, a == -np.inf], [np.inf, 4, np.nan], a), dtype=dtype, steps=0)
        x = np.float32([0.125, 0.375, 1.234, -250, 350, np.inf])
        for decimals in 2, -2:
            self.expect("Round", [x], {"decimals": decimals}, wide(x).round(decimals), dtype="float32")
        self.verify()

    def test_every_16_bit_value(self):
        x = np.arange(2 ** 16).astype(np.uint16)
        for pixel in 1, 3, 1023, 65535, 2 ** 24 + 1:
            product = x.astype(np.float32) * (np.float32(1) / np.float32(pixel))
            self.expect("AdaCast", [x], {"pixel": pixel}, np.minimum(product, 65504).astype(np.float16))
        counts = np.unpackbits(x.view(np.uint8)).reshape(-1, 16).sum(1, np.uint8)
        for dtype in "int16", "uint16":
            self.expect("PopulationCount", [x.view(dtype)], {}, counts)
        self.verify()

    def test_integers(self):
        for dtype in INTEGERS:
            a, b, c = (self.integers(shape, dtype) for shape in [(9, 11), (9, 11), (11,)])
            bits, one = 8 * a.itemsize, np.array([3], dtype)

            def quotient(p, q, _):
                if q == 0:
                    return 2 ** 32 - 1 if dtype == "int64" and 0 <= p < 2 ** 63 - 1 else -1
                return abs(p) // abs(q) * (1 if (p < 0) == (q < 0) else -1)

            self.expect("PopulationCount", [a], {},
                        exactly(lambda p, _: bin(p % 2 ** bits).count("1"), a).astype(np.uint8))
            for op, y in {"Invert": ~a, "Sign": np.sign(a), "Signbit": a < 0, "Trunc": a}.items():
                self.expect(op, [a], {}, y)
            for op, function in {"TruncateDiv": quotient, "AssignAdd": lambda p, q, _: p + q,
                                 "TruncateMod": lambda p, q, _: p - q * quotient(p, q, 0) if q else -1,
                                 "RightShift": lambda p, q, _: p >> min(max(q, 0), bits - 1),
                                 "AssignSub": lambda p, q, _: p - q, "Gcd": math.gcd}.items():
                self.expect(op, [a, b], {}, exactly(function, a, b))
            self.expect("AxpyV2", [a, b, c], {}, a + c * b)
            self.expect("Axpy", [a, c], {"alpha": 1}, a + c)
            self.expect("Addcmul", [a, b, c, one], {}, a + one * b * c)
            self.expect("FusedMulAddN", [a, b, one], {}, a * one + b)
        x = np.int32([-2 ** 31, -25, -15, -1, 0, 5, 16, 35, 2 ** 24 + 1, 2 ** 31 - 1])
        for op, inputs, attrs, y in [("Adds", [x], {"value": 0.75}, x.astype(np.float32) + np.float32(0.75)),
                                     ("Axpy", [x, x], {"alpha": 0.5}, x.astype(np.float32) * np.float32(1.5))]:
            self.expect(op, inputs, attrs, wide(y).clip(-2 ** 31, 2 ** 31 - 1).astype(np.int32))
        x = x[1:-2]
        self.expect("Round", [x], {"decimals": -1}, np.int32([round(int(one), -1) for one in x]))
        self.expect("RsqrtGrad", [x, x + 2], {}, (x * (x + 2) / -2).astype(np.int32) * x * x)
        self.expect("RsqrtGrad", [np.int8([3, -3]), np.int8([1, 5])], {}, np.int8([-13, 67]))
        self.expect("IsClose", [x, x + 2], {"rtol": 0.125}, np.isclose(x, x + 2, 0.125))
        self.expect("TruncateDiv", [x, np.float32([2.5])], {}, np.trunc(x / 2.5), dtype="float32", steps=0)
        self.expect("Fills", [x], {"value": -2.75}, np.full_like(x, -2))
        p, q, r = np.indices((2, 2, 2)).astype(bool)
        self.expect("AxpyV2", [p, q, r], {}, p | (q & r))
        self.verify()

    def test_several_floats(self):
        for dtype, shape in zip([*FLOATS, "float32", "float16"], [(7, 19)] * 3 + SHAPES):
            x, y, z, w = (self.floats(one, dtype) for one in (shape, shape, shape[-1:], shape))
            a, b, c, d = map(wide, (x, y, z, w))
            value, mask = np.float32([1.5]), self.random.integers(-1, 3, shape, np.int8)
            for op, inputs, attrs, want in [
                    ("ClipByNormNoDivSum", [x, y, z, w], {},
                     np.maximum(np.where(a <= b, a, np.sqrt(np.where(a > b, a, c))), d)),
                    ("Addcdiv", [x, y, z, value], {}, a + 1.5 * b / c),
                    ("Addcmul", [x, y, z, value], {}, a + 1.5 * b * c),
                    ("Axpy", [x, z], {"alpha": -0.75}, a - 0.75 * c),
                    ("AxpyV2", [x, y, z], {}, a + c * b),
                    ("IsClose", [x, y], {"rtol": 0.25, "atol": 0.5, "equal_nan": True},
                     np.isclose(a, b, 0.25, 0.5, True)),
                    ("IsClose", [x, x], {}, a == a),
                    ("Lerp", [x, y, typed(c, "float32")], {},
                     np.where(abs(c) < 0.5, a + c * (b - a), b - (b - a) * (1 - c))),
                    ("ir.MaskedScale", [x, np.asarray(mask)], {"value": 1.25}, a * mask * 1.25),
                    ("SqrtGrad", [x, y], {}, b / (2 * a)),
                    ("TruncateDiv", [x, z], {}, np.trunc(typed(a / c, "float32").astype(float))),
                    ("TruncateMod", [x, z], {}, np.fmod(a, c)),
                    ("AssignAdd", [x, BFloat16(b)], {}, a + round_to_bfloat16(b)),
                    ("AssignSub", [x, y], {}, a - b),
                    ("Eltwise", {"x": [x, y, w]}, {"mode": 2}, np.maximum(np.maximum(a, b), d)),
                    ("Eltwise", {"x": [x, y]}, {"mode": 0, "N": 2}, a * b),
                    ("Eltwise", {"x": [x, y]}, {"coeff": [0.5, -2]}, 0.5 * a - 2 * b)]:
                self.expect(op, inputs, attrs, want, dtype=dtype, floor=4e-6)
        self.verify()

    def test_gradients_by_finite_differences(self):
        x, dy = self.random.uniform(0.5, 4, (2, 23))
        for forward, backward in ("Sqrt", "SqrtGrad"), ("Rsqrt", "RsqrtGrad"):
            below, y, above = self.outputs_of([{"op": forward, "inputs": [x + shift], "direct": True}
                                               for shift in (-1e-6, 0, 1e-6)])
            for dtype in FLOATS:
                self.expect(backward, [typed(y["y"], dtype), typed(dy, dtype)], {},
                            dy * (above["y"] - below["y"]) / 2e-6, dtype=dtype, steps=4)
        self.verify()


class Generators(Oracle):
    def test_sequences(self):
        for dtype, start, limit, delta in [("float32", 4.5, -5, -0.75), ("float32", 0, 0.3, 0.1),
                                           ("float16", 1, 9, 0.1),
                                           ("bfloat16", 2, 900, 3), ("float32", 1, 5, 0), ("float32", 1, 5, -1),
                                           ("float32", 2, 2, 1), ("float32", 2, 1.5, 1)]:
            inputs = [typed([value], dtype) for value in (start, limit, delta)]
            a, b, step = (wide(one)[0] for one in inputs)
            for closed in False, True:
                count = 0 if not step else math.floor((b - a) / step) + 1 if closed else math.ceil((b - a) / step)
                self.expect("Range", inputs, {"is_closed": closed}, a + np.arange(count) * step, dtype=dtype)
        for dtype, *bounds in [("int32", 6, 97, 7), ("int32", 9, -3, -4), ("int32", 5, 210000, 3),
                               ("int64", 2 ** 62 + 1, 2 ** 62 + 9, 3),
                               ("int64", -2 ** 63, 2 ** 63 - 1, 2 ** 62)]:
            self.expect("Range", [np.array(one, dtype) for one in bounds], {}, np.array(list(range(*bounds)), dtype))
        for count in 0, 1, 2, 11, 40:
            for dtype in FLOATS:
                self.expect("LinSpace", [typed([-1.25], dtype), typed([6.5], dtype)], {"num": count},
                            np.linspace(-1.25, 6.5, count), dtype=dtype, floor=3e-7)
        self.expect("LinSpace", {}, {"start": 1, "stop": 2, "num": 70001}, np.linspace(1, 2, 70001), dtype="float32")
        self.expect("LinSpace", [np.int8([-5]), np.int8([5])], {"num": 5}, np.int8([-5, -2, 0, 2, 5]))
        self.verify()

    def test_shapes_and_patterns(self):
        for shapes in [()], [(3, 5), (), (7, 0, 4)], [(1,)] * 128:
            tensors = [{"shape": shape, "dtype": INTEGERS[index % 8]} for index, shape in enumerate(shapes)]
            self.expect("GetShape", {"x": tensors}, {}, np.int32(sum(shapes, ())))
        self.expect("Eye", {}, {"num_rows": 4, "num_columns": -1}, np.eye(4, dtype=np.float32))
        self.expect("Eye", {}, {"num_rows": 5, "num_columns": 3, "batch_shape": [2, 1], "dtype": "int8"},
                    np.tile(np.eye(5, 3, dtype=np.int8), (2, 1, 1, 1)))
        for dims in [], [0, 2], [3, 1, 7]:
            self.expect("Fill", {"value": np.int64([2 ** 62 + 1])}, {"dims": dims}, np.full(dims, 2 ** 62 + 1))
        for shape, axis in ((), -1), ((0,), 0), ((3, 5), -1), ((3, 5), 0), ((3, 5), 1):
            x = np.asarray(self.random.integers(-2, 6, shape))
            self.expect("OneHot", {"x": x, "on_value": np.float16([2.5]), "off_value": np.array(-1, np.float16)},
                        {"depth": 4, "axis": axis},
                        np.stack([np.where(x == place, 2.5, -1) for place in range(4)], axis).astype(np.float16))
        self.verify()

    def test_refusals(self):
        x, three = {"shape": [2, 3]}, {"shape": [3]}
        refused = [("SquareSumAll", [x, three], {}, "x2"), ("FusedMulAddN", [x, x, three], {}, "x3"),
                   ("AdaCast", [{**x, "dtype": "uint16"}], {"pixel": 0}, "pixel"),
                   ("Range", {}, {"start": 0, "limit": np.inf, "delta": 1}, "limit"),
                   ("Eltwise", {"x": [x, x]}, {"coeff": [1]}, "coeff"), ("Eye", {}, {"num_rows": -1}, "num_rows"),
                   ("ArgMin", [{"shape": [0]}], {"dimension": 0}, "empty")]
        outcomes = self.run_cases([{"op": op, "inputs": inputs, "attrs": attrs} for op, inputs, attrs, _ in refused])
        for outcome, (*_, word) in zip(outcomes, refused):
            self.assert_refused(outcome, "invalid", word)
