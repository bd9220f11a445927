"""`opsrun report` in each format, read back by Python's own parsers."""

import csv
import json
import random
import re
from xml.etree import ElementTree

from support import CaseTest, refuse_constant

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
AWKWARD = ['a,"b"', "<b>&amp;</b>", "]]>", "it's", "two\nlines", "a\r\nb\tc", "x;=1", "%s%n", "back\\", "矩阵😀",
           "bell\a\x1b", "\ufffe\uffff", "\x7f\x85"]
SAMPLES = [1250.5, 1000.25, 123456789012.125]


def awkward_names():
    generator = random.Random(6)
    pieces = FORMULAS + AWKWARD
    return pieces + ["".join(generator.choices(pieces, k=3)) + str(i) for i in range(200)]


def entry(name, status="ok", **fields):
    return {"id": name, "op": "Qr", "arch": "DAV_2201", "status": status, "error": None, "timing": None, **fields}


def timed(name, **fields):
    timing = {"measured_on": "host-cpu", "median_ns": 1250.5, "ci95_ns": [1000.25, 123456789012.125],
              "samples_ns": SAMPLES, "calls_per_sample": 24, "bytes": 4001, "flops": 0}
    return entry(name, timing=timing, **fields)


class FormatTest(CaseTest):
    def convert(self, form, cases, **fields):
        report = {"schema": 1, "version": "0.1.0", "command": "bench", "host": {"cpu": '<"&>', "threads": 2},
                  "cases": cases, **fields}
        (self.folder / "in.json").write_text(json.dumps(report))
        return self.convert_file(form, "in.json")

    def convert_file(self, form, source):
        path = self.folder / f"out.{form}"
        done = self.opsrun("report", source, "--format", form, "-o", path)
        self.assertTrue(path.exists(), done.stderr)
        with path.open(encoding="utf-8-sig" if form == "csv" else "utf-8", newline="") as file:
            if form == "csv":
                return list(csv.DictReader(file, strict=True))
            if form == "junit":
                return ElementTree.parse(path).find("testsuite")
            return json.load(file, parse_constant=refuse_constant)

    def test_csv_keeps_numbers_exact(self):
        versus = {"against": "reference", "verdict": "faster", "ratio": 0.1, "ci95": [0.05, 0.3]}
        first, second = self.convert("csv", [timed("a", seed=2**64 - 1, versus=versus), entry("b", "invalid")])
        want = {"seed": str(2**64 - 1), "median_ns": "1250.5", "ci95_low_ns": "1000.25", "verdict": "faster",
                "ci95_high_ns": "123456789012.125", "ratio": "0.1", "ratio_high": "0.3", "measured_on": "host-cpu"}
        self.assertEqual({key: first[key] for key in want}, want)
        self.assertEqual({key: value for key, value in second.items() if value != ""},
                         {"id": "b", "op": "Qr", "arch": "DAV_2201", "status": "invalid"})

    def test_csv_tells_excel_that_it_is_utf8(self):
        self.convert("csv", [entry("加法", "ok")])
        saved = (self.folder / "out.csv").read_bytes()
        self.assertTrue(saved.startswith("id,".encode("utf-8-sig")))
        self.assertIn("加法".encode(), saved)

    def test_csv_keeps_text_as_text(self):
        names = awkward_names()
        rows = self.convert("csv", [entry(name, "failed", description=name, error=name) for name in names])
        want = ["'" + name if re.match(r"\s*[-=+@]", name, re.ASCII) else name for name in names]
        for column in ("id", "description", "error"):
            self.assertEqual([row[column] for row in rows], want)

    def test_junit_maps_each_status(self):
        suite = self.convert("junit", [timed("ok"), entry("f", "failed", error="wrong", reproduce="opsrun check f"),
                                       entry("i", "invalid", op=None, arch=None, error="bad"),
                                       entry("u", "unsupported", error="no kernel"), entry("s", "skipped")])
        tests = suite.findall("testcase")
        self.assertEqual([[(child.tag, child.get("message")) for child in test] for test in tests],
                         [[], [("failure", "failed: wrong")], [("error", "invalid: bad")],
                          [("skipped", "unsupported: no kernel")], [("skipped", "skipped")]])
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")], ["5", "1", "1", "2"])
        self.assertEqual(tests[0].get("classname"), "bench.DAV_2201.Qr")
        self.assertAlmostEqual(float(tests[0].get("time")), 1250.5e-9, delta=1e-9)
        self.assertIn("opsrun check f", tests[1][0].text)

    def test_junit_keeps_text_as_text(self):
        names = awkward_names()
        tests = self.convert("junit", [entry(name, "failed", error=name) for name in names]).findall("testcase")
        want = [re.sub("[\a\x1b\ufffe\uffff]", "\ufffd", name) for name in names]
        self.assertEqual([test.get("name") for test in tests], want)
        self.assertEqual([test[0].text for test in tests], ["failed: " + name for name in want])

    def test_junit_of_an_incomplete_report_has_an_error(self):
        suite = self.convert("junit", [timed("a")], incomplete="interrupted")
        self.assertEqual((suite.get("tests"), suite.get("errors")), ("2", "1"))
        self.assertIn("interrupted", suite.find("testcase/error").text)

    def test_gbench_has_a_row_per_sample_and_a_median(self):
        result = self.convert("gbench", [timed("a"), entry("broken", "failed"), timed("b")])
        self.assertEqual(result["context"]["untimed_cases"], ["broken"])
        want = []
        for family, name in enumerate("ab"):
            want += [(name, family, "iteration", i, 24, time) for i, time in enumerate(SAMPLES)]
            want += [(f"{name}_median", family, "aggregate", None, 3, 1250.5)]
        keys = ("name", "family_index", "run_type", "repetition_index", "iterations", "real_time")
        self.assertEqual([tuple(map(row.get, keys)) for row in result["benchmarks"]], want)
        for row in result["benchmarks"]:
            self.assertEqual((row["time_unit"], row["cpu_time"]), ("ns", row["real_time"]))
            self.assertAlmostEqual(row["bytes_per_second"] * row["real_time"] / 1e9, 4001)

    def test_json_formats_keep_names(self):
        names = awkward_names()
        cases = [timed(name, seed=2**64 - 1) for name in names]
        self.assertEqual(self.convert("json", cases)["cases"], cases)
        self.assertEqual([row["run_name"] for row in self.convert("gbench", cases)["benchmarks"][::4]], names)

    def test_no_cases(self):
        self.assertEqual(self.convert("csv", []), [])
        self.assertEqual(self.convert("junit", []).get("tests"), "0")
        self.assertEqual(self.convert("gbench", [])["benchmarks"], [])

    def test_optional_fields_of_the_wrong_type(self):
        case = timed("a", op=[1], arch={}, error=7, versus=[1, 2], description=[[]])
        case["timing"].update(bytes="many", calls_per_sample=None, roofline=3)
        self.assertEqual(self.convert("csv", [case])[0]["op"], "")
        self.assertEqual(self.convert("junit", [case]).find("testcase").get("classname"), "bench")
        self.assertEqual(self.convert("gbench", [case])["benchmarks"][0]["iterations"], 1)

    def test_a_real_run(self):
        names = ["=a<b>&\"c\"", "misspelt"]
        self.run_cases([{"name": name, "op": op, "shape": [4, 4]} for name, op in zip(names, ["Qr", "Qrr"])])
        source = "opsrun-out/report.json"
        self.assertEqual([(row["id"], row["status"]) for row in self.convert_file("csv", source)],
                         [("'" + names[0], "ok"), (names[1], "invalid")])
        self.assertEqual([test.get("name") for test in self.convert_file("junit", source).iter("testcase")], names)
        self.assertEqual(self.convert_file("gbench", source)["benchmarks"][0]["name"], names[0])
