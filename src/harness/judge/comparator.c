#include "harness/judge/comparator.h"

#include "harness/judge/misses.h"
#include "kernels/convert.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 512, ELEMENTS_PER_LOST_ONE = 10000 };

struct Comparator {
    Arena *arena;
    Tensor got;
    Criteria criteria;
    Limits limits;
    bool needs_long_double;       /* for a 64-bit integer */
    const Conversion *round_want; /* or NULL */
    const Conversion *widen_got, *widen_want;

    int64_t done;
    double relative_sum;
    Misses misses;
    Misses with_lost; /* those, and the errors of half an element's own size that a typical size lets through */
    Comparison result;
};

static bool is_inexact(DType dtype) {
    return dtype_in(dtype, DTYPES_INEXACT);
}

/* A bool that is neither 0 nor 1 is wrong, so its byte is compared. */
static DType stored_as(DType dtype) {
    return dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype;
}

static DType coarser(DType a, DType b) {
    return !is_inexact(a) || (is_inexact(b) && dtype_traits(b)->digits < dtype_traits(a)->digits) ? b : a;
}

Limits criteria_limits(const Criteria *criteria, DType got) {
    DType coarse = coarser(criteria->compute, coarser(criteria->want, got));
    Limits limits = rule_limits(criteria->tolerance, got, criteria->want, coarse);
    limits.step = (double)dtype_smallest_step(got);
    limits.ulp_of_one = is_inexact(got) ? ldexp(1, 1 - dtype_traits(got)->digits) : 0;
    if (criteria->leeway_suffices && limits.scaled && !criteria->tolerance.rtol.given)
        limits.rtol = 0;
    if (limits.scaled && is_inexact(got))
        limits.atol = fmax(limits.atol, limits.step);
    return limits;
}

static double power_of_two_below(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static double ulp_at(const Limits *limits, double size) {
    return MAX(limits->step, power_of_two_below(size) * limits->ulp_of_one);
}

static double rule_allows(const Limits *limits, double size) {
    return limits->exact ? 0 : limits->rtol * (size + limits->floor) + limits->atol;
}

static double leeway_at(const Criteria *criteria, int64_t index, bool above) {
    const Leeway *leeway = criteria->leeway;
    if (!leeway->errors)
        return 0;
    double up = leeway->errors[index], down = leeway->below ? leeway->below[index] : up;
    if (criteria->wants_other)
        return isinf(up + down) ? 0 : fmax(up, down);
    return above ? up : down;
}

double criteria_tolerance(const Criteria *criteria, const Limits *limits, int64_t index, double size, bool above) {
    double leeway = !limits->scaled    ? 0
                    : criteria->leeway ? leeway_at(criteria, index, above)
                                       : limits->rtol * criteria->typical_size;
    if (limits->scaled && criteria->leeway && criteria->leeway->rounds && isfinite(size))
        return MAX(rule_allows(limits, size) + leeway, hypot(leeway, rounding_ulp * ulp_at(limits, size)));
    return rule_allows(limits, size) + leeway;
}

Comparator *comparator_new(Arena *arena, const Tensor *got, const Criteria *criteria) {
    Comparator *self = ARENA_NEW(arena, Comparator, 1);
    DType want = criteria->want;
    *self = (Comparator){
        .arena = arena, .got = *got, .criteria = *criteria, .limits = criteria_limits(criteria, got->dtype)};
    DTypeSet widest = DTYPES(INT64) | DTYPES(UINT64);
    self->needs_long_double = dtype_in(got->dtype, widest) || dtype_in(want, widest);
    if (self->limits.rounds_want && is_inexact(got->dtype) &&
        dtype_in(got->dtype, DTYPES_COMPLEX) >= dtype_in(want, DTYPES_COMPLEX)) {
        self->round_want = conversion_new(arena, want, got->dtype, criteria->isa);
        want = got->dtype;
    }
    self->widen_got = conversion_new(arena, stored_as(got->dtype), DTYPE_COMPLEX128, criteria->isa);
    self->widen_want = conversion_new(arena, stored_as(want), DTYPE_COMPLEX128, criteria->isa);
    return self;
}

static double size_of(double real, double imaginary) {
    return imaginary == 0 ? fabs(real) : hypot(real, imaginary);
}

/* One element's error. Parts that are the same NaN or infinity count for nothing. */
typedef struct {
    double error, size;
    bool special, nan; /* a part disagrees about being finite, or about being NaN */
    bool zero_sign;    /* a part is a zero of the other sign */
} Gap;

static Gap measure(double complex got, double complex want) {
    double a[2] = {creal(got), cimag(got)}, g[2] = {creal(want), cimag(want)};
    Gap gap = {0};
    for (int part = 0; part < 2; part++) {
        gap.zero_sign |= a[part] == 0 && g[part] == 0 && !signbit(a[part]) != !signbit(g[part]);
        if (!isfinite(a[part]) || !isfinite(g[part])) {
            gap.nan |= !isnan(a[part]) != !isnan(g[part]);
            gap.special |= a[part] != g[part] && !(isnan(a[part]) && isnan(g[part]));
            a[part] = g[part] = 0;
        }
    }
    gap.error = size_of(a[0] - g[0], a[1] - g[1]);
    gap.size = size_of(g[0], g[1]);
    return gap;
}

static void note_error(Comparator *self, Gap gap) {
    Comparison *result = &self->result;
    result->nan_disagreements += gap.nan;
    result->special_disagreements += gap.special;
    if (gap.special)
        return;
    result->max_abs = MAX(result->max_abs, gap.error);
    if (gap.size > 0)
        result->max_rel = MAX(result->max_rel, gap.error / gap.size);
    result->max_ulp = MAX(result->max_ulp, gap.error / ulp_at(&self->limits, gap.size));
    if (self->limits.floor > 0)
        self->relative_sum += gap.error / (gap.size + self->limits.floor);
}

typedef struct {
    int64_t index;
    double complex got, want;
    Gap gap;
} Element;

static bool has_wrong_sign(const Comparator *self, const Element *element) {
    const Leeway *leeway = self->criteria.leeway;
    double got = creal(element->got);
    return leeway && leeway->keeps_sign && !self->criteria.wants_other && got != 0 &&
           !signbit(got) != !signbit(creal(element->want));
}

/* The finite part of a complex value is judged, whatever excuses the other. */
static Ruling ruling_on(const Comparator *self, const Element *element, double tolerance) {
    Ruling ruling = self->criteria.rulings ? self->criteria.rulings[element->index] : RULING_WRONG;
    if (ruling == RULING_EXCUSED && element->gap.special && element->gap.error > tolerance)
        return RULING_WRONG;
    return ruling == RULING_WRONG && isinf(tolerance) ? RULING_UNJUDGED : ruling;
}

/* For an element that the rule alone does not pass. */
static void judge_element(Comparator *self, const Element *element, Miss *miss) {
    const Gap gap = element->gap;
    double tolerance = criteria_tolerance(&self->criteria, &self->limits, element->index, gap.size,
                                          creall(miss->got) > creall(miss->want));
    if (!gap.special && !self->limits.exact && gap.error <= tolerance && isfinite(tolerance) &&
        !has_wrong_sign(self, element)) {
        note_error(self, gap);
        if (!self->criteria.leeway && gap.error >= gap.size / 2)
            misses_add(&self->with_lost, &self->got, miss);
        return;
    }
    Ruling ruling = ruling_on(self, element, tolerance);
    self->result.excused += ruling == RULING_EXCUSED;
    self->result.unjudged += ruling == RULING_UNJUDGED;
    if (ruling != RULING_WRONG)
        return;
    note_error(self, gap);
    miss->excess = gap.special ? INFINITY : 1 + gap.error / (tolerance > 0 ? tolerance : 1);
    misses_add(&self->misses, &self->got, miss);
    misses_add(&self->with_lost, &self->got, miss);
}

static void judge_block(Comparator *self, const void *got, const void *want, int count) {
    double complex a[BLOCK], g[BLOCK], rounded[BLOCK];
    DType got_dtype = stored_as(self->got.dtype), want_dtype = stored_as(self->criteria.want);
    bool signed_zeros = self->limits.signed_zeros && is_inexact(got_dtype) && is_inexact(want_dtype);
    if (self->round_want)
        convert(self->round_want, rounded, want, count);
    convert(self->widen_got, a, got, count);
    convert(self->widen_want, g, self->round_want ? rounded : want, count);
    for (int i = 0; i < count; i++) {
        Element element = {self->done + i, a[i], g[i], measure(a[i], g[i])};
        if (self->needs_long_double && !self->round_want && !element.gap.special)
            element.gap.error = (double)cabsl(dtype_load(got_dtype, got, i) - dtype_load(want_dtype, want, i));
        if (element.gap.error == 0 && !element.gap.special && !(signed_zeros && element.gap.zero_sign))
            continue;
        if (!element.gap.special && !self->limits.exact &&
            element.gap.error <= rule_allows(&self->limits, element.gap.size))
            note_error(self, element.gap);
        else
            judge_element(self, &element,
                          &(Miss){element.index, 0, dtype_load(got_dtype, got, i), dtype_load(want_dtype, want, i)});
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
    Mismatch mismatch = {.got = dtype_value_text(self->arena,
                                                 creall(miss->got) > 1 ? stored_as(self->got.dtype) : self->got.dtype,
                                                 miss->got),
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
    if (limits->needs_same_specials && result->special_disagreements)
        return "NaN or infinities are in different places";
    if (limits->largest_error > 0 && result->max_abs > limits->largest_error)
        return arena_printf(self->arena, "the largest error, %.3g, is over the cap of %g", result->max_abs,
                            limits->largest_error);
    if (limits->floor > 0 && mean > 0 && mean >= limits->largest_mean_relative_error)
        return arena_printf(self->arena, "the mean relative error, %.3g, is not below %.3g", mean,
                            limits->largest_mean_relative_error);
    return comparison_unsettled(self->arena, result);
}

const char *comparison_unsettled(Arena *arena, const Comparison *comparison) {
    if (comparison->unjudged <= comparison->count / 2)
        return NULL;
    return arena_printf(arena,
                        "%" PRId64 " of %" PRId64 " elements differ where the data leaves no digit to judge them by; "
                        "finite inputs of moderate size, such as range: [0.5, 2], would settle it",
                        comparison->unjudged, comparison->count);
}

const Comparison *comparator_finish(Comparator *comparator) {
    Comparison *result = &comparator->result;
    int64_t lost = comparator->with_lost.count - comparator->misses.count;
    bool too_many_lost = lost > comparator->done / ELEMENTS_PER_LOST_ONE;
    const Misses *misses = too_many_lost ? &comparator->with_lost : &comparator->misses;
    result->unjudged += too_many_lost ? 0 : lost;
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
    return arena_printf(arena, "%s, %s; first %s%s%s%s%s", comparison->verdict, comparison->where, first,
                        same ? "" : "; worst ", same ? "" : worst, comparison->kind ? "; " : "",
                        comparison->kind ? comparison->kind : "");
}
