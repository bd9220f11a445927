"""The catalogue's reductions against NumPy."""

import warnings

import numpy as np
from support import BFloat16, CaseTest, as_view, round_to_bfloat16

INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
FLOATS = ["float16", "bfloat16", "float32", "float64"]
INEXACT = FLOATS + ["complex64", "complex128"]
ORDERED = ["bool"] + INTEGERS + FLOATS
ALL = ["bool"] + INTEGERS + INEXACT
DTYPES = {"ReduceSum": ALL, "ReduceMean": INTEGERS + INEXACT, "ReduceProd": ALL, "ReduceMax": ORDERED,
          "ReduceMin": ORDERED, "ReduceAll": ALL, "ReduceAny": ALL, "ReduceLogSumExp": INEXACT, "ReduceVar": INEXACT,
          "ReduceStdV2": INEXACT, "ArgMaxV2": ORDERED}
SPREADS = {"ReduceVar": "var", "ReduceStdV2": "std"}
TOLERANCE = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 1e-5, "complex64": 1e-5, "float64": 1e-13,
             "complex128": 1e-13}
INF, NAN = np.inf, np.nan


def case(op, x, axes, keep=False, **attrs):
    """Direct, so that dtypes with no route run too."""
    if op == "ArgMaxV2":
        attrs.update(dimension=axes[0])
    elif op in SPREADS:
        attrs.update(dim=axes, keepdim=keep)
    else:
        attrs.update(axes=axes, keep_dims=keep)
    return {"op": op, "inputs": {"x": x}, "attrs": attrs, "direct": True}


def random_layout(random, op, most):
    """A shape of up to about `most` elements, and some of its axes."""
    rank = int(random.integers(1, 5))
    shape = [max(1, int(most ** share)) for share in random.dirichlet([0.7] * rank) * random.uniform(0.3, 1)]
    count = 1 if op == "ArgMaxV2" else random.integers(1, rank + 1)
    return shape, [int(axis - rank * random.integers(2)) for axis in random.permutation(rank)[:count]]


def random_data(random, op, shape, dtype):
    if dtype == "bool" or op in ("ReduceAll", "ReduceAny"):
        values = random.random(shape) < random.choice([0.02, 0.5, 0.98])
        return values.astype(dtype.replace("bfloat16", "float32"))
    if dtype in INTEGERS:
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = random.normal(size=shape) + (1j * random.normal(size=shape) if "complex" in dtype else 0)
    values = 1 + values / 64 if op == "ReduceProd" else values
    return round_to_bfloat16(values) if dtype == "bfloat16" else values.astype(dtype)


def integer_mean(x, **over):
    total = np.asarray(x.astype(object).sum(**over), object)
    exact = [abs(int(value)) // (x.size // total.size) * (-1 if value < 0 else 1) for value in total.flat]
    return np.array(exact, x.dtype).reshape(total.shape)


def expected(op, x, axes, keep):
    """Each output by name; inexact ones in long double."""
    over = {"axis": tuple(axes), "keepdims": keep}
    exact = x.dtype.kind in "biu"
    wide = x if exact else x.astype(np.result_type(x, np.longdouble))
    if op in SPREADS:
        return {SPREADS[op]: getattr(wide, SPREADS[op])(ddof=1, **over), "mean": wide.mean(**over)}
    return {"y": {
        "ReduceSum": lambda: wide.sum(dtype=np.int64 if x.dtype == bool else wide.dtype, **over),
        "ReduceMean": lambda: integer_mean(x, **over) if exact else wide.mean(**over),
        "ReduceProd": lambda: wide.prod(dtype=wide.dtype, **over),
        "ReduceMax": lambda: x.max(**over),
        "ReduceMin": lambda: x.min(**over),
        "ReduceAll": lambda: x.all(**over),
        "ReduceAny": lambda: x.any(**over),
        "ReduceLogSumExp": lambda: np.log(np.exp(wide).sum(**over)),
        "ArgMaxV2": lambda: x.argmax(axes[0]),
    }[op]()}


class CatalogueReductions(CaseTest):
    def assert_results(self, table):
        """Each row is a case and the value of its first output, which both solutions must give."""
        for solution in ("reduce", "reference"):
            results = self.outputs_of([row[0] for row in table], "--solution", solution)
            for (given, want), outputs in zip(table, results, strict=True):
                got, message = next(iter(outputs.values())), f"{solution}: {given}"
                self.assertEqual(got.shape, np.shape(want), message)
                if got.dtype.kind in "biu":
                    self.assertEqual(got.tolist(), np.asarray(want).tolist(), message)
                else:
                    np.testing.assert_allclose(got, want, rtol=4 * np.finfo(got.dtype).eps, err_msg=message)

    def test_every_dtype_against_numpy(self):
        random = np.random.default_rng(1)
        cases, wanted = [], []
        for op, dtype in [(op, dtype) for op, dtypes in DTYPES.items() for dtype in dtypes] * 4:
            shape, axes = random_layout(random, op, 2000)
            x, keep = random_data(random, op, shape, dtype), bool(random.integers(2))
            given = BFloat16(x) if dtype == "bfloat16" else as_view(random, x) if random.integers(2) else x
            cases.append(case(op, given, axes, keep))
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of the variance of one element
                wanted.append((op, dtype, x, expected(op, x, axes, keep)))
        for solution in ("reduce", "reference"):
            for (op, dtype, x, want), got in zip(wanted, self.outputs_of(cases, "--solution", solution), strict=True):
                self.assertEqual(list(got), list(want))
                for name, values in want.items():
                    message = f"{solution}: {name} of {op}, {dtype} {x.shape}"
                    self.assertEqual(got[name].shape, values.shape, message)
                    if values.dtype in (np.longdouble, np.clongdouble):
                        self.assertEqual(got[name].dtype, x.real.dtype if name in SPREADS.values() else x.dtype)
                        np.testing.assert_allclose(got[name], values, TOLERANCE[dtype], TOLERANCE[dtype], True, message)
                    else:
                        np.testing.assert_array_equal(got[name], values, message, strict=True)

    def test_kernels(self):
        random = np.random.default_rng(2)
        cases = []
        for op, dtypes in DTYPES.items():
            for dtype, fill in [(dtype, fill) for dtype in dtypes for fill in ("uniform", "edges", "edges")]:
                shape, axes = random_layout(random, op, 150000 if random.random() < 0.1 else 2000)
                cases.append({**case(op, {"dtype": dtype, "shape": shape, "fill": fill}, axes), "seed": len(cases)})
        self.check_kernels(cases)

    def test_argmax_finds_the_first_across_tiles_and_threads(self):
        random = np.random.default_rng(3)
        table = []
        for shape, axis in [([300001], 0), ([3, 65545], 1), ([70001, 3], 0), ([5, 4000, 9], 1), ([40, 5000], 0)]:
            for dtype in ("float16", "float32", "int64"):
                x = random.integers(0, 1000, shape).astype(dtype)
                x[random.random(shape) < 2 / shape[axis]] = 1000 if dtype == "int64" else random.choice([1000, NAN])
                table.append((case("ArgMaxV2", x, [axis]), x.argmax(axis)))
            rising = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
            table.append((case("ArgMaxV2", as_view(random, rising), [axis]), rising.argmax(axis)))
        self.assert_results(table)

    def test_every_row_length(self):
        random = np.random.default_rng(5)
        table = []
        for width in [*range(1, 140), 287, 288, 1155, 8199]:
            for dtype in ("int8", "float32", "float64"):
                x = random.integers(-99, 99, (random.integers(1, 70), width)).astype(dtype)
                table += [(case("ReduceSum", x, [1]), x.sum(1, x.dtype)), (case("ReduceMin", x, [1]), x.min(1))]
        self.assert_results(table)

    def test_sums_of_halves_in_every_layout(self):
        random = np.random.default_rng(7)
        table = []
        for shape, axis in [([5, 128], 1), ([9, 263], 1), ([3, 8195], 1), ([70001], 0), ([7, 16], 0), ([67, 45], 0),
                            ([19, 8200], 0), ([5, 43, 21], 1)]:
            x = random.integers(-3, 4, shape)
            table += [(case("ReduceSum", x.astype(np.float16), [axis]), x.sum(axis).astype(np.float16)),
                      (case("ReduceSum", BFloat16(x), [axis]), round_to_bfloat16(x.sum(axis)))]
        self.assert_results(table)

    def test_products_whose_parts_leave_the_range(self):
        random = np.random.default_rng(6)
        table = []
        for dtype, reach in [("float32", 120), ("float64", 1000)]:
            for results, half in [(300, 2), (7, 45), (3, 2100), (1, 40001)]:
                powers = random.integers(-reach, reach, (results, half))
                signs = random.choice([-1.0, 1.0], (results, 2 * half))
                # The second half undoes the first a few places later, so the reference's long double holds too.
                order = np.argsort(np.tile(np.arange(half), 2) + random.random(2 * half) * 4)
                x = np.ldexp(signs, np.hstack([powers, -powers])[:, order]).astype(dtype)
                x[:, 0] *= 3
                table += [(case("ReduceProd", x, [1]), 3 * signs.prod(1)),
                          (case("ReduceProd", x.T.copy(), [0]), 3 * signs.prod(1))]
                turns = random.choice(np.complex64([1, 1j, 1 + 1j]), x.shape, p=[0.5, 0.5 - 0.2 / half, 0.2 / half])
                table += [(case("ReduceProd", z, [axis]), 3 * (signs * turns).prod(1))
                          for z, axis in ((x * turns, 1), ((x * turns).T.copy(), 0))]
            tiny, huge = np.finfo(dtype).smallest_subnormal, 2.0 ** reach
            rows = np.array([[tiny, tiny, huge, huge], [huge, huge, 0, 1], [tiny, tiny, -INF, 1], [huge, huge, NAN, 1],
                             [tiny] * 4, [huge, huge, huge, -1], [tiny, 0.5, 6, 1]], dtype)
            want = [(float(tiny) * huge) ** 2, 0, -INF, NAN, 0, -INF, 3 * float(tiny)]
            table += [(case("ReduceProd", np.hstack([rows, np.ones((7, ones), dtype)]), [1]), want) for ones in (0, 99)]
        self.assert_results(table)

    def test_products_that_drift_out_of_the_range_and_back(self):
        random = np.random.default_rng(8)
        table = []
        for dtype, half in [("float32", 1003), ("float64", 5001), ("complex64", 1003), ("complex128", 5001)]:
            signs = random.choice([-1, 1, 1j] if "complex" in dtype else [-1, 1], (21, 2 * half))
            x = (signs * np.repeat([0.25, 4], half)).astype(dtype)
            table += [(case("ReduceProd", x, [1]), signs.prod(1)), (case("ReduceProd", x.T.copy(), [0]), signs.prod(1))]
        self.assert_results(table)

    def test_a_complex_product_does_not_depend_on_a_neighbour_that_underflows(self):
        rows = [[complex(INF, 1), 2 + 1j], [1e30 + 1e-20j, 1], [0, 1e30j]]
        results = self.outputs_of([case("ReduceProd", np.complex64([row, [1e-30, 1e-30]]), [1]) for row in rows])
        np.testing.assert_array_equal([outputs["y"] for outputs in results],
                                      np.complex64([[complex(INF, INF), 0], [1e30 + 1e-20j, 0], [0, 0]]))

    def test_special_values(self):
        rows = np.float32([[1, NAN, NAN], [-INF, -INF, -INF], [1, INF, INF], [INF, -INF, 0], [-0.0, 0.0, -INF]])
        self.assert_results([(case(op, rows, [1]), want) for op, want in {
            "ReduceSum": [NAN, -INF, INF, NAN, -INF], "ReduceMean": [NAN, -INF, INF, NAN, -INF],
            "ReduceProd": [NAN, -INF, INF, NAN, NAN], "ReduceMax": [NAN, -INF, INF, INF, 0],
            "ReduceMin": [NAN, -INF, 1, -INF, -INF], "ReduceAll": [True, True, True, False, False],
            "ReduceLogSumExp": [NAN, -INF, INF, INF, np.log(2)], "ReduceVar": [NAN] * 5, "ArgMaxV2": [1, 0, 1, 0, 0],
        }.items()] + [(case("ReduceAny", np.float32([[-0.0, 0], [0, NAN], [1e-45, 0]]), [1]), [False, True, True])])
        zeros = [case(op, np.float32([-0.0] * 3), [0]) for op in ("ReduceMax", "ReduceMin", "ReduceProd")]
        self.assertEqual([np.signbit(outputs["y"]) for outputs in self.outputs_of(zeros)], [True] * 3)

    def test_large_values(self):
        self.assert_results([
            (case("ReduceLogSumExp", np.float32([[1e3, 1e3], [-1e3, -1e3], [3e38, -3e38], [-1e9, 2]]), [1]),
             [1e3 + np.log(2), -1e3 + np.log(2), 3e38, 2]),
            (case("ReduceLogSumExp", np.float64([1e308, 1e308]), [0]), 1e308),
            (case("ReduceMean", np.float16([60000] * 9), [0]), 60000),
            (case("ReduceVar", np.float32([2**24, 2**24 + 2]), [0]), 2),
            (case("ReduceVar", np.float64([2**53, 2**53 + 2]), [0]), 2),
            (case("ReduceStdV2", np.float32([3e38, -3e38]), [0], correction=0), 3e38),
            (case("ReduceStdV2", np.full(1001, 0.1, np.float32), [0]), 0),
            (case("ReduceStdV2", np.full(1001, 0.1), [0]), 0),
        ])

    def test_integer_limits(self):
        self.assert_results([
            (case("ReduceSum", np.int8([127, 1]), [0]), -128),
            ({**case("ReduceSum", np.int8([127, 1]), [0]), "outputs": {"y": {"dtype": "int64"}}}, 128),
            (case("ReduceMean", np.int8([[127, 127], [-128, -127]]), [1]), [127, -127]),
            ({**case("ReduceMean", np.int8([1, 2]), [0]), "outputs": {"y": {"dtype": "float32"}}}, 1.5),
            (case("ReduceMax", np.uint64([2**64 - 2, 2**64 - 1]), [0]), 2**64 - 1),
            (case("ArgMaxV2", np.int64([[2**63 - 2, 2**63 - 1], [-2**63, -2**63]]), [1], dtype="int32"), [1, 0]),
        ])

    def test_nothing_to_reduce(self):
        x = np.zeros((2, 0), np.float32)
        values = {"ReduceSum": 0, "ReduceMean": NAN, "ReduceProd": 1, "ReduceAll": True, "ReduceAny": False,
                  "ReduceLogSumExp": -INF, "ReduceVar": NAN, "ReduceStdV2": NAN}
        self.assert_results([(case(op, x, [1]), [value] * 2) for op, value in values.items()]
                            + [(case(op, x, [0]), []) for op in DTYPES]
                            + [(case("ReduceVar", np.float32([1, 2]), [0], correction=5), INF)])
        for outcome in self.run_cases([case(op, x, [1]) for op in DTYPES if op not in values]):
            self.assert_refused(outcome, "invalid", "axis 1", "nothing")

    def test_rank_zero(self):
        x = np.array(3, np.float32)
        values = {"ReduceAll": True, "ReduceAny": True, "ReduceVar": NAN, "ReduceStdV2": NAN, "ArgMaxV2": 0}
        self.assert_results([(case(op, x, [-1], True), values.get(op, 3)) for op in DTYPES]
                            + [(case("ReduceSum", x, []), 3)])

    def test_empty_axes_follow_the_flag_in_run_and_infer(self):
        x = np.ones((2, 3), np.float32)
        table = [(case("ReduceSum", x, []), x), (case("ReduceSum", x, [], noop_with_empty_axes=False), 6),
                 (case("ReduceMean", x, [], True, noop_with_empty_axes=False), [[1]]),
                 (case("ReduceLogSumExp", x, []), 1 + np.log(6)),
                 (case("ReduceLogSumExp", x, [], noop_with_empty_axes=True), x),
                 (case("ReduceAll", x, []), x > 0), (case("ReduceVar", x, []), 0)]
        self.assert_results(table)
        for (_, want), outcome in zip(table, self.run_cases([row[0] for row in table], command="infer"), strict=True):
            self.assertEqual(outcome.entry["outputs"][0]["shape"], list(np.shape(want)))

    def test_symbolic_inference(self):
        x = {"shape": ["B", "N", 4]}
        total, largest, spread, alone = (outcome.entry for outcome in self.run_cases(
            [case("ReduceSum", x, [1], True), case("ReduceMax", x, [1]), case("ReduceVar", x, [0, -3, 2]),
             case("ReduceStdV2", x, [0], is_mean_out=False)], command="infer"))
        self.assertEqual([[(output["name"], output["shape"]) for output in entry["outputs"]]
                          for entry in (total, largest, spread, alone)],
                         [[("y", ["B", 1, 4])], [("y", ["B", 4])], [("var", ["N"]), ("mean", ["N"])],
                          [("std", ["N", 4])]])
        self.assertEqual(total["constraints"], [])
        self.assertEqual([[eval(text, {"N": n}) for n in range(3)] for text in largest["constraints"]],
                         [[False, True, True]])

    def test_the_judge_tells_sound_methods_from_unsound_ones(self):
        random = np.random.default_rng(4)
        x = (3000 + random.normal(size=(8, 500))).astype(np.float32)
        flat = np.full((8, 500), 0.1, np.float32)
        mean, squares = np.zeros((2, 8), np.float32)
        for count, column in enumerate(x.T, 1):
            step = column - mean
            mean += step / np.float32(count)
            squares += step * (column - mean)
        logits = np.where(random.random(x.shape) < 0.5, np.float32(-1e9), x - np.float32(2900))
        top = logits.max(1)
        powers = np.exp(logits - top[:, None])
        table = [("ReduceVar", x, x.var(1, ddof=1), "ok"), ("ReduceVar", x, squares / np.float32(499), "ok"),
                 ("ReduceStdV2", flat, flat.std(1, ddof=1), "ok"),
                 ("ReduceStdV2", flat, np.full(8, 1e-4, np.float32), "failed"),
                 ("ReduceVar", x, ((x * x).mean(1) - x.mean(1) ** 2) * np.float32(500 / 499), "failed"),
                 ("ReduceVar", x - np.float32(3000), x.var(1), "failed"),
                 ("ReduceLogSumExp", logits, top + np.log(powers.sum(1)), "ok"),
                 ("ReduceLogSumExp", logits, top + np.log(powers[:, :-32].sum(1)), "failed"),
                 ("ReduceLogSumExp", logits, np.full(8, INF, np.float32), "failed")]
        cases = [{**case(op, data, [1]), "outputs": {SPREADS.get(op, "y"): {"expect": result}}}
                 for op, data, result, _ in table]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], [row[-1] for row in table])

    def test_a_kernel_may_sum_the_mean_of_a_variance_in_float32(self):
        x = np.random.default_rng(0).normal(size=(256, 500)).astype(np.float32)
        means = [x.mean(1), np.cumsum(x, 1)[:, -1] / np.float32(500), x[:, 1:].mean(1)]
        cases = [{**case("ReduceVar", x, [1]), "outputs": {"mean": {"expect": mean}}} for mean in means]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], ["ok", "ok", "failed"])

    def test_refusals(self):
        x = np.ones((2, 3), np.float32)
        table = [(case("ReduceSum", x, [2]), "invalid", "from -2 to 1"),
                 (case("ReduceSum", x, [1, -1]), "invalid", "axis 1 twice"),
                 (case("ReduceVar", x, [0, 5]), "invalid", "dim[1]"),
                 (case("ArgMaxV2", x, [[0, 1]]), "invalid", "one axis"),
                 (case("ArgMaxV2", x, [0], dtype="float32"), "unsupported", "int32 or int64"),
                 ({**case("ArgMaxV2", {"shape": [0, 2**31 + 1]}, [1]), "outputs": {"y": {"dtype": "int32"}}},
                  "invalid", "too long"),
                 ({**case("ReduceSum", x, [0]), "outputs": {"y": {"dtype": "int32"}}}, "unsupported", "float dtype"),
                 (case("ReduceMax", x.astype(np.complex64), [0]), "unsupported", "complex64"),
                 (case("ReduceLogSumExp", x.astype(np.int32), [0]), "unsupported", "int32")]
        for (_, status, words), outcome in zip(table, self.run_cases([row[0] for row in table]), strict=True):
            self.assert_refused(outcome, status, words)


class WideMeanTest(CaseTest):
    def test_the_mean_of_64_bit_integers_does_not_wrap(self):
        random = np.random.default_rng(8)
        for x in [random.integers(-2**63, 2**63, (300, 7)), random.integers(-9, 9, (300, 4)),
                  random.integers(2**63, 2**64, (9, 70), "u8"), np.full((1, 4), 2**63 - 1)]:
            outputs, = self.outputs_of([{"op": "ReduceMean", "direct": True, "inputs": [x, [1]]}])
            sums = [sum(row) for row in x.tolist()]
            self.assertEqual(outputs["y"].tolist(), [abs(s) // x.shape[1] * (1 if s > 0 else -1) for s in sums])
