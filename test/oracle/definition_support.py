"""Holds opsrun's reading of a definition against real NumPy or PyTorch running the same text.

    self.assert_agree([Call("import torch\\ndef f(x, k): return x * k", "f", {"x": draw(random, [3], "bfloat16")},
                            {"k": 2})])

The library runs the text twice. The *eager* run takes it as it stands, and gives the outputs' number, shapes and
dtypes. The *wide* run has every float dtype replaced by float64, and stands for real arithmetic. Under each solution:

- An integer or bool equals that of either run. Where no float rounding feeds it, the two are the same.
- A float is near that of either run: within a step of its dtype, plus ARITHMETIC of its own and of a typical size,
  plus twice the most that the library's own rounding moved any element of that output.

The eager result must also pass `opsrun check --got`.
"""

import ast
import contextlib
import dataclasses
import functools
import importlib.util
import pathlib
import re
import unittest.mock
import warnings

import numpy as np

from support import BFloat16, CaseTest

HAS_TORCH = importlib.util.find_spec("torch") is not None
needs_torch = unittest.skipUnless(HAS_TORCH, "needs PyTorch")

# None leaves the choice to opsrun, which takes the fused one.
SOLUTIONS = (None, "naive", "reference")

# By dtype: the distance from 1 to the next value, and the smallest value above 0.
STEPS = {"bfloat16": (2.0 ** -7, 2.0 ** -133), "float16": (2.0 ** -10, 2.0 ** -24),
         "float32": (2.0 ** -23, 2.0 ** -149), "float64": (2.0 ** -52, 2.0 ** -1074),
         "complex64": (2.0 ** -23, 2.0 ** -149), "complex128": (2.0 ** -52, 2.0 ** -1074)}
DTYPES = {*STEPS, "bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}

# What another order of operations may cost: in float32, and where the wide run shows that all is float64.
ARITHMETIC = 2.0 ** -19
WIDE_ARITHMETIC = 2.0 ** -42

WIDENINGS = {r"\.(?:float|half|bfloat16)\(\)": ".double()", r"\.(?:float|half)\b": ".float64",
             r"\b(?:b?float16|float32)\b": "float64", r"\bcomplex64\b": "complex128"}


@dataclasses.dataclass
class Call:
    source: str | pathlib.Path  # A text goes under `define:`, and a file in `op:`.
    function: str
    inputs: dict  # By name: an array, a BFloat16, a list of them, or None.
    attrs: dict = dataclasses.field(default_factory=dict)  # A string that names a dtype stands for it.
    label: str = ""
    raises: bool | None = False  # Whether Python refuses it, as opsrun then must; None for either.
    exact: bool = False  # Every value equals the eager one, as for a copy or a cast.
    close_calls: float = 0  # The share of an output, rounded up, that rounding may send the other way at a jump.
    judged: bool = True  # False where the library's own result is no right answer, as for `empty`.

    @property
    def text(self):
        return self.source if isinstance(self.source, str) else self.source.read_text()

    @property
    def uses_torch(self):
        return bool(re.search(r"^\s*(?:import|from) torch\b", self.text, re.M))

    def case(self, name):
        where = ({"define": self.source, "op": self.function} if isinstance(self.source, str)
                 else {"op": f"{self.source}:{self.function}"})
        return {"name": name, **where, "inputs": self.inputs, "attrs": self.attrs}

    def __str__(self):
        given = [f"{name}: {describe(value)}" for name, value in self.inputs.items()]
        given += [f"{name}={value!r}" for name, value in self.attrs.items()]
        return f"{str(self.source).strip()}\n{self.function}({', '.join(given)})"


@dataclasses.dataclass
class Result:
    dtype: str | None  # None for a Python number.
    values: np.ndarray  # float32 for bfloat16.


@dataclasses.dataclass
class Expected:
    error: Exception | None = None
    eager: list = dataclasses.field(default_factory=list)
    wide: list = dataclasses.field(default_factory=list)
    is_flat: bool = False  # Whether it returned no list or None among its values.


def typed(values, dtype):
    """The values as an input of the dtype with this name."""
    return BFloat16(values) if dtype == "bfloat16" else np.asarray(values).astype(dtype)


def draw(random, shape, dtype="float32", low=None, high=None):
    """Uniform values: by default floats in [-2, 2), and integers from -9, or 0 without a sign, to 9."""
    if dtype == "bool":
        return np.asarray(random.random(shape) < 0.5)
    if dtype not in STEPS:
        lowest = 0 if dtype.startswith("u") else -9
        return typed(random.integers(lowest if low is None else low, 10 if high is None else high, shape), dtype)
    real, imaginary = random.uniform(-2 if low is None else low, 2 if high is None else high, (2, *shape))
    return typed(real + 1j * imaginary if dtype.startswith("complex") else real, dtype)


def describe(value):
    if isinstance(value, list):
        return f"[{', '.join(map(describe, value))}]"
    if isinstance(value, BFloat16):
        return f"bfloat16{list(value.values.shape)}"
    return "None" if value is None else f"{value.dtype}{list(value.shape)}"


def weak_where(condition, *choices, where=np.where):
    return where(condition, *(np.asarray(choice).astype(np.result_type(*choices)) for choice in choices))


def keeping_integers(function):
    return lambda x, **options: np.array(x)[()] if np.asarray(x).dtype.kind in "biu" else function(x, **options)


# What NumPy 1.24 does otherwise than NumPy 2, whatever the promotion state.
NUMPY_2_FUNCTIONS = {"where": weak_where,
                     **{name: keeping_integers(getattr(np, name)) for name in ("floor", "ceil", "trunc")}}


@contextlib.contextmanager
def numpy_2_rules():
    if int(np.__version__.split(".")[0]) >= 2:
        yield
        return
    np._set_promotion_state("weak")
    try:
        with unittest.mock.patch.multiple(np, **NUMPY_2_FUNCTIONS):
            yield
    finally:
        np._set_promotion_state("legacy")


@contextlib.contextmanager
def torch_default_dtype(name):
    import torch
    torch.set_num_threads(1)
    torch.set_default_dtype(getattr(torch, name))
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


def widened(text):
    for pattern, replacement in WIDENINGS.items():
        text = re.sub(pattern, replacement, text)
    return text


def library_input(value, uses_torch, wide):
    """A copy, since a definition may write to it."""
    if value is None:
        return None
    if isinstance(value, list):
        return [library_input(item, uses_torch, wide) for item in value]
    array = np.array(value.values if isinstance(value, BFloat16) else value, order="C")
    if wide and array.dtype.kind in "fc":
        array = array.astype(np.promote_types(array.dtype, np.float64))
    if not uses_torch:
        assert not isinstance(value, BFloat16), "NumPy has no bfloat16"
        return array
    import torch
    tensor = torch.from_numpy(array)
    return tensor.bfloat16() if isinstance(value, BFloat16) and not wide else tensor


def library_attr(value, uses_torch, wide):
    if isinstance(value, (list, tuple)):
        return [library_attr(item, uses_torch, wide) for item in value]
    if not isinstance(value, str) or value not in DTYPES:
        return value
    name = widened(value) if wide else value
    return getattr(importlib.import_module("torch"), name) if uses_torch else np.dtype(name)


def results_in(value):
    if value is None:
        return []
    if isinstance(value, (list, tuple)):
        return [result for item in value for result in results_in(item)]
    if isinstance(value, (np.ndarray, np.generic)):
        return [Result(value.dtype.name, np.array(value))]
    if isinstance(value, (bool, int, float, complex)):
        return [Result(None, np.array(value))]
    dtype = str(value.dtype).removeprefix("torch.")
    return [Result(dtype, np.array((value.float() if dtype == "bfloat16" else value).numpy(force=True)))]


@functools.lru_cache(maxsize=64)
def compiled(text):
    return compile(text, "<definition>", "exec")


def run_in_python(call, wide):
    uses_torch = call.uses_torch
    arguments = {name: library_input(value, uses_torch, wide) for name, value in call.inputs.items()}
    arguments |= {name: library_attr(value, uses_torch, wide) for name, value in call.attrs.items()}
    rules = torch_default_dtype("float64" if wide else "float32") if uses_torch else numpy_2_rules()
    with rules, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        names = {"__name__": "definition"}
        exec(compiled(widened(call.text) if wide else call.text), names)
        return names[call.function](**arguments)


def expected_of(call):
    try:
        returned = run_in_python(call, wide=False)
    except Exception as error:
        return Expected(error)
    eager = results_in(returned)
    try:
        wide = results_in(run_in_python(call, wide=True))
    except Exception:  # Widening broke the text, as it does one that asserts a dtype.
        wide = eager
    if [result.values.shape for result in wide] != [result.values.shape for result in eager]:
        wide = eager
    items = returned if type(returned) is tuple else [returned]
    return Expected(None, eager, wide, not any(item is None or isinstance(item, (list, tuple)) for item in items))


def returns_in(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child.value
        elif not isinstance(child, ast.FunctionDef):
            yield from returns_in(child)


def possible_names(call, count):
    """The outputs' names for each `return` of the function."""
    function = [node for node in ast.parse(call.text).body if getattr(node, "name", None) == call.function][-1]
    for value in returns_in(function):
        items = value.elts if isinstance(value, ast.Tuple) else [value]
        names = [item.id for item in items if isinstance(item, ast.Name)]
        if len(set(names)) == len(items) == count:
            yield names
            continue
        yield ["y"] if count == 1 else [f"y{index}" for index in range(count)]
        if len(names) == len(items) == 1:
            yield [f"{names[0]}{index}" for index in range(count)]


def same(got, want):
    return (got == want) | ((got != got) & (want != want))


def near(got, eager, wide, dtype):
    got, eager, wide = (values.astype(np.promote_types(got.dtype, np.float64)) for values in (got, eager, wide))
    sizes = np.abs(wide[np.isfinite(wide)])
    typical = max(1, np.median(sizes[sizes < 1e30])) if np.any(sizes < 1e30) else 1
    moved = np.abs(eager - wide)
    # A larger move is no rounding: the text means something else when wide, as `finfo(x.dtype).min` does.
    noise = moved[(moved < (np.abs(wide) + typical) / 4) & (np.abs(wide) < 1024 * typical)].max(initial=0)
    step, smallest = STEPS[dtype]
    arithmetic = WIDE_ARITHMETIC if step < WIDE_ARITHMETIC and same(eager, wide).all() else ARITHMETIC
    floor = smallest + arithmetic * typical + 2 * noise
    close = [same(got, want) | (np.isfinite(want) & (np.abs(got - want) <= (step + arithmetic) * np.abs(want) + floor))
             for want in (eager, wide)]
    return close[0] | close[1]


def value_fault(call, got, dtype, eager, wide):
    with np.errstate(all="ignore"):
        if call.exact:
            right = same(got, eager)
        elif dtype in STEPS:
            right = near(got.ravel(), eager.ravel(), wide.ravel(), dtype).reshape(got.shape)
        else:
            right = (got == eager) | (got == wide)
    wrong = np.argwhere(~np.asarray(right))
    if len(wrong) <= np.ceil(call.close_calls * got.size):
        return None
    first = tuple(wrong[0].tolist())
    return (f"{len(wrong)} of {got.size} values differ; at {list(first)} it is {got[first]}, "
            f"not {eager[first]} (wide: {wide[first]})")


def fault_in(call, expected, outcome):
    """How opsrun's outcome differs from Python's, or None."""
    if expected.error:
        if outcome.status == "invalid" and re.match(r".+:\d+:\d+: ", outcome.error):
            return None
        return f"Python raises {expected.error!r}, but the case is {outcome.status}: {outcome.error}"
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.error}"
    outputs = outcome.entry["outputs"]
    names = [output["name"] for output in outputs]
    if len(outputs) != len(expected.eager):
        return f"the outputs are {names}, but Python gives {len(expected.eager)}"
    if expected.is_flat and names not in possible_names(call, len(names)):
        return f"the outputs are named {names}"
    for output, eager, wide in zip(outputs, expected.eager, expected.wide):
        name, dtype, shape = output["name"], output["dtype"], list(eager.values.shape)
        if (dtype, output["shape"]) != (eager.dtype or dtype, shape):
            return f"{name} is {dtype}{output['shape']}, not {eager.dtype}{shape}"
        if fault := value_fault(call, outcome.outputs[name], dtype, eager.values, wide.values):
            return f"{name}: {fault}"
    return None


class DefinitionTest(CaseTest):
    def outcomes_of(self, cases, *options, command="run"):
        """As run_cases, but a crash is the outcome of only the case that causes it."""
        try:
            outcomes = self.run_cases(cases, *options, command=command) if cases else []
        except AssertionError as crash:
            if len(cases) == 1:
                return [Crash(str(crash))]
            halves = cases[:len(cases) // 2], cases[len(cases) // 2:]
            return [outcome for half in halves for outcome in self.outcomes_of(half, *options, command=command)]
        self.assertEqual(len(outcomes), len(cases), outcomes[0].error if outcomes else "")
        return outcomes

    def save_dump(self, name, outputs, results):
        folder = self.folder / "eager" / name
        folder.mkdir(parents=True, exist_ok=True)
        for output, result in zip(outputs, results):
            values = typed(result.values, output["dtype"])
            (values.saved_form() if isinstance(values, BFloat16) else values).tofile(folder / f"{output['name']}.bin")

    def faults_of(self, calls, solutions=SOLUTIONS):
        """For each call, a list of the ways in which opsrun and the library disagree."""
        expectations = [expected_of(call) for call in calls]
        cases = [self.plain(call.case(f"call{index}")) for index, call in enumerate(calls)]
        faults = [{} for _ in calls]
        to_judge = {}
        for index, (call, expected) in enumerate(zip(calls, expectations)):
            if call.raises is not None and call.raises != bool(expected.error):
                faults[index][f"raises {expected.error!r}" if expected.error else "raises nothing"] = ["Python"]
        for solution in solutions:
            outcomes = self.outcomes_of(cases, *(["--solution", solution] if solution else []))
            for index, (call, expected, outcome) in enumerate(zip(calls, expectations, outcomes)):
                if fault := fault_in(call, expected, outcome):
                    faults[index].setdefault(fault, []).append(solution or "fused")
                elif call.judged and not expected.error and index not in to_judge:
                    self.save_dump(cases[index]["name"], outcome.entry["outputs"], expected.eager)
                    to_judge[index] = cases[index]
        for index, outcome in zip(to_judge, self.outcomes_of([*to_judge.values()], "--got", "eager", command="check")):
            if outcome.status != "ok":
                faults[index][f"the library's result is {outcome.status}: {outcome.error}"] = ["check --got"]
        return [[f"{', '.join(who)}: {fault}" for fault, who in found.items()] for found in faults]

    def assert_agree(self, calls, solutions=SOLUTIONS):
        """Runs all the calls in one process for each solution. Each that disagrees is a failure of its own."""
        self.assertTrue(calls)
        for call, faults in zip(calls, self.faults_of(calls, solutions)):
            if faults:
                with self.subTest(call.label or call.function):
                    self.fail("\n".join(["", str(call), *faults]))


@dataclasses.dataclass
class Crash:
    error: str
    status = "a crash"
