"""`opsrun cases` writes suites that cover what they should, and that a right kernel passes."""

import json
import os
import shutil
import sys
import unittest.mock

from support import ROOT, CaseTest

EXAMPLES = ROOT / "examples"
DEFINITIONS = """
import torch

def gated(out, x, shifted):
    gate, up = x.chunk(2, dim=-1)
    return out + gate * up + shifted[1:]

def lookup(table, ids, keep):
    return torch.where(keep, table[ids].sum(-1), -1.0)

def domains(signed, divisor, root):
    return signed / divisor + root.sqrt()

def top(x, k):
    return x.topk(k).values

def corners(boxes):
    left, top, right, bottom = boxes.unbind(-1)
    return (right - left) * (bottom - top)
"""

# Each `stray_` kernel lets a 0 into rows longer than 32, where data of both signs hides it from a maximum.
STRAY_ZEROS = """
import numpy as np

def padded(x):
    return np.pad(x, [(0, 0), (0, -x.shape[1] % 8 if x.shape[1] > 32 else 0)])

def stray_padding(x, *rest, **named):
    return padded(x).max(-1)

def stray_maximum(x, *rest, **named):
    return x.max(-1, initial=0) if x.shape[1] > 32 else x.max(-1)

def stray_minimum(x, *rest, **named):
    return x.min(-1, initial=0) if x.shape[1] > 32 else x.min(-1)

def stray_softmax(x, *rest, **named):
    powers = np.exp(padded(x).astype(np.float64))
    return (powers / powers.sum(-1, keepdims=True))[:, :x.shape[1]].astype(x.dtype)
"""


class DraftTest(CaseTest):
    def setUp(self):
        super().setUp()
        (self.folder / "ops.py").write_text(DEFINITIONS)

    def draft(self, *words):
        done = self.opsrun("cases", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        (self.folder / "suite.yaml").write_text(done.stdout)
        return done.stdout

    def checked(self, path="suite.yaml", *options):
        """The entries, less any that the options deny their memory."""
        entries = json.loads(self.opsrun("check", path, "--json", *options).stdout)["cases"]
        if "--max-memory" in options:
            entries = [entry for entry in entries if "--max-memory" not in (entry["error"] or "")]
        self.assertEqual([(entry["id"], entry["error"], entry.get("weak")) for entry in entries
                          if entry["status"] != "ok" or entry.get("weak")], [])
        return entries

    def shapes(self, *words):
        """Each case's input shapes."""
        self.draft(*words)
        return [[tensor["shape"] for tensor in entry["inputs"]] for entry in self.checked()]

    def test_covers_dtypes_tails_and_rows(self):
        self.draft(f"{EXAMPLES}/torch_ops.py:rms_norm", "x=8,4096", "gamma=4096", "epsilon=1e-5")
        inputs = [entry["inputs"][0] for entry in self.checked()]
        for dtype, block in ("float16", 16), ("bfloat16", 16), ("float32", 8):
            rows, columns = zip(*(x["shape"] for x in inputs if x["dtype"] == dtype))
            self.assertLessEqual({0, 1, 15, 16, 17}, set(rows))
            self.assertLessEqual({0, 1, block - 1, block, block + 1, 4096}, set(columns))
            self.assertGreater(max(m * n for m, n in zip(rows, columns)), 2**18)

    def test_every_built_in_needs_only_its_name(self):
        """The filter and the limit leave out the large cases, for speed."""
        for op in json.loads(self.opsrun("list", "ops", "--json").stdout)["ops"]:
            if op["op"] in ("Eye", "Fill", "LinSpace", "Range"):  # They have no tensor to vary.
                continue
            # On most data the one bool of TensorEqual tests little, and the splits of RaggedBinCount fit one length.
            fewest = {"TensorEqual": 5, "RaggedBinCount": 2}.get(op["op"], 15)
            with self.subTest(op["op"]):
                self.draft(op["op"])
                entries = self.checked("suite.yaml", "--filter", "*_[!l]*", "--max-memory", "3M", "--threads", 1)
                self.assertIn(len(entries), range(fewest, 201))

    def test_related_extents_stay_related(self):
        shapes = self.shapes("ops.py:gated", "out=6,40", "x=6,80", "shifted=7,40")
        self.assertLessEqual({(17, 32), (6, 17)}, {tuple(out) for out, _, _ in shapes})
        for (rows, columns), x, shifted in shapes:
            self.assertEqual([x, shifted], [[rows, 2 * columns], [rows + 1, columns]])

    def test_pinned_extents_stay_fixed(self):
        boxes = [shape for shape, in self.shapes("ops.py:corners", "4,4")]
        self.assertEqual({columns for _, columns in boxes}, {4})
        self.assertIn([17, 4], boxes)
        self.assertEqual({x[-1] for x, in self.shapes("F.layer_norm", "input=8,50", "normalized_shape=[50]")}, {50})
        self.assertGreaterEqual(min(x[-1] for x, in self.shapes("ops.py:top", "x=8,300", "k=40")), 40)

    def test_indices_and_masks_keep_their_dtypes(self):
        text = self.draft("ops.py:lookup", "table=100,24", "ids=10", "keep=10")
        self.assertIn("table: {shape: [M, N], dtype: $T", text)
        self.assertIn("dtype: int64, range: [0, M - 1]", text)
        self.assertEqual({entry["inputs"][2]["dtype"] for entry in self.checked()}, {"bool"})

    def test_data_suits_each_input(self):
        text = self.draft("ops.py:domains", "--shape", "8,64")
        self.assertRegex(text, r"signed: .*range: \[-.*\n  divisor: .*range: \[0\.\d.*\n  root: .*range: \[0\.\d")
        self.checked()

    @unittest.mock.patch.dict(os.environ, OPSRUN_PYTHON=sys.executable)
    def test_data_of_one_sign_shows_a_stray_zero(self):
        (self.folder / "kernels.py").write_text(STRAY_ZEROS)
        both = {"float16", "float32", "int8", "int32"}
        for op, kernel, group, dtypes in [("ReduceMax", "stray_padding", "negative", both),
                                          ("ReduceMax", "stray_maximum", "negative", both),
                                          ("ReduceMin", "stray_minimum", "positive", both),
                                          ("Softmax", "stray_softmax", "negative", {"float16", "float32"})]:
            with self.subTest(kernel):
                self.draft(op)
                done = self.opsrun("check", "suite.yaml", "--json", "--filter", f"*_{group}*",
                                   "--python", f"kernels.py:{kernel}")
                self.assertLessEqual(dtypes, {entry["inputs"][0]["dtype"] for entry in json.loads(done.stdout)["cases"]
                                              if entry["status"] == "failed"})

    def test_data_of_one_sign_stays_in_range_and_finite(self):
        text = self.draft("Abs", "x={shape: [8, 64], dtype: float32, range: [-2, 8]}")
        self.assertRegex(text, r"(?s)Abs_negative\n.*?range: \[-2(\.0)?, -0\.5\].*?range: \[2, 8(\.0)?\]")
        (self.folder / "peak.py").write_text("import torch\ndef peak(x):\n    return x.amax(-1).sqrt()\n")
        text = self.draft("peak.py:peak", "x={shape: [8, 64], dtype: float32, range: [-4, 4]}")
        self.assertIn("peak_positive", text)
        self.assertNotIn("peak_negative", text)

    def test_case_files_are_examples(self):
        for name in "add", "rms_norm":
            self.draft(EXAMPLES / f"{name}.yaml")
            self.checked()
        self.assertIn("attrs: {k: 4}", self.draft(EXAMPLES / "definitions.yaml", "moe_gating"))
        self.assertIn("add B=64", self.opsrun("cases", EXAMPLES / "symbolic.yaml").stderr)
        self.draft(EXAMPLES / "symbolic.yaml", "B=2", "M=9", "N=5", "S=4")
        self.checked()
        self.draft(self.write_cases([{"define": DEFINITIONS, "op": "top", "shape": [4, 9], "attrs": {"k": 2}}]))
        self.checked()

    def test_a_saved_suite_finds_its_function_and_replaces_nothing(self):
        (self.folder / "a #b").mkdir()
        shutil.move(self.folder / "ops.py", self.folder / "a #b")
        words = ["cases", "a #b/ops.py:corners", "9,4", "-o", "deep/er/suite.yaml"]
        self.assertEqual(self.opsrun(*words).returncode, 0)
        self.checked("deep/er/suite.yaml")
        (self.folder / "deep/er/suite.yaml").write_text("edited")
        self.assertIn("exists", self.opsrun(*words).stderr)
        self.assertEqual((self.folder / "deep/er/suite.yaml").read_text(), "edited")

    def test_messages_show_what_to_type(self):
        for words, message in [(["ops.py:gated"], "opsrun cases ops.py:gated out=SHAPE x=SHAPE shifted=SHAPE"),
                               (["Add", "x1=8,4", "x2=8,5"], "opsrun cases Add x1=SHAPE x2=SHAPE"),
                               (["Add", "x1=wide"], "is no shape"), (["Add", "x1=8:flaot16"], "float16"),
                               (["Ad"], "Add"), ([], "needs an operator")]:
            done = self.opsrun("cases", *words)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(message, done.stderr)

    def test_an_integer_range_takes_dimensions(self):
        case = {"define": "def same(x):\n    return x\n", "op": "same", "sweep": {"V": 3},
                "inputs": {"x": {"shape": [500], "dtype": "int32", "range": ["-V", "2*V - 1"]}}}
        drawn, = self.outputs_of([case])[0].values()
        self.assertEqual(set(drawn.tolist()), set(range(-3, 6)))
        del case["sweep"]
        self.assertEqual(self.run_case(case, command="infer").status, "ok")
        self.assert_refused(self.run_case(case), "invalid", "V")
