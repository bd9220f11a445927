"""Seeded random programs, run by opsrun and by the real library.

PROGRAM_SEEDS=FIRST:END tries other seeds. A program grows a statement at a time, and keeps those that the library
takes and that leave tame values. Only values that no rounding has touched reach a step that jumps, such as a comparison
or a sort, so every integer has one right answer.
"""

import dataclasses
import functools
import os
import random
import re

import numpy as np

from definition_support import STEPS, Call, DefinitionTest, draw, expected_of, needs_torch, typed

SEEDS = range(*map(int, os.environ.get("PROGRAM_SEEDS", "0:200").split(":")))
BATCH = 200
STATEMENTS = 6
LARGEST_VALUE, LARGEST_SIZE = 200, 4000

# The refusals that are part of a library's meaning, unlike a dtype that its CPU kernel happens to lack.
REFUSAL = re.compile(r"broadcast|must match|out of bounds for (axis|dim)|too many indices|be cast to|Cannot cast ufunc")


@dataclasses.dataclass
class Form:
    """A statement's text in each dialect, or None. Its fields are the properties of Choices."""

    torch: str | None
    numpy: str | None
    rounds: bool = False
    jumps: bool = False
    repeats: bool = False  # Its result shows one element in several places, so nothing may be written to it.


def both(text, **traits):
    return Form(text, text, **traits)


def functions(names, arguments, **traits):
    """`a/b` is PyTorch's name and NumPy's."""
    return [Form(f"torch.{name.split('/')[0]}({arguments})", f"np.{name.split('/')[-1]}({arguments})", **traits)
            for name in names.split()]


def folds(names, **traits):
    return [form for name in names.split() for form in (
        Form(f"{{x}}.{name}({{axis}}, keepdim={{flag}})", f"{{x}}.{name}({{axis}}, keepdims={{flag}})", **traits),
        both(f"{{x}}.{name}()", **traits))]


MAPS = [
    *(both(f"{{x}} {operator} {{operand}}") for operator in "+-*&|^"),
    *(both(f"{{scalar}} {operator} {{x}}") for operator in "+-*"),
    both("-{x}"), both("~{x}"), both("abs({x})"), both("{x} ** 2"), both("{x} << 2"), both("{x} >> 1"),
    both("{x} / (abs({y}) + 1)", rounds=True), both("{x} / {scalar}", rounds=True),
    both("(abs({x}) + 1) ** {scalar}", rounds=True), both("1.5 ** {x}", rounds=True),
    *functions("exp tanh sin cos expm1", "{x}", rounds=True),
    *functions("log sqrt log2 log1p", "abs({x}) + 1", rounds=True),
    *functions("maximum minimum", "{x}, {y}"),
    *functions("clamp/clip", "{x}, 0, 1.5"), *functions("clamp/clip", "{x}, 1, 3"),
    Form("torch.sigmoid({x})", "np.logaddexp({x}, {y})", rounds=True),
    Form("torch.relu({x})", "np.maximum({x}, {scalar})"),
]

JUMPS = [
    *(both(f"{{x}} {operator} {{exact_operand}}", jumps=True) for operator in ("<", "<=", "==", "!=", ">", ">=")),
    *(both(f"{{x}} {operator} {divisor}", jumps=True) for operator in ("//", "%")
      for divisor in ("{exact_scalar}", "(abs({y}) % 5 + 1)")),
    *functions("floor ceil round/rint trunc sign logical_not", "{x}", jumps=True),
    *functions("logical_and logical_xor", "{x}, {y}", jumps=True),
    *functions("where", "{x} > 0, {x}, {operand}", jumps=True),
    *functions("where", "{x} > {y}, {scalar}, {y}", jumps=True),
    Form("{x}.masked_fill({y} > 0, {scalar})", None, jumps=True),
    Form("{x}.to(torch.{float_dtype})", "{x}.astype(np.{float_dtype})", jumps=True),
    Form("({x} % 100).to(torch.{dtype})", "({x} % 100).astype('{dtype}')", jumps=True),
    Form("{x}.to(torch.int32)", "{x}.astype(np.int32)", jumps=True),
]

VIEWS = [
    *[both("{x}[{index}]")] * 6,
    Form("{x}.permute({order})", "{x}.transpose({order})"),
    Form("{x}.transpose({axis}, {other_axis})", "{x}.swapaxes({axis}, {other_axis})"),
    both("{x}.reshape({new_shape})"), both("{x}.flatten()"), both("{x}.squeeze()"),
    Form("{x}.unsqueeze({axis})", "np.expand_dims({x}, {axis})"),
    Form("{x}.expand(2, *{x}.shape)", "np.broadcast_to({x}, (2, *{x}.shape))", repeats=True),
    Form("{x}.flip({axis})", "np.flip({x}, {axis})"),
    Form("{x}.chunk(2, {axis})[-1]", "np.array_split({x}, 2, {axis})[-1]"),
    Form("{x}.clone()", "{x}.copy()"),
    *functions("roll", "{x}, {count}, {axis}"), *functions("tril triu", "{x}, {count} - 2"),
    *functions("diagonal", "{x}, {count} - 2, {axis}, {other_axis}", repeats=True),
    *functions("movedim/moveaxis", "{x}, {axis}, {other_axis}"),
    *functions("cat/concatenate stack", "[{x}, {alike}], {axis}"),
    *functions("repeat_interleave/repeat", "{x}, 2, {axis}"), *functions("tile", "{x}, (2, 1)"),
    Form("torch.nn.functional.pad({x}, (1, {count}))", "np.pad({x}, (1, {count}))"),
    *functions("zeros_like", "{x}"), *functions("full_like", "{x}, {fill}"),
    Form("{x} + torch.arange({x}.shape[-1])", "{x} + np.arange({x}.shape[-1])"),
]

WRITES = [
    *[both("{target}[{index}] = {fill}", jumps=True)] * 2,
    *[Form("{target}[{index}] = {alike}[{index}].abs().flip(-1)", "{target}[{index}] = abs({alike}[{index}])[::-1]",
           jumps=True)] * 2,
    *(both(f"{{target}}[{{index}}] {operator}= {{scalar}}") for operator in "+*"),
    *(Form(f"{{target}} {operator}= {{y}}.clone()", f"{{target}} {operator}= {{y}}") for operator in "+-*"),
    both("{target} /= 4"), both("{target} += {scalar}"),
    both("{target}[{target} > 0] = {fill}", jumps=True),
    both("{target}[{distinct_index}] += 1"),
    Form("{target}.clamp_(min=0)", "np.maximum({target}, 0, out={target})"),
    Form("{target}[1:] = {target}[:-1].clone()", "{target}[1:] = {target}[:-1]"),
    Form("{target}.index_add_({axis}, {picks}, {target}.index_select({axis}, {picks}))",
         "np.add.at({target}, i % len({target}), 1)"),
]

FOLDS = [
    *folds("sum"), *folds("prod"), *folds("mean", rounds=True), *folds("any all argmax argmin", jumps=True),
    Form("{x}.sum({axes})", "{x}.sum({axes})"), Form("{x}.amax({axes})", "{x}.max({axes})"),
    Form("{x}.min({axis}).values", "{x}.min({axis})"), Form("{x}.max({axis}).indices", None, jumps=True),
    both("{x}.var({axis})", rounds=True), both("{x}.std({axes})", rounds=True, jumps=True),
    Form("{x}.norm(dim={axis})", "np.linalg.norm({x}, axis={axis})", rounds=True),
    *(Form(f"{{x}}.{name}({{axis}})", None, rounds=True) for name in ("softmax", "log_softmax", "logsumexp")),
]

PRODUCTS = [
    both("{x} @ {alike}.swapaxes(-1, -2)"), both("{x}.swapaxes(-1, -2) @ {alike}"),
    both("{x} @ {x}.reshape(-1, {x}.shape[-1])[0]"),
    *functions("einsum", "'...i,...i->...', {x}, {alike}"), *functions("einsum", "'i...,j...->ji', {x}, {x}"),
    *functions("einsum", "'...ij,...ik->...kj', {x}, {alike}"),
    *functions("outer", "{x}.flatten()[:5], {y}.flatten()[:3]"),
]

ORDERS = [
    both("{x}.cumsum({axis})"), both("{x}.cumprod({axis})"),
    Form("{x}.cummax({axis}).values", "np.maximum.accumulate({x}, {axis})"),
    Form("{x}.sort({axis}, descending={flag}).values", "np.sort({x}, {axis})"),
    Form("{x}.argsort(dim={axis}, descending={flag}, stable=True)", "np.argsort({x}, {axis}, kind='stable')",
         jumps=True),
    Form("{x}.topk(2, {axis}, largest={flag}).values", None),
]

GATHERS = [
    Form("{x}.index_select({axis}, {picks})", "np.take({x}, {picks}, {axis})"),
    Form("{x}.gather({axis}, {x}.argsort(dim={axis}, stable=True).flip({axis}))",
         "np.take_along_axis({x}, np.flip(np.argsort({x}, {axis}, kind='stable'), {axis}), {axis})", jumps=True),
    Form("{x}.scatter_add({axis}, {x}.long() % {x}.shape[{axis}], {x})", None, jumps=True),
    *[both("{x}[{tensor_index}]")] * 3,
]

FAMILIES = [MAPS, MAPS, JUMPS, VIEWS, VIEWS, WRITES, WRITES, FOLDS, PRODUCTS, ORDERS, GATHERS]


@dataclasses.dataclass
class Dialect:
    name: str
    imports: str
    float_dtypes: tuple
    other_dtypes: tuple
    steps: tuple  # Of slices.


TORCH = Dialect("torch", "import torch", ("bfloat16", "float16", "float32", "float64"),
                ("bool", "uint8", "int8", "int16", "int32", "int64"), ("", "", "", 2, 3))
NUMPY = Dialect("numpy", "import numpy as np", ("float16", "float32", "float64"),
                ("bool", "uint8", "int8", "int16", "uint16", "int32", "uint32", "int64"), ("", "", "", 2, -1, -2))


def broadcasts(a, b):
    return all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1]))


class Choices:
    """The fields of one statement, each drawn when it is first named."""

    def __init__(self, program, form):
        self.random, self.dialect, self.shapes = program.random, program.dialect, program.shapes
        self.names = [name for name in program.shapes if not form.jumps or name not in program.rounded]
        self.used, self.rounds = set(), form.rounds

    def __getitem__(self, field):
        return getattr(self, field)

    def variable(self, fits):
        """Later ones are likelier, so that programs run deep."""
        names = [name for name in self.names if fits(self.shapes[name])]
        name = names[max(self.random.randrange(len(names)) for _ in range(2))]
        self.used.add(name)
        return name

    @functools.cached_property
    def x(self):
        return self.variable(lambda shape: True)

    @property
    def target(self):
        return self.x

    @property
    def shape(self):
        return self.shapes[self.x]

    @functools.cached_property
    def y(self):
        careless = self.random.random() < 0.1
        return self.variable(lambda shape: careless or broadcasts(shape, self.shape))

    @functools.cached_property
    def alike(self):
        return self.variable(lambda shape: shape == self.shape)

    @property
    def fill(self):
        """Not negative, since what an unsigned dtype makes of that depends on the library's version."""
        return self.random.choice(["1", "2", "3", "0.5", "2.0", "True"])

    @property
    def exact_scalar(self):
        return self.random.choice(["(-2)", "(-1.25)"]) if self.random.random() < 0.25 else self.fill

    @property
    def scalar(self):
        if self.random.random() < 0.8:
            return self.exact_scalar
        self.rounds = True
        return self.random.choice(["0.1", "(-1.7)"])

    @property
    def operand(self):
        return self.y if self.random.random() < 0.7 else self.scalar

    @property
    def exact_operand(self):
        return self.y if self.random.random() < 0.6 else self.exact_scalar

    @property
    def flag(self):
        return self.random.random() < 0.5

    @property
    def count(self):
        return self.random.randrange(1, 4)

    @property
    def float_dtype(self):
        return self.random.choice(self.dialect.float_dtypes)

    @property
    def dtype(self):
        return self.random.choice(self.dialect.other_dtypes)

    @property
    def other_axis(self):
        return self.random.randrange(-len(self.shape), len(self.shape))

    @functools.cached_property
    def axis(self):
        return self.other_axis

    @property
    def order(self):
        return tuple(self.random.sample(range(len(self.shape)), len(self.shape)))

    @property
    def axes(self):
        return self.order[:self.random.randint(1, len(self.shape))]

    @property
    def new_shape(self):
        extents = [self.shape[axis] for axis in self.order][self.random.randrange(2):]
        extents.insert(self.random.randint(0, len(extents)), -1)
        return tuple(extents)

    @property
    def picks(self):
        return f"i % {self.x}.shape[{self.axis}]"

    def subscript(self, extent):
        if self.random.random() < 0.25:
            return str(self.random.randint(-extent, extent))
        start, stop = (self.random.choice(["", "", self.random.randint(-extent - 1, extent + 1)]) for _ in range(2))
        return f"{start}:{stop}:{self.random.choice(self.dialect.steps)}".removesuffix(":")

    @functools.cached_property
    def index(self):
        count = self.random.randint(min(1, len(self.shape)), len(self.shape))
        if self.flag:
            parts = [self.subscript(extent) for extent in self.shape[:count]] or ["..."]
        else:
            parts = ["...", *(self.subscript(extent) for extent in self.shape[len(self.shape) - count:])]
        if self.random.random() < 0.2:
            parts.insert(self.random.randint(0, len(parts)), "None")
        return ", ".join(parts)

    @property
    def tensor_index(self):
        extents = self.shape[:self.random.randint(1, len(self.shape))]
        return ", ".join(self.random.choice([f"i % {n}", f"i[:, None] % {n} - {n}", "[0, -1, 0, 0]", self.subscript(n)])
                         if n else ":" for n in extents)

    @property
    def distinct_index(self):
        axis = self.axis % len(self.shape)
        return ":, " * axis + str(self.random.sample(range(self.shape[axis]), 2))


def is_tame(eager, wide):
    """Small enough to run, and so well conditioned that the tolerance stays tight."""
    if eager.values.size > LARGEST_SIZE or eager.values.ndim > 5:
        return False
    if eager.dtype not in STEPS:
        return np.array_equal(eager.values, wide.values)
    with np.errstate(all="ignore"):
        return bool(np.all(np.abs(wide.values) < LARGEST_VALUE) and
                    np.allclose(eager.values, wide.values, rtol=0.05, atol=0.05))


def is_unrounded(eager, wide):
    """The runs agree, and on short binary fractions, since float64 rounds in both alike."""
    return eager.dtype not in STEPS or (np.array_equal(eager.values, wide.values) and not np.any(wide.values % 2 ** -8))


class Program:
    def __init__(self, dialect, seed):
        self.dialect, self.seed, self.random = dialect, seed, random.Random(seed)
        self.inputs = self.draw_inputs(np.random.default_rng(seed))
        self.shapes = {name: np.shape(getattr(self.inputs[name], "values", self.inputs[name])) for name in "abc"}
        self.lines, self.rounded, self.read_only, self.refused = [], set(), set(), False
        while len(self.lines) < STATEMENTS and not self.refused:
            self.try_statement(self.random.choice(self.random.choice(FAMILIES)))

    def draw_inputs(self, generator):
        whole = [self.random.choice([1, 2, 3, 4, 5, 7]) for _ in range(self.random.randrange(3))]
        whole.append(self.random.choice([2, 3, 6, 17, 35]))
        part = [self.random.choice([1, extent, extent]) for extent in whole][self.random.randint(0, len(whole)):]
        inputs = {}
        for name, shape in zip("abc", (whole, whole, part)):
            if self.random.random() < 0.65:
                inputs[name] = typed(generator.integers(-16, 17, shape) / 8,
                                     self.random.choice(self.dialect.float_dtypes))
            else:
                inputs[name] = draw(generator, shape, self.random.choice(self.dialect.other_dtypes))
        return {**inputs, "i": draw(generator, [4], "int64", 0, 100)}

    def call_of(self, lines, names):
        body = "".join(f"    {line}\n" for line in [*lines, f"return {', '.join(names)}"])
        return Call(f"{self.dialect.imports}\ndef f(a, b, c, i):\n{body}", "f", self.inputs,
                    label=f"seed {self.seed}", raises=self.refused)

    def try_statement(self, form):
        template, choices = getattr(form, self.dialect.name), Choices(self, form)
        if template is None:
            return
        try:
            text = template.format_map(choices)
        except ValueError:  # There is no such variable or axis to choose.
            return
        writes = "{target}" in template
        if writes and choices.target in self.read_only:
            return
        names = [*self.shapes] if writes else [*self.shapes, f"v{len(self.lines)}"]
        line = text if writes else f"{names[-1]} = {text}"
        expected = expected_of(self.call_of([*self.lines, line], names))
        if expected.error:
            if REFUSAL.search(str(expected.error)) and self.random.random() < 0.1:
                self.lines, self.shapes, self.refused = [*self.lines, line], dict.fromkeys(names), True
            return
        if expected.wide is expected.eager or not all(map(is_tame, expected.eager, expected.wide)):
            return
        if expected.eager[-1].values.size == 0 and self.random.random() < 0.8:
            return
        self.lines.append(line)
        inexact = choices.rounds or bool(choices.used & self.rounded)
        for name, eager, wide in zip(names, expected.eager, expected.wide):
            self.shapes[name] = eager.values.shape
            may_have_changed = writes or name == names[-1]
            if (inexact and may_have_changed and eager.dtype in STEPS) or not is_unrounded(eager, wide):
                self.rounded.add(name)
        if not writes and (form.repeats or choices.used & self.read_only):
            self.read_only.add(names[-1])

    def call(self):
        """Returns the last value and some others, so that the rest are free to be fused away."""
        *others, last = self.shapes
        return self.call_of(self.lines, [*(name for name in others if self.random.random() < 0.5), last])


class RandomPrograms(DefinitionTest):
    def check(self, dialect):
        for start in range(0, len(SEEDS), BATCH):
            self.assert_agree([Program(dialect, seed).call() for seed in SEEDS[start:start + BATCH]])

    def test_numpy(self):
        self.check(NUMPY)

    @needs_torch
    def test_torch(self):
        self.check(TORCH)
