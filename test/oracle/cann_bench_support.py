"""Writes and runs cases in CANN Bench's format."""

import json
import os

from support import ROOT, CaseTest, load_tensor

SAMPLES = ROOT / "test" / "cann-bench"
ALL_TASKS = sorted(path.parent.name for path in SAMPLES.glob("*/cases.yaml"))
TASKS = os.environ["TASKS"].split(",") if os.environ.get("TASKS") else ALL_TASKS


def entry(operator, input_shape, dtype, value_range=None, attrs=None, case_id=1):
    return {"operator": operator, "case_id": case_id, "input_shape": input_shape, "dtype": dtype,
            "attrs": attrs or {}, "value_range": value_range, "note": ""}


class BenchmarkTest(CaseTest):
    def write_task(self, folder, cases, golden=None):
        """`cases` is a file's text, or entries, which are numbered from 1."""
        path = self.folder / folder
        path.mkdir(parents=True, exist_ok=True)
        if not isinstance(cases, str):
            numbered = [{**case, "case_id": index + 1} for index, case in enumerate(cases)]
            cases = "cases:\n" + "".join(f"- {json.dumps(self.plain(case))}\n" for case in numbered)
        (path / "cases.yaml").write_text(cases, encoding="utf-8")
        if golden:
            (path / "golden.py").write_text(golden)
        return path

    def run_tasks(self, tasks, *options, command="run"):
        first, *others = (SAMPLES / task for task in tasks)
        return self.run_file(first, *others, *options, command=command)

    def inputs_of(self, outcome):
        """By name, from a run with --bundle."""
        self.assertEqual(outcome.status, "ok", outcome.error)
        return {given["name"]: load_tensor(self.folder / "opsrun-out" / given["file"])
                for given in outcome.entry["inputs"]}
