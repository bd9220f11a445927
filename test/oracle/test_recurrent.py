"""PyTorch's recurrent layers in a definition, and the judge of GRU and LSTM at their greatest depth."""

import itertools

import numpy as np

from definition_support import Call, DefinitionTest, draw, needs_torch
from support import CaseTest
from verdict_support import VerdictTest

GATES = {"GRU": 3, "LSTM": 4}
LAYERS = """
import torch
def f(x, states, weights, layers, both, batch_first):
    function, first = (torch.lstm, states) if len(states) == 2 else (torch.gru, states[0])
    return function(x, first, weights, weights[2].ndim == 1, layers, 0.0, False, both, batch_first)
"""
CELLS = """
import torch
def f(x, h, c, w, u, bias):
    return torch.gru_cell(x, h, w[:9], u[:9]), *torch.lstm_cell(x, (h, c), w, u, bias, -2 * bias)
"""


def drawn_weights(random, op, features, hidden, count, directions, dtype="float32"):
    rows, most = GATES[op] * hidden, hidden ** -0.5
    shapes = {"weight_ih": [[rows, features if i < directions else directions * hidden] for i in range(count)],
              "weight_hh": [[rows, hidden]] * count, "bias_ih": [[rows]] * count, "bias_hh": [[rows]] * count}
    return {name: [draw(random, shape, dtype, -most, most) for shape in each] for name, each in shapes.items()}


def interleaved(lists):
    return [tensor for tensors in zip(*lists) for tensor in tensors]


@needs_torch
class SpellingTest(DefinitionTest):
    def test_layers_and_cells(self):
        random, calls = np.random.default_rng(1), []
        for op, (layers, directions, batch_first, dtype) in itertools.product(
                GATES, [(1, 1, False, "float64"), (2, 2, True, "float32"), (2, 1, False, "float16")]):
            count = layers * directions
            inputs = {"x": draw(random, [3, 6, 4] if batch_first else [6, 3, 4], dtype),
                      "states": [draw(random, [count, 3, 5], dtype) for _ in range(GATES[op] - 2)],
                      "weights": interleaved(drawn_weights(random, op, 4, 5, count, directions, dtype).values())}
            calls.append(Call(LAYERS, "f", inputs,
                              {"layers": layers, "both": directions == 2, "batch_first": batch_first}))
        calls.append(Call(LAYERS, "f", {**calls[0].inputs, "x": draw(random, [6, 3, 7], "float64")},
                          calls[0].attrs, raises=True))
        shapes = {"x": [2, 4], "h": [2, 3], "c": [2, 3], "w": [12, 4], "u": [12, 3], "bias": [12]}
        calls.append(Call(CELLS, "f", {name: draw(random, shape) for name, shape in shapes.items()}))
        self.assert_agree(calls)


@needs_torch
class JudgeTest(VerdictTest):
    def test_200_steps_of_3_layers_in_both_directions(self):
        import torch
        random, hidden = np.random.default_rng(2), 24
        for op, (dtype, bias) in itertools.product(GATES, [("float32", 1.0001), ("float16", 1.01), ("bfloat16", 1.05)]):
            def layers(x, op=op, dtype=None, **lists):
                x, *weights = (tensor.to(dtype or x.dtype) for tensor in [x, *interleaved(lists.values())])
                state = x.new_zeros(6, x.shape[1], hidden)
                function, first = (torch.gru, state) if op == "GRU" else (torch.lstm, (state, state))
                return function(x, first, weights, True, 3, 0.0, False, True, False)

            def biased_at_the_end(bias=bias, **inputs):
                y, *states = layers(dtype=torch.float32, **inputs)
                y[-1, :, :hidden] *= bias
                return y, *states

            def with_gates_swapped(**inputs):
                weights = inputs["weight_hh"][4]
                weights[:2 * hidden] = weights[:2 * hidden].roll(hidden, 0)
                return layers(**inputs)

            self.assert_verdicts(
                {"op": op, "inputs": {"x": draw(random, [200, 3, 16], dtype),
                                      **drawn_weights(random, op, 16, hidden, 6, 2, dtype)},
                 "attrs": {"inputSize": 16, "hiddenSize": hidden, "numLayers": 3, "bidirectional": True}},
                ["y", "hn", "cn"][:GATES[op] - 1],
                {"PyTorch": layers, "in float64": lambda **inputs: layers(dtype=torch.float64, **inputs)},
                {"biased at the last step": biased_at_the_end, "two gates swapped in one layer": with_gates_swapped})

    def test_a_late_step_counts_where_large_weights_still_damp_errors(self):
        import torch
        random, hidden = np.random.default_rng(5), 64
        for op, dtype, most in [("GRU", "float32", 0.5), ("LSTM", "float32", 1), ("GRU", "float16", 0.5)]:
            def layer(x, op=op, **lists):
                state = x.new_zeros(1, x.shape[1], hidden)
                function, first = (torch.gru, state) if op == "GRU" else (torch.lstm, (state, state))
                return function(x, first, interleaved(lists.values()), False, 1, 0.0, False, False, False)

            def without_the_last_row(**inputs):
                y, *states = layer(**inputs)
                y[-1] = 0
                return y, *states

            weights = {name: [draw(random, [GATES[op] * hidden, hidden], dtype, -most, most)]
                       for name in ("weight_ih", "weight_hh")}
            self.assert_verdicts(
                {"op": op, "inputs": {"x": draw(random, [100, 2, hidden], dtype, -most, most), **weights},
                 "attrs": {"inputSize": hidden, "hiddenSize": hidden}},
                ["y", "hn", "cn"][:GATES[op] - 1], {"PyTorch": layer}, {"no last row": without_the_last_row})


class BuiltInTest(CaseTest):
    def case(self, op, x, **attrs):
        weights = drawn_weights(np.random.default_rng(3), op, 3, 5, 4, 2)
        return {"op": op, "inputs": {"x": {"shape": x}, **weights},
                "attrs": {"inputSize": 3, "hiddenSize": 5, "numLayers": 2, "bidirectional": True, **attrs}}

    def test_every_solution_at_any_length_and_batch(self):
        self.check_kernels([self.case(op, x) for op in GATES for x in ([1, 1, 3], [9, 19, 3], [4, 0, 3])])
        self.assertEqual(self.run_case(self.case("LSTM", [9000, 2, 3]), "--threads", "1", command="check").status, "ok")

    def test_a_right_kernel_passes_where_large_weights_feed_its_errors(self):
        random, cases = np.random.default_rng(4), []
        for op, hidden in [("LSTM", 64), ("GRU", 96)]:
            weights = {name: [draw(random, [GATES[op] * hidden, hidden], "float32", -1, 1) for _ in range(2)]
                       for name in ("weight_ih", "weight_hh")}
            cases.append({"op": op, "inputs": {"x": draw(random, [200, 2, hidden], "float32", -1, 1), **weights},
                          "attrs": {"inputSize": hidden, "hiddenSize": hidden, "numLayers": 2}})
        for outcome in self.run_cases(cases, "--threads", "1", command="check"):
            self.assertEqual(outcome.status, "ok", outcome.error)

    def test_a_result_that_passes_by_chaos_is_weak(self):
        random = np.random.default_rng(4)
        weights = {name: [draw(random, [256, 64], "float16", -3, 3)] for name in ("weight_ih", "weight_hh")}
        case = {"op": "LSTM", "inputs": {"x": draw(random, [60, 2, 64], "float16", -1, 1), **weights},
                "attrs": {"inputSize": 64, "hiddenSize": 64}}
        outputs = self.outputs_of([case])[0]
        outputs["y"] = np.concatenate([outputs["y"][:-1], np.zeros_like(outputs["y"][-1:])])
        (self.folder / "dump").mkdir()
        for name, values in outputs.items():
            np.save(self.folder / "dump" / name, values)
        outcome = self.run_case(case, "--got", self.folder / "dump", command="check")
        self.assertIn("of y by more than its largest value", outcome.entry["weak"])

    def test_symbolic_shapes(self):
        outputs = self.run_case(self.case("LSTM", ["B", "S", 3], batchFirst=True), command="infer").entry["outputs"]
        self.assertEqual([output["shape"] for output in outputs], [["B", "S", 10], [4, "B", 5], [4, "B", 5]])

    def test_the_fault_is_named(self):
        faults = {"weight_ih has 4": {"numLayers": 3}, "x is": {"inputSize": 4},
                  "weight_ih has the shape": {"projSize": 4}}
        outcomes = self.run_cases([self.case("LSTM", [2, 2, 3], **attrs) for attrs in faults.values()])
        for words, outcome in zip(faults, outcomes):
            self.assert_refused(outcome, "invalid", words)
