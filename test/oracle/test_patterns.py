"""Which points of a sweep fail, in words and as a grid, and where in an output. Each fault is planted by a formula."""

import copy
import itertools
import json
import random
import subprocess
import unittest
import xml.etree.ElementTree as ET

import numpy as np

from support import ROOT, CaseTest
from test_html import AWKWARD, by_class, fields_of, report_of, text_of

SIZES = {"float16": 2, "bfloat16": 2, "float32": 4, "int8": 1}
FLOATS = ["float16", "bfloat16", "float32"]


def sweep(fails, name="s", typed="float32", op="Add", **axes):
    """`fails` gives a truth value or a status."""
    cases = []
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values))
        verdict = fails(*values)
        status = verdict if isinstance(verdict, str) else "failed" if verdict else "ok"
        cases.append({"id": f"{name}{list(values)}", "name": name, "op": op, "status": status,
                      "sweep": {axis: str(value) for axis, value in point.items()},
                      "inputs": [{"name": "x", "dtype": point.get("dtype", point.get("T", typed)),
                                  "shape": [point.get("M", 1), point.get("N", 1)]}]})
    return cases


def failing_output(**fields):
    return {"name": "y", "shape": [2, 4], "comparison": {"status": "failed", "count": 8, "mismatches": 3, **fields}}


def parts_of(wrong):
    """The map that a mask of wrong elements should get."""
    wrong = wrong.reshape(-1, wrong.shape[-1] if wrong.ndim else 1)
    row, column = (np.arange(extent) * min(extent, most) // extent for extent, most in zip(wrong.shape, (16, 32)))
    shares = [[wrong[row == i][:, column == j].mean() for j in np.unique(column)] for i in np.unique(row)]
    return ["".join("9" if share == 1 else str(int(np.ceil(8 * share))) for share in line) for line in shares]


class PageTest(CaseTest):
    def page_of(self, cases):
        (self.folder / "in.json").write_text(json.dumps(report_of(cases, command="check")))
        done = self.opsrun("report", "in.json", "--format", "html")
        self.assertIn(done.returncode, (0, 1, 2, 3), done.stderr)
        return ET.fromstring(done.stdout)

    def sentences(self, cases):
        return [text_of(line).rpartition(" (")[0] for line in by_class(self.page_of(cases), "pattern")]


class SentenceTest(PageTest):
    def test_planted_rules_are_found(self):
        many, doubling = range(1, 100), [2 ** k for k in range(16)]
        for want, fails, axes in (
                ("when N is not a multiple of 16", lambda n: n % 16, {"N": many}),
                ("when N is not a multiple of 16", lambda n: n % 16, {"N": [0, 1, 15, 16, 17, 31, 32, 33]}),
                ("when N is not a multiple of 24", lambda n: n % 24, {"N": many}),
                ("when N is a multiple of 32", lambda n: n % 32 == 0, {"N": many}),
                ("when N is not a power of two", lambda n: n not in doubling, {"N": many}),
                ("when N is over 4096", lambda n: n > 4096, {"N": doubling}),
                ("when N is at least 64", lambda n: n >= 64, {"N": many}),
                ("when N is under 8", lambda n: n < 8, {"N": many}),
                ("when N is over 20 and N is under 50", lambda n: 20 < n < 50, {"N": many}),
                ("when M is 1", lambda m, n: m == 1, {"M": [1, 2, 4], "N": [5, 6, 7]}),
                ("only for dtype float16", lambda n, t: t == "float16", {"N": [5, 6, 7], "dtype": FLOATS}),
                ("when T is float16", lambda n, t: t == "float16", {"N": [5, 6, 7], "T": FLOATS}),
                ("when N is odd and dtype is bfloat16", lambda n, t: n % 2 and t == "bfloat16",
                 {"N": range(1, 13), "dtype": FLOATS}),
                ("when M is odd or N is not a multiple of 8", lambda m, n: m % 2 or n % 8,
                 {"M": range(1, 7), "N": range(1, 33)}),
                ("when N is not a multiple of 32 bytes", lambda n, t: n * SIZES[t] % 32, {"N": many, "T": SIZES}),
                ("when the first input's size is not a multiple of 8 elements", lambda m, n: m * n % 8,
                 {"M": range(1, 9), "N": range(1, 20)}),
                ("when N is odd", lambda n: ["unsupported", "invalid", "skipped"][n % 3] if n % 5 == 0 else n % 2,
                 {"N": many})):
            with self.subTest(want):
                self.assertEqual(self.sentences(sweep(fails, **axes)), [f"s: fails {want}"])

    def test_one_case_against_a_rule_silences_it(self):
        for odd_one in 48, 49:
            cases = sweep(lambda m, n: bool(n % 16) != ((m, n) == (2, odd_one)), M=[1, 2, 3], N=range(1, 100))
            self.assertEqual(self.sentences(cases), [])

    def test_what_a_list_says_as_well_gets_no_rule(self):
        for fails, values in ((lambda n: n == 126, [126, 128]), (lambda n: n == 1, range(1, 200)),
                              (lambda n: n in (60, 120), range(1, 150)), (lambda n: True, range(50)),
                              (lambda n: False, range(50))):
            self.assertEqual(self.sentences(sweep(fails, N=values)), [])

    def test_random_statuses_get_no_rule(self):
        rng = random.Random(1)
        cases = []
        for i in range(150):
            axes = rng.choice([{"N": range(1, 65)}, {"M": range(1, 9), "N": range(1, 9)}, {"N": range(24), "T": SIZES}])
            share = rng.choice([0.1, 0.5, 0.9])
            cases += sweep(lambda *_: rng.random() < share, f"s{i}", op=f"op{i // 2}", **axes)
        # Among this many short sweeps, some do look like a rule.
        for i in range(200):
            cases += sweep(lambda n: rng.random() < 0.5, f"short{i}", N=range(8))
        self.assertEqual(self.sentences(cases), [])

    def test_sweeps_of_one_operator_share_a_sentence_where_they_agree(self):
        def per_dtype(fails):
            return [case for t in SIZES for case in sweep(lambda n: fails(n, t), t, t, N=range(1, 70))]

        tails = per_dtype(lambda n, t: n * SIZES[t] % 32)
        self.assertEqual(self.sentences(tails), ["Add: fails when N is not a multiple of 32 bytes"])
        self.assertEqual(self.sentences(per_dtype(lambda n, t: t == "int8")), ["Add: fails only for dtype int8"])
        self.assertEqual(self.sentences([*tails, {"id": "lone", "op": "Add", "status": "failed"}]),
                         ["float16, bfloat16 and 2 more sweeps: fails when N is not a multiple of 32 bytes"])
        apart = [*sweep(lambda n: n % 2, "a", N=range(40)), *sweep(lambda n: n > 30, "b", N=range(40)),
                 *sweep(lambda n: n % 2, "c", N=range(20)), *sweep(lambda n: n % 2, "d", op="Mul", N=range(10))]
        self.assertEqual(self.sentences(apart),
                         ["a and c: fails when N is odd", "b: fails when N is over 30", "d: fails when N is odd"])

    def test_terminal_says_it_in_short_and_long_runs(self):
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "-DFORGET_TAIL", ROOT / "examples/add_kernel.c",
                        "-o", self.folder / "add.so"], check=True)
        for sizes, counts in ("8,13,16,31,64", "2 of 5"), ("1..104", "91 of 104"):
            done = self.opsrun("check", ROOT / "examples/add.yaml", "--kernel", "./add.so", "--set", f"N={sizes}")
            self.assertIn(f"\nadd: fails when N is not a multiple of 8 ({counts} cases)\n", done.stdout)


class GridTest(PageTest):
    def test_each_cell_lies_under_its_labels_and_links_to_its_case(self):
        rng = random.Random(3)
        marks = {"ok": "·", "failed": "×", "unsupported": "–", "invalid": "!", "skipped": "s"}
        cases = sweep(lambda *_: rng.choice(list(marks)), M=[1, 2], N=range(40), T=FLOATS)
        del cases[7]
        page = self.page_of(cases)
        seen = {}
        for block in by_class(page, "block"):
            columns, rows = [label.text for label in block.iter("i")], list(block)
            self.assertLessEqual(len(columns), 16)
            for start in range(len(columns) + 1, len(rows), len(columns) + 1):
                for column, cell in zip(columns, rows[start + 1:]):
                    if cell.tag == "a":
                        seen[rows[start].text, column] = cell.text, cell.get("title"), cell.get("href")
        self.assertEqual(seen, {("{M}, {T}".format(**case["sweep"]), case["sweep"]["N"]):
                                (marks[case["status"]], case["id"], f"#case{row}")
                                for row, case in enumerate(cases, 1)})

    def test_long_check_draws_every_case_and_lists_some(self):
        cases = [*sweep(lambda m, n: n % 16, M=range(20), N=range(250)), *sweep(lambda k: k == 2, "late", K=range(4))]
        page = self.page_of(cases)
        self.assertEqual([cell.get("title") for cell in page.iter("a") if cell.get("class") == "f"].count("late[2]"), 1)
        self.assertEqual(len(page.findall(".//a[@title]")), len(cases))
        rows = {f"#{body.get('id')}" for body in page.iter("tbody")}
        self.assertLess(len(rows), 110)
        self.assertIn("#case5003", rows)
        self.assertIn(f"{len(rows)} of the 5004 cases", text_of(page))
        self.assertLessEqual({link.get("href") for link in page.iter("a")}, rows | {None, "#results"})

    def test_users_text_stays_text(self):
        def page_with(text):
            cases = sweep(lambda t, n: t == text, text, **{f"T{text}": [text, "b"], f"N{text}": range(9)})
            extra = {"outputs": [{**failing_output(where=text, kind=text), "name": text}],
                     "shrunk": {"inputs": [{"name": text, "shape": [1, 9]}], "reproduce": text}}
            return self.page_of([{**case, **extra, "id": f"{text}{i}"} for i, case in enumerate(cases)])

        plain, awkward = page_with("PLAIN"), page_with(AWKWARD)
        self.assertEqual([element.tag for element in awkward.iter()], [element.tag for element in plain.iter()])
        self.assertEqual(text_of(awkward), text_of(plain).replace("PLAIN", AWKWARD))
        self.assertEqual([text_of(by_class(plain, name)[0]) for name in ("pattern", "where", "kind", "shrunk")],
                         ["PLAIN: fails when TPLAIN is PLAIN (9 of 18 cases)", "PLAIN", "PLAIN",
                          "Shrunk to PLAIN [1, 9]: PLAIN"])

    def test_optional_fields_may_hold_anything(self):
        rng = random.Random(4)
        cases = sweep(lambda m, n: n % 2, M=range(5), N=range(55))
        for case in cases:
            case.update(copy.deepcopy({"outputs": [failing_output(map=["0009", "0019"], where="a", kind="b")],
                                       "shrunk": {"inputs": [{"name": "x", "shape": [1]}], "reproduce": "c"}}))
            loose = [(holder, key) for holder, key in fields_of(case) if key not in ("id", "status")]
            for holder, key in rng.sample(loose, 2):
                holder[key] = rng.choice([None, 0, -1, 1e300, "", "9" * 30, [], [None], {}, {"a": 1}, True])
        self.assertEqual(len(self.page_of(cases).findall(".//tbody")), len(cases))


class ErrorMapTest(PageTest):
    def test_map_gives_the_share_of_wrong_elements_in_each_part(self):
        rng = np.random.default_rng(5)
        lone, column = np.zeros((2, 3, 100, 1001), bool)
        lone[1, 40, 500] = column[..., -1] = True
        for wrong in lone, column, rng.random((37, 70)) < 0.6, np.arange(13) > 7, np.array(True):
            np.save(self.folder / "got.npy", np.asarray(1 + wrong, np.float32))
            path = self.write_cases([{"op": "torch.abs", "inputs": {"input": np.ones(wrong.shape, np.float32)}}])
            for threads in "1", "3":
                done = self.opsrun("check", path, "--got", "y=got.npy", "--json", "--threads", threads)
                entry, = json.loads(done.stdout)["cases"]
                self.assertEqual(entry["status"], "failed", entry["error"])
                self.assertEqual(entry["outputs"][0]["comparison"]["map"], parts_of(wrong))

    def test_picture_follows_the_map(self):
        page = self.page_of([{"id": "a", "status": "failed", "outputs": [failing_output(map=["0199", "5004"])]}])
        self.assertEqual(page.find(".//svg").get("viewBox"), "0 0 4 2")
        self.assertEqual({path.get("class"): path.get("d") for path in page.iter("path")},
                         {"few": "M1 0.5h1M3 1.5h1", "most": "M0 1.5h1", "all": "M2 0.5h2"})

    def test_missing_or_malformed_map_leaves_the_words(self):
        maps = [None, [], [""], ["09", "9"], ["0<"], ["9" * 33], ["9"] * 17, [9], "9", {"a": "9"}]
        outputs = [failing_output(where="here"), *(failing_output(where="here", map=bad) for bad in maps)]
        page = self.page_of([{"id": "a", "status": "failed", "outputs": outputs}])
        self.assertIsNone(page.find(".//svg"))
        self.assertEqual([text_of(one) for one in by_class(page, "map")], ["y [2, 4]: 3 of 8 wrong, here"] * 11)


if __name__ == "__main__":
    unittest.main()
