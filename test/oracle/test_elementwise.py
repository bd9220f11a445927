"""ElementwiseBinary against NumPy."""

import itertools
import random

import numpy as np
from support import BFloat16, CaseTest, round_to_bfloat16

DTYPES = ["float16", "bfloat16", "float32", "float64"]
UNARY = {"identity": np.positive, "neg": np.negative, "abs": np.abs, "relu": lambda x: np.maximum(x, 0)}
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "max": np.maximum,
          "min": np.minimum}
SPECIALS = [0.0, -0.0, np.inf, -np.inf, np.nan, 6e-8, 1e-40, 65504, -3e38]


def case(a, c, out=None, **attrs):
    outputs = {"outputs": {"d": {"dtype": out}}} if out else {}
    return {"op": "ElementwiseBinary", "inputs": {"a": a, "c": c}, "attrs": attrs, **outputs}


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
        path = self.save(np.float32([[0, 1], [2, 3]]))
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


class Refusals(CaseTest):
    def test_bad_cases_say_what_is_wrong(self):
        a, c = {"shape": [2, 3]}, {"shape": [2, 5]}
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
            (case({**a, "dtype": "bool"}, a), "unsupported", "bool"),
            ({**case(a, a), "core": "aicpu"}, "unsupported", "AI CPU"),
        ]
        for outcome, (_, status, *words) in zip(self.run_cases([refusal[0] for refusal in refusals]), refusals):
            self.assert_refused(outcome, status, *words)
