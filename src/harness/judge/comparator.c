#include "harness/judge/comparator.h"

#include "harness/judge/misses.h"
#include "ops/engines/convert.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 512, ELEMENTS_PER_EXCUSE = 10000 };

struct Comparator {
    Arena *arena;
    Tensor got;
    Criteria criteria;
    Limits limits;
    bool both_integers;
    double step, ulp_of_one, magnitude_unit;
    const Conversion *round_want; /* or NULL */
    const Conversion *widen_got, *widen_want;

    int64_t done, special_disagreements;
    double relative_sum;
    Misses misses;
    Misses with_excused; /* those, and the errors of half an element's own size that atol lets through */
    Comparison result;
};

static bool is_inexact(DType dtype) {
    return dtype_in(dtype, DTYPES_INEXACT);
}

static DType coarser(DType a, DType b) {
    return !is_inexact(a) || (is_inexact(b) && dtype_traits(b)->digits < dtype_traits(a)->digits) ? b : a;
}

Limits criteria_limits(const Criteria *criteria, DType got) {
    return rule_limits(criteria->tolerance, coarser(criteria->compute, coarser(criteria->want, got)),
                       !is_inexact(got) && !is_inexact(criteria->want));
}

Comparator *comparator_new(Arena *arena, const Tensor *got, const Criteria *criteria) {
    Comparator *self = ARENA_NEW(arena, Comparator, 1);
    DType want = criteria->want;
    *self = (Comparator){
        .arena = arena, .got = *got, .criteria = *criteria, .limits = criteria_limits(criteria, got->dtype)};
    self->both_integers = !is_inexact(got->dtype) && !is_inexact(want);
    self->step = (double)dtype_smallest_step(got->dtype);
    self->ulp_of_one = is_inexact(got->dtype) ? ldexp(1, 1 - dtype_traits(got->dtype)->digits) : 0;
    self->magnitude_unit = dtype_traits(criteria->compute)->digits > 24 ? 0x1p-51 : 0x1p-22;
    if (self->limits.scaled && is_inexact(got->dtype))
        self->limits.atol = fmax(self->limits.atol, self->step);
    if (self->limits.rounds_want && is_inexact(got->dtype) &&
        dtype_in(got->dtype, DTYPES_COMPLEX) >= dtype_in(want, DTYPES_COMPLEX)) {
        self->round_want = conversion_new(arena, want, got->dtype, criteria->isa);
        want = got->dtype;
    }
    self->widen_got = conversion_new(arena, got->dtype, DTYPE_COMPLEX128, criteria->isa);
    self->widen_want = conversion_new(arena, want, DTYPE_COMPLEX128, criteria->isa);
    return self;
}

static double size_of(double real, double imaginary) {
    return imaginary == 0 ? fabs(real) : hypot(real, imaginary);
}

/* One element's error. Parts that are the same NaN or infinity count for nothing. */
typedef struct {
    double error, size;
    bool special, nan; /* a part disagrees about being finite, or about being NaN */
} Gap;

static Gap measure(double complex got, double complex want) {
    double a[2] = {creal(got), cimag(got)}, g[2] = {creal(want), cimag(want)};
    Gap gap = {0};
    for (int part = 0; part < 2; part++)
        if (!isfinite(a[part]) || !isfinite(g[part])) {
            gap.nan |= !isnan(a[part]) != !isnan(g[part]);
            gap.special |= a[part] != g[part] && !(isnan(a[part]) && isnan(g[part]));
            a[part] = g[part] = 0;
        }
    gap.error = size_of(a[0] - g[0], a[1] - g[1]);
    gap.size = size_of(g[0], g[1]);
    return gap;
}

static double power_of_two_below(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static void note_error(Comparator *self, Gap gap) {
    Comparison *result = &self->result;
    result->nan_disagreements += gap.nan;
    self->special_disagreements += gap.special;
    if (gap.special)
        return;
    result->max_abs = MAX(result->max_abs, gap.error);
    if (gap.size > 0)
        result->max_rel = MAX(result->max_rel, gap.error / gap.size);
    result->max_ulp =
        MAX(result->max_ulp, gap.error / MAX(self->step, power_of_two_below(gap.size) * self->ulp_of_one));
    if (self->limits.floor > 0)
        self->relative_sum += gap.error / (gap.size + self->limits.floor);
}

/* Whether the element misses, or is only excused. */
static bool is_suspect(Comparator *self, Gap gap, int64_t index, double *excess) {
    const Limits *limits = &self->limits;
    const double *magnitudes = self->criteria.magnitudes;
    double allowed = limits->rtol * (gap.size + limits->floor) + limits->atol, leeway = 0;
    if (limits->scaled)
        leeway = magnitudes ? self->magnitude_unit * magnitudes[index] : limits->rtol * self->criteria.typical_size;
    /* The reference could not settle this element. */
    if ((gap.error == 0 && !gap.special) || isinf(leeway))
        return false;
    note_error(self, gap);
    if (gap.special || limits->exact || gap.error > allowed + leeway) {
        *excess =
            gap.special ? INFINITY : 1 + gap.error / (limits->exact || allowed + leeway == 0 ? 1 : allowed + leeway);
        return true;
    }
    *excess = 0;
    return !magnitudes && gap.error > allowed && gap.error >= gap.size / 2;
}

/* A bool that is neither 0 nor 1 is wrong, so its byte is compared. */
static Scalar exact_value(DType dtype, const void *data, int64_t index) {
    return dtype_load(dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype, data, index);
}

static void judge_block(Comparator *self, const void *got, const void *want, int count) {
    double complex a[BLOCK], g[BLOCK], rounded[BLOCK];
    DType got_dtype = self->got.dtype, want_dtype = self->criteria.want;
    if (self->round_want)
        convert(self->round_want, rounded, want, count);
    convert(self->widen_got, a, got, count);
    convert(self->widen_want, g, self->round_want ? rounded : want, count);
    for (int i = 0; i < count; i++) {
        Gap gap = measure(a[i], g[i]);
        if (self->both_integers)
            gap.error = (double)fabsl(creall(exact_value(got_dtype, got, i) - exact_value(want_dtype, want, i)));
        double excess;
        if (!is_suspect(self, gap, self->done + i, &excess))
            continue;
        Miss miss = {self->done + i, excess, exact_value(got_dtype, got, i), exact_value(want_dtype, want, i)};
        if (excess > 0)
            misses_add(&self->misses, &self->got, &miss);
        misses_add(&self->with_excused, &self->got, &miss);
    }
}

void comparator_feed(Comparator *comparator, const void *got, const void *want, int64_t count) {
    int got_size = dtype_size(comparator->got.dtype), want_size = dtype_size(comparator->criteria.want);
    for (int64_t first = 0; first < count; first += BLOCK) {
        int length = (int)MIN(BLOCK, count - first);
        const char *a = (const char *)got + first * got_size, *g = (const char *)want + first * want_size;
        if (comparator->got.dtype != comparator->criteria.want || memcmp(a, g, (size_t)length * (size_t)got_size) != 0)
            judge_block(comparator, a, g, length);
        comparator->done += length;
    }
}

static Mismatch describe_miss(const Comparator *self, const Miss *miss) {
    Mismatch mismatch = {.got = dtype_value_text(self->arena, self->got.dtype, miss->got),
                         .want = dtype_value_text(self->arena, self->criteria.want, miss->want)};
    tensor_position(&self->got, miss->index, mismatch.index);
    return mismatch;
}

static const char *find_verdict(const Comparator *self) {
    const Limits *limits = &self->limits;
    const Comparison *result = &self->result;
    double mean = self->relative_sum / (double)MAX(result->count, 1);
    if ((double)result->mismatches > limits->allowed_share * (double)result->count)
        return arena_printf(self->arena, "%" PRId64 " of %" PRId64 " elements differ", result->mismatches,
                            result->count);
    if (limits->needs_same_specials && self->special_disagreements)
        return "NaN or infinities are in different places";
    if (limits->largest_error > 0 && result->max_abs > limits->largest_error)
        return arena_printf(self->arena, "the largest error, %.3g, is over the cap of %g", result->max_abs,
                            limits->largest_error);
    if (limits->floor > 0 && mean > 0 && mean >= limits->largest_mean_relative_error)
        return arena_printf(self->arena, "the mean relative error, %.3g, is not below %.3g", mean,
                            limits->largest_mean_relative_error);
    return NULL;
}

const Comparison *comparator_finish(Comparator *comparator) {
    Comparison *result = &comparator->result;
    bool too_many_excused =
        comparator->with_excused.count - comparator->misses.count > comparator->done / ELEMENTS_PER_EXCUSE;
    const Misses *misses = too_many_excused ? &comparator->with_excused : &comparator->misses;
    result->rule = comparator->limits.name;
    result->rank = comparator->got.rank;
    result->count = comparator->done;
    result->mismatches = misses->count;
    if (misses->count) {
        result->first = describe_miss(comparator, &misses->first);
        result->worst = describe_miss(comparator, &misses->worst);
        result->where = misses_where(comparator->arena, misses, &comparator->got);
    }
    result->verdict = find_verdict(comparator);
    result->passed = !result->verdict;
    return result;
}

static const char *mismatch_text(Arena *arena, int rank, const Mismatch *mismatch) {
    return arena_printf(arena, "at %s: %s, not %s", extents_text(arena, rank, mismatch->index), mismatch->got,
                        mismatch->want);
}

const char *comparison_text(Arena *arena, const Comparison *comparison) {
    if (!comparison->mismatches)
        return comparison->verdict;
    const char *first = mismatch_text(arena, comparison->rank, &comparison->first);
    const char *worst = mismatch_text(arena, comparison->rank, &comparison->worst);
    bool same = strcmp(first, worst) == 0;
    return arena_printf(arena, "%s, %s; first %s%s%s", comparison->verdict, comparison->where, first,
                        same ? "" : "; worst ", same ? "" : worst);
}
