"""`convert`, and the reading and writing of stored tensors under it, against NumPy."""

import itertools
import json
import os
import pty
import signal
import subprocess
import time

import numpy as np

from support import BUILD, ROOT, RUNNER, CaseTest

SAMPLES = ROOT / "test" / "user-files"
CHANNELS_FIRST = {"FRACTAL_NZ": None, "NC1HWC0": "NCHW", "NDC1HWC0": "NCDHW", "FRACTAL_Z": "NCHW"}


def padded(array, multiples):
    return np.pad(array, [(0, -extent % multiples.get(axis, 1)) for axis, extent in enumerate(array.shape)])


def blocked(array, layout, c0):
    """The stored form of a channels-first array."""
    if layout == "FRACTAL_NZ":
        lead = array.ndim - 2
        *batch, m, n = (array := padded(array, {lead: 16, lead + 1: c0})).shape
        return np.moveaxis(array.reshape(*batch, m // 16, 16, n // c0, c0), lead + 2, lead)
    n, c, *space = (array := padded(array, {0: 16 if layout == "FRACTAL_Z" else 1, 1: c0})).shape
    split = array.reshape(n, c // c0, c0, *space)
    if layout == "FRACTAL_Z":
        return split.transpose(1, 3, 4, 0, 2).reshape(c // c0 * space[0] * space[1], n // 16, 16, c0)
    return split.transpose((0, 1, 3, 4, 2) if layout == "NC1HWC0" else (0, 3, 1, 4, 5, 2))


def raw(array, bits=None):
    """The bytes of a .bin."""
    if bits not in (1, 4):
        return array.tobytes()
    return np.packbits(np.unpackbits(array.reshape(-1, 1), axis=1, count=bits, bitorder="little"),
                       bitorder="little").tobytes()


def shape_text(shape):
    return json.dumps(list(shape))


def read_safetensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    spans = sorted(entry["data_offsets"] for entry in header.values())
    assert [0] + [end for _, end in spans] == [begin for begin, _ in spans] + [len(data) - start]
    return {name: (entry["dtype"], entry["shape"], data[start:][slice(*entry["data_offsets"])])
            for name, entry in header.items()}


class ConvertTest(CaseTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(19)

    def noise(self, shape, dtype):
        """Any bits, with the width of an element in a .bin."""
        bits = {"int4": 4, "float4_e2m1": 4, "uint1": 1}.get(dtype)
        if bits:
            return self.random.integers(0, 2 ** bits, shape, dtype=np.uint8), bits
        size = np.dtype(dtype).itemsize
        return np.frombuffer(self.random.bytes(int(np.prod(shape)) * size), dtype).reshape(shape), 8 * size

    def put(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def convert(self, source, target, *options):
        self.done = self.opsrun("convert", source, target, *options)
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        return self.folder / str(target).split(":")[0]

    def refused(self, words, *arguments):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        done = self.opsrun("convert", *arguments)
        self.assertEqual(done.returncode, 2, done.stdout)
        self.assertIn(words, done.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def assert_bytes(self, path, want):
        self.assertTrue(path.read_bytes() == want, self.done.args)

    def assert_array(self, path, want):
        got = np.load(path)
        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), self.done.args)
        self.assertTrue(got.tobytes() == want.tobytes(), self.done.args)


class Layouts(ConvertTest):
    def both_ways(self, layout, shape, dtype, c0, axes=None):
        """`shape` has its channels first."""
        array, bits = self.noise(shape, dtype)
        stored, filled = (blocked(one, layout, c0) for one in (array, np.ones(shape, bool)))
        logical = array.transpose([CHANNELS_FIRST[layout].index(letter) for letter in axes]) if axes else array
        name = f"{layout},c0={c0}" + (f",axes={axes}" if axes else "")
        claim = "--dtype", dtype, "--shape", shape_text(logical.shape)
        plain = self.put("plain.bin", raw(logical, bits))
        self.assert_bytes(self.convert(plain, "to.bin", *claim, "--to-format", name), raw(stored, bits))
        dirty = self.put("dirty.bin", raw(np.where(filled, stored, self.noise(stored.shape, dtype)[0]), bits))
        self.assert_bytes(self.convert(dirty, "from.bin", *claim, "--from-format", name), raw(logical, bits))

    def test_ragged_shapes(self):
        dtypes = itertools.cycle(["uint8", "float16", "int4", "float32", "int64", "uint1", "complex128"])
        orders = {"NCHW": [None, "NHWC", "HWCN"], "NCDHW": [None, "NDHWC"], None: [None]}
        for (layout, letters), c0 in itertools.product(CHANNELS_FIRST.items(), [1, 2, 3, 4, 8, 16, 32, 64, 256]):
            for dtype in itertools.islice(dtypes, 2):
                small = self.random.integers(1, 5, len(letters) - 2 if letters else self.random.integers(5))
                large = self.random.integers(1, 35), self.random.integers(1, 3 * c0 + 2)
                if c0 % {"int4": 2, "uint1": 8}.get(dtype, 1) == 0:
                    self.both_ways(layout, (*large, *small) if letters else (*small, *large), dtype, c0,
                                   self.random.choice(orders[letters]))

    def test_shapes_of_several_tiles(self):
        for case in [("FRACTAL_NZ", (1203, 1001), "float32", 8), ("FRACTAL_NZ", (3, 70001), "float16", 16),
                     ("FRACTAL_NZ", (70001, 19), "float16", 16), ("FRACTAL_NZ", (3, 1001, 1503), "int4", 64),
                     ("FRACTAL_NZ", (19, 70001), "uint1", 256), ("NC1HWC0", (2, 19, 201, 203), "float32", 16),
                     ("NC1HWC0", (3, 35, 101, 103), "float32", 16, "NHWC"),
                     ("NDC1HWC0", (2, 21, 5, 51, 53), "int64", 4), ("FRACTAL_Z", (401, 403, 3, 3), "float32", 16),
                     ("FRACTAL_Z", (601, 603, 3, 3), "int4", 64, "HWCN"), ("FRACTAL_NZ", (1501, 1503), "float32", 1)]:
            self.both_ways(*case)

    def test_empty_tensors(self):
        for layout, shape in [("FRACTAL_NZ", (0, 5)), ("FRACTAL_NZ", (5, 0)), ("NC1HWC0", (2, 3, 0, 1)),
                              ("FRACTAL_Z", (0, 3, 1, 1))]:
            self.both_ways(layout, shape, "float16", 16)

    def test_worked_offsets(self):
        for layout, shape, element, stored, offset in [
                ("FRACTAL_NZ", (20, 40), (17, 35), (3, 2, 16, 16), 1299),
                ("NC1HWC0", (2, 20, 3, 3), (1, 17, 2, 0), (2, 2, 3, 3, 16), 529),
                ("NDC1HWC0", (1, 20, 2, 3, 3), (0, 17, 1, 2, 0), (1, 2, 2, 3, 3, 16), 529),
                ("FRACTAL_Z", (20, 3, 3, 3), (17, 2, 1, 0), (9, 2, 16, 16), 1810)]:
            array = np.zeros(shape, np.float16)
            array[element] = 1
            got = np.load(self.convert(self.save(array), "stored.npy", "--to-format", layout))
            self.assertEqual((got.shape, np.flatnonzero(got).tolist()), (stored, [offset]))

    def test_a_stored_shape_converts_back_and_shows_its_c0(self):
        array = self.noise((2, 20, 3, 5), "float32")[0]
        for layout, name in itertools.product(["FRACTAL_NZ", "NC1HWC0", "FRACTAL_Z"], ["s.npy", "s.safetensors"]):
            self.convert(self.save(array), name, "--to-format", layout + ",c0=8", "--force")
            self.assert_array(self.convert(name, "back.npy", "--from-format", layout, "--shape", "2,20,3,5"), array)
        self.refused("--shape", "s.npy", "back.npy", "--from-format", "FRACTAL_Z")
        self.refused("--shape", self.save(array), "back.npy", "--from-format", "FRACTAL_Z", "--shape", "2,20,3,5")

    def test_stored_elements_under_another_shape(self):
        array = self.noise((32, 48), "float16")[0]
        stored = blocked(array, "FRACTAL_NZ", 16)
        for held in stored.reshape(-1), stored.reshape(32, 48):
            self.assert_array(self.convert(self.save(held), "y.npy", "--from-format", "NZ", "--shape", "32,48"), array)

    def test_from_one_layout_and_dtype_to_another(self):
        array = self.random.normal(size=(19, 21, 61, 63)).astype(np.float32)
        self.put("x.bin", raw(blocked(array, "NC1HWC0", 16)))
        claim = "--dtype", "float32", "--shape", "19,21,61,63", "--from-format", "NC1HWC0"
        self.assert_array(self.convert("x.bin", "y.npy", *claim, "--to-format", "FRACTAL_Z", "--to-dtype", "float16"),
                          blocked(array.astype(np.float16), "FRACTAL_Z", 16))
        self.assert_array(self.convert("x.bin", "y.npy", *claim, "--to-format", "NHWC"), array.transpose(0, 2, 3, 1))

    def test_plain_formats_name_the_axes(self):
        array = self.noise((2, 3, 4, 5), "int16")[0]
        source, first = self.save(array), array.transpose(0, 3, 1, 2)
        self.assert_array(self.convert(source, "y.npy", "--from-format", "NHWC", "--to-format", "NCHW"), first)
        self.assert_array(self.convert(source, "y.npy", "--from-format", "nhwc", "--to-format", "NC1HWC0"),
                          blocked(first, "NC1HWC0", 16))
        self.refused("--from-format", source, "y.npy", "--to-format", "NHWC")
        self.refused("rank 4", source, "y.npy", "--from-format", "NDHWC")
        self.refused("rank 4", source, "y.npy", "--to-format", "NDC1HWC0")
        self.refused("axes", source, "y.npy", "--from-format", "NHWC", "--to-format", "NC1HWC0,axes=NNHW")
        self.refused("c0=8", source, "y.npy", "--to-format", "FRACTAL_NZ,c0=0")


class Files(ConvertTest):
    def test_any_order_of_axes_and_bytes(self):
        for dtype, shape in itertools.product(["u1", "f2", "i4", "f8", "c8", "c16"], [(), (0, 3), (7, 5, 3)]):
            array = self.noise(shape, dtype)[0]
            held = np.array(array.byteswap().view(array.dtype.newbyteorder()), order="F")
            self.assert_array(self.convert(self.save(held), "y.npy"), array)

    def test_fortran_order_of_several_tiles(self):
        for shape in (1801, 1803), (3, 700001), (700001, 3), (131, 129, 127):
            array = self.noise(shape, "float32")[0]
            self.assert_array(self.convert(self.save(np.asfortranarray(array)), "y.npy"), array)

    def test_packed_rows_that_begin_inside_a_byte(self):
        for dtype, shape in [("int4", (1501, 1503)), ("uint1", (1501, 1503)), ("uint1", (3, 400001)),
                             ("uint1", (2, 3))]:
            codes, bits = self.noise(shape, dtype)
            source = self.save(np.asfortranarray(codes, np.int64))
            self.assert_bytes(self.convert(source, "y.bin", "--to-dtype", dtype), raw(codes, bits))

    def test_packed_elements_survive_every_format(self):
        for dtype, shape in itertools.product(["int4", "float4_e2m1", "uint1"],
                                              [(), (1,), (0, 3), (3, 7), (2, 3), (3, 16), (600001,)]):
            codes, bits = self.noise(shape, dtype)
            claim = "--dtype", dtype, "--shape", shape_text(shape)
            self.convert(self.put("x.bin", raw(np.asarray(codes), bits)), "x.npy", *claim)
            self.assertTrue(np.load(self.folder / "x.npy").tobytes() == raw(np.asarray(codes), 1 if bits == 1 else 8))
            self.convert("x.npy", "x.safetensors", *claim)
            self.assert_bytes(self.convert("x.safetensors", "y.bin", *claim), raw(np.asarray(codes), bits))

    def test_packed_and_blocked_elements_survive_every_format(self):
        for dtype, name in itertools.product(["int4", "float4_e2m1", "uint1"], ["s.npy", "s.safetensors"]):
            codes, bits = self.noise((19, 21), dtype)
            claim = "--dtype", dtype, "--shape", "19,21"
            self.convert(self.put("x.bin", raw(codes, bits)), name, *claim, "--to-format", "FRACTAL_NZ")
            self.assert_bytes(self.convert(name, "y.bin", *claim, "--from-format", "FRACTAL_NZ"), raw(codes, bits))

    def test_four_bits_in_a_byte_each(self):
        values = np.arange(-8, 7, dtype=np.int8)
        for held in values, values & 15:
            self.assert_array(self.convert(self.put("x.bin", held.tobytes()), "y.npy", "--dtype", "int4", "--shape", 15,
                                           "--to-dtype", "int8"), values)
        self.refused("0x10", self.put("x.bin", bytes([1, 16, 2])), "z.bin", "--dtype", "int4", "--shape", 3)

    def test_samples(self):
        self.assert_bytes(self.convert(SAMPLES / "nd_20x40_f16.npy", "y.bin", "--to-format", "FRACTAL_NZ"),
                          (SAMPLES / "nz_20x40_f16.bin").read_bytes())
        self.convert("y.bin", "y.npy", "--dtype", "float16", "--shape", "3,2,16,16", "--from-format", "FRACTAL_NZ")
        self.assertIn("give the logical one", self.done.stderr)
        self.assert_bytes(self.convert(SAMPLES / "int4.npy", "y.bin", "--dtype", "int4"), bytes.fromhex("e18703"))
        self.assert_array(self.convert(SAMPLES / "e5m2.npy", "y.npy", "--to-dtype", "float32"),
                          np.float32([0, 1, -1.5, 57344, 2 ** -16, np.inf]))

    def test_a_container_keeps_its_names(self):
        source = SAMPLES / "weights.safetensors"
        self.assertEqual(read_safetensors(self.convert(source, "all.safetensors")), read_safetensors(source))
        self.assertEqual(list(read_safetensors(self.convert(f"{source}:ids", "one.safetensors"))), ["ids"])
        self.assertEqual(list(read_safetensors(self.convert(f"{source}:ids", 'a.safetensors:"\\é'))), ['"\\é'])
        header = b'{"__metadata__":{"format":"pt"},"x":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}'
        self.put("m.safetensors", len(header).to_bytes(8, "little") + header + b"7")
        self.assertIn(header, self.convert("m.safetensors", "n.safetensors").read_bytes())
        self.refused("--to-dtype", source, "y.safetensors", "--dtype", "float64")
        self.refused(":NAME", source, "y.npy")
        self.refused(":NAME", source, "y.safetensors:w")


class Safety(ConvertTest):
    def test_losses_are_counted(self):
        values = np.tile(np.float32([1, 7.5, -8.5, 500, -1e5, 7e4, np.nan, np.inf, 0]), 40001)
        kinds = "to_nan", "to_infinity", "out_of_range", "from_nan"
        for dtype, counts in {"float64": (0, 0, 0, 0), "float16": (0, 2, 0, 0), "float8_e4m3fn": (4, 0, 0, 0),
                              "float8_e8m0": (4, 0, 0, 0), "float4_e2m1": (0, 0, 6, 1), "int4": (0, 0, 4, 1),
                              "uint16": (0, 0, 4, 1), "complex32": (0, 2, 0, 0)}.items():
            self.convert(self.save(values), "y.bin", "--to-dtype", dtype, "--json")
            entry, = json.loads(self.done.stdout)["tensors"]
            self.assertEqual([entry[kind] for kind in kinds], [40001 * count for count in counts], dtype)
            self.assertEqual([line.split()[2] for line in self.done.stderr.splitlines()],
                             [str(40001 * count) for count in counts if count])
        self.convert(self.save(np.uint64([2 ** 63 - 1, 2 ** 63, 2 ** 64 - 1])), "y.npy", "--to-dtype", "int64")
        self.assertIn("2 of 3", self.done.stderr)

    def test_nothing_is_replaced_by_accident(self):
        source = self.save(np.arange(6.0))
        os.symlink(source, self.folder / "link.npy")
        self.refused("--force", "link.npy", source, "--to-dtype", "int8")
        self.assert_array(self.convert(source, source, "--to-dtype", "int8", "--force"), np.arange(6, dtype=np.int8))
        self.convert(SAMPLES / "weights.safetensors", "all.safetensors")
        self.convert(SAMPLES / "weights.safetensors", "all.safetensors")
        self.refused("would be lost", source, "all.safetensors:w")
        self.refused(".safetensors", source, "y.pt")
        self.refused("complex128", source, "y.safetensors", "--to-dtype", "complex128")

    def start_long_conversion(self, **streams):
        with open(self.folder / "x.bin", "wb") as file:
            file.truncate(1 << 30)
        process = subprocess.Popen([*RUNNER, BUILD / "opsrun", "convert", "x.bin", "y.bin", "--dtype", "float64",
                                    "--shape", str(1 << 27), "--to-dtype", "bool"], cwd=self.folder,
                                   env={**os.environ, "TERM": "xterm"}, **streams)
        self.addCleanup(process.kill)
        while process.poll() is None and not any(path.stat().st_size for path in self.folder.glob(".opsrun-*")):
            time.sleep(0.001)
        return process

    def test_long_work_shows_a_bar_and_an_interrupt_leaves_nothing(self):
        terminal, other_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = self.start_long_conversion(stderr=other_end)
        os.close(other_end)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.6)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertRegex(os.read(terminal, 4096), rb"\] \d+% x.bin")
        self.assertEqual(os.listdir(self.folder), ["x.bin"])
