"""Whatever in a TTK table can change the answer is honoured, or stops the row."""

import csv

import numpy as np
from support import CaseTest

SUM = {"op_name": "reduce_sum", "input_shapes": "((4, 8), (1,))", "input_dtypes": "('float32', 'int32')"}


def kernel(op, shapes="((4,),)", dtypes="float32", **cells):
    return {"op_name": op, "input_shapes": shapes, "input_dtypes": dtypes, **cells}


def api(name, dtypes="float32", shapes="((4,), (4,), (4,))", **cells):
    return {"api_name": name, "tensor_view_shapes": shapes, "tensor_dtypes": dtypes,
            "input_data_ranges": "((7, 7), (2, 2))", **cells}


class ColumnTest(CaseTest):
    def run_rows(self, rows, *options, path="ttk_t.csv", command="run"):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        with open(self.folder / path, "w", newline="") as file:
            writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
            writer.writeheader()
            writer.writerows(rows)
        return self.run_file(path, *options, command=command)

    def assert_results(self, *pairs):
        for (row, want), outcome in zip(pairs, self.run_rows([row for row, _ in pairs])):
            with self.subTest(row=row):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(outcome.outputs["y"].shape, np.shape(want))
                np.testing.assert_allclose(outcome.outputs["y"], want, rtol=1e-6)

    def assert_rows_refused(self, status, *pairs):
        for (row, words), outcome in zip(pairs, self.run_rows([row for row, _ in pairs])):
            with self.subTest(row=row):
                self.assert_refused(outcome, status, words)

    def test_a_slip_in_the_attributes_gives_no_golden(self):
        self.assert_rows_refused(
            "invalid",
            ({**SUM, "attributes": "{'axes': [1], 'keepdim': True}"}, "'keep_dims'"),
            (kernel("exp", attributes="{'scael': 2.0}"), "'scale'"),
            (kernel("reduce_var", attributes="{'axis': 0}"), "'dim'"),
            ({**SUM, "attributes": "{'dim': [1]}"}, "'axes'"),
            (SUM, "axes has no value"),
            ({**SUM, "attributes": "{'axes': [1], 'axis': 0}"}, "twice"),
            (kernel("exp", attributes="{'scale': 2, 'scale': 3}"), "twice"),
            (kernel("exp", attributes="{'scale': 2}", attributes9="{'scale': 3}"), "twice"),
            (kernel("neg", dtypes="int8", attributes="{'x': 300}"), "to fit int8"),
            (kernel("neg", stc_inputs="((5,),)"), "one column"))

    def test_full_width_characters_are_pointed_out(self):
        self.assert_rows_refused("invalid", (kernel("ｎeg"), "U+FF4E"), (kernel("neg", "((2，3),)"), "U+FF0C"))

    def test_a_misspelt_column_stops_the_table(self):
        for column in ["atributes", "input_data_range", "manual_golden_binarys"]:
            self.assert_refused(self.run_rows([kernel("neg", **{column: "()"})])[0], "invalid", column)

    def test_what_is_left_out_is_noted(self):
        noted = [(kernel("neg", attributes="{'is_contiguous': True}"), "is_contiguous"),
                 (kernel("neg", output_shapes="((9, 9),)"), "[9, 9], but it is [4]"),
                 (kernel("neg", ub_tail="short"), "ub_tail"),
                 (kernel("add_n", "(((2,), (2,)),)", attributes="{'N': 3}"), "N is 3"),
                 (kernel("reduce_var", output_dtypes="('float32', 'float16')"), "mean as float16")]
        quiet = [kernel("neg", output_shapes=shape, priority=1) for shape in ["((4,),)", "((-1,),)", "REDUCE(1)"]]
        quiet.append(kernel("reduce_var", attributes="{'is_mean_out': False}", output_shapes="((1,), (1,))",
                            output_dtypes="float32", precision_tolerances="((0.1, 0.1),)"))
        outcomes = self.run_rows([row for row, _ in noted] + quiet)
        self.assertEqual({outcome.status for outcome in outcomes}, {"ok"})
        for (_, words), outcome in zip(noted, outcomes):
            self.assertIn(words, outcome.entry["notes"][0])
        self.assertFalse(any(outcome.entry.get("notes") for outcome in outcomes[len(noted):]))

    def test_attributes_from_every_column_and_for_every_input(self):
        self.assert_results(
            (kernel("exp", input_data_ranges="((1, 1),)", attributes="{'shift': 1}", attributes1="{'scale': 2.0}"),
             np.exp([3] * 4)),
            (kernel("clip_by_value", "((4,), (1,), (1,))",
                    attributes="{'x': [0, 0.3, 0.4, 1], 'clip_value_min': 0.25, 'clip_value_max': 0.5}"),
             [0.25, 0.3, 0.4, 0.5]),
            (kernel("masked_fill", "((2,), (2,), (1,))", "('float32', 'bool', 'float32')",
                    attributes="{'x': 5, 'mask': [True, False], 'value': 77}"), [77, 5]),
            (kernel("neg", "((2, 2),)", attributes="{'x': [1, 2, 3, 4]}"), [[-1, -2], [-3, -4]]),
            (kernel("neg", "((1,),)", "complex64", attributes="{'x': 1+2j}"), [-1 - 2j]),
            ({**SUM, "input_data_ranges": "((3,), (1,))"}, [24] * 4))

    def test_arithmetic_is_pythons(self):
        sums = ["2*8", "-2**7", "(-2)**7", "2**3**2", "2**63-1", "7//-2", "-7%3", "1 - (2+3) * -4", "2**64//4-1",
                "5-3-1"]
        outcomes = self.run_rows([kernel("abs", "((2*2-1,),)", "int64", input_data_ranges=f"(({text},),)")
                                  for text in sums] +
                                 [kernel("neg", "(1,)", "int64", attributes=f"{{'x': {text}}}") for text in sums])
        self.assertEqual([outcome.outputs["y"].tolist() for outcome in outcomes],
                         [[abs(eval(text))] * 3 for text in sums] + [[-eval(text)] for text in sums])
        self.assert_rows_refused("invalid", *[(kernel("neg", f"(({text},),)"), "whole numbers")
                                              for text in ["1//0", "8/2", "2**-1", "9**9**9", "1.5*2"]])

    def test_input_and_golden_files(self):
        x = np.float32([[1, 2], [3, 4]])
        for name, array in {"x": x, "minus": -x, "top": x[:1], "bottom": x[1:]}.items():
            array.tofile(self.folder / f"{name}.bin")
        np.save(self.folder / "x.npy", x)
        neg = kernel("neg", "((2, 2),)", manual_input_binaries="('x.bin',)")
        split = kernel("split", "((), (2, 2))", "('int32', 'float32')", attributes="{'split_dim': 0, 'num_split': 2}",
                       manual_input_binaries="(None, 'x.npy')")
        outcomes = self.run_rows([{**neg, "manual_golden_binaries": "('minus.bin',)", "output_shapes": "ELEWISE"},
                                  {**neg, "manual_golden_binaries": "('x.npy',)"},
                                  {**neg, "manual_golden_binaries": "('nowhere.bin',)"},
                                  {**split, "manual_golden_binaries": "(('top.bin', 'bottom.bin'),)"},
                                  {**split, "manual_golden_binaries": "(('top.bin', 'top.bin'),)"},
                                  {**split, "manual_input_binaries": "('x.bin',)"},
                                  {**neg, "attributes": "{'x': 1}"}])
        self.assertEqual([outcome.status for outcome in outcomes],
                         ["ok", "failed", "invalid", "ok", "failed", "invalid", "invalid"])
        np.testing.assert_array_equal(outcomes[0].outputs["y"], -x)

    def test_joined_tables_keep_their_own_headers(self):
        (self.folder / "ttk_t.csv").write_text("testcase_name,op_name,input_shapes,input_dtypes\nop_name,neg,(3),int8\n"
                                               "input_dtypes,input_shapes,op_name\nint32,(2),abs\n")
        self.assertEqual([(o.entry["op"], o.outputs["y"].shape) for o in self.run_file("ttk_t.csv")],
                         [("Neg", (3,)), ("Abs", (2,))])

    def test_a_file_that_a_row_reads_is_not_overwritten(self):
        row = kernel("neg", testcase_name="r")
        first, = self.run_rows([row])
        for column in ["manual_input_binaries", "manual_golden_binaries"]:
            self.assert_refused(self.run_rows([{**row, column: "('opsrun-out/r/y.npy',)"}])[0], "invalid", "replace")
        np.testing.assert_array_equal(np.load(self.folder / "opsrun-out/r/y.npy"), first.outputs["y"])

    def test_an_api_runs_where_it_means_the_same(self):
        np.arange(12, dtype=np.float32).tofile(self.folder / "x.bin")
        self.assert_results(
            (api("aclnnDiv"), [3.5] * 4),
            (api("aclnnMul", "('float16', 'float32', 'float32')"), [14] * 4),
            (api("aclnnAdd", scalar_dtypes="('float32',)", scalar_data_ranges="((1, 1),)"), [9] * 4),
            (api("aclnnSub", "int32", scalar_dtypes="('int32',)", attributes="{'alpha': 1}"), [5] * 4),
            (api("aclnnCast", "('float32', 'int32')", "((4,), (4,))", attributes="{'dtype': 3}"), [7] * 4),
            (api("aclnnStridedSlice", shapes="((4,), (3,))",
                 attributes="{'begin': [1], 'end': [2], 'strides': [1], 'endMask': 1}"), [7] * 3),
            (api("aclnnGtTensor", "('int32', 'int32', 'bool')"), [True] * 4),
            (api("aclnnReduceSum", shapes="((4, 3), (1, 3))", attributes="{'dims': [0], 'keepDims': True, 'dtype': 0}"),
             [[28] * 3]),
            (api("aclnnReduceSum", shapes="((4, 3), ())", attributes="{'dims': []}"), 84),
            (api("aclnnNeg", shapes="((2, 2), (2, 2))", tensor_storage_shapes="((3, 4), (2, 2))",
                 tensor_view_strides="((4, 2), (2, 1))", tensor_view_offsets="(1, 0)", manual_tensor_binaries="x.bin"),
             -np.arange(12).reshape(3, 4)[:2, 1::2]))

    def test_a_row_that_does_not_fit_its_api_gets_no_answer(self):
        self.assert_rows_refused("unsupported", *[(row, row["api_name"]) for row in [
            api("aclnnDiv", "int32"),
            api("aclnnRelu"),
            api("aclnnMul", scalar_dtypes="('float32',)"),
            api("aclnnMuls", shapes="((4,), (4,))"),
            api("aclnnSoftmax", shapes="((4,), (4,))"),
            api("aclnnCat", shapes="(None, (4,))"),
            api("aclnnExp", shapes="((4,), (4,))", attributes="{'scale': 2}"),
            api("aclnnNoSuchThing"),
            api("torch.add")]])

    def test_a_row_is_routed_for_its_chip(self):
        rows = [kernel("neg", soc_series=chips) for chips in
                ["", "('Ascend950',)", "('Ascend910B', 'Ascend910_95')", "('-Ascend950',)", "Ascend310P"]]
        for path, options, want in [("ttk_t.csv", [], [2201, 3510, 2201, 2201, 2002]),
                                    ("st/arch35/ttk_t.csv", [], [3510, 3510, 3510, 2201, 2002]),
                                    ("st/arch35/ttk_t.csv", ["--arch", "DAV_1001"], [1001] * 5)]:
            outcomes = self.run_rows(rows, *options, path=path, command="explain")
            self.assertEqual([outcome.entry["arch"] for outcome in outcomes], [f"DAV_{number}" for number in want])
        self.assert_rows_refused("invalid", (kernel("neg", soc_series="('Ascend905',)"), "Ascend905"))
