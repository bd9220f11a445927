/* Stores exact counts in y as they arrive, widening y when one of them needs it. */
#pragma once

#include "kernels/convert.h"
#include "ops/native/histogram/histogram.h"

typedef struct {
    const Plan *plan;
    const Conversion *narrow, *widen; /* from int64 to y's planned dtype, and back */
    int64_t exact_limit;              /* no count up to this one needs a second look */
    GError **error;                   /* set it before writing */
} CountWriter;

/* Call it while preparing. */
CountWriter count_writer(const Plan *plan);

/* A CountSink whose context is a CountWriter. It takes runs of any size. */
bool write_counts(void *context, int64_t first, const int64_t *counts, int64_t size);

/* Writes all of y, where only one bin has any elements. */
bool write_single_count(CountWriter *writer, BinCount only);
