#!/usr/bin/env python3
"""Measures how often the judge, and each fixed rule, fails a right kernel or passes a faulty one. Needs PyTorch."""

import argparse
import fnmatch
import pathlib
import sys

from zoo import animals, measure

LEAST_SHARE_CAUGHT = 0.99


def rate(count: int, of: int) -> str:
    return f"{count:,} ({count / max(of, 1):.1%})"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opsrun", type=pathlib.Path, default=pathlib.Path("build/opsrun"))
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--fault-seeds", type=int, default=3, help="how many of the seeds also try the faults")
    parser.add_argument("--filter", default="*", help="a glob on the operators' names")
    parser.add_argument("--alone", action="store_true", help="leave out the toolchain's rules")
    options = parser.parse_args()
    chosen = [animal for animal in animals.ANIMALS if fnmatch.fnmatch(animal.name, options.filter)]
    rules = [measure.OWN_JUDGE] + ([] if options.alone else ["mixed", "mere-mare", "close"])
    trials = [trial for number in range(options.seeds)
              for trial in measure.measure(options.opsrun, chosen, options.first_seed + number,
                                           number < options.fault_seeds, rules)]
    for trial in trials:
        if trial.is_misjudged(measure.OWN_JUDGE):
            print(f"{'passed' if trial.is_fault else 'FAILED'}: {trial}: {trial.error or ''}", file=sys.stderr)
    right, faults = ([trial for trial in trials if trial.is_fault == wanted] for wanted in (False, True))
    print(f"| Rule | Right kernels failed, of {len(right):,} | Faults passed, of {len(faults):,} |\n|---|--:|--:|")
    wrong = {rule: [sum(trial.is_misjudged(rule) for trial in some) for some in (right, faults)]
             for rule in [*rules, measure.ASSERT_CLOSE]}
    for rule, (failed, passed) in wrong.items():
        print(f"| `{rule}` | {rate(failed, len(right))} | {rate(passed, len(faults))} |")
    failed, passed = wrong[measure.OWN_JUDGE]
    return int(failed > 0 or passed > (1 - LEAST_SHARE_CAUGHT) * len(faults))


if __name__ == "__main__":
    sys.exit(main())
