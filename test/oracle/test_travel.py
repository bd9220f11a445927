"""A bundle's case folder and a failed/ folder run alone, somewhere else, and give what the original gave."""

import json
import shutil
import subprocess

import numpy as np

from support import ROOT, BFloat16, CaseTest

DEFINITIONS = '''\
# caf\u00e9 \U0001F600: "quotes", 'more', a\ttab, trailing spaces \x20
import torch

def mix(x, parts, bias=None, *rest, scale=1, mode=None, **more):\r
    y = x * scale if isinstance(scale, int) else x - scale
    for part in parts + list(rest):
        y = y if part is None else y + part
    if mode == "3":
        y = -y
    if bias is not None:
        y = y + bias
    return y + more["shift"] if "shift" in more else y

def head(x, n):
    return x[:n.item()]

'''


class TravelTest(CaseTest):
    def entries(self, *arguments):
        return json.loads(self.opsrun(*arguments, "--json").stdout)["cases"]

    def library(self, *flags, source=ROOT / "examples" / "add_kernel.c"):
        path = self.folder / f"kernel{len(flags)}.so"
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", *flags, source, "-o", path], check=True)
        return path

    def contents(self, folder):
        return {path: path.read_bytes() for path in (self.folder / folder).rglob("*") if path.is_file()}

    def edit(self, folder):
        path = self.folder / folder / "case.yaml"
        path.write_text("# mine\n" + path.read_text())
        return self.contents(folder)

    def carry_off(self, folder):
        moved = self.folder / "far" / "away"
        shutil.rmtree(moved, ignore_errors=True)
        shutil.copytree(self.folder / folder, moved, copy_function=shutil.copyfile)
        shutil.rmtree(self.folder / folder)
        return moved


class Bundles(TravelTest):
    def assert_travels(self, originals, *options):
        """Returns how many cases did."""
        first = self.entries("run", originals, "--bundle", "--out", "one", "--max-memory", "1M", *options)
        first = {entry["id"]: entry for entry in first if entry["outputs"] and entry["outputs"][0]["file"]}
        moved = self.carry_off("one")
        for report in moved.glob("report*.json"):
            report.unlink()
        shutil.rmtree(originals)
        second = {entry["id"]: entry for entry in self.entries("run", moved, "--bundle", "--out", "two")}
        self.assertEqual(first.keys(), second.keys())
        for name, entry in first.items():
            for key in ("status", "op", "arch", "core", "kernel", "seed", "attrs", "inputs", "outputs", "hazards"):
                self.assertEqual(entry[key], second[name][key], (name, key, second[name]["error"]))
        return len(first)

    def test_every_shipped_case(self):
        for source, shards, least in (("cases", 13, 200), ("examples", 1, 5), ("test/ttk", 1, 200)):
            with self.subTest(source):
                copy = self.folder / "originals"
                shutil.copytree(ROOT / source, copy)
                for table in copy.glob("*.csv"):
                    table.rename(copy / f"ttk_{table.name}")
                self.assertGreater(self.assert_travels(copy, "--shard", f"1/{shards}"), least)

    def test_every_operator_under_the_command_lines_choices(self):
        shutil.copytree(ROOT / "test/unit/every_operator", self.folder / "originals")
        options = ("--arch", "DAV_3510", "--seed", "5", "--shard", "1/23")
        self.assertGreater(self.assert_travels(self.folder / "originals", *options), 200)

    def test_awkward_cases(self):
        source = self.folder / "originals"
        source.mkdir()
        (source / "ops.py").write_bytes(DEFINITIONS.encode())
        np.save(source / "want.npy", np.float32([1, 2.001]))
        np.save(source / "half.npy", BFloat16([1, -2.5]).saved_form())
        (source / "a.yaml").write_text("""
- {name: 'a: "b" #c', op: 'ops.py:mix', shape: [3], dtype: bf16, inputs: {parts: [null, {shape: [3]}], bias: null},
   attrs: {scale: 2.0, mode: '3', shift: 0.1000000000000000055}}
- {name: 'null', op: 'ops.py:mix', inputs: [{shape: [2]}, [], null, {shape: [1]}, {shape: []}], attrs: {mode: 3}}
- {name: steered, op: 'ops.py:head', sweep: {N: [4]}, inputs: {x: {shape: [N]}, n: {value: N - 1, dtype: int32}}}
- {name: zero, op: Reshape, sweep: {N: [0]}, inputs: {x: {shape: [3, N]}, shape: [N, 5]}}
- {name: parameter, op: Transpose, shape: [2, 3], attrs: {perm: [1, 0]}, core: aicpu, outputs: {y: {dtype: float32}}}
- {name: view, op: Abs, inputs: [{shape: [6], view: {shape: [3, 2], strides: [1, -3], offset: 3}}]}
- {name: loose, op: Abs, inputs: [{value: [1, -2]}], outputs: {y: {expect: want.npy, rtol: 0.01}}}
- {name: tight, op: Abs, inputs: [{value: [1, -2]}], outputs: {y: {expect: want.npy, rule: exact}}}
- {name: typed, op: Neg, sweep: {N: [2]}, inputs: [{shape: [N], fill: zeros}],
   outputs: {y: {expect: {shape: [N], fill: zeros}, rule: exact}}}
- {name: half, op: Abs, inputs: [{file: half.npy, dtype: bf16}], outputs: {y: {expect: {file: half.npy, dtype: bf16}}}}
""")
        self.assertEqual(self.assert_travels(source), 10)
        statuses = {entry["id"]: entry["status"] for entry in self.entries("check", "far/away")}
        self.assertEqual([name for name in statuses if statuses[name] != "ok"], ["half", "tight"])

    def test_a_case_folder_checks_its_own_goldens(self):
        self.opsrun("run", ROOT / "examples/add.yaml", "--bundle", "--out", "golden")
        for cases, got in (("golden/add-N126", "golden/add-N126"), ("golden", "golden")):
            self.assertEqual({entry["status"] for entry in self.entries("check", cases, "--got", got)}, {"ok"})

    def test_a_search_passes_over_what_runs_left(self):
        shutil.copy(ROOT / "examples/add.yaml", self.folder)
        wrong = self.library("-DFORGET_TAIL")
        for out in ("golden", "."):
            self.opsrun("run", "add.yaml", "--bundle", "--out", out)
            self.opsrun("check", "add.yaml", "--kernel", wrong, "--out", out)
        self.opsrun("check", "add.yaml", "--kernel", wrong)

        def found(folder):
            return [(entry["id"], entry["status"]) for entry in self.entries("infer", folder)]

        both = [("add[N=126]", "ok"), ("add[N=128]", "ok")]
        self.assertEqual((found("."), found("golden")), (both, both))
        self.assertEqual((found("golden/add-N126"), found("opsrun-out")), (both[:1], both[:1]))
        (self.folder / "add.yaml").write_text("{op: Abs, shape: [1]}")
        shutil.copytree(self.folder / "opsrun-out/add-N126/failed", self.folder / "kept/tail")
        self.assertEqual(found("."), [("add", "ok"), both[0]])

    def test_only_our_own_case_file_is_replaced_or_removed(self):
        case = self.write_cases([{"name": "a", "op": "Abs", "shape": [2]}])
        saved = self.folder / "opsrun-out/a/case.yaml"
        self.opsrun("run", case, "--bundle")
        self.opsrun("run", case)
        self.assertFalse(saved.exists())
        saved.write_text("{op: Neg, shape: [1]}")
        self.assertIn("kept 'a/case.yaml'", self.entries("run", case, "--bundle")[0]["notes"][0])
        self.opsrun("run", case)
        self.assertEqual(saved.read_text(), "{op: Neg, shape: [1]}")

    def test_an_edited_case_keeps_its_data(self):
        case = self.write_cases([{"name": "a", "op": "Abs", "shape": [2]}])
        self.opsrun("run", case, "--bundle")
        before = self.edit("opsrun-out/a")
        for options in ((), ("--bundle", "--seed", "9")):
            [entry] = self.entries("run", case, *options)
            self.assertEqual(entry["status"], "invalid")
            self.assertIn("that you edited", entry["error"])
            self.assertEqual(self.contents("opsrun-out/a"), before)
        self.assertEqual(self.entries("run", "opsrun-out/a")[0]["status"], "ok")


class Failures(TravelTest):
    def test_the_folder_alone_gives_the_verdict(self):
        wrong, right = self.library("-DFORGET_TAIL"), self.library()
        first = self.entries("check", ROOT / "examples/add.yaml", "--kernel", wrong)[0]
        moved = self.carry_off("opsrun-out/add-N126/failed")
        [again] = self.entries("check", moved, "--kernel", wrong)
        self.assertEqual((again["id"], again["status"], again["outputs"]), (first["id"], "failed", first["outputs"]))
        self.assertEqual(self.entries("check", moved, "--got", moved / "got")[0]["status"], "failed")
        self.assertEqual(self.entries("check", moved, "--kernel", right)[0]["status"], "ok")

    def test_checking_it_where_it_lies_changes_nothing(self):
        wrong, failed = self.library("-DFORGET_TAIL"), self.folder / "opsrun-out/add-N126/failed"
        self.opsrun("check", ROOT / "examples/add.yaml", "--kernel", wrong)
        before = self.contents(failed)
        for kernel, status in ((wrong, "failed"), (self.library(), "ok")):
            self.assertEqual(self.entries("check", failed, "--kernel", kernel)[0]["status"], status)
            self.assertEqual(self.contents(failed), before)
        self.opsrun("check", ROOT / "examples/add.yaml", "--kernel", self.library())
        self.assertFalse(failed.parent.exists())

    def test_a_search_counts_what_it_passes_over_and_runs_what_was_edited(self):
        wrong = self.library("-DFORGET_TAIL")
        self.opsrun("check", ROOT / "examples/add.yaml", "--kernel", wrong, "--out", "top/regress")
        self.assertIn("no case found but 1 saved", self.opsrun("check", "top").stderr)
        (self.folder / "top/regress/abs.yaml").write_text("{op: Abs, shape: [1]}")
        failed = "top/regress/add-N126/failed"
        self.assertRegex(self.opsrun("check", "top/regress").stderr, f"passed over 1 saved case;.* {failed}\n")
        self.assertEqual(self.opsrun("check", "top/regress", failed).stderr, "")
        with open(self.folder / failed / "case.yaml", "a") as case:
            case.write("# mine\n")
        self.assertEqual([entry["id"] for entry in self.entries("check", "top/regress")], ["abs", "add[N=126]"])

    def test_an_edited_case_keeps_its_data(self):
        wrong, right = self.library("-DFORGET_TAIL"), self.library()
        for out, folder in (("one", "add-N126/failed"), ("two", "add-N126/failed/shrunk")):
            check = ("check", ROOT / "examples/add.yaml", "--set", "N=126", "--shrink", "--out", out)
            self.opsrun(*check, "--kernel", wrong)
            before = self.edit(f"{out}/{folder}")
            for kernel, status in ((wrong, "failed"), (right, "ok")):
                [entry] = self.entries(*check, "--kernel", kernel, "--seed", "9")
                self.assertEqual((entry["status"], self.contents(f"{out}/{folder}")), (status, before))
                self.assertIn(f"kept '{folder}' as it was", entry["notes"][-1])

    def test_a_stricter_rule_goes_with_it(self):
        (self.folder / "dump").mkdir()
        np.save(self.folder / "dump/y.npy", np.nextafter(np.exp(np.float64([0.5, 1])).astype("f4"), np.float32(9)))
        case = self.write_cases([{"name": "a", "op": "Exp", "inputs": [{"value": [0.5, 1]}]}])
        self.assertEqual(self.entries("check", case, "--got", "dump")[0]["status"], "ok")
        self.assertEqual(self.entries("check", case, "--got", "dump", "--rule", "exact")[0]["status"], "failed")
        moved = self.carry_off("opsrun-out/a/failed")
        self.assertEqual(self.entries("check", moved, "--got", "dump")[0]["status"], "failed")
        self.assertEqual(self.entries("check", moved, "--got", moved / "want")[0]["status"], "ok")
