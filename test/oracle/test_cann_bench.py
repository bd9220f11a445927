"""CANN Bench's operators on the sample cases, against test/cann-bench/<task>/reference.py run by PyTorch.

TASKS=exp,gelu narrows it to those folders.
"""

import dataclasses
import functools
import runpy
import zlib

import numpy as np

from cann_bench_support import ALL_TASKS, SAMPLES, TASKS, BenchmarkTest
from definition_support import STEPS, DefinitionTest, library_input, needs_torch, results_in, same, typed
from support import BFloat16

# What float32 arithmetic may cost, of an element's own size and of a typical one.
ARITHMETIC = 2.0 ** -18

# Their int8 output may be off by 1, where a quotient is all but halfway.
QUANTISERS = {"dynamic_quant", "add_rms_norm_dynamic_quant", "dequant_swiglu_quant", "grouped_matmul_swiglu_quant"}
CLOSE_CALLS = 0.002

# The output that holds places in the first input, of which equal ones are as good; and whether they must differ.
PLACES = {"arg_max": (0, False), "cummin": (1, False), "top_k": (1, True), "moe_gating_top_k_softmax": (1, True)}

# Second inputs for which the benchmark gives an infinity or a NaN no meaning: coordinates, and NMS's order.
ALWAYS_FINITE = {"grid_sampler_3d": 1, "roi_align": 1, "nms": 1}


@dataclasses.dataclass
class Sample:
    name: str
    task: str
    operator: str
    inputs: list  # In order: an array, a BFloat16, a list of them, or None.
    attrs: dict

    def case(self):
        return {"name": self.name, "op": f"bench.{self.operator}", "inputs": self.inputs, "attrs": self.attrs}

    def reference(self, wide):
        import torch
        torch.set_num_threads(1)
        with torch.no_grad():
            inputs = [library_input(value, True, wide) for value in self.inputs]
            return results_in(reference_of(self.task)(*inputs, **self.attrs))


@functools.cache
def reference_of(task):
    return runpy.run_path(str(SAMPLES / task / "reference.py"))[task]


@functools.cache
def entries_of(task):
    import yaml
    text = (SAMPLES / task / "cases.yaml").read_text(encoding="utf-8")
    return {f"{task}_{entry['case_id']}": entry for entry in yaml.load(text, yaml.CSafeLoader)["cases"]}


def values_of(tensor):
    return tensor.values if isinstance(tensor, BFloat16) else tensor


def arranged(shapes, tensors):
    """The next of the tensors in place of each shape of one input."""
    if shapes and isinstance(shapes[0], list):
        return [arranged(shape, tensors) for shape in shapes]
    tensor = None if shapes is None else next(tensors)
    assert tensor is None or list(values_of(tensor).shape) == shapes
    return tensor


def planted(tensor, values, random):
    if isinstance(tensor, list):
        return [planted(tensor[0], values, random), *tensor[1:]]
    copy = values_of(tensor).copy()
    copy.flat[random.choice(copy.size, min(len(values), copy.size), replace=False)] = values[:copy.size]
    return BFloat16(copy) if isinstance(tensor, BFloat16) else copy


def is_float(tensor):
    return tensor is not None and values_of(tensor[0] if isinstance(tensor, list) else tensor).dtype.kind == "f"


def not_finite_variants(sample):
    """A few such values at a time, so that most of the result stays finite and shows how far they spread."""
    random = np.random.default_rng(zlib.crc32(sample.name.encode()))
    floats = [index for index, tensor in enumerate(sample.inputs)
              if is_float(tensor) and index != ALWAYS_FINITE.get(sample.task)]
    plans = [(index, label, values) for index in floats[:1]
             for label, values in (("inf", [np.inf, -np.inf]), ("nan", [np.nan]))]
    plans += [(index, f"input{index}", random.permutation([np.inf, -np.inf, np.nan])[:2])
              for index in random.permutation(floats[1:])[:2].tolist()]
    for index, label, values in plans:
        inputs = list(sample.inputs)
        inputs[index] = planted(inputs[index], values, random)
        yield dataclasses.replace(sample, name=f"{sample.name}_{label}", inputs=inputs)


def floats_agree(got, want, dtype):
    step, smallest = STEPS[dtype]
    rounding = step / 2 if want.dtype == np.float64 else step
    got, want = got.astype(np.float64), want.astype(np.float64)
    sizes = np.abs(want[np.isfinite(want) & (want != 0)])
    allowed = (rounding + ARITHMETIC) * np.abs(want) + smallest + ARITHMETIC * (np.median(sizes) if sizes.size else 0)
    return same(got, values_of(typed(want, dtype))) | (np.isfinite(want) & (np.abs(got - want) <= allowed))


def places_agree(sample, got, want):
    x, axis = values_of(sample.inputs[0]).astype(np.float64), sample.attrs.get("dim", -1)
    if sample.task == "moe_gating_top_k_softmax":
        x = np.exp(x - x.max(axis, keepdims=True))
        x /= x.sum(axis, keepdims=True)
    ours, theirs = (places if places.ndim == x.ndim else np.expand_dims(places, axis) for places in (got, want))
    count = x.shape[axis]
    right = same(*(np.take_along_axis(x, places.clip(0, count - 1), axis) for places in (ours, theirs)))
    right &= (ours >= 0) & (ours < count) & (theirs < count)
    if sample.task == "cummin":
        right &= ours <= np.indices(x.shape)[axis]
    if PLACES[sample.task][1]:
        right &= (np.diff(np.sort(ours, axis), axis=axis) != 0).all(axis, keepdims=True)
    return (right | ((ours == theirs) & (theirs == count))).reshape(got.shape)


def elements_agree(sample, index, got, want, native):
    # Where a function magnifies the rounding of its argument, as e^88 does, float32 can only agree with float32.
    if native.dtype == "float32":
        return floats_agree(got, want, "float32") | np.isclose(got, native.values, rtol=2.0 ** -22, atol=0)
    if native.dtype in STEPS:
        return floats_agree(got, want, native.dtype)
    if sample.task in PLACES and index == PLACES[sample.task][0]:
        return places_agree(sample, got, want)
    if sample.task in QUANTISERS and np.count_nonzero(got != want) <= np.ceil(CLOSE_CALLS * got.size):
        return np.abs(got.astype(int) - want) <= 1
    return got == want


def fault_in(sample, outcome):
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.error}"
    native, wide = sample.reference(wide=False), sample.reference(wide=True)
    found = [(output["dtype"], outcome.outputs[output["name"]].shape) for output in outcome.entry["outputs"]]
    wanted = [(own.dtype, want.values.shape) for own, want in zip(native, wide)]
    if found != wanted:
        return f"the outputs are {found}, not {wanted}"
    for index, ((name, got), own, want) in enumerate(zip(outcome.outputs.items(), native, wide)):
        with np.errstate(all="ignore"):
            wrong = np.argwhere(~np.asarray(elements_agree(sample, index, got, want.values, own)))
        if len(wrong):
            first = tuple(wrong[0].tolist())
            return (f"{name}: {len(wrong)} of {got.size} differ; at {list(first)} it is {got[first]}, "
                    f"not {want.values[first]}")
    return None


class SampleTest(BenchmarkTest, DefinitionTest):
    def assert_no_faults(self, faults):
        lines = [f"{name}: {fault}" for name, fault in faults if fault]
        self.assertFalse(bool(lines), "\n" + "\n".join(lines))

    def assert_all_ok(self, outcomes):
        self.assert_no_faults((outcome.entry["id"], outcome.status != "ok" and f"{outcome.status}: {outcome.error}")
                              for outcome in outcomes)

    def drawn(self, tasks=TASKS, *options):
        """Each sample that runs, with its outcome."""
        for outcome in self.run_tasks(tasks, "--bundle", *options):
            name = outcome.entry["id"]
            if outcome.status != "ok":
                with self.subTest(name):
                    self.fail(outcome.error)
                continue
            task = name.rpartition("_")[0]
            entry = entries_of(task)[name]
            loaded = self.inputs_of(outcome)
            tensors = (typed(loaded[given["name"]], given["dtype"]) for given in outcome.entry["inputs"])
            attrs = {key: value for key, value in entry["attrs"].items() if value is not None}
            inputs = [arranged(shapes, tensors) for shapes in entry["input_shape"]]
            yield Sample(name, task, entry["operator"], inputs, attrs), outcome


class Samples(SampleTest):
    def test_every_case_passes_check(self):
        outcomes = self.run_tasks(TASKS, command="check")
        self.assert_all_ok(outcomes)
        if TASKS == ALL_TASKS:
            self.assertEqual((len(TASKS), len(outcomes)), (53, 259))

    def assert_judge_passes_the_native_reference(self, pairs):
        for sample, outcome in pairs:
            folder = self.folder / "dump" / sample.name
            folder.mkdir(parents=True)
            for output, result in zip(outcome.entry["outputs"], sample.reference(wide=False)):
                tensor = typed(result.values, result.dtype)
                saved = tensor.saved_form() if isinstance(tensor, BFloat16) else tensor
                np.save(folder / f"{output['name']}.npy", saved)
        self.assert_all_ok(self.run_tasks(TASKS, "--got", "dump", command="check"))

    @needs_torch
    def test_the_outputs_are_the_references_on_infinities_and_nan_too(self):
        pairs = list(self.drawn())
        with self.subTest("the judge passes PyTorch's result in the case's own dtypes"):
            self.assert_judge_passes_the_native_reference(pairs)
        variants = [variant for sample, _ in pairs for variant in not_finite_variants(sample)]
        pairs += zip(variants, self.outcomes_of([variant.case() for variant in variants]))
        self.assert_no_faults((sample.name, fault_in(sample, outcome)) for sample, outcome in pairs)
