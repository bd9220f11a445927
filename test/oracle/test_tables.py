"""TTK tables: every dialect, the ways that spreadsheets save them, and the data that their ranges give."""

import ast
import csv
import io
import zipfile

import numpy as np
from support import ROOT, CaseTest, load_tensor

TABLES = ROOT / "test" / "ttk"
HEADER = ["testcase_name", "op_name", "input_shapes", "input_dtypes", "attributes", "input_data_ranges"]
ROWS = [["first", "transpose", "((2, 3), (2,))", "('float16', 'int32')", "{'perm': [1, 0]}", "((-3, 3),)"],
        ["second", "reshape", "((6,), (2,))", "('int8', 'int64')", "{'shape': [3, -1]}", ""]]


def table_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def flat(entries, is_entry):
    return [entries] if is_entry(entries) else [entry for inner in entries for entry in flat(inner, is_entry)]


class TableTest(CaseTest):
    def run_table(self, text, *options):
        (self.folder / "ttk_t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.run_file("ttk_t.csv", *options)

    def test_every_sample_row_ends_as_expected(self):
        with open(TABLES / "expected.tsv") as file:
            expected = list(csv.reader(file, delimiter="\t"))[1:]
        for name in sorted({row[0] for row in expected}):
            for command in ["run", "check"]:
                entries = [outcome.entry for outcome in self.run_file(TABLES / name, command=command)]
                wanted = [row[1:] for row in expected if row[0] == name]
                self.assertEqual(len(entries), len(wanted))
                for entry, want in zip(entries, wanted):
                    outputs = entry["outputs"] if entry["status"] == "ok" else []
                    got = [entry["id"], entry["status"], ";".join(output["dtype"] for output in outputs) or "-",
                           ";".join(str(output["shape"]).replace(" ", "") for output in outputs) or "-"]
                    with self.subTest(command=command, row=want[0]):
                        self.assertEqual(got, want, entry["error"])

    def test_every_math_row_gives_what_it_declares(self):
        random_streams = {"sim_thread_exponential", "stateless_randperm", "random_standard_normal_v2"}
        with open(TABLES / "math.csv") as file:
            rows = list(csv.DictReader(file))
        for command in ["run", "check"]:
            entries = [outcome.entry for outcome in self.run_file(TABLES / "math.csv", command=command)]
            self.assertEqual([entry["status"] for entry in entries],
                             ["unsupported" if row["op_name"] in random_streams else "ok" for row in rows])
            for entry, row in zip(entries, rows):
                if entry["status"] != "ok":
                    continue
                shapes = flat(ast.literal_eval(row["output_shapes"]), lambda e: all(isinstance(n, int) for n in e))
                dtypes = flat(ast.literal_eval(row["output_dtypes"]), lambda e: isinstance(e, str))
                with self.subTest(command=command, row=entry["id"]):
                    self.assertEqual([(output["shape"] or [1], output["dtype"]) for output in entry["outputs"]],
                                     [(list(shape) or [1], {"double": "float64", "float": "float32"}.get(dtype, dtype))
                                      for shape, dtype in zip(shapes, dtypes)])

    def test_values_are_fitted_to_their_slots(self):
        rows = [(["pad_v2", "((1,), (1, 2), ())", "('bool', 'int32', 'bool')",
                  "{'paddings': [1, 0], 'constant_values': 100, '#paddings': 3}", "(0, 0)"], [True, False]),
                (["range", "((1,), (1,), (1,))", "int32", "{'start': 1.9, 'limit': 4.0, 'delta': [1]}", ""], [1, 2, 3]),
                (["one_hot", "((), (), (1,), (1,))", "('int32', 'int8', 'int8')", "{'depth': 200}",
                  "((0, 0), None, (3, 3), (1, 1))"], [3] + [1] * 199),
                (["triu", "((1, 2), None)", "('int8', None)", "{'diagonal': [-5000000000]}", "(4, 4)"], [[4, 4]])]
        outcomes = self.run_table(table_text([HEADER, *([f"r{i}", *row] for i, (row, _) in enumerate(rows))]))
        self.assertEqual([o.entry["error"] or o.outputs["y"].tolist() for o in outcomes], [want for _, want in rows])

    def test_indices_are_redrawn_unless_the_row_leaves_the_bounds_on_purpose(self):
        row = ["inplace_sub", "((4, 2), (50,), (50, 2))", "('float32', 'int32', 'float32')", "", "(-90, -80)"]
        outcomes = self.run_table(table_text([HEADER, ["a", *row], ["a_dfx_negative_index", *row]]), "--bundle")
        redrawn, kept = (load_tensor(self.folder / "opsrun-out" / o.entry["inputs"][1]["file"]) for o in outcomes)
        self.assertTrue(0 <= redrawn.min() < redrawn.max() < 4 and kept.max() <= -80)

    def test_labels_outside_the_classes_wrap_around(self):
        rows = [[f"r{i}", "nll_loss", "((200, 3), (200,))", "('float32', 'int64')", "", f"((-1, 1), {drawn})"]
                for i, drawn in enumerate(["(0, 2, -100)", "(0, 3)", "(None, None)", "(-100, 2)"])]
        outcomes = self.run_table(table_text([HEADER, *rows]), "--bundle")
        labels = [set(load_tensor(self.folder / "opsrun-out" / o.entry["inputs"][1]["file"])) for o in outcomes]
        self.assertEqual(labels, [{0, 1, 2, -100}, {0, 1, 2}, {0, 1, 2}, {0, 1, 2, -100}])
        self.assertEqual([bool(o.entry.get("notes")) for o in outcomes], [False, True, True, True])

    def test_an_api_of_unknown_form_is_not_judged(self):
        rows = [["testcase_name", "api_name", "tensor_view_shapes", "tensor_dtypes"],
                ["a", "aclnnGelu", "((4,), (4,))", "float32"]]
        self.assert_refused(self.run_table(table_text(rows))[0], "unsupported", "aclnnGeluV2")

    def test_groups_must_cover_the_rows(self):
        rows = [[f"r{i}", "grouped_bias_add_grad", "((6, 2), (3,))", "('float32', 'int64')",
                 f"{{'group_idx_type': {kind}, 'group_idx': {marks}}}", ""]
                for i, (kind, marks) in enumerate([(0, [2, 2, 6]), (0, [4, 2, 6]), (0, [1, 2, 5]), (0, [-1, 2, 6]),
                                                   (1, [2, 2, 3]), (1, [4, -1, 3])])]
        good, *bad = self.run_table(table_text([HEADER, *rows]))
        self.assertEqual(good.status, "ok")
        for outcome in bad:
            self.assert_refused(outcome, "invalid", "6 rows")

    def test_groups_may_share_their_factors(self):
        row = ["a", "dynamic_quant", "((6, 4), (4,), (2,))", "('float16', 'float16', 'int32')", "",
               "((2, 2), (3, 3), (1, 6))"]
        (outcome,) = self.run_table(table_text([HEADER, row]))
        np.testing.assert_allclose(outcome.outputs["scale"], np.full(6, 6 / 127), rtol=1e-6)

    def test_a_map_takes_blocked_tensors_as_they_are_stored(self):
        rows = [[op, op, "((2, 1, 3, 3, 16),)", "float16", attrs, "", "NC1HWC0"]
                for op, attrs in [("neg", ""), ("fills", "{'value': 2}"), ("tril", "")]]
        *maps, other = self.run_table(table_text([[*HEADER, "input_formats"], *rows]))
        self.assertEqual([o.entry["error"] or o.outputs["y"].shape for o in maps], [(2, 1, 3, 3, 16)] * 2)
        self.assert_refused(other, "unsupported", "logical shape")

    def test_tables_as_spreadsheets_save_them(self):
        clean = table_text([HEADER, *ROWS])
        want = [outcome.outputs for outcome in self.run_table(clean)]
        self.assertEqual([outputs["y"].shape for outputs in want], [(3, 2), (3, 2)])
        for text in [clean.encode("utf-8-sig"), clean.encode("utf-16"), ("\ufeff" + clean).encode("utf-16-be"),
                     clean.replace("\r\n", "\r"), table_text([HEADER, *ROWS], delimiter=";"),
                     table_text([HEADER, *ROWS], delimiter="\t"), table_text([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
                     table_text([["My cases"], [], [name.upper() for name in HEADER], *ROWS, [""] * 6])]:
            np.testing.assert_equal([outcome.outputs for outcome in self.run_table(text)], want)
        self.assert_refused(self.run_table(clean.encode("utf-16-le"))[0], "invalid", "--encoding")
        named = self.run_table(clean.encode("utf-16-le"), "--encoding", "utf-16le")
        np.testing.assert_equal([outcome.outputs for outcome in named], want)

    def test_a_table_from_chinese_excel(self):
        text = table_text([[*HEADER, "remark", "负责人"], [*ROWS[0], "转置", "张三"], ["变形", *ROWS[1][1:], "", ""]])
        first, second = self.run_table(text.encode("gb18030"))
        self.assertEqual(first.status, "ok")
        self.assert_refused(second, "invalid", ":3:1:", "--encoding")
        for saved in [text.encode("gb18030"), text.encode("utf-8-sig")]:
            first, second = self.run_table(saved, "--encoding", "gb18030")
            self.assertEqual((first.entry["description"], second.entry["id"], second.status), ("转置", "变形", "ok"))
        self.assert_refused(self.run_table(text.encode("gb18030"), "--encoding", "ascii")[0], "invalid", "not ascii")
        self.assertIn("--encoding is 'gb1830'", self.opsrun("run", "ttk_t.csv", "--encoding", "gb1830").stderr)

    def test_a_cell_with_no_readable_heading_is_never_dropped_in_silence(self):
        cells = ["{'scale': 2}", "((1, 1),)", "(待定, 张三)", "7", "()", ""]
        for heading, advice in [("", "name the column"), ("属性", "--encoding"), ("该用例需要额外传入的编译属性甲", "--encoding")]:
            text = table_text([["op_name", "input_shapes", "input_dtypes", heading],
                               *(["exp", "((4,),)", "float32", cell] for cell in cells)])
            outcomes = self.run_table(text.encode("gb18030"))
            self.assertEqual([outcome.status for outcome in outcomes], ["invalid"] * 2 + ["ok"] * 4)
            self.assert_refused(outcomes[0], "invalid", ":2:4:", advice)
            self.assertEqual(["column 4" in str(outcome.entry.get("notes")) for outcome in outcomes[2:]],
                             [True, True, True, False])

    def test_a_workbook_is_named_as_such(self):
        for name in ["cases.xlsx", "renamed.csv"]:
            with zipfile.ZipFile(self.folder / name, "w") as workbook:
                workbook.writestr("xl/workbook.xml", "<workbook/>")
            self.assert_refused(self.run_file(name)[0], "invalid", "Excel workbook", "CSV")

    def test_a_bad_row_costs_only_itself(self):
        lines = table_text([HEADER, *ROWS]).splitlines(keepends=True)
        bad, *rest = self.run_table("".join([lines[0], 'bad,add,"((2,),\n', *lines[1:]]))
        self.assert_refused(bad, "invalid", "ttk_t.csv:2:", "quote")
        self.assertEqual([outcome.status for outcome in rest], ["ok", "ok"])

    def test_quotes_that_pair_across_rows_lose_none(self):
        row = "{},neg,(3),float32,,,{}\n"
        text = ",".join([*HEADER, "remark\n"]) + row.format("a", '"oops') + row.format("b", "") + row.format("c", '5"')
        self.assertEqual([o.status for o in self.run_table(text)], ["invalid", "ok", "invalid"])

    def test_ranges_for_the_members_of_a_list(self):
        row = ["r", "add_n", "(((3,), (3,), (3,)),)", "int32", "", "((1, 1), (2, 2), (4, 4))"]
        np.testing.assert_array_equal(self.run_table(table_text([HEADER, row]))[0].outputs["y"], [7] * 3)

    def test_a_folder_is_searched_and_a_long_run_summed_up(self):
        (self.folder / "deep").mkdir()
        rows = [[f"row{i}", "no_such" if i % 3 else "shape", "((2,),)", "float32", "", ""] for i in range(600)]
        (self.folder / "deep" / "ttk_kernel_x.csv").write_text(table_text([HEADER, *rows]))
        (self.folder / "deep" / "other.csv").write_text("a,b\n")
        done = self.opsrun("run", "deep")
        self.assertLess(len((done.stdout + done.stderr).splitlines()), 12)
        self.assertRegex(done.stdout, r"unsupported +400 +row1 +opsrun has no operator 'no_such'")
        self.assertIn("200 ok, 400 unsupported", done.stdout)

    def test_routing_refuses_no_row_of_a_kernel_table(self):
        row = ["r", "histogram_v2", "((9,), (1,), (1,))", "float32", "", "((0, 1), (0, 0), (1, 1))"]
        direct, = self.run_table(table_text([HEADER, row]), "--arch", "DAV_1001")
        self.assertEqual((direct.status, direct.entry["core"]), ("ok", "aicore"))
        routed = self.run_case({"op": "HistogramV2", "arch": "DAV_1001", "shape": [9], "attrs": {"min": 0, "max": 1}})
        self.assertEqual(routed.status, "unsupported")

    def draw(self, dtype, span, count=40000):
        outcome, = self.run_table(table_text([HEADER, ["r", "shape", f"(({count},),)", dtype, "", span]]), "--bundle")
        return load_tensor(self.folder / "opsrun-out" / outcome.entry["inputs"][0]["file"])

    def test_ranges(self):
        plain = self.draw("float32", "(1, None, nan, -0)")
        np.testing.assert_allclose([np.mean(plain == 1), np.mean(plain == 2), np.isnan(plain).mean(),
                                    np.signbit(plain).mean()], 1 / 16, atol=0.003)
        self.assertAlmostEqual(self.draw("bool", "(0, 1)").mean(), 0.875, 2)
        self.assertEqual(set(self.draw("int32", "(3.5, -2.5)")), {-2, -1, 0, 1, 2, 3})
        self.assertEqual(set(self.draw("int8", "(700, 700)")), {127})
        self.assertEqual(set(self.draw("int32", "(nan, nan)")), {0})
        self.assertEqual(set(self.draw("int64", "(9007199254740993, 9007199254740993)")), {2**53 + 1})
        self.assertTrue(np.signbit(self.draw("float16", "(-0, -0)")).all())
        wide = abs(self.draw("float32", "(-inf, inf)"))
        self.assertTrue(np.mean(wide < 1e-10) > 0.2 and np.mean((wide > 1e10) & np.isfinite(wide)) > 0.2)
        pairs = self.draw("complex64", "(-1, 1, float('inf'))")
        self.assertTrue(np.isinf(pairs.real).any() and np.isfinite(pairs.imag).all())
        self.assertEqual(sum(self.draw("double", "(0, 1, 5)", count=8) == 5), 1)
