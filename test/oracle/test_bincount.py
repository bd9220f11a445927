"""Bincount against NumPy and exact sums."""

import itertools
import math

import numpy as np
from support import BFloat16, CaseTest, as_view
from test_join import DTYPES, random_bits

INTEGERS = [dtype for dtype in DTYPES if "int" in dtype]


def bincount(array, size, weights=None, **fields):
    inputs = {"array": array, "size": size} | ({} if weights is None else {"weights": weights})
    return {"op": "Bincount", "inputs": inputs, **fields}


def numpy_bincount(array, size, weights):
    kept = array < size
    bins = np.zeros(size, weights.dtype)
    np.add.at(bins, array[kept].astype(int), weights[kept])
    return bins


class BincountTest(CaseTest):
    def test_random_cases(self):
        random = np.random.default_rng(1)
        cases, wanted = [], []
        for values, dtype in itertools.product(INTEGERS, [None] * 4 + DTYPES[1:]):
            shape = [(), (0,), (9,), (700,), (13, 50)][random.integers(5)]
            size = int(random.choice([0, 1, 7, 100, 1024, 3000]))
            array = random.integers(0, min(size + 5, np.iinfo(values).max), shape, dtype=values)
            array[random.random(shape) < 0.05] = np.iinfo(values).max
            weights = np.ones(shape, "int32")
            if dtype:
                weights = random_bits(random, shape, dtype) if dtype in INTEGERS else np.asarray(
                    random.integers(-9, 9, shape) * (1 + 2j if "complex" in dtype else 1), dtype)
            given = [as_view(random, x) if random.random() < 0.3 else x for x in (array, weights)]
            cases.append(bincount(given[0], size, given[1] if dtype else None))
            wanted.append(numpy_bincount(array, size, weights))
        for outputs, want in zip(self.outputs_of(cases), wanted):
            np.testing.assert_array_equal(outputs["bins"], want, strict=True)
        self.check_kernels(cases)

    def test_long_sums_round_once_and_ignore_threads(self):
        random = np.random.default_rng(2)
        array, noise = random.integers(0, 6, 200001), random.normal(3, 1, 200001)
        weights = [noise, noise.astype("float32"), noise * (1 + 1j)]
        cases = [bincount(array, 5, each) for each in [*weights, None, BFloat16(noise)]]
        one, three = ([o["bins"] for o in self.outputs_of(cases, "--threads", threads)] for threads in (1, 3))
        self.assertEqual([y.tobytes() for y in one], [y.tobytes() for y in three])
        for got, each in zip(one, weights):
            want = np.array([math.fsum(each.real[array == value]) for value in range(5)], got.real.dtype)
            np.testing.assert_array_equal(got.real, want)
        np.testing.assert_array_equal(one[3], np.bincount(array)[:5])
        self.check_kernels(cases + [bincount(random.integers(0, 2000, 200001), 1500, noise)])

    def test_special_weights_stay_in_their_bins(self):
        weights = np.array([np.inf, 1, np.nan, 2, np.inf, -np.inf, np.nan])
        cases = [bincount(np.array([0, 0, 1, 2, 3, 3, 4]), 4, weights.astype(t)) for t in ("float32", "float64")]
        for outputs in self.outputs_of(cases):
            np.testing.assert_array_equal(outputs["bins"], [np.inf, np.nan, 2, np.nan])

    def test_a_negative_value_fails(self):
        cases = [bincount(np.array([1] * 70 + [-3, -4], dtype), size, weights)
                 for dtype in ("int8", "int64") for size in (0, 4, 1024) for weights in (None, np.ones(72))]
        for outcome in self.run_cases(cases) + self.run_cases(cases, "--solution", "reference"):
            self.assert_refused(outcome, "failed", "element 70 of array is -3")

    def test_symbolic_result(self):
        case = bincount({"shape": ["N"], "dtype": "int32"}, ["K - 2"], {"shape": [8], "dtype": "float16"})
        entry = self.run_case(case, command="infer").entry
        self.assertEqual([(y["name"], y["dtype"], y["shape"]) for y in entry["outputs"]],
                         [("bins", "float16", ["K - 2"])])
        self.assertEqual(entry["constraints"], ["K >= 2", "N == 8"])

    def test_refusals(self):
        array = np.arange(3)
        table = [(bincount(array, -1), "invalid", "size is -1"), (bincount(array, [2, 2]), "invalid", "2 values"),
                 (bincount(array, 2, np.ones(4)), "invalid", "weights is [4], but array is [3]"),
                 (bincount(np.ones(3), 2), "unsupported", "float64 in array"),
                 (bincount(array, 2, outputs={"bins": {"dtype": "int8"}}), "unsupported", "int32, int64")]
        for outcome, (_, *want) in zip(self.run_cases([row[0] for row in table]), table):
            self.assert_refused(outcome, *want)

    def test_the_route_follows_the_weights(self):
        table = [("DAV_3510", np.ones(3, "float32"), "aicore"), ("DAV_3510", np.ones(3), "aicpu"),
                 ("DAV_3510", None, "aicpu"), ("DAV_2201", np.ones(3, "float32"), "aicpu"), ("DAV_2201", None, "aicpu")]
        outcomes = self.run_cases([bincount(np.arange(3), 3, weights, arch=arch) for arch, weights, _ in table])
        self.assertEqual([o.entry["core"] for o in outcomes], [core for *_, core in table])
