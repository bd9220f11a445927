#include "harness/judge/compare_files.h"

#include "harness/judge/typical_size.h"
#include "kernels/convert.h"

#include <math.h>

enum { CHUNK = 1 << 18 }; /* elements */

typedef struct {
    TensorFile file;
    void *chunk;
} Stream;

static bool read_chunk(const Stream *stream, int64_t first, int64_t *count, GError **error) {
    *count = MIN(CHUNK, tensor_count(&stream->file.header.tensor) - first);
    return tensor_file_read_row_major(&stream->file, first, *count, stream->chunk, error);
}

/* A .npy that needs nothing from the claim is taken as it is, so that the claim can describe the other file. */
static bool describe(TensorFile *file, const char *path, TensorClaim claim, const Tensor *other, GError **error) {
    bool raw = tensor_file_is_raw(path);
    if (!raw && tensor_file_describe(file, path, &(TensorClaim){0}, NULL))
        return true;
    if (raw && other)
        claim = (TensorClaim){claim.dtype ? claim.dtype : other->dtype, claim.shape ? claim.shape : other->shape,
                              claim.shape ? claim.rank : other->rank};
    claim.shape = raw ? claim.shape : NULL;
    return tensor_file_describe(file, path, &claim, error);
}

static bool describe_both(Stream streams[2], const char *const paths[2], const TensorClaim *claim, GError **error) {
    int first = tensor_file_is_raw(paths[0]);
    return describe(&streams[first].file, paths[first], *claim, NULL, error) &&
           describe(&streams[!first].file, paths[!first], *claim, &streams[first].file.header.tensor, error);
}

static bool find_typical_size(Arena *arena, const Stream *want, Isa isa, double *typical, GError **error) {
    const Tensor *tensor = &want->file.header.tensor;
    bool is_complex = dtype_in(tensor->dtype, DTYPES_COMPLEX);
    const Conversion *widen = conversion_new(arena, tensor->dtype, is_complex ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, isa);
    SizeCounts *counts = size_counts_new(arena);
    g_autofree double *values = g_new(double, 2 * CHUNK);
    for (int64_t first = 0, count; first < tensor_count(tensor); first += count) {
        if (!read_chunk(want, first, &count, error))
            return false;
        convert(widen, values, want->chunk, count);
        for (int64_t i = 0; is_complex && i < count; i++)
            values[i] = fmax(fabs(values[2 * i]), fabs(values[2 * i + 1]));
        size_counts_add(counts, values, count);
    }
    *typical = typical_size(counts);
    return true;
}

static const Comparison *different_shapes(Arena *arena, const Tensor *got, const Tensor *want, const char *rule) {
    Comparison *result = ARENA_NEW(arena, Comparison, 1);
    *result = (Comparison){.rule = rule, .max_abs = NAN, .max_rel = NAN, .max_ulp = NAN};
    result->verdict = arena_printf(arena, "the shapes differ: %s, not %s", extents_text(arena, got->rank, got->shape),
                                   extents_text(arena, want->rank, want->shape));
    return result;
}

const Comparison *compare_files(Arena *arena, const char *got, const char *want, const TensorClaim *claim,
                                const Settings *settings, GError **error) {
    Stream streams[2];
    if (!describe_both(streams, (const char *const[]){got, want}, claim, error))
        return NULL;
    streams[0].file.keeps_bool_bytes = true;
    const Tensor *a = &streams[0].file.header.tensor, *g = &streams[1].file.header.tensor;
    Criteria criteria = {.tolerance = settings->tolerance, .want = g->dtype, .isa = settings->plan.isa};
    Limits limits = criteria_limits(&criteria, a->dtype);
    if (!tensor_same_shape(a, g))
        return different_shapes(arena, a, g, limits.name);
    for (int side = 0; side < 2; side++)
        streams[side].chunk = arena_alloc(arena, CHUNK * sizeof(double complex));
    limits.scaled &= dtype_in(a->dtype, DTYPES_INEXACT);
    if (limits.scaled && !find_typical_size(arena, &streams[1], criteria.isa, &criteria.typical_size, error))
        return NULL;
    Comparator *comparator = comparator_new(arena, a, &criteria);
    for (int64_t first = 0, count; first < tensor_count(a); first += count) {
        if (!read_chunk(&streams[0], first, &count, error) || !read_chunk(&streams[1], first, &count, error))
            return NULL;
        comparator_feed(comparator, streams[0].chunk, streams[1].chunk, count);
    }
    Comparison *result = arena_copy(arena, comparator_finish(comparator), sizeof *result);
    if (!result->passed && limits.scaled && !result->nan_disagreements)
        result->advice = "compare knows no operator: for sums that cancel, or QR with other signs, "
                         "`opsrun check CASE --got DIR` judges better";
    return result;
}
