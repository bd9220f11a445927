"""The language of definitions, against real Python running the same text: values, errors' places, and limits."""

import contextlib
import io
import random
import textwrap

from support import CaseTest

PRELUDE = "import functools, itertools, math, operator, warnings\nimport numpy as np\n"

# The function's result is `repr` of a value, as character codes.
SHOW = "\ndef show():\n    return np.array([ord(letter) for letter in repr(f())])\n"

EXPRESSIONS = r"""
7 // 2, -7 // 2, 7 // -2, -7 % 3, 7 % -3, 7.5 // -2, -7.5 % 2, 6 % -3.0, divmod(-7, 2), 1 / 3, -0.0 // 1
2 ** 10, 2 ** -1, -2 ** 2, (-2) ** 3, 2 ** 3 ** 2, 2 ** 0.5, 0 ** 0, (-8) ** (1 / 3), pow(3, 4, 5)
2 ** 64, -2 ** 63 - 1, 2 ** 100 // 3 ** 20, (2 ** 64 + 1) / 3, 2 ** 53 + 1 == 2.0 ** 53, 2 ** 53 + 1 > 2.0 ** 53
1 << 70, -5 >> 1, 5 >> 200, ~5, 6 & 3, 6 | 3, 6 ^ -3, True & False, True + True, -True, (255).bit_length()
0x_ff, 0o17, 0b101, 1_000, 1e3, 1.e-3, .5, 00, 1E+2, 1e400, 3j
0.1, 1e16, 1e15, 123456789.125, 1e-4, 1e-5, 5e-324, 1 / 7, -0.0, float("-inf"), float(" nan "), float("1e-3")
(1 + 2j) * (3 - 1j), (1 + 2j) / (3 - 4j), 1j ** 2, abs(3 + 4j), (1 + 2j).imag, (1 + 2j).conjugate(), complex(1, 2)
int(-3.9), int("-1_2"), int(True), round(2.5), round(-3.5), round(2.675, 2), round(1250, -2), (2.0).is_integer()
1 < 2 < 3, 1 < 3 < 2, 1 == 1.0 != 2, None is None, [] is not [], 2 in (1, 2), "b" not in "abc", 3 in range(0, 9, 2)
(1, 2) < (1, 3), [1] < [1, 0], "a" < "b", (1,) == [1], {1: 2} == {1: 2}, {1: 2} != {1: 3}, range(3) == range(0, 3)
0 or "a", 1 and [], not (), None or 0, 1 if "" else 2, bool(range(0)), bool({1}), bool(0.0)
[1, 2, 3, 4][::-1], (1, 2, 3)[-2:], "héllo"[1:4], "héllo"[::-2], [1, 2, 3][5:], [1, 2, 3][2:0:-1], range(9)[2::3]
[0] * 3, 2 * (1, 2), "ab" * -1, [1] + [2], (*"ab", *[1]), {**{1: 2}, 3: 4}, {1: 2} | {1: 3}, len("héllo")
[i * j for i in range(3) for j in range(i) if j], {k: v for k, v in zip("ab", (1, 2))}, {i % 2 for i in range(5)}
[g() for g in [lambda: i for i in range(3)]], [g() for g in [lambda i=i: i for i in range(3)]]
any(1 / i for i in (1, 0)), all(i for i in ()), next(i for i in range(10 ** 12) if i > 3), next(iter(()), 7)
list(enumerate("ab", start=1)), list(zip((1, 2, 3), "ab")), list(reversed(range(3))), list(map(abs, (-1, 2)))
min(3, 1, 2), max([], default=4), max("a", "bb", key=len), min(1, 1.0), sum([[1], [2]], []), sum((0.5, 1), 2)
sorted([3, 1, 2], reverse=True), sorted(["bb", "a", "cc"], key=len, reverse=True), list(filter(None, (0, 1)))
sorted({9, 30, 1} | {4}), {1, 2} - {2}, {1, 2} & {2, 3}, {1} < {1, 2}, {1, 2} >= {2}, {1, 2} == {2, 1}, list({3, 1})
{1: "a", 1.0: "b", True: "c"}, {(1, 2): 3}[1, 2], dict(a=1).get("b", 2), list(dict([(1, 2)]).items()), 1 in {1: 0}
isinstance(True, int), isinstance(1, (float, str)), type(1.0) is float, type(()).__name__, callable(len)
"a,b,,c".split(","), " a  b ".split(), "a b c".split(None, 1), "a.b.c".rsplit(".", 1), "-".join("abc"), " a ".strip()
"Ab".lower(), "Ab".upper(), "aXa".replace("a", "bb"), "ab".startswith(("x", "a")), "ab".endswith(""), "ab".find("c")
"a->b".partition("->"), "aab".count("a"), "ab".index("b"), "12".isdigit(), "a1".isalpha(), "aba".rfind("a")
"a" "b" 'c', "\t\x41\101\u00e9\\", r"\n\"", '''it's "q"''', "it's", ""
f"{1 + 1} {'a'!r} {1.5:.3f} {7:>4}|{7:<4}|{-7:05d} {{}} {0.25:.1%} {1e-7:g} {3:{2 + 2}} {1 + 1 = } {1 != 2}"
"{} {b:.2e} {!r} {{".format(1, "x", b=1500), "%s %d%% %5.1f %r" % ((1,), 2.9, 0.25, "a"), format(3, "+")
slice(1, None).indices(5), slice(2).stop, slice(1, 2), range(1, 9, 2), ..., (1,), (), set(), str(None)
math.sqrt(2), math.log(8, 2), math.ceil(-1.5), math.floor(2.5), math.prod((2, 3)), math.gcd(12, -18), math.lcm(4, 6)
math.pi, math.e, -math.inf, math.isnan(math.nan), math.isinf(1), math.isclose(1, 1 + 1e-12), math.frexp(12)
math.comb(9, 4), math.factorial(20), math.isqrt(99), math.copysign(1, -0.0), math.ldexp(3, -2), math.fmod(-7, 2)
[0] * np.int64(2), np.int32(2) * (1,), {1: 2}.get(np.arange(3)[1]), 1 in {np.int8(1)}, len({np.int64(2), 2, 2.0})
isinstance(np.sqrt(2.0), float), isinstance(np.float32(2), float), isinstance(np.int64(2), (int, float))
"float32" in {np.float32: 1}, bool(f"{np.zeros(2)}"), f"{np.zeros(2).shape} {np.zeros(2).dtype}"
functools.reduce(operator.mul, (2, 3, 4), 1), functools.partial(pow, exp=2)(5), (n := 3) + n
list(itertools.product("ab", range(2))), list(itertools.product((0, 1), repeat=2)), list(itertools.chain("a", [1], ()))
list(itertools.accumulate((1, 2, 3))), list(itertools.accumulate((2, 3), operator.mul, initial=5)), operator.index(True)
list(itertools.pairwise("abc")), list(itertools.pairwise([1])), list(zip("ab", itertools.repeat(0)))
"a_l0".rpartition("_"), "a".rpartition("_"), bin(0), bin(-5), oct(64), hex(255), f"{5:08b}", (-13).bit_count()
"""

BODIES = """
a, (b, *c), d = 1, range(4), 2; x = y = [0]; x += [1]; a, b = b, a
return a, b, c, d, y
---
v = list(range(8)); v[1:3] = "abc"; v[::4] = (7, 8, 9); del v[0], v[::3]; v[-1] *= 2; v[:0] = v
v.insert(-1, 5); v.extend(v[:1]); v.remove(4); v.reverse()
return v, v.pop(), v.pop(0), v.index(5), v.count("b")
---
d = {"a": 1}; keys = d.keys(); d["b"] = 2; d["a"] += 5; d.update(c=3); d.setdefault("e", []).append(1); del d["b"]
return d.pop("c"), d.pop("z", None), list(keys), list(d.values()), d
---
def g(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more
return g(1, d=4), g(*range(5), **{"d": 0, "a": 9})
---
def counter():
    count = 0
    def step(seen=[]):
        nonlocal count
        count += 1
        seen.append(count)
        return seen
    return step
step = counter(); step()
return step(), counter()()
---
found = []
for i in range(9):
    if i % 2: continue
    elif i > 5: break
    found.append(i)
else:
    found.append("all")
while i:
    i -= 2
else:
    found.append(i)
return found
---
items = [1, 2]
squares = (i * i for i in items)
items.append(3)
pairs = zip(items, items[1:])
return list(squares), list(squares), next(pairs), list(pairs)
---
log = []
for key in (0, 1, "a"):
    try:
        log.append(1 // [0, 1][key])
    except (ArithmeticError, KeyError):
        log.append("zero")
    except Exception:
        continue
    else:
        log.append("fine")
    finally:
        log.append(key)
try:
    raise ValueError(f"bad {key}")
except ValueError as error:
    log.append(str(error))
return log
---
x, seen, items = np.array([2, 1]), set(), iter((1, 2))
def note(value): seen.add(value)
print(x.sort()); print(np.multiply(x, 2, x)); print(seen.add(1)); print(list(map(note, [2]))); print(*items)
return x.tolist(), seen, list(items)
---
total: int = 0
stack = [1, 2]
print("taking", stack.pop())
warnings.filterwarnings("ignore")
warnings.warn("careful", UserWarning)
if total:
    class Unreached: pass
    with open("x") as file: lambda: (yield)
with np.errstate(all="ignore"):
    return total, stack
"""

TOP_LEVELS = """
K = 1
def f(): return K
K = 2
---
K = [1]
def f(): return K, i
for i in range(3):
    if i: K.append(i)
try:
    K += [1 / 0]
except ZeroDivisionError:
    K[0] = 5
if __name__ == "__main__":
    K.clear()
---
K = 1
def bump():
    global K
    K += 1
bump()
def f(): return 0
def f(): return bump(), K
---
import os, numpy.random
from typing import Optional, TYPE_CHECKING
Shape = Optional[tuple]
DIMS = [1, 2]
class Model:
    K = 5
    def change(self): DIMS.append(globals())
class Larger(Model): pass
K = 3
def f(shape: Shape = None) -> "list": return DIMS, K, TYPE_CHECKING
sample = np.random.rand(3)
print(sample, os.sep)
"""

# Python gives each of these a value that passing over a statement would miss.
SPOILED = """
import os
K = 1
if os.sep: K = 2
def f(): return K
---
import random
K = [1, 2]
alias = {"k": K}
random.shuffle(alias["k"])
def f(): return K[0]
---
K = 1
class Setter:
    def __init__(self):
        global K
        K = 2
Setter()
def f(): return K
---
K = {}
def register(g):
    K[1] = 2
    return g
@register
def other(): pass
def f(): return len(K)
---
try:
    import scipy
    K = 1
except ImportError:
    K = 2
def f(): return K
---
K = np.zeros(4)
view = K[:2]
view[:] = np.random.rand(2)
def f(): return K
---
math.pi = 3
def f(): return math.pi
---
K = []
class Base:
    def __init_subclass__(cls): K.append(1)
class Derived(Base): pass
def f(): return len(K)
---
K = 1
globals()["K"] = 2
def f(): return K
---
from pylab import *
def f(): return sum([1], 0)
---
K = set()
[K.add(hash(i)) for i in range(3)]
def f(): return len(K)
---
K = [2, 1]
nothing = K.sort(key=hash)
def f(): return K[0]
---
K = np.ones(2)
same = np.add(K, hash(1), K)
def f(): return K
---
K = first = [1]
pair = (first, hash(1))
first = None
pair[0].append(2)
def f(): return len(K)
---
K = 1
vars()["K"] = 2
def f(): return K
---
def f(k=1): return k
f.__defaults__ = (2,)
---
K = 1
match 2:
    case K: pass
def f(): return K
"""

# Valid in Python 3.13.
PASSED_OVER = r'''
from __future__ import annotations
import triton, triton.language as tl
from . import sibling
from ..package.module import (a as b,
                              c,)
type Pair[T] = tuple[T, T]

@triton.autotune(configs=[triton.Config({"BLOCK": 2 ** i}) for i in range(4)], key=["n"])
@triton.jit
def kernel(pointer, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(pointer + offsets[:, None], 0, mask=offsets < n)

class Box[T: (int, str), *Ts, **P](dict, metaclass=type):
    size: int
    async def run(self, *args: *Ts, **named) -> None:
        async with a as b, c as (d, e):
            async for item in [x async for x in await self.items()]:
                yield item
        with (open(a) as f, open(b) as g,):
            del f.x, g[0], (b)
        with (a, b), (yield):
            pass

def other(match, case, type, *, print=lambda *a, k=1, **n: (yield from a)):
    match(case)
    match[0]: int = type
    match match, case:
        case [1, *rest] | {"k": Box(size=0), **rest} if (n := len(rest)) > 1: pass
        case -1 + 2j | b"\xff" | None as found:
            return f"{found!r:>{n}} {f"{"a" + f'{n:{"0"}3}'}"} \N{DEGREE SIGN} {
                n  # why
            }{{" rf"\{n}" f"""{n=:.2f}{"\n".join(rest)}"""
    try:
        raise ExceptionGroup("", []) from None
    except* (OSError, ValueError) as group:
        assert group, 10 ** 400 + 1000000000000000000000000000000000000000000
    for x in *match, *case: x @= x[*case, ::, ...]
    return Rb'\'', u"\0", 1_0.0_1e-1_0J, 变量

def f():
    return 42

if __name__ == "__main__":
    f = None
'''

# The text of the function's body, where ‸ marks the place; the status; and part of the message.
ERRORS = [
    ("return 1 ‸/ 0", "invalid", "division by zero"),
    ("return [‸missing]", "invalid", "'missing' is not defined"),
    ("y = ‸x; x = 1", "invalid", "before it has a value"),
    ("return 'é', 1 ‸+ 'a'", "invalid", "int and str"),
    ("return ‸(1, 2)[2]", "invalid", "out of range"),
    ("‸a, b = 1, 2, 3", "invalid", "3 values"),
    ("‸assert 1 > 2, f'bad {3}'", "invalid", "bad 3"),
    ("‸raise ValueError('no good')", "invalid", "no good"),
    ("return math.‸sqrt(-1)", "invalid", "domain"),
    ("return [].‸pop()", "invalid", "out of range"),
    ("return ‸f(1)", "invalid", "does not take"),
    ("g = lambda k: 1 ‸// k\nreturn sorted([0], key=g)", "invalid", "division by zero"),
    ("return (np.zeros(3)\n        .‸reshape(2, 2))", "invalid", ""),
    ("return np.zeros(3) ‸+ np.zeros(4)", "invalid", "broadcast"),
    ("return 1 +‸", "invalid", "syntax error"),
    ("return ‸(1", "invalid", "never closed"),
    ("return ‸'a", "invalid", "never closed"),
    ("return max(1‸，2)", "invalid", "U+FF0C"),
    ("if 1:\n    pass\n  ‸return 1", "invalid", "indentation"),
    ("‸break", "invalid", "outside any loop"),
    ("def g(a=1, ‸b): pass", "invalid", "needs a default"),
    ("d = {1: 2}\nfor k in d: ‸d[k + 1] = 0", "invalid", "changes its size"),
    ("return ‸pow(2.0, 3, 5)", "invalid", "takes ints"),
    ("return 2 ‸** 70", "unsupported", "64 bits"),
    ("return object.‸foo", "unsupported", "object.foo"),
    ("return dict.‸fromkeys", "unsupported", "dict.fromkeys"),
    ("return f'{np.int64(3)}' ‸== '3'", "unsupported", "only in a message"),
    ("return {}.‸get('n' + str(np.int64(3)))", "unsupported", "only in a message"),
    ("try: [][0]\nexcept IndexError as e: return 'list' ‸in str(e)", "unsupported", "only in a message"),
    ("text = f'bad {np.zeros(2)}'\n‸raise ValueError(' '.join([text, 'here']))", "invalid", "float64[2] here"),
    ("‸class A: pass", "unsupported", "a class"),
    ("def g(): yield 1\nreturn ‸g()", "unsupported", "yield"),
    ("‸match 1:\n    case _: pass", "unsupported", "match"),
    ("with ‸open('f'): pass", "unsupported", "open"),
    ("@‸functools.cache\ndef g(): pass", "unsupported", "@functools.cache"),
    ("import scipy\nreturn ‸scipy.pi", "unsupported", "scipy"),
    ("import prim\nreturn ‸prim.iota(1)", "unsupported", "prim"),
    ("return np.‸no_such_function(1)", "unsupported", "numpy.no_such_function"),
    ("return np.‸zeros(1, like=1)", "unsupported", "like"),
    ("return ‸hasattr(np, 'fft')", "unsupported", "numpy.fft"),
    ("return ‸eval('1')", "unsupported", "eval"),
    ("return [s for s in ‸{'a', 'b'}]", "unsupported", "order"),
    ("try:\n    return np.‸fft\nexcept Exception:\n    return 1", "unsupported", "numpy.fft"),
    ("return 2 ‸** 127", "unsupported", "127 bits"),
    ("return 3 ** 80 ‸* 2", "unsupported", "127 bits"),
]

LIMITS = [
    ("while True: pass", "steps"),
    ("while True:\n    try: 1 / 0\n    except Exception: pass", "steps"),
    ("return sum(range(10 ** 18))", "items"),
    ("return 10 ** 18 in range(10 ** 18)", "steps"),
    ("return f()", "200 calls"),
    ("a = []; a.append(a); b = []; b.append(b)\nreturn a == b", "too deeply"),
    ("a = []; a.append(a)\nreturn a", "too deeply"),
    ("a = iter(())\nfor i in range(5000): a = zip(a)\nreturn list(a)", "too deeply"),
    ("a = ()\nfor i in range(99): a = (a, a)\nreturn {a: 1}", "steps"),
    ("return [0] * 10 ** 12", "items"),
    ("s = 'a'\nwhile True: s += s", "string is too long"),
    ("a = [0] * 10 ** 5\nreturn [a[:] for _ in a]", "memory"),
    ("x = np.zeros(2)\nwhile True: x = x + 1", "limit"),
    ("return np.arange(10 ** 12).sum().item()", "steps"),
    ("return " + "(" * 101 + "1" + ")" * 101, "100 levels"),
    ("return " + "-" * 5000 + "1", "100 levels"),
    ("return " + "1 + " * 5000 + "1", "500 operations"),
]


def function_with(body):
    return "def f():\n" + textwrap.indent(body, "    ") + "\n"


def pieces(text):
    return text.strip("\n").split("\n---\n")


class Language(CaseTest):
    def outcomes(self, texts, function="f", command="run", **fields):
        cases = []
        for index, text in enumerate(texts):
            path = self.folder / f"text{index}.py"
            path.write_bytes(text.encode())
            cases.append({"name": f"case{index}", "op": f"{path}:{function}", **fields})
        outcomes = self.run_cases(cases, command=command)
        self.assertEqual(len(outcomes), len(texts))
        return outcomes

    def assert_as_python(self, texts):
        texts = [PRELUDE + text + SHOW for text in texts]
        for text, outcome in zip(texts, self.outcomes(texts, "show")):
            with self.subTest(text), contextlib.redirect_stdout(io.StringIO()):
                names = {"__name__": "definition"}
                exec(text, names)
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual("".join(map(chr, outcome.outputs["y"])), repr(names["f"]()))

    def assert_gives(self, texts, value):
        for text, outcome in zip(texts, self.outcomes(texts)):
            with self.subTest(text):
                self.assertEqual(outcome.status, "ok", outcome.error)
                self.assertEqual(outcome.outputs["y"].item(), value)

    def test_expressions(self):
        self.assert_as_python([function_with("return " + line) for line in EXPRESSIONS.strip().splitlines()])

    def test_statements(self):
        self.assert_as_python([function_with(body) for body in pieces(BODIES)])

    def test_random_arithmetic(self):
        chance = random.Random(1)
        numbers = ["0", "1", "-1", "7", "-3", "True", "2 ** 53 + 1", "-2 ** 62", "3 ** 39",
                   "0.1", "-2.5", "1e18", "-0.0"]
        signs = ["+", "-", "*", "/", "//", "%", "<", "==", ">="]
        lines = [f"try: out.append(({chance.choice(numbers)}) {chance.choice(signs)} ({chance.choice(numbers)}))\n"
                 "except ZeroDivisionError: out.append(None)" for _ in range(600)]
        self.assert_as_python([function_with("\n".join(["out = []", *lines, "return out"]))])

    def test_the_top_level_runs_in_order(self):
        self.assert_as_python([text + "\n" for text in pieces(TOP_LEVELS)])

    def test_what_a_statement_passed_over_may_have_changed_is_refused(self):
        for text, outcome in zip(pieces(SPOILED), self.outcomes([PRELUDE + text for text in pieces(SPOILED)])):
            with self.subTest(text):
                self.assertEqual(outcome.status, "unsupported", outcome.error)
                self.assertRegex(outcome.error, r"text\d+\.py:\d+:\d+: ")

    def test_unused_code_is_passed_over(self):
        self.assert_gives([PASSED_OVER, "while True: pass\ndef f(): return 42", "1 / 0\ndef f(): return 42"], 42)

    def test_harmless_wrappers_are_passed_over(self):
        self.assert_gives([f"import torch as th\nfrom torch import no_grad\n@{wrapper}\ndef f():\n"
                           "    with th.no_grad(), th.autocast('cpu', enabled=False): return 42"
                           for wrapper in ("no_grad()", "th.inference_mode", "th.compile(dynamic=True)",
                                           "th.jit.script", "staticmethod")], 42)

    def test_a_device_that_cannot_be_known_is_passed_over(self):
        start = "import torch\nplace = 'npu' if torch.npu.is_available() else 'cpu'\n"
        self.assert_gives([start + "def f(): return torch.ones((), device=place).new_full((), 42, device=place)"], 42)
        own, = self.outcomes([start + "def g(device): return device is None\ndef f(): return g(device=place)"])
        self.assertEqual(own.status, "unsupported", own.error)

    def test_a_tensor_repeats_a_list(self):
        self.assert_gives(["import torch\ndef f(): return len([0, 1] * torch.tensor(21))"], 42)

    def test_forms_of_text(self):
        text = "# 注释\ndef f():\n\t'''说明'''\n\n\t长 = 40 + \\\n  len('中文'); return (\n长 + 0)  # é"
        self.assert_gives([text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text + "\n\f\n"], 42)

    def test_the_largest_unsigned_constant(self):
        self.assert_gives([PRELUDE + "def f(): return np.zeros((), np.uint64) + (2 ** 64 - 1)"], 2 ** 64 - 1)

    def test_errors_have_the_users_place(self):
        marked = [PRELUDE + function_with(body) for body, _, _ in ERRORS]
        outcomes = self.outcomes([text.replace("‸", "") for text in marked])
        for text, (body, status, message), outcome in zip(marked, ERRORS, outcomes):
            with self.subTest(body):
                lines = text[:text.index("‸")].split("\n")
                self.assertEqual(outcome.status, status, outcome.error)
                self.assertIn(f".py:{len(lines)}:{len(lines[-1]) + 1}: ", outcome.error)
                self.assertIn(message, outcome.error)

    def test_an_unknown_function_has_one_place(self):
        self.assertRegex(self.outcomes(["def f(): return 1"], "ff")[0].error, r"^[^ ]+:\d+:\d+: unknown function 'ff'")
        self.assertIn("no `def`", self.outcomes([""], "ff")[0].error)

    def test_limits(self):
        outcomes = self.outcomes([PRELUDE + function_with(body) for body, _ in LIMITS])
        for (body, message), outcome in zip(LIMITS, outcomes):
            with self.subTest(body[:80]):
                self.assertEqual(outcome.status, "unsupported", outcome.error)
                self.assertIn(message, outcome.error)

    def test_the_limit_on_text(self):
        self.assertIn("limit", self.outcomes([function_with("return 1 #" + "x" * 2 ** 20)])[0].error)

    def test_names_of_outputs(self):
        names = {"a": ["a"], "a, None, b": ["a", "b"], "a, a": ["y0", "y1"], "a, b + 1": ["y0", "y1"], "-a": ["y"],
                 "a, parts": ["a", "parts0", "parts1"], "*parts, a": ["y0", "y1", "y2"]}
        outcomes = self.outcomes([function_with(f"a, b, parts = 1, 2, [3, 4]\nreturn {value}") for value in names])
        self.assertEqual([[output["name"] for output in outcome.entry["outputs"]] for outcome in outcomes],
                         list(names.values()))

    def test_symbolic_extents(self):
        start = PRELUDE + "def f(x):\n    n, m = x.shape\n    "
        bodies = ["assert n % 2 == 0 and (m == 1 or not m < 4)\n    return np.zeros(max(n // 2, 1)) * m ** -0.5",
                  "if n != m: raise ValueError()\n    return np.zeros(math.ceil(2 * n / 2) if n >= 0 else 0)",
                  "if n > 4: return x", "for i in range(m): pass", "if n is m: pass", "return len(str(n))"]
        asserted, raised, branched, looped, same, worded = self.outcomes(
            [start + body for body in bodies], command="infer", inputs={"x": {"shape": ["N", "M"], "dtype": "float32"}})
        self.assertEqual(asserted.entry["constraints"], ["N % 2 == 0", "M == 1 or M >= 4"])
        self.assertEqual(raised.entry["constraints"], ["M == N"])
        self.assertEqual(raised.entry["outputs"][0]["shape"], ["N"])
        self.assertIn("whether N > 4", branched.error)
        self.assertIn("depends on M", looped.error)
        self.assertIn("whether N == M", same.error)
        self.assertIn("only in a message", worded.error)
