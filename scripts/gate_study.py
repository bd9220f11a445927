#!/usr/bin/env python3
"""Measures how often the speed gates are wrong on this machine: false alarms, and slowdowns that they miss.

A slowdown is more of the same work under the same id for `diff`, and a kernel that makes 11 passes over its data
instead of 10 for `bench --vs`.
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

KERNEL = """
#include "opsrun_kernel.h"
static const char *add(const OpsrunCall *call) {
    const float *a = call->inputs[0].data, *c = call->inputs[1].data;
    volatile float *d = call->outputs[0].data;
    for (int pass = 0; pass < PASSES; pass++)
        for (int64_t i = 0; i < call->outputs[0].count; i++)
            d[i] = a[i] + c[i];
    return 0;
}
const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, 1,
    &(const OpsrunSolution){.name = "add", .op = "ElementwiseBinary", .execute = add}};
"""


def suite(work: float) -> list[dict[str, Any]]:
    def more(count: int) -> int:
        return int(count * work)
    return [
        {"name": "qr", "op": "Qr", "shape": [more(4000), 8, 8]},
        {"name": "histogram", "op": "Histogram", "shape": [more(2**22)], "attrs": {"min": -1, "max": 1}},
        {"name": "add", "op": "ElementwiseBinary", "shape": [more(2**24)]},
        {"name": "gemm", "op": "Contraction", "shape": [more(16), 128, 128],
         "attrs": {"modeA": "bmk", "modeB": "bkn", "modeD": "bmn"}},
    ]


def opsrun(folder: Path, *arguments: str) -> Any:
    done = subprocess.run([ROOT / "build" / "opsrun", *arguments, "--json"], cwd=folder, capture_output=True, text=True)
    return json.loads(done.stdout)["cases"]


def study_diff(folder: Path, runs: int) -> None:
    for name, work in [("base", 1), ("slow", 1.5)]:
        (folder / f"{name}.yaml").write_text(json.dumps(suite(work)))
    for run, name in itertools.product(range(runs), ["base", "slow"]):
        opsrun(folder, "bench", f"{name}.yaml", "--out", f"{name}{run}")

    def slower(old: str, new: str) -> list[bool]:
        cases = opsrun(folder, "diff", f"{old}/bench.json", f"{new}/bench.json")
        return [case["verdict"] == "slower" for case in cases]
    alarms = [any(slower(f"base{a}", f"base{b}")) for a, b in itertools.permutations(range(runs), 2)]
    caught = [hit for a, b in itertools.product(range(runs), repeat=2) for hit in slower(f"base{a}", f"slow{b}")]
    print(f"diff, unchanged suite: {sum(alarms)} false alarms in {len(alarms)} pairs of {runs} runs")
    print(f"diff, 1.5 times the work: caught in {sum(caught)} of {len(caught)} pairs of cases")


def study_versus(folder: Path, runs: int) -> None:
    (folder / "add.yaml").write_text(json.dumps({"op": "ElementwiseBinary", "shape": [50000]}))
    for name, passes in [("base", 10), ("same", 10), ("slow", 11)]:
        subprocess.run([os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", f"-I{ROOT}/include",
                        f"-DPASSES={passes}", "-xc", "-", "-o", folder / f"{name}.so"],
                       input=KERNEL, text=True, check=True)
    for name, meaning in [("same", "unchanged kernel: false alarms"), ("slow", "10% more work: caught")]:
        cases = [opsrun(folder, "bench", "add.yaml", "--kernel", f"{name}.so", "--vs", "base.so")[0]
                 for _ in range(runs)]
        print(f"--vs, {meaning} in {sum(case['versus']['verdict'] == 'slower' for case in cases)} of {runs} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=12, help="of each suite for diff; --vs gets twice as many")
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        study_diff(Path(folder), runs)
        study_versus(Path(folder), 2 * runs)


if __name__ == "__main__":
    main()
