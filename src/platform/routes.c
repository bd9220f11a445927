#include "platform/routes.h"

#include <string.h>

/* Short names, so that a row reads as one line. */
enum {
    ANY = DTYPES_ALL,
    BOOL = DTYPES(BOOL),
    I8 = DTYPES(INT8),
    U8 = DTYPES(UINT8),
    I32 = DTYPES(INT32),
    U32 = DTYPES(UINT32),
    I64 = DTYPES(INT64),
    INTS = DTYPES_INTEGER,
    F16 = DTYPES(FLOAT16),
    BF16 = DTYPES(BFLOAT16),
    F32 = DTYPES(FLOAT32),
    C64 = DTYPES(COMPLEX64),
};

enum {
    BFLOAT16_ARCHS = ARCHS(2201) | ARCHS(3510),
    HISTOGRAM_ARCHS = ARCHS(2002) | ARCHS(2201) | ARCHS(3510),
    HISTOGRAM_DTYPES = F16 | F32 | DTYPES_SIGNED | U8,
    BROADCAST_DTYPES = F16 | F32 | I8 | U8 | I32 | U32 | I64 | BOOL,
};

enum { FIRST_SLOT = 1 << 0, THIRD_SLOT = 1 << 2 };

#define OPS_MATH(folder, name) "ops-math: " folder "/" name "/op_api/" name ".cpp"

static const char histogram_source[] = "ops-math: math/histogram_v2/op_api/histogram.cpp";
static const char tensor_source[] = "ops-tensor: docs/implementation.md";

/* The first row that matches decides. Columns: operator, chips, dtypes on AI Core, dtypes on AI CPU. */
static const RouteRow rows[] = {
    {"Qr", ARCHS_ALL, 0, ANY, .source = OPS_MATH("math", "qr")},

    {"Histogram", HISTOGRAM_ARCHS, HISTOGRAM_DTYPES, ANY, .source = histogram_source, .aicore_kernel = "HistogramV2"},
    {"Histogram", ARCHS_ALL, 0, ANY, .source = histogram_source},
    {"HistogramV2", HISTOGRAM_ARCHS, HISTOGRAM_DTYPES, 0, .source = histogram_source},
    {"HistogramV2", ARCHS_ALL, 0, 0, .source = histogram_source},
    {"Bincount", ARCHS(3510), F32, ANY, .source = OPS_MATH("math", "bincount"), .tested = THIRD_SLOT},
    {"Bincount", ARCHS_ALL, 0, ANY, .source = OPS_MATH("math", "bincount"), .tested = THIRD_SLOT},

    {"Permutation", ARCHS_ALL, ANY, 0, .source = tensor_source},
    {"ElementwiseBinary", ARCHS_ALL, ANY, 0, .source = tensor_source},
    {"ElementwiseTrinary", ARCHS_ALL, ANY, 0, .source = tensor_source},
    {"Reduction", ARCHS_ALL, ANY, 0, .source = tensor_source},
    {"Contraction", ARCHS_ALL, ANY, 0, .source = tensor_source},

    {"AddN", ARCHS_ALL, F16 | BF16 | F32 | I32 | I64, ANY, .source = OPS_MATH("math", "add_n")},
    {"ConcatD", ARCHS_ALL, ANY, 0, .source = OPS_MATH("conversion", "concat_d")},
    {"Pack", ARCHS_ALL, DTYPES_REAL | BOOL | C64, ANY, .source = OPS_MATH("conversion", "pack"), .tested = FIRST_SLOT},

    {"BroadcastTo", BFLOAT16_ARCHS, BROADCAST_DTYPES | BF16, ANY, .source = OPS_MATH("conversion", "broadcast_to")},
    {"BroadcastTo", ARCHS_ALL, BROADCAST_DTYPES, ANY, .source = OPS_MATH("conversion", "broadcast_to")},
    {"Reshape", ARCHS_ALL, 0, 0, .source = OPS_MATH("conversion", "reshape"), .view = true},
    {"Slice", BFLOAT16_ARCHS, F16 | BF16 | F32 | INTS | BOOL, ANY, .source = OPS_MATH("conversion", "slice")},
    {"Slice", ARCHS_ALL, F16 | F32 | INTS | BOOL, ANY, .source = OPS_MATH("conversion", "slice")},
    {"Tile", BFLOAT16_ARCHS, F16 | BF16 | F32 | INTS | BOOL | C64, ANY, .source = OPS_MATH("math", "tile")},
    {"Tile", ARCHS(2002), F16 | BF16 | F32 | INTS | BOOL, ANY, .source = OPS_MATH("math", "tile")},
    {"Tile", ARCHS(3102), F16 | F32 | I32 | BOOL, ANY, .source = OPS_MATH("math", "tile")},
    {"Tile", ARCHS_ALL, F16 | BF16 | F32 | I32 | I64 | BOOL, ANY, .source = OPS_MATH("math", "tile")},
    {"Transpose", ARCHS_ALL, F16 | BF16 | F32 | INTS | BOOL, ANY, .source = OPS_MATH("conversion", "transpose")},
};

const RouteRow *route_row(const char *op, const Profile *profile) {
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (profile_in(profile, rows[i].archs) && strcmp(rows[i].op, op) == 0)
            return &rows[i];
    return NULL;
}
