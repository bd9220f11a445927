"""`opsrun compare`, and the bundles that it is used on."""

import hashlib
import json

import numpy as np
from support import BFloat16, CaseTest


class CompareTest(CaseTest):
    def compare(self, got, want, *options):
        files = [x if isinstance(x, str) else self.save(x) for x in (got, want)]
        done = self.opsrun("compare", *files, "--json", *options)
        result = json.loads(done.stdout)
        self.assertEqual(done.returncode, result["status"] == "failed")
        return result

    def passes(self, got, want, *options):
        return self.compare(got, want, *options)["status"] == "ok"

    def test_it_says_how_and_where(self):
        want = np.ones((4, 126), "f4")
        got = want.copy()
        got[:, 124:] = 1.25
        got[2, 125], got[3, 124] = 3, 1.5
        result = self.compare(got, want)
        self.assertEqual([result[key] for key in ["count", "mismatches", "first", "worst", "max_abs", "max_ulp"]],
                         [504, 8, [0, 124], [2, 125], 2, 2**24])
        self.assertEqual((result["where"], result["worst_values"]), ("only in the last 2 of 126 columns", ["3", "1"]))
        self.assertEqual(self.compare(np.asfortranarray(got.astype(">f4")), want), result)

    def test_strict_scales_with_the_data(self):
        random = np.random.default_rng(0)
        for scale in [1e-30, 1, 1e30]:
            want = random.uniform(1, 2, 1000) * scale
            self.assertTrue(self.passes((want * (1 + 2e-6)).astype("f4"), want))
            self.assertFalse(self.passes((want * (1 + 1e-4)).astype("f4"), want))
            self.assertFalse(self.passes(np.zeros(1000, "f4"), want))

    def test_large_values_do_not_widen_the_tolerance_of_others(self):
        self.assertFalse(self.passes(np.float32([-1e9, -1e9, 1.4]), np.float32([-1e9, -1e9, 1])))
        random = np.random.default_rng(1)
        scores, row, column = random.standard_normal((128, 128)) * 3, *np.ogrid[:128, :128]
        for dtype, mask in [("f4", -1e9), ("f4", np.finfo("f4").min), ("f2", -65504), ("f2", -1e4), ("f2", -100)]:
            for seen in (column <= row, column == row):
                want, got = (np.where(seen, scores * factor, mask + scores).astype(dtype) for factor in (1, 1.3))
                self.assertFalse(self.passes(got, want), (dtype, mask))
        want = np.logspace(-6, 6, 1000).astype("f4")
        self.assertFalse(self.passes(np.where(want < 1e-3, want * 1.3, want), want))
        want = np.where(np.arange(20000) < 3, 1e-9, 1).astype("f4")
        self.assertFalse(self.passes(np.where(np.arange(20000) < 1, 0, want), want))

    def test_strict_passes_products_whose_terms_cancel(self):
        random = np.random.default_rng(2)
        for side in (1, 2, 3, 5, 8, 16, 40, 100, 300) * 3:
            for dtype in ("f2", "f4"):
                a, b = (random.standard_normal((side, 64)).astype(dtype) for _ in range(2))
                got, want = a.astype("f4") @ b.T.astype("f4"), a.astype("f8") @ b.T.astype("f8")
                self.assertTrue(self.passes(got.astype(dtype), want), (side, dtype))

    def test_an_element_with_no_digit_left_is_counted(self):
        want = np.random.default_rng(3).standard_normal(20000).astype("f4")
        want[:3] = 0
        results = [self.compare(np.where(np.arange(20000) < n, np.float32(1e-7), want), want) for n in (2, 3)]
        self.assertEqual([(one["status"], one["unjudged"]) for one in results], [("ok", 2), ("failed", 0)])

    def test_integers_are_not_rounded_to_meet_floats(self):
        got, want = np.int64([2**60 + 10]), np.float64([2**60])
        for pair in ((got, want), (want, got)):
            result = self.compare(*pair, "--rule", "exact")
            self.assertEqual((result["status"], result["max_abs"]), ("failed", 10))
        self.assertFalse(self.passes(np.int32([100001]), np.float32([100000])))
        self.assertTrue(self.passes(np.int32([2**24 + 1]), np.float32([2**24])))

    def test_the_vendor_rules_on_integers_and_complex_values(self):
        want = np.full(100000, 7, "i4")
        for wrong, verdict in ((1, True), (11, False)):
            got = want + (np.arange(100000) < wrong)
            self.assertEqual(self.passes(got, want, "--rule", "close"), verdict)
            self.assertFalse(self.passes(got, want, "--rule", "mixed"))
        want = np.full(100, 1 + 1j, "c8")
        for rule in ("mixed", "mere-mare"):
            self.assertEqual([self.passes(want * np.float32(factor), want, "--rule", rule)
                              for factor in (1.00005, 1.0002)], [True, False])

    def test_the_vendor_names_for_rules(self):
        want = np.float32([1, 0, np.nan])
        self.assertEqual(self.compare(want, want, "--rule", "stat_rel_err")["rule"], "mere-mare")
        self.assertEqual(self.compare(want, want, "--rule", "mix_tolerance")["rule"], "mixed")
        self.assertTrue(self.passes(want, want.astype("f8"), "--rule", "binary_equal"))
        self.assertFalse(self.passes(np.float32([1, -0.0, np.nan]), want, "--rule", "binary_equal"))

    def test_special_values_and_integers(self):
        specials = np.float32([np.nan, np.inf, -np.inf, 0])
        self.assertTrue(self.passes(specials, np.float64([-np.nan, np.inf, -np.inf, -0.0]), "--rule", "exact"))
        result = self.compare(specials, np.float32([1, -np.inf, -np.inf, np.nan]))
        self.assertEqual((result["mismatches"], result["nan_disagreements"]), (3, 2))
        self.assertFalse(self.passes(np.int64([2**62]), np.int64([2**62 + 1])))
        self.assertTrue(self.passes(np.float16([np.inf]), np.float64([1e9])))
        self.assertFalse(self.passes(np.complex64([complex(np.inf, 1)]), np.complex64([complex(np.inf, 2)])))
        self.assertFalse(self.passes(np.uint8([2]).view(bool), np.array([True])))
        self.assertIn("[3], not [1, 3]", self.compare(np.ones(3), np.ones((1, 3)))["error"])

    def test_the_vendor_rules(self):
        want = np.ones(10000, "f4")

        def off(count, by):
            return want + np.float32(by) * (np.arange(10000) < count)
        for rule, got, verdict in [
                ("mixed", off(100, 0.005), True), ("mixed", off(101, 0.005), False), ("mixed", off(1, 0.02), False),
                ("mere-mare", off(500, 1e-3), True), ("mere-mare", off(2000, 1e-3), False),
                ("mere-mare", off(1, 2e-3), False), ("close", off(1, 9), True), ("close", off(2, 2e-4), False),
                ("exact", off(1, 2e-7), False)]:
            self.assertEqual(self.passes(got, want, "--rule", rule), verdict, rule)
        self.assertTrue(self.passes(off(9, 0.5), want, "--atol", "0.5"))

    def test_raw_and_bfloat16_files(self):
        want = np.arange(6, dtype="f4").reshape(2, 3)
        want.tofile(self.folder / "f32.bin")
        want.astype("f2").tofile(self.folder / "f16.bin")
        self.assertTrue(self.passes("f32.bin", want))
        self.assertTrue(self.passes("f16.bin", want, "--dtype", "half"))
        self.assertTrue(self.passes("f32.bin", "f32.bin", "--dtype", "float", "--shape", "2,3"))
        self.assertTrue(self.passes(BFloat16(want), want, "--dtype", "bf16"))
        for files in [("f32.bin", "f32.bin"), ("f16.bin", self.save(want)), ("missing.npy", "f32.bin")]:
            self.assertEqual(self.opsrun("compare", *files).returncode, 2)


class BundleTest(CaseTest):
    def test_a_bundle_is_complete_and_repeatable(self):
        case = {"op": "Qr", "seed": 2**63 + 1, "attrs": {"some": False},
                "inputs": [{"shape": [40], "view": {"shape": [5, 4], "strides": [1, 9]}}]}
        entry, again = (self.run_case(case, "--bundle", "--threads", threads).entry for threads in (1, 2))
        self.assertEqual((entry["solution"], entry["seed"], entry["attrs"]["mode"]),
                         ("reference", 2**63 + 1, "complete"))
        self.assertEqual((entry["inputs"], entry["outputs"]), (again["inputs"], again["outputs"]))
        arrays = []
        for tensor in entry["inputs"] + entry["outputs"]:
            path = self.folder / "opsrun-out" / tensor["file"]
            arrays.append(np.load(path))
            self.assertEqual(path.with_suffix(".bin").read_bytes(), arrays[-1].tobytes())
            self.assertEqual(tensor["sha256"], hashlib.sha256(arrays[-1].tobytes()).hexdigest())
        np.testing.assert_allclose(arrays[1] @ arrays[2], arrays[0], atol=1e-6)
