"""The bytes and operations that `bench` reports, against worked examples."""

from support import CaseTest

X = {"shape": [1000, 8]}
REPEATED_ROW = {"shape": [8], "view": {"shape": [1000, 8], "strides": [0, 1]}}


def defined(parameters, result, *inputs):
    return {"op": "f", "define": f"import torch\ndef f({parameters}): return {result}", "inputs": list(inputs)}


def indices(count):
    return {"shape": [count], "dtype": "int64", "range": [0, 7]}


class CostTest(CaseTest):
    def assert_costs(self, field, table):
        outcomes = self.run_cases([case for case, _ in table], "--time", "0.001", command="bench")
        for (case, want), outcome in zip(table, outcomes):
            with self.subTest(case=case):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(outcome.entry["timing"][field], want)

    def test_a_definition_reads_what_its_results_need(self):
        self.assert_costs("bytes", [
            (defined("x", "x[:2]", X), 4 * (16 + 16)),
            (defined("x", "x[:2] * x[-2:]", X), 4 * (32 + 16)),
            (defined("x", "x.flatten()[::100]", X), 4 * (80 + 80)),
            (defined("x", "x[:, 0].unfold(0, 3, 1)", X), 4 * (1000 + 998 * 3)),
            (defined("x", "x - x.mean(-1, keepdim=True)", X), 4 * (8000 + 8000)),
            (defined("x", "x[:2]", REPEATED_ROW), 4 * (8 + 16)),
            (defined("x, unused", "x + 1", {"shape": [3]}, X), 4 * (3 + 3)),
            (defined("table, rows", "table[rows]", X, indices(5)), 4 * (40 + 40) + 8 * 5),
            (defined("table, rows", "table[rows]", {"shape": [8, 2]}, indices(50)), 4 * (16 + 100) + 8 * 50)])

    def test_bytes_of_built_ins(self):
        self.assert_costs("bytes", [
            ({"op": "Slice", "inputs": [X], "attrs": {"offsets": [0, 0], "size": [2, 8]}}, 4 * (16 + 16) + 8 * 4),
            ({"op": "Tile", "inputs": [REPEATED_ROW], "attrs": {"multiples": [1, 2]}}, 4 * (8 + 16000) + 8 * 2),
            ({"op": "Shape", "inputs": [X]}, 4 * 2),
            ({"op": "ElementwiseBinary", "inputs": [X, X], "attrs": {"alpha": 0}}, 4 * (8000 + 8000))])

    def test_operations_of_built_ins(self):
        product = {"modeA": "mk", "modeB": "kn", "modeD": "mn", "alpha": 2}
        self.assert_costs("flops", [
            ({"op": "AddN", "inputs": {"x": [X, X, X]}}, 2 * 8000),
            ({"op": "ElementwiseBinary", "inputs": [X, X], "attrs": {"alpha": 2}}, 2 * 8000),
            ({"op": "Reduction", "inputs": [X], "attrs": {"modeA": "ij", "modeD": "i", "alpha": 2}}, 8000 + 1000),
            ({"op": "ReduceMean", "inputs": [X], "attrs": {"axes": [1]}}, 8000 + 1000),
            ({"op": "Transpose", "inputs": [X], "attrs": {"perm": [1, 0]}}, 0),
            ({"op": "Contraction", "inputs": [X, {"shape": [8, 3]}], "attrs": product}, 2 * 1000 * 8 * 3)])
