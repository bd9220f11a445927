"""CANN Bench's accuracy rule, its bound on time and its score, against NumPy and worked examples."""

import json

import numpy as np
from support import BFloat16, CaseTest, round_to_bfloat16

CONSTANTS = {"float16": (2.0**-10, 2.0**-11, 2.0**-16, 2.0**-5), "bfloat16": (2.0**-7, 2.0**-8, 2.0**-16, 2.0**-3),
             "float32": (2.0**-13, 2.0**-14, 2.0**-30, 2.0**-8)}
HIGHEST = {"float16": 65504.0, "bfloat16": 2.0**128 - 2.0**120, "float32": 2.0**128 - 2.0**104}


def rounded(values, dtype):
    return (round_to_bfloat16(values) if dtype == "bfloat16" else values.astype(dtype)).astype(np.float64)


def passes(y, g, dtype):
    """With a native run that has no errors."""
    threshold, small, small_error, cancelling = CONSTANTS[dtype]
    both_infinite = np.isinf(y) & np.isinf(g)
    if (np.isnan(y) != np.isnan(g)).any() or (y != g)[both_infinite].any():
        return False
    y, g = (np.clip(side[~np.isnan(g) & ~both_infinite], -HIGHEST[dtype], HIGHEST[dtype]) for side in (y, g))
    r = abs(y - g) / (abs(g) + 1e-7)
    if r.mean() < threshold and r.max() < 10 * threshold:
        return True
    tiny = abs(g) < small
    near = ~tiny & (abs(g) < cancelling) & (abs(y) < cancelling)
    wrong = r > 10 * threshold
    return (abs(y - g) > small_error)[tiny].sum() <= 2 and wrong[near].sum() <= 2 and not wrong[~tiny & ~near].any()


class RuleTest(CaseTest):
    def verdict(self, case, **outputs):
        got = [f"--got={name}={self.save(array)}" for name, array in outputs.items()]
        return self.run_case(case, "--rule", "cann-bench", *got, command="check")

    def test_random_faults_get_the_verdict_of_the_rule(self):
        self.enterContext(np.errstate(all="ignore"))
        random, cases, wanted = np.random.default_rng(11), [], []
        for trial in range(240):
            dtype = list(CONSTANTS)[trial % 3]
            g = random.normal(size=700) * 2.0**random.integers(-18, 3, 700)
            g[:4] = np.nan, np.inf, -np.inf, HIGHEST[dtype]
            g = rounded(g, dtype)
            y = g * (1 - CONSTANTS[dtype][0] * random.choice([0, 0, 0.5, 3, 12]))
            places = random.integers(0, 700 if trial % 5 else 5, random.integers(0, 4))
            y[places] = random.choice([0, 1e-4, 0.003, -np.inf, np.inf, np.nan], len(places))
            y = rounded(y, dtype)
            stored = [BFloat16(side) if dtype == "bfloat16" else side.astype(dtype) for side in (y, g)]
            cases.append({"op": "Reshape", "inputs": [stored[0], [700]], "outputs": [{"expect": stored[1]}]})
            wanted.append("ok" if passes(y, g, dtype) else "failed")
        self.assertEqual([one.status for one in self.run_cases(cases, "--rule", "cann-bench")], wanted)
        self.assertGreater(min(wanted.count("ok"), wanted.count("failed")), 40)

    def test_a_bias_of_six_percent_passes_and_our_judge_objects(self):
        x = BFloat16(np.linspace(-2, 2, 999))
        outcome = self.verdict({"op": "Exp", "inputs": [x]}, y=BFloat16(np.exp(x.values) * 1.06))
        self.assertEqual((outcome.status, outcome.entry["outputs"][0]["comparison"]["rule"]), ("ok", "cann-bench"))
        self.assertIn("own judge disagrees", outcome.entry["notes"][0])
        self.assertEqual(self.verdict({"op": "Exp", "inputs": [x]}, y=BFloat16(np.exp(x.values) * 1.09)).status,
                         "failed")

    def test_the_errors_of_a_native_run_are_allowed_twice_over(self):
        x = np.float32([1e-8] * 5 + [1] * 30)
        case = {"op": "f", "define": "def f(x):\n    return ((x + 1) - 1) * 1e8", "inputs": [x]}
        for wrong, status in [(10, "ok"), (11, "failed")]:
            y = x * np.float32(1e8)
            y[:wrong] = 0
            self.assertEqual(self.verdict(case, y=y).status, status)

    def test_an_operator_has_its_own_thresholds(self):
        case = {"op": "DynamicQuant", "inputs": [np.float16([[127, 3, -20]])]}
        for y, status in [([127, 4, -21], "ok"), ([127, 5, -20], "failed")]:
            self.assertEqual(self.verdict(case, y=np.int8([y]), scale=np.float32([1])).status, status)
        case = {"op": "UnsortedSegmentSum", "inputs": [np.float32([4]), np.int32([0])], "attrs": {"num_segments": 1}}
        self.assertEqual([self.verdict(case, y=np.float32([y])).status for y in (4.03, 4.05)], ["ok", "failed"])

    def test_an_index_need_only_point_at_its_value(self):
        x = np.float32([[1, 9], [5, 2], [5, np.nan]])
        case = {"op": "bench.TopK", "inputs": [x], "attrs": {"k": 2, "dim": 0}}
        for idx, status in [([[2, 2], [2, 0]], "ok"), ([[1, 2], [0, 0]], "failed"), ([[1, 2], [3, 0]], "failed")]:
            self.assertEqual(self.verdict(case, y=np.float32([[5, np.nan], [5, 9]]), idx=np.int64(idx)).status, status)
        case = {"op": "bench.ArgMax", "inputs": [x], "attrs": {"dim": -2}}
        for indices, status in [([2, 2], "ok"), ([1, 0], "failed"), ([-1, 2], "failed")]:
            self.assertEqual(self.verdict(case, indices=np.int64(indices)).status, status)


class ChipLimitTest(CaseTest):
    def limits(self, cases, *options, command="explain"):
        return [one.entry["chip_limit"] for one in self.run_cases(cases, *options, command=command)]

    def assert_limit(self, limit, us, bound, places=6):
        self.assertEqual(limit["bound"], bound)
        self.assertAlmostEqual(limit["us"] / us, 1, places)

    def test_the_busiest_unit_sets_it(self):
        cases = [{"op": "Exp", "shape": [4096, 4096], "dtype": "float16"}, {"op": "Exp", "shape": [8]},
                 *({"op": "torch.matmul", "inputs": [{"shape": [4096, 4096], "dtype": dtype}] * 2}
                   for dtype in ("bfloat16", "float32", "int8"))]
        for arch, memory, cubes in [("DAV_2201", 1.92, (354, 86, 708)), ("Ascend950PR", 1.6, (432, 216, 865))]:
            large, tiny, *products = self.limits(cases, "--arch", arch)
            self.assert_limit(large, 2 * 4096**2 / memory / 1e6, "memory")
            self.assert_limit(tiny, 1, "floor")
            for limit, cube in zip(products, cubes):
                self.assert_limit(limit, 2 * 4096**3 / cube / 1e6, "compute")

    def test_hidden_pairs_do_not_count(self):
        for length, places in [(2048, 6), (1 << 20, 2)]:
            heads = [{"shape": [1, length, 8, 128], "dtype": "float16"}] * 3
            whole, causal = self.limits([{"op": "MHA", "inputs": heads, "attrs": {"is_causal": flag}}
                                         for flag in (False, True)])
            self.assert_limit(whole, 4 * 8 * 128 * length**2 / 354e6, "compute")
            self.assert_limit(causal, 4 * 8 * 128 * length * (length + 1) / 2 / 354e6, "compute", places)

    def test_it_is_null_without_rates_or_sizes(self):
        self.assertEqual(self.limits([{"op": "Exp", "shape": ["N"]}, {"op": "Exp", "shape": [8], "arch": "DAV_2002"}]),
                         [None, None])

    def test_bench_shows_it_as_a_bound(self):
        path = self.write_cases([{"op": "Exp", "shape": [960000]}])
        shown = self.opsrun("bench", path, "--time", "0.01").stdout
        self.assertIn(">= 2.00 us (memory)", shown)
        self.assertIn("a bound, not a measurement", shown)


class ScoreTest(CaseTest):
    def setUp(self):
        """Case 1 has its figures, 2 lacks a baseline, 3 is wrong, and 4 has no output."""
        super().setUp()
        task = self.folder / "tasks" / "level1" / "exp"
        task.mkdir(parents=True)
        (task / "cases.yaml").write_text(json.dumps({"cases": [
            {"operator": "Exp", "case_id": number, "input_shape": [[5]], "dtype": ["float32"], "attrs": {},
             "value_range": [0, 0], "note": ""} for number in range(1, 5)]}))
        self.metadata = self.folder / "tasks" / "metadata" / "910b2.json"
        self.metadata.parent.mkdir()
        figures = {str(number): {"baseline_perf_us": 9.5, "t_hw_us": 1.5} for number in range(1, 5)}
        self.metadata.write_text(json.dumps({"_metadata": {}, "level1": {"exp": {**figures, "2": {"t_hw_us": 2}}}}))
        for number, value, microseconds in [(1, 1, 9.5), (2, 1, 4), (3, 2, 1.5)]:
            dump = self.folder / "dump" / f"exp_{number}"
            dump.mkdir(parents=True)
            np.save(dump / "y.npy", np.full(5, value, np.float32))
            (dump / "timing.json").write_text(json.dumps({"samples_ns": [microseconds * 1000]}))

    def bench(self, *options):
        return json.loads(self.opsrun("bench", "tasks", "--json", *options).stdout)

    def assert_totals(self, scores):
        score = 100 * (0.2 * 3 + 0.3 * 2 + 0.5 * (0.5 + 0.9)) / 4
        (operator,), (level,) = scores["operators"], scores["levels"]
        self.assertEqual([operator[key] for key in ("task", "level", "cases", "ran", "passed")], ["exp", 1, 4, 3, 2])
        np.testing.assert_allclose([operator["score"], level["score"], scores["total"]], score)

    def test_each_case_and_the_totals(self):
        report = self.bench("--got", "dump")
        np.testing.assert_allclose([case["score"] for case in report["cases"]], [0.5, 0.9, 0, 0])
        self.assert_totals(report["scores"])
        self.assertIn("CANN Bench's score: 47.50; level 1: 47.50.", self.opsrun("bench", "tasks", "--got=dump").stdout)

    def test_merged_shards_have_the_totals_of_the_whole(self):
        for shard in "12":
            self.bench("--got", "dump", "--shard", f"{shard}/2", "--out", shard)
        merged = self.opsrun("report", *self.folder.glob("[12]/bench*.json")).stdout
        self.assert_totals(json.loads(merged)["scores"])

    def test_the_hosts_times_and_other_chips_get_none(self):
        for report in self.bench("--time", "0.01"), self.bench("--got", "dump", "--arch", "DAV_3510"):
            self.assertNotIn("scores", report)
            self.assertFalse([case for case in report["cases"] if "score" in case])

    def test_broken_metadata_is_named(self):
        self.metadata.write_text("{")
        self.assertIn("910b2.json is not", self.bench("--got", "dump")["cases"][0]["notes"][0])
