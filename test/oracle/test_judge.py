"""The judge is tested like a kernel: right implementations must pass it, and planted faults must not."""

import dataclasses
import json
import math
import typing

import numpy as np

import support
from support import BFloat16

FLOATS = ("float32", "float16", "bfloat16")
erf = np.vectorize(math.erf, otypes=[np.float64])
erfc = np.vectorize(math.erfc, otypes=[np.float64])


def rounded(values, dtype):
    """The values as an input or an output of this dtype."""
    with np.errstate(all="ignore"):
        return BFloat16(values) if dtype == "bfloat16" else np.asarray(values).astype(dtype)


def through_float16(values):
    return values.astype(np.float16).astype(values.dtype)


@dataclasses.dataclass
class Trial:
    """A case, and a kernel from its inputs to its output or outputs."""
    name: str
    case: dict
    kernel: typing.Callable
    arithmetic: typing.Optional[str] = None

    def but(self, name, kernel):
        return dataclasses.replace(self, name=f"{self.name} {name}", kernel=kernel)

    def then(self, name, change):
        return self.but(name, lambda *inputs: change(self.kernel(*inputs)))

    def in_float64(self):
        return dataclasses.replace(self, name=f"{self.name} correctly rounded", arithmetic="float64")


def trial(name, op, dtype, inputs, attrs, kernel):
    case = {"op": op, "inputs": [rounded(values, dtype) for values in inputs], "attrs": attrs}
    shapes = " ".join("x".join(map(str, np.shape(values))) for values in inputs)
    return Trial(f"{name} {dtype} {shapes}", case, kernel, "float32" if dtype == "float16" else None)


def add(dtype, a, c):
    return trial("add", "ElementwiseBinary", dtype, [a, c], {}, np.add)


def unary(name, dtype, a, kernel):
    return trial(name, "Permutation", dtype, [a], {"opA": name, "modeA": "i", "modeD": "i"}, kernel)


def exp(dtype, a):
    return unary("exp", dtype, a, np.exp)


def gelu(dtype, a):
    """The usual formula, which cancels for negative arguments."""
    return unary("gelu", dtype, a, lambda x: x * 0.5 * (1 + erf(x * math.sqrt(0.5)).astype(x.dtype)))


def row_sums(dtype, a):
    return trial("sum", "Reduction", dtype, [a], {"modeA": "ij", "modeD": "i"}, lambda x: x.sum(axis=1))


def gemm(dtype, a, b):
    return trial("gemm", "Contraction", dtype, [a, b], {"modeA": "ik", "modeB": "kj", "modeD": "ij"}, np.matmul)


def qr(dtype, x, mode="reduced"):
    def factors(matrix):
        return (np.zeros(0), np.linalg.qr(matrix, "r")) if mode == "r" else tuple(np.linalg.qr(matrix, mode))
    return trial(f"qr {mode}", "Qr", dtype, [x], {"mode": mode}, factors)


def changed(array, index, change):
    result = array.copy()
    result[index] = change(result[index])
    return result


class JudgeTest(support.CaseTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)

    def normal(self, *shape, dtype="float32"):
        values = self.random.standard_normal(shape)
        return values + 1j * self.random.standard_normal(shape) if "complex" in dtype else values

    def wide_ranging(self, count, decades):
        return self.normal(count) * 10 ** self.random.uniform(-decades, decades, count)

    def with_other_signs(self, factors):
        """Multiplies Q's columns by signs or phases, and R's rows by their inverses."""
        q, r = factors
        count = r.shape[-2]
        signs = np.exp(1j * self.normal(count)) if np.iscomplexobj(r) else self.random.choice([-1, 1], count)
        signs[0] = -1
        return (q * signs if q.size else q), r * signs.conj()[:, None]

    def assert_statuses(self, names, outcomes, status):
        wrong = [f"{name}: {outcome['status']}: {outcome['error']}"
                 for name, outcome in zip(names, outcomes, strict=True) if outcome["status"] != status]
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong))

    def entries(self, *arguments):
        done = self.opsrun(*arguments, "--json")
        self.assertTrue(done.stdout, done.stderr)
        return json.loads(done.stdout)["cases"]


class DumpTrials(JudgeTest):
    """As a developer works: make a bundle, run a kernel on its inputs, and check the dump."""

    def dump(self, trial, entry):
        inputs = [support.load_tensor(self.folder / "bundle" / tensor["file"]) for tensor in entry["inputs"]]
        with np.errstate(all="ignore"):
            results = trial.kernel(*[values.astype(trial.arithmetic or values.dtype) for values in inputs])
        for output, values in zip(entry["outputs"], results if isinstance(results, tuple) else [results], strict=True):
            if output["file"]:
                path, tensor = self.folder / "dump" / output["file"], rounded(values, output["dtype"])
                path.parent.mkdir(parents=True, exist_ok=True)
                np.save(path, tensor.saved_form() if isinstance(tensor, BFloat16) else tensor)

    def assert_judged(self, trials, status):
        path, names = self.write_cases([trial.case for trial in trials]), [trial.name for trial in trials]
        bundle = self.entries("run", path, "--bundle", "--out", "bundle")
        self.assert_statuses(names, bundle, "ok")
        for one, entry in zip(trials, bundle):
            self.dump(one, entry)
        verdicts = self.entries("check", path, "--got", "dump")
        self.assert_statuses(names, verdicts, status)
        return verdicts

    def assert_pass(self, trials):
        self.assert_judged(trials, "ok")

    def assert_pass_in_either_arithmetic(self, trials):
        self.assert_pass(trials + [one.in_float64() for one in trials])

    def assert_caught(self, faults, words=""):
        """`faults` holds a right trial and its faulty twin, so that only the fault can be what fails."""
        self.assert_pass([right for right, _ in faults])
        for verdict in self.assert_judged([faulty for _, faulty in faults], "failed"):
            self.assertIn(words, verdict["error"])

    def assert_change_caught(self, trials, change, words=""):
        self.assert_caught([(one, one.then("with a fault", change)) for one in trials], words)

    def one_of_each(self, dtype):
        return [add(dtype, self.normal(1001), self.normal(1001)), exp(dtype, self.normal(1001)),
                gelu(dtype, self.normal(1001)), row_sums(dtype, self.normal(33, 1000)),
                gemm(dtype, self.normal(17, 300), self.normal(300, 33))]

    def every_float(self):
        return [one for dtype in FLOATS for one in self.one_of_each(dtype)]


class DumpTest(DumpTrials):
    def test_right_adds_pass(self):
        a = self.normal(5000)
        limits = np.array([0, -0.0, np.inf, -np.inf, np.nan, 65504, -65504, 3e38, -3e38, 6e-8, 1e-40, 1])
        operands = [(a, self.normal(5000)), (a, -a * (1 + 1e-3 * self.normal(5000))), (a * 1e-40, a[::-1] * 1e-39),
                    (self.wide_ranging(5000, 30), self.wide_ranging(5000, 30)), (limits[:, None], limits)]
        self.assert_pass_in_either_arithmetic([add(dtype, *pair) for dtype in FLOATS for pair in operands])

    def test_right_functions_pass(self):
        arguments = [np.linspace(-110, 95, 5001), np.linspace(-8, 8, 5001), self.wide_ranging(5000, 4)]
        trials = [function(dtype, x) for function in (exp, gelu) for dtype in FLOATS for x in arguments]
        uncancelled = gelu("float32", arguments[1]).but("by erfc", lambda x: x * erfc(-x * math.sqrt(0.5)) / 2)
        self.assert_pass_in_either_arithmetic([*trials, uncancelled])

    def test_right_long_sums_pass(self):
        half = self.normal(4, 20000)
        rows = [self.normal(2, 200000), self.random.uniform(0, 0.1, (2, 200000)), np.full((1, 100000), 0.1),
                np.hstack([half, -half]), self.wide_ranging(40000, 3).reshape(4, -1)]
        self.assert_pass_in_either_arithmetic([row_sums(dtype, a) for dtype in FLOATS for a in rows])

    def test_right_products_pass(self):
        basis = np.linalg.qr(self.normal(64, 64))[0]
        operands = [(self.normal(33, 65), self.normal(65, 17)), (self.normal(8, 4096), self.normal(4096, 8)),
                    (abs(self.normal(8, 2048)), abs(self.normal(2048, 8))), (basis.T, basis),
                    (self.normal(9, 50) * 1e-21, self.normal(50, 9) * 1e-21)]
        trials = [gemm(dtype, *pair) for dtype in FLOATS for pair in operands]
        in_order = [one.but("term by term", lambda a, b: sum(map(np.outer, a.T, b))) for one in trials]
        self.assert_pass_in_either_arithmetic(trials + in_order)

    def test_right_factors_pass_with_any_signs(self):
        trials = [qr(dtype, x, mode) for dtype in ("float16", "float32", "float64", "complex64", "complex128")
                  for mode in ("reduced", "complete", "r")
                  for x in (self.normal(3, 40, 17, dtype=dtype), self.normal(5, 33, dtype=dtype), np.ones((30, 9)),
                            self.normal(24, 7, dtype=dtype) * np.logspace(-3, 3, 7))]
        self.assert_pass(trials + [one.then("with other signs", self.with_other_signs) for one in trials])

    def test_an_unwritten_tail_fails(self):
        self.assert_change_caught(self.every_float(), lambda d: changed(d, np.s_[..., -1], np.zeros_like))

    def test_one_nan_fails(self):
        self.assert_change_caught(self.every_float(), lambda d: changed(d, (7,) * d.ndim, lambda _: np.nan))

    def test_zeros_for_tiny_data_fail(self):
        trials = []
        for dtype, scale in (("float32", 1e-30), ("bfloat16", 1e-30), ("float16", 1e-5)):
            a = self.normal(20, 50) * scale
            trials += [add(dtype, a, a), gelu(dtype, a.ravel()), row_sums(dtype, a), gemm(dtype, a, self.normal(50, 9)),
                       exp(dtype, math.log(scale) + self.normal(100))]
        self.assert_change_caught(trials, np.zeros_like)

    def test_zeros_for_the_small_values_among_large_ones_fail(self):
        trials = []
        for dtype in FLOATS:
            scales = np.logspace(-5, 3, 200)
            a = self.normal(200, 20) * scales[:, None]
            trials += [add(dtype, a, a), exp(dtype, np.log(scales)), gelu(dtype, scales), row_sums(dtype, a),
                       gemm(dtype, a, self.normal(20, 5))]
        self.assert_change_caught(trials, lambda d: np.where(abs(d) < 1e-4, 0, d))

    def test_float16_precision_in_a_float32_kernel_fails(self):
        trials = [*self.one_of_each("float32"), row_sums("float32", self.normal(16, 20000)),
                  gemm("float32", self.normal(8, 4096), self.normal(4096, 8))]
        faults = [(one, one.then("rounding its result", through_float16)) for one in trials]
        faults += [(one, one.but("rounding its inputs", lambda *x, one=one: one.kernel(*map(through_float16, x))))
                   for one in [*trials, qr("float32", self.normal(64, 32)), qr("float32", self.normal(64, 32), "r")]]
        self.assert_caught(faults)

    def test_a_float16_accumulator_fails(self):
        right = row_sums("float16", self.random.uniform(0, 1, (8, 2000)))
        self.assert_caught([(right, right.but("in float16", lambda a: np.cumsum(a, 1, np.float16)[:, -1]))])

    def test_the_tanh_form_of_gelu_fails_in_float32(self):
        right = gelu("float32", self.normal(1000))
        self.assert_caught([(right, right.but(
            "by tanh", lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x ** 3)))))])

    def test_a_dropped_term_fails(self):
        sums = [row_sums(dtype, self.normal(16, 1000)) for dtype in FLOATS]
        sums += [row_sums("float32", self.normal(4, 100000)), row_sums("float32", np.ones((1, 20000)))]
        products = [gemm(dtype, self.normal(8, k), self.normal(k, 8)) for dtype in FLOATS for k in (33, 4097)]
        self.assert_caught([(one, one.but("less a term", lambda a: a[:, :-1].sum(axis=1))) for one in sums] +
                           [(one, one.but("less a term", lambda a, b: a[:, :-1] @ b[:-1])) for one in products])

    def test_a_count_off_by_one_fails(self):
        def counts(x):
            return np.bincount(x.astype(int), minlength=2)
        x = self.random.integers(0, 2, 400000)
        trials = [trial("histogram", "Histogram", dtype, [x], {"bins": 2, "min": 0, "max": 2}, counts)
                  for dtype in ("float32", "int8")]
        trials.append(dataclasses.replace(trials[0], case={**trials[0].case, "outputs": {"y": {"dtype": "float32"}}}))
        self.assert_change_caught(trials, lambda y: y + [0, 1])

    def factorings(self):
        return [qr(dtype, self.normal(3, 40, 17, dtype=dtype)) for dtype in ("float16", "float32", "complex64")]

    def test_a_q_that_is_not_orthogonal_fails_though_the_product_is_right(self):
        shear = changed(np.eye(17), (2, 11), lambda _: 0.02)
        self.assert_change_caught(self.factorings(), lambda f: (f[0] @ shear, np.linalg.inv(shear) @ f[1]),
                                  "not orthonormal")

    def test_gram_schmidt_fails_where_it_loses_orthogonality(self):
        def gram_schmidt(x):
            q = x.copy()
            for j in range(x.shape[1]):
                q[:, j] -= q[:, :j] @ (q[:, :j].T @ x[:, j])
                q[:, j] /= np.linalg.norm(q[:, j])
            return q, np.triu(q.T @ x)
        right = qr("float32", np.vander(np.linspace(0, 1, 50), 7))
        self.assert_caught([(right, right.but("by Gram-Schmidt", gram_schmidt))], "not orthonormal")

    def test_a_sign_changed_in_q_alone_fails(self):
        self.assert_change_caught(self.factorings(), lambda f: (changed(f[0], np.s_[2, :, 16], np.negative), f[1]),
                                  "column 16 of matrix 2")

    def test_an_r_that_is_not_triangular_fails(self):
        self.assert_change_caught(self.factorings(), lambda f: (f[0], changed(f[1], (1, 9, 3), lambda _: 1e-6)),
                                  "not triangular")


class ExpectTest(JudgeTest):
    def assert_expectations(self, cases, status):
        entries = self.entries("run", self.write_cases(cases))
        self.assert_statuses([f"case {i + 1}" for i in range(len(cases))], entries, status)

    @staticmethod
    def expecting(case, **tensors):
        return {**case, "outputs": {name: {"expect": tensor} for name, tensor in tensors.items()}}

    def each_way(self, case, q, r):
        return [self.expecting(case, q=q, r=r), self.expecting(case, q=q), self.expecting(case, r=r)]

    def test_a_sum_that_cancels_meets_numpys_and_tiny_data_does_not_meet_zeros(self):
        half = self.normal(4, 5000).astype(np.float32)
        a = np.hstack([half, -half[:, ::-1] * np.float32(1 + 2 ** -20)])
        self.assert_expectations([self.expecting(row_sums("float32", a).case, d=a.sum(axis=1))], "ok")
        self.assert_expectations([self.expecting(row_sums("float32", half * 1e-30).case, d=np.zeros(4, "f"))], "failed")

    def test_an_output_may_choose_its_rule_and_tolerances(self):
        a = self.random.uniform(1, 2, 100).astype(np.float32)

        def cases(*settings):
            return [{**add("float32", a, a).case, "outputs": {"d": {"expect": a * 2.001, **one}}} for one in settings]
        self.assert_expectations(cases({"rtol": 1e-3}, {"atol": 3e-3}, {"rule": "mixed"}), "ok")
        self.assert_expectations(cases({}, {"rtol": 1e-4}, {"atol": 1e-4}, {"rule": "exact"}), "failed")

    def test_factors_from_another_library_may_differ_in_sign(self):
        """The matrix of NumPy issue 25487, whose factors changed sign with a LAPACK upgrade."""
        x = np.array([[1.0, 1, 0], [1, 0, 1], [0, 1, 1]])
        case, (q, r), signs = qr("float64", x).case, np.linalg.qr(x), np.array([1, -1, 1])
        np.testing.assert_allclose(np.diag(self.outputs_of([case])[0]["r"]), [-1.414214, 1.224745, 1.154701], 1e-6)
        self.assert_expectations(self.each_way(case, q, r) + self.each_way(case, q * signs, r * signs[:, None]), "ok")
        self.assert_expectations([self.expecting(case, q=q * signs, r=r)], "failed")

    def test_either_factor_may_be_expected_alone_in_any_inexact_dtype(self):
        cases = []
        for dtype, stored in (("float32", "float32"), ("float32", "float64"), ("float64", "float16"),
                              ("float16", "float16"), ("float32", "bfloat16"), ("float32", "complex64"),
                              ("complex64", "complex128"), ("complex128", "complex64")):
            for mode in ("reduced", "complete"):
                for x in (self.normal(2, 40, 17, dtype=dtype), self.normal(5, 33, dtype=dtype), np.ones((30, 9)),
                          np.zeros((4, 3))):
                    one = qr(dtype, x, mode)
                    factors = self.with_other_signs(one.kernel(x.astype(dtype) * np.ones(1)))
                    cases += self.each_way(one.case, *[rounded(factor, stored) for factor in factors])
        self.assert_expectations(cases, "ok")

    def test_a_float16_result_may_be_expected_in_a_wider_dtype(self):
        x = self.normal(40, 17).astype(np.float16)
        q, r = map(through_float16, np.linalg.qr(x.astype(np.float32)))
        self.assert_expectations(self.each_way(qr("float16", x).case, q, r), "ok")

    def test_a_wrong_factor_fails_alone(self):
        cases = []
        for dtype in ("float32", "complex64"):
            x = self.normal(20, 6, dtype=dtype).astype(dtype)
            case, (q, r) = qr(dtype, x).case, np.linalg.qr(x)
            last_astray = np.linalg.qr(x, "complete")[0][:, [0, 1, 2, 3, 4, 6]]
            cases += [self.expecting(case, q=wrong) for wrong in (
                q[:, [0, 1, 3, 2, 4, 5]], last_astray, q * 1.001, changed(q, 4, np.negative), q * np.nan)]
            cases += [self.expecting(case, r=wrong) for wrong in (
                changed(r, np.s_[:, 3], np.negative), r * 1.001, r[::-1], np.zeros_like(r), r * np.nan)]
        cases += [self.expecting(case, q=np.linalg.qr(x.real)[0]), self.expecting(case, r=np.linalg.qr(x.real)[1])]
        self.assert_expectations(cases, "failed")

    def test_q_alone_shows_a_nan_only_in_a_column_that_it_depends_on(self):
        x = self.normal(3, 5).astype(np.float32)
        q = np.linalg.qr(x)[0]
        for column, status in ((4, "ok"), (0, "failed")):
            spoilt = changed(x, (1, column), lambda _: np.nan)
            self.assert_expectations([self.expecting(qr("float32", spoilt).case, q=q)], status)
