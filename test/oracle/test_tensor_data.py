"""Tensors in and out: .npy, .bin and generated data."""

import numpy as np
from support import FIELD, CaseTest

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]


def copy_of(tensor):
    return {"op": "ElementwiseBinary", "inputs": {"a": tensor, "c": tensor}, "attrs": {"gamma": 0}}


class TensorFileTest(CaseTest):
    def assert_reads(self, pairs):
        for outputs, (_, want) in zip(self.outputs_of([copy_of(tensor) for tensor, _ in pairs]), pairs):
            self.assertEqual(outputs["d"].shape, np.shape(want))
            np.testing.assert_array_equal(outputs["d"], want)

    def test_files_that_broke_other_readers(self):
        matrix = np.arange(6).reshape(2, 3)
        self.assert_reads([(FIELD / f"{name}.npy", want) for name, want in [
            ("N01_fortran", matrix), ("N02_bigendian", matrix), ("N03_v2", matrix), ("N03_v3", matrix), ("N05_0d", 5),
            ("N06_empty", np.zeros((0, 3))), ("N11_no_comma", np.arange(6)), ("N12_f8", [1, 2])]])
        self.assert_reads([({"file": FIELD / name, "dtype": "bf16"}, np.arange(4))
                           for name in ["N08_bf16.npy", "N08b_bf16_resaved.npy"]])

    def test_any_order_of_bytes_and_axes(self):
        random = np.random.default_rng(1)
        shapes = [tuple(random.integers(1, 6, random.integers(0, 6))) for _ in range(30)] + [(1500, 3001), (0, 2)]
        arrays = [np.array(random.standard_normal(shape), random.choice(["<f2", ">f2", ">f4", "<f8", ">f8"]), order="F")
                  for shape in shapes]
        self.assert_reads([(array, array) for array in arrays])

    def test_integers_and_complex_in_either_byte_order(self):
        cases = [{"op": "Histogram", "inputs": [np.array([1, 2, 2], np.dtype(name).newbyteorder(order))],
                  "attrs": {"bins": 3, "min": 0, "max": 3}} for name in INTEGERS for order in "<>"]
        for outputs in self.outputs_of(cases):
            np.testing.assert_array_equal(outputs["y"], [0, 1, 2])
        matrix = np.load(FIELD / "N02b_bigendian_complex.npy").reshape(1, 1)
        outputs, = self.outputs_of([{"op": "Qr", "inputs": [matrix]}])
        np.testing.assert_allclose(outputs["q"] @ outputs["r"], [[1 + 2j]], rtol=1e-6)

    def test_raw_files(self):
        np.arange(6, dtype="f2").tofile(self.folder / "x.bin")
        self.assert_reads([({"file": "x.bin", "dtype": "half", "shape": [3, 2]}, np.arange(6).reshape(3, 2))])
        self.assert_refused(self.run_case(copy_of("x.bin")), "invalid", "dtype and shape")
        self.assert_refused(self.run_case(copy_of({"file": "x.bin", "dtype": "float", "shape": [6]})), "invalid", "24")

    def test_bad_files_say_why(self):
        np.savez(self.folder / "archive.npz", np.zeros(2))
        (self.folder / "archive.npz").rename(self.folder / "archive.npy")
        (self.folder / "long.npy").write_bytes((FIELD / "N12_f8.npy").read_bytes() + b"x")
        (self.folder / "header.npy").write_bytes(b"\x93NUMPY\2\0\xff\xff\xff\x7f")
        refusals = [(FIELD / "N09_truncated.npy", "24 bytes", "has 20"), ("long.npy", "has 17"),
                    ("header.npy", "1 MiB"), ({"file": FIELD / "N12_f8.npy", "dtype": "complex64"}, "holds float64"),
                    ({"file": FIELD / "N12_f8.npy", "shape": [1, 2]}, "has shape [2]"),
                    (FIELD / "N08_bf16.npy", "bfloat16"), (np.array([{}]), "object"), (np.zeros(2, "f4,i4"), "record"),
                    (np.array(["text"]), "<U4"), (np.zeros([1] * 9), "rank 9"),
                    ("archive.npy", "zip", "ending"), (".", "regular")]
        for outcome, (_, *words) in zip(self.run_cases([copy_of(refusal[0]) for refusal in refusals]), refusals):
            self.assert_refused(outcome, "invalid", *words)

    def test_a_file_cut_at_any_byte_is_invalid(self):
        whole = (FIELD / "N03_v2.npy").read_bytes()
        for length in range(len(whole)):
            (self.folder / f"{length}.npy").write_bytes(whole[:length])
        for outcome in self.run_cases([copy_of(f"{length}.npy") for length in range(len(whole))]):
            self.assert_refused(outcome, "invalid")


class GeneratedDataTest(CaseTest):
    def draw(self, *options, **tensor):
        return self.outputs_of([copy_of({"shape": [300001], **tensor})], *options)[0]["d"]

    def test_uniform_is_philox(self):
        # NumPy's generator advances its counter before drawing, so it starts at the fifth word.
        words = np.random.Philox(key=7, counter=0).random_raw(8).view(np.int64)
        np.testing.assert_array_equal(self.draw("--seed", 7, dtype="float64")[4:12], words * 2.0**-63)

    def test_bytes_depend_on_the_seed_and_input_alone(self):
        for fill in ["uniform", "normal", "edges"]:
            first = self.draw("--threads", 1, "--isa", "baseline", fill=fill)
            np.testing.assert_array_equal(first, self.draw("--threads", 3, fill=fill))
            self.assertGreater(np.mean(first != self.draw("--seed", 1, fill=fill)), 0.9)
        outputs, = self.outputs_of([{"op": "ElementwiseBinary", "shape": [99], "attrs": {"gamma": -1}}])
        self.assertTrue(outputs["d"].all())

    def test_distributions(self):
        uniform = self.draw(dtype="float16", range=[0.1, 0.3]).astype(float)
        self.assertTrue(0.1 <= uniform.min() < 0.101 and 0.299 < uniform.max() <= 0.3)
        normal = self.draw(fill="normal", dtype="float64")
        np.testing.assert_allclose([normal.mean(), normal.std(), np.mean(abs(normal) < 1)], [0, 1, 0.6827], atol=0.006)
        np.testing.assert_array_equal(self.draw(fill="arange"), np.arange(300001))
        edges = self.draw(fill="edges", shape=[13])
        limits = np.finfo("f4")
        self.assertTrue(np.isnan(edges).any())
        self.assertLessEqual({np.inf, -np.inf, limits.max, limits.min, limits.smallest_subnormal, 0}, set(edges))

    def test_integers_cover_their_range_inclusively(self):
        cases = [{"op": "Histogram", "shape": [20000], "dtype": name, "attrs": {"bins": 103, "min": -1, "max": 102},
                  "outputs": {"y": {"dtype": "int64"}}} for name in INTEGERS]
        for outputs in self.outputs_of(cases):
            np.testing.assert_array_equal(outputs["y"] > 100, [False] + [True] * 101 + [False])


def chosen(dtype, values, count=300001, **more):
    return {"define": "def same(x):\n    return x\n", "op": "same",
            "inputs": {"x": {"shape": [count], "dtype": dtype, "fill": "choice", "values": values, **more}}}


class ChoiceTest(CaseTest):
    def test_draws_each_value_about_as_often_on_any_machine(self):
        lists = {"float16": [0, 1.5, -np.inf], "bfloat16": [1, 2, np.inf], "bool": [False, True],
                 "uint64": [0, 2**64 - 1], "int8": [-128, 3], "complex128": [1 + 2j, -1j], "float32": list(range(300))}
        cases = [chosen(*pair) for pair in lists.items()]
        first = self.outputs_of(cases)
        second = self.outputs_of(cases, "--threads", 1, "--isa", "baseline")
        for values, one, other in zip(lists.values(), first, second):
            (drawn,), (again,) = one.values(), other.values()
            self.assertEqual(drawn.tobytes(), again.tobytes())
            found, counts = np.unique(drawn, return_counts=True)
            self.assertEqual(set(found.tolist()), set(values))
            np.testing.assert_allclose(counts, drawn.size / len(values), atol=5 * (drawn.size / len(values))**0.5)

    def test_refusals(self):
        refused = [(chosen("int8", [1, 300]), "300"), (chosen("int32", [-np.inf]), "-inf"),
                   (chosen("float16", [1e6]), "largest value"), (chosen("float32", []), "one number or more"),
                   (chosen("float32", None), "add values"), (chosen("float32", [1], range=[0, 1]), "takes no range"),
                   (chosen("float32", [1], fill="normal"), "fill: choice")]
        for outcome, (_, words) in zip(self.run_cases([case for case, _ in refused]), refused):
            self.assert_refused(outcome, "invalid", words)
