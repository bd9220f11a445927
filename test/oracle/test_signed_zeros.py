"""Which zero comes out: a maximum prefers 0, a minimum -0, and a copy keeps what it was given."""

import itertools

import numpy as np
from support import BFloat16, CaseTest

FLOATS = ["float16", "bfloat16", "float32", "float64"]
EVERY_WAY = [*(["--isa", name] for name in ["baseline", "avx2", "avx512"]), ["--solution", "reference"]]


def typed(values, dtype):
    return BFloat16(values) if dtype == "bfloat16" else np.asarray(values).astype(dtype)


def zeros(negative):
    return np.where(negative, -0.0, 0.0)


class SignedZeros(CaseTest):
    def assert_zeros(self, table):
        """Each row is a case, and where its result is -0."""
        for options in EVERY_WAY:
            for (case, negative), outputs in zip(table, self.outputs_of([case for case, _ in table], *options)):
                got, = outputs.values()
                label = f"{case['op']} {case.get('attrs')} of {got.dtype} with {options}"
                np.testing.assert_array_equal(got, 0, label)
                np.testing.assert_array_equal(np.signbit(got.real), negative, label)

    def test_elementwise_extremes(self):
        table = []
        for dtype, count in itertools.product(FLOATS, [3, 203]):
            p, q, r = np.random.default_rng(count).random((3, count)) < 0.5
            x, y, z = (typed(zeros(signs), dtype) for signs in [p, q, r])
            table += [({"op": "Maximum", "inputs": [x, y]}, p & q), ({"op": "Minimum", "inputs": [x, y]}, p | q),
                      ({"op": "Maximum", "inputs": [x, typed([-0.0], dtype)]}, p),
                      ({"op": "Minimum", "inputs": [typed([0.0], dtype), y]}, q),
                      ({"op": "ClipByValue", "inputs": [x, y, z]}, (p | r) & q),
                      ({"op": "ClipByValueV2", "inputs": [x, y, z]}, (p & q) | r),
                      ({"op": "ElementwiseBinary", "inputs": [x, y], "attrs": {"opAC": "max", "alpha": -2}}, ~p & q),
                      ({"op": "Permutation", "inputs": [x], "attrs": {"opA": "relu", "modeA": "i", "modeD": "i"}},
                       False)]
        self.assert_zeros(table)

    def test_one_zero_decides_a_reduction_wherever_it_lies(self):
        table = []
        for dtype, width, axis in itertools.product(FLOATS, [2, 9, 43, 301], [0, 1]):
            odd = np.eye(width + 1, width, dtype=bool)
            found = odd.any(axis=1)
            odd = odd if axis else odd.T.copy()
            for op, negative, want in [("Max", ~odd, ~found), ("Min", odd, found)]:
                x = typed(zeros(negative), dtype)
                attrs = {"opReduce": op.lower(), "modeA": "ij", "modeD": "ji"[axis]}
                table += [({"op": f"Reduce{op}", "inputs": {"x": x}, "attrs": {"axes": [axis]}}, want),
                          ({"op": "Reduction", "inputs": {"a": x}, "attrs": attrs}, want)]
        self.assert_zeros(table)

    def test_argmax_takes_the_first_of_two_zeros(self):
        x = np.tile(np.float32([-1, -0.0, 0.0, -1]), (40, 75))
        cases = [{"op": "ArgMaxV2", "inputs": {"x": data}, "attrs": {"dimension": axis}}
                 for data, axis in [(x, 1), (x.T.copy(), 0)]]
        for options in EVERY_WAY:
            for outputs in self.outputs_of(cases, *options):
                np.testing.assert_array_equal(outputs["y"], 1)

    def test_abs_neg_casts_and_copies(self):
        signs = np.random.default_rng(1).random((37, 35)) < 0.5
        table = []
        for dtype in [*FLOATS, "complex64", "complex128"]:
            x = typed(zeros(signs), dtype)
            table += [({"op": "Abs", "inputs": [x]}, False), ({"op": "Neg", "inputs": [x]}, ~signs),
                      ({"op": "Transpose", "inputs": {"x": x}, "attrs": {"perm": [1, 0]}}, signs.T),
                      ({"op": "Permutation", "inputs": [x], "attrs": {"modeA": "ij", "modeD": "ji"}}, signs.T),
                      ({"op": "Tile", "inputs": {"x": x}, "attrs": {"multiples": [1, 2]}}, np.tile(signs, 2)),
                      ({"op": "SelectV2", "inputs": [signs, x, x]}, signs),
                      *(({"op": "Cast", "inputs": [x], "attrs": {"dst_type": to}}, signs)
                        for to in [*FLOATS, "complex64", "complex128"])]
        self.assert_zeros(table)
