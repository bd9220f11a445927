"""Dimension expressions, with Python's own arithmetic as the oracle."""

import itertools
import random

import numpy as np
from support import CaseTest

FUNCTIONS = {"min": min, "max": max, "bcast": lambda a, b: b if a == 1 else a, "__builtins__": {}}


def evaluate(text, binding):
    return eval(str(text), FUNCTIONS, binding)


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["A", "B", "C", "A", "B", "0", "1", "2", "3", "4", "6", "12"])
    a, b = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    number = rng.choice([2, 2, 3, 4, 6, -2])
    return rng.choice([f"({a} + {b})", f"({a} - {b})", f"{a} + {b}", f"{a}*{b}", f"({a})*{number}",
                       f"({a}) // {number}", f"({a}) % {number}", f"{a} // {b}", f"({a}) % ({b})", f"min({a}, {b})",
                       f"max({a}, {b})", f"bcast({a}, {b})", f"-({a})"])


def shaped(*dims):
    return {"op": "ElementwiseBinary", "inputs": [{"shape": list(dims)}, {"shape": []}]}


class ExpressionTest(CaseTest):
    def infer(self, expressions):
        return self.run_cases([shaped(text) for text in expressions], command="infer")

    def test_results_read_as_a_person_would_write_them(self):
        pairs = [("M + M + (3 - M)", "M + 3"), ("B*12*64 // 768", "B"), ("min(N, N + 1)", "N"), ("S*B*2", "2*B*S"),
                 ("(H + 2 - 3) // 2 + 1", "(H + 1) // 2"), ("N // 2 // 3", "N // 6"), ("(4*N + 6) % 2", 0),
                 ("min(N, min(M, N))", "min(M, N)"), ("max(N // 2, N)", "N"), ("8 - N", "8 - N"), ("max(0, N)", "N"),
                 ("(N + 31) // 32 * 32", "32*((N + 31) // 32)"), ("N // N", "N // N"), ("bcast(N + 2, M)", "N + 2")]
        self.assertEqual([o.entry["outputs"][0]["shape"][0] for o in self.infer(text for text, _ in pairs)],
                         [want for _, want in pairs])

    def test_simplified_forms_agree_on_every_binding_and_parse_back(self):
        rng = random.Random(4)
        texts = [f"0 + {random_expression(rng, rng.randint(1, 4))}" for _ in range(1500)]
        bindings = [dict(zip("ABC", values)) for values in itertools.product(range(3), repeat=3)]
        bindings += [{name: rng.randint(0, 40) for name in "ABC"} for _ in range(15)]
        printed = []
        for text, outcome in zip(texts, self.infer(texts)):
            sound = outcome.status == "ok"
            form = outcome.entry["outputs"][0]["shape"][0] if sound else None
            printed += [form] if sound else []
            original, simplified, conditions = (compile(str(source), "", "eval") for source in (
                text, form, " and ".join(f"({c})" for c in [sound, *outcome.entry["constraints"]])))
            for binding in bindings:
                try:
                    want = eval(original, FUNCTIONS, binding)
                except ZeroDivisionError:
                    want = -1
                self.assertEqual(eval(conditions, FUNCTIONS, binding), want >= 0, (text, binding, outcome.entry))
                if want >= 0:
                    self.assertEqual(eval(simplified, FUNCTIONS, binding), want, (text, form, binding))
        self.assertGreater(len(printed), 1000)
        self.assertEqual([o.entry["outputs"][0]["shape"][0] for o in self.infer(printed)], printed)

    def test_hard_expressions_are_refused_by_name(self):
        refusals = [("(" * 5000 + "N" + ")" * 5000, "64 levels"), ("+".join(f"a{i}" for i in range(5000)), "4,096"),
                    ("*".join(f"(a{i} + b{i})" for i in range(40)), "4,096"), ("N" + "*N" * 100, "64 nested"),
                    ("N // (M - M)", "divides by zero"), ("N*4294967296*4294967296", "64 bits"), ("N / 2", "//"),
                    ("min(M", "quote it"), ("64x32", "commas"), ("0 - N - 1", "0 or more")]
        for outcome, (_, words) in zip(self.infer(text for text, _ in refusals), refusals):
            self.assert_refused(outcome, "invalid", words)


class SymbolTest(CaseTest):
    def test_qr_and_broadcasting(self):
        add = {"op": "ElementwiseBinary"}
        qr, four, fresh, clash = self.run_cases([
            {"op": "Qr", "shape": ["B", "M", "N"]}, {**add, "inputs": [{"shape": ["S"]}, {"shape": [4]}]},
            shaped(-1, "s0", -1), {**add, "inputs": [{"shape": ["S", "S + 1"]}, {"shape": [4, 7]}]}], command="infer")
        self.assertEqual([output["shape"] for output in qr.entry["outputs"]],
                         [["B", "M", "min(M, N)"], ["B", "min(M, N)", "N"]])
        self.assertEqual((four.entry["outputs"][0]["shape"], four.entry["constraints"]), ([4], ["S == 1 or S == 4"]))
        self.assertEqual(fresh.entry["outputs"][0]["shape"], ["s1", "s0", "s2"])
        self.assert_refused(clash, "invalid", "cannot all hold")

    def test_a_header_fixes_symbols_for_every_input(self):
        x = np.ones((3, 7))
        first, whole, wrong, unbound = self.run_cases([
            {"op": "ElementwiseBinary", "inputs": [{"shape": ["K", 1, 1]}, {"file": x, "shape": ["M", "2*K + 1"]}]},
            {"op": "Qr", "inputs": [{"file": x, "shape": [-2]}]},
            {"op": "Qr", "inputs": [{"file": x, "shape": ["N", "N"]}]}, shaped("N")])
        self.assertEqual(first.outputs["d"].shape, (3, 3, 7))
        self.assertEqual(whole.outputs["r"].shape, (3, 7))
        self.assert_refused(wrong, "invalid", "[3, 7]", "[3, 3]")
        self.assert_refused(unbound, "invalid", "--set N=")

    def test_symbols_in_sweep_values_and_flat_lists(self):
        swept, flat, opposed = self.run_cases([
            {"op": "Qr", "shape": "S", "sweep": {"S": [[-1, "s0"]]}},
            {"op": "Qr", "inputs": [{"value": [1, 2, 3, 4], "shape": ["N", 2]}]}, shaped("N - 100", "50 - N")],
            command="infer")
        self.assertEqual(swept.entry["inputs"][0]["shape"], ["s1", "s0"])
        self.assertEqual(flat.entry["constraints"], ["N == 2"])
        self.assert_refused(opposed, "invalid", "negative")

    def test_a_symbolic_view_states_its_bounds(self):
        case = {"op": "Histogram", "inputs": [{"shape": [8], "view": {"shape": ["N"], "strides": [2]}}]}
        constraints = self.run_case(case, command="infer").entry["constraints"]
        self.assertEqual([n for n in range(9) if all(evaluate(c, {"N": n}) for c in constraints)], [0, 1, 2, 3, 4])
