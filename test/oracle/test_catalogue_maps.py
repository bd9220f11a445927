"""The elementwise operators of the catalogue against NumPy, on every dtype."""

import dataclasses
import functools
import itertools
import math
from typing import Callable, Optional

import numpy as np
from support import BFloat16, CaseTest, round_to_bfloat16

BOOL = ["bool"]
INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
FLOATS = "float16 bfloat16 float32 float64".split()
COMPLEX = ["complex64", "complex128"]
REAL, INEXACT = INTEGERS + FLOATS, FLOATS + COMPLEX
NUMBERS = REAL + COMPLEX
ALL = BOOL + NUMBERS
HALF_EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7}


def working(dtype):
    """The NumPy dtype that computes for this one."""
    return np.dtype("float32" if dtype in HALF_EPSILONS else dtype)


def convert(values, dtype):
    """As Cast does, but held in the working dtype."""
    values = np.asarray(values)
    if values.dtype.kind == "f" and dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return np.clip(np.trunc(np.where(np.isnan(values), 0, values).astype(np.longdouble)),
                       np.longdouble(limits.min), np.longdouble(limits.max)).astype(dtype)
    return round_to_bfloat16(values) if dtype == "bfloat16" else values.astype(dtype).astype(working(dtype))


def edge_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [low, low + 1, -7, -2, -1, 0, 1, 2, 3, 7, 64, high // 2, high - 1, high]
        return np.array([value for value in values if value >= low], dtype)
    if dtype in COMPLEX:
        return np.array([1, -1, 1j, -1j, 2 + 3j, -0.5 + 0.25j, 2 - 3j], dtype)
    limits = np.finfo("float32" if dtype == "bfloat16" else dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 0.1, 0.5, 1, 2, 2.5, 3, 100, 300, limits.max / 2, np.inf]
    return convert([np.nan, *sizes, *(-float(size) for size in sizes)], dtype)


def random_values(random, shape, dtype):
    if dtype == "bool":
        return np.asarray(random.random(shape) < 0.5)
    if dtype in INTEGERS:
        anywhere = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        return np.where(random.random(shape) < 0.5, anywhere, random.integers(-9, 10, shape).astype(dtype))
    return convert(random.normal(0, 2, shape) + (1j * random.normal(0, 2, shape) if dtype in COMPLEX else 0), dtype)


def by_kind(inexact, whole):
    """`whole` takes two Python integers, and its result wraps."""
    def formula(a, b):
        if a.dtype.kind in "fc":
            return inexact(a, b)
        return np.vectorize(lambda x, y: whole(int(x), int(y)) % 2**64, otypes=[np.uint64])(a, b).astype(a.dtype)
    return formula


def wide(function):
    """Evaluates in extended precision, so that NumPy's own rounding does not count."""
    return lambda *inputs: function(*(x.astype(np.result_type(x.dtype, np.longdouble)) for x in inputs))


def truncated(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def floored(a, b):
    return 0 if b == 0 else a // b


def whole_power(a, b):
    return pow(a, b, 2**64) if b >= 0 else a ** (b % 2) if abs(a) == 1 else 0


def floor_mod(a, b):
    return np.where(b == 0, -1, np.remainder(a, b)) if a.dtype.name in ("int32", "int64") else np.remainder(a, b)


def subtract(a, b):
    return a ^ b if a.dtype == bool else a - b


def real_divide(a, b):
    return a.astype(np.float32) / b if a.dtype == bool else by_kind(np.divide, truncated)(a, b)


def multiply_by(value):
    return lambda x: x.astype(np.float32) * np.float32(value) if x.dtype.kind in "iu" else x * x.dtype.type(value)


def select(condition, a, b):
    return np.where(condition.reshape(condition.shape + (1,) * (a.ndim - condition.ndim)), a, b)


@dataclasses.dataclass
class Oracle:
    op: str
    inputs: str  # a letter each: x for data, b for bool
    dtypes: list
    formula: Callable
    ulps: int = 0  # of the working dtype; 0 asks for the correctly rounded result
    output: Optional[dict] = None  # the dtypes whose result has another
    signs_zero: bool = True  # whether the sign of a zero result is defined
    attrs: dict = dataclasses.field(default_factory=dict)
    shapes: Optional[list] = None  # where the inputs do not simply broadcast


TO_BOOL = dict.fromkeys(ALL, "bool")
ARITHMETIC = [
    Oracle("Add", "xx", ALL, np.add),
    Oracle("Sub", "xx", ALL, subtract),
    Oracle("Mul", "xx", ALL, np.multiply),
    Oracle("RealDiv", "xx", ALL, real_divide, output={"bool": "float32"}),
    Oracle("Div", "xx", NUMBERS, by_kind(np.divide, floored)),
    Oracle("DivNoNan", "xx", NUMBERS, by_kind(lambda a, b: np.where(b == 0, 0, a / b), truncated)),
    Oracle("FloorDiv", "xx", REAL, by_kind(lambda a, b: np.floor(a / b), floored)),
    Oracle("FloorMod", "xx", REAL, floor_mod, signs_zero=False),
    Oracle("Mod", "xx", REAL, by_kind(np.fmod, lambda a, b: b and a - truncated(a, b) * b)),
    Oracle("Pow", "xx", NUMBERS, by_kind(wide(np.power), whole_power), ulps=4),
    Oracle("Maximum", "xx", REAL, np.maximum, signs_zero=False),
    Oracle("Minimum", "xx", REAL, np.minimum, signs_zero=False),
    Oracle("SquaredDifference", "xx", NUMBERS, lambda a, b: np.square(a - b)),
    *(Oracle("BiasAdd", "xx", NUMBERS, np.add, attrs=attrs, shapes=[(shape, shape[-1:])])
      for attrs, shape in [({}, (5, 37)), ({"data_format": "NHWC"}, (2, 0, 3, 3)),
                           ({"data_format": "NDHWC"}, (2, 3, 1, 2, 3))]),
    *(Oracle("BiasAdd", "xx", NUMBERS, lambda x, bias: (x.swapaxes(1, -1) + bias).swapaxes(1, -1),
             attrs={"data_format": name}, shapes=[(shape, shape[1:2])])
      for name, shape in [("NCHW", (2, 3, 5, 3)), ("NCDHW", (2, 3, 1, 2, 3))]),
    Oracle("BitwiseAnd", "xx", INTEGERS, np.bitwise_and),
    Oracle("BitwiseOr", "xx", INTEGERS, np.bitwise_or),
    Oracle("BitwiseXor", "xx", INTEGERS, np.bitwise_xor),
]
LOGIC = [
    Oracle("Equal", "xx", ALL, np.equal, output=TO_BOOL),
    Oracle("NotEqual", "xx", ALL, np.not_equal, output=TO_BOOL),
    Oracle("Greater", "xx", REAL, np.greater, output=TO_BOOL),
    Oracle("GreaterEqual", "xx", REAL, np.greater_equal, output=TO_BOOL),
    Oracle("Less", "xx", REAL, np.less, output=TO_BOOL),
    Oracle("LessEqual", "xx", REAL, np.less_equal, output=TO_BOOL),
    Oracle("LogicalAnd", "xx", BOOL, np.logical_and),
    Oracle("LogicalOr", "xx", BOOL, np.logical_or),
    Oracle("LogicalNot", "x", BOOL, np.logical_not),
]
ONE_INPUT = [
    Oracle("Abs", "x", NUMBERS, np.abs, output={"complex64": "float32", "complex128": "float64"}),
    Oracle("Neg", "x", NUMBERS, np.negative),
    Oracle("Exp", "x", INEXACT, wide(np.exp), ulps=4),
    Oracle("Log", "x", INEXACT, wide(np.log), ulps=4),
    Oracle("Log", "x", FLOATS, wide(np.log2), ulps=4, attrs={"base": 2}),
    Oracle("Log", "x", FLOATS, wide(np.log10), ulps=4, attrs={"base": 10}),
    Oracle("Sqrt", "x", INEXACT, np.sqrt),
    Oracle("Rsqrt", "x", INEXACT, wide(lambda x: 1 / np.sqrt(x)), ulps=2),
    Oracle("Square", "x", NUMBERS, np.square),
    Oracle("Tanh", "x", INEXACT, wide(np.tanh), ulps=4),
    Oracle("Erf", "x", FLOATS, np.vectorize(math.erf, otypes=[float]), ulps=4),
    Oracle("Sin", "x", INEXACT, wide(np.sin), ulps=4),
    Oracle("Cos", "x", INEXACT, wide(np.cos), ulps=4),
    Oracle("Floor", "x", FLOATS, np.floor),
    *(Oracle("Muls", "x", NUMBERS, multiply_by(value), attrs={"value": value}) for value in (-2.5, 1)),
    Oracle("Muls", "x", FLOATS, multiply_by(0), attrs={"value": 0}),
]
CASTS = [Oracle("Cast", "x", ALL if to in COMPLEX + BOOL else BOOL + REAL, np.asarray, output=dict.fromkeys(ALL, to),
                attrs={"dst_type": to}) for to in ALL]
SEVERAL_INPUTS = [
    Oracle("ClipByValue", "xxx", REAL, lambda x, lo, hi: np.maximum(np.minimum(x, hi), lo), signs_zero=False),
    Oracle("ClipByValueV2", "xxx", REAL, lambda x, lo, hi: np.minimum(np.maximum(x, lo), hi), signs_zero=False),
    Oracle("Select", "bxx", ALL, select,
           shapes=[(shape[:rank], shape, shape) for shape, rank in [((5, 5), 1), ((5, 37), 2), ((0, 3), 1), ((), 0)]]),
    Oracle("SelectV2", "bxx", ALL, np.where),
    Oracle("MaskedFill", "xbx", ALL, lambda x, mask, value: np.where(mask, value, x),
           shapes=[((5, 37), (37,), (1,)), ((5, 37), (5, 1), ()), ((0, 3), (0, 3), ()), ((), (), ())]),
    Oracle("TanhGrad", "xx", FLOATS, lambda y, dy: (1 - y * y) * dy),
]
ORACLES = ARITHMETIC + LOGIC + ONE_INPUT + CASTS + SEVERAL_INPUTS
BROADCASTS = [((3, 1, 37), (5, 1), (37,)), ((2, 0, 3), (3,), (1, 1)), ((), (), ())]


def input_dtypes(oracle, dtype):
    return ["bool" if letter == "b" else dtype for letter in oracle.inputs]


class CatalogueMapTest(CaseTest):
    def setUp(self):
        super().setUp()
        self.enterContext(np.errstate(all="ignore"))
        self.random = np.random.default_rng(7)
        self.operand = functools.cache(self.new_operand)

    def tensor(self, values, dtype):
        return self.plain(BFloat16(values) if dtype == "bfloat16" else np.asarray(values, dtype))

    def new_operand(self, dtype, position, shape):
        """Values and their file. With no shape, edge values on an axis of their own, so that all combinations meet."""
        values = (edge_values(dtype).reshape(-1, *[1] * position) if shape is None
                  else random_values(self.random, shape, dtype))
        return values, self.tensor(values, dtype)

    def assert_matches(self, oracle, dtype, inputs, outcome):
        self.assertEqual(outcome.status, "ok", outcome.error)
        result = (oracle.output or {}).get(dtype, dtype)
        want = convert(oracle.formula(*inputs), result)
        self.assertEqual((outcome.entry["outputs"][0]["dtype"], outcome.outputs["y"].shape), (result, want.shape))
        got = outcome.outputs["y"].astype(want.dtype)
        right = (got == want) | ((got != got) & (want != want))
        # A complex function is several real steps, and a complex power multiplies their error by its exponent.
        ulps = (64 if oracle.op == "Pow" else 8) if dtype in COMPLEX and oracle.op != "Cast" else oracle.ulps
        if ulps and result in INEXACT:
            limits = np.finfo("float32" if result == "bfloat16" else result)
            relative = HALF_EPSILONS.get(result, ulps * limits.eps)
            right |= np.isfinite(want) & (abs(got - want) <= relative * np.maximum(abs(want), float(limits.tiny)))
        if result in FLOATS and oracle.signs_zero:
            right &= (want != 0) | (np.signbit(got) == np.signbit(want))
        if not right.all():
            at = tuple(np.argwhere(~right)[0])
            given = at if oracle.shapes else [x[at] for x in np.broadcast_arrays(*inputs)]
            self.fail(f"{np.sum(~right)} wrong; at {given} got {got[at]!r}, not {want[at]!r}")

    def hold_to(self, oracles, layouts=((None,) * 3, *BROADCASTS)):
        cases, trials = [], []
        for oracle in oracles:
            for dtype, shapes in itertools.product(oracle.dtypes, oracle.shapes or layouts):
                values, tensors = zip(*map(self.operand, input_dtypes(oracle, dtype), range(3), shapes))
                cases.append({"op": oracle.op, "inputs": tensors, "attrs": oracle.attrs})
                trials.append((oracle, dtype, values))
        for (oracle, dtype, values), outcome in zip(trials, self.run_cases(cases), strict=True):
            with self.subTest(op=oracle.op, dtype=dtype, shapes=[x.shape for x in values], **oracle.attrs):
                self.assert_matches(oracle, dtype, values, outcome)

    def test_arithmetic(self):
        self.hold_to(ARITHMETIC)

    def test_comparison_and_logic(self):
        self.hold_to(LOGIC)

    def test_columns_and_scalars_beside_long_rows(self):
        """One element stands for a whole row, on either side. The last layout makes it each edge value in turn."""
        pairs = [oracle for oracle in ARITHMETIC + LOGIC if oracle.inputs == "xx" and not oracle.shapes]
        self.hold_to(pairs, [((3, 131), (3, 1)), ((5, 1), (5, 101)), ((2, 1, 259), (2, 3, 1)), ((67,), ()),
                             ((133,), None)])

    def test_one_input(self):
        self.hold_to(ONE_INPUT)

    def test_casts(self):
        self.hold_to(CASTS)

    def test_several_inputs(self):
        self.hold_to(SEVERAL_INPUTS)

    def test_mixed_floats_give_float32(self):
        oracles = [oracle for oracle in ORACLES if oracle.op in ("Add", "Mul", "TanhGrad")]
        pairs = [pair for half in HALF_EPSILONS for pair in [(half, "float32"), ("float32", half)]]
        for oracle, dtypes in itertools.product(oracles, pairs):
            values, tensors = zip(*map(self.operand, dtypes, range(2), BROADCASTS[0]))
            with self.subTest(op=oracle.op, dtypes=dtypes):
                self.assert_matches(oracle, "float32", values, self.run_case({"op": oracle.op, "inputs": tensors}))

    def test_base_scale_and_shift(self):
        x, attrs = np.linspace(0.5, 4, 37), {"base": 3, "scale": 0.5, "shift": 1.25}
        exp, log = self.outputs_of([{"op": op, "inputs": [x], "attrs": attrs} for op in ("Exp", "Log")])
        np.testing.assert_allclose(exp["y"], 3 ** (0.5 * x + 1.25), rtol=2e-15)
        np.testing.assert_allclose(log["y"], np.log(0.5 * x + 1.25) / np.log(3), rtol=2e-15)

    def test_complex_zero_divisor_gives_zero_without_nan(self):
        a, b = np.array([np.nan, np.inf, 2j, 2j], np.complex64), np.array([0, 0, 0, 1j], np.complex64)
        self.assertEqual(self.outputs_of([{"op": "DivNoNan", "inputs": [a, b]}])[0]["y"].tolist(), [0, 0, 0, 2])

    def test_refusals(self):
        def case(op, *tensors, **attrs):
            inputs = [{"shape": t} if isinstance(t, list) else {"shape": [2], "dtype": t} for t in tensors]
            return {"op": op, "inputs": inputs, "attrs": attrs}

        refusals = {
            "unsupported": [case("Exp", "int32"), case("BitwiseAnd", "float32", "float32"),
                            case("Less", "complex64", "complex64"), case("Add", "int32", "float32"),
                            case("Sub", "float16", "float32"), case("SelectV2", "float32", "int8", "int8")],
            "invalid": [case("Add", [2, 3], [2]), case("BiasAdd", [2, 3], [2]), case("Cast", [2]), case("Muls", [2]),
                        case("BiasAdd", [2, 3], [3], data_format="CHWN"), case("Select", "bool", [3, 2], [3, 2])],
        }
        for status, cases in refusals.items():
            for given, outcome in zip(cases, self.run_cases(cases), strict=True):
                with self.subTest(case=given):
                    self.assert_refused(outcome, status)

    def test_kernels_match_the_reference_on_edges(self):
        self.check_kernels([
            {"op": oracle.op, "attrs": oracle.attrs,
             "inputs": [{"shape": shape, "dtype": own, "fill": "edges"}
                        for own, shape in zip(input_dtypes(oracle, dtype), (oracle.shapes or BROADCASTS)[0])]}
            for oracle in ORACLES for dtype in oracle.dtypes])
