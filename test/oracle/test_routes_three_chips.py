"""Routes against routes_three_chips.tsv, a separate reading of ops-math and ops-nn 9.1.0, and the operators that have a
route or a name but no definition."""

import csv
import itertools
import json
import pathlib

from support import CaseTest

DTYPES = ("bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 "
          "float16 bfloat16 float32 float64 complex64 complex128").split()
ARCHS = "DAV_1001 DAV_2002 DAV_2201 DAV_3002 DAV_3102 DAV_3510".split()
with pathlib.Path(__file__).with_name("routes_three_chips.tsv").open() as table:
    ROWS = {(row["op"], row["arch"]): row for row in csv.DictReader(table, delimiter="\t")}


def expected_core(op, arch, dtype):
    """None where nothing runs it."""
    if (op, arch) not in ROWS:
        return "unknown"
    cores = [core for core in ("aicore", "aicpu") if {"any", dtype} & set(ROWS[op, arch][f"{core}_dtypes"].split(","))]
    return cores[0] if cores else None


def tensor(dtype, *shape):
    return {"shape": shape or [3, 4], "dtype": dtype}


class RouteTest(CaseTest):
    def explain(self, cases):
        return [outcome.entry for outcome in self.run_cases(cases, command="explain")]

    def assert_cores(self, wanted):
        for (case, core), entry in zip(wanted, self.explain([case for case, _ in wanted])):
            self.assertEqual(entry["core"], core, (case, entry["rule"], entry["error"]))

    def test_the_grid_matches_the_table(self):
        self.assertEqual(len(ROWS), 82 * 3)
        for op in sorted({op for op, _ in ROWS}):
            with self.subTest(op):
                listing = json.loads(self.opsrun("list", "ops", op, "--json").stdout)
                source = ROWS[op, "DAV_2201"]["source"]
                source = source.replace("/", ": ", 1) if source.startswith("ops-nn/") else f"ops-math: {source}"
                self.assertEqual(listing["routing"][0]["source"], source)
                self.assertTrue(listing["routes"])
                for line, arch in itertools.product(listing["routes"], ARCHS):
                    self.assertEqual(line[arch], expected_core(op, arch, line["dtype"]), (line, arch))

    def test_an_operator_that_we_lack_is_unsupported_with_its_route(self):
        points = list(itertools.product(["Index", "ArgSort", "ScatterUpdate"], ARCHS, DTYPES))
        cases = [{"op": op, "arch": arch, "inputs": {"indices": tensor("int64", 2), "x": tensor(dtype)}}
                 for op, arch, dtype in points]
        for point, entry in zip(points, self.explain(cases)):
            self.assertEqual((entry["status"], entry["op"], entry["core"]),
                             ("unsupported", point[0], expected_core(*point)), point)
            if entry["core"] == "aicpu" and "complex" not in point[2]:
                self.assertIn("cast x to ", entry["suggestion"], point)

    def test_a_table_row_of_such_an_operator(self):
        (self.folder / "ttk_kernel_x.csv").write_text(
            "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes\n"
            'a,index,"((4,4),(2,),(2,),((3,),))","(\'int16\',\'int64\',\'int64\',\'int64\')","((3,4),)",int16\n')
        entry, = json.loads(self.opsrun("explain", "ttk_kernel_x.csv", "--json").stdout)["cases"]
        self.assertEqual((entry["status"], entry["op"], entry["core"]), ("unsupported", "Index", "aicore"))
        self.assertIn("the API would use AI CPU: input 0 is int16", entry["rule"])

    def test_only_a_name_that_nobody_uses_is_invalid(self):
        names = ["scatter_nd_add", "SimThreadExponential", "ScaterNdAdd", "Transposition"]
        known, other, slip, stranger = self.explain([{"op": name, "shape": [2]} for name in names])
        for entry in known, other:
            self.assertEqual((entry["status"], entry["core"]), ("unsupported", "unknown"))
        self.assertEqual((slip["status"], stranger["status"]), ("invalid", "invalid"))
        self.assertIn("did you mean 'ScatterNdAdd'", slip["error"])
        self.assertNotIn("did you mean", stranger["error"])

    def test_the_output_may_decide(self):
        self.assert_cores([({"op": "StatelessRandperm", "arch": "DAV_3510", "outputs": {"y": {"dtype": dtype}}}, core)
                           for dtype, core in [("int32", "aicore"), ("float64", "aicpu")]])

    def test_shapes_overrule_dtypes(self):
        def case(op, arch, *inputs, **attrs):
            return {"op": op, "arch": f"DAV_{arch}", "inputs": inputs, "attrs": attrs}

        x, index = tensor("float32"), tensor("int64")
        self.assert_cores([
            (case("Sort", 2201, tensor("float32", 5, 1)), "aicpu"),
            (case("Sort", 2201, tensor("float32", 5, 1), dim=0), "aicore"),
            (case("Sort", 2201, tensor("bfloat16", 5, 1)), None),
            (case("Sort", 3510, tensor("float32", 5, 1)), "aicore"),
            (case("TopK", 3510, tensor("int64", 4000, 21), k=1, dim=-1), "aicpu"),
            (case("TopK", 3510, tensor("int64", 4000, 22), k=1, dim=-1), "aicore"),
            (case("TopK", 3510, tensor("int32", 4000, 21), k=1, dim=-1), "aicore"),
            (case("Gather", 2201, tensor("float32", 1000, 1000), tensor("int64", 3, 1000)), "aicpu"),
            (case("Gather", 2201, tensor("float32", 1000, 1000), tensor("int64", 2, 1000)), "aicore"),
            (case("Gather", 3510, tensor("float32", 1000, 1000), tensor("int64", 3, 1000)), "aicore"),
            (case("Scatter", 2002, x, index, x, dim=1), "aicore"),
            (case("Scatter", 2002, x, index, x, dim=0), "aicpu"),
            (case("Scatter", 2201, *(tensor(dtype, 2, 2, 2) for dtype in ("int8", "int64", "int8")), dim=1), "aicpu"),
            (case("Scatter", 3510, x, index, x, dim=0, reduce="amax"), "aicpu"),
            (case("ScatterElements", 3510, tensor("float64"), index, tensor("float64")), "aicore"),
            (case("ScatterElements", 3510, tensor("float64"), index, tensor("float64"), reduction="add"), "aicpu"),
            (case("Index", 3510, x, [index, index]), "aicore"),
            (case("Index", 3510, x, [index, tensor("int64", 4)]), "aicpu"),
            (case("Index", 3510, x, [tensor("bool")]), "aicpu"),
            (case("TensorMove", 2201, tensor("float32", 100000)), "none"),
            (case("TensorMove", 2201, tensor("float32", 100001)), "aicore"),
            (case("TensorMove", 2002, tensor("float32", 8)), "aicore")])

    def test_the_mode_of_padding_overrules_dtypes(self):
        def padding(op, dtype, mode, *shape):
            x = tensor(dtype, *shape)
            return {"op": op, "inputs": {"x": x}, "attrs": {"mode": mode, "paddings": [1, 1] * len(x["shape"])}}

        self.assert_cores([
            (padding("PadV3", "int32", "constant"), "aicore"), (padding("PadV3", "int32", "edge"), "aicpu"),
            (padding("PadV3", "float32", "edge"), "aicore"), (padding("PadV3", "float32", "symmetric"), "aicpu"),
            (padding("PadV3", "int64", "circular"), "aicore"),
            (padding("PadV3Grad", "float32", "reflect", 4, 4, 801, 4), "aicore"),
            (padding("PadV3Grad", "float32", "symmetric", 4, 4, 801, 4), "aicpu"),
            (padding("PadV3Grad", "float16", "symmetric", 4, 4, 801, 4), "aicore")])
