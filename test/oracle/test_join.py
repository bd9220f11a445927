"""ConcatD, ConcatV2, Pack, Split and AddN against NumPy."""

import itertools

import numpy as np
from support import BFloat16, CaseTest, as_view, round_to_bfloat16
from test_dimensions import evaluate

DTYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32",
          "float64", "complex64", "complex128"]


def random_bits(random, shape, dtype):
    """Any bit pattern, NaNs with payloads included."""
    count = int(np.prod(shape, dtype=int)) * np.dtype(dtype).itemsize
    return random.integers(0, 2 if dtype == "bool" else 256, count, dtype=np.uint8).view(dtype).reshape(shape)


def case_of(op, tensors, axis=0, parts=1):
    if op == "Split":
        return {"op": op, "inputs": {"split_dim": axis, "x": tensors[0]}, "attrs": {"num_split": parts}}
    attrs = {"Pack": {"axis": axis}, "AddN": {}}.get(op, {"concat_dim": axis})
    return {"op": op, "inputs": {"x": tensors}, "attrs": attrs}


def numpy_result(op, arrays, axis=0, parts=1):
    if op == "Split":
        return np.split(arrays[0], parts, axis)
    if op == "AddN":
        return [sum(arrays[1:], arrays[0])]
    return [np.stack(arrays, axis) if op == "Pack" else np.concatenate(arrays, axis)]


def shaped(*shapes, **fields):
    return [{"shape": shape, **fields} for shape in shapes]


class CopyTest(CaseTest):
    def test_random_cases_keep_every_bit(self):
        random = np.random.default_rng(1)
        cases, wanted = [], []
        for op, dtype, _ in itertools.product(["ConcatD", "ConcatV2", "Pack", "Split"], DTYPES, range(6)):
            shape = random.choice([0, 1, 2, 3, 5, 19], random.integers(op != "Pack", 4), p=[.05] + [.19] * 5)
            rank = len(shape) + (op == "Pack")
            axis, parts = int(random.integers(-rank, rank)), int(random.integers(1, 5))
            shapes = [shape.copy() for _ in range(1 if op == "Split" else parts)]
            for each in shapes if op != "Pack" else []:
                each[axis] = random.integers(0, 7) * (parts if op == "Split" else 1)
            arrays = [random_bits(random, each, dtype) for each in shapes]
            tensors = [as_view(random, array) if random.random() < 0.3 else array for array in arrays]
            cases.append(case_of(op, tensors, axis, parts))
            wanted.append(numpy_result(op, arrays, axis, parts))
        for case, outputs, want in zip(cases, self.outputs_of(cases), wanted):
            self.assertEqual([(y.dtype, y.shape, y.tobytes()) for y in outputs.values()],
                             [(y.dtype, y.shape, y.tobytes()) for y in want], case)
        self.check_kernels(cases)

    def test_cases_of_many_tasks_and_many_parts(self):
        """The two of over 24 MiB are streamed past the cache."""
        random = np.random.default_rng(2)
        work = [("ConcatD", [(700001,), (0,), (3,), (6500000,)], 0, 1), ("Pack", [(40000,)] * 3, 1, 1),
                ("ConcatD", [(3, 50001), (3, 0), (3, 1), (3, 9000)], 1, 1), ("Split", [(2900, 2400)], 1, 3),
                ("ConcatV2", [(2100, 1000), (2100, 9), (2100, 2)], 1, 1), ("Split", [(40, 4096)], -1, 4096),
                ("ConcatD", [(33, i % 4) for i in range(2048)], 1, 1)]
        cases, wanted = [], []
        for op, shapes, axis, parts in work:
            arrays = [random_bits(random, shape, "float32") for shape in shapes]
            cases.append(case_of(op, arrays, axis, parts))
            wanted.append(numpy_result(op, arrays, axis, parts))
        for outputs, want in zip(self.outputs_of(cases, "--threads", 3), wanted):
            self.assertTrue([y.tobytes() for y in outputs.values()] == [y.tobytes() for y in want])


class AddNTest(CaseTest):
    def test_random_sums_broadcast_and_wrap(self):
        random = np.random.default_rng(3)
        cases, wanted = [], []
        for dtype, count in itertools.product(DTYPES, [1, 2, 3, 4, 9, 20]):
            full = random.integers(1, 12, 3)
            shapes = [np.where(random.random(3) < 0.3, 1, full)[random.integers(0, 4):] for _ in range(count)]
            arrays = [random_bits(random, shape, dtype) if np.dtype(dtype).kind in "biu"
                      else np.asarray(random.integers(-50, 50, shape) * (1 + 2j if "complex" in dtype else 1), dtype)
                      for shape in shapes]
            cases.append(case_of("AddN", [as_view(random, x) if random.random() < 0.3 else x for x in arrays]))
            wanted.append(np.sum(np.broadcast_arrays(*arrays), axis=0, dtype=dtype))
        for outputs, want in zip(self.outputs_of(cases), wanted):
            np.testing.assert_array_equal(outputs["y"], want, strict=True)
        noisy = [case_of("AddN", shaped([70, 300], [300], [70, 1], [70, 300], [], dtype=dtype))
                 for dtype in ["bfloat16", "float16", "float32", "float64", "complex64"]]
        self.check_kernels(cases + noisy)

    def test_rounds_once(self):
        cases = [case_of("AddN", [make(np.array([x])) for x in (big, 1, 1, 0, 1, 1)]) for make, big in [
            (lambda x: x.astype("float16"), 2.0**12), (lambda x: x.astype("float32"), 2.0**25), (BFloat16, 2.0**9)]]
        self.assertEqual([outputs["y"][0] for outputs in self.outputs_of(cases)],
                         [2**12 + 4, 2**25 + 4, round_to_bfloat16(2**9 + 4)])

    def test_a_kernel_may_round_after_each_addition(self):
        random = np.random.default_rng(5)
        lists = [np.float32([[1], [0.001], [-1]]), np.float16([[1], [0.001], [-1]]),
                 random.normal(size=(9, 500)).astype(np.float32), random.normal(size=(9, 500)).astype(np.float16)]
        table = [(x, sum(x[1:], x[0]), "ok") for x in lists]
        table += [(x, (x[0] + x[1]) + (x[2] + x[3]) + x[4:].sum(0), "ok") for x in lists[2:]]
        table += [(lists[0], np.float32([0.00101]), "failed"), (lists[3], lists[3][1:].sum(0), "failed")]
        cases = [{**case_of("AddN", list(x)), "outputs": {"y": {"expect": y}}} for x, y, _ in table]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], [row[-1] for row in table])

    def test_a_long_list(self):
        case = {"op": "AddN", "attrs": {"N": 4096}, "shape": [5], "dtype": "int32"}
        self.check_kernels([case, {**case, "dtype": "float16"}])


class InferenceTest(CaseTest):
    def test_symbolic_results(self):
        table = [(case_of("ConcatD", shaped(["M", "K"], ["M", 4], [3, "J"])), ["2*M + 3", 4], ["K == 4", "J == 4"]),
                 (case_of("Pack", shaped(["B", 2], ["B", 2], ["B", 2]), -2), ["B", 3, 2], []),
                 (case_of("Split", shaped(["B", "3*H"]), 1, 3), ["B", "H"], []),
                 (case_of("Split", shaped(["N"]), 0, 4), ["N // 4"], ["N % 4 == 0"]),
                 (case_of("AddN", shaped(["S"], [4], ["B", 1])), ["B", 4], ["S == 1 or S == 4"])]
        for outcome, (_, shape, where) in zip(self.run_cases([row[0] for row in table], command="infer"), table):
            self.assertEqual((outcome.entry["outputs"][0]["shape"], outcome.entry["constraints"]), (shape, where))

    def test_constraints_hold_exactly_when_run_and_numpy_succeed(self):
        random = np.random.default_rng(4)
        dims = ["A", "B", "A", "B", "A + 1", "2*B", "A*B", "min(A, B)", 1, 2]
        work = [(op, [[dims[i] for i in random.integers(0, len(dims), 2)] for _ in range(1 if op == "Split" else 3)],
                 int(random.integers(-2, 2)), int(random.integers(1, 4)))
                for op in ["ConcatD", "ConcatV2", "Pack", "Split", "AddN"] * 30]
        cases = [case_of(op, shaped(*shapes), axis, parts) for op, shapes, axis, parts in work]
        bindings = [{"A": a, "B": b} for a in range(4) for b in range(4)]
        runs = iter(self.run_cases([{**case, "sweep": {name: [value] for name, value in binding.items()
                                                       if name in str(case["inputs"])}}
                                    for case in cases for binding in bindings]))
        for (op, shapes, axis, parts), inferred in zip(work, self.run_cases(cases, command="infer")):
            for binding, run in zip(bindings, runs):
                arrays = [np.zeros([evaluate(dim, binding) for dim in shape]) for shape in shapes]
                try:
                    want = [list(y.shape) for y in numpy_result(op, arrays, axis, parts)]
                except ValueError:
                    want = None
                entry = inferred.entry
                holds = inferred.status == "ok" and all(evaluate(c, binding) for c in entry["constraints"])
                got = [[evaluate(dim, binding) for dim in y["shape"]] for y in entry["outputs"]] if holds else None
                self.assertEqual(got, want, (op, shapes, axis, binding))
                self.assertEqual(run.status, "ok" if want else "invalid", run.error)

    def test_refusals_name_operands_and_numbers(self):
        pair = shaped([2, 3], [2, 3])
        table = [(case_of("ConcatD", shaped([2, "K"], [2, 3], [2, 5])), "invalid", "x2 [2, 5]", "x1 [2, 3]", "axis 1"),
                 (case_of("ConcatD", shaped([2, 3], [2])), "invalid", "x1 [2] has rank 1"),
                 (case_of("ConcatD", shaped([], [])), "invalid", "rank 0"),
                 (case_of("ConcatD", shaped([2**62], [2**62])), "invalid", "bits"),
                 (case_of("ConcatV2", pair, 2), "invalid", "concat_dim is 2", "-2 to 1"),
                 (case_of("ConcatV2", pair, [0, 1]), "invalid", "2 values"),
                 (case_of("Pack", pair, -4), "invalid", "-3 to 2"),
                 (case_of("Pack", shaped([1] * 8)), "invalid", "rank 8"),
                 (case_of("Split", shaped([7]), 0, 2), "invalid", "is 7", "num_split, 2"),
                 (case_of("Split", shaped([7]), 0, 0), "invalid", "num_split is 0"),
                 ({**case_of("AddN", pair), "attrs": {"N": 3}}, "invalid", "N is 3", "x is 2"),
                 (case_of("Pack", pair + shaped([2, 3], dtype="int8")), "unsupported", "x2 is int8"),
                 ({**case_of("AddN", pair), "outputs": {"y": {"dtype": "int8"}}}, "unsupported", "y as int8")]
        for outcome, (_, *want) in zip(self.run_cases([row[0] for row in table], command="infer"), table):
            self.assert_refused(outcome, *want)


class RouteTest(CaseTest):
    def test_cores(self):
        table = [("AddN", "int64", "auto", "aicore"), ("AddN", "int8", "auto", "aicpu"),
                 ("Pack", "complex64", "auto", "aicore"), ("Pack", "complex128", "auto", "aicpu"),
                 ("ConcatD", "float64", "auto", "aicore"), ("ConcatD", "float32", "aicpu", None),
                 ("ConcatV2", "float32", "auto", "unknown"), ("Split", "float32", "aicore", "unknown")]
        cases = [{**case_of(op, shaped([2], dtype=dtype)), "core": core} for op, dtype, core, _ in table]
        self.assertEqual([(o.status, o.entry["core"]) for o in self.run_cases(cases)],
                         [("ok" if core else "unsupported", core) for *_, core in table])

    def test_too_many_inputs_for_the_api_is_a_hazard(self):
        table = [("DAV_2002", 32, 8, 0, False), ("DAV_2002", 33, 8, 0, True), ("DAV_2201", 33, 8, -2, False),
                 ("DAV_2201", 33, 7, 0, True), ("DAV_2201", 33, 8, 1, True), ("DAV_2201", 2049, 8, 0, True),
                 ("DAV_3510", 2048, 7, 1, False), ("DAV_3510", 2049, 7, 1, True)]
        cases = [{"op": "ConcatD", "arch": arch, "shape": [2, width], "attrs": {"N": count, "concat_dim": axis}}
                 for arch, count, width, axis, _ in table]
        self.assertEqual([(o.status, o.hazards) for o in self.run_cases(cases)],
                         [("ok", ["api-refuses-count"] * refused) for *_, refused in table])
