"""Contraction against numpy.einsum."""

import numpy as np
from support import FIELD, BFloat16, CaseTest, as_view

FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
ROUNDOFF = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 2.0**-24, "complex64": 2.0**-24}
UNARY = {"identity": np.positive, "neg": np.negative, "conj": np.conj, "tanh": np.tanh, "abs": np.abs}
SOLUTIONS = ["blocks", "gemm", "direct", "reference"]
# Which of a, b and d have a mode.
ROLES = 3 * ["ab", "ad", "bd"] + ["abd", "abd", "a", "b", "d"]


def case(equation, a, b, c=None, out=None, **attrs):
    """The equation is einsum's, with c's modes as a third input."""
    inputs, output = equation.split("->")
    attrs = {**dict(zip(["modeA", "modeB", "modeC"], inputs.split(","))), "modeD": output, **attrs}
    return {"op": "Contraction", "inputs": {"a": a, "b": b, **({} if c is None else {"c": c})}, "attrs": attrs,
            **({"outputs": {"d": {"dtype": out}}} if out else {})}


def draw(random, shape, dtype):
    """A case's input, and its values."""
    if dtype in INTEGERS:
        values = np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    else:
        values = random.uniform(-1, 1, shape) + (1j * random.uniform(-1, 1, shape) if dtype in COMPLEX else 0)
        if dtype == "bfloat16":
            tensor = BFloat16(values)
            return tensor, tensor.values
        values = np.asarray(values).astype(dtype)
    return (as_view(random, values) if values.size and random.random() < 0.3 else values), values


def random_modes(random):
    """Extents by label, and the modes of a, b and d, and of c or None."""
    extents, modes, most = {}, {"a": [], "b": [], "d": []}, 60000
    for label in "ijklmnop"[:random.integers(0, 9)]:
        extents[label] = min(most, int(random.choice([0] + 6 * [1, 2, 2, 3, 3, 4, 5, 7, 17, 33])))
        most //= max(extents[label], 1)
        for tensor in random.choice(ROLES):
            modes[tensor].append(label)
    own = [label for label in modes["d"] if label not in modes["a"] + modes["b"]]
    if own or random.random() < 0.4:
        modes["c"] = [label for label in modes["d"] if label in own or random.random() < 0.7]
    return extents, {tensor: "".join(random.permutation(labels)) for tensor, labels in modes.items()}


def contract(extents, modes, values, alpha, beta):
    def spread(labels, array):
        kept = array.transpose([labels.index(label) for label in modes["d"] if label in labels])
        return np.broadcast_to(kept.reshape([extents[label] if label in labels else 1 for label in modes["d"]]),
                               [extents[label] for label in modes["d"]])
    kept = "".join(label for label in modes["d"] if label in modes["a"] + modes["b"])
    d = alpha * spread(kept, np.asarray(np.einsum(f"{modes['a']},{modes['b']}->{kept}", values["a"], values["b"])))
    return d + beta * spread(modes["c"], np.asarray(values["c"])) if "c" in modes else d


def assemble(random, extents, modes, dtypes, attrs):
    """A case and the values of its inputs."""
    names = [name for name in "abc" if name in modes]
    drawn = {name: draw(random, [extents[label] for label in modes[name]], random.choice(dtypes)) for name in names}
    equation = ",".join(modes[name] for name in names) + "->" + modes["d"]
    attrs = {key: value for key, value in attrs.items() if "c" in modes or key not in ["beta", "opC"]}
    return case(equation, *[drawn[name][0] for name in names], **attrs), {name: drawn[name][1] for name in names}


def inexact_trial(random, extents, modes):
    """A case, its result, and the summed magnitudes of the result's terms."""
    is_complex = random.random() < 0.3
    dtypes = COMPLEX if is_complex else FLOATS
    dtypes = dtypes if random.random() < 0.4 else [random.choice(dtypes)]
    scalars = [1, 1, 1, 0, -0.5, 3] + is_complex * [1j, 0.5 - 2j]
    alpha, beta = (scalars[random.integers(len(scalars))] for _ in range(2))
    ops = {name: str(random.choice(6 * ["identity"] + list(UNARY))) for name in "abc"}
    attrs = {"alpha": alpha, "beta": beta, **{"op" + name.upper(): op for name, op in ops.items()}}
    trial, values = assemble(random, extents, modes, dtypes, attrs)
    values = {name: UNARY[ops[name]](x.astype(complex if is_complex else float)) for name, x in values.items()}
    sizes = {name: np.abs(x) for name, x in values.items()}
    return trial, contract(extents, modes, values, alpha, beta), contract(extents, modes, sizes, abs(alpha), abs(beta))


class ContractionTest(CaseTest):
    def assert_trials(self, trials, solutions=SOLUTIONS):
        cases = [trial for trial, _, _ in trials]
        for solution in solutions:
            for (trial, want, size), outcome in zip(trials, self.run_cases(cases, "--solution", solution)):
                self.assertEqual(outcome.status, "ok", outcome.error)
                got, dtype = outcome.outputs["d"], outcome.entry["outputs"][0]["dtype"]
                wide = any(given["dtype"] in ["float64", "complex128"] for given in outcome.entry["inputs"])
                allowed = 2.0**(-49 if wide else -20) * size + ROUNDOFF.get(dtype, 0) * np.abs(want)
                self.assertEqual(got.shape, want.shape)
                self.assertTrue(np.all(np.abs(got - want) <= allowed + 2.0**-24 * (dtype == "float16")),
                                (solution, trial["attrs"], outcome.entry["inputs"]))
        self.check_kernels(cases)

    def test_random_modes_dtypes_and_views(self):
        random = np.random.default_rng(1)
        self.assert_trials([inexact_trial(random, *random_modes(random)) for _ in range(400)])

    def test_transposed_factors_whose_columns_are_whole_pages_apart(self):
        random = np.random.default_rng(11)
        cases, products = [], []
        for dtype in ["int16", "float32", "float64", "complex128"]:
            stride = 4096 // np.dtype(dtype).itemsize
            a, b = (random.integers(-3, 4, shape).astype(dtype) for shape in [(131, stride), (16, 140, 131)])
            rows = stride // 4 + 7  # a panel and part of another
            view = {"file": a, "view": {"shape": [16, 131, rows], "strides": [1, stride, 1]}}
            cases.append(case("zkm,znk->zmn", view, b))
            products.append([a[:, z:z + rows].T @ b[z].T for z in range(16)])
        for product, outputs in zip(products, self.outputs_of(cases, "--solution", "blocks")):
            np.testing.assert_array_equal(outputs["d"], product)

    def test_ragged_tiles_and_deep_sums(self):
        random = np.random.default_rng(2)
        trials = []
        for z, m, n, k in 2 * [(1, 530, 70, 9), (2, 20, 601, 5), (1, 131, 133, 70), (5, 3, 4, 9001), (1, 3, 5, 70001),
                               (1, 2, 3, 8193), (1, 260, 3, 600), (1, 1, 1, 40000), (300, 4, 5, 3),
                               (1, 1100, 1, 700), (2, 1, 90, 5000), (3, 9, 27, 300)]:
            modes = {name: "z" + "".join(random.permutation(list(labels)))
                     for name, labels in list(zip("abdc", ["mk", "kn", "mn", "mn"]))[:random.integers(3, 5)]}
            trials.append(inexact_trial(random, dict(z=z, m=m, n=n, k=k), modes))
        self.assert_trials(trials)

    def test_integers_are_exact_and_wrap(self):
        random = np.random.default_rng(3)
        cases, wanted = [], []
        for dtype in 15 * INTEGERS:
            extents, modes = random_modes(random)
            alpha, beta = map(int, random.choice([1, 1, 0, 3, 127] + 2 * [-1] * dtype.startswith("int"), 2))
            trial, values = assemble(random, extents, modes, [dtype], {"alpha": alpha, "beta": beta})
            values = {name: x.astype(np.uint64) for name, x in values.items()}
            cases.append(trial)
            with np.errstate(over="ignore"):
                scalars = np.int64([alpha, beta]).astype(np.uint64)
                wanted.append(contract(extents, modes, values, *scalars).astype(dtype))
        for solution in ["blocks", "direct", "reference"]:
            for outputs, want in zip(self.outputs_of(cases, "--solution", solution), wanted):
                np.testing.assert_array_equal(outputs["d"], want, strict=True)
        self.check_kernels(cases)

    def test_blocks_of_every_edge(self):
        random = np.random.default_rng(5)
        cases, wanted = [], []
        for dtype in 50 * ["float32", "float64", "complex64", "complex128", "int8", "uint16", "int32", "int64"]:
            extents = dict(m=random.choice([1, 2, random.integers(3, 22)]),
                           n=random.choice([1, 2, 3, 4, 5, 8, 13, 16, 21, 31, 70]),
                           k=random.choice([2, 9, 37, 64, 129, 523, 1027, 1100]))
            modes = ["".join(random.permutation(list(labels))) for labels in ["mk", "kn", "mn"]]
            a, b = (random.integers(-99, 99, [extents[label] for label in labels]).astype(dtype)
                    for labels in modes[:2])
            if dtype in COMPLEX:
                a, b = ((x + 1j * random.integers(-9, 9, x.shape)).astype(dtype) for x in (a, b))
            equation = "{},{}->{}".format(*modes)
            cases.append(case(equation, a, b))
            wanted.append(np.einsum(equation, a, b))
        for outputs, want in zip(self.outputs_of(cases, "--solution", "blocks"), wanted):
            np.testing.assert_array_equal(outputs["d"], want, strict=True)
        self.check_kernels(cases)

    def test_error_does_not_grow_with_depth(self):
        depth, tenth = 1 << 23, np.float32([0.1])
        a = {"file": np.full(depth + 1, tenth), "view": {"shape": [2, depth], "strides": [1, 1]}}
        b = {"file": np.ones(1, np.float32), "view": {"shape": [depth, 2], "strides": [0, 0]}}
        for solution in ["blocks", "gemm", "direct"]:
            d = self.outputs_of([case("mk,kn->mn", a, b)], "--solution", solution)[0]["d"]
            np.testing.assert_allclose(d, float(tenth[0]) * depth, rtol=5e-6)

    def test_halves_accumulate_in_float32(self):
        ones = np.ones((2, 3000))
        cases = [case("mk,nk->mn", x, x, alpha=0.128) for x in [ones.astype(np.float16), BFloat16(ones)]]
        for solution in SOLUTIONS:
            for outputs in self.outputs_of(cases, "--solution", solution):
                np.testing.assert_array_equal(outputs["d"], np.full((2, 2), 384))

    def test_nan_and_infinity(self):
        random = np.random.default_rng(4)
        a, b = random.choice([0, 1, -2, 3, np.inf, -np.inf, np.nan], (2, 40, 19), p=4 * [0.24] + [0.02, 0.01, 0.01])
        cases = [case("mk,nk->mn", a.astype(dtype), b.astype(dtype)) for dtype in ["float16", "float32", "float64"]]
        unread = [case("mk,nk,m->mn", a, b, np.ones(40), alpha=0),
                  case("mk,nk,mk->mk", np.ones((40, 19)), np.ones((1, 19)), a, beta=0)]
        for solution in SOLUTIONS:
            for outputs in self.outputs_of(cases, "--solution", solution):
                np.testing.assert_array_equal(outputs["d"], np.einsum("mk,nk->mn", a, b))
            for outputs in self.outputs_of(unread, "--solution", solution):
                np.testing.assert_array_equal(outputs["d"], 1)
        self.check_kernels(cases + unread)

    def test_a_kernel_may_round_16_bit_operands(self):
        a, b = np.random.default_rng(9).normal(size=(2, 40, 40)).astype(np.float16)
        rounded = np.tanh(a.astype(np.float32)).astype(np.float16).astype(np.float32) @ b.astype(np.float32)
        cases = [{**case("mk,kn->mn", x, y, opA="tanh"), "outputs": {"d": {"dtype": "float32", "expect": rounded}}}
                 for x, y in [(a, b), (a.astype(np.float32), b.astype(np.float32))]]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], ["ok", "failed"])

    def test_only_large_inexact_products_go_to_openblas(self):
        matrix, vector = {"shape": [300, 300]}, {"shape": [300]}
        integers, tiny = {**matrix, "dtype": "int32"}, {"shape": [3, 3]}
        cases = [case("mk,kn->mn", x, x) for x in [matrix, integers, tiny]]
        cases += [case("mk,k->m", matrix, vector), case("m,n->mn", vector, vector)]
        self.assertEqual([outcome.entry["solution"] for outcome in self.run_cases(cases, "--isa", "avx2")],
                         ["gemm", "blocks", "blocks", "gemm", "direct"])

    def test_field_reports(self):
        def field(name):
            return FIELD / f"{name}_a.npy", FIELD / f"{name}_b.npy"
        first, second, summed, dot = self.run_cases([
            case("bij,bjk->bik", *field("E01")), case("bjk,bij->bik", *reversed(field("E01"))),
            case("ik,jk->ij", *field("E02")), case("i,i->", *field("E05"))])
        self.assert_refused(first, "invalid", "'b'", "1 in a", "2 in b")
        self.assert_refused(second, "invalid", "'b'", "2 in a", "1 in b")
        self.assert_refused(summed, "invalid", "'k'", "1 in a", "3 in b")
        np.testing.assert_array_equal(dot.outputs["d"], np.load(FIELD / "E05_want.npy"), strict=True)

    def test_mistakes(self):
        x = np.ones((2, 2))
        unlabelled = case("mk,kn->mn", x, x)
        del unlabelled["attrs"]["modeD"]
        trials = [(unlabelled, "modeD is missing"), (case("mk,kn,mk->mn", x, x, x), "'k' of c"),
                  (case("mm,kn->mn", x, x), "axes 0 and 1"), (case("mk,kn->mz", x, x), "'z'"),
                  (case("mk,kn->mn", x, x + 1j, out="float64"), "complex")]
        for (_, words), outcome in zip(trials, self.run_cases([trial for trial, _ in trials])):
            self.assert_refused(outcome, "invalid", words)
