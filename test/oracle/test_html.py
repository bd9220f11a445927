"""The HTML report, read back with an XML parser: it is written well-formed, so any broken escape fails to parse."""

import copy
import json
import math
import random
import re
import unittest
import xml.etree.ElementTree as ET

from support import CaseTest

LIMITS = {"bandwidth_gbs": 10, "float32_gflops": 100, "float64_gflops": 50}
AWKWARD = "</td></title><b>a & 'b' \"c\" &amp; %s é"


def timed_case(name, median=1000, size=4000, flops=1000, samples=None, shape=(8,), **fields):
    timing = {"measured_on": "host-cpu", "median_ns": median, "ci95_ns": [median * 0.99, median * 1.02],
              "samples_ns": samples or [median] * 3, "stopped": "converged", "bytes": size, "flops": flops}
    return {"id": name, "op": "Add", "status": "ok", "arch": "chip", "timing": timing,
            "inputs": [{"name": "x", "dtype": "float32", "shape": list(shape)}], **fields}


def sweep_point(shape, median=1000, **axes):
    case = timed_case(f"s{axes}", median, size=4 * math.prod(shape), shape=shape)
    return {**case, "name": "s", "sweep": {axis: str(value) for axis, value in axes.items()}}


def report_of(cases, **fields):
    return {"schema": 1, "version": "1", "command": "bench", "cases": cases,
            "host": {"cpu": "Some CPU", "isa": "avx2", "threads": 2, "blas": "not used", "limits": LIMITS}, **fields}


def text_of(element):
    return "".join(element.itertext())


def by_class(element, name):
    return element.findall(f".//*[@class='{name}']")


def rows_of(page):
    titles = [cell.text for cell in page.iter("th")]
    return [dict(zip(titles, map(text_of, body[0]), strict=True)) for body in page.iter("tbody")]


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def read_axis(figure, axis, pixel):
    """The value at a pixel, as a reader would take it from the first and last labels."""
    units = {"": 1, "B": 1, "kB": 1e3, "MB": 1e6, "ns": 1, "µs": 1e3, "ms": 1e6}
    ticks = []
    for label in by_class(figure, axis):
        number, _, unit = label.text.partition(" ")
        ticks.append((float(label.get(axis)), float(number) * units[unit]))
    (start, low), (end, high) = ticks[0], ticks[-1]
    return low * (high / low) ** ((float(pixel) - start) / (end - start))


def fields_of(value):
    """Every (container, key) below the value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from fields_of(value[key])


class HtmlTest(CaseTest):
    def page_of(self, report):
        (self.folder / "in.json").write_text(json.dumps(report))
        done = self.opsrun("report", "in.json", "--format", "html", "-o", "out.html")
        self.assertNotEqual(done.returncode, 2, done.stderr)
        path = self.folder / "out.html"
        page = ET.parse(path).getroot()
        path.unlink()
        return page

    def assert_at(self, figure, pixels, values):
        for axis, pixel, value in zip("xy", pixels, values):
            self.assertAlmostEqual(read_axis(figure, axis, pixel) / value, 1, delta=0.02)

    def test_table_gives_each_figure(self):
        versus = {"verdict": "slower", "ratio": 1.5, "ci95": [1.4, 1.6], "against": "old", "median_ns": 1666}
        case = timed_case("a", 2500, size=10000, flops=50000, versus=versus)
        case["timing"]["roofline"] = {"share": 0.4, "bound": "memory"}
        page = self.page_of(report_of([case]))
        row, = rows_of(page)
        self.assertEqual([row[title] for title in ("Inputs", "Time", "GB/s", "GFLOP/s", "Roofline", "Versus")],
                         ["x float32[8]", "2.50 µs±2.0%", "4.00", "20.0", "40%memory",
                          "slower 1.50×1.40–1.60×old: 1.67 µs"])
        self.assertIn("measured on the host CPU", text_of(page))

    def test_wide_interval_is_given_by_its_ends(self):
        case = timed_case("a")
        case["timing"]["ci95_ns"] = [900, 50000]
        self.assertEqual(rows_of(self.page_of(report_of([case])))[0]["Time"], "1.00 µs900 ns–50.0 µs")

    def test_summary_counts_and_links_to_cases_within_the_page(self):
        cases = [timed_case(f"c{i}", status="failed" if i % 3 == 2 else "ok", error=f"e{i // 6}") for i in range(30)]
        page = self.page_of(report_of(cases, incomplete="interrupted"))
        self.assertEqual([(link.text, link.get("href")) for link in by_class(page, "summary")[0]],
                         [("30 cases", "#results"), ("20 ok", "#case1"), ("10 failed", "#case3")])
        self.assertEqual([text_of(line) for line in by_class(page, "trouble")],
                         [*(f"c{6 * i + 2} failed: e{i}" for i in range(5)), "and 5 more that are not ok"])
        self.assertIn("Incomplete: interrupted", text_of(page))
        targets = {f"#{element.get('id')}" for element in page.iter()} | {"data:,", None}
        self.assertLessEqual({element.get(key) for element in page.iter() for key in ("href", "src")}, targets)
        self.assertIsNone(page.find(".//script"))
        self.assertNotRegex(page.find(".//style").text, r"url\(|@import")

    def test_histogram_places_samples_around_the_median(self):
        page = self.page_of(report_of([timed_case("a", samples=[875, 875, 1000, 1000, 1000, 1000, 9000])]))
        chart, = by_class(page, "samples")
        self.assertIn("7 samples from 875 ns to 9.00 µs", text_of(chart))
        low, _, low_height, middle, _, height = numbers_in(by_class(chart, "near")[0].get("d"))
        far, _, far_height = numbers_in(by_class(chart, "far")[0].get("d"))
        self.assertEqual([low_height / height, far_height / height], [0.5, 0.25])
        for place, expected in (low, 0.25), (middle, 0.5), (far, 1):
            self.assertAlmostEqual(place / float(chart.get("width")), expected, delta=0.02)

    def test_roofline_reads_back_off_its_axes(self):
        rng = random.Random(1)
        values = [(10 ** rng.uniform(-2, 3), 10 ** rng.uniform(-2, 2)) for _ in range(50)]
        cases = [timed_case(f"c{i}", 1e6 / rate, size=1e6 / intensity, flops=1e6)
                 for i, (intensity, rate) in enumerate(values)]
        figure, = by_class(self.page_of(report_of([*cases, timed_case("copy", flops=0)])), "roofline")
        for dot, value in zip(figure.iter("circle"), values, strict=True):
            self.assert_at(figure, (dot.get("cx"), dot.get("cy")), value)
        self.assert_at(figure, numbers_in(by_class(figure, "roof float32")[0].get("d"))[2:4], (10, 100))
        self.assertIn("no FLOP count: 1", text_of(figure))

    def test_sweep_has_a_series_per_value_of_the_axes_that_are_not_sizes(self):
        cases = [sweep_point([n], n * bins, N=n, bins=bins) for n in (10000, 100, 1000) for bins in (4, 64)]
        figure, = by_class(self.page_of(report_of(cases)), "sweep")
        self.assertEqual([text_of(key) for key in by_class(figure, "key")], ["bins=4", "bins=64"])
        for line, bins in zip(figure.iter("polyline"), (4, 64), strict=True):
            for point, n in zip(line.get("points").split(), (100, 1000, 10000), strict=True):
                self.assert_at(figure, point.split(","), (4 * n, n * bins))

    def test_sweeps_of_no_size_two_sizes_and_many_series(self):
        for cases, dots, lines in (([sweep_point([8], K=k) for k in (1, 2)], [], 0),
                                   ([sweep_point([m, n], M=m, N=n) for m in (2, 4) for n in (2, 4)], [4], 0),
                                   ([sweep_point([n], N=n, K=k) for n in (2, 4) for k in range(9)], [16, 2], 9)):
            page = self.page_of(report_of(cases))
            self.assertEqual([len(figure.findall(".//circle")) for figure in by_class(page, "sweep")], dots)
            self.assertEqual(len(page.findall(".//polyline")), lines)

    def test_external_times_say_so_and_stay_off_the_roofline(self):
        case = timed_case("a")
        case["timing"].update(measured_on="external", device="a board")
        page = self.page_of(report_of([case]))
        self.assertIn("externala board", rows_of(page)[0]["Time"])
        self.assertNotIn("host CPU", text_of(page))
        self.assertEqual(by_class(page, "roofline"), [])

    def test_users_text_stays_text(self):
        prose = "name description op error arch core solution reproduce suggestion".split()

        def page_with(text):
            cases = [{**sweep_point([n], **{f"N{text}": n, "T": text}), "id": f"{text}{n}", "status": "failed",
                      "hazards": [{"code": text, "text": text}], "constraints": [text],
                      "inputs": [{"name": text, "dtype": text, "shape": [n, text]}],
                      "versus": {"verdict": text, "against": text},
                      **dict.fromkeys(prose, text)}
                     for n in range(1, 10)]
            return self.page_of(report_of(cases, incomplete=text, host={"cpu": text, "blas": text, "limits": LIMITS}))

        plain, awkward = page_with("PLAIN"), page_with(AWKWARD)
        self.assertEqual([element.tag for element in awkward.iter()], [element.tag for element in plain.iter()])
        self.assertEqual(text_of(awkward), text_of(plain).replace("PLAIN", AWKWARD))
        self.assertIn(AWKWARD, rows_of(awkward)[0]["Case"])

    def test_optional_fields_may_hold_anything(self):
        rng = random.Random(2)
        required = {"id", "status", "timing", "measured_on", "median_ns", "samples_ns"}
        cases = []
        for n in range(1, 400):
            case = copy.deepcopy(sweep_point([n], N=n, T=n % 2))
            case.update(hazards=[{"code": "a", "text": "b"}], versus={"ratio": 1, "ci95": [1, 2]})
            loose = [(holder, key) for holder, key in fields_of(case)
                     if key not in required and holder is not case["timing"]["samples_ns"]]
            for holder, key in rng.sample(loose, 3):
                holder[key] = rng.choice([None, 0, -1, 1e300, "x", [], [None], {}, {"a": 1}, True])
            cases.append(case)
        page = self.page_of(report_of(cases))
        self.assertEqual(len(rows_of(page)), len(cases))
        self.assertNotRegex(ET.tostring(page, encoding="unicode"), r"nan\b|inf\b|\(null\)")

    def test_real_reports_show_only_the_columns_they_fill(self):
        path = self.write_cases([{"name": "good", "op": "Qr", "shape": [8, 4], "dtype": "float32"}, {"op": "Nope"}])
        for command in "infer", "run", "check":
            with self.subTest(command):
                report = json.loads(self.opsrun(command, path, "--json").stdout)
                page = self.page_of(report)
                good, bad = rows_of(page)
                self.assertEqual([good["Status"], bad["Status"]], ["ok", "invalid"])
                self.assertIn("float32[4, 4]", good["Outputs"])
                self.assertEqual("Time" in good, report["cases"][0]["timing"] is not None)
                self.assertEqual([error.text for error in by_class(page, "error")], [report["cases"][1]["error"]])
                self.assertIsNone(page.find(".//svg"))

    def test_remarks_are_shown_as_text_here_and_in_junit(self):
        outputs = [{"name": "y", "comparison": {"excused": 3, "unjudged": 0}},
                   {"name": "z", "comparison": {"excused": 0, "unjudged": 1}}]
        fields = {"weak": AWKWARD, "notes": ["one", AWKWARD], "outputs": outputs}
        page = self.page_of(report_of([timed_case("a", **fields), timed_case("b"),
                                       timed_case("c", status="failed", error="wrong", **fields)]))
        want = [f"weak: {AWKWARD}", "note: one", f"note: {AWKWARD}", "y: 3 elements excused", "z: 1 element unjudged"]
        self.assertEqual([remark.text for remark in by_class(page, "remark")], want * 2)
        self.assertIn("2 weak", text_of(by_class(page, "summary")[0]))
        tests = list(ET.fromstring(self.opsrun("report", "in.json", "--format", "junit").stdout).iter("testcase"))
        self.assertEqual([test.findtext("system-out", "").splitlines() for test in tests], [want, [], want])
        self.assertEqual([test.find("failure") is not None for test in tests], [False, False, True])

    def test_report_of_no_cases(self):
        self.assertIn("0 cases", text_of(self.page_of(report_of([]))))


if __name__ == "__main__":
    unittest.main()
