"""For random symbolic cases and every small binding, the constraints hold exactly when the case runs, and the shapes
are NumPy's.

Each maker returns a case and its oracle. The oracle takes a function that evaluates a list of dimensions, and gives
NumPy's outputs or raises ValueError.
"""

import itertools
import random

import numpy as np
from support import CaseTest
from test_dimensions import evaluate

CASES_PER_OPERATOR = 40
SWEEP = {"A": [0, 1, 2, 3], "B": [0, 1, 2, 3]}
DIMS = ["A", "B"] * 5 + [1, 1, 2, 2, 3, 4, "A + 1", "A - 1", "2*A", "A*B", "A + B", "B - A", "B // 2", "A % 2", "3 - B",
                         "min(A, B)", "max(A, 1)", "bcast(A, B)", "A // B"]


def dims(rng, low, high=None):
    return rng.choices(DIMS, k=rng.randint(low, low if high is None else high))


def nearly(rng, shape):
    return [rng.choice(DIMS) if rng.random() < 0.25 else dim for dim in shape]


def tensors(*shapes):
    return [{"shape": shape} for shape in shapes]


def require(condition):
    if not condition:
        raise ValueError


def with_lists(op, x, **lists):
    return {"op": op, "inputs": {"x": {"shape": x}, **{name: {"value": items} for name, items in lists.items()}}}


def reshape(rng):
    x = dims(rng, 1, 3)
    target = rng.choice([dims(rng, 1, 2), nearly(rng, x[::-1]), ["*".join(f"({dim})" for dim in x)]])
    if rng.random() < 0.3:
        target[0] = 0
    if rng.random() < 0.6:
        target[rng.randrange(len(target))] = -1
    resolved = [x[0] if dim == 0 else dim for dim in target]
    return with_lists("Reshape", x, shape=target), lambda at: [np.zeros(at(x)).reshape(at(resolved))]


def broadcast_to(rng):
    x = dims(rng, 0, 3)
    target = dims(rng, 0, 1) + nearly(rng, x)
    return with_lists("BroadcastTo", x, shape=target), lambda at: [np.broadcast_to(np.zeros(at(x)), at(target))]


def transpose(rng):
    x = dims(rng, 0, 3)
    perm = rng.sample(range(len(x)), len(x))
    return with_lists("Transpose", x, perm=perm), lambda at: [np.zeros(at(x)).transpose(perm)]


def tile(rng):
    x, multiples = dims(rng, 0, 3), dims(rng, 0, 3)
    return with_lists("Tile", x, multiples=multiples), lambda at: [np.tile(np.zeros(at(x)), at(multiples))]


def slice_(rng):
    x = dims(rng, 1, 2)
    offsets, size = ([rng.choice([plain, rng.choice(DIMS)]) for _ in x] for plain in (0, -1))

    def oracle(at):
        ends = [n if length < 0 else start + length for n, start, length in zip(at(x), at(offsets), at(size))]
        require(all(start <= end <= n for start, end, n in zip(at(offsets), ends, at(x))))
        return [np.zeros(at(x))[tuple(map(slice, at(offsets), ends))]]
    return with_lists("Slice", x, offsets=offsets, size=size), oracle


def shape_of(rng):
    x = dims(rng, 0, 3)
    return with_lists("Shape", x), lambda at: [np.array(at(x))]


def qr(rng):
    x, mode = dims(rng, 2, 3), rng.choice(["reduced", "complete"])
    return {"op": "Qr", "shape": x, "attrs": {"mode": mode}}, lambda at: np.linalg.qr(np.zeros(at(x)), mode)


def broadcasting(rng):
    base = dims(rng, 1, 3)
    shapes = [nearly(rng, base)[rng.randint(0, 1):] for _ in range(rng.randint(2, 3))]
    case = {"op": "ElementwiseBinary" if len(shapes) == 2 else "ElementwiseTrinary", "inputs": tensors(*shapes)}
    return case, lambda at: [sum(np.zeros(at(shape)) for shape in shapes)]


def labelled(rng):
    op, modes, output = rng.choice([
        ("Permutation", {"A": "ijk"}, "kij"), ("ElementwiseBinary", {"A": "ij", "C": "ji"}, "ji"),
        ("ElementwiseTrinary", {"A": "i", "B": "ji", "C": "ij"}, "ij"), ("Reduction", {"A": "ijk", "C": "j"}, "j"),
        ("Contraction", {"A": "ik", "B": "kj"}, "ij"), ("Contraction", {"A": "lik", "B": "lk", "C": "il"}, "il")])
    extent = dict(zip("ijkl", dims(rng, 4)))
    shapes = [nearly(rng, [extent[label] for label in labels]) for labels in modes.values()]

    def oracle(at):
        pairs = {pair for labels, shape in zip(modes.values(), shapes) for pair in zip(labels, at(shape))}
        require(len(pairs) == len(dict(pairs)))  # einsum would stretch an extent of 1
        return [np.einsum(f"{','.join(modes.values())}->{output}", *(np.zeros(at(shape)) for shape in shapes))]
    attrs = {f"mode{name}": labels for name, labels in {**modes, "D": output}.items()}
    return {"op": op, "inputs": tensors(*shapes), "attrs": attrs}, oracle


def extremum(rng):
    x, kept = dims(rng, 3), rng.choice(["", "i", "j", "ik", "ijk"])
    axes = tuple(axis for axis, label in enumerate("ijk") if label not in kept)
    attrs = {"modeA": "ijk", "modeD": kept, "opReduce": rng.choice(["max", "min"])}
    return {"op": "Reduction", "inputs": tensors(x), "attrs": attrs}, lambda at: [np.zeros(at(x)).max(axes)]


def histogram(rng):
    x = dims(rng, 0, 2)
    return {"op": "Histogram", "shape": x, "attrs": {"bins": 3}}, lambda at: np.histogram(np.zeros(at(x)), 3)[:1]


def similar_shapes(rng):
    base = dims(rng, 1, 3)
    return [nearly(rng, base) for _ in range(rng.randint(1, 3))], rng.randrange(-len(base), len(base))


def concat(rng):
    shapes, axis = similar_shapes(rng)
    case = {"op": rng.choice(["ConcatD", "ConcatV2"]), "inputs": {"x": tensors(*shapes)}, "attrs": {"concat_dim": axis}}
    return case, lambda at: [np.concatenate([np.zeros(at(shape)) for shape in shapes], axis)]


def pack(rng):
    shapes, axis = similar_shapes(rng)
    case = {"op": "Pack", "inputs": {"x": tensors(*shapes)}, "attrs": {"axis": axis}}
    return case, lambda at: [np.stack([np.zeros(at(shape)) for shape in shapes], axis)]


def add_n(rng):
    shapes, _ = similar_shapes(rng)
    case = {"op": "AddN", "inputs": {"x": tensors(*shapes)}, "attrs": {"N": len(shapes)}}
    return case, lambda at: [sum(np.zeros(at(shape)) for shape in shapes)]


def split(rng):
    (x, *_), axis = similar_shapes(rng)
    parts = rng.randint(1, 3)
    case = {"op": "Split", "inputs": {"x": {"shape": x}}, "attrs": {"split_dim": axis, "num_split": parts}}
    return case, lambda at: np.split(np.zeros(at(x)), parts, axis)


def bincount(rng):
    array, size = dims(rng, 1), dims(rng, 1)
    weights = rng.choice([None, array, dims(rng, 1)])
    inputs = {"array": {"shape": array, "dtype": "int32"}, "size": {"value": size[0]}}

    def oracle(at):
        given = np.zeros(at(weights or array))
        require(list(given.shape) == at(array))
        return [np.zeros(at(size))]
    return {"op": "Bincount", "inputs": {**inputs, **({"weights": {"shape": weights}} if weights else {})}}, oracle


def numpy_shapes(oracle, binding):
    """None where the binding has no result. An expression is a size, so only a plain number may be negative."""
    def at(items):
        values = [evaluate(item, binding) for item in items]
        require(all(value >= 0 for item, value in zip(items, values) if isinstance(item, str)))
        return values
    try:
        return [list(np.shape(output)) for output in oracle(at)]
    except (ValueError, ZeroDivisionError):
        return None


def inferred_shapes(outcome, binding):
    if outcome.status != "ok" or not all(evaluate(text, binding) for text in outcome.entry["constraints"]):
        return None
    return [[evaluate(dim, binding) for dim in output["shape"]] for output in outcome.entry["outputs"]]


class SymbolicCaseTest(CaseTest):
    def check(self, *makers):
        bindings = [dict(zip(SWEEP, values)) for values in itertools.product(*SWEEP.values())]
        for maker in makers:
            with self.subTest(maker.__name__):
                rng = random.Random(maker.__name__)
                cases, oracles = zip(*(maker(rng) for _ in range(CASES_PER_OPERATOR)))
                inferred = self.run_cases(cases, command="infer")
                runs = self.run_cases([{**case, "sweep": SWEEP} for case in cases])
                self.assertEqual(len(runs), len(cases) * len(bindings))
                self.assertGreater(sum(run.status == "ok" for run in runs), len(runs) // 10)
                points = itertools.product(zip(cases, oracles, inferred), bindings)
                for ((case, oracle, symbolic), binding), run in zip(points, runs):
                    want = numpy_shapes(oracle, binding)
                    note = (case, binding, symbolic.entry["constraints"], symbolic.error, run.error)
                    self.assertEqual(run.status, "invalid" if want is None else "ok", note)
                    self.assertEqual([list(y.shape) for y in run.outputs.values()], want or [], note)
                    self.assertEqual(inferred_shapes(symbolic, binding), want, note)

    def test_layout(self):
        self.check(reshape, broadcast_to, transpose, tile, slice_, shape_of)

    def test_qr_histogram_and_algebra(self):
        self.check(qr, histogram, broadcasting, labelled, extremum)

    def test_lists(self):
        self.check(concat, pack, add_n, split, bincount)

    def test_s01_a_symbol_is_not_pinned_to_its_broadcast_partner(self):
        case = {"op": "ElementwiseBinary", "inputs": tensors(["S"], [4])}
        entry = self.run_case(case, command="infer").entry
        self.assertEqual((entry["outputs"][0]["shape"], entry["constraints"]), ([4], ["S == 1 or S == 4"]))
        runs = self.run_cases([{**case, "sweep": {"S": list(range(6))}}])
        self.assertEqual([size for size, run in enumerate(runs) if run.status == "ok"], [1, 4])

    def test_reshape_cancels_symbols_and_states_divisibility(self):
        heads, rows = (outcome.entry for outcome in self.run_cases([
            with_lists("Reshape", ["B", "S", 768], shape=["B*S", -1, 64]),
            with_lists("Reshape", ["N", 6], shape=[-1, 4])], command="infer"))
        self.assertEqual(heads["outputs"][0]["shape"], ["B*S", 12, 64])
        self.assertEqual(len(rows["constraints"]), 1)
        self.assertEqual([n for n in range(6) if evaluate(rows["constraints"][0], {"N": n})], [0, 2, 4])
