""".npz, .safetensors and .pt files: the samples, what the real libraries write, and damaged ones."""

import collections
import importlib.util
import io
import json
import pickle
import shutil
import struct
import time
import unittest
import warnings
import zipfile

import numpy as np

from definition_support import needs_torch
from support import ROOT, CaseTest

SAMPLES = ROOT / "test" / "user-files"
COUNTING = np.arange(6, dtype=np.float32).reshape(2, 3)
SAME = "def same(x): return x"


def text(word):
    return b"X" + struct.pack("<I", len(word)) + word.encode()


def integers(*values):
    return b"(" + b"".join(b"\x8a\x08" + struct.pack("<q", value) for value in values) + b"t"


def pickled_tensor(shape=(2, 3), strides=(3, 1), offset=0, count=6, key="0", more=b"",
                   rebuild=b"torch._utils\n_rebuild_tensor_v2"):
    storage = b"(" + text("storage") + b"ctorch\nFloatStorage\n" + text(key) + text("npu:0")
    storage += integers(count)[1:-1] + b"tQ"
    view = integers(offset)[1:-1] + integers(*shape) + integers(*strides)
    return b"c" + rebuild + b"\n(" + storage + view + b"\x89ccollections\nOrderedDict\n)R" + more + b"tR"


class ContainerTest(CaseTest):
    def read(self, *names):
        return self.run_cases([{"op": "same", "define": SAME, "inputs": {"x": str(name)}} for name in names])

    def assert_read(self, expected):
        for (name, want), outcome in zip(expected.items(), self.read(*expected)):
            with self.subTest(str(name)):
                self.assertEqual(outcome.status, "ok", outcome.error)
                got, = outcome.outputs.values()
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
                np.testing.assert_array_equal(got, want)

    def assert_widened(self, expected):
        for name, want in expected.items():
            done = self.opsrun("convert", name, "wide.npy", "--to-dtype", "float32")
            self.assertEqual(done.returncode, 0, done.stderr)
            np.testing.assert_array_equal(np.load(self.folder / "wide.npy"), want, str(name))

    def assert_each_refused(self, expected):
        start = time.monotonic()
        for (name, words), outcome in zip(expected.items(), self.read(*expected)):
            with self.subTest(str(name)):
                self.assert_refused(outcome, "invalid", words)
        self.assertLess(time.monotonic() - start, 30)

    def write_pt(self, name, body, data=COUNTING.tobytes(), order="little", method=zipfile.ZIP_STORED):
        with zipfile.ZipFile(self.folder / name, "w", method) as archive:
            archive.writestr("any name/data.pkl", b"\x80\x02" + body + b".")
            archive.writestr("any name/byteorder", order)
            archive.writestr("any name/data/0", data)
        return name

    def write_safetensors(self, name, header, data):
        encoded = (header if isinstance(header, str) else json.dumps(header)).encode()
        (self.folder / name).write_bytes(struct.pack("<Q", len(encoded)) + encoded + data)
        return name


class Samples(ContainerTest):
    def test_each_has_its_right_reading(self):
        base = np.arange(24, dtype=np.float32).reshape(4, 6)
        ids = np.array([1, -2 ** 40])
        self.assert_read({SAMPLES / name: want for name, want in {
            "tensor.pt": COUNTING, "views.pt:base": base, "views.pt:transposed": base.T,
            "views.pt:window": base[1:3, 2:5:2], "views.pt:expanded": np.tile(base[3, :2], (3, 1)),
            "views.pt:scalar": base[2, 5], "views.pt:empty": base[:0], "mixed.pt:u16": np.uint16([0, 65535]),
            "mixed.pt:mask": np.array([True, False]), "mixed.pt:list.0": ids,
            "mixed.pt:list.1": np.float16([0.5, 65504]), "state_dict.pth:weight": COUNTING,
            "state_dict.pth:bias": np.float32([-1, 1]), "weights.safetensors:w": COUNTING,
            "weights.safetensors:ids": ids, "weights.safetensors:scalar": np.int32(7),
            "weights.safetensors:empty": np.zeros((0, 3), np.float16), "stored.npz:arr_0": COUNTING,
            "stored.npz:arr_1": np.array([1, -2]), "deflated.npz:x": COUNTING,
            "deflated.npz:y": COUNTING.astype(np.float16)}.items()})

    def test_dtypes_that_numpy_lacks(self):
        bf16, e4m3 = [1, -2.5, 3.140625], [0, 1, -1.5, 448, 2 ** -9, np.nan]
        self.assert_widened({SAMPLES / name: np.float32(want) for name, want in {
            "mixed.pt:bf16": bf16, "mixed.pt:e4m3": e4m3, "weights.safetensors:bf16": bf16,
            "weights.safetensors:e4m3": e4m3, "weights.safetensors:e8m0": [1, 2, 2 ** -127],
            "weights.safetensors:fp4": [0.5, 1, 6, -6]}.items()})

    def test_refusals_say_what_to_do(self):
        self.assert_each_refused({SAMPLES / name: words for name, words in {
            "whole_module.pt": "torch.nn.modules.linear.Linear", "whole_module.pt:weight": "state dict",
            "legacy.pt": "legacy", "state_dict.pth": ":NAME with one of weight, bias",
            "state_dict.pth:wieght": "it has weight, bias", "mixed.pt:step": "has no tensor 'step'",
            "mixed.pt:list": "mask, list.0, list.1", "tensor.pt:x": "give the file alone",
            "absent.npz:x": "absent.npz cannot be read"}.items()})

    def test_a_file_cut_anywhere_is_refused(self):
        names = {}
        for name in ("tensor.pt", "stored.npz:arr_0", "deflated.npz:x", "weights.safetensors:ids"):
            file = name.split(":")[0]
            whole = (SAMPLES / file).read_bytes()
            for length in (*range(0, len(whole), 41), len(whole) - 1):
                (self.folder / f"{length}{file}").write_bytes(whole[:length])
                names[f"{length}{name}"] = "again"
        self.assert_each_refused(names)


class Npz(ContainerTest):
    def test_what_numpy_writes(self):
        random = np.random.default_rng(1)
        arrays = {"a/b:c.bin": random.random((300, 500)), "fortran": np.asfortranarray(random.random((70, 9, 5))),
                  "big-endian": random.integers(-999, 999, 7).astype(">i2"), "名": np.bool_([True]),
                  "none": np.zeros((0, 2), np.complex64)}
        np.savez(self.folder / "12:30.npz", **arrays, words=np.array(["a"]))
        np.savez_compressed(self.folder / "z.npz", **arrays)
        (self.folder / "x.npz:folder").mkdir()
        np.save(self.folder / "x.npz:folder" / "x.npy", COUNTING)
        np.savez(self.folder / "x.npz:folder" / "x.npz", COUNTING)
        self.assert_read({f"{file}:{name}": array.astype(array.dtype.newbyteorder("="))
                          for file in ("12:30.npz", "z.npz") for name, array in arrays.items()})
        self.assert_read({f"x.npz:folder/{name}": COUNTING for name in ("x.npy", "x.npz", "x.npz:arr_0")})

    def test_a_changed_byte_never_changes_the_numbers(self):
        names = []
        for file, name in (("stored.npz", "arr_0"), ("deflated.npz", "x")):
            whole = (SAMPLES / file).read_bytes()
            for at in range(0, len(whole), 2):
                (self.folder / f"{at}{file}").write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1:])
                names.append(f"{at}{file}:{name}")
        outcomes = self.read(*names)
        self.assertTrue(any("CRC" in (outcome.error or "") for outcome in outcomes))
        for outcome in outcomes:
            self.assertIn(outcome.status, ("ok", "invalid"))
            for got in outcome.outputs.values():
                np.testing.assert_array_equal(got, COUNTING)

    def test_a_member_keeps_to_its_size_and_to_the_limit(self):
        saved = io.BytesIO()
        np.save(saved, COUNTING)
        size = len(saved.getvalue())
        for name, data, declared in (("long.npz", saved.getvalue() + bytes(1 << 20), size),
                                     ("short.npz", saved.getvalue()[:-4], size),
                                     ("bomb.npz", saved.getvalue(), 5 << 30)):
            with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("x.npy", data)
                archive.getinfo("x.npy").file_size = declared
        self.assert_each_refused({"long.npz": "past its declared size", "short.npz": "less than its declared size",
                                  "bomb.npz": "the limit is 4 GiB"})

    def test_a_member_beyond_4_gib(self):
        with open(self.folder / "far.npz", "wb") as file:
            file.seek(5 << 30)
            np.savez(file, x=COUNTING)
            file.seek(0)
            file.write(b"PK")
        self.assert_read({"far.npz": COUNTING})


class Safetensors(ContainerTest):
    def test_an_inconsistent_header_is_refused(self):
        good = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
        half = {"dtype": "F32", "shape": [3], "data_offsets": [0, 12]}
        headers = [({"x": {**good, "shape": [2, 4]}}, "should hold 32 bytes"),
                   ({"x": {**good, "shape": [-2, -3]}}, "damaged shape"),
                   ({"x": {**good, "shape": [2 ** 40] * 2}}, "overflows"),
                   ({"x": {**good, "shape": [1] * 9}}, "rank 9"),
                   ({"x": {**good, "dtype": "F6_E2M3"}}, "F6_E2M3"),
                   ({"x": {**good, "data_offsets": [24, 0]}}, "data_offsets"),
                   ({"x": {**good, "data_offsets": [4, 24]}}, "gap"),
                   ({"x": half}, "by its header"), ({"x": half, "y": good}, "overlaps"), ({"x": 1}, "needs a dtype"),
                   ('{"x": %s, "x": %s}' % (json.dumps(half), json.dumps({**half, "data_offsets": [12, 24]})), "two"),
                   ('{"x": ', "not JSON")]
        self.assert_each_refused({self.write_safetensors(f"{i}.safetensors", header, bytes(24)): words
                                  for i, (header, words) in enumerate(headers)})

    def test_one_of_very_many(self):
        count = 100_000
        header = {f"layer.{i}.w": {"dtype": "I32", "shape": [], "data_offsets": [4 * i, 4 * i + 4]}
                  for i in range(count)}
        self.write_safetensors("many.safetensors", header, np.arange(count, dtype="<i4").tobytes())
        self.assert_read({"many.safetensors:layer.76543.w": np.int32(76543)})
        self.assert_each_refused({"many.safetensors:lyer.76543.w": "did you mean 'layer.76543.w'",
                                  "many.safetensors:76543": "part of layer.76543.w"})


class Pickles(ContainerTest):
    def test_forms_that_other_machines_write(self):
        npu = b"torch_npu.utils.storage\n_rebuild_npu_tensor"
        self.assert_read({name: COUNTING for name in (
            self.write_pt("npu.pt", pickled_tensor(rebuild=npu, more=b"K\x1d")),
            self.write_pt("npu_bool.pt", pickled_tensor(rebuild=npu, more=b"\x88")),
            self.write_pt("big.pt", pickled_tensor(), COUNTING.astype(">f4").tobytes(), "big"),
            self.write_pt("zipped.pt", pickled_tensor(), method=zipfile.ZIP_DEFLATED))})

    def test_nothing_is_run(self):
        class Command:
            def __reduce__(self):
                return open, ("ran", "w")

        self.assert_each_refused({self.write_pt(f"{protocol}.pt", pickle.dumps(Command(), protocol)): "io.open"
                                  for protocol in range(6)})
        self.assertFalse((self.folder / "ran").exists())

    def test_a_view_stays_within_its_storage(self):
        views = [({"offset": 1}, "reach past"), ({"strides": (4, 1)}, "reach past"),
                 ({"strides": (2 ** 62, 2 ** 62)}, "reach past"), ({"strides": (-3, 1), "offset": 3}, "strides"),
                 ({"strides": (1,)}, "strides"), ({"shape": (2 ** 40, 2 ** 40)}, "shape"),
                 ({"shape": (2 ** 40, 3), "strides": (0, 1)}, "limit of 4 GiB"), ({"count": 7}, "storage of 28 bytes"),
                 ({"key": "1"}, "data/1 is missing"), ({"shape": (1,) * 9}, "rank 9")]
        self.assert_each_refused({self.write_pt(f"{i}.pt", pickled_tensor(**view)): words
                                  for i, (view, words) in enumerate(views)})

    def test_a_pickle_cannot_blow_up(self):
        twins = b"}(" + text("a.0") + pickled_tensor() + text("a") + pickled_tensor() + b"\x85u"
        bodies = [(b"]q\0h\0a", "contains itself"), (b")" + b"\x85" * 100_000, "nests deeper"),
                  (b"K\1" + b"q\0h\0\x86" * 60, "names that unpack past"), (b"h\7", "damaged at byte"),
                  (b"X\xff\xff\xff\x7f", "damaged at byte"), (b"R", "damaged at byte"), (b"}(Nu", "damaged at byte"),
                  (b"I1\n", "opcode 0x49"), (twins, "two tensors called 'a.0'"), (b"N", "holds no tensor")]
        self.assert_each_refused({self.write_pt(f"{i}.pt", body): words for i, (body, words) in enumerate(bodies)})


@needs_torch
class RealLibraries(ContainerTest):
    def setUp(self):
        super().setUp()
        self.torch = importlib.import_module("torch")
        self.torch.manual_seed(1)
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")

    def of_every_dtype(self, names):
        return {name: (self.torch.rand(3, 4) * 100).to(getattr(self.torch, name)) for name in names.split()}

    def test_torch_save_in_every_protocol(self):
        torch = self.torch
        base, z = torch.randn(5, 6, 7), torch.randn(3, 4, dtype=torch.complex64)
        tensors = {"permuted": base.permute(2, 0, 1)[1:, ::2], "unfolded": base.unfold(2, 3, 2),
                   "diagonal": base.diagonal(1, 1, 2), "expanded": base[2, :, 3:4].expand(4, 6, 9), "conj": z.conj().T,
                   "neg": z.clone().conj().imag, "neg_conj": z.conj()._neg_view(), "neg_z": z._neg_view(),
                   "neg_int": torch.arange(4)._neg_view(), "parameter": torch.nn.Parameter(base[1]),
                   "long": torch.randn(700, 900).T, "u32": torch.arange(9).to(torch.uint32)[2::3],
                   **self.of_every_dtype("bool int8 uint8 int16 uint16 int32 int64 uint64 float16 float64 complex128")}
        extras = [None, 1.5, 2 ** 70, -2 ** 40, "text", torch.Size([2]), torch.float16, list(range(3000))]
        for protocol in range(2, 6):
            nested = {"extras": extras, "t": collections.OrderedDict(tensors), 7: [(), (base,)]}
            torch.save(nested, self.folder / "all.pt", pickle_protocol=protocol)
            self.assert_read({"all.pt:7.1.0": base.numpy(), **{
                f"all.pt:t.{name}": tensor.numpy(force=True) for name, tensor in tensors.items()}})

    def test_a_key_is_never_replaced_by_its_position(self):
        x = self.torch.from_numpy(COUNTING)
        self.torch.save({(3, "q"): x, (1, "k"): -x, 0.5: [1, 2]}, self.folder / "tuples.pt")
        self.torch.save({0.5: [x]}, self.folder / "floats.pt")
        self.assert_read({"tuples.pt:3.q": COUNTING, "tuples.pt:1.k": -COUNTING})
        self.assert_each_refused({"floats.pt": "rename the key"})

    def test_narrow_dtypes(self):
        torch = self.torch
        tensors = self.of_every_dtype("bfloat16 float8_e4m3fn float8_e5m2 float8_e8m0fnu")
        pairs = torch.arange(0, 240, 10, dtype=torch.uint8).reshape(4, 6)
        torch.save({**{name: tensor.T for name, tensor in tensors.items()},
                    "fp4": pairs.view(torch.float4_e2m1fn_x2)[1:, 1:4]}, self.folder / "narrow.pt")
        values = np.float32([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        codes = np.stack([pairs[1:, 1:4].numpy() & 15, pairs[1:, 1:4].numpy() >> 4], -1).reshape(3, 6)
        self.assert_widened({"narrow.pt:fp4": np.concatenate([values, -values])[codes], **{
            f"narrow.pt:{name}": tensor.T.float().numpy() for name, tensor in tensors.items()}})

    def test_a_file_without_crcs_and_files_that_are_refused(self):
        torch = self.torch
        self.addCleanup(torch.serialization.set_crc32_options, True)
        torch.jit.script(torch.nn.Linear(2, 2)).save(self.folder / "script.pt")
        torch.save(torch.eye(2).to_sparse(), self.folder / "sparse.pt")
        torch.save(torch.eye(2), self.folder / "old.pt", _use_new_zipfile_serialization=False, pickle_protocol=4)
        torch.serialization.set_crc32_options(False)
        torch.save(torch.from_numpy(COUNTING), self.folder / "fast.pt")
        self.assert_read({"fast.pt": COUNTING})
        self.assert_each_refused({"script.pt": "TorchScript", "sparse.pt": "_rebuild_sparse_tensor",
                                  "old.pt": "legacy"})

    @unittest.skipUnless(importlib.util.find_spec("safetensors"), "needs safetensors")
    def test_safetensors(self):
        tensors = self.of_every_dtype("bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 "
                                      "complex64")
        importlib.import_module("safetensors.torch").save_file(tensors, self.folder / "a.safetensors", {"by": "us"})
        self.assert_read({f"a.safetensors:{name}": tensor.numpy() for name, tensor in tensors.items()})


class WhereverAFileGoes(ContainerTest):
    CASE = {"name": "neg", "op": "Neg", "inputs": {"x": "io.npz:x"}}

    def setUp(self):
        super().setUp()
        np.savez(self.folder / "io.npz", x=COUNTING, y=-COUNTING, **{"neg.y": -COUNTING, "other.y": COUNTING})

    def statuses(self, *options, cases=(CASE,)):
        return [outcome.status for outcome in self.run_cases(cases, *options, command="check")]

    def test_expect_and_a_bundle(self):
        cases = [{**self.CASE, "name": name, "outputs": {"y": {"expect": f"io.npz:{name}"}}} for name in "yx"]
        self.assertEqual([outcome.status for outcome in self.run_cases(cases)], ["ok", "failed"])
        self.run_cases(cases[:1], "--bundle")
        (self.folder / "io.npz").unlink()
        shutil.move(self.folder / "opsrun-out", self.folder / "bundle")
        self.assertEqual(self.run_file("bundle/y/case.yaml")[0].status, "ok")

    def test_a_table(self):
        (self.folder / "t.csv").write_text(
            "testcase_name,op_name,input_shapes,input_dtypes,manual_input_binaries,manual_golden_binaries\n" + "".join(
                f"""{name},neg,"((2,3),)","('float32',)","('io.npz:x',)","('io.npz:{name}',)"\n""" for name in "yx"))
        self.assertEqual([outcome.status for outcome in self.run_file("t.csv")], ["ok", "failed"])

    def test_got(self):
        np.savez(self.folder / "plain.npz", x=COUNTING, y=-COUNTING)
        np.savez(self.folder / "lacking.npz", a=COUNTING, b=COUNTING)
        self.write_pt("bare.pt", pickled_tensor(), (-COUNTING).tobytes())
        for got, status in (("y=io.npz:y", "ok"), ("y=io.npz:x", "failed"), ("plain.npz", "ok"), ("bare.pt", "ok"),
                            ("y=bare.pt", "ok"), ("lacking.npz", "failed")):
            self.assertEqual(self.statuses("--got", got), [status], got)
        several = [{**self.CASE, "name": name} for name in ("neg", "other", "absent")]
        self.assertEqual(self.statuses("--got", "io.npz", cases=several), ["ok", "failed", "failed"])
        for got in ("y=io.npz", "y=io.npz:z", "io.npz:y", "absent.pt"):
            self.assertEqual(self.opsrun("check", self.write_cases([self.CASE]), "--got", got).returncode, 2, got)

    def test_a_got_folder(self):
        (self.folder / "dump").mkdir()
        self.write_pt("dump/y.pt", pickled_tensor(), (-COUNTING).tobytes())
        self.assertEqual(self.statuses("--got", "dump"), ["ok"])
        np.save(self.folder / "dump" / "y.npy", -COUNTING)
        self.assertEqual(self.statuses("--got", "dump"), ["ok"])
        self.write_pt("dump/y.pt", pickled_tensor())
        self.assertEqual(self.statuses("--got", "dump"), ["failed"])
