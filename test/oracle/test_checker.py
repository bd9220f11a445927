"""The kernel checker itself."""

import os
import unittest.mock

import support


class CheckerTest(support.CaseTest):
    def test_a_solution_that_cannot_be_planned_is_not_skipped(self):
        cases = [{"op": "Add", "shape": [9]},
                 {"op": "Contraction", "shape": [64, 64], "attrs": {"modeA": "ik", "modeB": "kj", "modeD": "ij"}}]
        self.check_kernels(cases)
        (self.folder / "libopenblas.so.0").write_text("no library")
        with unittest.mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder)):
            with self.assertRaisesRegex(AssertionError, "needs OpenBLAS"):
                self.check_kernels(cases)
