"""The case format: its layouts, its spellings, and its refusals."""

import numpy as np
from support import FIELD, CaseTest

HISTOGRAM = "op: Histogram\nshape: [5]\n"


class CaseFileTest(CaseTest):
    def run_text(self, text, name="case.yaml"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.run_file(name)

    def bins(self, text):
        return [len(outcome.outputs.get("y", ())) or outcome.error for outcome in self.run_text(text)]

    def test_layouts_and_default_names(self):
        one = "{op: Qr, shape: [2, 2]}"
        for text, ids in [(one, ["case"]), (f"- {one}\n- {one}", ["case-1", "case-2"]),
                          (f"---\n{one}\n---\n- {one}\n---\n", ["case-1", "case-2"]),
                          ("op: Qr\nx-note: 1\ncases: [{shape: [2, 2]}, {name: b, shape: [1, 1]}]", ["case-1", "b"])]:
            self.assertEqual([(o.entry["id"], o.status) for o in self.run_text(text)], [(i, "ok") for i in ids])

    def test_default_names_are_told_apart_by_folder_but_given_ones_are_not(self):
        for folder, name in [("a", ""), ("b", ""), ("c", "name: twin"), ("d", "name: twin")]:
            (self.folder / "suite" / folder).mkdir(parents=True)
            (self.folder / "suite" / folder / "h.yml").write_text(HISTOGRAM + name)
        self.assertEqual([(o.entry["id"], o.status) for o in self.run_file("suite")],
                         [("a/h", "ok"), ("b/h", "ok"), ("twin", "invalid"), ("twin", "invalid")])

    def test_defaults_merge_by_key(self):
        outcome, = self.run_text("op: Histogram\ninputs: [{value: [1, 3]}]\nattrs: {bins: 2, min: 0, max: 4}\n"
                                 "cases:\n- attributes: {MAX: 8}")
        np.testing.assert_array_equal(outcome.outputs["y"], [2, 0])

    def test_merge_keys(self):
        fragment = (FIELD / "Y05.yaml").read_text().replace("base:", "x-base:").replace("case:", "attrs:")
        self.assertEqual(self.bins(HISTOGRAM + fragment), [8])
        self.assertEqual(self.bins(HISTOGRAM + "x-a: &a {bins: 3}\nx-b: &b {bins: 4}\nattrs: {<<: [*a, *b]}"), [3])

    def test_scalars_are_typed_by_their_field(self):
        self.assertEqual(self.bins(HISTOGRAM + "attrs:\n  " + (FIELD / "Y04.yaml").read_text()), [10])
        self.assertEqual(self.bins("op: histogram\nshape: [5]\nDTYPE: FP16\nattrs: {Bins: '0x10'}"), [16])
        self.assertEqual(self.run_text(HISTOGRAM + (FIELD / "Y02.yaml").read_text())[0].entry["id"], "no")
        self.assert_refused(self.run_text("{op: Qr, shape: [2, 2], attrs: {some: no}}")[0], "invalid", "true or false")
        outcome, = self.run_text("op: ElementwiseBinary\nattrs: {alpha: 1e-3, modeA: [y, n], modeC: [n, y]}\n"
                                 "inputs: {a: {value: [[1000, .inf, -inf, nan]]}, c: {shape: [4, 1], fill: zeros}}")
        np.testing.assert_allclose(outcome.outputs["d"][:, 0], [1, np.inf, -np.inf, np.nan], rtol=1e-6)

    def test_complex_spellings(self):
        for text, value in [("1+2j", 1 + 2j), ("-2e-1J", -0.2j), ("(1e+1 - 3j)", 10 - 3j), ("4", 4)]:
            outputs = self.run_text(f"{{op: Qr, inputs: [{{value: [['{text}']], dtype: complex128}}]}}")[0].outputs
            np.testing.assert_allclose(outputs["q"] @ outputs["r"], [[value]], rtol=1e-15)

    def test_files_as_people_save_them(self):
        text = HISTOGRAM + "description: größe\nattrs:\n  bins: 7\n"
        for saved in [text.replace("\n", "\r\n").encode(), text.encode("utf-8-sig"), text.encode("utf-16")]:
            self.assertEqual(self.bins(saved), [7])
        self.assert_refused(self.run_text(text.encode("latin-1"))[0], "invalid", "case.yaml:3:", "UTF-8")

    def test_mistakes_name_their_place_and_remedy(self):
        duplicate = "attrs:\n" + "".join(f"  {line}\n" for line in (FIELD / "Y07.yaml").read_text().splitlines())
        for text, *words in [
            (HISTOGRAM + duplicate, ":5:3:", "line 4 and line 5"),
            ((FIELD / "Y08.yaml").read_text(), ":2:1:", "tab"),
            (HISTOGRAM + "attrs: {bnis: 4}", ":3:9:", "did you mean 'bins'"),
            (HISTOGRAM + "attrs: {bins: 2.5}", "whole number"),
            (HISTOGRAM + "dtype: flaot32", "did you mean 'float32'"),
            (HISTOGRAM + "inputs: {x: missing.npy}", ":3:13:", "missing.npy"),
            (HISTOGRAM + "inputs: {x: {value: [[1, 2], [3]]}}", "equally long"),
            (HISTOGRAM + "inputs: {x: {value: [300], dtype: uint8}}", "0 to 255"),
            (HISTOGRAM + "inputs: {x: {value: [1e6], dtype: half}}", "65504"),
            (HISTOGRAM + "inputs: {x: {value: [1], fill: ones}}", "keep one"),
            (HISTOGRAM + "inputs: {x: {range: [2, 1]}}", "low end first"),
            (HISTOGRAM + 'name: "a\\0b"', "NUL"),
            (HISTOGRAM + "attrs: !include other.yaml", "tag"),
            ("op:\u00a0Qr\nshape: [2, 2]", ":1:", "U+00A0"),
            ("op: Qr\nshape: [2\uff0c2]", ":2:", "U+FF0C"),
            ("```yaml\nop: Qr\n```", "code fence"),
            ("{op: ElementwiseBinary, shape: [], attrs: {opA: add}}", "takes two operands"),
            ("op: Hystogram", "did you mean 'Histogram'"),
            ("op: Qr", "needs the input x"),
            ("# nothing\n", "no case"),
            ("&a [*a]", "anchor"),
        ]:
            self.assert_refused(self.run_text(text)[0], "invalid", *words)

    def test_limits(self):
        bomb = "x-0: &0 [1, 1]\n" + "".join(f"x-{i + 1}: &{i + 1} [*{i}, *{i}]\n" for i in range(40))
        for text, word in [("[" * 100000, "64 levels"), (bomb, "4 million"), ("#" * (64 << 20) + "\n", "64 MiB"),
                           ("{op: Qr, shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]}", "limit is 8"),
                           ("{op: Qr, shape: [4294967296, 4294967296]}", "63 bits")]:
            self.assert_refused(self.run_text(text)[0], "invalid", word)

    def test_a_blocked_layout_that_we_lack_is_unsupported(self):
        label, blocked = self.run_cases([{"op": "Qr", "inputs": [{"shape": [2, 2], "format": name}]}
                                         for name in ["nchw", "FRACTAL_Z_3D"]])
        self.assertEqual(label.status, "ok")
        self.assert_refused(blocked, "unsupported", "FRACTAL_Z_3D")


class FolderSearchTest(CaseTest):
    FOREIGN = ["spack:\n  specs: [cmake]\n  view: true\n", "name: tool\nversion: 2\narch: x86\nos: linux\n",
               "- repo: a\n- repo: b\n", "kind: {{ .Values.kind }}\n\t- x\n", "home: !ENV HOME\n", "- a\n- b\n",
               "name: Add\non: push\njobs:\n  test:\n    matrix: {op: [add, mul], dtype: [float16]}\n",
               "name: build\ninputs: {target: {default: all}}\noutputs: {}\nruns: {using: node20}\n",
               "type: pod\ntolerations:\n  - {key: npu, operator: Equal}\n"]
    MISTAKEN = ["{opp: Neg, shape: [2]}", "operator: Neg\nshap: [2]\n", "op: Neg\nshape: [2\n", "op:Neg", "op：Neg",
                "tests:\n  - {op: Neg, shape: [2]}\n", "- {op: Neg, a: 1, b: 2}", "cases: 3", "shape: [2]", "name: a",
                "operator: Add\ndtype: float16\nsize: [4]\n", "operator: Addd\nsize: [4]\n",
                "operator: Add\nsize: [4\n",
                "kernel: Add\nsize: [4]\n", "kind: plus\nsize: [4]\ndtype: int8\n", "kind: plus\nx: {shape: [4]}\n"]

    def test_only_what_is_plainly_no_case_is_passed_over(self):
        (self.folder / "tree").mkdir()
        for kind, texts in {"foreign": self.FOREIGN, "mistaken": self.MISTAKEN}.items():
            for i, text in enumerate(texts):
                (self.folder / "tree" / f"{kind}{i:02}.yaml").write_text(text, encoding="utf-8")

        def reported(*named):
            return [outcome.error.split(".")[0] for outcome in self.run_file("tree", *named, command="explain")]

        mistaken = [f"tree/mistaken{i:02}" for i in range(len(self.MISTAKEN))]
        self.assertEqual(reported(), mistaken)
        self.assertEqual(reported("tree/foreign00.yaml"), ["tree/foreign00", *mistaken])
        self.assertIn(f"passed over {len(self.FOREIGN)} YAML files", self.opsrun("explain", "tree").stderr)
