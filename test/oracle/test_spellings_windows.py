"""Convolutions and poolings, against PyTorch running the same text."""

import numpy as np

from definition_support import Call, DefinitionTest, draw, needs_torch
from spelling_support import expansions

HEADER = "import torch\nimport torch.nn.functional as F\nfrom torch.nn import grad\n"


@needs_torch
class WindowsTest(DefinitionTest):
    def check(self, table, dtype="float32", prepare=lambda x: x, **shapes):
        """`<a|b>` stands for a line with each choice, and PyTorch decides which of those raise."""
        random = np.random.default_rng(18)
        inputs = {name: prepare(draw(random, shape, dtype)) for name, shape in shapes.items()}
        lines = [each for line in table.strip().splitlines() for each in expansions(line.strip())]
        self.assert_agree([Call(f"{HEADER}def f({', '.join(inputs)}):\n    return {line}\n", "f", inputs, label=line,
                                raises=None) for line in lines], solutions=(None, "naive"))

    def test_convolutions(self):
        self.check("""
            F.conv1d(x<|[0]|[0, 0]|[:0]>, w, <b|None|b[:3]>)
            F.conv1d(x, w, b, <1|[2]|0>, <0|2|'same'|'valid'|'full'|-1>, <1|3|4>)
            F.conv1d(x, w<[:, :2]|[:4, :1]|[:, :1]|>, padding=1, groups=<2|4>)
            torch.conv1d(x, w<|.double()>)
        """, x=(2, 4, 11), w=(8, 4, 4), b=(8,))
        self.check("""
            F.conv2d(x, w, b, <1|(2, 3)>, <(0, 2)|'same'>, <1|(2, 1)>, 2)
            F.conv2d(x.transpose(2, 3).relu(), w[..., <:1, :1|:, :>], stride=<1|2>, groups=2).sigmoid()
            F.conv2d(x, (w * 9).to(torch.int8).float() * b[:, None, None, None], padding=1, groups=2)
            F.conv2d(x * b[:6, None, None], w, groups=2)
            F.conv2d(x, w[:6, :1], b[:6], <1|2>, 1, groups=6)
            F.conv2d(F.conv2d(x, w, padding=1, groups=2)[:, :3].tanh(), w, b)
        """, x=(2, 6, 9, 10), w=(20, 3, 3, 2), b=(20,))
        self.check("F.conv3d(x<|[1]>, w, None, (1, 2, 1), (1, 0, 2), <1|(2, 1, 2)>, 2)",
                   x=(2, 4, 5, 6, 7), w=(6, 2, 2, 3, 3))

    def test_padded_inputs_in_a_stage_of_several_tiles(self):
        self.check("""
            F.conv2d(x, w, padding=1).cumsum(0)
            F.conv2d(F.pad(x, [1, 2, 3, 0], value=1.5), w[:5, :1], groups=5).softmax(-1)
            F.max_pool2d(x, 3, 1, 1).sum((2, 3))
            F.pad(x, [1, 1, 1, 1], value=0.1).unfold(2, 3, 1).amin(-1)
        """, x=(2, 5, 90, 101), w=(9, 5, 3, 3))

    def test_transposed_convolutions(self):
        self.check("""
            F.conv_transpose1d(x<[:, :, 0]|[0, :, 0]>, w[:, :, 0], None, <1|3>, <0|2|10>, <0|1>)
            F.conv_transpose2d(x, w, b, <1|(2, 3)>, (1, 0), (0, 1), 2, <1|2>)
            F.conv_transpose3d(x[:, :, None], w[:, :1, None], stride=2, groups=4)
        """, x=(2, 4, 5, 6), w=(4, 3, 3, 2), b=(6,))

    def test_gradients(self):
        self.check("""
            <F.grad|grad|torch.nn.grad>.conv1d_weight(x[:, :, 0, 0], (6, 4, 3), g[:, :, 0, 0], 2, 1)
            F.grad.conv2d_weight(x[:, :, 0], (6, 2, 3, 3), g[:, :, 0], <2|1>, 1, groups=2)
            F.grad.conv3d_weight(x, [6, 4, 2, 2, 2], g, stride=2, padding=1, dilation=2)
            F.grad.conv3d_weight(x, [4, 1, 3, 3, 3], g[:, :4], 2, 1, 1, 4)
            F.grad.conv3d_input(x.shape, w, g, 2, 1, 1, 2)
        """, x=(2, 4, 5, 6, 7), g=(2, 6, 3, 3, 4), w=(6, 2, 3, 3, 3))

    def test_patches(self):
        self.check("""
            F.unfold(x<|[0]|[0, 0]>, <2|(3, 1)|9>, <1|2>, (1, 0), <1|(2, 3)>)
            F.fold(F.unfold(x<|[0]>, 3, 1, 1, 2), <(7, 8)|(8, 7)|(9, 9)>, 3, 1, 1, 2)
        """, x=(2, 3, 7, 8))

    def test_poolings(self):
        self.check("""
            F.max_pool1d(x[0, 0], <2|3>, <None|1>, <0|1|2>, <1|2>, True)
            F.max_pool2d(x[0], (3, 2), <2|(1, 3)>, 1, ceil_mode=<False|True>, return_indices=True)
            F.max_pool3d(x<|[0]|[0, 0]>, 2, return_indices=<False|True>)
            F.avg_pool1d(x[0, 0], <3|4>, <None|2>, <0|1>, <False|True>, <False|True>)
            F.avg_pool2d(x[0], (3, 4), 2, (1, 2), True, <False|True>, <None|5|0>)
            F.avg_pool3d(x, <2|(1, 2, 3)>)
        """, x=(2, 3, 5, 7, 10))

    def test_adaptive_poolings(self):
        self.check("""
            F.adaptive_<avg|max>_pool1d(x[0, 0], <1|3|4|5|13>)
            F.adaptive_<avg|max>_pool2d(x<[0]|[0, 0]>, <4|(None, 6)|(1, 2, 3)>)
            F.adaptive_avg_pool3d(x, <1|(3, 4, 6)|(7, 2, 5)>)
            F.adaptive_max_pool3d(x, <1|(3, 4, 6)>, True)
        """, x=(2, 3, 5, 7, 10))

    def test_infinities_and_nan_stay_in_their_windows(self):
        def spoil(x):
            x[0, 0, :3], x[0, 1, 2, 3], x[0, 1, 4, 5:7], x[1, 0, -1, -1] = -np.inf, np.inf, np.nan, np.nan
            return x
        self.check("""
            F.max_pool2d(x, 3, 2, 1, return_indices=True)
            F.avg_pool2d(x, 3, 2, 1)
            F.adaptive_avg_pool2d(x, (4, 6))
            F.adaptive_max_pool2d(x, (4, 6), True)
        """, prepare=spoil, x=(2, 2, 7, 10))

    def test_16_bit_floats(self):
        for dtype in ("float16", "bfloat16"):
            self.check("""
                F.conv2d(x, w, b, <1|2>, 1, <1|2>)
                F.conv2d(x, w[:, :1], b, padding=1, groups=6)
                F.conv_transpose2d(x, w, b, 2)
                F.grad.conv2d_weight(x[:1], w.shape, x[1:], padding=1)
                F.<avg|max>_pool2d(x, 3, 2, 1)
                F.adaptive_avg_pool2d(x, (4, 3))
            """, dtype, x=(2, 6, 9, 10), w=(6, 6, 3, 3), b=(6,))
