"""The inputs of CANN Bench's cases: its distributions, and the valid data that some operators need."""

import numpy as np

from cann_bench_support import BenchmarkTest, entry


class DataTest(BenchmarkTest):
    def draw(self, entries, *options):
        return [self.inputs_of(outcome)
                for outcome in self.run_file(self.write_task("task", entries), "--bundle", *options)]

    def assert_uniform(self, values, low, high, bins=8):
        counts, _ = np.histogram(values.astype(np.float64), bins, (low, high))
        self.assertEqual(counts.sum(), values.size)
        np.testing.assert_allclose(counts, values.size / bins, atol=5 * np.sqrt(values.size / bins))


class Distributions(DataTest):
    def draw_one(self, *rows, count=140001, options=()):
        entries = [entry("Cast", [[count]], [dtype], ends, {"dst_type": "float32"}) for dtype, ends in rows]
        return [inputs["x"] for inputs in self.draw(entries, *options)]

    def test_floats_are_uniform_between_bounds_clipped_to_the_dtype(self):
        plain, clipped, unset = self.draw_one(("float32", [-3, 5]), ("float16", [-1e9, 1e9]), ("float32", None))
        self.assert_uniform(plain, -3, 5)
        self.assert_uniform(clipped, -65504, 65504)
        self.assert_uniform(unset, 0, 1)

    def test_integers_include_both_ends(self):
        rows = [("int32", [-2, 2]), ("int8", [-1000, 1000]), ("int64", None), ("bool", [0, 1]),
                ("uint8", ["-inf", "inf"])]
        for x, (low, high) in zip(self.draw_one(*rows), [(-2, 2), (-128, 127), (0, 100), (0, 1), (0, 255)]):
            self.assert_uniform(x, low - 0.5, high + 0.5, high - low + 1)

    def test_equal_bounds_are_a_constant(self):
        tenth, seven = self.draw_one(("float16", [0.1, 0.1]), ("int16", [7, 7]), count=3000)
        self.assertEqual((set(tenth), set(seven)), ({np.float16(0.1)}, {7}))

    def test_an_infinite_bound_makes_a_twentieth_at_each_end_infinite(self):
        for count, each in ((140001, 7000), (19, 1)):
            x, = self.draw_one(("float32", [0.1, "inf"]), count=count)
            self.assertTrue(np.isneginf(x[:each]).all() and np.isposinf(x[-each:]).all())
            self.assert_uniform(x[each:-each], -1, 1)

    def test_nan_bounds_make_half_nan(self):
        x, = self.draw_one(("float32", ["nan", "nan"]))
        self.assert_uniform(np.isnan(x), 0, 1, 2)
        self.assert_uniform(np.isnan(x[1:]) == np.isnan(x[:-1]), 0, 1, 2)
        self.assert_uniform(x[~np.isnan(x)], -1, 1)

    def test_the_data_depends_on_the_case_id_and_the_seed_alone(self):
        rows = [("float32", ["nan", "nan"])] * 2
        first, second = (x.tobytes() for x in self.draw_one(*rows))
        self.assertNotEqual(first, second)
        self.assertEqual(self.draw_one(*rows, options=["--threads", "1", "--isa", "baseline"])[0].tobytes(), first)
        self.assertNotEqual(self.draw_one(*rows, options=["--seed", "9"])[0].tobytes(), first)


class ValidData(DataTest):
    def samples(self, task):
        return [(self.inputs_of(outcome), outcome.entry["attrs"]) for outcome in self.run_tasks([task], "--bundle")]

    def assert_distinct(self, indices, axis, count):
        self.assertTrue(0 <= indices.min() and indices.max() < count)
        self.assertTrue((np.diff(np.sort(indices, axis), axis=axis) > 0).all())

    def test_rotary_tables_are_those_of_uniform_angles_unless_constant_or_not_finite(self):
        shapes = [[1, 300, 1, 64]] * 2 + [[300, 32]] * 2
        turned, zeros, infinite = self.draw([entry("ApplyRotaryPosEmb", shapes, ["float32"], value_range)
                                             for value_range in ([-5, 5], [0, 0], [[0, 1]] * 3 + [["-inf", "inf"]])])
        np.testing.assert_allclose(np.hypot(turned["cos"], turned["sin"]), 1, rtol=2e-7)
        self.assert_uniform(np.arctan2(turned["sin"], turned["cos"]), -np.pi, np.pi, 16)
        self.assertFalse(zeros["cos"].any() or zeros["sin"].any())
        self.assertTrue(np.isinf(infinite["sin"]).any() and (infinite["cos"] >= 0).all())

    def test_mla_prologs_tables_repeat_in_both_halves(self):
        *turned, (zeros, _) = self.samples("mla_prolog")
        for inputs, _ in turned:
            np.testing.assert_allclose(np.hypot(inputs["rope_cos"], inputs["rope_sin"]), 1, rtol=2 ** -8)
            for name in ("rope_cos", "rope_sin"):
                np.testing.assert_array_equal(*np.split(inputs[name], 2, -1))
        self.assertFalse(zeros["rope_cos"].any())

    def test_scatter_overwrites_each_place_once_and_reduces_with_repeats(self):
        def scatter(data, indices, **attrs):
            return entry("Scatter", [data, indices, indices], ["float16", "int32", "float16"], [0, 2], attrs)

        middle, long, short, added = self.draw([
            scatter([40, 50, 60], [40, 30, 60], dim=1, reduce=None),
            scatter([150001], [150001], dim=0, reduce="update"),
            scatter([9000, 3], [9000, 2], dim=-1), scatter([50], [50], dim=0, reduce="add")])
        self.assert_distinct(middle["indices"], 1, 50)
        self.assert_uniform(middle["indices"][:, 0], -0.5, 49.5, 50)
        self.assert_uniform((middle["indices"][:, 1] - middle["indices"][:, 0]) % 50, 0.5, 49.5, 49)
        self.assert_distinct(long["indices"], 0, 150001)
        self.assert_uniform(np.diff(long["indices"]) % 150001, 0, 150001, 32)
        self.assert_distinct(short["indices"], 1, 3)
        self.assert_uniform(short["indices"][:, 0], -0.5, 2.5, 3)
        self.assertEqual(set(added["indices"]), {0, 1, 2})

    def test_finalize_routing_reads_distinct_rows_and_keeps_those_dropped(self):
        for inputs, attrs in self.samples("moe_finalize_routing"):
            places, rows = inputs["expanded_src_to_dst_row"], inputs["expanded_permuted_rows"]
            self.assert_distinct(places[places != -1], 0, rows.size // rows.shape[-1])
            self.assertEqual((places == -1).any(), attrs["drop_pad_mode"] % 2 == 1)

    def test_re_routing_shares_out_the_tokens(self):
        inputs, _ = self.samples("moe_re_routing")[1]
        self.assertEqual(inputs["expert_token_num_per_rank"].ravel().tolist(), [5] * 9 + [8])

    def test_nms_has_ordered_corners_and_no_tie(self):
        samples = [inputs for inputs, _ in self.samples("nms")]
        for inputs in samples:
            low, high = np.split(inputs["boxes"], 2, 1)
            self.assertTrue(((low <= high) | (np.isnan(low) & np.isnan(high))).all())
            self.assertEqual(len(set(inputs["scores"])), len(low))
        self.assertLess(samples[0]["scores"].max(), 1)
        np.testing.assert_array_equal(np.sort(samples[4]["scores"]), np.float32(np.arange(1, 34) / 33))
        self.assertFalse((np.diff(samples[4]["scores"]) > 0).all())

    def test_regions_lie_in_the_images(self):
        inputs, = self.draw([entry("ROIAlign", [[3, 1, 11, 21], [2000, 5]], ["float32"], [-1, 1],
                                   {"outputHeight": 1, "outputWidth": 1, "spatial_scale": 0.25, "sampling_ratio": 1})])
        image, x0, y0, x1, y1 = inputs["boxes"].T
        self.assertEqual(set(image), {0, 1, 2})
        for start, end, reach in ((x0, x1, 80), (y0, y1, 40)):
            self.assert_uniform(start, 0, reach / 2)
            self.assert_uniform(end - start, reach / 10 - 1e-4, reach / 2 + 1e-4)

    def test_sparse_attention_lists_distinct_keys_whose_starts_are_the_values(self):
        shapes = [[1, 2, 1, 72], [1, 2000, 1, 72], [1, 2000, 1, 40], [1, 2, 1, 9]]
        dtypes = ["float16"] * 3 + ["int32"]
        long, = self.draw([entry("SparseFlashAttention", shapes, dtypes, [-2, 2], {"scaleValue": 1})])
        for inputs, attrs in [(long, {"inputLayout": "BSND"}), *self.samples("sparse_flash_attention")]:
            key, value, indices = inputs["key"], inputs["value"], inputs["sparseIndices"]
            count = key.shape[1 if attrs["inputLayout"] == "BSND" else 2]
            self.assert_distinct(indices, -1, count)
            self.assertGreater(indices.max(), count / 2)
            np.testing.assert_array_equal(value, key[..., :value.shape[-1]])

    def test_an_ordinary_case_gets_it_unless_it_says_how_to_draw(self):
        cases = [{"op": "bench.Scatter", "shape": [200], "attrs": {"dim": 0},
                  "inputs": {"indices": {"dtype": "int64", **data}}}
                 for data in ({}, {"fill": "uniform"}, {"range": [5, 9]})]
        valid, plain, ranged = (self.inputs_of(outcome)["indices"] for outcome in self.run_cases(cases, "--bundle"))
        self.assert_distinct(valid, 0, 200)
        self.assertLessEqual(plain.max(), 100)
        self.assertEqual(set(ranged), set(range(5, 10)))

    def test_so_does_every_case_of_a_drafted_suite(self):
        self.opsrun("cases", "bench.Scatter", "data=3,30", "indices=3,12:int32", "updates=3,12", "dim=1",
                    "reduce=update", "-o", "suite.yaml")
        outcomes = self.run_file("suite.yaml", "--bundle", "--set", "T=float16")
        drawn = [inputs for inputs in map(self.inputs_of, outcomes) if inputs["indices"].size]
        self.assertGreater(len(drawn), 20)
        for inputs in drawn:
            self.assert_distinct(inputs["indices"], 1, inputs["data"].shape[1])

    def test_a_golden_gets_the_same_as_the_built_in(self):
        entries = [entry("NMS", [[20, 4], [20]], ["float32"], [[-5, 5], [0, 0]], {"iou_threshold": 0.5})]
        own, = self.draw(entries)
        self.write_task("task", entries, "def task(b, s, iou_threshold):\n    return b[:, 0] * s\n")
        golden, = self.draw(entries, "--golden", "golden.py")
        np.testing.assert_array_equal(golden["b"], own["boxes"])
        np.testing.assert_array_equal(golden["s"], own["scores"])
