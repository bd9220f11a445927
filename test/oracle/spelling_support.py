"""Tables of one-line definitions, each held against the real library running the same text.

A line is an expression, or statements and then an expression, parted by "; ". It names its inputs from INPUTS.
- A line that starts with "!" raises in Python, so opsrun must find it invalid.
- One that starts with "?" is sound Python that opsrun must refuse as unsupported.
- One that starts with "~" has a result that the library itself gets wrong or leaves open, so it is not judged.
- `<a|b>` stands for a line with each choice, and Python decides which of those raise.
"""

import ast
import itertools
import re
import zlib

import numpy as np

from definition_support import Call, DefinitionTest, draw, expected_of, typed

SPECIAL = [0.0, -0.0, 1.5, -2.5, 0.5, np.inf, -np.inf, np.nan]

# By name: the arguments of `draw`, or the values and their dtype.
INPUTS = {
    "x": ((3, 4), "float32"), "y": ((3, 4), "float32"), "w": ((4, 5), "float32"), "sq": ((4, 4), "float32"),
    "v": ((4,), "float32"), "c": ((3, 1), "float32"), "s": ((), "float32"), "none": ((0, 4), "float32"),
    "t": ((2, 3, 4), "float32"), "q": ((2, 4, 3, 6), "float32"), "kv": ((2, 2, 5, 6), "float32"),
    "p": ((3, 4), "float32", 0.1, 0.9), "d": ((3, 4), "float64"), "sd": ((), "float64"),
    "h": ((3, 4), "float16"), "bf": ((3, 4), "bfloat16"), "z": ((3, 4), "complex64"),
    "i": ((3, 4), "int64"), "j": ((3, 4), "int32", 1, 5), "i8": ((3, 4), "int8", -128, 128),
    "i16": ((3, 4), "int16"), "u8": ((3, 4), "uint8", 1, 256), "u32": ((3, 4), "uint32", 1, 9),
    "u64": ((3, 4), "uint64", 1, 9), "si": ((), "int64", 1, 3), "m": ((3, 4), "bool"), "n": ((3, 4), "bool"),
}
FIXED = {
    "odd": (SPECIAL, "float32"), "ties": ([[2, 1, 2, 0, 1, 2], [3, 3, 0, 0, 5, 5]], "float32"),
    "rows": ([2, 0, 2, 1], "int64"), "back": ([-1, 0, -3], "int64"), "order": ([2, 0, 1], "int64"),
    "cols": ([[3, 0], [1, 2], [0, 3]], "int64"), "keep": ([True, False, True], "bool"),
}


def input_named(name):
    if name in FIXED:
        return typed(*FIXED[name])
    return draw(np.random.default_rng(zlib.crc32(name.encode())), *INPUTS[name])


def expansions(line):
    pieces = re.split(r"<(?![ =<])((?:->|[^<>])*\|(?:->|[^<>])*)(?<![ -])>", line)
    choices = [piece.split("|") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    return ["".join(chosen) for chosen in itertools.product(*choices)]


def call_of(header, line, raises):
    *statements, result = re.sub(r"^[!?~] ", "", line).split("; ")
    body = "".join(f"    {statement}\n" for statement in [*statements, f"return {result}"])
    used = {node.id for node in ast.walk(ast.parse(f"def f():\n{body}")) if isinstance(node, ast.Name)}
    names = sorted(used & {*INPUTS, *FIXED}) or ["s"]
    return Call(f"{header}\ndef f({', '.join(names)}):\n{body}", "f", {name: input_named(name) for name in names},
                label=line, raises=raises, judged=not line.startswith("~ "))


class SpellingTest(DefinitionTest):
    header = ""

    def check(self, table):
        calls, refused = [], []
        for line in filter(None, map(str.strip, table.splitlines())):
            lines = expansions(line)
            raises = True if line.startswith("!") else None if len(lines) > 1 else False
            (refused if line.startswith("?") else calls).extend(call_of(self.header, each, raises) for each in lines)
        for call, outcome in zip(refused, self.outcomes_of([call.case(f"refused{index}")
                                                            for index, call in enumerate(refused)])):
            with self.subTest(call.label):
                self.assertIsNone(expected_of(call).error)
                self.assertEqual(outcome.status, "unsupported", outcome.error)
        if calls:
            self.assert_agree(calls, solutions=(None, "naive"))
