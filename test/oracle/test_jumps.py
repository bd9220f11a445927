"""Errors that no slope follows: a jump that later steps round, and a pole within reach."""

from definition_support import HAS_TORCH, needs_torch
from test_error_model import ModelTest, defined, run, stored

if HAS_TORCH:
    import torch

SCALE = "x.abs().amax(-1, keepdim=True)"


@needs_torch
class JumpTest(ModelTest):
    def draw(self, dtype):
        return [torch.from_numpy(self.random.normal(size=shape)).to(dtype) for shape in ((256, 128), (128,))]

    def judge(self, body, inputs, *wrong):
        """The verdicts on PyTorch's own result, and on that of each wrong body."""
        cases = [defined(f"def f(x, w):\n    {text}\n", *map(stored, inputs)) for text in (body, *wrong)]
        return self.verdicts(cases[0], [stored(run(case, *inputs)) for case in cases])

    def test_fake_quantisation_may_take_either_step_but_no_other(self):
        for body in ("return torch.round(x / 0.05) * 0.05",
                     f"s = {SCALE} / 127; return torch.round(x / s) * s",
                     f"s = {SCALE} / 7; return torch.round(x / s).clamp(-8, 7) * s",
                     f"s = {SCALE} / 127; return torch.round(x / s).clamp(-128, 127).to(torch.int8).to(x.dtype) * s",
                     f"s = {SCALE}.float() / 127; return (torch.round(x.float() / s) * s).to(x.dtype)"):
            for dtype in (torch.float16, torch.bfloat16):
                with self.subTest(body=body, dtype=dtype):
                    self.assertEqual(self.judge(body, self.draw(dtype), body.replace("round", "trunc")),
                                     ["ok", "failed"])

    def test_a_value_on_the_edge_has_two_steps(self):
        case = defined("def f(x):\n    return torch.round(x / 0.05) * 0.05\n",
                       stored(torch.tensor([-0.27490234375]).half()))
        steps = [stored(torch.tensor([step]).half() * 0.05) for step in (-5, -6, -3, -7)]
        self.assert_dumps(case, steps[:2], steps[2:])

    def test_a_clamp_to_the_range_leaves_no_overflow_to_excuse(self):
        inputs = [torch.tensor([3.0, -3.0, 0.1]), torch.tensor([1e5])]
        self.assertEqual(self.judge("return (x * w).clamp(-65504, 65504).half()", inputs,
                                    "return (x * w).clamp(min=-65504).half()",
                                    "return (x * w).clamp(max=65504).half()"), ["ok", "failed", "failed"])

    def test_any_jump_may_be_rounded_afterwards(self):
        for body in ("torch.floor(x * w) * 0.3 + x", "(x * w > 0.3).to(x.dtype) * w + x",
                     "torch.remainder(x * w, 0.3) * 1.7", "torch.where(x * w > 0.3, x * 3, w * 0.7) * 1.3",
                     "torch.exp(torch.floor(x * w) * 0.25)"):
            for dtype in (torch.float16, torch.bfloat16):
                with self.subTest(body=body, dtype=dtype):
                    self.assertEqual(self.judge(f"return {body}", self.draw(dtype), f"return ({body}) * 1.06"),
                                     ["ok", "failed"])

    def test_a_pole_within_reach_fails_no_right_kernel(self):
        for body, dtype in (("torch.tan(x * 10)", torch.bfloat16), ("1 / (x * w + x - x * (w + 1) + 0.01)", torch.half),
                            ("(x * w + 0.3) ** -1.0", torch.bfloat16), ("(x * w - 1) ** -2", torch.half)):
            with self.subTest(body=body):
                right, wrong = self.judge(f"return {body}", self.draw(dtype), f"return ({body}) * 1.1")
                self.assertIn(right, ("ok", "unjudged"))
                self.assertEqual(wrong, "failed")

    def test_a_root_of_a_subnormal_product(self):
        x, w = (torch.from_numpy(self.random.normal(size=shape) * 1e-22).float() for shape in ((128, 1), (1, 128)))
        body = "return torch.sign(x @ w) * (x @ w).abs().sqrt()"
        right, wrong = self.judge(body, [x, w], body + " * 1.1")
        self.assertIn(right, ("ok", "unjudged"))
        self.assertEqual(wrong, "failed")
