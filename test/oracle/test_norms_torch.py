"""PyTorch's own norms pass, though it folds them and rounds their statistics; opsrun's golden and kernel do neither."""

import itertools

import numpy as np

from definition_support import HAS_TORCH, needs_torch
from support import CaseTest

if HAS_TORCH:
    import torch
    import torch.nn.functional as F

CALLS = ("F.batch_norm(x, m, v, w, b)", "F.batch_norm(x, m, v)", "F.batch_norm(x.mT.contiguous().mT, m, v, w, b)",
         "F.batch_norm(x[..., ::2], m, v, w, b)", "F.batch_norm(x, None, None, w, b, True)",
         "F.batch_norm(x, None, None, training=True)", "F.instance_norm(x)", "F.instance_norm(x, weight=w, bias=b)",
         "F.group_norm(x, 4, w, b)", "F.layer_norm(x, [128], w.repeat(16), b.repeat(16))")


def tensors(dtype, offset):
    torch.manual_seed(offset)
    made = (torch.randn(4, 8, 128) + offset, torch.randn(8) + offset, torch.rand(8) + 0.5, *torch.randn(2, 8))
    return {name: tensor.to(getattr(torch, dtype)) for name, tensor in zip("xmvwb", made)}


def evaluate(call, inputs):
    return eval(call, {"F": F}, inputs)


def case_of(call, inputs):
    return {"define": f"import torch.nn.functional as F\ndef f(x, m, v, w, b): return {call}", "op": "f",
            "inputs": {name: inline(tensor) for name, tensor in inputs.items()}}


def inline(tensor):
    return {"value": tensor.tolist(), "dtype": str(tensor.dtype).removeprefix("torch.")}


@needs_torch
class NormTest(CaseTest):
    def statuses(self, trials):
        """Of `check --got` for each call, inputs and result."""
        cases = []
        for number, (call, inputs, result) in enumerate(trials):
            cases.append({"name": f"c{number}", **case_of(call, inputs)})
            folder = self.folder / "dump" / f"c{number}"
            folder.mkdir(parents=True)
            result.contiguous().view(torch.uint8).numpy().tofile(folder / "y.bin")
        return [(outcome.status, outcome.error) for outcome in self.run_cases(cases, "--got", "dump", command="check")]

    def test_pytorch_passes(self):
        keys = list(itertools.product(CALLS, ("float32", "float16", "bfloat16"), (0, 30)))
        trials = [(call, tensors(*data), evaluate(call, tensors(*data))) for call, *data in keys]
        self.assertEqual([(key, error) for key, (status, error) in zip(keys, self.statuses(trials)) if status != "ok"],
                         [])

    def test_faults_still_fail(self):
        single, half = tensors("float32", 0), tensors("float16", 30)
        mixed = {**half, "w": half["w"].float(), "b": half["b"].float()}
        trials = [(CALLS[0], single, evaluate("F.batch_norm(x, m, v, w, b, eps=0.0001)", single)),
                  (CALLS[4], mixed, evaluate(CALLS[4], half)),
                  (CALLS[6], half, evaluate("F.group_norm(x, 1)", half))]
        self.assertEqual([status for status, _ in self.statuses(trials)], ["failed"] * 3)

    def test_the_golden_and_the_kernel_are_accurate_on_offset_data(self):
        for dtype, offset, calls, tolerance in (("float32", 10000, CALLS[:2], 2e-6), ("float16", 100, CALLS, 1e-3)):
            inputs = tensors(dtype, offset)
            for options in ((), ("--solution", "naive"), ("--solution", "reference")):
                for call, outputs in zip(calls, self.outputs_of([case_of(call, inputs) for call in calls], *options)):
                    true = evaluate(call, {name: tensor.double() for name, tensor in inputs.items()})
                    np.testing.assert_allclose(outputs["y"], true, tolerance, tolerance, err_msg=f"{call} {options}")
