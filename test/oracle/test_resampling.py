"""interpolate, grid_sample and roi_align against PyTorch, and what the judge makes of kernels that misplace a sample."""

import itertools

import numpy as np

from definition_support import Call, DefinitionTest, draw, needs_torch, typed

HEADER = "import math\nimport torch\nimport torch.nn.functional as F\n"
INTERPOLATE = HEADER + """
def f(x, size=None, factor=None, mode="bilinear", aligned=None, recompute=None):
    return F.interpolate(x, size, factor, mode, aligned, recompute)
"""
GRID_SAMPLE = HEADER + """
def f(x, grid, mode="bilinear", padding="zeros", aligned=False):
    return F.grid_sample(x, grid, mode, padding, aligned)
"""
# Where Python has no torchvision it takes a sample at a time.
ROI_ALIGN = HEADER + """
try:
    from torchvision.ops import roi_align
except ImportError:
    def cells(start, length, bins, ratio, size, number):
        count = ratio if ratio > 0 else math.ceil(length / bins)
        for part in range(count):
            at = start + number * length / bins + (part + 0.5) * (length / bins) / count
            if -1 <= at <= size:
                low = min(int(max(at, 0)), size - 1)
                yield low, (1 - (max(at, 0) - low)) / count
                yield min(low + 1, size - 1), (max(at, 0) - low) / count

    def roi_align(x, boxes, bins, scale, ratio, aligned):
        if isinstance(boxes, list):
            boxes = torch.cat([F.pad(part, (1, 0), value=number) for number, part in enumerate(boxes)])
        y = x.new_zeros(len(boxes), x.shape[1], *bins)
        for number, box in enumerate(boxes):
            left, top, right, bottom = box[1:] * scale - 0.5 * aligned
            height, width = (side if aligned else side.clamp(min=1) for side in (bottom - top, right - left))
            for i in range(bins[0]):
                for j in range(bins[1]):
                    across = list(cells(left, width, bins[1], ratio, x.shape[3], j))
                    for row, down in cells(top, height, bins[0], ratio, x.shape[2], i):
                        for column, weight in across:
                            y[number, :, i, j] += down * weight * x[int(box[0]), :, row, column]
        return y

def f(x, boxes, bins, scale, ratio, aligned):
    return roi_align(x, boxes, bins, scale, ratio, aligned)
"""
LINEAR_MODES = {1: "linear", 2: "bilinear", 3: "trilinear"}
PADDINGS = ("zeros", "border", "reflection")


def with_infinities(random, shape):
    values = draw(random, shape)
    values[random.random(shape) < 0.08] = np.inf
    values[random.random(shape) < 0.04] = -np.inf
    return values


def boxes_within(random, count, batch, low, high):
    corners = np.sort(random.uniform(low, high, (count, 2, 2)), axis=1).reshape(count, 4)
    return np.column_stack([random.integers(0, batch, count), corners]).astype(np.float32)


@needs_torch
class SpellingTest(DefinitionTest):
    def test_interpolate(self):
        random, calls = np.random.default_rng(1), []
        for shape, size, factor in [([2, 3, 9], [23], 0.7), ([2, 3, 7, 37], [19, 21], [3.0, 1.5]),
                                    ([1, 5, 40, 83], [13, 83], [0.3, 1.0]), ([1, 2, 4, 5, 6], [7, 1, 9], 2.5)]:
            x, linear = {"x": draw(random, shape)}, LINEAR_MODES[len(shape) - 2]
            for mode, aligned in [("nearest", None), ("nearest-exact", None), ("area", None), (linear, False), (linear, True)]:
                for wanted in [{"size": size}, {"factor": factor}, {"factor": factor, "recompute": True}]:
                    calls.append(Call(INTERPOLATE, "f", x, {"mode": mode, "aligned": aligned, **wanted},
                                      exact=mode.startswith("nearest")))
        for dtype, size in itertools.product(["float16", "bfloat16", "float64"], [[5, 9], [47, 130]]):
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, [2, 4, 21, 35], dtype)}, {"size": size}))
        for shape, dtype in [([1, 2, 6, 6], "uint8"), ([0, 2, 6, 6], "float32")]:
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, shape, dtype)}, {"factor": 2, "mode": "nearest"}))
        for attrs in [{}, {"size": 4, "factor": 2.0}, {"size": [4]}, {"size": 0}, {"size": 4, "mode": "linear"},
                      {"size": 4, "mode": "nearest", "aligned": False}, {"size": 4, "mode": "cubic"}]:
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, [1, 2, 3, 3])}, attrs, raises=True))
        self.assert_agree(calls)

    def test_grid_sample(self):
        random, calls = np.random.default_rng(2), []
        for (shape, points), mode, padding, aligned in itertools.product(
                [([2, 5, 6, 9], [2, 7, 5, 2]), ([2, 3, 4, 1, 7], [2, 3, 4, 5, 3])], ["bilinear", "nearest"], PADDINGS,
                [False, True]):
            inputs = {"x": draw(random, shape), "grid": draw(random, points, "float32", -3.5, 3.5) ** 3 / 8}
            calls.append(Call(GRID_SAMPLE, "f", inputs, {"mode": mode, "padding": padding, "aligned": aligned}))
        for dtype in ["float16", "bfloat16", "float64"]:
            inputs = {"x": draw(random, [1, 4, 3, 4, 5], dtype), "grid": draw(random, [1, 9, 9, 9, 3], dtype, -1.2, 1.2)}
            calls.append(Call(GRID_SAMPLE, "f", inputs))
        for points in [[1, 2, 2, 3], [2, 2, 2, 2], [1, 2, 2]]:
            calls.append(Call(GRID_SAMPLE, "f", {"x": draw(random, [1, 2, 3, 3]), "grid": draw(random, points)}, raises=True))
        self.assert_agree(calls)

    def test_a_volume_with_infinities_or_a_grid_with_nan(self):
        random, calls = np.random.default_rng(3), []
        odd = random.choice([np.nan, np.inf, -np.inf, -1, 1, 0, 0.5, -0.25, 0.75], [1, 4, 5, 6, 3]).astype(np.float32)
        for mode, padding, aligned in itertools.product(["bilinear", "nearest"], PADDINGS, [False, True]):
            attrs = {"mode": mode, "padding": padding, "aligned": aligned}
            calls.append(Call(GRID_SAMPLE, "f", {"x": draw(random, [1, 2, 3, 4, 5]), "grid": odd}, attrs))
            calls.append(Call(GRID_SAMPLE, "f", {"x": with_infinities(random, [1, 2, 3, 4, 5]),
                                                 "grid": draw(random, [1, 4, 5, 6, 3])}, attrs))
        calls.append(Call(INTERPOLATE, "f", {"x": with_infinities(random, [2, 2, 11, 13])}, {"size": [16, 6]}))
        self.assert_agree(calls)

    def test_roi_align(self):
        random, calls = np.random.default_rng(4), []
        x = draw(random, [2, 5, 9, 12])
        for ratio, aligned, (low, high) in itertools.product([-1, 2], [False, True], [(0, 16), (-14, 40), (3, 4)]):
            calls.append(Call(ROI_ALIGN, "f", {"x": x, "boxes": boxes_within(random, 3, 2, low, high)},
                              {"bins": [2, 3], "scale": 0.5, "ratio": ratio, "aligned": aligned}))
        attrs = {"bins": [1, 2], "scale": 1.0, "ratio": 0, "aligned": True}
        listed = [boxes_within(random, count, 1, 0, 8)[:, 1:] for count in (2, 1)]
        calls.append(Call(ROI_ALIGN, "f", {"x": x, "boxes": listed}, attrs))
        calls.append(Call(ROI_ALIGN, "f", {"x": x, "boxes": typed([[1, 5, 6, 2, 1], [0, 3, 3, 3, 3]], "float32")}, attrs))
        self.assert_agree(calls)
