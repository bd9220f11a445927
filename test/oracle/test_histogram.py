"""Histogram and HistogramV2 against the bin formula in NumPy and in Python's integers."""

import numpy as np

from support import FIELD, BFloat16, CaseTest

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]


def histogram(x, bins, lo=0, hi=0, y=None, **keys):
    outputs = {"outputs": {"y": {"dtype": y}}} if y else {}
    return {"op": "Histogram", "inputs": {"x": x}, "attrs": {"bins": bins, "min": lo, "max": hi}, **outputs, **keys}


def histogram_v2(x, lo, hi, arch="DAV_2201", **attrs):
    return {"op": "HistogramV2", "arch": arch, "inputs": {"x": x, "min": lo, "max": hi}, "attrs": attrs}


def count_floats(x, bins, lo, hi, real):
    x, lo, hi = x.astype(real), real(lo), real(hi)
    position = (x[(x >= lo) & (x <= hi)] - lo) * real(bins) / (hi - lo)
    return np.bincount(np.minimum(position.astype(np.int64), bins - 1), minlength=bins)


def count_integers(x, bins, lo, hi):
    found = [min((value - lo) * bins // (hi - lo), bins - 1) for value in x.tolist() if lo <= value <= hi]
    return np.bincount(np.array(found, np.int64), minlength=bins)


def integers_beside_edges(rng, dtype, bins, lo, hi):
    limits = np.iinfo(dtype)
    edges = [lo + (hi - lo) * int(k) // bins for k in [0, bins, *rng.integers(0, bins, 60)]]
    values = [edge + step for edge in edges for step in (-1, 0, 1)] + [limits.min, limits.max]
    inside = np.array([value for value in values if limits.min <= value <= limits.max], dtype)
    return np.concatenate([inside, rng.integers(limits.min, limits.max, 100, dtype, endpoint=True)])


def floats_beside_edges(rng, dtype, bins, lo, hi):
    edges = np.linspace(lo, hi, bins + 1).astype("float32" if dtype == "bfloat16" else dtype)
    x = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf), [np.nan, np.inf, -np.inf]])
    x = rng.permutation(x).astype(edges.dtype)
    return BFloat16(x) if dtype == "bfloat16" else x


class HistogramTest(CaseTest):
    def assert_counts(self, pairs, solutions=("reference", "indexed")):
        """Each pair is a case and its counts."""
        path = self.write_cases([case for case, _ in pairs])
        for options in [(), *(("--solution", name) for name in solutions)]:
            for outcome, (case, want) in zip(self.run_file(path, *options), pairs, strict=True):
                self.assertEqual(outcome.status, "ok", outcome.error)
                np.testing.assert_array_equal(outcome.outputs["y"], want, f"{options} {case['attrs']}")


class Counts(HistogramTest):
    def test_field_reports(self):
        ranges = {"H02": (0, 1), "H06": (-128, 127), "H07": (-0.5, 5), "H10": (-1e38, 1e38), "H10b": (-3e38, 3e38),
                  "H13": (0, 3), "X01": (0, 5e-7), "X02": (0, 2**30), "H04": (2, 2), "X03": (0, 0.99)}
        stated = {"H04": [1, 1, 1], "X03": [1, 1, 2, 0, 2, 1, 0, 1, 1, 2]}
        wants = {name: stated.get(name) or np.load(FIELD / f"{name}_want.npy") for name in ranges}
        self.assert_counts([(histogram(FIELD / f"{name}_x.npy", len(want), *ranges[name]), want)
                            for name, want in wants.items()])

    def test_counts_do_not_stall_in_the_input_dtype(self):
        self.assert_counts([(histogram({"shape": [count], "dtype": dtype, "fill": "zeros"}, 1, 0, 1), [count])
                            for count, dtype in [(2**24 + 2, "float32"), (2050, "float16")]], solutions=())

    def test_each_byte_has_its_own_count(self):
        rng = np.random.default_rng(9)
        # The largest count gives two threads chunks of the full size, where equal bytes reach a counter's top digit.
        mixes = [rng.dirichlet(np.ones(256)), rng.dirichlet(np.full(256, 0.01)), np.arange(256) == 191]
        arrays = [rng.choice(256, count, p=mix).astype(np.uint8)
                  for count in [16383, 16384, 16385, 100003, 2**23 + 511] for mix in mixes]
        arrays += [np.sort(x) for x in arrays[::len(mixes)]]
        cases = [histogram(x, 256, 0, 256) for x in arrays]
        for x, outputs in zip(arrays, self.outputs_of(cases, "--solution", "patterns", "--threads", "2")):
            np.testing.assert_array_equal(outputs["y"], np.bincount(x, minlength=256))

    def test_floats_beside_every_edge(self):
        rng, pairs = np.random.default_rng(1), []
        for dtype in FLOATS * 12:
            bins, (lo, hi) = int(rng.integers(1, 300)), sorted(rng.normal(size=2) * 10.0 ** rng.integers(-3, 4))
            x = floats_beside_edges(rng, dtype, bins, lo, hi)
            real = np.float64 if dtype == "float64" else np.float32
            pairs.append((histogram(x, bins, lo, hi), count_floats(getattr(x, "values", x), bins, lo, hi, real)))
        self.assert_counts(pairs)

    def test_integers_are_exact_at_every_magnitude(self):
        rng, pairs = np.random.default_rng(2), []
        for dtype in INTEGERS:
            least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
            ranges = [(least, most), (least, most + 1), (most - 9, most), (-2**63, 2**64), (-2**80, 2**70), (-9, -2)]
            for bits in range(4, most.bit_length(), 3):
                lo = int(rng.integers(max(least, -2**bits), 2**bits))
                ranges.append((lo, lo + int(rng.integers(1, 2**bits))))
            for lo, hi in ranges:
                bins = int(rng.choice([1, 2, 7, 100, 256, 4099]))
                x = integers_beside_edges(rng, dtype, bins, lo, hi)
                bounds = [bound if -2**63 <= bound < 2**64 else float(bound) for bound in (lo, hi)]
                pairs.append((histogram(x, bins, *bounds), count_integers(x, bins, lo, hi)))
        self.assert_counts(pairs)

    def test_integers_with_fractional_bounds_use_float64(self):
        rng, pairs = np.random.default_rng(3), []
        for dtype in INTEGERS:
            hi = np.iinfo(dtype).max // 4 * 3
            x = integers_beside_edges(rng, dtype, 37, -3, hi)
            pairs.append((histogram(x, 37, -2.5, hi), count_floats(x, 37, -2.5, hi, np.float64)))
        self.assert_counts(pairs)

    def test_wider_types(self):
        most = np.finfo(np.float64).max
        self.assert_counts([
            (histogram(np.float64([-most, -most / 3, most / 3, most]), 4), [1, 1, 1, 1]),
            (histogram(np.float32([-3e38, 0, 3e38]), 2, -1e39, 1e39), [1, 2]),
            (histogram(np.float32([0, 1, 2]), 4, 1 - 3e-10, 1 + 2e-10), [0, 0, 1, 0]),
            (histogram(np.float16([1, 2]), 2, -1e308, 1.5e308), [2, 0]),
            (histogram(np.float64([2**60]), 3, 2**60 - 1, 2**60 + 1), [0, 1, 0]),
            (histogram(np.int32([-1, 5]), 3, -1e300, 1e300), [0, 2, 0]),
        ])

    def test_the_datas_own_range(self):
        rng = np.random.default_rng(4)
        floats = [(rng.normal(size=(7, 10001)) - shift).astype(dtype) for dtype in "efd" for shift in (-9, 0, 9)]
        integers = [rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 999, dtype) for dtype in INTEGERS]
        self.assert_counts([
            *((histogram(x, 50), count_floats(x, 50, x.min(), x.max(), np.result_type(x, "f").type)) for x in floats),
            *((histogram(x, 50), count_integers(x, 50, int(x.min()), int(x.max()))) for x in integers),
            (histogram(np.float32([1e8] * 3), 4), [0, 0, 3, 0]),
            (histogram(np.float32([0.0, -0.0]), 5), [0, 0, 2, 0, 0]),
            (histogram(np.array(7), 1), [1]),
            (histogram(np.zeros((0, 3), "f"), 3), [0, 0, 0]),
            (histogram(np.zeros(0, "i"), 2, 0, 1), [0, 0]),
        ])

    def test_millions_of_bins(self):
        x, bins = np.random.default_rng(5).random(100001, np.float32), 7000003
        self.assert_counts([(histogram(x, bins, 0, 1), count_floats(x, bins, 0, 1, np.float32))], solutions=())

    def test_histogram_v2(self):
        x = np.float32([1, 2, 2, 4])
        self.assert_counts([
            (histogram_v2(x, np.float32([0]), np.int8([2]), bins=2), [0, 3]),
            (histogram_v2(x, np.float32(3).reshape(()), np.float32([1]), bins=3), [1, 2, 1]),
            ({"op": "HistogramV2", "inputs": {"x": x}, "attrs": {"bins": 2, "min": 0.5, "max": 4.5}}, [3, 1]),
        ])

    def test_every_kernel_on_ragged_sizes(self):
        rng, cases = np.random.default_rng(6), []
        for dtype in INTEGERS + FLOATS:
            for count in [0, 1, 31, 33, 255, 257, 290, int(rng.integers(300, 5000)), int(rng.integers(66000, 99000))]:
                bins = int(rng.choice([1, 3, 100, 513, 3000]))
                x = {"shape": [count], "dtype": dtype}
                lo, hi = [(-0.7, 0.9), (0, 90), (-2**62, 2**63), (-1e308, 1e308)][rng.integers(4)]
                cases += [histogram({**x, "fill": "edges"}, bins, lo, hi), histogram(x, bins)]
            cases.append(histogram({"shape": [70001], "dtype": dtype, "fill": "ones"}, 700, 0, 2))
        self.check_kernels(cases)


class Dtypes(HistogramTest):
    def test_kernel_dtype_follows_the_route(self):
        half, one = np.float16([1]), np.float32([1])
        table = [
            (histogram(half, 2), "aicore", "int32", "int32"),
            (histogram(half, 2, y="float32"), "aicore", "int32", "float32"),
            (histogram(half, 2, arch="DAV_3510"), "aicore", "int32", "int32"),
            (histogram(half, 2, y="float16", arch="DAV_3510"), "aicore", "float32", "float16"),
            (histogram(half, 2, core="aicpu"), "aicpu", "float32", "float32"),
            (histogram(np.int8([1]), 2, arch="DAV_1001"), "aicpu", "int8", "int8"),
            (histogram(np.float64([1]), 2), "aicpu", "float64", "float64"),
            (histogram_v2(one, one, one, "DAV_3510", y_dtype="float32"), "aicore", "float32", "float32"),
            (histogram_v2(one, one, one, y_dtype="float32"), "aicore", "int32", "float32"),
        ]
        for outcome, (_, *want) in zip(self.run_cases([row[0] for row in table]), table):
            y = outcome.entry["outputs"][0]
            self.assertEqual([outcome.entry["core"], y["kernel_dtype"], outcome.outputs["y"].dtype.name], want)

    def test_y_widens_only_when_a_count_needs_it(self):
        for repeats, dtype in [(127, "int8"), (128, "int64")]:
            x = np.int8([*range(100), *[100] * repeats])
            want = count_integers(x, 3000, 0, 100)
            cases = [histogram(x, 3000, core="aicpu"), histogram(x[100:], 1, core="aicpu")]
            for solution in ["reference", "indexed", "patterns"]:
                spread, constant = self.outputs_of(cases, "--solution", solution)
                self.assertEqual([spread["y"].dtype, constant["y"].dtype], [dtype, dtype])
                np.testing.assert_array_equal(spread["y"], want)
                np.testing.assert_array_equal(constant["y"], [repeats])

    def test_refusals(self):
        x, one = np.float32([0, *[1] * 70000]), np.float32([1])
        table = [
            (histogram(x, 2, y="int16"), "failed", "bin 1", "70000", "int16"),
            (histogram(x, 2, y="float16"), "failed", "bin 1", "70000", "float16"),
            (histogram(FIELD / "H03_x.npy", 2), "failed", "not finite"),
            (histogram(np.append(x, -np.nan), 2), "failed", "NaN"),
            (histogram(np.float16([1, np.nan, 2]), 2), "failed", "NaN"),
            (histogram(one, 0), "invalid", "bins"),
            (histogram(one, 2, 1, 0), "invalid", "min"),
            (histogram(one, 2, 0, np.inf), "invalid", "max"),
            (histogram(np.array([True]), 2), "unsupported", "bool"),
            (histogram(one, 2**62), "unsupported", "memory"),
            (histogram_v2(one, np.float32([np.nan]), one), "invalid", "min"),
            (histogram_v2(one, one, one, y_dtype="int64"), "invalid", "y_dtype"),
            ({**histogram_v2(one, one, one, y_dtype="int32"), "outputs": {"y": {"dtype": "int8"}}}, "invalid", "int8"),
            (histogram_v2(one, one, one, "DAV_1001"), "unsupported"),
        ]
        for options in [(), ("--solution", "reference")]:
            for outcome, (_, *verdict) in zip(self.run_cases([row[0] for row in table], *options), table):
                self.assert_refused(outcome, *verdict)


class Hazards(HistogramTest):
    def assert_hazards(self, table, command):
        for outcome, (case, *want) in zip(self.run_cases([row[0] for row in table], command=command), table):
            self.assertEqual((outcome.status, outcome.hazards), ("ok", want), case)

    def test_those_that_the_case_alone_decides(self):
        single, narrow = np.float32([1, 5]), FIELD / "X01_x.npy"
        for command in ["run", "explain"]:
            self.assert_hazards([
                (histogram(single, 2, 0, 0.1),),
                (histogram(single, 2, 0, 0.1, core="aicpu"),),
                (histogram(single, 2, arch="DAV_2002"), "data-range-ignored"),
                (histogram(single, 2, arch="DAV_2002", core="aicpu"),),
                (histogram(single[:0], 2, arch="DAV_2002"),),
                (histogram(narrow, 2, 0, 5e-7), "narrow-range"),
                (histogram(narrow, 2, 0, 5e-7, arch="DAV_3510"), "narrow-range"),
                (histogram(narrow, 2, 0, 5e-7, arch="DAV_2002"),),
                (histogram(np.float16([1]), 2, 0, 0.1), "bounds-converted"),
                (histogram(np.uint8([1]), 2, 0, 256), "bounds-converted"),
                (histogram(np.uint8([1]), 2, 0, 256, core="aicpu"),),
                (histogram(np.int32([1]), 2, 0, 2**24 + 1, core="aicpu"), "bounds-converted"),
                (histogram(np.int32([1]), 2, -2**30, 2**30), "int32-range-overflow"),
                (histogram(np.int32([1]), 2, -2**30, 2**30 - 1),),
                (histogram(np.int32([1]), 2, -2**30, 2**30, arch="DAV_3510"),),
                (histogram(np.uint16([1]), 2), "api-refuses-dtype"),
                (histogram(np.float64([1]), 2, 0, 0.1), "api-refuses-dtype", "bounds-converted"),
            ], command)

    def test_those_that_the_data_decides(self):
        pairs = {  # a case that suffers the hazard, and one that differs only in its data
            "data-range-ignored": [histogram(np.float32([-1, hi]), 2, arch="DAV_2002") for hi in (2, 1)],
            "int32-range-overflow": [histogram(np.int32([-1, hi]), 2) for hi in (2**31 - 1, 5)],
            "count-exceeds-kernel-dtype": [histogram(np.uint8([0] * 255 + [last]), 2, 0, 9, y="int32", core="aicpu")
                                           for last in (0, 9)],
            "count-rounded": [histogram(np.float32([0] * 2048 + [last]), 2, 0, 9, y="float16") for last in (0, 9)],
        }
        self.assert_hazards([row for code, (hit, spared) in pairs.items() for row in [(hit, code), (spared,)]], "run")
        self.assert_hazards([(spared, code) for code, (_, spared) in pairs.items()], "explain")
