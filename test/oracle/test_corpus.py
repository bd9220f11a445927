"""Runs each function of test/definitions and examples, as it stands, in opsrun and in the real library."""

import ast
import dataclasses
import functools
import zlib
from collections.abc import Callable

import numpy as np

from definition_support import Call, DefinitionTest, draw, expected_of, needs_torch, typed
from support import ROOT

CORPUS = ROOT / "test" / "definitions"
EXAMPLES = ROOT / "examples"

# No extent is a multiple of a vector's width, and few are equal, so that an axis in the wrong place shows.
SIZES = [dict(B=2, S=7, T=11, N=3, H=37, D=5, E=6, V=19), dict(B=3, S=5, T=9, N=2, H=67, D=9, E=4, V=33),
         dict(B=1, S=13, T=17, N=5, H=21, D=3, E=7, V=23)]
TORCH_DTYPES = ("bfloat16", "float16", "float32")
NUMPY_DTYPES = ("float16", "float32", "float64")


def value_of(expression, sizes):
    """Of a dimension or a condition, as a case or a report writes it."""
    return eval(str(expression), {"bcast": lambda a, b: b if a == 1 else a}, sizes)


@dataclasses.dataclass
class Tensor:
    shape: str  # Dimensions, with spaces between.
    dtype: str | None = None  # None for the float dtype that is being tried.
    low: float | str | None = None
    high: float | str | None = None
    values: Callable | None = None  # From a generator and the shape, instead of uniform ones.

    def drawn(self, random, sizes, dtype):
        shape = [value_of(size, sizes) for size in self.shape.split()]
        if self.values:
            return typed(self.values(random, shape), self.dtype or dtype)
        return draw(random, shape, self.dtype or dtype, value_of(self.low, sizes), value_of(self.high, sizes))

    def symbolic(self, dtype):
        return {"shape": [int(size) if size.isdigit() else size for size in self.shape.split()],
                "dtype": self.dtype or dtype}


def weights(shape):
    return Tensor(shape, low=-0.4, high=0.4)


def positive(shape, dtype=None):
    return Tensor(shape, dtype, 0.25, 2)


def indices(shape, limit, dtype="int64", low=0):
    return Tensor(shape, dtype, low, limit)


def distinct(shape, dtype=None, step=1 / 16):
    """No two along the last axis are equal, even in bfloat16: a library may order equals as it likes."""
    return Tensor(shape, dtype, values=lambda random, shape: random.random(shape).argsort(axis=-1) * step)


def fixed(values, dtype="int32"):
    return Tensor(str(len(values)), dtype, values=lambda random, shape: values)


def mask(shape, dtype="bool"):
    """Each row starts with a 1."""
    return Tensor(shape, dtype, values=lambda random, shape: (random.random(shape) < 0.7) | (np.arange(shape[-1]) == 0))


def for_each_tensor(function, spec):
    if isinstance(spec, list):
        return [for_each_tensor(function, item) for item in spec]
    return None if spec is None else function(Tensor(spec) if isinstance(spec, str) else spec)


class Use:
    """A function with its first parameters' tensors, each a Tensor or just its shape, and its attributes.

    `unrolls` says that it loops or branches on an extent or a value, so that it has no symbolic shapes."""

    def __init__(self, function, *tensors, unrolls=False, close_calls=0, **attrs):
        self.function, self.tensors, self.attrs = function, tensors, attrs
        self.unrolls, self.close_calls = unrolls, close_calls

    def call(self, path, dtype, make):
        names = [parameter.arg for parameter in functions_in(path)[self.function].args.args]
        inputs = {name: for_each_tensor(make, spec) for name, spec in zip(names, self.tensors)}
        return Call(path, self.function, inputs, self.attrs, f"{self.function} in {dtype}",
                    close_calls=self.close_calls)

    def concrete(self, path, dtype, sizes):
        random = np.random.default_rng(zlib.crc32(f"{self.function} {dtype}".encode()))
        return self.call(path, dtype, lambda tensor: tensor.drawn(random, sizes, dtype))

    def symbolic(self, path, dtype):
        return self.call(path, dtype, lambda tensor: tensor.symbolic(dtype))


@functools.cache
def functions_in(path):
    return {node.name: node for node in ast.parse(path.read_text()).body if isinstance(node, ast.FunctionDef)}


MODELING_DECODER = [
    Use("rms_norm", "B S H", "H"),
    Use("rms_norm", "S H", Tensor("H", "float32"), eps=0.25),
    Use("offset_rms_norm", "B S H", "H"),
    Use("residual_layer_norm", "B S H", "B S H", "H", "H"),
    Use("residual_layer_norm", "S H", "S H", "H", None),
    Use("gelu_new", "S H"),
    *(Use("gated_mlp", "B S H", weights("V H"), weights("V H"), weights("H V"), hidden_act=name)
      for name in ("silu", "gelu", "quick_gelu", "relu2")),
    Use("apply_rotary_pos_emb", "B N S 2*D", "B 1 S 2*D", "B S 2*D", "B S 2*D"),
    Use("apply_rotary_pos_emb", "B S N 2*D", "B S N 2*D", "T 2*D", "T 2*D", indices("B S", "T"), unsqueeze_dim=2),
    Use("rotary_tables", "B S 2*D", indices("B S", 12)),
    Use("rotate_every_two", "B S N 2*D", "S D", "S D"),
    Use("repeat_kv", "B N S D", n_rep=3),
    Use("eager_attention", "B 2*N S D", "B N T D", "B N T D", "B 1 S T+2", num_key_value_groups=2),
    Use("eager_attention", "B N S D", "B N T D", "B N T E", None, softcap=3.0),
    Use("make_causal_mask", "B S H", mask("B S+3", "int64"), past_length=3),
    Use("self_attention", "B S 4*D", weights("12*D 4*D"), "12*D", weights("H 4*D"), num_heads=4),
    Use("embeddings", indices("B S", 4), "V H", "S+2 H"),
    Use("relative_position_bucket", indices("S T", 70, low=-70), close_calls=0.02),
    Use("route_tokens", distinct("T E")),
    Use("causal_lm_loss", "B S V", indices("B S", "V")),
    Use("causal_lm_loss", "B S V", indices("B S", 3), label_smoothing=0.1),
    Use("mean_pooling", "B S H", mask("B S", "int64")),
    Use("repetition_penalty", indices("B S", "V"), "B V", penalty=1.3),
    Use("shift_tokens_right", indices("B S", 4, low=-1), pad_token_id=9, start_token_id=7),
]

SERVING_OPS = [
    Use("silu_and_mul", "T H", "T 2*H"),
    Use("gelu_and_mul", "B S 2*H"),
    Use("gelu_and_mul", "T 2*H", approximate="tanh"),
    Use("clamped_swiglu", "T 2*H"),
    Use("fused_add_rms_norm", "T H", "T H", "H", epsilon=1e-5),
    Use("fused_add_rms_norm", "T H", None, "H", epsilon=1e-5),
    *(Use("rotary_embedding", indices("T", "V"), "T 20*N", "T 10*N", "V 6", head_size=10, is_neox_style=style)
      for style in (True, False)),
    Use("dynamic_per_token_quant", "T H", close_calls=0.01),
    Use("asymmetric_group_quant", "T 4*D", close_calls=0.01),
    Use("awq_dequantize", Tensor("2*S D", "int32", -2 ** 31, 2 ** 31), "S 8*D", group_size=2),
    Use("scaled_mm", Tensor("T H", "int8"), Tensor("H V", "int8"), positive("T 1", "float32"),
        positive("V 1", "float32"), out_dtype="bfloat16"),
    Use("reshape_and_cache", "5 N D", "5 N D", "E 4 N D", "E 4 N D", fixed([9, 2, 15, 3, 4], "int64")),
    Use("paged_attention", "3 N D", "3 N D", "E 4 N D", "E 4 N D", indices("3 3", "E", "int32"), fixed([5, 12, 1]),
        scale=0.4, unrolls=True),
    *(Use("varlen_attention", "12 N D", "12 N D", "12 N D", fixed([0, 5, 6, 12]), unrolls=True, **attrs)
      for attrs in ({}, {"window": 3})),
    Use("merge_attn_states", "T N D", Tensor("N T", "float32"), "T N D", Tensor("N T", "float32")),
    Use("grouped_topk", distinct("T 4*E"), topk=3, num_expert_group=4, topk_group=2),
    Use("moe_permute", "T H", indices("T 2", 5, "int32"), num_experts=5),
    Use("fused_experts", "T H", weights("E 2*D H"), weights("E H D"), positive("T 2"), indices("T 2", "E"),
        unrolls=True),
    Use("masked_experts", "S H", weights("E D H"), positive("S 2"), indices("S 2", "E"), unrolls=True),
    Use("apply_top_k_top_p", distinct("S V"), indices("S", 9, "int32", low=1), Tensor("S", "float32", 0.3, 0.9)),
    Use("causal_conv1d_update", "B H", "B H 4", "H 4", "H"),
]

PAPER_CODE = [
    Use("attend", "B N S D", "B N T D", "B N T E", mask("B T")),
    Use("attend", "B N S D", "B N T D", "B N T E", causal=True, scale=0.25),
    Use("alibi_attention", "B N S D", "B N S D", "B N S E"),
    Use("flash", "B S D", "B T D", "B T E", unrolls=True),
    Use("linear_attn", "B S D", "B S D", "B S E"),
    Use("rope_complex", "B S N 2*D", Tensor("S D", "float32")),
    Use("segsum", "B T"),
    Use("ssd", "B S N D", "B S N", "B S E", "B S E"),
    Use("selective_scan", "B S D", "B S D", weights("D E"), "B S E", "B S E", "D", unrolls=True),
    Use("delta_rule", "B S D", "B S D", "B S E", "B S", unrolls=True),
    Use("lstm", "50 B E", weights("E 4*D"), weights("D 4*D"), weights("4*D")),
    Use("sinkhorn", "S T"),
    Use("newton_schulz", "B S T"),
    Use("patchify", "B N 2*S 2*D"),
    Use("local_mix", "B D T", "D 4"),
    Use("ada_group_norm", "B 2*N S D", "B 4*N"),
    Use("segment_softmax", "H", indices("H", 6), n=7),
]

TRAINING = [
    Use("adamw_step", "S H", "S H", "S H", positive("S H"), step=3),
    Use("lion_step", "S H", "S H", "S H", close_calls=0.01),
    Use("clip_by_global_norm", ["S H", "H", "B N D"], max_norm=1.5),
    Use("focal_loss", "S V", Tensor("S V", "bool")),
    Use("focal_loss", "S V", Tensor("S V", "bool"), alpha=-1, gamma=1.5, reduction="mean"),
    Use("distillation_loss", "B S V", "B S V"),
    Use("contrastive_loss", "T H", "T H", ""),
    Use("cross_entropy_with_gradient", "T V", indices("T", "V")),
    Use("layer_norm_backward", "B S H", "B S H", "H"),
    Use("batch_norm_train", "B N S D", "N", positive("N")),
    Use("embedding_backward", "B S H", indices("B S", 6), num_weights=8, padding_idx=2),
    Use("advantages", "T N", "T+1 N", Tensor("T N", "bool"), unrolls=True),
    Use("box_iou", positive("S 4"), positive("T 4")),
]

GEN_DATA = [
    Use("softmax", "B S H"),
    Use("softmax", "S H", axis=0),
    Use("add_layer_norm", "B S H", "B S H", "H", "H"),
    Use("rms_norm_golden", "B S N D", "N D"),
    Use("group_norm_silu", "B 3*N S D", "3*N", "3*N", num_groups=3),
    Use("swiglu", "S 2*H"),
    Use("swiglu", "2*S H", dim=0),
    Use("fast_gelu", "S H"),
    Use("matmul_leaky_relu", "T H", "H V", Tensor("V", "float32")),
    Use("quant_matmul", Tensor("T H", "int8", -128, 128), Tensor("H V", "int8", -128, 128), Tensor("V", "int32"),
        Tensor("V", "float32", 0.001, 0.01)),
    Use("dynamic_quant", "B S H", positive("H"), close_calls=0.01),
    Use("dynamic_quant", "T H", close_calls=0.01),
    Use("pack_int4", Tensor("S 2*H", "int8", -8, 8)),
    Use("requantize", Tensor("S H", "int32", -50000, 50000), multiplier=1518500250, shift=39),
    *(Use("rope", "B S N 2*D", "1 S 1 2*D", "1 S 1 2*D", mode=mode) for mode in ("half", "interleave")),
    Use("flash_attention_score", "B N S D", "B N T D", "B N T D", Tensor("S T", "uint8", 0, 2), scale=0.4),
    Use("tiled_softmax", "S V", unrolls=True),
    Use("moe_gating_top_k_softmax", distinct("T V"), k=3),
    Use("moe_finalize_routing", "2*S H", "S H", "E H", "S 2", distinct("2*S", "int32", step=1),
        indices("S 2", "E", "int32"), unrolls=True),
    Use("grouped_matmul", "12 H", ["H V"] * 4, fixed([5, 0, 1, 6], "int64"), unrolls=True),
    Use("scatter_add", "E H", indices("T", "E", "int32"), "T H"),
    Use("nd_to_nz", "T H"),
]

FROM_SCRATCH = [
    Use("sigmoid", Tensor("S H", low=-30, high=30)),
    Use("log_softmax", "B S V", axis=1),
    Use("softmax_loss", "T V", indices("T", "V"), unrolls=True),
    Use("hinge_loss", "T V", indices("T", "V")),
    Use("huber", "T H", "T H"),
    Use("multi_head_attention", "T H", weights("H 6*D"), weights("2*D H"), n_head=2),
    Use("padded_attention", "B S N D", "B T N D", "B T N E", indices("B", "T", low=1)),
    Use("add_positions", "B T 2*D"),
    Use("gru", "50 B E", "B D", weights("E 3*D"), weights("D 3*D"), weights("3*D")),
    Use("adam", "S H", "S H", "S H", positive("S H"), t=4),
    Use("conv2d", "B N S T", "E N 3 3", stride=2),
    Use("max_pool", "B N S T"),
    Use("kmeans_step", "H D", "E D"),
    Use("cosine_similarity", "S H", "T H"),
    Use("moving_average", "B H"),
    Use("drawdown", "H N"),
    Use("composite", positive("T S"), "T S 3", "T S"),
    Use("viterbi", "T E", "E E", unrolls=True),
]

TORCH_OPS = [
    Use("rms_norm", "S H", "H"),
    Use("add_rms_norm_quant", "S H", "S H", "H", close_calls=0.01),
    Use("swiglu", "S 2*H"),
    Use("rope", "B N S 2*D", "S 2*D", "S 2*D"),
    Use("attention", "B N S D", "B N T D", "B N T E", causal=True),
    Use("moe_gating", distinct("T V"), k=3),
    Use("adamw", "H", "H", "H", positive("H"), step=10),
]

NUMPY_OPS = [
    Use("softmax", "S H"),
    Use("layer_norm", "S H", "H", "H"),
    Use("quant_matmul", Tensor("T H", "int8", -128, 128), Tensor("H V", "int8"), positive("V", "float32")),
]


class CorpusFile:
    """The tests of one file. A subclass gives its `path`, `uses` and `dtypes`, and the functions that it leaves out."""

    helpers = set()

    def test_every_function_is_used(self):
        self.assertEqual({use.function for use in self.uses} | self.helpers, set(functions_in(self.path)))

    def test_results_are_the_librarys(self):
        self.assert_agree([use.concrete(self.path, dtype, SIZES[(index + turn) % len(SIZES)])
                           for index, use in enumerate(self.uses) for turn, dtype in enumerate(self.dtypes)])

    def test_symbolic_shapes_hold_at_each_size(self):
        uses = [use for use in self.uses if not use.unrolls]
        cases = [use.symbolic(self.path, "float32").case(f"call{index}") for index, use in enumerate(uses)]
        for use, outcome in zip(uses, self.outcomes_of(cases, command="infer")):
            with self.subTest(use.function):
                self.assertEqual(outcome.status, "ok", outcome.error)
                for sizes in SIZES:
                    expected = expected_of(use.concrete(self.path, "float32", sizes))
                    self.assert_shapes_hold(outcome.entry, sizes, expected)

    def assert_shapes_hold(self, entry, sizes, expected):
        self.assertEqual([text for text in entry["constraints"] if not value_of(text, sizes)], [], sizes)
        self.assertEqual([(output["dtype"], [value_of(size, sizes) for size in output["shape"]])
                          for output in entry["outputs"]],
                         [(result.dtype, list(result.values.shape)) for result in expected.eager], entry["outputs"])


@needs_torch
class ModelingDecoder(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "modeling_decoder.py", MODELING_DECODER, TORCH_DTYPES
    helpers = {"rotate_half"}


@needs_torch
class ServingOps(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "serving_ops.py", SERVING_OPS, TORCH_DTYPES
    helpers = {"_rotate"}


@needs_torch
class PaperCode(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "paper_code.py", PAPER_CODE, TORCH_DTYPES
    helpers = {"default"}


@needs_torch
class Training(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "training.py", TRAINING, TORCH_DTYPES


class GenData(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "gen_data.py", GEN_DATA, NUMPY_DTYPES
    helpers = {"gen_golden_data_simple"}


class FromScratch(CorpusFile, DefinitionTest):
    path, uses, dtypes = CORPUS / "from_scratch.py", FROM_SCRATCH, NUMPY_DTYPES


@needs_torch
class TorchExamples(CorpusFile, DefinitionTest):
    path, uses, dtypes = EXAMPLES / "torch_ops.py", TORCH_OPS, TORCH_DTYPES


class NumpyExamples(CorpusFile, DefinitionTest):
    path, uses, dtypes = EXAMPLES / "numpy_ops.py", NUMPY_OPS, NUMPY_DTYPES
