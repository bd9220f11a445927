"""A failure says what kind it is, and only where the data supports that."""

import numpy as np

from test_verdicts import VerdictTest


class DiagnosisTest(VerdictTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(8)
        self.x = self.random.standard_normal((4, 12, 96)).astype("f4")
        self.case, self.right = {"op": "Tanh", "inputs": [self.x]}, np.tanh(self.x)

    def kind(self, dump, case=None):
        entry = self.judged(case or self.case, dump)
        self.assertEqual(entry["status"], "failed")
        kind = entry["outputs"][0]["comparison"]["kind"]
        self.assertIn(kind or "", entry["error"])
        return kind

    def spoilt(self, where, values):
        dump = self.right.copy()
        dump[where] = values
        return dump

    def test_a_factor_or_an_offset(self):
        for dump, words in ((self.right * 2, "factor of 2"), (-self.right, "factor of -1"),
                            (self.right * 1.0005, "factor of 1.0005"), (self.right + 0.25, "offset of 0.25"),
                            (self.spoilt(np.s_[..., -3:], self.right[..., -3:] / 4), "factor of 0.25"),
                            (self.spoilt(np.s_[..., -3:], 0), "are all 0")):
            self.assertIn(words, self.kind(dump))

    def test_a_shift(self):
        self.assertRegex(self.kind(np.roll(self.right, 1, 2)), "shifted along axis 2.* 1 before")
        self.assertRegex(self.kind(np.roll(self.right, -3, 1)), "shifted along axis 1.* 3 after")
        self.assertRegex(self.kind(self.spoilt(np.s_[:, -1], self.right[:, -2])), "shifted along axis 1.* 1 before")

    def test_places(self):
        noise = self.random.uniform(2, 3, self.x.shape)
        for where, words in ((np.s_[..., 15::16], "one in every 16 columns is wrong, from number 15"),
                             (np.s_[..., np.arange(96) % 16 >= 12], "numbers 12 to 15 of every 16 columns"),
                             (np.s_[2], "one batch, number 2")):
            self.assertIn(words, self.kind(self.spoilt(where, noise[where])))

    def test_a_direction_of_rounding(self):
        case = {"define": "import numpy as np\ndef f(x): return np.round(x * 20).astype(np.int8)", "op": "f",
                "inputs": [self.x]}
        self.assertIn("rounded toward zero", self.kind(np.trunc(self.x * 20), case))
        self.assertIn("rounded down", self.kind(np.floor(self.x * 20), case))

    def test_a_narrower_precision(self):
        self.assertIn("as accurate as float16 steps", self.kind(np.tanh(self.x.astype("f2"))))

    def test_truncation_to_a_narrower_dtype(self):
        for mask, name in ((0xFFFF0000, "bfloat16"), (0xFFFFE000, "float16")):
            self.assertEqual(self.kind((self.right.view("u4") & np.uint32(mask)).view("f4")),
                             f"the wrong ones are all {name} values, rounded toward zero")

    def test_a_few_flips_of_a_quantiser_are_no_factor(self):
        levels = np.arange(40, 64, dtype="f2")
        case = {"define": "import numpy as np\ndef f(x): return np.round(x * 4) * 0.25", "op": "f",
                "inputs": [levels / 4]}
        self.assertNotIn("factor", self.kind((levels - np.isin(levels, (47, 49, 50, 52, 53))) / 4, case) or "")

    def test_noise_has_no_kind(self):
        for size in (3e-6, 3e-4, 1e-3, 0.05, 1):
            for share in (0.002, 0.1, 1):
                noise = self.random.standard_normal(self.x.shape) * (self.random.random(self.x.shape) < share)
                self.assertIsNone(self.kind(self.right + size * noise), (size, share))

    def test_the_own_judge_says_when_it_disagrees_with_the_toolchain(self):
        def verdict(case, dump, rule):
            entry = self.judged(case, dump, "--rule", rule)
            return entry["status"], "".join(entry.get("notes", []))
        status, note = verdict(self.case, self.right * 1.0005, "mixed")
        self.assertEqual(status, "ok")
        self.assertRegex(note, "own judge disagrees.* factor of 1.0005")
        self.assertEqual(verdict(self.case, self.right, "mixed"), ("ok", ""))
        terms = np.concatenate([self.x, -self.x], 2)
        status, note = verdict({"op": "ReduceSum", "inputs": {"x": terms}, "attrs": {"axes": [2]}},
                               np.cumsum(terms, 2)[..., -1], "mere-mare")
        self.assertEqual(status, "failed")
        self.assertIn("rounding explains", note)
