"""interpolate, grid_sample and roi_align against PyTorch, and the judge of their built-ins."""

import itertools
import math

import numpy as np

from definition_support import Call, DefinitionTest, draw, needs_torch, typed
from support import CaseTest
from verdict_support import VerdictTest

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
            for mode, aligned in [("nearest", None), ("nearest-exact", None), ("area", None),
                                  (linear, False), (linear, True)]:
                for wanted in [{"size": size}, {"factor": factor}, {"factor": factor, "recompute": True}]:
                    calls.append(Call(INTERPOLATE, "f", x, {"mode": mode, "aligned": aligned, **wanted},
                                      exact=mode.startswith("nearest")))
        for dtype, size in itertools.product(["float16", "bfloat16", "float64"], [[5, 9], [47, 130]]):
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, [2, 4, 21, 35], dtype)}, {"size": size}))
        for shape, dtype in [([1, 2, 6, 6], "uint8"), ([0, 2, 6, 6], "float32")]:
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, shape, dtype)}, {"factor": 2, "mode": "nearest"}))
        for width, factor in itertools.product([13, 130], [1.05, 2.03]):
            calls.append(Call(INTERPOLATE, "f", {"x": draw(random, [1, 1, 11, width])},
                              {"factor": factor, "mode": "nearest"}, exact=True))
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
            inputs = {"x": draw(random, [1, 4, 3, 4, 5], dtype),
                      "grid": draw(random, [1, 9, 9, 9, 3], dtype, -1.2, 1.2)}
            calls.append(Call(GRID_SAMPLE, "f", inputs))
        for points in [[1, 2, 2, 3], [2, 2, 2, 2], [1, 2, 2]]:
            calls.append(Call(GRID_SAMPLE, "f", {"x": draw(random, [1, 2, 3, 3]), "grid": draw(random, points)},
                              raises=True))
        self.assert_agree(calls)

    def test_infinities_and_nan(self):
        random, calls = np.random.default_rng(3), []
        odd = random.choice([np.nan, np.inf, -np.inf, -1, 1, 0, 0.5, -0.25, 0.75], [1, 4, 5, 6, 3]).astype(np.float32)
        for mode, padding, aligned in itertools.product(["bilinear", "nearest"], PADDINGS, [False, True]):
            attrs = {"mode": mode, "padding": padding, "aligned": aligned}
            calls.append(Call(GRID_SAMPLE, "f", {"x": draw(random, [1, 2, 3, 4, 5]), "grid": odd}, attrs))
            calls.append(Call(GRID_SAMPLE, "f", {"x": draw(random, [1, 2, 4, 5]), "grid": odd[:, 0, ..., :2]}, attrs))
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
        calls.append(Call(ROI_ALIGN, "f", {"x": x,
                                           "boxes": typed([[1, 5, 6, 2, 1], [0, 3, 3, 3, 3]], "float32")}, attrs))
        self.assert_agree(calls)


def roi_align_by_grids(x, boxes, bins, count_of, shift=0.0):
    """For aligned boxes on the map, in float32."""
    import torch
    import torch.nn.functional as F
    results = []
    for batch, left, top, right, bottom in boxes.float():
        counts = [count_of(float(length) / bins) for length in (bottom - top, right - left)]
        down, across = ((start - 0.5 + shift + (end - start) * (torch.arange(bins * count) + 0.5) / (bins * count))
                        * 2 / (extent - 1) - 1
                        for start, end, count, extent in zip((top, left), (bottom, right), counts, x.shape[2:]))
        grid = torch.stack(torch.broadcast_tensors(across, down[:, None]), -1)
        results.append(F.avg_pool2d(F.grid_sample(x[None, int(batch)].float(), grid[None], "bilinear", "border", True),
                                    counts))
    return torch.cat(results)


@needs_torch
class JudgeTest(VerdictTest):
    def test_a_resize(self):
        import torch.nn.functional as F
        random = np.random.default_rng(5)
        for dtype, size in [("float32", [33, 1503]), ("float32", [7, 167]), ("float16", [33, 700]),
                            ("bfloat16", [33, 700])]:
            def resized(x, mode="bilinear", aligned=None, size=size):
                return F.interpolate(x, size, None, mode, aligned)

            wrong = {"corners aligned": lambda x: resized(x, aligned=True),
                     "biased": lambda x: resized(x.float()) * 1.04}
            if dtype == "float32":
                wrong["in float16"] = lambda x: resized(x.half())
            self.assert_verdicts(
                {"op": "ResizeBilinear", "inputs": {"x": draw(random, [1, 4, 11, 501], dtype)},
                 "attrs": {"output_size": size}},
                ["y"], {"PyTorch": resized, "in float64": lambda x: resized(x.double())}, wrong)

    def test_whole_positions_beside_infinities(self):
        import torch.nn.functional as F
        x = with_infinities(np.random.default_rng(6), [1, 2, 23, 31])
        self.assert_verdicts(
            {"op": "ResizeBilinear", "inputs": {"x": x}, "attrs": {"scale_factor": [3, 3]}}, ["y"],
            {"PyTorch": lambda x: F.interpolate(x, None, 3, "bilinear"),
             "in float64": lambda x: F.interpolate(x.double(), None, 3, "bilinear")},
            {"drops them": lambda x: F.interpolate(x.nan_to_num(0, 0, 0), None, 3, "bilinear")})

    def test_a_grid(self):
        import torch.nn.functional as F
        random = np.random.default_rng(7)
        x, grid = draw(random, [1, 2, 7, 13, 301]), draw(random, [1, 12, 20, 20, 3], "float32", -1.5, 1.5)
        # Half of the coordinates are within a rounding of a whole position or a half.
        extents = np.array([301, 13, 7])
        grid = np.where(random.random(grid.shape) < 0.5, np.round(grid * extents) / extents, grid).astype(np.float32)
        for mode, padding in itertools.product(["bilinear", "nearest"], PADDINGS):
            def sampled(x, grid, mode=mode, padding=padding):
                return F.grid_sample(x, grid, mode, padding, False)

            self.assert_verdicts(
                {"op": "GridSampler3D", "inputs": {"x": x, "grid": grid},
                 "attrs": {"interpolation_mode": mode, "padding_mode": padding}}, ["y"],
                {"PyTorch": sampled, "in float64": lambda x, grid: sampled(x.double(), grid.double())},
                {"misplaced": lambda x, grid: sampled(x, grid + 1e-5),
                 "biased": lambda x, grid: sampled(x, grid) * 1.0002})

    def test_regions(self):
        random = np.random.default_rng(8)
        boxes = boxes_within(random, 12, 2, 1, 119)
        boxes[0, 1:] = [3.1, 4.7, 3.1 + 21, 4.7 + 35]  # bins within a rounding of 3 and 5
        for dtype in ["float32", "float16"]:
            inputs = {"x": draw(random, [2, 6, 120, 120], dtype), "boxes": typed(boxes, dtype)}

            def aligned(count_of, shift=0.0):
                return lambda x, boxes: roi_align_by_grids(x, boxes, 7, count_of, shift)

            self.assert_verdicts(
                {"op": "ROIAlign", "inputs": inputs,
                 "attrs": {"outputHeight": 7, "outputWidth": 7, "spatial_scale": 1, "aligned": True}}, ["y"],
                {"rounds up": aligned(lambda side: math.ceil(side * (1 + 1e-7))),
                 "rounds down": aligned(lambda side: math.ceil(side * (1 - 1e-7)))},
                {"a sample more": aligned(lambda side: math.ceil(side) + 1), "misplaced": aligned(math.ceil, 2e-3)})


class BuiltInTest(CaseTest):
    def test_a_box_of_any_size_is_quick_and_one_outside_the_batch_is_refused(self):
        def case(*boxes):
            return {"op": "ROIAlign", "inputs": [np.ones([1, 1, 70, 80], np.float32), typed(boxes, "float32")],
                    "attrs": {"outputHeight": 1, "outputWidth": 1, "spatial_scale": 1}}

        sound, outside = self.run_cases([case([0, 0, 0, 79, 69], [0, 0, 0, 160, 140], [0, -1e30, -1e30, 1e30, 1e30],
                                              [0, 0, 0, np.inf, 1]), case([1, 0, 0, 1, 1])])
        np.testing.assert_allclose(sound.outputs["y"].ravel(), [1, 0.25, 0, np.nan], rtol=2e-4, atol=1e-30)
        self.assertEqual(outside.status, "invalid")

    def test_every_solution_on_ragged_shapes(self):
        cases = []
        for dtype, width in itertools.product(["float16", "bfloat16", "float32"], [5, 17, 83]):
            x = {"shape": [2, 5, 9, width], "dtype": dtype}
            cases += [{"op": "ResizeBilinear", "inputs": [x], "attrs": {"output_size": size}}
                      for size in ([4, 7], [14, 83])]
            cases.append({"op": "ROIAlign", "inputs": [x, {"shape": [3, 5], "dtype": dtype}],
                          "attrs": {"outputHeight": 2, "outputWidth": 3, "spatial_scale": 0.5}})
            cases.append({"op": "GridSampler3D", "inputs": [{**x, "shape": [2, 5, 3, 4, width]},
                                                            {"shape": [2, 3, 7, width, 3], "dtype": dtype}]})
        self.check_kernels(cases)

    def test_symbolic_shapes(self):
        cases = [{"op": "ResizeBilinear", "inputs": [{"shape": ["N", "C", "H", "W"]}],
                  "attrs": {"scale_factor": [2, 0.5]}},
                 {"op": "GridSampler3D", "inputs": [{"shape": ["N", "C", "D", "H", "W"]},
                                                    {"shape": ["N", "P", "Q", 2, 3]}]},
                 {"op": "ROIAlign", "inputs": [{"shape": ["N", "C", "H", "W"]}, {"shape": ["R", 5]}],
                  "attrs": {"outputHeight": 2, "outputWidth": 3, "spatial_scale": 0.5}}]
        self.assertEqual([outcome.entry["outputs"][0]["shape"] for outcome in self.run_cases(cases, command="infer")],
                         [["N", "C", "2*H", "W // 2"], ["N", "C", "P", "Q", 2], ["R", "C", 2, 3]])
