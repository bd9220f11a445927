/* Built for: float32 float64 int32 int64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/paired.h"

enum { CHUNK = VECTOR_BYTES / ELEM_BYTES };

typedef elem Binary(elem, elem);

/* Either `holds` is set, or the other two are. */
typedef struct {
    bool (*holds)(elem, elem);
    Binary *inner, *outer;
} Pair;

static ALWAYS_INLINE elem compute(Pair pair, elem x, elem y, elem z, elem w) {
    if (pair.holds)
        return pair.holds(x, y) ? z : w;
    return pair.outer(pair.inner(x, y), z);
}

typedef struct {
    const elem *data[MAX_PAIRED_ARITY];
    elem first[MAX_PAIRED_ARITY];
} Sources;

static ALWAYS_INLINE elem element_of(const Sources *of, unsigned singles, int argument, int64_t index) {
    return singles >> argument & 1U ? of->first[argument] : of->data[argument][index];
}

static ALWAYS_INLINE elem compute_at(Pair pair, const Sources *of, unsigned singles, int64_t index) {
    return compute(pair, element_of(of, singles, 0, index), element_of(of, singles, 1, index),
                   element_of(of, singles, 2, index), pair.holds ? element_of(of, singles, 3, index) : 0);
}

static ALWAYS_INLINE void compute_chunk(Pair pair, elem *restrict to, const Sources *of, unsigned singles, int64_t at) {
#pragma omp simd
    for (int i = 0; i < CHUNK; i++)
        to[at + i] = compute_at(pair, of, singles, at + i);
}

/* The last chunk overlaps its neighbour. */
static ALWAYS_INLINE void compute_row(Pair pair, elem *restrict to, const Sources *of, unsigned singles,
                                      int64_t count) {
#pragma GCC unroll 2
    for (int64_t at = 0; at < count - CHUNK; at += CHUNK)
        compute_chunk(pair, to, of, singles, at);
    compute_chunk(pair, to, of, singles, count - CHUNK);
}

/* Each value of `singles` has a loop of its own, in which those elements wait in registers. */
static ALWAYS_INLINE void apply(Pair pair, elem *restrict to, const void *const *arguments, unsigned singles,
                                int64_t count) {
    const int arity = pair.holds ? 4 : 3;
    const elem *x = arguments[0], *y = arguments[1], *z = arguments[2], *w = arguments[arity - 1];
    const Sources of = {{x, y, z, w}, {*x, *y, *z, *w}};
    if (count < CHUNK) {
        for (int64_t i = 0; i < count; i++)
            to[i] = compute_at(pair, &of, singles, i);
        return;
    }
    const unsigned forms = 1U << arity;
#pragma GCC unroll 16
    for (unsigned form = 0; form < forms; form++)
        if (form == singles)
            compute_row(pair, to, &of, form, count);
}

static ALWAYS_INLINE bool is_equal(elem x, elem y) {
    return x == y;
}
static void if_equal(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.holds = is_equal}, to, arguments, singles, count);
}

static ALWAYS_INLINE bool is_not_equal(elem x, elem y) {
    return x != y;
}
static void if_not_equal(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.holds = is_not_equal}, to, arguments, singles, count);
}

static ALWAYS_INLINE bool is_less(elem x, elem y) {
    return x < y;
}
static void if_less(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.holds = is_less}, to, arguments, singles, count);
}

static ALWAYS_INLINE bool is_less_equal(elem x, elem y) {
    return x <= y;
}
static void if_less_equal(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.holds = is_less_equal}, to, arguments, singles, count);
}

#ifdef ELEM_IS_FLOAT
static ALWAYS_INLINE elem add(elem x, elem y) {
    return x + y;
}

static ALWAYS_INLINE elem sub(elem x, elem y) {
    return x - y;
}

static ALWAYS_INLINE elem mul(elem x, elem y) {
    return x * y;
}

static ALWAYS_INLINE elem sub_from(elem x, elem y) {
    return y - x;
}

static void add_then_add(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = add, .outer = add}, to, arguments, singles, count);
}

static void add_then_sub(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = add, .outer = sub}, to, arguments, singles, count);
}

static void add_then_mul(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = add, .outer = mul}, to, arguments, singles, count);
}

static void add_then_sub_from(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = add, .outer = sub_from}, to, arguments, singles, count);
}

static void sub_then_add(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = sub, .outer = add}, to, arguments, singles, count);
}

static void sub_then_sub(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = sub, .outer = sub}, to, arguments, singles, count);
}

static void sub_then_mul(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = sub, .outer = mul}, to, arguments, singles, count);
}

static void sub_then_sub_from(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = sub, .outer = sub_from}, to, arguments, singles, count);
}

static void mul_then_add(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = mul, .outer = add}, to, arguments, singles, count);
}

static void mul_then_sub(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = mul, .outer = sub}, to, arguments, singles, count);
}

static void mul_then_mul(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = mul, .outer = mul}, to, arguments, singles, count);
}

static void mul_then_sub_from(void *restrict to, const void *const *arguments, unsigned singles, int64_t count) {
    apply((Pair){.inner = mul, .outer = sub_from}, to, arguments, singles, count);
}

static PairedLoop *arithmetic(Primitive inner, Primitive outer, int place) {
    enum { SUMS_AND_PRODUCT = PRIMITIVE_MUL - PRIMITIVE_ADD + 1, SUB_FROM = SUMS_AND_PRODUCT };
    G_STATIC_ASSERT(PRIMITIVE_SUB == PRIMITIVE_ADD + 1 && PRIMITIVE_MUL == PRIMITIVE_ADD + 2);
    static PairedLoop *const loops[SUMS_AND_PRODUCT][SUMS_AND_PRODUCT + 1] = {
        {add_then_add, add_then_sub, add_then_mul, add_then_sub_from},
        {sub_then_add, sub_then_sub, sub_then_mul, sub_then_sub_from},
        {mul_then_add, mul_then_sub, mul_then_mul, mul_then_sub_from},
    };
    if (MIN(inner, outer) < PRIMITIVE_ADD || MAX(inner, outer) > PRIMITIVE_MUL)
        return NULL;
    return loops[inner - PRIMITIVE_ADD][outer == PRIMITIVE_SUB && place == 1 ? SUB_FROM : outer - PRIMITIVE_ADD];
}
#endif

static const PairedKernels kernels = {
    .choices = {[PRIMITIVE_EQUAL] = if_equal,
                [PRIMITIVE_NOT_EQUAL] = if_not_equal,
                [PRIMITIVE_LESS] = if_less,
                [PRIMITIVE_LESS_EQUAL] = if_less_equal},
#ifdef ELEM_IS_FLOAT
    .arithmetic = arithmetic,
#endif
};
EXPORT_KERNELS(PairedKernels, kernels);
