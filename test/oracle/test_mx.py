"""MX quantisation against NumPy, which works block by block from tables of the elements' values."""

import itertools
import json
import math

import numpy as np

from support import BFloat16, CaseTest


def sizes_of(fraction_bits, bias, count):
    """The values of the codes from 0 up."""
    exponent, fraction = np.divmod(np.arange(count), 2 ** fraction_bits)
    return np.ldexp((exponent > 0) + fraction / 2 ** fraction_bits, np.maximum(exponent, 1) - bias)


SIZES = {"float8_e4m3fn": sizes_of(3, 7, 0x7f), "float8_e5m2": sizes_of(2, 15, 0x7c),
         "float4_e2m1": np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6]), "float4_e1m2": np.arange(8) / 4}
EMAX = {"float8_e4m3fn": 8, "float8_e5m2": 15, "float4_e2m1": 2, "float4_e1m2": 0}

ROUND_TRIP = """
import opsrun
def f(x, dst_type, axis, blocksize, round_mode, scale_alg):
    y, scale = opsrun.mx_quantise(x, dst_type, axis, blocksize, round_mode, scale_alg)
    return y.astype("float32"), scale.view("uint8"), opsrun.mx_dequantise(y, scale, axis, blocksize)
"""


def element_codes(values, dst_type, round_mode):
    sizes = SIZES[dst_type]
    size = np.minimum(abs(values), sizes[-1])
    low = np.minimum(np.searchsorted(sizes, size, "right") - 1, len(sizes) - 2)
    middle = (sizes[low] + sizes[low + 1]) / 2
    up = {"rint": (size > middle) | ((size == middle) & (low % 2 == 1)), "round": size >= middle,
          "floor": np.where(values < 0, size > sizes[low], size == sizes[low + 1])}[round_mode]
    return low + up


def exponent_of(largest, dst_type, scale_alg):
    exponent = max(math.frexp(largest)[1] - 1 - EMAX[dst_type], -127) if largest else -127
    return exponent + (scale_alg == 1 and largest > math.ldexp(SIZES[dst_type][-1], exponent))


def quantise(x, dst_type, axis, blocksize, round_mode, scale_alg):
    """The elements' codes and values, the scales' bytes, and what they stand for together."""
    rows = np.moveaxis(x.astype(np.float64), axis, -1)
    count = -(-rows.shape[-1] // blocksize)
    scales = np.zeros((*rows.shape[:-1], count + count % 2), np.uint8)
    quotients, factors = np.zeros_like(rows), np.full_like(rows, np.nan)
    for *row, block in np.ndindex(*rows.shape[:-1], count):
        part = (*row, slice(block * blocksize, (block + 1) * blocksize))
        scales[(*row, block)] = 255
        if np.isfinite(rows[part]).all():
            exponent = exponent_of(abs(rows[part]).max(), dst_type, scale_alg)
            scales[(*row, block)], factors[part] = exponent + 127, 2.0 ** exponent
            quotients[part] = rows[part] / 2.0 ** exponent
    codes = element_codes(quotients, dst_type, round_mode)
    values = np.copysign(SIZES[dst_type][codes], quotients)
    codes = (codes + np.signbit(quotients) * (8 if "float4" in dst_type else 128)).astype(np.uint8)
    pairs = np.moveaxis(scales.reshape(*rows.shape[:-1], -1, 2), -2, axis % x.ndim)
    return np.moveaxis(codes, -1, axis), np.moveaxis(values, -1, axis), pairs, np.moveaxis(values * factors, -1, axis)


def settings(**changes):
    return {"dst_type": "float8_e4m3fn", "axis": -1, "blocksize": 32, "round_mode": "rint", "scale_alg": 0, **changes}


def each_setting():
    for dst_type, round_mode, scale_alg in itertools.product(SIZES, ("rint", "round", "floor"), (0, 1)):
        if not scale_alg or "float8" in dst_type:
            yield settings(dst_type=dst_type, round_mode=round_mode, scale_alg=scale_alg)


def hard_rows(random):
    """Many ties, largest values beside powers of two and beside the dtypes' largest, and special blocks."""
    x = BFloat16(random.normal(size=(24, 70)) * 2.0 ** random.integers(-140, 120, (24, 1))).values
    powers = np.float32([2 ** 100, 1, 2 ** -100, 1.75, 2 ** -118])
    for row, largest in enumerate([*powers, *np.nextafter(powers, np.float32(0)), *np.nextafter(powers, 2 * powers)]):
        x[row] = BFloat16(random.uniform(-0.9, 0.9, 70) * largest).values
        x[row, ::32] = largest
    x[15], x[16, 3], x[17, 40], x[18, 69], x[19, :2] = 0, np.nan, np.inf, -np.inf, (3e38, -1e-40)
    return x


class Mx(CaseTest):
    def assert_round_trips(self, trials):
        cases = [{"name": f"case{index}", "define": ROUND_TRIP, "op": "f", "inputs": {"x": x}, "attrs": attrs}
                 for index, (x, attrs) in enumerate(trials)]
        wanted = [quantise(x, **attrs)[1:] for x, attrs in trials]
        for solution in "fused", "naive", "reference":
            for (_, attrs), outcome, want in zip(trials, self.run_cases(cases, "--solution", solution), wanted):
                with self.subTest(solution, **attrs), np.errstate(over="ignore"):
                    self.assertEqual(outcome.status, "ok", outcome.error)
                    for got, values in zip(outcome.outputs.values(), want):
                        self.assertEqual(got.shape, values.shape)
                        np.testing.assert_array_equal(got, values.astype(got.dtype))

    def test_each_dtype_mode_and_algorithm(self):
        x = hard_rows(np.random.default_rng(1))
        self.assert_round_trips([(x, attrs) for attrs in each_setting()])

    def test_axes_and_block_sizes(self):
        x = np.random.default_rng(2).normal(size=(5, 64, 9))
        self.assert_round_trips([(x.astype(dtype), settings(axis=axis, blocksize=blocksize)) for axis, blocksize, dtype
                                 in [(0, 2, "f2"), (1, 32, "f4"), (-2, 13, "f8"), (2, 1, "f4"), (2, 10 ** 12, "f4")]])

    def test_dst_type_as_the_vendors_code(self):
        x = np.random.default_rng(5).normal(size=(2, 40)).astype(np.float32)
        codes = dict(zip(SIZES, (36, 35, 40, 41)))
        cases = [{"name": dtype, "define": ROUND_TRIP, "op": "f", "inputs": {"x": x}, "attrs": settings(dst_type=code)}
                 for dtype, code in codes.items()]
        for dtype, outcome in zip(codes, self.run_cases(cases)):
            np.testing.assert_array_equal(outcome.outputs["y0"], quantise(x, **settings(dst_type=dtype))[1])

    def test_shapes(self):
        cases = [{"name": f"axis{axis}", "op": "DynamicMxQuant", "shape": [1605, 1458],
                  "attrs": {"axis": axis, "dst_type": "float8_e5m2"}} for axis in (1, 0)]
        entries = json.loads(self.opsrun("infer", self.write_cases(cases), "--json").stdout)["cases"]
        self.assertEqual([entry["outputs"][1]["shape"] for entry in entries], [[1605, 23, 2], [26, 1458, 2]])

    def statuses(self, x, trials):
        """Each trial has the case's attributes, and the codes and scales that a kernel gave."""
        cases = []
        for index, (attrs, codes, scales) in enumerate(trials):
            folder = self.folder / "got" / f"case{index}"
            folder.mkdir(parents=True, exist_ok=True)
            flat = codes.ravel()
            (flat[::2] | flat[1::2] << 4 if "float4" in attrs["dst_type"] else flat).tofile(folder / "y.bin")
            scales.tofile(folder / "mxscale.bin")
            cases.append({"name": folder.name, "op": "DynamicMxQuant", "inputs": {"x": x}, "attrs": attrs})
        return [outcome.status for outcome in self.run_cases(cases, "--got", "got", command="check")]

    def test_the_judge_passes_a_right_kernel(self):
        x = hard_rows(np.random.default_rng(3))
        trials = [(attrs, *quantise(x, **attrs)[::2]) for attrs in each_setting()]
        self.assertEqual(self.statuses(x, trials), ["ok"] * len(trials))

    def test_the_judge_fails_ties_that_go_the_other_way(self):
        x = BFloat16(np.random.default_rng(4).normal(size=(64, 64)))
        trials = [(settings(dst_type=dtype, round_mode=asked),
                   *quantise(x.values, **settings(dst_type=dtype, round_mode=done))[::2])
                  for dtype in SIZES for asked, done in itertools.permutations(("rint", "round"))]
        self.assertEqual(self.statuses(x, trials), ["failed"] * len(trials))

    def test_the_judge_fails_a_logarithm_that_rounds_up(self):
        x = np.full((1, 64), np.nextafter(np.float32(2 ** 20), np.float32(0)))
        self.assertEqual(self.statuses(x, [(settings(), *quantise(np.ceil(x), **settings())[::2])]), ["failed"])

    def test_bad_attributes_are_refused(self):
        faults = [{"blocksize": 0}, {"axis": 2}, {"dst_type": "int8"}, {"scale_alg": 1}, {"round_mode": "ceil"},
                  {"dst_type_max": 6}]
        cases = [{"name": f"case{index}", "op": "DynamicMxQuant", "shape": [4, 64], "attrs": attrs}
                 for index, attrs in enumerate(faults)]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], ["invalid"] * len(faults))
