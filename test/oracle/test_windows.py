"""The operators over sliding windows, against NumPy. Small whole numbers make every sum exact, in any order."""

import itertools

import numpy as np

from support import CaseTest, as_view


def taps(x, sizes, strides, pads, dilations, filler=0.0):
    """For each place in the window, what it meets in every window over the last axes."""
    x = np.pad(x.astype(np.float64), [(0, 0)] * (x.ndim - len(sizes)) + list(zip(pads[::2], pads[1::2])),
               constant_values=filler)
    for place in np.ndindex(*sizes):
        yield place, x[(..., *[slice(k * d, n - (size - 1 - k) * d, s) for k, d, n, size, s
                               in zip(place, dilations, x.shape[-len(sizes):], sizes, strides)])]


class WindowsTest(CaseTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(53)
        self.cases, self.expected = [], []

    def draw(self, *shape, dtype=np.float32):
        return self.random.integers(-2, 3, shape).astype(dtype)

    def add(self, op, inputs, attrs, expected):
        self.cases.append({"name": f"case{len(self.cases)}", "op": op, "inputs": inputs, "attrs": attrs})
        self.expected.append(expected)

    def assert_exact(self):
        for options in ((), ("--isa", "baseline", "--threads", "3")):
            for case, outputs, expected in zip(self.cases, self.outputs_of(self.cases, *options), self.expected):
                with self.subTest(case=case["name"], attrs=case["attrs"], options=options):
                    np.testing.assert_array_equal(outputs["y"], expected.astype(outputs["y"].dtype))

    def steps(self, count):
        """Strides, pads and dilations."""
        return [self.random.integers(low, 4, size).tolist() for low, size in ((1, count), (0, 2 * count), (1, count))]

    def test_convolutions_whose_boxes_are_cut_short_on_every_side(self):
        shapes = [((3, 67, 25, 41), 70, 3), ((1, 3, 9, 1301), 17, 2), ((2, 530, 9, 9), 33, 3), ((5, 4, 13, 15), 1, 5),
                  ((1, 2, 40, 37), 1, 3), ((1, 5, 20, 20), 2, 4), ((7, 9, 8, 8), 130, 1), ((0, 3, 9, 9), 8, 3)]
        for (shape, filters, size), dtype in zip(shapes, itertools.cycle([np.float32, np.float16])):
            x, w, b = (self.draw(*each, dtype=dtype) for each in (shape, (filters, shape[1], size, size), (filters,)))
            for strides, pads, dilations in (self.steps(2), ([1, 1], [0] * 4, [1, 1])):
                y = sum(np.einsum("nchw,oc->nohw", part, w[(..., *place)], optimize=True)
                        for place, part in taps(x, (size, size), strides, pads, dilations))
                self.add("Conv2D", [x, w, b], {"strides": strides, "pads": pads, "dilations": dilations},
                         y + b[:, None, None])
        self.assert_exact()

    def test_depthwise_convolutions_multiply_their_padding(self):
        for shape in ((2, 37, 61, 67), (9, 2, 15, 13), (1, 3, 17, 19), (1, 16, 9, 2500)):
            x, w, b = self.draw(*shape), self.draw(shape[1], 3, 2), self.draw(shape[1])
            w[1, 0, 0] = np.inf
            strides, pads, dilations = self.steps(2)
            with np.errstate(invalid="ignore"):
                y = sum(part * w[(..., *place)][:, None, None]
                        for place, part in taps(x, (3, 2), strides, [2, 2, pads[0], pads[0]], dilations))
            for given in (x, as_view(self.random, x)):
                self.add("DepthwiseConv2D", [given, w, b],
                         {"kernelSize": [3, 2], "stride": strides, "padding": [2, pads[0]], "dilation": dilations,
                          "groups": shape[1]}, y + b[:, None, None])
        self.assert_exact()

    def test_filter_gradients_whose_sums_go_in_parts_and_runs(self):
        for shape, filters, groups in (((3, 2, 21, 40, 45), 5, 1), ((2, 50, 7, 9, 11), 66, 2),
                                       ((2, 18, 9, 20, 31), 18, 18), ((2, 8, 7, 8, 9), 16, 8)):
            x, size = self.draw(*shape), [filters, shape[1] // groups, 2, 3, 3]
            for strides, pads, dilations in (self.steps(3), ([1] * 3, [1] * 6, [1] * 3)):
                parts = [part.reshape(shape[0], groups, size[1], -1)
                         for _, part in taps(x, size[2:], strides, pads, dilations)]
                grad = self.draw(shape[0], filters, *next(taps(x, size[2:], strides, pads, dilations))[1].shape[2:])
                rows = grad.reshape(shape[0], groups, filters // groups, -1)
                y = np.stack([(rows @ part.swapaxes(2, 3)).sum(0) for part in parts], -1).reshape(size)
                self.add("Conv3DBackpropFilter", [x, grad], {"strides": strides, "pads": pads, "dilations": dilations,
                                                             "filter_size": size, "groups": groups}, y)
        self.assert_exact()

    def test_dilations_add_their_padding_and_keep_nan(self):
        for shape, stride, rate in (((2, 31, 45, 70), 1, 1), ((1, 20, 700, 5), 2, 3), ((1, 9, 11, 3), 3, 2)):
            x, w = self.draw(*shape, dtype=np.float16), self.draw(3, 2, shape[3], dtype=np.float16)
            x[0, 4, 5, 1], x[0, 3, 3, 1], w[0, 0, 2] = np.nan, np.nan, np.inf
            totals = [max((k - 1) * rate - (n - 1) % stride, 0) for n, k in zip(shape[1:], (3, 2))]
            for mode, pads in (("SAME", [half for total in totals for half in (total // 2, total - total // 2)]),
                               ("VALID", [0] * 4)):
                with np.errstate(invalid="ignore"):
                    y = np.max([part + w[place][:, None, None] for place, part in
                                taps(x.transpose(0, 3, 1, 2), (3, 2), [stride] * 2, pads, [rate] * 2, -np.inf)], 0)
                self.add("Dilation2D", [x, w], {"strides": [1, stride, stride, 1], "rates": [1, rate, rate, 1],
                                                "padding_mode": mode}, y.transpose(0, 2, 3, 1))
        self.assert_exact()

    def test_adaptive_means(self):
        x = self.draw(2, 5, 13, 22, 31)
        for sizes in ((5, 8, 7), (4, 3, 10), (13, 11, 1), (15, 1, 40)):
            y = np.empty(x.shape[:2] + sizes)
            for box in np.ndindex(*sizes):
                bounds = [slice(i * n // o, -(-(i + 1) * n // o)) for i, n, o in zip(box, x.shape[2:], sizes)]
                y[(..., *box)] = x[(..., *bounds)].mean((2, 3, 4), np.float64)
            self.add("AdaptiveAvgPool3D", [x], {"output_size": list(sizes)}, y)
        self.assert_exact()

    def test_errors_name_what_is_at_fault(self):
        x, w, b = ({"shape": shape} for shape in ([1, 3, 4, 4], [2, 3, 3, 3], [2]))
        steps = {"strides": [1, 1], "pads": [0, 0, 0, 0]}
        for inputs, attrs, words in (([x, {"shape": [2, 4, 3, 3]}, b], steps, "filter is [2, 4, 3, 3]"),
                                     ([x, w, {"shape": [3]}], steps, "bias is [3]"),
                                     ([x, w, b], {**steps, "strides": [0, 1]}, "strides is [0, 1]"),
                                     ([x, w, b], {**steps, "dilations": [1, 2]}, "filter has a window that spans 5")):
            self.assert_refused(self.run_case({"op": "Conv2D", "inputs": inputs, "attrs": attrs}), "invalid", words)
