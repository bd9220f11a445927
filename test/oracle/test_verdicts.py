"""`ok` means that a result was judged and is right: what is accepted beside the golden, and what is only counted."""

import numpy as np

import support

MAX = float(np.finfo("f4").max)


def values(numbers, dtype="float32"):
    return {"value": numbers, "dtype": dtype}


class VerdictTest(support.CaseTest):
    def golden(self, case):
        return self.outputs_of([case], "--solution", "reference")[0]

    def judged(self, case, dump, *options):
        """The entry of `check --got`, where the first output is `dump` and any others are right."""
        outputs = self.golden(case)
        folder = self.folder / "dump"
        folder.mkdir(exist_ok=True)
        for number, (name, right) in enumerate(outputs.items()):
            result = np.broadcast_to(dump, right.shape).astype(right.dtype) if number == 0 else right
            np.save(folder / f"{name}.npy", result)
        return self.run_case(case, "--got", "dump", *options, command="check").entry

    def assert_dumps(self, case, passing, failing):
        for dumps, status in ((passing, "ok"), (failing, "failed")):
            for dump in dumps:
                entry = self.judged(case, dump)
                self.assertEqual(entry["status"], status, f"{dump}: {entry['error']}")

    def counts(self, case, dump):
        entry = self.judged(case, dump)
        comparison = entry["outputs"][0]["comparison"]
        return entry["status"], comparison["excused"], comparison["unjudged"]


class OverflowTest(VerdictTest):
    def test_a_long_product_is_judged(self):
        x = np.random.default_rng(0).uniform(0.9, 1.1, (4, 4096)).astype("f4")
        right = x.prod(1, "f8")
        self.assert_dumps({"op": "ReduceProd", "inputs": {"x": x}, "attrs": {"axes": [1]}},
                          [right, x.prod(1), np.cumprod(x, 1)[:, -1]], [12345, np.nan, np.inf, 0, right * 1.01])

    def test_a_log_sum_of_far_apart_values_is_judged(self):
        self.assert_dumps({"op": "ReduceLogSumExp", "inputs": {"x": values([0, 3e6])}, "attrs": {"axes": [0]}},
                          [3e6], [12345, np.nan, np.inf])

    def test_a_deviation_whose_square_would_overflow_is_judged(self):
        self.assert_dumps({"op": "ReduceStdV2", "inputs": [values([3e19, 9e19, 6e19])]}, [3e19],
                          [np.inf, np.nan, -1, 3.1e19])
        self.assert_dumps({"op": "ReduceStdV2", "inputs": [values([0.1] * 7)]}, [0, 1e-8], [np.nan, 1e-2])

    def test_only_the_specials_that_a_sum_can_overflow_to_are_excused(self):
        def sum_of(*terms):
            return {"op": "ReduceSum", "inputs": {"x": values(terms)}, "attrs": {"axes": [0]}}
        self.assert_dumps(sum_of(MAX, MAX, -MAX, 1), [MAX, np.inf], [12345, -np.inf, np.nan])
        self.assert_dumps(sum_of(MAX, 0.25, MAX, -MAX, -MAX), [0.25, 0, np.inf, -np.inf, np.nan], [12345, MAX])
        self.assert_dumps(sum_of(MAX, -MAX, 0.25), [0.25, 0], [12345, np.nan, np.inf])
        self.assert_dumps(sum_of(MAX, MAX, "nan"), [np.nan], [12345, np.inf])
        self.assertEqual([self.counts(sum_of(MAX, MAX, -MAX), dump) for dump in (MAX, np.inf)],
                         [("ok", 0, 0), ("ok", 1, 0)])
        self.assertIn("y: 1 excused and 0 unjudged", self.opsrun("check", "cases.yaml", "--got", "dump").stdout)

    def test_what_follows_an_overflow_is_ruled_alike_whatever_other_rows_hold(self):
        for formula, row in (("x / np.sqrt((x * x).mean(1, keepdims=True))", [1.5e19, 1.5e19, 3e19]),
                             ("x / x.sum(1, keepdims=True)", [MAX, MAX, -MAX])):
            case = {"define": f"import numpy as np\ndef f(x): return {formula}", "op": "f",
                    "inputs": [values([row, [1, 2, 3], [4, 5, 6]])]}
            dump = next(iter(self.golden(case).values())).copy()
            dump[0] = 0
            self.assertEqual(self.counts(case, dump), ("ok", 0, 3))
            dump[1, 0] = np.nan
            self.assertEqual(self.counts(case, dump), ("failed", 0, 3))

    def test_an_infinity_among_positive_terms_excuses_no_nan(self):
        self.assert_dumps({"op": "ReduceSum", "inputs": {"x": values([MAX, MAX, "inf"])}, "attrs": {"axes": [0]}},
                          [np.inf], [np.nan])

    def test_a_mean_is_right_though_its_sum_overflows(self):
        case = {"op": "ReduceMean", "inputs": {"x": values([3e38, 3e38])}, "attrs": {"axes": [0]}}
        self.assertEqual(self.golden(case)["y"], np.float32(3e38))
        self.assert_dumps(case, [3e38, np.inf], [12345, np.nan])

    def test_no_wrong_constant_passes_for_any_element_of_sums_of_edge_data(self):
        for width in (3, 16, 100):
            case = {"op": "ReduceSum", "inputs": {"x": {"shape": [500, width], "fill": "edges"}},
                    "attrs": {"axes": [1]}}
            self.assertEqual(self.judged(case, 12345)["outputs"][0]["comparison"]["mismatches"], 500)

    def test_a_power_of_a_negative_base_is_judged(self):
        for gamma, exponents in ((2, [1, 1.5, 0.3]), (3, [1, 1, 0.3])):
            case = {"op": "ElementwiseBinary", "inputs": [values([-2, -3, -2]), values(exponents)],
                    "attrs": {"opAC": "pow", "gamma": gamma}}
            right = [(-2) ** gamma, -27, np.nan]
            self.assert_dumps(case, [right], [[12345, *right[1:]], [np.nan, *right[1:]], [*right[:2], 12345]])

    def test_a_step_that_cancels_to_zero_is_judged(self):
        for scale, x in ((2, 0.5), (0.1, 10)):
            cases = [{"op": "Exp", "inputs": [values([x])], "attrs": {"scale": scale, "shift": -1},
                      "outputs": {"y": {"expect": [expected]}}} for expected in (1, 12345)]
            self.assertEqual([outcome.status for outcome in self.run_cases(cases)], ["ok", "failed"])

    def test_a_contraction_that_overflows_excuses_no_finite_value(self):
        case = {"op": "Contraction", "inputs": [values([[2e19, 2e19, -2e19]]), values([[1e19], [1e19], [1e19]])],
                "attrs": {"modeA": "ik", "modeB": "kj", "modeD": "ij"}}
        self.assert_dumps(case, [2e38, np.inf], [12345, -np.inf, np.nan])

    def test_what_cannot_be_settled_is_counted_and_fails_if_it_is_most(self):
        def logs(x):
            return {"op": "Log", "inputs": [values(x)], "attrs": {"scale": 0.1, "shift": -1}}
        right = np.log([0.1 * 30 - 1, 0.1 * 40 - 1])
        self.assertEqual(self.counts(logs([10, 30, 40]), [-np.inf, *right]), ("ok", 0, 1))
        self.assertEqual(self.counts(logs([10, 10, 40]), [12345, 12345, right[1]]), ("failed", 0, 2))
        self.assertIn("range: [0.5, 2]", self.judged(logs([10]), 12345)["error"])

    def test_the_finite_part_of_a_complex_infinity_is_judged(self):
        case = {"op": "Add", "inputs": [np.complex64([complex(np.inf, 1)]), np.complex64([1 + 1j])]}
        self.assert_dumps(case, [complex(np.inf, 2)], [complex(np.inf, 12345), 12345, complex(np.nan, 2)])

    def test_the_factors_of_a_matrix_with_a_nan_are_still_judged(self):
        x = np.random.default_rng(0).standard_normal((6, 4)).astype("f4")
        x[2, 3] = np.nan
        case, q = {"op": "Qr", "inputs": [x]}, np.linalg.qr(x)[0]
        self.assert_dumps(case, [q, -q, np.nan], [12345, 0.123])


class NoRightAnswerTest(VerdictTest):
    def assert_either(self, case, ours, chips, wrong, hazard):
        np.testing.assert_array_equal(self.golden(case)["y"], ours)
        self.assert_dumps(case, [ours, chips], wrong)
        self.assertEqual(self.counts(case, chips), ("ok", np.count_nonzero(np.not_equal(ours, chips)), 0))
        for command in ("run", "check", "explain"):
            self.assertEqual(self.run_case(case, command=command).hazards, [hazard])
        self.assertEqual(self.run_case({**case, "outputs": {"y": {"expect": chips}}}).status, "ok")
        self.assertEqual(self.run_case({**case, "outputs": {"y": {"expect": wrong[0]}}}).status, "failed")

    def test_a_cast_out_of_range_may_wrap(self):
        case = {"op": "Cast", "inputs": [values([300, -200.5, 5])], "attrs": {"dst_type": "int8"}}
        self.assert_either(case, [127, -128, 5], [44, 56, 5], [[45, 56, 5], [44, 56, 6]], "out-of-range")
        self.assertEqual(self.run_case({**case, "inputs": [values([127.9, -128.9])]}).hazards, [])

    def test_a_multiple_out_of_range_may_wrap(self):
        case = {"op": "Muls", "inputs": [values([32767, 3], "int16")], "attrs": {"value": 2}}
        self.assert_either(case, [32767, 6], [-2, 6], [[-1, 6]], "out-of-range")

    def test_a_remainder_by_zero_may_have_all_bits_set(self):
        for dtype, all_bits in (("int32", -1), ("int8", -1), ("uint8", 255)):
            case = {"op": "Mod", "inputs": [values([7, 7], dtype), values([0, 4], dtype)]}
            self.assert_either(case, [0, 3], [all_bits, 3], [[7, 3], [0, all_bits]], "zero-divisor")
        self.assertEqual(self.run_case({**case, "inputs": [values([7], "int8"), values([4], "int8")]}).hazards, [])

    def test_the_chips_answer_excuses_no_wrong_expectation(self):
        cases = [{"op": "Cast", "inputs": [values([511])], "attrs": {"dst_type": "uint8"},
                  "outputs": {"y": {"expect": [3]}}},
                 {"op": "Cast", "inputs": [values([300])], "attrs": {"dst_type": "int8"},
                  "outputs": {"y": {"expect": [44], "rule": "exact"}}},
                 {"op": "ReduceSum", "inputs": {"x": values([3e38, 3e38, -3e38])}, "attrs": {"axes": [0]},
                  "outputs": {"y": {"expect": 7}}}]
        for command in ("run", "check"):
            self.assertEqual([outcome.status for outcome in self.run_cases(cases, command=command)], ["failed"] * 3)


class ZeroSignTest(VerdictTest):
    def test_a_copy_or_a_change_of_sign_must_get_the_sign_of_zero_right(self):
        x = np.float32([[0, -0.0]])
        for case, right in (({"op": "Transpose", "attrs": {"perm": [1, 0]}}, x.T), ({"op": "Abs"}, abs(x)),
                            ({"op": "Neg"}, -x), ({"op": "Cast", "attrs": {"dst_type": "float16"}}, x),
                            ({"op": "Permutation", "attrs": {"opA": "neg", "modeA": "ij", "modeD": "ji"}}, -x.T)):
            self.assert_dumps({**case, "inputs": [x]}, [right], [-right])

    def test_a_choice_between_zeros_may_have_either_sign(self):
        x = np.float32([0, -0.0])
        for case in ({"op": "Maximum", "inputs": [x, -x]}, {"op": "Minimum", "inputs": [x, -x]},
                     {"op": "ReduceMax", "inputs": [x], "attrs": {"axes": [0]}}):
            self.assert_dumps(case, [0.0, -0.0], [1e-45])

    def test_a_typed_zero_stands_for_either(self):
        case = {"op": "Neg", "inputs": [values([0])]}
        outcomes = self.run_cases([{**case, "outputs": {"y": {"expect": zero}}} for zero in ([0], np.float32([0]))])
        self.assertEqual([outcome.status for outcome in outcomes], ["ok", "failed"])


class WeakTest(VerdictTest):
    def weak(self, case):
        entry = self.run_case(case, command="check").entry
        self.assertEqual(entry["status"], "ok", entry["error"])
        return entry.get("weak")

    def test_a_golden_that_a_constant_meets_is_weak(self):
        self.assertIn("writes 0", self.weak({"op": "Equal", "shape": [100000]}))
        self.assertIn("writes 1", self.weak({"op": "Tanh", "inputs": [{"shape": [99], "range": [20, 30]}]}))
        self.assertIn("writes 0", self.weak({"op": "ReduceProd", "shape": [4096], "attrs": {"axes": [0]}}))
        self.assertIn("weak: ", self.opsrun("check", self.write_cases([{"op": "Equal", "shape": [9]}])).stdout)

    def test_a_golden_with_much_nan_is_weak(self):
        self.assertRegex(self.weak({"op": "Rsqrt", "shape": [1000]}), r"^(4|5)\d% .* NaN.* range: ")

    def test_ordinary_data_is_not(self):
        for case in ({"op": "Add", "shape": [2]}, {"op": "Less", "shape": [100]}, {"op": "Qr", "shape": [9, 5]},
                     {"op": "ReduceSum", "shape": [100], "attrs": {"axes": [0]}}, {"op": "Shape", "shape": [3, 3]},
                     {"op": "Abs", "shape": [0]}, {"op": "Rsqrt", "inputs": [{"shape": [9], "range": [0.1, 2]}]}):
            self.assertIsNone(self.weak(case), case)


class CloseTest(VerdictTest):
    def test_an_outputs_constants_apply_under_close_alone(self):
        x = np.linspace(1, 2, 100, dtype="f4")
        case = {"op": "Neg", "inputs": [x], "outputs": {"y": {"close": {"rtol": 0.01, "ptol": 0.02}}}}
        two_wrong, three_wrong = (np.where(np.arange(100) < count, 0, -x * 1.005) for count in (2, 3))
        self.assertEqual([self.judged(case, dump, *options)["status"] for dump, options in (
            (two_wrong, ["--rule", "close"]), (three_wrong, ["--rule", "close"]), (-x * 1.005, []))],
            ["ok", "failed", "failed"])

    def test_a_table_row_brings_its_own(self):
        table = self.folder / "ttk.csv"
        table.write_text("testcase_name,op_name,input_shapes,input_dtypes,input_data_ranges,precision_tolerances\n"
                         'row,neg,"((4,),)","(\'float32\',)","((1,1),)","((0.01,0),)"\n')
        (self.folder / "dump").mkdir()
        for factor, status in ((1.005, "ok"), (1.02, "failed")):
            np.save(self.folder / "dump" / "y.npy", np.full(4, -factor, "f4"))
            outcome = self.run_file(table, "--got", "dump", "--rule", "close", command="check")[0]
            self.assertEqual(outcome.status, status)
