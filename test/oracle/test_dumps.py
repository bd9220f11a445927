"""A dump under its own file names, and with the device's own times."""

import json

import numpy as np

import support

TWO_OUTPUTS = "def f(x):\n    twice = x * 2\n    less = x - 1\n    return twice, less"


class DumpTest(support.CaseTest):
    def setUp(self):
        super().setUp()
        self.x = np.random.default_rng(3).standard_normal((4, 9)).astype("f4")
        self.case = {"name": "both", "define": TWO_OUTPUTS, "op": "f", "inputs": [self.x]}
        self.dump = self.folder / "from=device"
        self.dump.mkdir()
        (self.x * 2).tofile(self.dump / "output_0.bin")
        np.save(self.dump / "less.npy", self.x - 1)

    def entry(self, *results, command="check"):
        return self.run_case(self.case, *(f"--got={result}" for result in results), command=command).entry

    def test_a_file_with_its_own_name(self):
        twice, less = "twice=from=device/output_0.bin", "less=from=device/less.npy"
        for results, status, words in (((twice, less), "ok", ""), (("from=device", twice), "ok", ""),
                                       ((twice, "less=from=device/output_0.bin"), "failed", "less is not"),
                                       ((twice,), "invalid", "add --got less=FILE"),
                                       ((twice, twice, less), "invalid", "two files for twice"),
                                       ((twice, "les=from=device/less.npy"), "invalid", "'less'")):
            entry = self.entry(*results)
            self.assertEqual(entry["status"], status, entry["error"])
            self.assertIn(words, entry["error"] or "")

    def test_one_file_is_not_the_result_of_several_cases(self):
        outcomes = self.run_cases([self.case, {**self.case, "name": "again"}], "--got", "from=device",
                                  "--got", "twice=from=device/output_0.bin", command="check")
        self.assertEqual([outcome.status for outcome in outcomes], ["invalid"] * 2)

    def test_a_named_file_under_out_outlives_the_check_that_it_passes(self):
        self.entry("from=device", "twice=from=device/less.npy")
        saved = "opsrun-out/both/failed/want"
        self.assertEqual(self.entry(f"twice={saved}/twice.npy", f"less={saved}/less.npy")["status"], "ok")
        self.assertTrue((self.folder / saved / "twice.npy").exists())

    def test_bench_takes_the_devices_times_and_invents_none(self):
        results = ("from=device", "twice=from=device/output_0.bin")
        self.assertIn("timing.json", self.entry(*results, command="bench")["error"])
        (self.dump / "timing.json").write_text(json.dumps({"samples_ns": [900, 700, 5000], "device": "card 0"}))
        timing = self.entry(*results, command="bench")["timing"]
        self.assertEqual([timing[key] for key in ("measured_on", "device", "median_ns")], ["external", "card 0", 900])
        shown = self.opsrun("bench", "cases.yaml", *(f"--got={result}" for result in results)).stdout
        self.assertIn("Times are external", shown)
        self.assertNotIn("host", shown)

    def test_a_wrong_result_gets_no_time(self):
        (self.dump / "timing.json").write_text('{"samples_ns": [900]}')
        entry = self.entry("from=device", "twice=from=device/less.npy", command="bench")
        self.assertEqual((entry["status"], entry["timing"]), ("failed", None))
