#include "platform/routes.h"

#include <string.h>

/* Short names, so that a list reads as one line. */
enum {
    F16 = DTYPES(FLOAT16),
    BF16 = DTYPES(BFLOAT16),
    F32 = DTYPES(FLOAT32),
    F64 = DTYPES(FLOAT64),
    I8 = DTYPES(INT8),
    I16 = DTYPES(INT16),
    I32 = DTYPES(INT32),
    I64 = DTYPES(INT64),
    U8 = DTYPES(UINT8),
    U16 = DTYPES(UINT16),
    U32 = DTYPES(UINT32),
    U64 = DTYPES(UINT64),
    BOOL = DTYPES(BOOL),
    C64 = DTYPES(COMPLEX64),
    C128 = DTYPES(COMPLEX128),
    INTS = DTYPES_INTEGER,
    ANY = DTYPES_ALL,
};

enum { NEWER = ARCHS(2201) | ARCHS(3510), OTHERS = ARCHS_ALL, HISTOGRAM_ARCHS = ARCHS(2002) | NEWER };
enum { HISTOGRAM_DTYPES = F16 | F32 | DTYPES_SIGNED | U8 };
enum { FIRST = 1 << 0, SECOND = 1 << 1, THIRD = 1 << 2 };

#define OPS_MATH(folder, file) "ops-math: " folder "/op_api/" file ".cpp"
#define MATH(name) OPS_MATH("math/" name, name)
#define CONVERSION(name) OPS_MATH("conversion/" name, name)

static const char histogram_source[] = OPS_MATH("math/histogram_v2", "histogram");
static const char tensor_roadmap[] = "ops-tensor: docs/implementation.md";
static const char three_chips[] = "only the AI Core kernels of DAV_2002, DAV_2201 and DAV_3510 are known";
static const char only_planned[] = "ops-tensor plans it, but has no kernel for it";

/* By the dtype of x, each dst_type that Cast converts it to on AI Core. */
static const DTypeSet casts_1001[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = F32 | I8 | I32 | U8 | BOOL,   [DTYPE_FLOAT32] = F16 | I32 | BOOL,
    [DTYPE_INT8] = F16 | F32 | I32 | BOOL,          [DTYPE_INT32] = F16 | F32 | I8 | I64 | U8 | BOOL,
    [DTYPE_INT64] = F16 | I32 | U8 | BOOL,          [DTYPE_UINT8] = F16 | F32 | I32 | I64,
    [DTYPE_BOOL] = F16 | F32 | I8 | I32 | I64 | U8,
};
static const DTypeSet casts_2002[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = F32 | I8 | I32 | U8 | BOOL,
    [DTYPE_FLOAT32] = F16 | I8 | I16 | I32 | BOOL,
    [DTYPE_INT8] = F16 | F32 | I32 | BOOL,
    [DTYPE_INT16] = F32,
    [DTYPE_INT32] = F16 | F32 | I8 | I64 | U8 | BOOL,
    [DTYPE_INT64] = F16 | I32 | U8 | BOOL,
    [DTYPE_UINT8] = F16 | F32 | I32 | I64,
    [DTYPE_BOOL] = F16 | F32 | I8 | I32 | I64 | U8,
};
static const DTypeSet casts_2201[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = BF16 | F32 | I8 | I16 | I32 | I64 | U8 | BOOL,
    [DTYPE_BFLOAT16] = F16 | F32 | I8 | I32 | I64 | U8 | BOOL,
    [DTYPE_FLOAT32] = F16 | BF16 | I8 | I16 | I32 | I64 | U8 | BOOL,
    [DTYPE_INT8] = F16 | BF16 | F32 | I16 | I32 | I64 | U8 | U16 | U32 | BOOL,
    [DTYPE_INT16] = F16 | F32 | I8 | I32 | I64 | U8 | U16 | U32,
    [DTYPE_INT32] = F16 | BF16 | F32 | I8 | I16 | I64 | U8 | U16 | U32 | BOOL,
    [DTYPE_INT64] = F16 | BF16 | F32 | I8 | I16 | I32 | U8 | U16 | U32 | BOOL,
    [DTYPE_UINT8] = F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U16 | U32,
    [DTYPE_UINT16] = I8 | I16 | I32 | I64 | U8 | U32,
    [DTYPE_UINT32] = I8 | I16 | I32 | I64 | U8 | U16,
    [DTYPE_BOOL] = F16 | BF16 | F32 | I8 | I32 | I64 | U8,
};
static const DTypeSet casts_3102[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = F32 | I32 | U8,    [DTYPE_FLOAT32] = F16 | I32,
    [DTYPE_INT8] = F16 | F32 | I32,      [DTYPE_INT32] = F16 | F32 | I8 | I64 | U8 | BOOL,
    [DTYPE_INT64] = F16 | I32,           [DTYPE_UINT8] = F16 | F32 | I32,
    [DTYPE_BOOL] = F16 | F32 | I32 | U8,
};
static const DTypeSet casts_3510[DTYPE_COUNT] = {
    [DTYPE_FLOAT16] = BF16 | F32 | I8 | I16 | I32 | I64 | U8 | BOOL,
    [DTYPE_BFLOAT16] = F16 | F32 | I8 | I16 | I32 | I64 | U8 | BOOL | C64,
    [DTYPE_FLOAT32] = F16 | BF16 | I8 | I16 | I32 | I64 | U8 | BOOL | C64,
    [DTYPE_FLOAT64] = BF16 | F32 | I32 | I64,
    [DTYPE_INT8] = F16 | BF16 | F32 | I16 | I32 | I64 | U8 | U16 | U32 | BOOL,
    [DTYPE_INT16] = F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U16 | U32 | BOOL,
    [DTYPE_INT32] = F16 | BF16 | F32 | I8 | I16 | I64 | U8 | U16 | U32 | BOOL,
    [DTYPE_INT64] = F16 | BF16 | F32 | F64 | I8 | I16 | I32 | U8 | U16 | U32 | BOOL,
    [DTYPE_UINT8] = F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U16 | U32 | BOOL,
    [DTYPE_UINT16] = F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U8 | U32 | BOOL,
    [DTYPE_UINT32] = F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U8 | U16 | BOOL,
    [DTYPE_BOOL] = F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U8,
    [DTYPE_COMPLEX64] = BF16 | F32,
};
static const DTypeSet *const cast_pairs[ARCH_COUNT] = {
    [ARCH_1001] = casts_1001, [ARCH_2002] = casts_2002, [ARCH_2201] = casts_2201,
    [ARCH_3002] = casts_1001, [ARCH_3102] = casts_3102, [ARCH_3510] = casts_3510,
};

/* clang-format off */
static const RouteRow rows[] = {
    {"Qr", MATH("qr"), .aicpu = ANY},

    /* Tensor algebra */
    {"Permutation", tensor_roadmap, .unfinished = true, .note = only_planned},
    {"ElementwiseBinary", "ops-tensor: src/add/add_solution.cpp", .unfinished = true, .plain_sum = true,
     .note = "ops-tensor has one kernel, for DAV_3510: a + c of packed float32 tensors of one shape and order, "
             "with no scalar or unary operator",
     .aicore = {{ARCHS(3510), F32}}},
    {"ElementwiseTrinary", tensor_roadmap, .unfinished = true, .note = only_planned},
    {"Reduction", tensor_roadmap, .unfinished = true, .note = only_planned},
    {"Contraction", tensor_roadmap, .unfinished = true, .note = only_planned},

    /* Arithmetic */
    {"Add", MATH("add"), .aicpu = ANY, .tested = FIRST | SECOND, .mixed = true,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL | C64},
                {ARCHS(3102), F16 | F32 | I8 | I32 | U8},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8 | BOOL}}},
    {"Sub", MATH("sub"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL | C64},
                {ARCHS(3102), F16 | F32 | I32},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8 | BOOL}}},
    {"Mul", MATH("mul"), .aicpu = ANY, .tested = FIRST | SECOND, .mixed = true,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL | C64},
                {ARCHS(3102), F16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | F64 | I8 | I16 | I32 | I64 | U8 | BOOL | C64},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8 | BOOL}}},
    {"RealDiv", OPS_MATH("math/real_div", "realdiv"), .aicpu = ANY,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I32 | BOOL},
                {ARCHS(3102), F16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I32 | I64 | BOOL},
                {OTHERS, F16 | BF16 | F32 | BOOL}}},
    {"Div", MATH("div"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | U8}, {OTHERS, F16 | F32 | I8 | I32 | U8}}},
    {"DivNoNan", .source = NULL},
    {"FloorDiv", OPS_MATH("math/floor_div", "floordiv"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8}, {OTHERS, F16 | BF16 | F32 | I8 | I32 | U8}}},
    {"FloorMod", MATH("floor_mod"), .aicpu = ANY,
     .note = "the API sends all but float64 to AI Core, whether or not a kernel exists",
     .aicore = {{ARCHS_ALL, ANY & ~F64}}},
    {"Mod", MATH("mod"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8},
                {OTHERS, F16 | F32 | I8 | I32 | U8}}},
    {"Pow", MATH("pow"), .aicpu = ANY,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I16 | I32 | U8},
                {OTHERS, F16 | F32 | I8 | I32 | U8}}},
    {"Gcd", MATH("gcd"), .unfinished = true, .note = three_chips,
     .aicore = {{ARCHS(2002) | ARCHS(2201), I16 | I32 | I64}, {ARCHS(3510), I8 | I16 | I32 | I64 | U8}}},
    {"Maximum", MATH("maximum"), .aicpu = ANY,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64}}},
    {"Minimum", MATH("minimum"), .aicpu = ANY,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64}}},
    {"SquaredDifference", .source = NULL},
    {"BiasAdd", .source = NULL},
    {"BitwiseAnd", OPS_MATH("math/bitwise_and", "bitwiseand"), .aicpu = ANY,
     .aicore = {{NEWER, I16 | I32 | I64 | U16}, {OTHERS, I16 | I32 | U16}}},
    {"BitwiseOr", MATH("bitwise_or"), .aicpu = ANY,
     .aicore = {{ARCHS(2201), I16 | I32 | I64 | U16}, {ARCHS(3510), INTS}, {OTHERS, I16 | I32 | U16}}},
    {"BitwiseXor", MATH("bitwise_xor"), .aicpu = ANY,
     .aicore = {{ARCHS(2201), I16 | I32 | I64 | U16}, {ARCHS(3510), INTS}, {OTHERS, I16 | I32 | U16}}},

    /* Comparison and logic */
    {"Equal", MATH("equal"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL},
                {ARCHS(3102), F16 | F32 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {ARCHS(3510), F16 | BF16 | F32 | F64 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8 | U32 | U64 | BOOL}}},
    {"NotEqual", MATH("not_equal"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL}}},
    {"Greater", MATH("greater"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | I64 | U8},
                {ARCHS(3102), F16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8}}},
    {"GreaterEqual", MATH("greater_equal"), .aicpu = ANY,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64 | U8}}},
    {"Less", MATH("less"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32 | I64 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | F64 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL}}},
    {"LessEqual", MATH("less_equal"), .aicpu = ANY, .tested = FIRST | SECOND,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32 | I64 | U8 | U64},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U64 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64 | U8}}},
    {"LogicalAnd", MATH("logical_and"), .aicpu = ANY, .aicore = {{ARCHS_ALL, BOOL}}},
    {"LogicalOr", MATH("logical_or"), .aicpu = ANY,
     .aicore = {{ARCHS(3510), F16 | BF16 | F32 | I8 | I16 | I32 | I64 | U8 | BOOL}, {OTHERS, BOOL}}},
    {"LogicalNot", MATH("logical_not"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},

    /* One input */
    {"Abs", MATH("abs"), .aicpu = ANY,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I32 | I64},
                {ARCHS(3102), F16 | F32 | I32},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I16 | I32 | I64 | C64},
                {OTHERS, F16 | BF16 | F32 | I32}}},
    {"Neg", MATH("neg"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64}, {OTHERS, F16 | BF16 | F32 | I8 | I32}}},
    {"Exp", MATH("exp"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32}, {OTHERS, F16 | F32}}},
    {"bench.Exp", MATH("exp"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32}, {OTHERS, F16 | F32}}},
    {"Log", MATH("log"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"Sqrt", MATH("sqrt"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32}, {OTHERS, F16 | F32}}},
    {"Rsqrt", MATH("rsqrt"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"Square", MATH("square"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I32 | I64}, {OTHERS, F16 | BF16 | F32 | I32}}},
    {"Tanh", MATH("tanh"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},
    {"Erf", MATH("erf"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"Sin", MATH("sin"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"Cos", MATH("cos"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32}, {OTHERS, F16 | F32}}},
    {"Floor", MATH("floor"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"Cast", MATH("cast"), .aicpu = ANY, .pairs = cast_pairs, .idle = IDLE_SAME_DTYPE},
    {"Muls", MATH("muls"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},

    /* Several inputs */
    {"AddN", MATH("add_n"), .aicpu = ANY, .aicore = {{ARCHS_ALL, F16 | BF16 | F32 | I32 | I64}}},
    {"ClipByValue", .source = NULL, .note = "the clamp and hardtanh APIs launch ClipByValueV2"},
    {"ClipByValueV2", OPS_MATH("conversion/clip_by_value_v2", "clip_by_value"), .aicpu = ANY,
     .aicore = {{ARCHS_ALL, F16 | BF16 | F32 | I32 | I64}}},
    {"Select", .source = NULL, .tested = SECOND, .note = "the select API launches SelectV2"},
    {"SelectV2", MATH("select"), .aicpu = ANY, .tested = SECOND,
     .aicore = {{ARCHS(3102), F16 | F32 | I8 | I32 | U8}, {OTHERS, F16 | BF16 | F32 | I8 | I32 | I64 | U8}}},
    {"MaskedFill", CONVERSION("masked_fill"), .aicpu = ANY,
     .aicore = {{ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | BOOL}, {OTHERS, F16 | BF16 | F32 | I8 | I32 | BOOL}}},
    {"TanhGrad", MATH("tanh_grad"), .aicpu = ANY, .tested = SECOND,
     .aicore = {{NEWER, F16 | BF16 | F32}, {OTHERS, F16 | F32}}},

    /* Reductions */
    {"ReduceSum", OPS_MATH("math/reduce_sum", "reduce_sum_op"), .aicpu = ANY,
     .aicore = {{ARCHS(2002), F16 | F32 | I64},
                {ARCHS(2201), F16 | BF16 | F32 | I32 | I64},
                {ARCHS(3102), F16 | F32},
                {ARCHS(3510), F16 | BF16 | F32 | I32 | I64 | BOOL},
                {OTHERS, F16 | F32 | I32}}},
    {"ReduceMean", MATH("reduce_mean"), .aicpu = F64 | I8 | I16 | I32 | I64 | U8 | U16 | C64 | C128,
     .idle = IDLE_RANK_0 | IDLE_EMPTY_AXES,
     .aicore = {{ARCHS_ALL, F16 | BF16 | F32}}},
    {"ReduceMax", MATH("reduce_max"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8}, {OTHERS, F16 | F32 | I32 | U8}}},
    {"ReduceMin", MATH("reduce_min"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8}, {OTHERS, F16 | F32 | I32 | U8}}},
    {"ReduceProd", MATH("reduce_prod"), .aicpu = ANY, .idle = IDLE_RANK_0,
     .aicore = {{ARCHS(2201), F16 | BF16 | F32 | I8 | I32 | I64 | U8},
                {ARCHS(3510), F16 | BF16 | F32 | I8 | I32 | I64 | U8 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I8 | I64 | U8}}},
    {"ReduceAll", MATH("reduce_all"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},
    {"ReduceAny", MATH("reduce_any"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},
    {"ReduceLogSumExp", OPS_MATH("math/reduce_log_sum_exp", "reduce_logsumexp"), .aicpu = 0, .idle = IDLE_RANK_0,
     .note = "with any other dtype the API returns an unwritten output",
     .aicore = {{ARCHS_ALL, F16 | F32}}},
    {"ReduceVar", MATH("reduce_var"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},
    {"ReduceStdV2", MATH("reduce_std_v2"), .aicpu = 0, .aicore = {{ARCHS_ALL, ANY}}},
    {"ArgMaxV2", OPS_MATH("math/arg_max_v2", "argmax_v2"), .aicpu = ANY, .int32_output = ARCHS_ALL & ~ARCHS(3510),
     .aicore = {{ARCHS(1001), F16 | F32 | I64},
                {NEWER, F16 | BF16 | F32 | I32 | I64},
                {ARCHS(3102), F16 | F32 | I32},
                {OTHERS, F16 | F32}}},

    /* Copies */
    {"ConcatD", CONVERSION("concat_d"), .aicpu = 0, .note = "DAV_2201 runs 33 to 2048 aligned inputs as ConcatDV2",
     .aicore = {{ARCHS_ALL, ANY}}},
    {"ConcatV2", .source = NULL, .note = "the cat API launches ConcatD"},
    {"Reshape", CONVERSION("reshape"), .aicpu = 0, .idle = IDLE_ALWAYS, .note = "a graph places it on AI CPU"},
    {"BroadcastTo", CONVERSION("broadcast_to"), .aicpu = ANY,
     .aicore = {{NEWER, F16 | BF16 | F32 | I8 | I32 | I64 | U8 | U32 | BOOL},
                {OTHERS, F16 | F32 | I8 | I32 | I64 | U8 | U32 | BOOL}}},
    {"Transpose", CONVERSION("transpose"), .aicpu = ANY, .note = "DAV_2201 runs some float shapes as TransposeV2",
     .aicore = {{ARCHS_ALL, F16 | BF16 | F32 | INTS | BOOL}}},
    {"Slice", CONVERSION("slice"), .aicpu = ANY, .note = "DAV_2201 runs some large aligned float slices as SliceV2",
     .aicore = {{NEWER, F16 | BF16 | F32 | INTS | BOOL}, {OTHERS, F16 | F32 | INTS | BOOL}}},
    {"StridedSlice", CONVERSION("strided_slice"), .aicpu = ANY,
     .aicore = {{NEWER, ANY & ~(F64 | C128)}, {OTHERS, F16 | F32 | INTS | BOOL | C64}}},
    {"bench.StridedSlice", CONVERSION("strided_slice"), .aicpu = ANY,
     .aicore = {{NEWER, ANY & ~(F64 | C128)}, {OTHERS, F16 | F32 | INTS | BOOL | C64}}},
    {"Tile", MATH("tile"), .aicpu = ANY,
     .aicore = {{ARCHS(2002), F16 | BF16 | F32 | INTS | BOOL},
                {NEWER, ANY & ~(F64 | C128)},
                {ARCHS(3102), F16 | F32 | I32 | BOOL},
                {OTHERS, F16 | BF16 | F32 | I32 | I64 | BOOL}}},
    {"Pack", CONVERSION("pack"), .aicpu = ANY, .tested = FIRST, .aicore = {{ARCHS_ALL, ANY & ~C128}}},
    {"Split", .source = NULL, .note = "the split APIs are routed as SplitV"},

    /* Layers */
    {"MaskedScale", MATH("masked_scale"), .unfinished = true, .note = three_chips,
     .aicore = {{ARCHS(2002) | NEWER, ANY}}},
    {"LayerNorm", "ops-nn: norm/layer_norm_v4/op_host/op_api/aclnn_layer_norm.cpp", .unfinished = true,
     .note = three_chips, .aicore = {{ARCHS(2002), F16 | F32}, {NEWER, F16 | BF16 | F32}}},

    /* Counts */
    {"Bincount", MATH("bincount"), .aicpu = ANY, .tested = THIRD, .aicore = {{ARCHS(3510), F32}}},
    {"Histogram", histogram_source, .aicpu = ANY, .aicore_kernel = "HistogramV2",
     .aicore = {{HISTOGRAM_ARCHS, HISTOGRAM_DTYPES}}},
    {"HistogramV2", histogram_source, .aicpu = 0, .note = "the AI CPU kernel is the operator Histogram",
     .aicore = {{HISTOGRAM_ARCHS, HISTOGRAM_DTYPES}}},
};
/* clang-format on */

const RouteRow *route_row(const char *op) {
    static const RouteRow unknown = {.source = NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (strcmp(rows[i].op, op) == 0)
            return &rows[i];
    return &unknown;
}

DTypeSet route_aicore_dtypes(const RouteRow *row, Arch arch, DType destination) {
    for (size_t i = 0; i < G_N_ELEMENTS(row->aicore); i++)
        if (profile_in(profile_of(arch), row->aicore[i].archs))
            return row->aicore[i].dtypes;
    DTypeSet sources = 0;
    for (DType source = DTYPE_BOOL; row->pairs && source < DTYPE_COUNT; source++)
        if (dtype_in(destination, row->pairs[arch][source]))
            sources |= 1U << source;
    return sources;
}
