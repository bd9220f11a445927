"""Strided views, for operators that read them in place and for those that are handed a copy."""

import numpy as np
from support import CaseTest, as_view


def add_zero(view):
    return {"op": "ElementwiseBinary", "inputs": [{"shape": [6], "fill": "arange", "view": view}, {"value": 0}]}


class ViewTest(CaseTest):
    def test_a_view_gives_what_its_copy_gives(self):
        random = np.random.default_rng(3)
        plain, viewed = [], []
        for _ in range(40):
            x = random.standard_normal(random.integers(0, 9, random.integers(2, 5))).astype(random.choice(["f2", "f8"]))
            for op, count in [("Qr", 1), ("Histogram", 1), ("ElementwiseBinary", 2)]:
                plain.append({"op": op, "inputs": [x] * count})
                viewed.append({"op": op, "inputs": [as_view(random, x) for _ in range(count)]})
        for got, want in zip(self.outputs_of(viewed), self.outputs_of(plain)):
            np.testing.assert_equal(got, want)
        self.check_kernels(viewed)

    def test_zero_overlapping_and_unused_strides(self):
        views = [({"shape": [2, 3], "strides": [0, -2], "offset": 5}, [[5, 3, 1]] * 2),
                 ({"shape": [2, 2], "strides": [1, 1]}, [[0, 1], [1, 2]]),
                 ({"shape": [1, 2], "strides": [2**63 - 1, 1], "offset": 4}, [[4, 5]]),
                 ({"shape": [], "offset": 3}, 3), ({"shape": [0, 9], "offset": 99}, np.zeros((0, 9)))]
        for outputs, (_, want) in zip(self.outputs_of([add_zero(view) for view, _ in views]), views):
            np.testing.assert_array_equal(outputs["d"], want)

    def test_bounds(self):
        views = [({"shape": [2, 3], "offset": 1}, "view of a reaches element 6, but a has 6"),
                 ({"shape": [3], "strides": [-1], "offset": 1}, "element -1"),
                 ({"shape": [5, 5], "strides": [2**62, 2**62]}, "overflows 64 bits"),
                 ({"shape": [2, 3], "strides": [1]}, "rank 2 but 1 strides")]
        for outcome, (_, words) in zip(self.run_cases([add_zero(view) for view, _ in views]), views):
            self.assert_refused(outcome, "invalid", words)
