"""The narrow dtypes in definitions, in generated data and in a Python kernel, against PyTorch and ml_dtypes."""

import itertools
import json
import os
import sys
import unittest.mock

import numpy as np

from definition_support import Call, DefinitionTest, draw, needs_torch

TORCH_FLOATS = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu")
ML_FLOATS = (*TORCH_FLOATS, "float4_e2m1fn")
NARROW = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8", "float4_e2m1", "float4_e1m2", "int4", "uint1",
          "complex32")

RECIPES = """
import torch
FP8 = torch.float8_e4m3fn

def quantised(x, largest):
    limits = torch.finfo(FP8)
    scale = largest.clamp(min=1e-12) / limits.max
    return (x / scale).clamp(limits.min, limits.max).to(FP8), scale

def per_tensor(x, w):
    y, scale = quantised(x, x.abs().max())
    return y.float(), scale

def per_row(x, w):
    y, scale = quantised(x, x.abs().amax(-1, keepdim=True))
    return y.float() * scale

def per_block(x, w):
    blocks = x.view(x.shape[0], -1, 128)
    y, scale = quantised(blocks, blocks.abs().amax(-1, keepdim=True))
    return y.view_as(x).float(), scale.squeeze(-1)

def dequantise_and_multiply(x, w):
    return (x.to(FP8).to(torch.bfloat16) @ w.to(torch.float8_e5m2).bfloat16().t()).float()

def scaled_product(x, w):
    return torch._scaled_mm(x.to(FP8), w.to(FP8).t(), x[:, :1].contiguous(), w[:, :1].reshape(1, -1).contiguous(),
                            bias=w[:, 1].contiguous(), out_dtype=torch.float32)
"""


def torch_call(expression, dtype, inputs, **options):
    return Call(f"import torch\ndef f(x):\n    T = torch.{dtype}\n    q = x.to(T)\n    return {expression}", "f",
                inputs, **options)


def numpy_call(expression, dtype, inputs):
    """The result's dtype shows in its size and its kind."""
    return Call(f"import numpy as np, ml_dtypes\ndef f(x):\n    T = ml_dtypes.{dtype}\n    q = x.astype(T)\n"
                f"    y = np.asarray({expression})\n"
                "    return y.astype(np.float64), np.array([y.itemsize, y.dtype == T, y.dtype.kind == 'i'])", "f",
                inputs, exact=expression != "q * x")


@needs_torch
class Libraries(DefinitionTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(19)

    def test_casts_moves_and_limits_in_pytorch(self):
        x = np.concatenate([draw(self.random, [20]), np.float32([0, -0.0, 3, 1.0625, 448, 2 ** -10, np.nan, -1.5])])
        expressions = ["q.float()", "q.reshape(4, 7).t()[1:].double()", "torch.cat([q, q[::2]]).float()",
                       "torch.where(x > 0, q, q.roll(1)).float()", "q == q.roll(1)", "q.isnan()",
                       "q[:20].view(torch.uint8)", "q[:20].view(torch.int8)", "torch.zeros_like(q).float()",
                       "torch.zeros_like(q).copy_(x).float()", "torch.where(x > 0, q, 0).float()",
                       "torch.tensor([q.is_floating_point(), q.element_size(), T.is_signed, len(str(T))])",
                       "torch.tensor([getattr(torch.finfo(T), n) for n in ('max', 'min', 'eps', 'tiny', 'bits')])"]
        self.assert_agree([torch_call(text, dtype, {"x": x}, exact=True)
                           for text, dtype in itertools.product(expressions, TORCH_FLOATS)])

    def test_every_byte_as_a_float_and_back(self):
        text = ("import torch\ndef f(x):\n    q = x.view(torch.{})\n"
                "    return q.float(), torch.where(q.isnan(), 0, q.view(torch.uint8))")
        codes = {"x": np.arange(256, dtype=np.uint8)}
        calls = [Call(text.format(dtype), "f", codes, exact=True) for dtype in TORCH_FLOATS]
        text = "import ml_dtypes\ndef f(x):\n    q = x[:16].view(ml_dtypes.{})\n    return q.astype('f4'), q.view('u1')"
        self.assert_agree(calls + [Call(text.format(dtype), "f", codes, exact=True)
                                   for dtype in ("float4_e2m1fn", "int4")])

    def test_the_bits_of_a_rounded_result_are_judged(self):
        import torch
        text = "import torch\ndef f(x): return (x * 1.7).to(torch.float8_e4m3fn).view(torch.uint8)"
        x = draw(self.random, [4000], "bfloat16", 0.1, 100)
        right = (torch.from_numpy(x.values).bfloat16() * 1.7).to(torch.float8_e4m3fn).view(torch.uint8).numpy()
        for codes, wrong in (right, 0), (right + 4, right.size):
            codes.tofile(self.folder / "y.bin")
            outcome = self.run_case(Call(text, "f", {"x": x}).case("bits"), "--got", "y=y.bin", command="check")
            self.assertEqual(outcome.status, "failed" if wrong else "ok", outcome.error)
            self.assertIn(f"{wrong} of 4000" if wrong else "", outcome.error or "")

    def test_complex32(self):
        expressions = ["q.cfloat()", "q.real", "q.imag", "torch.view_as_real(q)", "(q * q + 1).cfloat()", "q * x",
                       "q.abs()", "torch.view_as_real(torch.complex(x.real.half(), x.imag.half()))",
                       "torch.view_as_real(x.real.half() * 1j)", "torch.view_as_real(x.chalf()[1:])"]
        inputs = {"x": draw(self.random, [9], "complex64")}
        self.assert_agree([torch_call(text, "complex32", inputs) for text in expressions])

    def test_other_arithmetic_is_refused(self):
        inputs = {"x": draw(self.random, [4, 4])}
        self.assert_agree([torch_call(text, "float8_e4m3fn", inputs, raises=True)
                           for text in ("q * x", "torch.cat([q, x])", "q.numpy()")])
        calls = [torch_call(text, "float8_e5m2", inputs) for text in ("q + q", "q * 2", "q.sum()", "q.softmax(0)")]
        calls += [numpy_call(text, "int4", inputs) for text in ("q.sum()", "q.mean()", "q * q", "q / 2")]
        for outcome in self.run_cases([call.case(f"call{index}") for index, call in enumerate(calls)]):
            self.assertEqual(outcome.status, "unsupported")
            self.assertRegex(outcome.error, r":\d+:\d+: .*(float8_e5m2|int4)")

    def test_arithmetic_and_promotion_in_ml_dtypes(self):
        expressions = ["q", "q * q", "q + q[::-1]", "q * 3", "q * 0.5", "q * x", "q * x.astype(np.int8)", "q > 1",
                       "q * x.astype(np.int16)", "q * x.astype(np.int32)", "np.clip(q, 1, 2)", "np.where(x > 1, q, 1)",
                       "np.where(x > 1, q, 0.5)", "np.maximum(q, q[::-1])", "np.concatenate([q, q])",
                       "np.zeros_like(q)", "np.tril(q.reshape(4, 6))",
                       "ml_dtypes.finfo(T).max", "ml_dtypes.finfo(T).resolution", "ml_dtypes.finfo(T).bits"]
        inputs = {"x": draw(self.random, [24], low=0.1, high=4)}
        calls = [numpy_call(text, dtype, inputs) for text, dtype in itertools.product(expressions, ML_FLOATS)]
        inputs = {"x": draw(self.random, [24], low=-20, high=20)}
        self.assert_agree(calls + [numpy_call(text, "int4", inputs) for text in (
            "q", "q * 2", "q * 0.5", "q * x", "q * x.astype(np.uint8)", "q < q[::-1]", "ml_dtypes.iinfo(T).min")])

    def test_fp8_recipes(self):
        inputs = {"x": draw(self.random, [16, 256]), "w": draw(self.random, [32, 256])}
        self.assert_agree([Call(RECIPES, name, inputs, close_calls=0.002) for name in (
            "per_tensor", "per_row", "per_block", "dequantise_and_multiply", "scaled_product")])

    def test_python_kernels_give_and_take_each_dtype(self):
        """Each kernel checks what it is given, and the faulty one leaves a row where it was."""
        libraries = {
            "torch": ("x.view({1: torch.int8, 4: torch.int32}[x.itemsize]).flip(0).view(x.dtype)",
                      [*TORCH_FLOATS, *["uint8"] * 5, "complex32"]),
            "numpy": ("x[::-1].copy()", [*TORCH_FLOATS, "uint8", "float4_e2m1fn", "uint8", "int4", "uint8", "uint32"])}
        for library, (flipped, spellings) in libraries.items():
            (self.folder / "kernel.py").write_text(
                f"import {library}\ndef right(x, spelling):\n    assert str(x.dtype).split('.')[-1] == spelling[1:]\n"
                f"    return {flipped}\n"
                "def faulty(x, spelling):\n    y = right(x, spelling)\n    y[0] = x[0]\n    return y\n")
            cases = [{"name": dtype, "define": "def f(x, spelling): return x[::-1]", "op": "f",
                      "inputs": {"x": {"shape": [3, 33], "dtype": dtype}}, "attrs": {"spelling": f"={spelling}"}}
                     for dtype, spelling in zip(NARROW, spellings)]
            for function, status in ("right", "ok"), ("faulty", "failed"):
                with unittest.mock.patch.dict(os.environ, OPSRUN_PYTHON=sys.executable):
                    done = self.opsrun("check", self.write_cases(cases), "--python", f"kernel.py:{function}", "--json")
                statuses = [entry["status"] for entry in json.loads(done.stdout)["cases"]]
                self.assertEqual(statuses, [status] * len(NARROW), done.stderr)
                self.assertNotIn("Error", done.stderr)


class Data(DefinitionTest):
    def outcomes(self, tensors):
        text = "def f(x): return x.astype('complex64' if x.dtype == 'complex32' else 'float32')"
        return self.run_cases([{"name": f"case{index}", "define": text, "op": "f", "inputs": {"x": tensor}}
                               for index, tensor in enumerate(tensors)])

    def drawn(self, **keys):
        outcomes = self.outcomes([{"shape": [3000], "dtype": dtype, **keys} for dtype in NARROW])
        self.assertEqual([outcome.error for outcome in outcomes], [None] * len(NARROW))
        return {dtype: outcome.outputs["y"] for dtype, outcome in zip(NARROW, outcomes)}

    def test_fills_are_finite(self):
        for fill in "uniform", "normal", "zeros", "ones", "arange", "ttk", "cann-bench":
            for dtype, values in self.drawn(fill=fill).items():
                with self.subTest(fill=fill, dtype=dtype):
                    self.assertTrue(np.isfinite(values).all())
                    self.assertEqual(len(set(values)) == 1, fill in ("zeros", "ones"))

    def test_default_ranges(self):
        drawn = self.drawn()
        self.assertEqual(set(drawn["float8_e8m0"]), {2.0 ** e for e in range(-4, 5)})
        self.assertEqual(set(drawn["int4"]), set(range(-8, 8)))
        self.assertEqual(set(drawn["uint1"]), {0, 1})
        self.assertEqual(set(abs(drawn["float4_e2m1"])), {0, 0.5, 1, 1.5, 2, 3, 4, 6})
        self.assertEqual((drawn["float8_e4m3fn"].min(), drawn["float8_e4m3fn"].max()), (-1, 1))
        self.assertGreater(drawn["complex32"].imag.std(), 0.5)

    def test_a_range_holds(self):
        for dtype, values in self.drawn(range=[0, 1]).items():
            self.assertTrue(0 <= values.real.min() < values.real.max() <= 1, dtype)

    def test_edges(self):
        drawn = self.drawn(fill="edges")
        wanted = {"float8_e4m3fn": {448, -448, 2.0 ** -9}, "float8_e5m2": {np.inf, 57344, 2.0 ** -16},
                  "float8_e8m0": {2.0 ** 127, 2.0 ** -127}, "hifloat8": {-np.inf, 32768, 2.0 ** -22}}
        for dtype, values in wanted.items():
            self.assertLessEqual(values, set(drawn[dtype].tolist()))
            self.assertTrue(np.isnan(drawn[dtype]).any())

    def test_a_value_that_the_dtype_lacks_is_refused(self):
        lacking = [("float8_e4m3fn", 500), ("float8_e4m3fn", "inf"), ("float8_e8m0", 0), ("float8_e8m0", -1),
                   ("float4_e2m1", 7), ("float4_e1m2", "nan"), ("int4", 8), ("int4", 0.5), ("uint1", 2)]
        for outcome in self.outcomes([{"value": [value], "dtype": dtype} for dtype, value in lacking]):
            self.assertEqual(outcome.status, "invalid")
        held = [("float8_e5m2", "-inf"), ("float4_e2m1", -6), ("int4", -8), ("complex32", "1+2j")]
        for (_, value), outcome in zip(held, self.outcomes([{"value": [value], "dtype": d} for d, value in held])):
            self.assertEqual(outcome.outputs["y"][0], complex(value))
