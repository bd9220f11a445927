"""The spellings under `infer`: wherever the constraints hold, the library runs and gives the inferred shapes."""

import dataclasses
import itertools

import numpy as np

from definition_support import DefinitionTest, expected_of, needs_torch
from spelling_support import call_of, expansions
from test_dimensions import evaluate

SHAPES = {"x": "A B", "y": "A B", "m": "A B", "i": "A B", "w": "B C", "v": "B", "t": "C A B", "rows": "C"}
USUAL = {"A": 3, "B": 4, "C": 2}
BINDINGS = [USUAL, *(dict(zip("ABC", sizes)) for sizes in itertools.product((0, 1, 2, 5), (0, 1, 3, 6), (1, 4)))]


class SymbolicTest(DefinitionTest):
    header = ""

    def check(self, table):
        calls = [call_of(self.header, each, None) for line in table.split("\n") if line.strip()
                 for each in expansions(line.strip())]
        cases = [{**call.case(f"call{index}"), "inputs": {
            name: {"shape": SHAPES[name].split(), "dtype": value.dtype.name} for name, value in call.inputs.items()}}
            for index, call in enumerate(calls)]
        for call, outcome in zip(calls, self.outcomes_of(cases, command="infer")):
            with self.subTest(call.label):
                self.assertEqual(outcome.status, "ok", outcome.error)
                for sizes in BINDINGS:
                    self.check_binding(call, outcome.entry, sizes)

    def check_binding(self, call, entry, sizes):
        if not all(evaluate(text, sizes) for text in entry["constraints"]):
            self.assertIsNot(sizes, USUAL, entry["constraints"])
            return
        inputs = {name: np.zeros([sizes[symbol] for symbol in SHAPES[name].split()], value.dtype)
                  for name, value in call.inputs.items()}
        expected = expected_of(dataclasses.replace(call, inputs=inputs))
        if expected.error and 0 in sizes.values() and {"i", "rows"} & {*inputs}:
            return  # An index in a tensor is checked when the graph runs.
        self.assertIsNone(expected.error, (sizes, entry["constraints"]))
        self.assertEqual([(output["dtype"], [evaluate(str(size), sizes) for size in output["shape"]])
                          for output in entry["outputs"]],
                         [(result.dtype, list(result.values.shape)) for result in expected.eager], sizes)


class NumPy(SymbolicTest):
    header = "import math\nimport numpy as np"

    def test_shapes(self):
        self.check("""
            x + v, x * x.shape[-1] ** -0.5, 1 / math.sqrt(x.shape[0] + 1) * x, x / np.sqrt(x.shape[1]), i % 3 < x.size
            x[<1:|:-1|::2|::-1|-2:|1:3|2::-2|0|-1|None, ..., 1|:, :x.shape[1] // 2|:, -x.shape[0]:|rows|rows, rows>]
            x[<1:|:, ::2|::-1|0|m|m[:, 0]|rows>] += 1; x
            t.reshape(<-1|-1, t.shape[2]|t.shape[0], -1, 2|np.prod(t.shape[:2]), -1>)
            np.<split|array_split>(x, <2|[1, 3]>, 1)
            np.concatenate([x, y]), np.stack([x, y], -1), np.tile(x, (2, 1, 3)), x.repeat(2, 1), np.roll(x, 1, 1)
            np.pad(x, ((1, 2), (0, 1)), <'constant'|'edge'|'reflect'|'wrap'>)
            np.diff(x), np.diagonal(x, 1), np.triu(x), np.flip(t), np.broadcast_to(v, t.shape), np.diag(v)
            np.arange(x.shape[1]), np.arange(1, x.shape[1], 2.0), np.linspace(0, 1, len(x)), np.eye(len(v))
            np.array(x.shape), np.full(x.shape, x.shape[0]), np.zeros_like(t)
            np.<sum|mean|var|max|argmin|any|median|cumsum|sort|linalg.norm>(t, axis=1)
            x @ w, t @ v, np.dot(t, w), np.einsum('cab,bd->cad', t, w), np.outer(v, x), np.tensordot(t, x)
            np.take_along_axis(x, i, 1), np.take(x, rows, 1), x[x > 0].mean()
            np.lib.stride_tricks.sliding_window_view(x, 2, 1)
        """)


@needs_torch
class Torch(SymbolicTest):
    header = "import torch\nimport torch.nn.functional as F"

    def test_shapes(self):
        self.check("""
            x.chunk(2, -1)
            x.split([1, x.size(1) - 1], 1)
            x.repeat(1, 3).split(x.size(1), 1)
            x.narrow(1, 1, 2), x.unfold(1, 2, 2), x[:, None].expand(-1, 3, -1), x.T.reshape(-1), t.flatten(1)
            x.unflatten(1, (2, -1)), x.repeat_interleave(2, 0), x.repeat(1, x.size(0)), F.pad(x, (1, -1))
            torch.broadcast_tensors(v, t), torch.meshgrid(v, rows.float(), indexing='ij')
            x.topk(2), x.max(1), x.cummax(1), x.median(1)
            x.std(1), x.logsumexp(1), x.softmax(1), x.norm(dim=1), x.masked_fill(m, x.size(0))
            x.gather(1, i), x.scatter_add(1, i, y), x.index_select(1, rows), x.index_add(1, i[0], y)
            F.layer_norm(t, t.shape[-1:], v), F.rms_norm(t, (t.size(-1),)), F.group_norm(w.mT[..., None] + v, 2)
            F.linear(t, x, x[:, 0]), torch.addmm(w[0], x, w), F.glu(x), F.one_hot(rows, x.size(1))
            F.scaled_dot_product_attention(t, t, t, <is_causal=True|x @ x.T>)
            F.cross_entropy(x, i[:, 0], label_smoothing=0.1)
        """)
