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
                                       ((twice, "less=from=device/output_0.bin"), "failed", "less is not")):
            entry = self.entry(*results)
            self.assertEqual(entry["status"], status, entry["error"])
            self.assertIn(words, entry["error"] or "")

    def test_a_slip_is_bad_usage_and_keeps_the_last_run(self):
        def saved_files():
            return {path: path.read_bytes() for path in (self.folder / "opsrun-out").rglob("*") if path.is_file()}

        self.entry("from=device", "twice=from=device/less.npy")
        saved = saved_files()
        self.assertTrue(any("failed" in path.parts for path in saved))
        twice, less = "--got=twice=from=device/output_0.bin", "--got=less=from=device/less.npy"
        for others, options, words in (([], [twice], "add --got less=FILE"),
                                       ([], [twice, twice, less], "two files for twice"),
                                       ([], [twice, "--got=les=from=device/less.npy"], "'less'"),
                                       ([{**self.case, "name": "again"}], [twice, less], "one case's result"),
                                       ([], ["--kernel=from=device/less.npy"], "cannot load the library")):
            with self.subTest(words):
                done = self.opsrun("check", self.write_cases([self.case, *others]), *options)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(words, done.stderr)
                self.assertEqual(saved_files(), saved)

    def test_a_named_file_that_opsrun_wrote_is_pointed_out(self):
        self.opsrun("run", self.write_cases([self.case]), "--out", "golden")
        entry = self.entry("twice=golden/both/twice.npy", "less=from=device/less.npy")
        self.assertEqual((entry["status"], entry["notes"]),
                         ("ok", ["--got read twice from a file that opsrun wrote, not from a dump"]))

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
