#include "platform/routes.h"

#include <string.h>

enum {
    HISTOGRAM_ARCHS = ARCHS(2002) | ARCHS(2201) | ARCHS(3510),
    HISTOGRAM_DTYPES = DTYPES(FLOAT16) | DTYPES(FLOAT32) | DTYPES_SIGNED | DTYPES(UINT8),
};

static const char histogram_source[] = "ops-math: math/histogram_v2/op_api/histogram.cpp";
static const char tensor_source[] = "ops-tensor: docs/implementation.md";

/* The first row that matches decides. */
static const RouteRow rows[] = {
    {"Qr", ARCHS_ALL, 0, DTYPES_ALL, "ops-math: math/qr/op_api/qr.cpp", NULL},
    {"Histogram", HISTOGRAM_ARCHS, HISTOGRAM_DTYPES, DTYPES_ALL, histogram_source, "HistogramV2"},
    {"Histogram", ARCHS_ALL, 0, DTYPES_ALL, histogram_source, NULL},
    {"HistogramV2", HISTOGRAM_ARCHS, HISTOGRAM_DTYPES, 0, histogram_source, NULL},
    {"HistogramV2", ARCHS_ALL, 0, 0, histogram_source, NULL},
    {"Permutation", ARCHS_ALL, DTYPES_ALL, 0, tensor_source, NULL},
    {"ElementwiseBinary", ARCHS_ALL, DTYPES_ALL, 0, tensor_source, NULL},
    {"ElementwiseTrinary", ARCHS_ALL, DTYPES_ALL, 0, tensor_source, NULL},
    {"Reduction", ARCHS_ALL, DTYPES_ALL, 0, tensor_source, NULL},
    {"Contraction", ARCHS_ALL, DTYPES_ALL, 0, tensor_source, NULL},
};

const RouteRow *route_row(const char *op, const Profile *profile) {
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (profile_in(profile, rows[i].archs) && strcmp(rows[i].op, op) == 0)
            return &rows[i];
    return NULL;
}
