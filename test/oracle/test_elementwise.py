"""Permutation, ElementwiseBinary and ElementwiseTrinary against NumPy."""

import itertools
import random

import numpy as np
import test_primitives as primitives
from support import FIELD, BFloat16, CaseTest, round_to_bfloat16

DTYPES = ["float16", "bfloat16", "float32", "float64"]
UNARY = {"identity": np.positive, "neg": np.negative, "abs": np.abs, "relu": lambda x: np.maximum(x, 0)}
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "max": np.maximum,
          "min": np.minimum}
SPECIALS = [0.0, -0.0, np.inf, -np.inf, np.nan, 6e-8, 1e-40, 65504, -3e38]


def case(a, c, out=None, **attrs):
    outputs = {"outputs": {"d": {"dtype": out}}} if out else {}
    return {"op": "ElementwiseBinary", "inputs": {"a": a, "c": c}, "attrs": attrs, **outputs}


def permutation(a, out=None, **attrs):
    return {**case(a, None, out, **attrs), "op": "Permutation", "inputs": {"a": a}}


def stored(values, dtype):
    with np.errstate(all="ignore"):
        return BFloat16(values) if dtype == "bfloat16" else np.asarray(values).astype(dtype)


def values_of(tensor):
    return tensor.values if isinstance(tensor, BFloat16) else tensor


def aligned(values, modes, output_modes):
    kept = [modes.index(mode) for mode in output_modes if mode in modes]
    return values.transpose(kept)[tuple(slice(None) if mode in modes else None for mode in output_modes) + (...,)]


def random_layout(rng, most):
    """Extents by label, and modes for a, c and d."""
    extents = {}
    for label in "ijklm"[:rng.randint(0, 5)]:
        extents[label] = min(most, rng.choice([0] + 4 * [1, 2, 3, 4, 5, 7, 16, 17, 33, 130, 300]))
        most //= max(extents[label], 1)
    mode_a = [label for label in extents if rng.random() < 0.8]
    mode_c = [label for label in extents if label not in mode_a or rng.random() < 0.8]
    modes = {"modeA": mode_a, "modeC": mode_c, "modeD": list(extents)}
    return extents, {key: "".join(rng.sample(labels, len(labels)) if rng.random() < 0.5 else labels)
                     for key, labels in modes.items()}


def random_arithmetic(rng):
    scalars = [1, 1, 1, 0, -1, 0.1, 2.5, -1000.3]
    unary = 4 * ["identity"] + list(UNARY)
    return {"alpha": rng.choice(scalars), "gamma": rng.choice(scalars), "opA": rng.choice(unary),
            "opC": rng.choice(unary), "opAC": rng.choice(list(BINARY))}


def random_dtypes(rng):
    """For a, c and d."""
    return 3 * [rng.choice(DTYPES)] if rng.random() < 0.5 else rng.choices(DTYPES, k=3)


def expected(a, c, attrs, compute, out):
    """NumPy rounds each step to `compute`, as the operator must, so the values agree exactly."""
    def term(values, letter, scalar):
        values = aligned(values.astype(compute), attrs["mode" + letter], attrs["modeD"])
        return compute(attrs[scalar]) * UNARY[attrs["op" + letter]](values) if attrs[scalar] else np.zeros_like(values)

    with np.errstate(all="ignore"):
        result = np.asarray(BINARY[attrs["opAC"]](term(a, "A", "alpha"), term(c, "C", "gamma")))
        return round_to_bfloat16(result) if out == "bfloat16" else result.astype(out)


class Results(CaseTest):
    def assert_same(self, got, want, note=""):
        self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype), note)
        np.testing.assert_array_equal(got, want, str(note))

    def test_random_problems_match_numpy(self):
        rng, data = random.Random(1), np.random.default_rng(1)
        cases, wanted = [], []
        for _ in range(300):
            extents, modes = random_layout(rng, 40000)
            attrs, dtypes = {**modes, **random_arithmetic(rng)}, random_dtypes(rng)
            if attrs["opAC"] == "div":
                attrs.update(opC="identity")  # relu(-0) may be either zero, and a divisor would show which
            tensors = []
            for key, dtype in zip(["modeA", "modeC"], dtypes):
                shape = [extents[label] for label in modes[key]]
                values = np.where(data.random(shape) < 0.05, data.choice(SPECIALS, shape), data.normal(size=shape))
                tensors.append(stored(values, dtype))
            cases.append(case(*tensors, out=dtypes[2], **attrs))
            compute = np.float64 if "float64" in dtypes[:2] else np.float32
            wanted.append(expected(*map(values_of, tensors), attrs, compute, dtypes[2]))
        for outputs, want, problem in zip(self.outputs_of(cases), wanted, cases):
            self.assert_same(outputs["d"], want, problem["attrs"])

    def test_without_modes_it_broadcasts_as_numpy_does(self):
        shapes = [(), (1,), (3,), (5, 1), (5, 3), (2, 1, 1), (0, 1, 3)]
        data = np.random.default_rng(2)
        pairs = [(np.asarray(data.random(a)), np.asarray(data.random(c))) for a, c in itertools.product(shapes, shapes)
                 if len(a) < 3 or len(c) < 3]
        for solution in ["map", "reference"]:
            for outputs, (a, c) in zip(self.outputs_of([case(*pair) for pair in pairs], "--solution", solution), pairs):
                self.assert_same(outputs["d"], np.asarray(a + c))

    def test_large_outputs_have_the_same_bits_on_any_thread_count(self):
        data = np.random.default_rng(3)
        a, c = data.random((1501, 1403), np.float32), data.random((1403, 1501), np.float32)
        cases = [case(a, c, alpha=0.5, modeA="ji", modeC="ij"), case(a, a[0]), case(a, a, out="float64")]
        wanted = [np.float32(0.5) * a.T + c, a + a[0], (a + a).astype(np.float64)]
        for threads in [1, 3]:
            for outputs, want in zip(self.outputs_of(cases, "--threads", threads), wanted):
                self.assertEqual(outputs["d"].tobytes(), want.tobytes())

    def test_one_file_as_both_operands(self):
        path = FIELD / "E07_a.npy"
        [outputs] = self.outputs_of([case(path, path, modeA=["col", 7], modeC=[7, "col"])])
        self.assert_same(outputs["d"], np.float32([[0, 3], [3, 6]]))

    def test_d_has_the_dtype_of_c_and_compute_can_be_widened(self):
        big, one = np.float32([2**24]), np.float32([1])
        narrow, single, double = self.outputs_of([case(np.float64([1]), np.float16([2])), case(big, one, out="float64"),
                                                  case(big, one, out="float64", compute="float64")])
        self.assert_same(narrow["d"], np.float16([3]))
        self.assert_same(single["d"], np.float64([2**24]))
        self.assert_same(double["d"], np.float64([2**24 + 1]))

    def test_every_kernel_agrees_with_the_reference(self):
        rng = random.Random(4)
        cases = []
        for seed in range(400):
            extents, modes = random_layout(rng, 6000)
            dtypes, fill = random_dtypes(rng), rng.choice(["normal", "edges"])
            a, c = [{"shape": [extents[label] for label in modes[key]], "dtype": dtype, "fill": fill}
                    for key, dtype in zip(["modeA", "modeC"], dtypes)]
            compute = {"compute": rng.choice(["float32", "float64"])} if rng.random() < 0.2 else {}
            cases.append({**case(a, c, out=dtypes[2], **modes, **random_arithmetic(rng), **compute), "seed": seed})
        self.check_kernels(cases)


SCALARS = {"a": "alpha", "b": "beta", "c": "gamma"}
OPERATORS = {"Permutation": ("a", []), "ElementwiseBinary": ("ac", ["opAC"]),
             "ElementwiseTrinary": ("abc", ["opAB", "opABC"])}


def random_problem(rng, dtypes, unary, binary):
    """A case of any of the three operators with generated inputs. The widest of `dtypes` comes last."""
    op = rng.choice(list(OPERATORS))
    names, combiners = OPERATORS[op]
    extents, _ = random_layout(rng, 3000)
    unary, binary = [primitives.operators_for(dtypes[-1], choices) for choices in [unary, binary]]
    scalars = [1, 1, 0, -1, 3] + {"i": [1000], "u": [1000], "f": [0.375], "c": [0.5 - 2j]}[dtypes[-1][0]]
    inputs, attrs = {}, {key: rng.choice(binary) for key in combiners}
    whole = rng.choice(names)
    for name in names:
        modes = [label for label in rng.sample(list(extents), len(extents)) if name == whole or rng.random() < 0.7]
        inputs[name] = {"shape": [extents[label] for label in modes],
                        "dtype": dtypes[-1] if name == whole else rng.choice(dtypes)}
        attrs.update({"mode" + name.upper(): modes, "op" + name.upper(): rng.choice(unary),
                      SCALARS[name]: rng.choice(scalars)})
    attrs["modeD"] = rng.sample(list(extents), len(extents))
    return {"op": op, "inputs": inputs, "attrs": attrs, "outputs": {"d": {"dtype": dtypes[-1]}}}


def formula_value(problem, compute):
    attrs = problem["attrs"]
    result, *terms = [np.asarray(attrs[SCALARS[name]]).astype(compute) * primitives.UNARY[attrs["op" + name.upper()]](
        aligned(values.astype(compute), attrs["mode" + name.upper()], attrs["modeD"]))
        for name, values in problem["inputs"].items()]
    for key, term in zip(OPERATORS[problem["op"]][1], terms):
        result = primitives.BINARY[attrs[key]](np.asarray(result), np.asarray(term))
    return np.asarray(result)


class AllOperators(CaseTest):
    MIXTURES = [["float16", "float32"], ["float32", "float64"], ["float16", "float32", "complex64"],
                ["float64", "complex64", "complex128"], ["int8", "uint8", "int16"], ["uint16", "int32"],
                ["uint32", "int64"], ["uint8", "uint64"], ["int8"], ["uint8"]]

    def test_random_problems_match_numpy(self):
        rng, data = random.Random(5), np.random.default_rng(5)
        unary = ["identity", "neg", "abs", "conj", "relu", "floor", "tanh", "sin", "sigmoid", "gelu"]
        cases = []
        for dtypes in 40 * self.MIXTURES:
            exact = dtypes[-1] in primitives.INTEGERS
            problem = random_problem(rng, dtypes, unary, ["add", "sub", "mul", "max", "min"] + exact * ["div"])
            for name, tensor in problem["inputs"].items():
                real, imaginary = data.uniform(-1, 1, [2, *tensor["shape"]])
                values = real + 1j * imaginary if "complex" in tensor["dtype"] else real
                problem["inputs"][name] = stored(data.integers(-2**63, 2**63, tensor["shape"]) if exact else values,
                                                 tensor["dtype"])
            cases.append(problem)
        for outputs, problem in zip(self.outputs_of(cases), cases):
            got, note = outputs["d"], str(problem["attrs"])
            with np.errstate(over="ignore"):
                want = formula_value(problem, {"f": float, "c": complex}.get(got.dtype.kind, got.dtype))
            self.assertEqual((got.shape, got.dtype), (want.shape, problem["outputs"]["d"]["dtype"]), note)
            if got.dtype.kind in "iu":
                np.testing.assert_array_equal(got, want, note)
            else:
                tolerance = 32 * np.finfo(got.dtype).eps
                np.testing.assert_allclose(got, want, tolerance, tolerance, False, note)

    def test_every_kernel_agrees_with_the_reference(self):
        rng = random.Random(6)
        cases = []
        for seed, dtypes in enumerate(40 * (self.MIXTURES + 2 * [["bfloat16", "float32"], ["float16"], ["float64"]])):
            problem = random_problem(rng, dtypes, primitives.UNARY, primitives.BINARY)
            for tensor in problem["inputs"].values():
                tensor["fill"] = rng.choice(["uniform", "edges"])
            cases.append({**problem, "seed": seed})
        self.check_kernels(cases)

    def test_default_and_requested_dtypes(self):
        hundred, modes = np.int8([100]), {"modeA": "i", "modeD": "i"}
        pairs = [(case(hundred, hundred, out="int32"), np.int32([200])),
                 (case(hundred, hundred, out="int32", compute="int32"), np.int32([200])),
                 (case(np.int32([200]), hundred), np.int8([44])),
                 (permutation(hundred, out="float16", **modes), np.float16([100])),
                 (permutation(np.float16([3]), alpha=2, **modes), np.float16([6])),
                 (permutation(np.float32([-4]), "complex64", opA="sqrt", compute="complex64", **modes),
                  np.complex64([2j])),
                 (case(np.float64([1]), np.complex64([1j]), alpha=2j), np.complex64([3j])),
                 ({"op": "ElementwiseTrinary",
                   "inputs": {"a": np.ones((2, 1)), "b": np.ones(3), "c": np.ones((), "f4")}},
                  np.full((2, 3), 3, "f4"))]
        for solution in ["map", "reference"]:
            for outputs, (_, want) in zip(self.outputs_of([pair[0] for pair in pairs], "--solution", solution), pairs):
                np.testing.assert_array_equal(outputs["d"], want, strict=True)


class Permutations(CaseTest):
    def assert_keeps_bits(self, arrays, mode_a, mode_d):
        cases = [permutation(a, modeA=mode_a, modeD=mode_d) for a in arrays]
        for solution in ["map", "reference"]:
            for outputs, a in zip(self.outputs_of(cases, "--solution", solution), arrays):
                got, want = outputs["d"], aligned(a, mode_a, mode_d)
                self.assertEqual((got.shape, got.dtype, got.tobytes()), (want.shape, want.dtype, want.tobytes()))

    def test_any_bit_pattern_survives(self):
        noise = np.random.default_rng(7).bytes(16 * 2 * 19 * 33 * 17)
        dtypes = primitives.INTEGERS + primitives.COMPLEXES + ["float16", "float32", "float64"]
        self.assert_keeps_bits([np.frombuffer(noise, dtype).reshape(2, 19, 33, -1) for dtype in dtypes], "nchw", "nhwc")

    def test_e11_bfloat16_rounds_to_even(self):
        [outputs] = self.outputs_of([permutation(FIELD / "E11_a.npy", out="bfloat16", modeA="i", modeD="i")])
        self.assertEqual(outputs["d"].tolist(), [3.140625, 1.0, 1.015625])

    def test_e14_integer_row_becomes_a_column(self):
        self.assert_keeps_bits([np.load(FIELD / "E14_a.npy")], "ij", "ji")

    def test_e15_rows_of_any_length_are_copied(self):
        rows = [np.arange(2 * length, dtype="f4").reshape(2, length) for length in range(119, 138)]
        self.assert_keeps_bits([np.load(FIELD / "E15_a.npy"), *rows], "ij", "ij")


class Refusals(CaseTest):
    def test_bad_cases_say_what_is_wrong(self):
        a, c = {"shape": [2, 3]}, {"shape": [2, 5]}
        whole, pairs = {**a, "dtype": "int32"}, {**a, "dtype": "complex64"}
        refusals = [
            (case(a, c, modeA="ij", modeC="ij"), "invalid", "'j'", "3 in a", "5 in c"),
            (case({"shape": [2, 1]}, c, modeA="ij", modeC="ij"), "invalid", "'j'", "1 in a", "5 in c"),
            (case(a, c, modeA="ii", modeC="ij"), "invalid", "modeA", "'i'", "axes 0 and 1"),
            (case(a, a, modeA="ij", modeC="ij", modeD="ijj"), "invalid", "modeD", "'j'", "axes 1 and 2"),
            (case(a, c, modeA="ijk", modeC="ij"), "invalid", "modeA has 3 labels", "rank 2"),
            (case(a, a, modeA="ij"), "invalid", "modeC is missing"),
            (case(a, c, modeA="ik", modeC="ij"), "invalid", "'k' of a", "modeD"),
            (case(a, a, modeA="ij", modeC="ij", modeD="ijk"), "invalid", "'k' of d", "no input"),
            (case(a, c), "invalid", "[2, 3]", "[2, 5]"),
            (case(a, a, opA="add"), "invalid", "add"),
            (case(a, a, opAC="identity"), "invalid", "identity"),
            (case(a, a, alpha=1 + 2j), "invalid", "1+2j", "real"),
            (case(a, a, gamma=1e300), "invalid", "1e+300", "compute: float64"),
            (case(a, a, compute="float16"), "invalid", "float16", "float32, float64"),
            (permutation(a, modeA="ij"), "invalid", "modeD is missing"),
            (permutation(a, modeA="ij", modeD="i"), "invalid", "'j' of a"),
            (case(whole, whole, alpha=0.5), "invalid", "0.5", "whole"),
            (case(whole, whole, compute="int8"), "invalid", "int8", "int32, int64"),
            (case(whole, a), "unsupported", "int32", "float32"),
            (case(whole, {**a, "dtype": "uint64"}), "unsupported", "uint64"),
            (case(a, a, out="int32"), "unsupported", "int32"),
            (case(pairs, a), "invalid", "imaginary", "complex64"),
            (case(pairs, pairs, out="float32"), "invalid", "imaginary"),
            (case(pairs, pairs, compute="float64"), "invalid", "complex64, complex128"),
            (case({**a, "dtype": "bool"}, a), "unsupported", "bool"),
            ({**case(a, a), "core": "aicpu"}, "unsupported", "AI CPU"),
        ]
        for outcome, (_, status, *words) in zip(self.run_cases([refusal[0] for refusal in refusals]), refusals):
            self.assert_refused(outcome, status, *words)
