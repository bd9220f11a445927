"""How a case calls a Python function: where it is found, what its parameters get, and what comes back."""

import json
import textwrap

import numpy as np
from support import CaseTest, as_view

X = np.arange(-6, 6, dtype=np.float32).reshape(3, 4)


def defined(text, inputs=None, **fields):
    """A case that calls the function f."""
    return {"define": "import torch\n" + textwrap.dedent(text), "op": "f", "inputs": inputs, **fields}


def shapes_of(tensors):
    return {tensor["name"]: tensor["shape"] for tensor in tensors}


class DefinitionCaseTest(CaseTest):
    def run_text(self, text, *options, command="run"):
        path = self.folder / "written.yaml"
        path.write_text(textwrap.dedent(text))
        return self.run_file(path, *options, command=command)

    def assert_outputs(self, outcome, **want):
        self.assertEqual(outcome.status, "ok", outcome.error)
        self.assertEqual(list(outcome.outputs), list(want))
        for name, values in want.items():
            np.testing.assert_array_equal(outcome.outputs[name], values, name)


class FindingTest(DefinitionCaseTest):
    def test_a_file_is_relative_to_the_case(self):
        (self.folder / "deep").mkdir()
        (self.folder / "deep" / "ops.py").write_text("def twice(x):\n    return x + x\ndef less(x):\n    return -x\n")
        path = self.folder / "deep" / "case.yaml"
        path.write_text(f"{{op: $O, sweep: {{O: ['ops.py:twice', 'ops.py:less']}}, inputs: [{self.save(X)}]}}")
        twice, less = self.run_file(path)
        self.assert_outputs(twice, y=2 * X)
        self.assert_outputs(less, y=-X)
        self.assertEqual((twice.entry["op"], twice.entry["core"]), ("twice", "unknown"))

    def test_library_functions(self):
        names = {"torch.cumsum": {"dim": 1}, "numpy.cumsum": {"axis": 1}, "np.cumsum": {"axis": -1}}
        for outcome in self.run_cases([{"op": op, "inputs": [X], "attrs": attrs} for op, attrs in names.items()]):
            self.assert_outputs(outcome, y=X.cumsum(1))
        for outcome in self.run_cases([{"op": op, "inputs": [X]} for op in ("F.relu", "torch.nn.functional.relu")]):
            self.assert_outputs(outcome, y=np.maximum(X, 0))
            self.assertEqual(outcome.entry["op"], "torch.nn.functional.relu")

    def test_define_as_a_default_beside_built_ins(self):
        own, shadowing, built_in = self.run_text(f"""
            define: |
              def price(x):  # in $USD
                  return x * len("$N")
              def Neg(x):
                  return x
            inputs: [{self.save(X)}]
            cases: [{{op: price}}, {{op: Neg}}, {{op: Abs}}]""")
        self.assert_outputs(own, y=2 * X)
        self.assert_outputs(shadowing, x=X)
        self.assert_outputs(built_in, y=abs(X))
        self.assertEqual([outcome.entry["core"] for outcome in (shadowing, built_in)], ["unknown", "aicore"])

    def test_errors_point_into_the_case_file(self):
        block, inline, escaped = self.run_text("""\
            shape: [2]
            op: f
            cases:
              - define: |

                  def f(x):
                      return x + nothing
              - {name: é, define: "def f(x): return nothing"}
              - {define: "def f(x):\\n return nothing"}
            """)
        self.assert_refused(block, "invalid", "written.yaml:7:22: ", "nothing")
        self.assert_refused(inline, "invalid", "written.yaml:8:41: ")
        self.assert_refused(escaped, "invalid", "written.yaml:9:14: define:2:9: ")

    def test_what_cannot_be_found(self):
        (self.folder / "ops.py").write_text("def twice(x):\n    return x + x\n")
        (self.folder / "huge.py").write_text("#" * (1 << 20) + "\ndef f(x): return x\n")
        (self.folder / "latin.py").write_bytes(b"# \xe9\ndef f(x): return x\n")
        refusals = [({"op": "absent.py:f"}, "invalid", "cases.yaml:1:10: "),
                    ({"op": "ops.py"}, "invalid", "ops.py:FUNCTION"),
                    ({"op": "ops.py:twise"}, "invalid", "twice"), ({"op": "huge.py:f"}, "invalid", "1 MiB"),
                    ({"op": "latin.py:f"}, "invalid", "UTF-8"), ({"op": "torch.fft.fft"}, "unsupported", "torch.fft"),
                    ({"op": "torch.no_such"}, "unsupported", "no_such"),
                    ({"op": "torch._enter"}, "unsupported", "_enter"),
                    ({"op": "f", "define": ["x"]}, "invalid", "define"),
                    ({"op": "neg", "define": "def Neg(x): return x"}, "invalid", "define's 'Neg'")]
        outcomes = self.run_cases([{**case, "shape": [2]} for case, *_ in refusals])
        for (case, status, word), outcome in zip(refusals, outcomes, strict=True):
            with self.subTest(**case):
                self.assert_refused(outcome, status, word)


class ArgumentsTest(DefinitionCaseTest):
    def test_any_number_of_inputs_and_outputs(self):
        text = """
            def f(a, b, c, d, e, g):
                low, high, flags = a + b + c, d * e * g, a > g
                return low, high, flags"""
        values = [X + i for i in range(6)]
        for outcome in self.run_cases([defined(text, values), defined(text, dict(zip("gedcba", values[::-1])))]):
            self.assert_outputs(outcome, low=sum(values[:3]), high=np.prod(values[3:], 0), flags=X > X + 5)

    def test_no_input_at_all(self):
        self.assert_outputs(self.run_case(defined("def f(n): return torch.arange(n)", attrs={"n": 4})), y=range(4))

    def test_listed_inputs_pass_over_the_attrs(self):
        index = np.array([[3], [0], [1]])
        outcome = self.run_case({"op": "torch.gather", "inputs": [X, index], "attrs": {"dim": 1}})
        self.assert_outputs(outcome, y=np.take_along_axis(X, index, 1))

    def test_lists_nulls_and_views(self):
        text = """
            def f(parts, bias=1):
                return torch.cat([p for p in parts if p is not None]) * (2 if bias is None else bias)"""
        view = as_view(np.random.default_rng(1), X)
        listed, null, given = self.run_cases([defined(text, [[X, None, view]]),
                                              defined(text, {"parts": [X], "bias": None}), defined(text, [[X], X])])
        self.assert_outputs(listed, y=np.concatenate([X, X]))
        self.assertEqual(list(shapes_of(listed.entry["inputs"])), ["parts0", "parts2"])
        self.assert_outputs(null, y=2 * X)
        self.assert_outputs(given, y=X * X)

    def test_star_parameters(self):
        text = """
            def f(first, /, k=2, *rest, scale=1, **more):
                return (first * k + sum(rest) + sum(more.values())) * scale"""
        listed, named = self.run_cases([defined(text, [X, X + 1, X + 2], attrs={"k": 3, "scale": 2}),
                                        defined(text, {"first": X, "rest": [X], "../z": X}, attrs={"w": 5})],
                                       "--bundle")
        self.assert_outputs(listed, y=(5 * X + 3) * 2)
        self.assert_outputs(named, y=4 * X + 5)
        self.assertEqual(list(shapes_of(named.entry["inputs"])), ["first", "rest0", "___z"])

    def test_the_cases_shape_and_dtype(self):
        outcome = self.run_case(defined("def f(x, w, k: int, bias=None): return x * w * k", {"w": {"shape": [4]}},
                                        shape=[3, 4], dtype="float16", attrs={"k": 2}), command="infer")
        self.assertEqual([(each["name"], each["dtype"], each["shape"]) for each in outcome.entry["inputs"]],
                         [("x", "float16", [3, 4]), ("w", "float16", [4])])
        self.assertEqual(outcome.entry["attrs"], {"k": 2, "bias": None})

    def test_generated_data_does_not_depend_on_other_arguments(self):
        text = "def f(a, b, c): return c"
        with_b, without = self.outputs_of([defined(text, inputs, shape=[9]) for inputs in ({}, {"b": None})])
        np.testing.assert_array_equal(with_b["c"], without["c"])

    def test_attributes_are_typed_as_written(self):
        values = {"3": "3", "-0x10": "-16", "3.0": "3.0", "1e-3": "0.001", "-.inf": "-math.inf", "1+2j": "1+2j",
                  "true": "True", "False": "False", "null": "None", "None": "None", "none": "'none'", "no": "'no'",
                  "'3'": "'3'", '"true"': "'true'", "'None'": "'None'", "$S": "7", "[1, [a, 2.5]]": "[1, ['a', 2.5]]",
                  "{a: 1, 2: [b]}": "{'a': 1, 2: ['b']}"}
        cases = "".join(f"""
            - attrs: {{value: {written}}}
              sweep: {{S: 7}}
              op: f
              define: |
                import math
                def f(value=0):
                    want = {python}
                    return value == want and f"{{value}}" == f"{{want}}" """ for written, python in values.items())
        for written, outcome in zip(values, self.run_text(cases), strict=True):
            with self.subTest(written):
                self.assert_outputs(outcome, y=True)

    def test_a_dtypes_name_serves_as_a_dtype(self):
        tests = ["d == torch.float16", "not d != torch.float16", "d is torch.float16", "d is not torch.int8",
                 "d in (torch.int8, torch.float16)", "{torch.int8: False, torch.float16: True}.get(d)",
                 "x.to(d).dtype == torch.float16"]
        given = [("d", word, test) for word in ("float16", "torch.float16", "half") for test in tests]
        given += [(parameter, "float16", "isinstance(d, torch.dtype) and d.is_floating_point")
                  for parameter in ("d=torch.int8", "d: torch.dtype", "d: Optional[torch.dtype] = None")]
        given += [("d", "torch.float32", "str(x.dtype) == d"), ("d: str", "torch.float16", "d.endswith('16')"),
                  ("d", "float16", "d == 'float16'"), ("d", "np.float16", "d(1).itemsize == 2")]
        cases = [defined(f"def f(x, {parameter}): return {test}", [X], attrs={"d": word})
                 for parameter, word, test in given]
        for each, outcome in zip(given, self.run_cases(cases), strict=True):
            with self.subTest(each):
                self.assert_outputs(outcome, y=True)

    def test_a_list_is_a_tuple_where_the_function_asks_for_one(self):
        given = {"s=(1,)": True, "s: Tuple[int, int]": True, "s: tuple | None = None": True, "s": False,
                 "s: list[tuple]": False}
        cases = [defined(f"def f(x, {parameter}): return s == x.shape", [X], attrs={"s": [3, 4]})
                 for parameter in given]
        for (parameter, want), outcome in zip(given.items(), self.run_cases(cases), strict=True):
            with self.subTest(parameter):
                self.assert_outputs(outcome, y=want)

    def test_a_word_for_a_bool_is_refused(self):
        cases = [defined("def f(x, flag=True): return x if flag else -x", [X], attrs={"flag": "no"}),
                 defined("def f(x, flag: bool): return x if flag else -x", [X], attrs={"flag": "False"}),
                 {"op": "torch.sum", "inputs": [X], "attrs": {"dim": 0, "keepdim": "OFF"}}]
        for outcome in self.run_cases(cases):
            self.assert_refused(outcome, "invalid", "write true or false")

    def test_an_annotation_chooses_the_library(self):
        cases = [defined(f"import numpy as np\ndef f(x{annotation}): return x.var()", [X])
                 for annotation in (": np.ndarray", ": torch.Tensor", "")]
        for outcome, ddof in zip(self.run_cases(cases), (0, 1, 1), strict=True):
            np.testing.assert_allclose(outcome.outputs["y"], X.var(ddof=ddof), rtol=1e-6)

    def test_reports_hold_attributes_with_their_defaults(self):
        attrs = {"mode": 'say "a"', "sizes": [1, "b", None, [2.5]], "words": ["a", "b"], "table": {"k": [True]}}
        case = defined("def f(x, mode, sizes, words, table, eps=1e-6, dims=(0, 1), top=float('inf')): return x", [X],
                       attrs=attrs)
        self.assertEqual(self.run_case(case).entry["attrs"], {**attrs, "eps": 1e-6, "dims": [0, 1], "top": "inf"})

    def test_names_differ_by_case(self):
        path = self.folder / "case.yaml"
        path.write_text(json.dumps(self.plain({
            **defined("def f(x, X, k, K):\n    y, Y = x * k, X * K\n    return y, Y", {"x": X}, attrs={"k": 2}),
            "cases": [{"inputs": {"X": X + 1}, "attrs": {"K": 3}, "outputs": {"Y": {"dtype": "int8"}}}]})))
        outcome, = self.run_file(path)
        self.assert_outputs(outcome, y=2 * X, Y=3 * X + 3)
        self.assertEqual([each.dtype for each in outcome.outputs.values()], [np.float32, np.int8])

    def test_wrong_arguments(self):
        text = "def f(x, gamma, epsilon=1): return x * gamma"
        refusals = [(defined(text, [X]), "needs its parameter gamma"),
                    (defined(text, [X, X], attrs={"epsilom": 2}), "did you mean 'epsilon'"),
                    (defined(text, {"X": X, "gamma": X}), "unknown parameter 'X'"),
                    (defined(text, {"x": X, "gamma": X}, attrs={"gamma": 2}), "gamma is given twice"),
                    (defined(text, [X] * 4), "4 inputs"), (defined(text, [X, 2]), "{value: ...}"),
                    (defined(text, [X, X], outputs={"z": {}}), "unknown output 'z'"),
                    (defined("def f(x, dim): return x.cumsum(dim)", shape=[3, 4]), "nor attrs gives dim"),
                    ({"op": "torch.topk", "inputs": [X], "attrs": {"k": "K"}, "sweep": {"K": 2}}, "write $K")]
        for (_, words), outcome in zip(refusals, self.run_cases([case for case, _ in refusals]), strict=True):
            with self.subTest(words):
                self.assert_refused(outcome, "invalid", words)


class OutputsTest(DefinitionCaseTest):
    def test_each_has_its_dtype_and_expectation(self):
        def case(doubled):
            return defined("def f(x):\n    same, doubled = x + 0, x * 2\n    return same, doubled", [X],
                           outputs={"doubled": {"dtype": "float16", "expect": doubled.astype(np.float16)}})
        right, wrong = self.run_cases([case(2 * X), case(3 * X)])
        self.assert_outputs(right, same=X, doubled=2 * X)
        self.assertEqual([(each["dtype"], each["kernel_dtype"]) for each in right.entry["outputs"]],
                         [("float32", "float32"), ("float16", "float32")])
        self.assert_refused(wrong, "failed", "doubled")

    def test_every_output_has_a_file_of_its_own(self):
        name = "n" * 300
        text = f"def f(x):\n    {name}a, {name}b = x + 1, x + 2\n    return {name}a, {name}b"
        outputs, = self.outputs_of([defined(text, [X])])
        np.testing.assert_array_equal(list(outputs.values()), [X + 1, X + 2])

    def test_symbolic_shapes_and_conditions(self):
        text = "def f(a, b):\n    assert a.shape[0] > 1\n    return torch.cat([a @ b, a @ b])"
        entry = self.run_case(defined(text, [{"shape": ["M", "K"]}, {"shape": ["L", "N"]}]), command="infer").entry
        self.assertEqual(shapes_of(entry["outputs"]), {"y": ["2*M", "N"]})
        self.assertCountEqual(entry["constraints"], ["M >= 2", "K == L"])

    def test_bench_counts_bytes_and_operations(self):
        case = defined("def f(a, b): return a @ b", [{"shape": [2, 3]}, {"shape": [3, 5]}])
        timing = self.run_case(case, "--time", "0.01", command="bench").entry["timing"]
        self.assertEqual((timing["bytes"], timing["flops"]), (4 * (6 + 15 + 10), 2 * 2 * 3 * 5))


class IntegerInputsTest(DefinitionCaseTest):
    HEAD = "def f(x, count): return x[:count.item()]"

    def test_values_steer_the_trace(self):
        for count in (np.array(2), {"value": 2, "dtype": "uint8"}, {"shape": [], "dtype": "int32", "range": [2, 2]},
                      {"value": "N", "dtype": "int64"}):
            self.assert_outputs(self.run_case(defined(self.HEAD, [X, count], sweep={"N": 2})), y=X[:2])

    def test_values_may_be_symbols(self):
        case = defined("def f(x, sizes): return x.reshape(sizes.tolist())",
                       [{"shape": ["2*N"]}, {"value": ["N", 2], "dtype": "int64"}])
        self.assertEqual(shapes_of(self.run_case(case, command="infer").entry["outputs"]), {"y": ["N", 2]})

    def test_a_generated_index_out_of_range_says_what_to_do(self):
        def case(**fields):
            return defined("def f(table, ids): return table[ids]", [X, {"shape": [50], "dtype": "int64", **fields}])
        bad, good = self.run_cases([case(), case(range=[0, 2])], command="check")
        self.assert_refused(bad, "invalid", "range: [0, 2]")
        self.assertEqual(good.status, "ok", good.error)
