"""Qr against NumPy's LAPACK, against its definition, and on inputs that broke other libraries."""

import itertools

import numpy as np

from support import FIELD, CaseTest

DTYPES = ["float16", "float32", "float64", "complex64", "complex128"]
MODES = ["reduced", "complete", "r"]
SOLUTIONS = ["lanes", "tall", "unblocked", "blocked", "reference"]


def qr(x, mode="reduced", **fields):
    return {"op": "Qr", "inputs": {"x": x}, "attrs": {"mode": mode}, **fields}


def normal(rng, shape, dtype):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def takes(solution, shape, mode="reduced"):
    m, n = shape[-2:]
    return {"lanes": m <= 512, "tall": m >= 2 * n and mode != "complete"}.get(solution, True)


def awkward_matrices(rng, shape, dtype):
    """A batch whose matrices lack rank, or lie at the ends of the dtype's range."""
    m, n = shape
    limits = np.finfo(dtype)
    x = normal(rng, shape, dtype)
    high = limits.maxexp - 3 - int(np.log2(m))
    factors = [0, np.arange(n) % 2, 2.0 ** high, float(limits.tiny) / 16, 2.0 ** rng.integers(limits.minexp, high, n),
               2.0 ** rng.integers(limits.minexp, high, (m, 1))]
    return np.stack([np.ones(shape), np.triu(x), x[:, :1] * x[:1], *(x.astype(np.result_type(x, float)) * factor
                                                                     for factor in factors)]).astype(dtype)


class QrTest(CaseTest):
    def assert_near(self, got, want, epsilons):
        self.assertEqual(got.shape, want.shape)
        tolerance = epsilons * float(np.finfo(got.dtype).eps) * np.abs(want).max(initial=0)
        np.testing.assert_allclose(got.astype(complex), want, rtol=0, atol=tolerance, equal_nan=False)

    def assert_factors(self, x, outputs, epsilons=32):
        """Each column is held to its own norm, in long double so that nothing overflows."""
        limits = np.finfo(x.dtype)
        x, q, r = (array.astype(np.clongdouble) for array in (x, outputs["q"], outputs["r"]))
        bound = (2 if limits.bits == 16 else epsilons) * np.longdouble(limits.eps)
        self.assertFalse(np.tril(r, -1).any())
        self.assertLessEqual(np.abs(q.conj().swapaxes(-1, -2) @ q - np.eye(q.shape[-1])).max(), bound)
        allowed = bound * np.linalg.norm(x, axis=-2) + np.longdouble(limits.smallest_subnormal) * r.shape[-2]
        self.assertTrue((np.linalg.norm(q @ r - x, axis=-2) <= allowed).all())

    def test_every_solution_gives_lapacks_factors(self):
        rng = np.random.default_rng(1)
        shapes = [(1, 1), (9, 5, 5), (2, 3, 7, 2), (3, 40), (20, 37), (3, 70, 33), (4500, 10)]
        for solution in SOLUTIONS:
            inputs = [(normal(rng, shape, dtype), mode)
                      for shape, dtype, mode in itertools.product(shapes, DTYPES, MODES)
                      if takes(solution, shape, mode) and (mode != "complete" or shape[-2] < 100)]
            results = self.outputs_of([qr(*item) for item in inputs], "--solution", solution)
            for (x, mode), outputs in zip(inputs, results):
                with self.subTest(solution=solution, shape=x.shape, dtype=x.dtype, mode=mode):
                    q, r = np.linalg.qr(x.astype(complex), "complete" if mode == "complete" else "reduced")
                    epsilons = 1 if x.dtype == np.float16 else 200
                    self.assertEqual((outputs["q"].dtype, outputs["r"].dtype), (x.dtype, x.dtype))
                    self.assert_near(outputs["q"], np.zeros(0) if mode == "r" else q, epsilons)
                    self.assert_near(outputs["r"], r, epsilons)

    def test_columns_with_nothing_to_reflect_keep_their_sign(self):
        x = np.zeros((40, 3), np.float32)
        x[:3] = [[2, 1e30, 1], [0, -1e-30, 4], [0, 0, 5]]
        for solution in SOLUTIONS:
            outputs, = self.outputs_of([qr(x)], "--solution", solution)
            np.testing.assert_array_equal(outputs["q"], np.eye(40, 3), solution)
            np.testing.assert_array_equal(outputs["r"], x[:3], solution)

    def test_rank_deficient_tiny_and_huge_matrices(self):
        rng = np.random.default_rng(2)
        inputs = [awkward_matrices(rng, shape, dtype) for shape in [(6, 3), (5, 30), (45, 20)] for dtype in DTYPES]
        for solution in SOLUTIONS:
            taken = [x for x in inputs if takes(solution, x.shape)]
            for x, outputs in zip(taken, self.outputs_of([qr(x) for x in taken], "--solution", solution)):
                with self.subTest(solution=solution, shape=x.shape, dtype=x.dtype):
                    self.assert_factors(x, outputs)

    def test_error_does_not_grow_with_the_number_of_rows(self):
        x = np.full((300000, 2), 0.7, np.float32)
        x[::2, 1] = 0.1
        for solution in ["tall", "unblocked"]:
            self.assert_factors(x, self.outputs_of([qr(x)], "--solution", solution)[0])

    def test_field_inputs_with_known_factors(self):
        names = ["Q02", "Q02b", "Q03", "Q08", "Q10"]
        for solution in ["lanes", "unblocked", "blocked", "reference"]:
            results = self.outputs_of([qr(FIELD / f"{name}_a.npy") for name in names], "--solution", solution)
            for (name, outputs), factor in itertools.product(zip(names, results), "qr"):
                with self.subTest(solution=solution, name=name, factor=factor):
                    self.assert_near(outputs[factor], np.load(FIELD / f"{name}_want_{factor}.npy").astype(float), 4)

    def test_field_q12_many_tiny_matrices(self):
        outcome = self.run_case(qr(FIELD / "Q12_a.npy"))
        self.assertEqual(outcome.entry["solution"], "lanes")
        self.assert_factors(np.load(FIELD / "Q12_a.npy"), outcome.outputs)

    def test_field_x04_nan_spoils_only_its_own_matrix(self):
        for solution in ["lanes", "unblocked", "blocked", "reference"]:
            outputs, = self.outputs_of([qr(FIELD / "X04_a.npy")], "--solution", solution)
            for factor in "qr":
                self.assert_near(outputs[factor][0], np.load(FIELD / f"X04_want_{factor}.npy").reshape(-1, 2, 2)[0], 4)
            self.assertTrue(np.isnan(outputs["r"][1]).any())

    def test_field_q05_and_other_empty_shapes(self):
        field, no_columns, no_matrices, vast = self.outputs_of([
            qr(FIELD / "Q05_a.npy"), qr(np.zeros((2, 3, 0)), "complete"), qr(np.zeros((0, 4, 2))),
            qr({"shape": [10 ** 15, 0, 3]})])
        for factor in "qr":
            self.assertEqual(field[factor].shape, np.load(FIELD / f"Q05_want_{factor}.npy").shape)
        np.testing.assert_array_equal(no_columns["q"], [np.eye(3)] * 2)
        self.assertEqual([outputs["r"].shape for outputs in (no_columns, no_matrices, vast)],
                         [(2, 3, 0), (0, 2, 2), (10 ** 15, 0, 3)])

    def test_field_q09_bfloat16_is_unsupported(self):
        outcome = self.run_case(qr({"file": FIELD / "Q09_a.npy", "dtype": "bfloat16"}))
        self.assert_refused(outcome, "unsupported", *DTYPES)

    def test_attributes_spell_one_mode(self):
        widths = [({}, 2), ({"some": True}, 2), ({"some": False}, 5), ({"full_matrices": False}, 2),
                  ({"full_matrices": True}, 5), ({"some": False, "mode": "complete"}, 5)]
        results = self.outputs_of([{"op": "Qr", "shape": [5, 2], "attrs": attrs} for attrs, _ in widths])
        self.assertEqual([outputs["q"].shape for outputs in results], [(5, width) for _, width in widths])

    def test_refusals(self):
        clash, with_r, vector, real = self.run_cases([
            {"op": "Qr", "shape": [5, 2], "attrs": {"some": True, "full_matrices": True}},
            {"op": "Qr", "shape": [5, 2], "attrs": {"some": True, "mode": "r"}},
            qr(np.ones(3)), qr(np.eye(2, dtype=complex), outputs={"r": {"dtype": "float64"}})])
        self.assert_refused(clash, "invalid", "some", "full_matrices")
        self.assert_refused(with_r, "invalid", "'r'")
        self.assert_refused(vector, "invalid", "rank 1")
        self.assert_refused(real, "invalid", "imaginary")

    def test_outputs_are_rounded_once_to_the_requested_dtype(self):
        rng = np.random.default_rng(3)
        for shape in [(9, 6, 4), (150, 140), (5000, 9), (3, 700)]:
            x = normal(rng, shape, "float16")
            wide = {"q": {"dtype": "float32"}, "r": {"dtype": "complex128"}}
            narrow, widened, single = self.outputs_of([qr(x), qr(x, outputs=wide), qr(x.astype(np.float32))])
            for factor in "qr":
                self.assertEqual(widened[factor].dtype, wide[factor]["dtype"])
                np.testing.assert_array_equal(widened[factor], single[factor])
                np.testing.assert_array_equal(narrow[factor], single[factor].astype(np.float16))

    def test_bits_do_not_depend_on_threads(self):
        shapes = [[700, 9, 7], [5, 130, 120], [420, 400], [9000, 20], [3, 5000, 4], [40, 3000]]
        cases = [qr({"shape": shape}) for shape in shapes]
        for one, many in zip(self.outputs_of(cases, "--threads", 1), self.outputs_of(cases, "--threads", 3)):
            for factor in "qr":
                self.assertEqual(one[factor].tobytes(), many[factor].tobytes())

    def test_only_large_matrices_load_openblas(self):
        for order, loads in [(64, False), (300, True)]:
            report = self.opsrun("run", self.write_cases([qr({"shape": [order, order]})]), "--json",
                                 "--isa", "avx2").stdout
            self.assertEqual("OpenBLAS" in report, loads)

    def test_kernels_on_ragged_shapes(self):
        rng = np.random.default_rng(4)
        ranges = [[(1, 20), (1, 10), (1, 10)], [(1, 10), (1, 50), (1, 50)], [(1, 3), (100, 180), (100, 180)],
                  [(1, 3), (2100, 5000), (1, 20)], [(1, 3), (1, 24), (500, 2500)]]
        cases = []
        for dtype, mode, extents in itertools.product(DTYPES, MODES, ranges):
            shape = [rng.integers(*extent) for extent in extents]
            if mode != "complete" or shape[1] < 200:
                x = {"shape": shape, "dtype": dtype, "fill": rng.choice(["normal", "uniform", "edges", "ones"])}
                wanted = rng.choice([dtype, "complex64" if "complex" in dtype else "bfloat16", "complex128"])
                cases.append(qr(x, mode, seed=len(cases), outputs={rng.choice(["q", "r"]): {"dtype": wanted}}))
        cases += [qr(awkward_matrices(rng, (4200, 9), dtype)) for dtype in ["float32", "complex128"]]
        self.check_kernels(cases + [qr({"shape": [540, 530]}), qr({"shape": [2400, 135]})])
