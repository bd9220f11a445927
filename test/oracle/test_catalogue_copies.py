"""Strided copies, padding, diagonals, packing, distances and dropout, against NumPy and plain loops."""

import itertools

import numpy as np

from support import CaseTest

RANDOM = np.random.default_rng(20)
MODES = ["constant", "edge", "reflect", "symmetric", "circular"]


def drawn(*shape, dtype="float32"):
    return np.asarray(RANDOM.uniform(-90, 90, shape)).astype(dtype)


def edged(*shape, dtype="float32"):
    x = drawn(*shape, dtype=dtype)
    x.flat[::3] = np.resize([np.nan, -0.0, np.inf, 0, -np.inf], x.flat[::3].size)
    return x


class Family(CaseTest):
    """A test yields an operator, its inputs, its attributes and then the outputs that it must give."""

    def agree(self, rows, tolerance=0):
        rows = list(rows)
        cases = [{"op": op, "inputs": inputs, "attrs": attrs, "direct": True} for op, inputs, attrs, *_ in rows]
        for (op, _, attrs, *wanted), outcome in zip(rows, self.run_cases(cases)):
            with self.subTest(op, attrs=attrs):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(len(outcome.outputs), len(wanted))
                for got, want in zip(outcome.outputs.values(), wanted):
                    self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
                    if tolerance and want.dtype.kind == "f":
                        np.testing.assert_allclose(got, want, max(tolerance, np.finfo(want.dtype).eps), tolerance)
                    else:
                        np.testing.assert_array_equal(got, want)
                        np.testing.assert_array_equal(np.signbit(got[got == 0].real), np.signbit(want[want == 0].real))


def depth_to_space(x, b, mode):
    n, channels, h, w = x.shape
    y = np.empty((n, channels // b**2, h * b, w * b), x.dtype)
    for c, i, j in np.ndindex(y.shape[1], b, b):
        y[:, c, i::b, j::b] = x[:, (i * b + j) * y.shape[1] + c if mode == "DCR" else (c * b + i) * b + j]
    return y


def im2col(x, sizes, strides, dilations, pads):
    x = np.pad(x, [(0, 0), (0, 0), pads[:2], pads[2:]])
    counts = [(n - d * (k - 1) - 1) // s + 1 for n, k, s, d in zip(x.shape[2:], sizes, strides, dilations)]
    return np.stack([x[:, c, i * dilations[0]::strides[0], j * dilations[1]::strides[1]][:, :counts[0], :counts[1]]
                     for c, i, j in np.ndindex(x.shape[1], *sizes)], 1)


class Copies(Family):
    def test_rearrangements(self):
        def rows():
            for x in edged(3, 4, 10), drawn(3, 4, 10, dtype="int8"), drawn(3, 0, 10):
                shape = [6, 5, x.shape[1]]
                for first in True, False:
                    y = x.transpose(1, 2, 0).reshape(shape) if first else x.reshape(shape).transpose(1, 2, 0)
                    yield "ConfusionTransposeD", [x], {"perm": [1, 2, 0], "shape": shape, "transpose_first": first}, y
                yield "TensorMove", [x], {}, x
                yield "Unpack", [x], {"num": 3, "axis": -3}, *x
                yield "Roll", [x], {"shifts": [4, 2, -9], "dims": [0, 1, -2]}, np.roll(x, (4, -7), (0, 1))
                yield "Roll", [x], {"shifts": [-131]}, np.roll(x, -131)
                yield "Expand", [x[:1]], {"shape": [2, 5, -1, 10]}, np.broadcast_to(x[:1], (2, 5, *x.shape[1:]))
            for mode, layout in itertools.product(["DCR", "CRD"], ["NCHW", "NHWC"]):
                x, order = edged(2, 18, 2, 5, dtype="float16"), ["NCHW".index(axis) for axis in layout]
                deep, wide = x.transpose(order), depth_to_space(x, 3, mode).transpose(order)
                yield "DepthToSpace", [deep], {"block_size": 3, "mode": mode, "data_format": layout}, wide
                if (mode == "DCR") == (layout == "NHWC"):
                    yield "SpaceToDepth", [wide], {"block_size": 3, "data_format": layout}, deep
            for x, blocks, pads in (edged(2, 5, 7, 3), [2, 3], [[1, 0], [0, 2]]), (drawn(3, 5), [4], [[2, 1]]):
                padded = np.pad(x, [(0, 0), *pads] + [(0, 0)] * (x.ndim - 1 - len(pads)))
                y = np.concatenate([padded[(slice(None), *map(slice, place, [None] * 2, blocks))]
                                    for place in np.ndindex(*blocks)])
                yield "SpaceToBatchND", [x], {"block_shape": blocks, "paddings": sum(pads, [])}, y
                yield "BatchToSpaceND", [y], {"block_shape": blocks, "crops": sum(pads, [])}, x
        self.agree(rows())

    def test_windows_and_blocks(self):
        def rows():
            x = edged(2, 3, 7, 9)
            attrs = {"ksizes": [3, 2], "strides": [2, 3], "dilations": [1, 4], "pads": [2, 0, 1, 3]}
            for mode, pads in ("CALCULATED", [2, 0, 1, 3]), ("VALID", [0] * 4), ("SAME", [1, 1, 1, 1]):
                yield "Im2col", [x], {**attrs, "padding_mode": mode}, im2col(x, [3, 2], [2, 3], [1, 4], pads)
            x = drawn(1, 2, 4, 5, dtype="int8")
            yield ("Im2col", [np.moveaxis(x, 1, 3)], {"ksizes": [2], "padding_mode": "SAME", "input_format": "NHWC"},
                   np.moveaxis(im2col(x, [2, 2], [1, 1], [1, 1], [0, 1, 0, 1]), 1, 3))
            for x, c in (edged(2, 19, 35), 16), (drawn(2, 19, 35, dtype="int8"), 32):
                y = np.zeros((2, -(-35 // c), 2, 16, c), x.dtype)
                for m, n in np.ndindex(19, 35):
                    y[:, n // c, m // 16, m % 16, n % c] = x[:, m, n]
                yield "TransData", [x], {"src_format": "ND", "dst_format": "FRACTAL_NZ"}, y
                yield "TransData", [y], {"src_format": "FRACTAL_NZ", "dst_format": "ND", "output_shape": x.shape}, x
        self.agree(rows())

    def test_slices(self):
        def rows():
            x = edged(4, 2, 9)
            for begin, end, stride in itertools.product([-20, -2, 1, 9], [-2**63, -1, 3, 2**63 - 1], [-2, 3]):
                attrs = {"begin": [begin, 1], "end": [end, 4], "axes": [-1, 0], "strides": [stride, 2]}
                index, y = np.s_[1:4:2, :, begin:end:stride], x.copy()
                y[index] = drawn(*x[index].shape)
                yield "StridedSliceV3", [x], attrs, x[index]
                yield "StridedSliceAssignV2", [x, y[index]], attrs, y
            yield "StridedSliceV2", [x], {"begin": [1, 0], "end": [3, -1], "begin_mask": 1}, x[1:3, :-1]
        self.agree(rows())

    def test_refusals(self):
        x = drawn(4, 6)
        rows = [("ConfusionTransposeD", {"perm": [0, 0], "shape": [24], "transpose_first": True}, "perm"),
                ("ConfusionTransposeD", {"perm": [0], "shape": [25], "transpose_first": False}, "shape"),
                ("StridedSliceV3", {"begin": [0, 0], "end": [1, 1], "axes": [1, -1]}, "twice"),
                ("Unpack", {"num": 3}, "num"),
                ("MirrorPad", {"paddings": [4, 0, 0, 0], "mode": "REFLECT"}, "at most 3"),
                ("Pad", {"paddings": [-3, -2, 0, 0]}, "cuts"), ("DiagPart", {}, "halves")]
        outcomes = self.run_cases([{"op": op, "inputs": [x], "attrs": attrs} for op, attrs, _ in rows])
        for outcome, (_, _, word) in zip(outcomes, rows):
            self.assert_refused(outcome, "invalid", word)


def pad(x, pairs, mode, **options):
    widths = np.maximum(pairs, 0)
    if mode == "circular":  # NumPy 1.24 wraps a wide margin wrongly.
        y = x[np.ix_(*[np.arange(-before, n + after) % n for (before, after), n in zip(widths, x.shape)])]
    else:
        y = np.pad(x, widths, mode, **options)
    return y[tuple(slice(max(-before, 0), n - max(-after, 0)) for (before, after), n in zip(pairs, y.shape))]


class Padding(Family):
    PAIRS = [[[1, 2], [3, 0]], [[-2, 2], [3, -1]], [[7, 0], [1, 11]], [[0, 0], [-6, 3]]]

    def test_forward(self):
        def rows():
            x = edged(3, 5)
            for pairs, mode in itertools.product(self.PAIRS, MODES):
                attrs = {"paddings": np.transpose(pairs).ravel().tolist(), "mode": mode, "paddings_contiguous": False}
                yield "PadV3", [x], attrs, pad(x, pairs, mode)
            for mode in "reflect", "symmetric":
                yield "MirrorPad", [x], {"paddings": [1, 2, 3, 0], "mode": mode.upper()}, pad(x, self.PAIRS[0], mode)
            for x in x, drawn(0, 2, dtype="int8"), x > 0:
                attrs, value = {"paddings": [1, 2, 3, 0]}, np.array([100], "int32")
                yield "Pad", [x], attrs, pad(x, self.PAIRS[0], "constant")
                yield ("PadV2", {"x": x, "constant_values": value}, attrs,
                       pad(x, self.PAIRS[0], "constant", constant_values=100))
        self.agree(rows())

    def test_gradient_is_the_difference_of_the_forward(self):
        def rows():
            for pairs, mode in itertools.product(self.PAIRS, MODES):
                steps = [pad(step, pairs, mode) for step in np.eye(15).reshape(15, 3, 5)]
                x = drawn(*steps[0].shape)
                y = np.array([(step * x).sum() for step in steps], "float32").reshape(3, 5)
                yield "PadV3Grad", [x], {"paddings": sum(pairs, []), "mode": mode}, y
        self.agree(rows(), 1e-4)


class Diagonals(Family):
    def test_all(self):
        def rows():
            for (m, n), (low, high) in itertools.product([(4, 7), (6, 4)], [(0, 0), (2, 2), (-2, 1), (-3, -1), (1, 3)]):
                x, band = edged(2, m, n), drawn(2, high - low + 1, min(m + min(high, 0), n - max(low, 0)))
                y = x.copy()
                for i, j in np.ndindex(m, n):
                    if low <= j - i <= high:
                        y[:, i, j] = band[:, high - (j - i), min(i, j)]
                yield "MatrixSetDiagV2", [x, band[:, 0] if low == high else band], {"k": sorted({low, high})}, y
                if low == high == 0:
                    yield "MatrixSetDiag", [x, band[:, 0]], {}, y
            yield "MatrixSetDiag", [drawn(2, 0, 3), drawn(2, 0)], {}, drawn(2, 0, 3)
            for x in edged(3, 5), drawn(4, 2, dtype="int16"), drawn(0, 3):
                for k in -2, 0, 1:
                    yield "DiagFlat", [x], {"diagonal": k}, np.diagflat(x, k)
                    yield "DiagV2", [x], {"diagonal": k}, np.diag(x, k)
                for k in -5 * 10**9, -1, 2, 3402823500:
                    yield "Tril", [x], {"diagonal": k}, np.tril(x, np.clip(k, -9, 9))
                    yield "Triu", [x], {"diagonal": k}, np.triu(x, np.clip(k, -9, 9))
                yield "Diag", [x], {}, np.diagflat(x).reshape(x.shape * 2)
                square = drawn(*x.shape * 2)
                yield "DiagPart", [square], {}, np.einsum("ijij->ij", square)
        self.agree(rows())


class Packing(Family):
    def test_all(self):
        def rows():
            for shapes, tail in ([(2, 3), (), (4,)], (5,)), ([(40,)], ()), ([(0,)], (2,)):
                indices = [np.asarray(RANDOM.integers(0, 12, shape), "int32") for shape in shapes]
                parts = [edged(*shape, *tail) for shape in shapes]
                y = np.zeros((max(index.max(initial=-1) for index in indices) + 1, *tail), "float32")
                for index, part in zip(indices, parts):
                    for place in np.ndindex(index.shape):
                        y[index[place]] = part[place]
                yield "DynamicStitch", {"indices": indices, "x": parts}, {"N": len(parts)}, y
            values, weights = RANDOM.integers(0, 7, (2, 7)), drawn(2, 7).round()
            for splits, given, binary in itertools.product([[0, 0, 6, 6, 9, 14, 14], [0, 9, 6, 14], [0, 13]],
                                                           [weights, drawn(0)], [False, True]):
                y = np.zeros((len(splits) - 1, 5), "float32")
                for row in range(len(y) if splits == sorted(splits) and splits[-1] == 14 else 0):
                    part = slice(splits[row], splits[row + 1])
                    terms = given.flat[part] if given.size and not binary else None
                    y[row] = np.bincount(values.flat[part], terms, 7)[:5]
                yield ("RaggedBinCount", {"splits": np.array(splits), "values": values, "weights": given},
                       {"size": 5, "binary_output": binary}, np.minimum(y, 1) if binary else y)
            for count, size in (48, 2), (21, 3), (0, 1):
                x = np.nan_to_num(edged(count, dtype="float16"))
                bits = np.concatenate([x < 0, np.ones(-count % 8, bool)])
                yield "SignBitsPack", [x], {"size": size}, np.packbits(bits).reshape(size, len(bits) // 8 // size)
            x, mask = edged(3, 7), drawn(7) > 0
            yield "MaskedSelectV3", [x, mask], {}, x[:, mask].ravel()
            for x in np.repeat(edged(3, 7), 2, 1), drawn(0, 2), drawn():
                y = np.array([i > 0 and x.flat[i] != x.flat[i - 1] for i in range(x.size)], "int32").reshape(x.shape)
                yield "AdjacentDifference", [x], {}, y
                yield "AdjacentDifference", [x], {"y_dtype": 9}, y.astype("int64")
        self.agree(rows())


class Distances(Family):
    def test_all(self):
        def rows():
            a, b = edged(7), edged(13)
            yield "Ger", [a, b], {}, np.outer(a, b)
            for count, dtype, result in (37, "float32", "float32"), (0, "float16", "float16"), (37, "int8", "int32"):
                a, b = drawn(count, dtype=dtype), drawn(count, dtype=dtype)
                yield "Dot", [a, b], {}, np.array([a.astype(float) @ b.astype(float)]).astype(result)
            for p, width in itertools.product([0, 0.5, 1, 2, 3, np.inf], [9, 0]):
                a, b = (drawn(2, 5, width) / 30).round(), (drawn(1, 7, width) / 30).round()
                gaps = np.abs(a[:, :, None].astype(float) - b[:, None])
                y = np.linalg.norm(gaps, p, 3) if width else np.zeros((2, 5, 7))
                yield "Cdist", [a, b], {"p": p}, y.astype("float32")
        with np.errstate(invalid="ignore"):
            self.agree(rows(), 1e-5)


def philox(seed, low, high):
    """The four words, on a last axis, for counters with these halves."""
    low, high = np.broadcast_arrays(np.asarray(low, np.uint64), np.asarray(high, np.uint64))
    size = np.uint64(2**32)
    words, key = [low % size, low // size, high % size, high // size], [seed % 2**32, seed // 2**32 % 2**32]
    for _ in range(10):
        top0, end0 = np.divmod(words[0] * np.uint64(0xD2511F53), size)
        top1, end1 = np.divmod(words[2] * np.uint64(0xCD9E8D57), size)
        words = [top1 ^ words[1] ^ np.uint64(key[0]), end1, top0 ^ words[3] ^ np.uint64(key[1]), end0]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return np.stack(words, -1)


def chances(words):
    return ((words + 0.5) / 2**32).astype("float32")


def bit_mask(bits):
    return np.packbits(np.pad(bits, (0, -len(bits) % 128)), bitorder="little")


def dropped(x, bits, keep):
    kept = np.where(bits[:x.size].reshape(x.shape) | (keep == 1), x.astype(float) / (keep or 1), 0)
    return (kept if keep else np.zeros_like(x)).astype(x.dtype)


class Dropout(Family):
    def test_the_oracle_gives_the_published_answers(self):
        self.assertEqual(philox(0, 0, 0).tolist(), [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
        self.assertEqual(philox(-1, 2**64 - 1, 2**64 - 1).tolist(), [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD])
        self.assertEqual(philox(0x299F31D0A4093822, 0x85A308D3243F6A88, 0x0370734413198A2E).tolist(),
                         [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1])

    def test_given_masks(self):
        def rows():
            for x, keep in itertools.product([edged(7, 23), drawn(5, dtype="float16"), drawn(0)], [0, 0.625, 1]):
                bits = drawn(256) > 0
                y = dropped(x, bits, keep)
                yield "DropOutDoMask", [x, bit_mask(bits), np.array([keep], x.dtype)], {}, y
                yield "DropOutDoMaskV3D", [x, bits * np.uint8(2)], {"keep_prob": keep}, y
        self.agree(rows(), 1e-6)

    def test_drawn_masks(self):
        def rows():
            for count, seed, low, high in (256, 321, 4, 9), (131, -7, -3, 2**32 - 1), (0, 1, 0, 0):
                counters = [low % 2**64 + (high << 64) + i for i in range(-(-count // 128) * 32)]
                words = philox(seed, [c % 2**64 for c in counters], [c >> 64 for c in counters])
                yield ("StatelessDropOutGenMask", {"prob": np.array(0.7, "float16")},
                       {"shape": [1, count], "seed": seed, "seed1": 5, "offset": [low, high]},
                       bit_mask(chances(words).ravel() < np.float16(0.7)))
            for n, v, p in [(384, 4, 0.25), (384, 8, 0.5), (301, 1, 0), (6, 2, 1), (0, 4, 0.5), (160001, 1, 0.25),
                            (320002, 2, 0.25)]:
                x, i = drawn(n, dtype="float16" if v == 8 else "float32"), np.arange(n)
                r, thread = np.divmod(i // v, 256 * min(624, -(-n // 256)))
                step, word = (r // 4, r % 4) if v == 1 else (2 * r + i % 8 // 4, i % 4) if v == 8 else (r, i % v)
                bits = chances(philox(2**40 + 41, 2 + step, thread)[i, word]) <= 1 - p
                yield ("DropOutV3", {"x": x, "p": np.array(p, "float32")}, {"seed": 2**40 + 41, "offset": [3, 9]},
                       dropped(x, bits, 1 - p), bit_mask(bits))
        self.agree(rows(), 1e-6)
