"""The built-in operators that order, index and route: their results against NumPy, and the judge's view of ties."""

import json

import numpy as np

import support


class OperatorTest(support.CaseTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(18)

    def assert_outputs(self, pairs):
        """Each is a case and its outputs, which small whole numbers make exact."""
        for solution in ([], ["--solution", "naive"]):
            for (case, expected), outputs in zip(pairs, self.outputs_of([case for case, _ in pairs], *solution)):
                with self.subTest(op=case["op"], attrs=case.get("attrs"), solution=solution):
                    self.assertEqual(len(outputs), len(expected))
                    for got, wanted in zip(outputs.values(), expected):
                        self.assertEqual(got.shape, np.shape(wanted))
                        np.testing.assert_array_equal(got, wanted)

    def assert_verdicts(self, case, right, wrong):
        """Each dump gives the outputs by name."""
        dumps = right + wrong
        path = self.write_cases([{"name": f"c{i}", **case} for i in range(len(dumps))])
        for i, dump in enumerate(dumps):
            (self.folder / "dump" / f"c{i}").mkdir(parents=True, exist_ok=True)
            for name, values in dump.items():
                np.save(self.folder / "dump" / f"c{i}" / f"{name}.npy", values)
        entries = json.loads(self.opsrun("check", path, "--got", "dump", "--json").stdout)["cases"]
        self.assertEqual([entry["status"] for entry in entries], ["ok"] * len(right) + ["failed"] * len(wrong),
                         [entry["error"] for entry in entries])

    def draw(self, shape, dtype="f4", most=9):
        return self.random.integers(-most, most + 1, shape).astype(dtype)


class ResultTest(OperatorTest):
    def test_orders(self):
        pairs = []
        for shape, dim, dtype in [((70, 37), 0, "f2"), ((3, 300, 20), 1, "i8"),
                                  ((5, 200), -1, "f4"), ((90000,), 0, "f4")]:
            x = self.draw(shape, dtype, 999)
            rising, falling = np.argsort(x, dim, kind="stable"), np.argsort(-x, dim, kind="stable")
            pairs.append(({"op": "Sort", "inputs": [x], "attrs": {"dim": dim, "stable": True}},
                          [np.sort(x, dim), rising]))
            pairs.append(({"op": "ArgMax", "inputs": [x], "attrs": {"dim": dim}}, [x.argmax(dim)]))
            for k, largest in [(1, True), (1, False), (7, True), (60, False)]:
                first = np.take(falling if largest else rising, range(k), dim)
                pairs.append(({"op": "TopK", "inputs": [x], "attrs": {"k": k, "dim": dim, "largest": largest}},
                              [np.take_along_axis(x, first, dim), first]))
        self.assert_outputs(pairs)

    def test_running_sums(self):
        pairs = []
        for shape, axis, dtype in [((3, 100), 1, "f4"), ((40, 9), 0, "i4"), ((1,), 0, "f2"), ((2, 0), 1, "f4")]:
            x = self.draw(shape, dtype)
            for reverse in (False, True):
                sums = np.flip(np.flip(x, axis).cumsum(axis), axis) if reverse else x.cumsum(axis)
                pairs += [({"op": "Cumsum", "inputs": [x],
                            "attrs": {"axis": axis, "exclusive": exclusive, "reverse": reverse}},
                           [sums - x if exclusive else sums]) for exclusive in (False, True)]
        self.assert_outputs(pairs)

    def test_a_running_minimum_gives_the_last_of_equals_and_the_latest_nan(self):
        x = np.array([3, 1, 2, 1, -np.inf, np.nan, 0, np.nan], "f4")
        self.assert_outputs([({"op": "Cummin", "inputs": [x], "attrs": {"dim": 0}},
                              [[3, 1, 1, 1, -np.inf, np.nan, np.nan, np.nan], [0, 1, 1, 3, 4, 5, 5, 7]])])

    def test_gathers_and_scatters_of_a_table_larger_than_the_cache(self):
        table, updates = self.draw((700, 450), "f2"), self.draw((150, 410), "f2")
        index = self.random.integers(0, 700, updates.shape).astype("i4")
        added, summed = table.copy(), np.zeros((5, 450))
        np.add.at(added, (index, np.arange(410)), updates)
        ids = self.random.integers(0, 4, 700).astype("i4")
        np.add.at(summed, ids, table)
        self.assert_outputs([
            ({"op": "Gather", "inputs": [table, index]}, [table[index, np.arange(410)]]),
            ({"op": "Scatter", "inputs": [table, index, updates], "attrs": {"dim": 0, "reduce": "add"}}, [added]),
            ({"op": "UnsortedSegmentSum", "inputs": [table, ids], "attrs": {"num_segments": 5}}, [summed])])

    def test_a_new_axis_beats_an_ellipsis_in_the_benchmarks_slice(self):
        x = self.draw((4, 5))
        attrs = {"begin": [0, 1], "end": [0, -1], "strides": [1, 1], "ellipsis_mask": 1, "new_axis_mask": 1}
        self.assert_outputs([({"op": "bench.StridedSlice", "inputs": [x], "attrs": attrs}, [x[None, 1:-1]])])

    def test_rerouting_of_uneven_and_empty_blocks(self):
        counts = np.array([[0, 2, 1], [3, 0, 0], [1, 2, 0]], "i4")
        sources = [3, 4, 5, 6, 0, 1, 7, 8, 2]
        tokens, scales = self.draw((9, 4), "i1"), self.draw(9)
        self.assert_outputs([({"op": "MoeReRouting", "inputs": [tokens, counts, scales]},
                              [tokens[sources], scales[sources], sources, [4, 4, 1]])])

    def test_rerouting_refuses_counts_that_do_not_share_out_the_tokens(self):
        for counts in ([[2, 1]], [[2, 3]], [[5, -1]], [[-1, 5]]):
            case = {"op": "MoeReRouting", "inputs": [self.draw((4, 2), "f2"), np.array(counts, "i4")]}
            self.assertEqual(self.run_case(case).status, "invalid", counts)


class TieTest(OperatorTest):
    def test_any_maximum(self):
        case = {"op": "ArgMax", "inputs": [np.array([[5, 1, 5, 4]], "f2")], "attrs": {"dim": 1}}
        right, wrong = [[{"indices": np.array([i])} for i in places] for places in ([0, 2], [1, 3, 4, -2])]
        self.assert_verdicts(case, right, wrong)

    def test_any_equal_minimum_so_far(self):
        x = np.array([2, 5, 2, 1, 7, 1, np.nan, 0, np.nan], "f4")
        right, wrong = [[{"values": np.minimum.accumulate(x), "indices": np.array(i)} for i in lines] for lines in (
            [[0, 0, 2, 3, 3, 5, 6, 6, 8], [0, 0, 0, 3, 3, 3, 6, 6, 6]],
            [[0, 0, 1, 3, 3, 5, 6, 6, 8], [0, 2, 2, 3, 3, 5, 6, 6, 8], [0, 0, 2, 3, 3, 4, 6, 6, 8],
             [0, 0, 2, 3, 3, 5, 6, 6, 7], [-9, 0, 2, 3, 3, 5, 6, 6, 8], [0, 0, 2, 2, 3, 5, 6, 6, 8]])]
        self.assert_verdicts({"op": "Cummin", "inputs": [x], "attrs": {"dim": 0}}, right, wrong)

    def test_any_order_of_equals_but_no_repeat(self):
        x = np.array([2, 7, 2, 0, 2], "i4")
        right, wrong = [[{"y": np.array([7, 2, 2], "i4"), "idx": np.array(i)} for i in lines]
                        for lines in ([[1, 0, 2], [1, 4, 0]], [[1, 0, 0], [1, 4, 4], [1, 0, 3]])]
        self.assert_verdicts({"op": "TopK", "inputs": [x], "attrs": {"k": 3, "dim": 0}}, right, wrong)

    def test_only_a_stable_sort_is_held_to_one_order(self):
        first, second = [{"y": np.array([1, 3, 3], "f4"), "indices": np.array(i)} for i in ([1, 0, 2], [1, 2, 0])]
        case = {"op": "Sort", "inputs": [np.array([3, 1, 3], "f4")]}
        self.assert_verdicts(case, [first, second], [])
        self.assert_verdicts({**case, "attrs": {"stable": True}}, [first], [second])

    def test_gating_beside_finished_rows(self):
        x = np.array([[1, 0, 1, 1]] * 2, "f4")
        y = np.full((2, 2), np.e / (3 * np.e + 1), "f4")
        right, wrong = [[{"y": y, "expert_idx": np.array(i, "i4"), "row_idx": np.array([[0, 2], [1, 3]], "i4")}
                         for i in rows] for rows in (
            [[[0, 2], [4, 4]], [[3, 0], [4, 4]]],
            [[[2, 2], [4, 4]], [[0, 1], [4, 4]], [[0, 2], [0, 2]], [[0, 2], [4, 5]], [[0, 2], [6, 2]]])]
        case = {"op": "MoeGatingTopKSoftmax", "inputs": [x, np.array([False, True])], "attrs": {"k": 2}}
        self.assert_verdicts(case, right, wrong)

    def test_routed_terms_may_be_added_onto_the_skip(self):
        rows, skip, scales = [self.random.uniform(0, most, shape).astype("f4")
                              for most, shape in [(1, (16 * 20, 90)), (1000, (20, 90)), (1, (20, 16))]]
        sums = np.cumsum([skip, *(rows.reshape(16, 20, 90) * scales.T[..., None])], 0)
        case = {"op": "MoeFinalizeRouting", "inputs": [rows, np.arange(320, dtype="i4"), skip, None, None, scales]}
        self.assert_verdicts(case, [{"out": sums[-1]}], [{"out": sums[-2]}])

    def test_a_scatter_may_add_in_16_bits_and_a_segment_sum_may_not(self):
        terms, ids = self.random.uniform(0, 1, (400, 30)).astype("f2"), np.zeros(400, "i4")
        wide, narrow = [{"y": terms.cumsum(0, dtype)[-1:].astype("f2")} for dtype in ("f4", "f2")]
        short = {"y": terms[:360].sum(0, "f4", keepdims=True).astype("f2")}
        self.assert_verdicts({"op": "Scatter", "inputs": [np.zeros((1, 30), "f2"), np.zeros(terms.shape, "i4"), terms],
                              "attrs": {"dim": 0, "reduce": "add"}}, [wide, narrow], [short])
        self.assert_verdicts({"op": "UnsortedSegmentSum", "inputs": [terms, ids], "attrs": {"num_segments": 1}},
                             [wide], [narrow, short])
