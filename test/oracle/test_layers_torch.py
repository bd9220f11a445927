"""The judge of activations, norms, losses and quantisers: kernels in other forms pass, and faulty ones fail."""

import numpy as np

from definition_support import HAS_TORCH, needs_torch
from spelling_support import SpellingTest
from support import CaseTest

if HAS_TORCH:
    import torch
    import torch.nn.functional as F


def quantised(rows, rounding=lambda quotient: quotient.round()):
    scale = rows.abs().amax(-1) / 127
    return rounding(rows * (1 / scale)[:, None]).to(torch.int8), scale


def sinkhorn(comb, rounds, eps=1e-6):
    matrices = comb.softmax(-1) + eps
    for half_round in range(2 * rounds - 1):
        matrices = matrices / (matrices.sum(1 + half_round % 2, keepdim=True) + eps)
    return matrices


@needs_torch
class Judging(CaseTest):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)

    def given(self, value):
        if isinstance(value, list):
            return [self.given(member) for member in value]
        return {"value": value.tolist(), "dtype": "bfloat16"} if value.dtype == torch.bfloat16 else value.numpy()

    def assert_verdicts(self, op, inputs, attrs, right, wrong):
        """Each result is a tensor, or a sequence of them."""
        case = {"op": op, "inputs": [self.given(value) for value in inputs], "attrs": attrs}
        names = [output["name"] for output in self.run_case(case, command="infer").entry["outputs"]]
        results = [*right, *wrong]
        for number, result in enumerate(results):
            folder = self.folder / "dump" / f"c{number}"
            folder.mkdir(parents=True, exist_ok=True)
            for name, tensor in zip(names, [result] if torch.is_tensor(result) else result):
                tensor.reshape(-1).view(torch.uint8).numpy().tofile(folder / f"{name}.bin")
        outcomes = self.run_cases([{"name": f"c{number}", **case} for number in range(len(results))], "--got", "dump",
                                  command="check")
        self.assertEqual([outcome.status for outcome in outcomes], ["ok"] * len(right) + ["failed"] * len(wrong),
                         [outcome.error for outcome in outcomes])

    def test_the_everyday_operators(self):
        for dtype in (torch.float32, torch.float16, torch.bfloat16):
            x, gamma, beta = (tensor.to(dtype) for tensor in (torch.randn(2, 3, 300) + 3, *torch.randn(2, 3, 300)))
            self.assert_verdicts("Relu", [gamma], {}, [gamma.relu()], [gamma.abs()])
            self.assert_verdicts("Silu", [gamma], {}, [F.silu(gamma)], [F.gelu(gamma)])
            self.assert_verdicts("LayerNorm", [x], {}, [F.layer_norm(x, [300])], [F.layer_norm(x, [3, 300])])
            self.assert_verdicts("LayerNorm", [x, gamma, beta], {}, [F.layer_norm(x, [3, 300], gamma, beta)],
                                 [F.layer_norm(x, [3, 300], gamma), F.layer_norm(x, [3, 300], gamma, beta, 0.1)])

    def test_group_norm_in_either_grouping(self):
        x, (gamma, beta) = torch.randn(3, 8, 101) * 2 + 5, torch.randn(2, 8)
        grouped = x.view(3, 2, -1)

        def centred(correction):
            variance, mean = torch.var_mean(grouped, 2, correction=correction, keepdim=True)
            normed = (grouped - mean) / (variance + 1e-5).sqrt()
            return normed.view_as(x) * gamma[:, None] + beta[:, None]
        self.assert_verdicts("GroupNorm", [x, gamma, beta], {"num_groups": 2},
                             [F.group_norm(x, 2, gamma, beta), centred(0)], [centred(1)])

    def test_sinkhorn_stays_strict_over_forty_rounds(self):
        for batch, side, spread in ((1024, 2, 1), (512, 4, 30), (32, 16, 50)):
            comb = torch.randn(batch, side, side) * spread
            right = sinkhorn(comb, 40)
            self.assert_verdicts("MhcSinkhorn", [comb], {"iter_step": 40}, [right],
                                 [right * (1 + 3e-5), sinkhorn(comb, 40, 1e-4), sinkhorn(comb, 2)])

    def test_cross_entropy_with_either_order_of_the_peak(self):
        x, target = torch.randn(500, 7, 3) * 30, torch.randint(7, (500, 3))
        by_log_sum = x.logsumexp(1) - x.gather(1, target[:, None])[:, 0]
        self.assert_verdicts("CrossEntropyLoss", [x, target], {"reduction": "none"},
                             [F.cross_entropy(x, target, reduction="none"), by_log_sum], [by_log_sum * 1.0001])
        right = F.cross_entropy(x, target, ignore_index=2)
        self.assert_verdicts("CrossEntropyLoss", [x, target], {"ignore_index": 2}, [right],
                             [F.cross_entropy(x, target, ignore_index=2, reduction="sum") / 1500, right * 1.001])
        shares = x.div(30).softmax(1)
        self.assert_verdicts("CrossEntropyLoss", [x, shares], {}, [F.cross_entropy(x, shares)], [right])

    def test_norms_of_every_order(self):
        members = [torch.randn(3000), torch.randn(7, 200)]
        for order in (0, 1, 2, 2.5, 3, 4, 5, -1, np.inf, -np.inf):
            right = [torch.linalg.vector_norm(member, order) for member in members]
            self.assert_verdicts("ForeachNorm", [members], {"scalar": order}, [right], [[right[0], right[1] * 1.0002]])

    def test_a_quantised_value_may_differ_only_near_a_half(self):
        x = torch.randn(64, 300).half()
        x[0, :2] = torch.tensor([127, 2.5])
        y, scale = quantised(x.float())
        tie, clear = y.clone(), y.clone()
        tie[0, 1], clear[0, 0] = 3, 126
        self.assert_verdicts("DynamicQuant", [x], {}, [(y, scale), (tie, scale)],
                             [(clear, scale), quantised(x.float(), torch.trunc), (y, scale * 127 / 128)])

    def test_the_norm_takes_the_sum_before_it_is_rounded(self):
        x1, x2, gamma = torch.randn(16, 300).bfloat16(), torch.randn(16, 300).bfloat16(), torch.randn(300).bfloat16()
        (y, scale), (early, early_scale) = (quantised(F.rms_norm(total, [300], gamma.float(), 1e-6))
                                            for total in (x1.float() + x2, (x1 + x2).float()))
        self.assert_verdicts("AddRmsNormDynamicQuant", [x1, x2, gamma], {}, [(y, x1 + x2, scale)],
                             [(early, x1 + x2, early_scale)])

    def test_rotary_tables_for_each_sample(self):
        query, key, angles = torch.randn(2, 5, 4, 8), torch.randn(2, 5, 1, 8), torch.randn(2, 5, 4)

        def turned(by):
            return [torch.view_as_real(torch.view_as_complex(x.unflatten(3, (4, 2))) * (1j * by[:, :, None]).exp())
                    for x in (query, key)]
        self.assert_verdicts("ApplyRotaryPosEmb", [query, key, angles.cos(), angles.sin()],
                             {"rotaryMode": "interleaved"}, [turned(angles)], [turned(-angles)])


class Shapes(CaseTest):
    def test_symbolic_shapes(self):
        engram = [["B", "L", 4, 8]] * 2 + [["B", "L", 8]] + [[4, 8]] * 3 + [[32, 1, 4]]
        table = [("SwiGlu", [["M", "2*H"]], {}, [["M", "H"]]),
                 ("LayerNorm", [["M", "N"], ["N"]], {}, [["M", "N"]]),
                 ("GroupNorm", [["N", 8, "H", "W"], [8], [8]], {"num_groups": 2}, [["N", 8, "H", "W"]]),
                 ("MhcSinkhorn", [["B", "K", "K"]], {}, [["B", "K", "K"]]),
                 ("DynamicQuant", [["B", "S", "D"]], {}, [["B", "S", "D"], ["B", "S"]]),
                 ("ApplyRotaryPosEmb", [["B", "S", "N", 8]] * 2 + [["S", 4]] * 2, {}, [["B", "S", "N", 8]] * 2),
                 ("EngramGateFusion", engram, {"hidden_size": 8}, [["B", "L", 4, 8], ["B", 32, 9]])]
        cases = [{"op": op, "inputs": [{"shape": shape} for shape in shapes], "attrs": attrs}
                 for op, shapes, attrs, _ in table]
        for (op, _, _, shapes), outcome in zip(table, self.run_cases(cases, command="infer")):
            self.assertEqual([output["shape"] for output in outcome.entry["outputs"]], shapes, (op, outcome.error))

    def test_a_refusal_names_what_is_at_fault(self):
        table = [("SwiGlu", [[3, 5]], {}, "input is [3, 5]"), ("SwiGlu", [[3, 4]], {"dim": 2}, "dim is 2"),
                 ("LayerNorm", [[3, 5], [5], [4]], {}, "beta is [4]"), ("MhcSinkhorn", [[2, 3, 4]], {}, "comb is"),
                 ("GroupNorm", [[2, 6], [6], [6]], {"num_groups": 4}, "num_groups is 4"),
                 ("ApplyRotaryPosEmb", [[1, 2, 3, 4]] * 2 + [[3, 2]] * 2, {}, "cos is [3, 2]")]
        cases = [{"op": op, "inputs": [{"shape": shape} for shape in shapes], "attrs": attrs}
                 for op, shapes, attrs, _ in table]
        for (*_, words), outcome in zip(table, self.run_cases(cases)):
            self.assert_refused(outcome, "invalid", words)


class Divisors(SpellingTest):
    header = "import numpy as np"

    def test_gcd_over_the_whole_range(self):
        random = np.random.default_rng(3)
        for dtype in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"):
            limits = np.iinfo(dtype)
            x1, x2 = random.integers(limits.min, limits.max, (2, 1001), dtype, endpoint=True)
            common = (float(limits.max) ** random.random(1001)).astype(dtype)
            x1 = np.concatenate([x1, x1 // common * common, common])
            x2 = np.concatenate([x2, x2 // common * common, x2 * 0])
            [outputs] = self.outputs_of([{"op": "Gcd", "direct": True, "inputs": [x1, x2]}])
            np.testing.assert_array_equal(outputs["y"], np.gcd(x1, x2), dtype)

    def test_numpy(self):
        self.check("""
            np.<gcd|lcm>(<i|i8|u8|m|x>, <j|i8|6>)
        """)


@needs_torch
class TorchSpellings(SpellingTest):
    header = "import torch\nimport torch.nn.functional as F"

    def test_divisors_and_powers(self):
        self.check("""
            torch.<gcd|lcm>(<i|i8|u8|m|x>, <j|i8|m>)
            i.gcd(j), i.lcm(j), i.clone().lcm_(j)
            odd ** 5, x ** 5.0, torch.linalg.vector_norm(x, 3), F.silu(odd), F.gelu(odd.clamp(max=9))
        """)
