/* Built for: float32 float64 complex64 complex128 int8 int16 int32 int64 uint8 uint16 uint32 uint64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/combiners.h"
#include "kernels/index/index_kernels.h"

#include <string.h>

/* What is done with `count` neighbouring values and the table's elements for them. */
typedef void Visit(elem *restrict values, elem *restrict table, int64_t count);

static ALWAYS_INLINE bool visit_plane(Visit *visit, IndexPlane plane) {
    const int64_t *down = plane.rows.strides, *along = plane.columns.strides;
    const bool whole_rows = along[INDEX_INDICES] == 0 && along[INDEX_VALUES] == 1 && along[INDEX_TABLE] == 1;
    for (int64_t row = 0; row < plane.rows.extent; row++) {
        elem *values = (elem *)plane.values + row * down[INDEX_VALUES];
        elem *table = (elem *)plane.table + row * down[INDEX_TABLE];
        const int64_t *indices = plane.indices + row * down[INDEX_INDICES];
        if (whole_rows && (uint64_t)*indices < (uint64_t)plane.table_extent) {
            visit(values, table + *indices * plane.pitch, plane.columns.extent);
            continue;
        }
        for (int64_t i = 0; i < plane.columns.extent; i++) {
            int64_t index = indices[i * along[INDEX_INDICES]];
            if ((uint64_t)index >= (uint64_t)plane.table_extent)
                return false;
            visit(values + i * along[INDEX_VALUES], table + i * along[INDEX_TABLE] + index * plane.pitch, 1);
        }
    }
    return true;
}

#if defined(ELEM_IS_UNSIGNED) || defined(ELEM_complex128)
#define ELEM_STANDS_FOR_ITS_SIZE

static ALWAYS_INLINE void fetch(elem *restrict values, elem *restrict table, int64_t count) {
    memcpy(values, table, (size_t)count * sizeof(elem));
}
static bool gather_loop(const IndexPlane *plane) {
    return visit_plane(fetch, *plane);
}

static ALWAYS_INLINE void replace(elem *restrict values, elem *restrict table, int64_t count) {
    memcpy(table, values, (size_t)count * sizeof(elem));
}
static bool replace_loop(const IndexPlane *plane) {
    return visit_plane(replace, *plane);
}
#endif

static ALWAYS_INLINE void update(Combiner *combine, const elem *restrict values, elem *restrict table, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        table[i] = combine(table[i], values[i]);
}

static ALWAYS_INLINE void add(elem *restrict values, elem *restrict table, int64_t count) {
    update(sum_of, values, table, count);
}
static bool add_loop(const IndexPlane *plane) {
    return visit_plane(add, *plane);
}

static ALWAYS_INLINE void multiply(elem *restrict values, elem *restrict table, int64_t count) {
    update(product_of, values, table, count);
}
static bool mul_loop(const IndexPlane *plane) {
    return visit_plane(multiply, *plane);
}

#ifndef ELEM_IS_COMPLEX
static ALWAYS_INLINE void keep_larger(elem *restrict values, elem *restrict table, int64_t count) {
    update(max_of, values, table, count);
}
static bool max_loop(const IndexPlane *plane) {
    return visit_plane(keep_larger, *plane);
}

static ALWAYS_INLINE void keep_smaller(elem *restrict values, elem *restrict table, int64_t count) {
    update(min_of, values, table, count);
}
static bool min_loop(const IndexPlane *plane) {
    return visit_plane(keep_smaller, *plane);
}
#endif

static const IndexerKernels kernels = {
#ifdef ELEM_STANDS_FOR_ITS_SIZE
    .gather = gather_loop,
    .scatters[PRIMITIVE_IDENTITY] = replace_loop,
#endif
    .scatters[PRIMITIVE_ADD] = add_loop,
    .scatters[PRIMITIVE_MUL] = mul_loop,
#ifndef ELEM_IS_COMPLEX
    .scatters[PRIMITIVE_MAX] = max_loop,
    .scatters[PRIMITIVE_MIN] = min_loop,
#endif
};
EXPORT_KERNELS(IndexerKernels, kernels);
