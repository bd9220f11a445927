"""Reshape, BroadcastTo, Transpose, Tile, Slice, StridedSlice and Shape against NumPy."""

import numpy as np
from support import BFloat16, CaseTest, as_view

DTYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split()


def layout(op, x, **attrs):
    return {"op": op, "inputs": {"x": {"shape": x} if isinstance(x, list) else x}, "attrs": attrs}


def random_bits(random, shape, dtype):
    """Any bit pattern, so NaNs with payloads too."""
    raw = random.integers(0, 2 if dtype == "bool" else 256, int(np.prod(shape)) * np.dtype(dtype).itemsize, np.uint8)
    return np.frombuffer(raw.tobytes(), dtype).reshape(shape)


def strided_slice(index):
    """StridedSlice's lists and masks for a NumPy index. What a mask overrides is filled with misleading values."""
    def mask(test):
        return sum(1 << place for place, item in enumerate(index) if test(item)) + (1 << len(index))

    ranges = [item if isinstance(item, slice) else slice(item if isinstance(item, int) else 1, 0, 1) for item in index]
    return {"begin": [1 if item.start is None else item.start for item in ranges],
            "end": [1 if item.stop is None else item.stop for item in ranges],
            "strides": [item.step or 1 for item in ranges],
            "begin_mask": mask(lambda item: not isinstance(item, slice) or item.start is None),
            "end_mask": mask(lambda item: not isinstance(item, slice) or item.stop is None),
            "ellipsis_mask": mask(lambda item: item is ...),
            "new_axis_mask": mask(lambda item: item is ... or item is None),
            "shrink_axis_mask": mask(lambda item: not isinstance(item, slice))}


def random_index(random, shape):
    def bound(n):
        return None if random.random() < 0.5 else int(random.integers(-n - 2, n + 3))

    index = [int(random.integers(-n, n)) if n and random.random() < 0.25
             else slice(bound(n), bound(n), random.choice([1, 1, 2, 3, -1, -2])) for n in shape]
    first, last = sorted(random.integers(0, len(index) + 1, 2))
    index[first:last] = [...] if last < len(index) or random.random() < 0.5 else []
    for _ in range(random.integers(0, 3)):
        index.insert(random.integers(0, len(index) + 1), None)
    return tuple(index)


def rearrangements(random, x):
    """Yields an operator, its lists and NumPy's result."""
    perm = random.permutation(x.ndim)
    yield "Transpose", {"perm": list(perm - x.ndim * random.integers(0, 2, x.ndim))}, x.transpose(perm)
    multiples = list(random.choice([0, 1, 2, 3], random.integers(0, 4), p=[0.05, 0.35, 0.4, 0.2]))
    yield "Tile", {"multiples": multiples}, np.tile(x, multiples)
    target = [*random.integers(1, 4, random.integers(0, 3)), *(random.integers(0, 9) if n == 1 else n for n in x.shape)]
    yield "BroadcastTo", {"shape": target}, np.broadcast_to(x, target)
    offsets = [random.integers(0, n // 2 + 1) for n in x.shape]
    size = [random.integers(-1, n - offset + 1) for n, offset in zip(x.shape, offsets)]
    window = [slice(offset, None if n < 0 else offset + n) for offset, n in zip(offsets, size)]
    yield "Slice", {"offsets": offsets, "size": size}, x[(*window, ...)]
    for index in (random_index(random, x.shape) for _ in range(3)):
        yield "StridedSlice", strided_slice(index), x[index if ... in index else (*index, ...)]
    shape = [-1, *random.permutation([n for n in x.shape if n])[1:]]
    yield "Reshape", {"shape": shape}, x.reshape(shape)
    yield "Shape", {}, np.array(x.shape, np.int32)


class LayoutTest(CaseTest):
    def test_random_cases_keep_every_bit(self):
        random = np.random.default_rng(4)
        cases, wanted = [], []
        for dtype in DTYPES * 8:
            shape = random.choice([0, 1, 2, 3, 5, 17], random.integers(0, 5), p=[0.03, 0.25, 0.2, 0.2, 0.17, 0.15])
            x = random_bits(random, shape, dtype)
            given = self.plain(as_view(random, x) if x.size and random.random() < 0.5 else x)
            for op, lists, want in rearrangements(random, x):
                cases.append(layout(op, given, **lists))
                wanted.append(want)
        for case, outputs, want in zip(cases, self.outputs_of(cases), wanted):
            y = outputs["y"]
            self.assertEqual((y.dtype, y.shape, y.tobytes()), (want.dtype, want.shape, want.tobytes()), case)
        self.check_kernels(cases[::5])

    def test_large_and_converting_copies(self):
        x = np.random.default_rng(5).normal(size=(3, 301, 257)).astype(np.float32)
        deep, half = np.arange(256, dtype=np.int32).reshape([2] * 8), BFloat16(x)
        cases = [layout("Transpose", half, perm=[2, 0, 1]), layout("Tile", deep, multiples=[2] * 8),
                 {**layout("Slice", x, offsets=[1, 2, 3], size=[-1, 290, -1]), "outputs": {"y": {"dtype": "float16"}}}]
        wanted = [half.values.transpose(2, 0, 1), np.tile(deep, [2] * 8), x[1:, 2:292, 3:].astype(np.float16)]
        for outputs, want in zip(self.outputs_of(cases), wanted):
            np.testing.assert_array_equal(outputs["y"], want, strict=True)
        self.check_kernels(cases)

    def test_special_values_and_replaced_axes(self):
        pairs = [(layout("Reshape", [5, 6, 7], shape=[0, -1]), (5, 42)),
                 (layout("Reshape", [5, 6, 7], shape=[2, -1], axis=1, num_axes=1), (5, 2, 3, 7)),
                 (layout("Reshape", [5, 6, 7], shape=[0, 7, 1], axis=-3), (5, 6, 7, 1)),
                 (layout("Reshape", [5, 6], shape=[1], axis=-1), (5, 6, 1)),
                 (layout("Reshape", [0], shape=[3, "0*1"]), (3, 0)),
                 (layout("BroadcastTo", [3, 1], shape=[-1, -1, 4]), (1, 3, 4))]
        self.assertEqual([o["y"].shape for o in self.outputs_of([case for case, _ in pairs])], [s for _, s in pairs])

    def test_strided_slices_of_a_symbolic_axis(self):
        bounds, steps = [None, 0, 2, -1, -3, 2**63 - 1, -2**63], [1, 3, -1, -2, 2**63 - 1, -2**63]
        ranges = [slice(start, stop, step) for start in bounds for stop in bounds for step in steps]
        x = np.arange(5)
        saved = self.plain(x)
        concrete = self.outputs_of([layout("StridedSlice", saved, **strided_slice([item])) for item in ranges])
        symbolic = self.run_cases([layout("StridedSlice", ["N"], **strided_slice([item])) for item in ranges],
                                  command="infer")
        for item, outputs, outcome in zip(ranges, concrete, symbolic, strict=True):
            self.assertEqual(outputs["y"].tolist(), x.tolist()[item], item)
            self.assertEqual(outcome.status, "ok", (item, outcome.error))
            length = str(outcome.entry["outputs"][0]["shape"][0])
            self.assertEqual([eval(length, {"N": n}) for n in range(8)], [len(range(n)[item]) for n in range(8)], item)

    def test_shape_needs_a_dtype_that_holds_it(self):
        huge = [0, 2**31]
        wide, narrow, asked, real = self.run_cases([
            layout("Shape", huge, dtype="int64"), layout("Shape", huge),
            {**layout("Shape", huge, dtype="int64"), "outputs": {"y": {"dtype": "int32"}}},
            layout("Shape", [2], dtype="float32")])
        self.assertEqual(wide.outputs["y"].tolist(), huge)
        self.assert_refused(narrow, "invalid", "2147483648", "int64")
        self.assert_refused(asked, "failed", "2147483648")
        self.assert_refused(real, "unsupported", "float32")

    def test_errors_name_operands_and_numbers(self):
        refusals = [("Reshape", {"shape": [4, 2]}, "x [2, 3] has 6 elements"),
                    ("Reshape", {"shape": [4, -1]}, "divide"),
                    ("Reshape", {"shape": [-1, -1]}, "twice"), ("Reshape", {"shape": [1, 6, 0]}, "copies axis 2"),
                    ("Reshape", {"shape": [-2, -3]}, "holds -2"), ("Reshape", {"shape": [6] + [1] * 8}, "rank 9"),
                    ("Reshape", {"shape": [1], "axis": 3}, "from -3 to 2"),
                    ("Reshape", {"shape": [6], "num_axes": 3}, "from 0 to 2"),
                    ("BroadcastTo", {"shape": [3]}, "rank 2"), ("BroadcastTo", {"shape": [2, 1]}, "3 against 1"),
                    ("Transpose", {"perm": [1, -1]}, "axis 1 twice"), ("Transpose", {"perm": [0, 2]}, "from -2 to 1"),
                    ("Transpose", {"perm": [0]}, "length 1"), ("Tile", {"multiples": [-1]}, "holds -1"),
                    ("Tile", {"multiples": [2**62]}, "bits"), ("Tile", {"multiples": [2**40] * 2}, "bits"),
                    ("Slice", {"offsets": [0, 2], "size": [1, 2]}, "reach 4 on axis 1"),
                    ("Slice", {"offsets": [3, 0], "size": [-1, 1]}, "reach 3 on axis 0"),
                    ("Slice", {"offsets": [-1, 0], "size": [1, 1]}, "holds -1"),
                    ("StridedSlice", {**strided_slice([0]), "end": [1, 1]}, "end [1, 1] has length 2"),
                    ("StridedSlice", {**strided_slice([slice(1)]), "strides": [0]}, "holds 0"),
                    ("StridedSlice", strided_slice([slice("1-2")]), "plain negative"),
                    ("StridedSlice", strided_slice([..., ...]), "at most one"),
                    ("StridedSlice", strided_slice([0, 0, 0]), "slices 3 axes"),
                    ("StridedSlice", strided_slice([None] * 7), "rank 9"),
                    ("StridedSlice", strided_slice([None] * 18), "length 18"),
                    ("StridedSlice", strided_slice([2]), "element 2 on axis 0"),
                    ("StridedSlice", strided_slice([..., -4]), "element -4 on axis 1")]
        outcomes = self.run_cases([layout(op, [2, 3], **attrs) for op, attrs, _ in refusals])
        for outcome, (_, _, words) in zip(outcomes, refusals):
            self.assert_refused(outcome, "invalid", words)

    def test_hazards(self):
        strided, dense = ({"shape": [8], "view": {"shape": [4], "strides": [step]}} for step in (2, 1))
        pairs = [(layout("Reshape", strided, shape=[2, 2]), ["api-refuses-view"]),
                 (layout("Reshape", dense, shape=[2, 2]), []), (layout("Reshape", [1], shape=[]), ["api-refuses-rank"]),
                 (layout("Transpose", strided, perm=[0]), ["api-refuses-view"]),
                 (layout("Transpose", dense, perm=[0]), []),
                 (layout("Tile", [2, 2], multiples=[2]), ["api-refuses-rank"]),
                 (layout("Tile", [2], multiples=[2]), [])]
        self.assertEqual([o.hazards for o in self.run_cases([case for case, _ in pairs])], [want for _, want in pairs])
