"""Built-ins that are definitions: the layers against NumPy, and the text that `list ops` offers to copy."""

import json
import keyword
import re

import numpy as np
from support import ROOT, BFloat16, CaseTest

EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23}


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def rms_norm(x, gamma, epsilon=1e-6):
    return gamma * x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)


def stored(values, dtype):
    """The input, and its values in float64."""
    tensor = BFloat16(values) if dtype == "bfloat16" else np.asarray(values, dtype)
    return tensor, getattr(tensor, "values", tensor).astype(np.float64)


class LayerTest(CaseTest):
    def setUp(self):
        super().setUp()
        self.enterContext(np.errstate(all="ignore"))
        self.random = np.random.default_rng(5)

    def assert_near(self, case, dtype, want):
        outcome = self.run_case(case)
        self.assertEqual(outcome.status, "ok", outcome.error)
        self.assertEqual(outcome.entry["outputs"][0]["dtype"], dtype)
        np.testing.assert_allclose(outcome.outputs["y"], want, rtol=EPSILONS[dtype] / 2 + 16 * EPSILONS["float32"],
                                   atol=2.0**-25 if dtype == "float16" else 0)

    def test_softmax(self):
        for dtype in EPSILONS:
            tensor, x = stored(self.random.normal(500, 2, (3, 5, 37)), dtype)
            for attrs in ({}, {"dim": 0}, {"dim": -2}):
                self.assert_near({"op": "Softmax", "inputs": [tensor], "attrs": attrs}, dtype,
                                 softmax(x, attrs.get("dim", -1)))

    def test_softmax_of_lines_that_are_not_finite(self):
        x = np.array([[1, np.nan], [1, np.inf], [-np.inf, -np.inf], [-np.inf, 3]], np.float32)
        self.assert_near({"op": "Softmax", "inputs": [x]}, "float32", [[np.nan] * 2] * 3 + [[0, 1]])

    def test_rms_norm(self):
        for dtype in EPSILONS:
            # Squares of the first overflow float16, and those of the second are as small as epsilon.
            for size, attrs in [(3000, {}), (1e-3, {}), (1e-2, {"epsilon": 1e-3})]:
                (x, wide_x), (gamma, wide_gamma) = (stored(self.random.normal(0, size, (2, 3, 37)), dtype),
                                                    stored(self.random.normal(0, 1, 37), dtype))
                self.assert_near({"op": "RmsNorm", "inputs": {"x": x, "gamma": gamma}, "attrs": attrs}, dtype,
                                 rms_norm(wide_x, wide_gamma, **attrs))

    def test_a_wider_output_is_not_rounded_to_the_dtype_of_x(self):
        tensor, x = stored(self.random.normal(0, 1, 37), "bfloat16")
        wide = {"outputs": {"y": {"dtype": "float32"}}}
        self.assert_near({"op": "Softmax", "inputs": [tensor], **wide}, "float32", softmax(x, -1))
        self.assert_near({"op": "RmsNorm", "inputs": [tensor, tensor], **wide}, "float32", rms_norm(x, x))

    def test_symbolic_rms_norm(self):
        case = {"op": "RmsNorm", "inputs": [{"shape": ["B", "H"]}, {"shape": [64]}]}
        entry = self.run_case(case, command="infer").entry
        self.assertEqual((entry["outputs"][0]["shape"], entry["constraints"]), (["B", 64], ["H == 64"]))

    def test_refusals(self):
        x = {"shape": [2, 3]}
        refusals = [({"op": "Softmax", "inputs": [x], "attrs": {"dim": 2}}, "invalid", "dim is 2"),
                    ({"op": "Softmax", "inputs": [{**x, "dtype": "int32"}]}, "unsupported", "int32"),
                    ({"op": "RmsNorm", "inputs": [x, {"shape": [1]}]}, "invalid", "gamma is [1]"),
                    ({"op": "RmsNorm", "inputs": [x, {"shape": [3], "dtype": "float16"}]}, "unsupported", "same dtype")]
        for (case, status, words), outcome in zip(refusals, self.run_cases([case for case, *_ in refusals])):
            with self.subTest(case=case):
                self.assert_refused(outcome, status, words)


class SharedTraceTest(CaseTest):
    def test_cases_in_one_run_keep_their_own_attributes_dtypes_and_shapes(self):
        factors = [2, 3, 0.0, -0.0, 2]
        inputs = [np.arange(1, 4, dtype=np.float32), np.ones((2, 2), np.float32), np.arange(1, 3.0), np.float32([5])]
        cases = [{"op": "Muls", "inputs": [x], "attrs": {"value": factor}} for x in inputs for factor in factors]
        for case, outputs in zip(cases, self.outputs_of(cases)):
            self.assertEqual(outputs["y"].tobytes(), (case["inputs"][0] * case["attrs"]["value"]).tobytes())
        cases = [{"op": "RealDiv", "inputs": [np.int32([7]), np.int32([2])], "outputs": {"y": {"dtype": dtype}}}
                 for dtype in ("float32", None, "int8", "float32")]
        self.assertEqual([outputs["y"].item() for outputs in self.outputs_of(cases)], [3.5, 3, 3, 3.5])

    def test_select_asks_no_more_of_a_symbolic_condition_than_it_needs(self):
        inputs = [{"shape": ["N"], "dtype": "bool"}, {"shape": ["M", 3]}, {"shape": ["M", 3]}]
        entry = self.run_case({"op": "Select", "inputs": inputs}, command="infer").entry
        self.assertEqual((entry["outputs"][0]["shape"], entry["constraints"]), (["M", 3], ["M == N or N == 1"]))


class CopiedTextTest(CaseTest):
    ATTRS = {"Cast": {"dst_type": "int8"}, "Muls": {"value": 0.1}, "Exp": {"base": 3, "scale": 0.1},
             "Log": {"base": 3, "shift": 2}}
    SINGLES = {"Addcdiv": "value", "Addcmul": "value", "FusedMulAddN": "x3"}  # inputs of one element

    def listed(self, *name):
        return json.loads(self.opsrun("list", "ops", *name, "--json").stdout)

    def originals_and_copies(self, preferred, size):
        """Each elementwise built-in's case and then its copy's, in a preferred dtype where an input takes one."""
        cases = []
        solutions = json.loads(self.opsrun("list", "solutions", "--json").stdout)["solutions"]
        for name in ["Softmax", "RmsNorm", *(row["op"] for row in solutions if row["solution"] == "map")]:
            listed = self.listed(name)
            required = [row["attribute"] for row in listed["attributes"] if row["default"] == "required"]
            if listed["definition"] is None or (required and name not in self.ATTRS):
                continue
            taken = [row["dtypes"].split(", ") for row in listed["inputs"]]
            dtypes = [next((dtype for dtype in preferred if dtype in own), own[0]) for own in taken]
            inputs = [{"dtype": dtype, "shape": [] if row["input"] == self.SINGLES.get(name) else [size]}
                      for row, dtype in zip(listed["inputs"], dtypes)]
            inputs = [[one, one] if row["kind"].startswith("list") else one
                      for row, one in zip(listed["inputs"], inputs)]
            case = {"op": name, "seed": 1, "direct": True, "inputs": inputs, "attrs": self.ATTRS.get(name)}
            cases += [case, {**case, "define": listed["definition"]}]
        self.assertIn("Gelu", [case["op"] for case in cases])
        return cases

    def test_a_copy_computes_what_the_built_in_does(self):
        cases = self.originals_and_copies(("float32", "int32", "bool"), 9)
        cases += self.originals_and_copies(("float64", "float32", "int32", "bool"), 9)
        outputs = self.outputs_of(cases)
        for case, original, copy in zip(cases[::2], outputs[::2], outputs[1::2]):
            with self.subTest(case["op"]):
                np.testing.assert_array_equal(*copy.values(), *original.values(), strict=True)

    def test_copies_of_the_benchmarks_operators_give_their_outputs(self):
        bundle, copies = self.folder / "bundle", {}
        report = self.opsrun("run", ROOT / "test/cann-bench", "--filter=*_1", "--bundle", "--json", "--out", bundle)
        for entry in json.loads(report.stdout)["cases"]:
            listed = self.listed(entry["op"])
            if listed["definition"] is None:
                continue
            files = {one["name"]: {"file": bundle / one["file"], "dtype": one["dtype"]} for one in entry["inputs"]}
            inputs = {slot["input"]: [files[name] for name in files if re.fullmatch(slot["input"] + r"\d+", name)]
                      if slot["kind"].startswith("list") else files.get(slot["input"]) for slot in listed["inputs"]}
            copies[entry["op"]] = {
                "op": entry["op"].replace("bench.", "Bench"), "define": listed["definition"],
                "inputs": {name + "_" * keyword.iskeyword(name): given for name, given in inputs.items() if given},
                "attrs": entry["attrs"],
                "outputs": [{"expect": {"file": bundle / one["file"], "dtype": one["dtype"]}}
                            for one in entry["outputs"]]}
        self.assertGreater(len(copies), 48)
        for name, outcome in zip(copies, self.run_cases(copies.values())):
            with self.subTest(name):
                self.assertEqual(outcome.status, "ok", outcome.error)

    def test_a_copy_is_judged_as_strictly_in_16_bits(self):
        cases = self.originals_and_copies(("float16", "int32", "bool"), 2000)
        trials = []
        for original, copy, outputs in zip(cases[::2], cases[1::2], self.outputs_of(cases[::2])):
            right, = outputs.values()
            if right.dtype == np.float16:
                off = (right.view(np.uint16) + np.arange(2000, dtype=np.uint16) % 8).view(np.float16)
                trials += [{**case, "outputs": [{"expect": off}]} for case in (original, copy)]
        outcomes = self.run_cases(trials, command="check")
        for case, original, copy in zip(trials[::2], outcomes[::2], outcomes[1::2]):
            with self.subTest(case["op"]):
                self.assertEqual((original.status, copy.status), ("failed", "failed"))
                caught, caught_by_copy = (int(re.search(r"(\d+) of 2000", one.error)[1]) for one in (original, copy))
                # The text's last cast may go either way for the few values next to a tie.
                self.assertAlmostEqual(caught_by_copy, caught, delta=caught / 100)

    def test_a_copy_keeps_float64(self):
        case = {"op": "RmsNorm", "define": self.listed("RmsNorm")["definition"]}
        x, gamma = np.random.default_rng(3).normal(size=(2, 37))
        outputs, = self.outputs_of([{**case, "inputs": [x, gamma]}])
        np.testing.assert_allclose(outputs["y"], rms_norm(x, gamma), rtol=1e-14)

    def test_the_printed_text_is_that_one(self):
        self.assertTrue(self.opsrun("list", "ops", "rms_norm").stdout.endswith(self.listed("RmsNorm")["definition"]))
