"""CANN Bench's cases.yaml as a case file: its spellings and errors, a checkout's other files, and --golden."""

import shutil

import numpy as np

from cann_bench_support import SAMPLES, BenchmarkTest, entry

ADDS_ALL = """
import torch

def toy(x, weights=None, gap=None, bias=None, mode="sum", factor=1.0):
    assert mode in ("sum", "none")
    return (x + sum(w.sum() for w in weights or []) + (0 if bias is None else bias)) * factor
"""

SPELLINGS = """\
cases:
- operator: Toy   # 注释
  case_id: 1
  input_shape:
  - &row
    - 300
  - - *row
    - [2, 200]
  -
  - *row
  dtype: [float32, [float16, bfloat16], float16, int32]
  attrs: {gap: null, mode: none, factor: .inf}
  value_range:
  - [1, 2]
  - [[3, 4], [5, 6]]
  - null
  - [7, 8]
  note: 中文说明：全部写法
- {operator: Toy, case_id: 2, input_shape: [[300], [[300], [300]], null, [300]], dtype: [float16], attrs: {},
   value_range: [[1, 2], [3, 4]], note: one dtype and a short list}
- {operator: Toy, case_id: 3, input_shape: [[300], [[300], [300]]], dtype: [float32, float16], attrs: {},
   value_range: [-9, -8], note: one pair}
- {operator: Toy, case_id: 4, input_shape: [[300], null, null], dtype: [float32, null, null], attrs: {},
   value_range: [[1, 2]], note: }
- {operator: Toy, case_id: 5, input_shape: [[300], null, null, [300]], dtype: [float32, null, null, int8], attrs: {},
   value_range: [null, null], note: ""}
"""

PROTO = """\
operator:
  name: Exp
  difficulty: L1
  schema: exp(Tensor x, float base) -> Tensor y
  inputs:
  - {name: x, dtype: [float16, float32], shape: [N, C]}
  attrs:
  - {name: base, type: float, default: 1e-5}
"""

TABLE = 'operator,case_id,input_shape,dtype,attrs,value_range,note\r\nExp,1,"[[4]]","[""float16""]",{},"[0, 1]",\r\n'

EXP = """
import torch

def exp(x, base=-1.0, scale=1.0, shift=0.0):
    return torch.exp(scale * x + shift)
"""


class Spellings(BenchmarkTest):
    def test_each_gives_the_inputs_that_it_means(self):
        outcomes = self.run_file(self.write_task("toy", SPELLINGS, ADDS_ALL), "--golden", "golden.py", "--bundle")
        wanted = [
            {"x": ("float32", 1, 2), "weights0": ("float16", 3, 4), "weights1": ("bfloat16", 5, 6),
             "bias": ("int32", 7, 8)},
            {"x": ("float16", 1, 2), "weights0": ("float16", 3, 4), "weights1": ("float16", 3, 4),
             "bias": ("float16", 3, 4)},
            {"x": ("float32", -9, -8), "weights0": ("float16", -9, -8), "weights1": ("float16", -9, -8)},
            {"x": ("float32", 1, 2)},
            {"x": ("float32", 0, 1), "bias": ("int8", 0, 100)}]
        self.assertEqual([outcome.entry["id"] for outcome in outcomes], [f"toy_{n}" for n in range(1, 6)])
        for outcome, inputs in zip(outcomes, wanted):
            values = self.inputs_of(outcome)
            self.assertEqual([(given["name"], given["dtype"]) for given in outcome.entry["inputs"]],
                             [(name, dtype) for name, (dtype, _, _) in inputs.items()])
            for name, (_, low, high) in inputs.items():
                np.testing.assert_allclose([values[name].min(), values[name].max()], [low, high],
                                           atol=(high - low) / 20)
        self.assertEqual(outcomes[0].entry["description"], "中文说明：全部写法")
        self.assertTrue(np.isposinf(outcomes[0].outputs["y"]).all())

    def test_a_parameter_with_no_default_is_none_where_the_case_leaves_it_unset(self):
        golden = "import torch\ndef toy(x, bias, size):\n    return -x if bias is None and size is None else x\n"
        task = self.write_task("toy", [entry("Toy", [[5]], ["float32"], [1, 2], {"size": None})], golden)
        outcome, = self.run_file(task, "--golden", "golden.py", "--bundle")
        np.testing.assert_array_equal(outcome.outputs["y"], -self.inputs_of(outcome)["x"])

    def test_infinity_and_nan_may_have_a_dot_or_quotes(self):
        pairs = ["-.inf, .inf", "-inf, inf", "'-inf', \"inf\"", "0.1, .inf", ".nan, .nan", "nan, 'nan'"]
        text = "cases:\n" + "".join(f"- {{operator: Exp, case_id: {index}, input_shape: [[200]], dtype: [float32], "
                                    f"attrs: {{}}, value_range: [{pair}], note: }}\n"
                                    for index, pair in enumerate(pairs))
        drawn = [self.inputs_of(outcome)["x"] for outcome in self.run_file(self.write_task("exp", text), "--bundle")]
        self.assertEqual([(np.isinf(x).sum(), np.isnan(x).any()) for x in drawn], [(20, False)] * 4 + [(0, True)] * 2)

    def test_a_bad_case_is_refused_with_its_place_and_the_rest_run(self):
        good = entry("Exp", [[4]], ["float32"], [0, 1])
        faults = [({"input_shape": [4]}, "list of shapes"), ({"input_shape": [[4], 4]}, "a shape"),
                  ({"input_shape": [[-4]]}, "-4"), ({"input_shape": [[4], [4]]}, "input"),
                  ({"dtype": [None]}, "no dtype"), ({"dtype": []}, "no dtype"), ({"dtype": ["float17"]}, "float17"),
                  ({"dtype": None}, "has no dtype"), ({"operator": "Exq"}, "Exq"), ({"attrs": {"bse": 2}}, "base"),
                  ({"value_range": [2, 1]}, "low end first"), ({"value_range": [0, "nan"]}, "both ends NaN"),
                  ({"value_range": [0, 1, 2]}, "two numbers"), ({"value_range": [0, "one"]}, "one"),
                  ({"value_rnge": [0, 1]}, "value_range")]
        *refused, last = self.run_file(self.write_task("exp", [good | change for change, _ in faults] + [good]))
        self.assertEqual(last.status, "ok")
        for number, (outcome, (change, word)) in enumerate(zip(refused, faults, strict=True), 1):
            with self.subTest(change):
                self.assert_refused(outcome, "invalid", word, f"cases.yaml:{number + 1}:")
                self.assertEqual(outcome.entry["id"], f"exp_{number}")


class Checkout(BenchmarkTest):
    def setUp(self):
        super().setUp()
        self.task = self.write_task("tasks/level1/exp", (SAMPLES / "exp" / "cases.yaml").read_text("utf-8"), EXP)
        (self.task / "proto.yaml").write_text(PROTO)
        (self.task / "cases.csv").write_text(TABLE)

    def test_a_search_finds_each_case_once_and_says_nothing_of_the_other_files(self):
        for command in ("run", "check", "infer", "explain", "bench"):
            with self.subTest(command):
                quick = ["--time", "0.001"] if command == "bench" else []
                self.assertEqual([(outcome.entry["id"], outcome.status)
                                  for outcome in self.run_file("tasks", *quick, command=command)],
                                 [(f"exp_{n}", "ok") for n in range(1, 6)])
        self.assertEqual(self.opsrun("infer", "tasks").stderr, "")

    def test_naming_another_file_points_at_the_cases(self):
        for name in ("proto.yaml", "cases.csv"):
            self.assert_refused(self.run_file(self.task / name)[0], "invalid", "cases.yaml beside it")

    def test_golden_stands_in_for_the_built_in_on_the_same_inputs(self):
        (self.task / "golden.py").write_text(EXP.replace("torch.exp(scale * x + shift)", "-x"))
        x = self.inputs_of(self.run_file("tasks", "--bundle", "--filter", "exp_2")[0])["x"]
        outcome, = self.run_file("tasks", "--golden", "golden.py", "--filter", "exp_2")
        np.testing.assert_array_equal(outcome.outputs["y"], -x)
        self.assert_refused(self.run_file("tasks", "--golden", "gone.py")[0], "invalid", "exp/gone.py")
        done = self.opsrun("run", self.write_cases([{"op": "Exp", "shape": [2]}]), "--golden", "golden.py")
        self.assertIn("--golden is for", done.stderr)

    def test_a_failure_travels_without_the_checkout(self):
        for options in ([], ["--golden", "golden.py"]):
            with self.subTest(options):
                ran, = self.run_file("tasks", "--bundle", "--filter", "exp_1", *options)
                x, y = self.inputs_of(ran)["x"], ran.outputs["y"]
                np.save(self.folder / "wrong.npy", y + y)
                failed, = self.run_file("tasks", "--filter", "exp_1", "--got", "y=wrong.npy", *options, command="check")
                self.assertEqual(failed.status, "failed")
                moved = self.folder / f"elsewhere{len(options)}"
                shutil.move(self.folder / "opsrun-out" / "exp_1" / "failed", moved)
                again, = self.run_file(moved, "--bundle")
                np.testing.assert_array_equal(self.inputs_of(again)["x"], x)
                np.testing.assert_array_equal(again.outputs["y"], y)
