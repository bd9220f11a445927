#include "platform/routes.h"

#include "platform/routes/rows.h"

#include <string.h>

/* An operator, and the one whose launcher serves it. */
static const char *const synonyms[][2] = {
    {"Gather", "GatherElements"},
    {"Scatter", "ScatterElements"},
    {"ScatterElementsV2", "ScatterElements"},
    {"SoftmaxV2", "Softmax"},
    {"TopKV2", "TopK"},
    {"MatMulV2", "MatMul"},
    {"MatMulV3", "MatMul"},
    {"LayerNormV3", "LayerNorm"},
    {"LayerNormV4", "LayerNorm"},
};

static const RouteRow *row_in(const RouteRow *row, const char *op) {
    while (row->op && (row->op[0] != op[0] || strcmp(row->op, op) != 0))
        row++;
    return row;
}

const RouteRow *route_row(const char *op) {
    if (g_str_has_prefix(op, "ir.") || g_str_has_prefix(op, "bench."))
        op = strchr(op, '.') + 1;
    const RouteRow *row = row_in(routes_of_every_chip, op);
    if (row->op)
        return row;
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (strcmp(synonyms[i][0], op) == 0)
            op = synonyms[i][1];
    return row_in(routes_of_three_chips, op);
}

DTypeSet route_aicpu_dtypes(const RouteRow *row, Arch arch) {
    return profile_in(profile_of(arch), row->no_aicpu | row->unread) ? 0 : row->aicpu;
}

DTypeSet route_aicore_dtypes(const RouteRow *row, Arch arch, DType destination) {
    if (profile_in(profile_of(arch), row->unread))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(row->aicore); i++)
        if (profile_in(profile_of(arch), row->aicore[i].archs))
            return row->aicore[i].dtypes;
    DTypeSet sources = 0;
    for (DType source = DTYPE_BOOL; row->pairs && source < DTYPE_COUNT; source++)
        if (dtype_in(destination, row->pairs[arch][source]))
            sources |= 1U << source;
    return sources;
}
