"""The narrow dtypes against tables built from their definitions: casts, moves, built-ins and the judge's verdicts."""

import importlib.util
import json
import re
import unittest

import numpy as np

from definition_support import DefinitionTest
from support import Outcome

HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
ENGINES = (("--isa", "baseline"), ("--isa", "avx2"), (), ("--solution", "naive"))


def ieee_sizes(exponent_bits, fraction_bits, bias):
    exponent, fraction = np.divmod(np.arange(1 << exponent_bits + fraction_bits), 1 << fraction_bits)
    return (fraction / 2 ** fraction_bits + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)


def hifloat_size(code):
    for pattern, least in (("11(.)(...)(.)", 8), ("10(.)(..)(..)", 4), ("01(.)(.)(...)", 2), ("001(.)()(...)", 1),
                           ("0001()()(...)", 0)):
        if found := re.fullmatch(pattern, f"{code:07b}"):
            negative, more, fraction = found.groups()
            exponent = (least + int(more or "0", 2)) * (-1 if negative == "1" else 1)
            return (1 + int(fraction, 2) / 2 ** len(fraction)) * 2.0 ** exponent
    return 2.0 ** (code - 23) if code else 0


class Format:
    """`sizes` has each unsigned code's value as if none were special, and `specials` says what those are."""

    def __init__(self, sizes, specials=None, ties_away=False, signed=True):
        self.sizes, self.ties_away, self.signed = np.asarray(sizes, np.float64), ties_away, signed
        self.positives = self.sizes.copy()
        self.positives[list(specials or {})] = list((specials or {}).values())
        self.values = np.concatenate([self.positives, -self.positives]) if signed else self.positives
        self.largest = self.positives[np.isfinite(self.positives)].max()

    def nearest(self, x, ties_away=False, truncate=False):
        x = np.asarray(x, np.float64)
        codes = np.argsort(self.sizes)[:np.isfinite(self.positives).sum() + 1]
        grid = self.sizes[codes]
        high = np.clip(np.searchsorted(grid, abs(x), side="right"), 1, len(grid) - 1)
        middle = (grid[high - 1] + grid[high]) / 2
        up = (abs(x) > middle) | ((abs(x) == middle) & (ties_away or self.ties_away or codes[high] % 2 == 0))
        size = self.positives[codes[high - 1 + (abs(x) >= grid[high] if truncate else up)]]
        if not self.signed:
            return np.where(x > 0, np.where((x > grid[0]) & (x < grid[1]), grid[1], size), np.nan)
        if len(self.values) == 16:
            return np.where(np.isnan(x), np.copysign(0, -np.copysign(1, x)), np.copysign(size, x))
        return np.where(np.isnan(x), np.nan, np.where((size == 0) & self.ties_away, 0, np.copysign(size, x)))

    def codes(self, values):
        matches = same(np.asarray(values, np.float64)[..., None], self.values)
        assert matches.any(-1).all()
        return matches.argmax(-1).astype(np.uint8)


def same(a, b):
    return ((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))


FORMATS = {
    "float8_e4m3fn": Format(ieee_sizes(4, 3, 7), {0x7f: np.nan}),
    "float8_e5m2": Format(ieee_sizes(5, 2, 15), {0x7c: np.inf, 0x7d: np.nan, 0x7e: np.nan, 0x7f: np.nan}),
    "float8_e8m0": Format(2.0 ** np.arange(-127, 129), {0xff: np.nan}, ties_away=True, signed=False),
    "hifloat8": Format([hifloat_size(code) for code in range(128)], {0x6f: np.inf}, ties_away=True),
    "float4_e2m1": Format([0, 0.5, 1, 1.5, 2, 3, 4, 6]),
    "float4_e1m2": Format(np.arange(8) / 4),
}
FORMATS["hifloat8"].values[0x80] = np.nan
E4M3 = FORMATS["float8_e4m3fn"]
VALUES = {**{name: form.values for name, form in FORMATS.items()}, "int4": np.r_[0:8, -8:0] * 1.0}
NARROW = (*VALUES, "uint1", "complex32")


def cast(x, dtype):
    return {"op": "Cast", "inputs": [x], "attrs": {"dst_type": dtype}}


def defined(expression, x):
    return {"define": f"import torch\ndef f(x):\n    return {expression}\n", "op": "f", "inputs": [x]}


class NarrowTest(DefinitionTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)
        quiet = np.errstate(all="ignore")
        quiet.__enter__()
        self.addCleanup(quiet.__exit__, None, None, None)

    def coded(self, dtype, codes):
        return {"file": np.asarray(codes, np.uint8).view("V1"), "dtype": dtype}

    def entries(self, cases, *options, command="run"):
        done = self.opsrun(command, self.write_cases(cases), "--json", *options)
        self.assertTrue(done.stdout, done.stderr)
        return [Outcome(entry, {}) for entry in json.loads(done.stdout)["cases"]]

    def results(self, cases, *options):
        """The values of each case's first output."""
        for outcome in self.entries(cases, *options):
            self.assertEqual(outcome.status, "ok", outcome.error)
            output = outcome.entry["outputs"][0]
            array = np.load(self.folder / "opsrun-out" / output["file"])
            yield VALUES[output["dtype"]][array.view(np.uint8)] if output["dtype"] in VALUES else array

    def assert_results(self, pairs):
        for options in ENGINES:
            for (case, want), got in zip(pairs, self.results([case for case, _ in pairs], *options)):
                with self.subTest(case["op"], attrs=case.get("attrs"), define=case.get("define"), options=options):
                    self.assertEqual(got.shape, want.shape)
                    wrong = ~same(got.astype(np.float64), want.astype(np.float64))
                    self.assertFalse(wrong.any(), (np.argwhere(wrong)[:3], got[wrong][:3], want[wrong][:3]))


class Casts(NarrowTest):
    def test_every_bit_pattern(self):
        pairs = [(cast(self.coded(name, np.arange(len(values))), wide), values)
                 for name, values in VALUES.items() for wide in ("float32", "float64")]
        pairs += [(cast(self.coded(name, np.arange(len(values))), "hifloat8"), FORMATS["hifloat8"].nearest(values))
                  for name, values in VALUES.items()]
        pairs.append((cast({"file": np.uint8([0b10010110]), "dtype": "uint1", "shape": [8]}, "int32"),
                      np.array([0, 1, 1, 0, 1, 0, 0, 1])))
        pairs.append((cast({"file": HALVES.reshape(-1, 2), "dtype": "complex32"}, "float32"), HALVES[::2]))
        self.assert_results(pairs)

    def test_every_float16(self):
        whole = np.where(np.isfinite(HALVES), np.trunc(HALVES), 0).astype(np.int64)
        self.assert_results([*[(cast(HALVES, name), form.nearest(HALVES)) for name, form in FORMATS.items()],
                             (cast(HALVES, "int4"), (whole + 8) % 16 - 8),
                             (cast(HALVES, "uint1"), np.packbits(whole % 2, bitorder="little")),
                             (cast(HALVES, "complex32"), np.stack([HALVES, np.zeros_like(HALVES)], -1))])

    def test_wide_values_round_once(self):
        pairs = []
        for name, form in FORMATS.items():
            grid = np.sort(form.sizes)
            near = np.outer(np.r_[(grid[1:] + grid[:-1]) / 2, 1e300, 1e-300], [1 - 2 ** -50, 1, 1 + 2 ** -50, -1])
            pairs.append((cast(near, name), form.nearest(near)))
        pairs.append((cast(np.int64([(3 << 60) - 1, 3 << 60]), "float8_e8m0"), np.array([2.0 ** 61, 2.0 ** 62])))
        pairs.append((cast(np.int64([8, -9, (1 << 60) + 3]), "int4"), np.array([-8, 7, 3])))
        self.assert_results(pairs)

    @unittest.skipUnless(importlib.util.find_spec("ml_dtypes"), "needs ml_dtypes")
    def test_the_tables_are_the_libraries(self):
        import ml_dtypes
        import torch
        floats = np.r_[HALVES.astype(np.float32), (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)]
        for name, suffix in (("float8_e4m3fn", ""), ("float8_e5m2", ""), ("float8_e8m0", "fnu"), ("float4_e2m1", "fn")):
            form, theirs = FORMATS[name], getattr(ml_dtypes, name + suffix)
            patterns = np.arange(len(form.values), dtype=np.uint8)
            self.assertTrue(same(patterns.view(theirs).astype(np.float64), form.values).all(), name)
            self.assertTrue(same(floats.astype(theirs).astype(np.float64), form.nearest(floats)).all(), name)
            if len(patterns) == 256:  # PyTorch has its own ways with an overflow, and with e8m0's sign.
                x = floats[(abs(floats) <= form.largest) & (form.signed | (floats > 0))]
                got = torch.from_numpy(x).to(getattr(torch, name + suffix)).double().numpy()
                self.assertTrue(same(got, form.nearest(x)).all(), name)

    def test_codes_and_routes(self):
        codes = dict(zip((36, 35, 37, 34, 40, 41, 29, 30, 33), NARROW))
        outcomes = self.entries([cast(np.float32([1]), code) for code in codes])
        self.assertEqual([outcome.entry["outputs"][0]["dtype"] for outcome in outcomes], list(NARROW))
        self.assertEqual({outcome.entry["core"] for outcome in outcomes}, {"unknown"})


class Operators(NarrowTest):
    def test_moves(self):
        pairs = []
        for name, values in VALUES.items():
            codes = self.random.integers(0, len(values), (7, 37))
            x, want = self.coded(name, codes), values[codes]
            index, mask = self.random.integers(0, 7, (3, 37)), self.random.random((7, 37)) < 0.5
            pairs += [({"op": "Transpose", "inputs": [x, np.int64([1, 0])]}, want.T),
                      ({"op": "Pack", "inputs": {"x": [x, x]}}, np.stack([want, want])),
                      ({"op": "Gather", "inputs": [x, index]}, np.take_along_axis(want, index, 0)),
                      ({"op": "SelectV2", "inputs": [mask, x, self.coded(name, codes[0])]},
                       np.where(mask, want, want[0]))]
        self.assert_results(pairs)

    def test_every_engine_reads_them_once_cast(self):
        pairs = []
        for name, values in VALUES.items():
            codes = self.random.choice(np.flatnonzero((abs(values) <= 16) & (abs(values) >= 0.25)), (40, 70))
            x, want = self.coded(name, codes), values[codes]
            pairs += [(defined(text, x), result) for text, result in (
                ("x.float().sum(1)", want.sum(1)), ("x.float().amax(0)", want.max(0)),
                ("x.float().argmax(1)", want.argmax(1)), ("x.float().sort(1).values", np.sort(want)),
                ("x.float().cumsum(1) + 0.5", want.cumsum(1) + 0.5),
                ("x.double() @ x.double().T + 0.5", want @ want.T + 0.5),
                ("torch.nn.functional.max_pool1d(x.float(), 2, 1)", np.maximum(want[:, 1:], want[:, :-1])))]
        self.assert_results(pairs)

    def test_an_output_may_ask_for_one(self):
        a, b = self.random.integers(-20, 20, (2, 99)).astype(np.float32) / 8
        self.assert_results([({"op": "Mul", "inputs": [a, b], "outputs": [{"dtype": name}]}, form.nearest(a * b))
                             for name, form in FORMATS.items()])

    def test_complex32(self):
        a, b = self.random.integers(-500, 500, (2, 50, 2)).astype(np.float16)
        inputs = [{"file": x, "dtype": "complex32"} for x in (a, b)]
        p, q = (x.astype(np.float64) @ [1, 1j] for x in (a, b))
        self.assert_results([({"op": op, "inputs": inputs}, np.stack([z.real, z.imag], -1).astype(np.float16))
                             for op, z in (("Add", p + q), ("Mul", p * q))])
        cases = [{"op": op, "inputs": inputs[:count]} for op, count in (("Div", 2), ("Abs", 1), ("Sqrt", 1))]
        outcomes = self.entries(cases, command="check")
        self.assertEqual([(outcome.status, outcome.entry["outputs"][0]["dtype"]) for outcome in outcomes],
                         [("ok", "complex32"), ("ok", "float16"), ("ok", "complex32")])

    def test_quantised_products(self):
        pairs = []
        for name in ("int4", "float8_e4m3fn", "hifloat8"):
            values = VALUES[name]
            a, b = self.random.choice(np.flatnonzero((abs(values) <= 4) & (abs(values) >= 1)), (2, 24, 24))
            want = (values[a] @ values[b] / 2).astype(np.float16)
            pairs += [({"op": "QuantMatmul", "inputs": [self.coded(name, a), self.coded(name, b), np.float32([0.5])]},
                       want),
                      ({"op": "WeightQuantBatchMatmul",
                        "inputs": [values[a].astype(np.float16), self.coded(name, b), np.full(24, 0.5, np.float16)]},
                       want)]
        self.assert_results(pairs)

    def test_arithmetic_is_refused(self):
        x = self.coded("float8_e5m2", [1, 2])
        for outcome in self.entries([{"op": "Add", "inputs": [x, x]}, {"op": "ReduceSum", "inputs": [x, [0]]}]):
            self.assert_refused(outcome, "unsupported", "float8_e5m2")


class Verdicts(NarrowTest):
    def judged(self, case, results):
        """An outcome for each result, which is given as the bytes of its file."""
        case = self.plain(case)
        name = self.entries([case], command="infer")[0].entry["outputs"][0]["name"]
        for number, result in enumerate(results):
            (self.folder / "got" / f"k{number}").mkdir(parents=True, exist_ok=True)
            result.tofile(self.folder / "got" / f"k{number}" / f"{name}.bin")
        return self.entries([{**case, "name": f"k{number}"} for number in range(len(results))], "--got", "got",
                            command="check")

    def assert_verdicts(self, case, right, wrong):
        outcomes = self.judged(case, [*right, *wrong])
        self.assertEqual([outcome.status for outcome in outcomes], ["ok"] * len(right) + ["failed"] * len(wrong),
                         [outcome.error for outcome in outcomes])
        return outcomes

    def test_a_cast_of_exact_data_is_exact(self):
        for name, form in FORMATS.items():
            with self.subTest(name):
                x = (self.random.integers(4, 56, 500) / 32).astype(np.float16)
                right = form.codes(form.nearest(x))
                wrong = [form.codes(form.nearest(x, truncate=True)), right ^ (np.arange(500) == 77).astype(np.uint8)]
                wrong += [] if form.ties_away else [form.codes(form.nearest(x, ties_away=True))]
                self.assert_verdicts(cast(x, name), [right], wrong)

    def test_a_rounded_argument_may_fall_to_either_side(self):
        x = self.random.uniform(-9, 9, 4000).astype(np.float16)
        exact, rounded = x.astype(np.float64) * 3, x * np.float16(3)
        right = [E4M3.codes(E4M3.nearest(values)) for values in (exact, rounded)]
        self.assertTrue((right[0] != right[1]).any())
        one_off = right[0].copy()
        one_off[np.argmin(abs(exact - 16))] += 1
        self.assert_verdicts(defined("(x * 3).to(torch.float8_e4m3fn)", x), right,
                             [E4M3.codes(E4M3.nearest(exact, truncate=True)), one_off])

    def test_an_overflow_may_saturate(self):
        for name in ("float8_e4m3fn", "float8_e5m2", "hifloat8"):
            form, x = FORMATS[name], np.float32([1, 2, 3, 1e5, -1e6, 5])
            saturated = form.nearest(np.clip(x, -form.largest, form.largest))
            short = np.where(x == 1e5, form.positives[form.positives < form.largest].max(), saturated)
            results = [form.nearest(x), saturated, short, abs(saturated), np.where(x == 5, np.nan, saturated)]
            for case in (cast(x, name), {"op": "Mul", "inputs": [x, np.float32([1])], "outputs": [{"dtype": name}]}):
                with self.subTest(name, op=case["op"]):
                    codes = [form.codes(values) for values in results]
                    outcomes = self.assert_verdicts(case, codes[:2], codes[2:])
                    self.assertEqual(outcomes[1].hazards, ["float8-overflow"])
                    self.assertEqual(outcomes[1].entry["outputs"][0]["comparison"]["excused"], 2)
        self.assertEqual(self.entries([cast(np.float32([464, np.nan]), "float8_e4m3fn")])[0].hazards, [])

    def test_a_saturated_value_may_go_on(self):
        x = self.random.uniform(-600, 600, (20, 30)).astype(np.float32)
        sums = [(E4M3.nearest(np.clip(x, -bound, bound)).astype(np.float32) * np.float32(0.1)).sum(1)
                for bound in (np.inf, 448, 416)]
        self.assert_verdicts(defined("(x.to(torch.float8_e4m3fn).float() * 0.1).sum(1)", x), sums[:2], sums[2:])

    def test_int4_and_complex32(self):
        x = np.float32([1.5, -3, 9, -20])
        self.assert_verdicts(cast(x, "int4"), [np.uint8([1, 13, 9, 12])], [np.uint8([1, 13, 7, 8])])
        a = self.random.uniform(1, 2, (50, 2)).astype(np.float16)
        square = (a.astype(np.float64) @ [1, 1j]) ** 2
        parts = np.stack([square.real, square.imag], -1)
        self.assert_verdicts({"op": "Square", "inputs": [{"file": a, "dtype": "complex32"}]},
                             [parts.astype(np.float16)], [(parts * 1.01).astype(np.float16)])

    def test_an_expectation_in_a_wider_dtype_is_rounded(self):
        x = np.float32([1.0625, 3.3, 500])
        cases = [{**cast(x, "float8_e4m3fn"), "outputs": [{"expect": want}]}
                 for want in (x, [1, 3.25, "nan"], np.float32([1.125, 3.3, 500]), [1, 3.5, "nan"])]
        self.assertEqual([outcome.status for outcome in self.entries(cases)], ["ok", "ok", "failed", "failed"])

    def test_compare(self):
        def status(got, want):
            files = [self.save(x.view("V1") if x.dtype == np.uint8 else x) for x in (got, want)]
            for index, x in enumerate((got, want)):
                if x.dtype == np.uint8:
                    raw, files[index] = files[index], f"{index}.safetensors:y"
                    self.opsrun("convert", raw, files[index], "--dtype", "float8_e4m3fn")
            return json.loads(self.opsrun("compare", *files, "--json").stdout)["status"]

        golden = np.float32([*self.random.uniform(-9, 9, 97), 1.0625, 1e-4, 500])
        right = E4M3.codes(E4M3.nearest(golden))
        other_side, saturated, one_off, not_zero = (right.copy() for _ in range(4))
        other_side[97], saturated[99], not_zero[98] = right[97] + 1, 0x7e, 1
        one_off[0] ^= 1
        for codes, wanted in ((right, "ok"), (other_side, "ok"), (saturated, "ok"), (one_off, "failed"),
                              (not_zero, "failed")):
            self.assertEqual([status(codes, golden), status(golden, codes)], [wanted] * 2)
        self.assertEqual([status(right, right), status(other_side, right)], ["ok", "failed"])
