"""Ties and repeated indices: every choice that a kernel may make passes, whatever follows it, and garbage does not."""

import json
import textwrap

import numpy as np

import support
from definition_support import HAS_TORCH, needs_torch

if HAS_TORCH:
    import torch

SCORES = [1., 2, 2, 3, 4, 0]
WEIGHTS = [10., 20, 30, 40, 50, 60]


def definition(parameters, body):
    *steps, result = body.split("; ")
    lines = textwrap.indent("\n".join([*steps, f"return {result}"]), "    ")
    imports = "import numpy as np" if "np." in body else "import torch\nimport torch.nn.functional as F"
    return f"{imports}\ndef f({parameters}):\n{lines}\n"


class ChoiceTest(support.CaseTest):
    def verdicts(self, source, inputs, dumps):
        """The status of each dump, or `unjudged` where it passes only so."""
        (self.folder / "choice.py").write_text(source)
        path = self.write_cases([{"name": f"c{i}", "op": "choice.py:f", "inputs": inputs} for i in range(len(dumps))])
        for i, dump in enumerate(dumps):
            (self.folder / "dump" / f"c{i}").mkdir(parents=True, exist_ok=True)
            np.save(self.folder / "dump" / f"c{i}" / "y.npy",
                    dump.saved_form() if isinstance(dump, support.BFloat16) else dump)
        done = self.opsrun("check", path, "--got", "dump", "--json")
        self.assertTrue(done.stdout, done.stderr)
        entries = json.loads(done.stdout)["cases"]
        for entry in entries:
            self.assertIn(entry["status"], ("ok", "failed"), entry["error"])
        return ["unjudged" if entry["status"] == "ok" and entry["outputs"][0]["comparison"]["unjudged"]
                else entry["status"] for entry in entries]

    def assert_choices(self, body, inputs, dtype, right, wrong):
        with self.subTest(body):
            arrays = [np.asarray(x, "f4" if np.asarray(x).dtype.kind == "f" else "i8") for x in inputs.values()]
            dumps = [np.array(dump, dtype) for dump in right + wrong]
            self.assertEqual(self.verdicts(definition(", ".join(inputs), body), arrays, dumps),
                             ["ok"] * len(right) + ["failed"] * len(wrong))


class IndexTest(ChoiceTest):
    def test_views_casts_and_offsets_keep_the_rule_for_indices(self):
        right = np.array([[4, 3, 1, 2], [4, 3, 2, 1]])
        wrong = np.array([[4, 3, -7, 99999], [4, 3, 1, 1], [4, 3, 2, 0], [3, 4, 1, 2]])
        for body, dtype, change in [
                ("torch.argsort(s, descending=True)[:4]", "i8", lambda i: i),
                ("torch.argsort(s).flip(0)[:4]", "i8", lambda i: i),
                ("np.argsort(s)[-4:]", "i8", lambda i: i[::-1]),
                ("s.topk(4).indices.to(torch.int32).flip(0)", "i4", lambda i: i[::-1]),
                ("s.topk(4).indices + 100", "i8", lambda i: i + 100),
                ("s.topk(4).indices - torch.arange(2)[:, None]", "i8", lambda i: [i, i - 1]),
                ("s.topk(4).indices.reshape(2, 2).T", "i8", lambda i: i.reshape(2, 2).T)]:
            self.assert_choices(body, {"s": SCORES}, dtype, [*map(change, right)], [*map(change, wrong)])

    def test_most_places_may_be_tied(self):
        self.assert_choices("torch.argsort(s, descending=True)[:4]", {"s": [2., 2, 2, 2, 4] + [0] * 20}, "i8",
                            [[4, 3, 2, 1], [4, 0, 3, 1]], [[4, 3, 2, 5], [4, 3, 3, 1]])

    def test_a_stable_sort_leaves_no_choice(self):
        self.assert_choices("torch.argsort(s, descending=True, stable=True)[:3]", {"s": SCORES + [0] * 9}, "i8",
                            [[4, 3, 1]], [[4, 3, 2]])

    def test_other_steps_keep_an_index_among_the_tied(self):
        self.assert_choices("i = s.topk(3).indices; torch.cat([i, i * 2])", {"s": SCORES}, "i8",
                            [[4, 3, 1, 8, 6, 2], [4, 3, 2, 8, 6, 4]], [[4, 3, 3, 8, 6, 2], [4, 3, 1, 8, 6, 99]])

    def test_one_hot_is_open_only_at_the_tied_classes(self):
        self.assert_choices("F.one_hot(s.topk(1).indices, 4)[0]", {"s": [2., 0, 2, 1]}, "i8",
                            [[1, 0, 0, 0], [0, 0, 1, 0]], [[0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 2, 0]])


class ThroughIndexTest(ChoiceTest):
    def test_what_is_gathered_lies_among_the_tied(self):
        for body in ("w[s.topk(4).indices]", "w.gather(0, s.topk(4).indices)", "np.take(w, np.argsort(-s)[:4])",
                     "np.take_along_axis(w, np.argsort(s)[::-1], 0)[:4]",
                     "torch.stack([w, w], 1)[s.topk(4).indices][:, 1]"):
            self.assert_choices(body, {"s": SCORES, "w": WEIGHTS}, "f4", [[50, 40, 20, 30], [50, 40, 30, 20]],
                                [[50, 40, 999, -999], [50, 40, 20, np.nan], [50, 40, 20, 10], [40, 50, 20, 30]])

    def test_any_of_many_tied_rows_may_be_read(self):
        table = np.array([[5., 5], [1, 9], [70, 70], [9, 1], [4, 4]])
        self.assert_choices("w[s.topk(1).indices[0]]", {"s": [1., 1, 0, 1, 1], "w": table}, "f4",
                            [*table[[0, 1, 3, 4]]], [table[2]])
        table = np.random.default_rng(0).normal(size=(12, 3))
        self.assert_choices("w[s.topk(1).indices[0]]", {"s": [1.] * 12, "w": table}, "f4", [*table], [[9, 0, 0]])

    def test_a_scatter_is_open_only_at_the_tied_places(self):
        self.assert_choices("torch.zeros_like(s).scatter(0, s.topk(3).indices, 1.)", {"s": SCORES}, "f4",
                            [[0, 1, 0, 1, 1, 0], [0, 0, 1, 1, 1, 0]], [[1, 0, 0, 1, 1, 0], [0, 2, 0, 1, 1, 0]])
        self.assert_choices("torch.zeros_like(s).scatter(0, s.topk(4).indices, 1.)", {"s": SCORES}, "f4",
                            [[0, 1, 1, 1, 1, 0]], [[0, 0, 1, 1, 1, 0]])

    def test_any_writer_may_win_before_more_steps(self):
        for x, u, dtype in (([0., 0, 0], [5., 7, 1], "f4"), ([0, 0, 0], [5, 7, 1], "i8")):
            inputs = {"x": x, "i": [1, 1, 2], "u": u}
            self.assert_choices("x.scatter(0, i, u) * 2", inputs, dtype, [[0, 10, 2], [0, 14, 2]],
                                [[0, 0, 2], [0, 99, 2], [0, 14, 3]])
            self.assert_choices("x.scatter(0, i, u).flip(0)", inputs, dtype, [[1, 5, 0], [1, 7, 0]], [[1, 8, 0]])
            self.assert_choices("x.scatter(0, i, u)", inputs, dtype, [[0, 5, 1], [0, 7, 1]], [[0, 6, 1]])


TOP = "v, i = s.topk(4); "
NUCLEUS = "v, i = s.sort(descending=True); drop = v.float().softmax(-1).cumsum(-1) > 0.25; "
IDIOMS = [
    TOP + "w.gather(1, i)",
    TOP + "g = w.float().sigmoid().gather(1, i); g / g.sum(-1, keepdim=True)",
    TOP + "F.one_hot(i, 64).sum(1)",
    TOP + "(F.one_hot(i, 64) * v.float().softmax(-1)[..., None]).sum(1)",
    TOP + "torch.zeros_like(s).scatter(1, i, v.softmax(-1))",
    TOP + "torch.zeros_like(s).scatter_add(1, i, v)",
    TOP + "w * torch.zeros_like(s, dtype=torch.bool).scatter(1, i, True)",
    TOP + "m = torch.zeros_like(s); m[torch.arange(48)[:, None], i] = 1; m * w",
    TOP + "(table[i].float() * v.float().softmax(-1)[..., None]).sum(1)",
    TOP + "F.silu(table[i].float() * 8)",
    TOP + "torch.zeros(64).index_add(0, i.flatten(), v.flatten().float())",
    "v, i = s.float().softmax(-1).topk(4); torch.zeros(48, 64).scatter(1, i, v / v.sum(-1, keepdim=True))",
    "F.embedding((s * 3).argmax(-1), table)",
    "w.take_along_dim(s.argsort(-1), -1)",
    NUCLEUS + "drop.scatter(1, i, drop)",
    NUCLEUS + "s.masked_fill(drop.scatter(1, i, drop), 0)",
]
# Between a number and an infinity there is no bound, so these are only held to pass.
MASKED_IDIOMS = [
    TOP + "torch.full_like(s, -torch.inf).scatter(1, i, v).float().softmax(-1)",
    NUCLEUS + "s.masked_fill(drop.scatter(1, i, drop), -torch.inf)",
    NUCLEUS + "s.masked_fill(drop.scatter(1, i, drop), -torch.inf).float().softmax(-1)",
]


def with_ties_ordered(last_first):
    """A tensor class whose sorts put the first of equals first, or the last."""
    class Ordered(torch.Tensor):
        def argsort(self, dim=-1, descending=False):
            keys = self.flip(dim) if last_first else self
            order = torch.argsort(keys, dim=dim, descending=descending, stable=True)
            return self.shape[dim] - 1 - order if last_first else order

        def sort(self, descending):
            order = self.argsort(-1, descending)
            return self.gather(-1, order), order

        def argmax(self, dim):
            return self.argsort(dim, True)[..., 0]

        def topk(self, count):
            return [part[..., :count] for part in self.sort(True)]
    return Ordered


def stored(tensor):
    return support.BFloat16(tensor.float().numpy()) if tensor.dtype == torch.bfloat16 else tensor.numpy()


@needs_torch
class IdiomTest(ChoiceTest):
    def results(self, body):
        """The source, the inputs, and the results of PyTorch's own order of ties and of the two extreme ones."""
        random = np.random.default_rng(3)
        s, w, table = (torch.tensor(random.uniform(-1, 1, shape)).bfloat16() for shape in ((48, 64), (48, 64), (64, 8)))
        source, names = definition("s, w, table", body), {}
        exec(source, names)
        scores = [s, s.as_subclass(with_ties_ordered(False)), s.as_subclass(with_ties_ordered(True))]
        results = [names["f"](each, w, table).as_subclass(torch.Tensor) for each in scores]
        self.assertFalse(torch.equal(results[1], results[2]), "the data has no tie that matters")
        return source, [stored(x) for x in (s, w, table)], results

    def test_every_order_of_ties_passes_and_garbage_at_one_fails(self):
        for body in IDIOMS:
            with self.subTest(body):
                source, inputs, results = self.results(body)
                garbage, tied = results[0].clone(), results[1] != results[2]
                if garbage.dtype == torch.bool:
                    garbage[0] = ~garbage[0]
                else:
                    garbage[tuple(tied.nonzero()[0])] = 999
                self.assertEqual(self.verdicts(source, inputs, [*map(stored, results), stored(garbage)]),
                                 ["ok", "ok", "ok", "failed"])

    def test_every_order_of_ties_passes_a_mask_of_infinities(self):
        for body in MASKED_IDIOMS:
            with self.subTest(body):
                source, inputs, results = self.results(body)
                self.assertNotIn("failed", self.verdicts(source, inputs, [*map(stored, results)]))
