"""Runs the zoo's kernels, and has opsrun and the fixed rules judge their results."""

import dataclasses
import inspect
import itertools
import json
import pathlib
import subprocess
import tempfile
import typing

import numpy as np
import torch
from torch import Tensor

from zoo import animals, definitions, kernels

OWN_JUDGE, ASSERT_CLOSE = "strict", "assert_close"


@dataclasses.dataclass
class Trial:
    operator: str
    dtype: str
    data: str
    way: str
    seed: int
    is_fault: bool
    passed: dict[str, bool] = dataclasses.field(default_factory=dict)  # by rule
    error: typing.Optional[str] = None  # from opsrun's own judge

    def __str__(self) -> str:
        return f"{self.operator}, {self.dtype}, {self.data} data, {self.way}, seed {self.seed}"

    def is_misjudged(self, rule: str) -> bool:
        return self.passed[rule] == self.is_fault


def write_raw(path: pathlib.Path, tensor: Tensor) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(tensor.contiguous().flatten().view(torch.uint8).numpy().tobytes())


def differs(faulty: Tensor, right: Tensor) -> bool:
    """By more than two ulp in some element, or at all in an integer."""
    if not right.is_floating_point():
        return not torch.equal(faulty, right)
    limits, a, b = torch.finfo(right.dtype), faulty.double(), right.double()
    ulp = limits.eps * 2 ** b.abs().clamp(limits.smallest_normal).log2().floor()
    return bool((((a - b).abs() > 2 * ulp) | (a.isnan() != b.isnan()) | (a.isinf() != b.isinf())).any())


def is_close(results: tuple[Tensor, ...], goldens: list[Tensor]) -> bool:
    try:
        torch.testing.assert_close(list(results), goldens, equal_nan=True)
    except AssertionError:
        return False
    return True


def ways_for(animal: animals.Animal, data: str, with_faults: bool) -> list[tuple[str, bool]]:
    """A variance in one pass is a fault only where the mean is large; elsewhere it is another order of roundings."""
    faults = [way for way in (*animals.ANY_FAULT, *animal.faults) if way != "one-pass variance" or data == "offset"]
    right = (*animals.ANY_RIGHT, *animal.right)
    return [(way, False) for way in right] + [(way, True) for way in faults if with_faults]


class Bench:
    """One seed's files."""

    def __init__(self, opsrun: pathlib.Path, folder: pathlib.Path) -> None:
        self.opsrun, self.folder = opsrun, folder

    def entries(self, command: str, cases: list[dict[str, object]], *options: str) -> list[typing.Any]:
        (self.folder / "cases.yaml").write_text("".join(f"- {json.dumps(case)}\n" for case in cases))
        done = subprocess.run([str(self.opsrun), command, "cases.yaml", "--json", "--threads", "1", *options],
                              capture_output=True, text=True, cwd=self.folder, check=False)
        entries: list[typing.Any] = json.loads(done.stdout)["cases"]
        for entry in entries:
            if entry["status"] not in ("ok", "failed"):
                raise RuntimeError(f"{entry['id']}: {entry['error']}")
        return entries

    def case(self, name: str, animal: animals.Animal, inputs: list[Tensor]) -> dict[str, object]:
        given = {}
        for parameter, x in zip(inspect.signature(getattr(definitions, animal.name)).parameters, inputs):
            write_raw(self.folder / "in" / f"{name}-{parameter}.bin", x)
            given[parameter] = {"file": f"in/{name}-{parameter}.bin", "shape": list(x.shape),
                                "dtype": str(x.dtype).removeprefix("torch.")}
        return {"name": name, "op": f"{definitions.__file__}:{animal.name}", "inputs": given}

    def golden(self, output: dict[str, str]) -> Tensor:
        values = np.load(self.folder / "opsrun-out" / output["file"])
        is_bfloat16 = values.dtype.kind == "V"
        return torch.from_numpy(values.view(np.int16)).view(torch.bfloat16) if is_bfloat16 else torch.from_numpy(values)


def try_seed(bench: Bench, chosen: list[animals.Animal], seed: int, with_faults: bool, rules: list[str]) -> list[Trial]:
    generator = torch.Generator().manual_seed(seed)
    subjects = list(itertools.product(chosen, animals.DTYPES, animals.DATA))
    inputs = [animals.draw(animal, getattr(torch, dtype), data, generator) for animal, dtype, data in subjects]
    cases = [bench.case(f"s{i}", subject[0], inputs[i]) for i, subject in enumerate(subjects)]
    trials: list[Trial] = []
    dumps: list[dict[str, object]] = []
    for i, entry in enumerate(bench.entries("run", cases, "--solution", "reference")):
        (animal, dtype, data), goldens = subjects[i], [bench.golden(output) for output in entry["outputs"]]
        results = {}
        for way, is_fault in ways_for(animal, data, with_faults):
            outputs = animal.run(kernels.Way(way, getattr(torch, dtype)), inputs[i])
            results[way] = tuple(one.to(golden.dtype) for one, golden in zip(outputs, goldens))
            if is_fault and not all(any(map(differs, results[way], right)) for right in (results["plain"], goldens)):
                continue
            for output, values in zip(entry["outputs"], results[way]):
                write_raw(bench.folder / "got" / f"t{len(trials)}" / f"{output['name']}.bin", values)
            dumps.append({**cases[i], "name": f"t{len(trials)}"})
            trials.append(Trial(animal.name, dtype, data, way, seed, is_fault,
                                {ASSERT_CLOSE: is_close(results[way], goldens)}))
    for rule in rules:
        for trial, entry in zip(trials, bench.entries("check", dumps, "--got", "got", "--rule", rule)):
            trial.passed[rule] = entry["status"] == "ok"
            trial.error = entry["error"] if rule == OWN_JUDGE else trial.error
    return trials


def measure(opsrun: pathlib.Path, chosen: list[animals.Animal], seed: int, with_faults: bool,
            rules: list[str]) -> list[Trial]:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        return try_seed(Bench(opsrun.resolve(), pathlib.Path(folder)), chosen, seed, with_faults, rules)
