/* What Histogram's and HistogramV2's records, solutions and hazards share. */
#pragma once

#include "ops/native/histogram/binning.h"
#include "ops/op.h"

enum { HISTOGRAM_AICORE_DTYPES = DTYPES_SIGNED | DTYPES(UINT8) | DTYPES(FLOAT16) | DTYPES(FLOAT32) };

/* Either operator's request, in one form. */
typedef struct {
    int64_t bins;
    Range bounds;
    bool automatic; /* the data's own range replaces the bounds */
} HistogramRequest;

HistogramRequest histogram_request(const Problem *problem);

/* A bin and its count; a count of 0 means that there is no such bin. */
typedef struct {
    int64_t bin, count;
} BinCount;

/* What the last execution saw in the data. Every solution's state begins with one. */
typedef struct {
    Range range;            /* the one that was used */
    BinCount beyond_kernel; /* the first count that kernel_dtype cannot hold */
    BinCount rounded;       /* the first count that the dtype asked for rounds */
} HistogramFindings;

/* Forgets the last execution, and gives y its planned dtype again. */
void histogram_begin(const Plan *plan);

/* Records the range to count over. Fails unless it is finite. */
bool histogram_accept_range(const Plan *plan, Range range, GError **error);

/* Records what the dtypes make of one count. Fails if it overflows the dtype asked for. */
bool histogram_accept_count(const Plan *plan, BinCount found, GError **error);

/* Whether the counts accepted so far need y to take its widest dtype. */
bool histogram_must_widen(const Plan *plan);

/* Every count up to this one is exact in the dtype. */
int64_t histogram_exact_limit(DType dtype);

/* Whether x may have more elements than that, so that one count could be inexact. */
bool histogram_may_exceed(const Problem *problem, DType dtype);

/* A bound as the case gave it: a 64-bit integer in full, else the shortest float64. */
const char *histogram_bound_text(Arena *arena, long double bound);

void histogram_hazards(const Problem *problem, const Plan *executed, Hazards *hazards);

extern const Solution histogram_patterns, histogram_indexed, histogram_reference;
