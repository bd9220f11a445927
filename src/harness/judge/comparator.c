#include "harness/judge/comparator.h"

#include "kernels/convert.h"
#include "kernels/kernels.h"
#include "platform/cache.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 512, BYTES_AHEAD = 8192, ELEMENTS_PER_LOST_ONE = 10000 };

/* What one worker has seen. */
typedef struct {
    Sieve sieve; /* holds its largest errors */
    int64_t nan_disagreements, special_disagreements, excused, unjudged;
    double relative_sum;
    Misses misses;
    Misses lost; /* errors of half an element's own size that a typical size lets through */
    Specimens specimens;
    char apart[CACHE_LINE];
} Tally;

struct Comparator {
    Arena *arena;
    Tensor got;
    Yardstick yardstick;
    bool needs_long_double;       /* for a 64-bit integer */
    bool is_complex;              /* on either side, and then the conversions give complex128, not float64 */
    const Conversion *round_want; /* or NULL */
    const Conversion *widen_got, *widen_want;
    const SiftKernels *kernels;
    double flat_leeways[BLOCK];
    Tally *tallies, sum;
};

/* A bool that is neither 0 nor 1 is wrong, so its byte is compared. */
static DType stored_as(DType dtype) {
    return dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype;
}

Comparator *comparator_new(Arena *arena, const Tensor *got, const Criteria *criteria) {
    Comparator *self = ARENA_NEW(arena, Comparator, 1);
    DType want = criteria->want;
    *self = (Comparator){.arena = arena,
                         .got = *got,
                         .yardstick = yardstick_for(criteria, got->dtype),
                         .is_complex = dtype_in(got->dtype, DTYPES_COMPLEX) || dtype_in(want, DTYPES_COMPLEX),
                         .kernels = FIND_KERNELS(SiftKernels, DTYPE_FLOAT64, criteria->isa),
                         .tallies = ARENA_NEW(arena, Tally, criteria->threads)};
    if (self->yardstick.limits.rounds_want && dtype_in(got->dtype, DTYPES_INEXACT) && want != got->dtype &&
        dtype_in(got->dtype, DTYPES_COMPLEX) >= dtype_in(want, DTYPES_COMPLEX)) {
        self->round_want = conversion_new(arena, want, got->dtype, criteria->isa);
        want = got->dtype;
    }
    DTypeSet widest = DTYPES(INT64) | DTYPES(UINT64);
    DType wide = self->is_complex ? DTYPE_COMPLEX128 : DTYPE_FLOAT64;
    self->needs_long_double = dtype_in(got->dtype, widest) || dtype_in(want, widest);
    self->widen_got = conversion_new(arena, stored_as(got->dtype), wide, criteria->isa);
    self->widen_want = conversion_new(arena, stored_as(want), wide, criteria->isa);
    for (int i = 0; i < BLOCK; i++)
        self->flat_leeways[i] = self->yardstick.flat_leeway;
    for (int worker = 0; worker < criteria->threads; worker++)
        self->tallies[worker].sieve = self->yardstick.sieve;
    return self;
}

void comparator_free(Comparator *comparator) {
    for (int worker = 0; worker < comparator->yardstick.criteria.threads; worker++)
        specimens_clear(&comparator->tallies[worker].specimens);
    specimens_clear(&comparator->sum.specimens);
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

static void note_error(Tally *tally, Gap gap) {
    Sieve *records = &tally->sieve;
    tally->nan_disagreements += gap.nan;
    tally->special_disagreements += gap.special;
    if (gap.special)
        return;
    records->max_abs = MAX(records->max_abs, gap.error);
    if (gap.size > 0)
        records->max_rel = MAX(records->max_rel, gap.error / gap.size);
    records->max_ulp = MAX(records->max_ulp, gap.error / sieve_ulp(records, gap.size));
    if (records->floor > 0)
        tally->relative_sum += gap.error / (gap.size + records->floor);
}

typedef struct {
    const GoldenRun *run;
    const void *got_run;
    int64_t at;               /* in those */
    double complex got, want; /* the latter rounded as the rule says */
    Gap gap;
} Element;

static Miss miss_of(const Comparator *self, const Element *element) {
    return (Miss){element->run->first + element->at, 0,
                  dtype_load(stored_as(self->got.dtype), element->got_run, element->at),
                  dtype_load(stored_as(self->yardstick.criteria.want), element->run->values, element->at)};
}

static bool has_wrong_sign(const Criteria *criteria, const Element *element) {
    double got = creal(element->got);
    return criteria->leeways.keeps_sign && !criteria->wants_other && got != 0 &&
           !signbit(got) != !signbit(creal(element->want));
}

/* The finite part of a complex value is judged, whatever excuses the other. */
static Ruling ruling_on(const Element *element, double tolerance) {
    Ruling ruling = element->run->rulings ? element->run->rulings[element->at] : RULING_WRONG;
    if (ruling == RULING_EXCUSED && element->gap.special && element->gap.error > tolerance)
        return RULING_WRONG;
    return ruling == RULING_WRONG && isinf(tolerance) ? RULING_UNJUDGED : ruling;
}

/* For an element that the rule alone does not pass. */
static void judge_by_leeway(const Comparator *self, Tally *tally, const Element *element) {
    const Yardstick *yardstick = &self->yardstick;
    const Gap gap = element->gap;
    Miss miss = miss_of(self, element);
    double tolerance =
        yardstick_tolerance(yardstick, element->run, element->at, gap.size, creall(miss.got) > creall(miss.want));
    double sure = isfinite(tolerance) ? tolerance : tally->sieve.ulps * sieve_ulp(&tally->sieve, gap.size);
    if (!gap.special && !yardstick->limits.exact && gap.error <= sure &&
        !has_wrong_sign(&yardstick->criteria, element)) {
        note_error(tally, gap);
        if (!yardstick->criteria.has_reference && gap.error >= gap.size / 2)
            misses_add(&tally->lost, &self->got, &miss);
        return;
    }
    Ruling ruling = ruling_on(element, tolerance);
    tally->excused += ruling == RULING_EXCUSED;
    tally->unjudged += ruling == RULING_UNJUDGED;
    if (ruling != RULING_WRONG)
        return;
    note_error(tally, gap);
    miss.excess = gap.special ? INFINITY : 1 + gap.error / (tolerance > 0 ? tolerance : 1);
    misses_add(&tally->misses, &self->got, &miss);
    specimens_offer(&tally->specimens, &(Specimen){miss.index, creal(element->got), creal(element->want), tolerance});
}

static void judge_element(const Comparator *self, Tally *tally, Element element) {
    Gap *gap = &element.gap;
    *gap = measure(element.got, element.want);
    if (self->needs_long_double && !gap->special) {
        Miss miss = miss_of(self, &element);
        gap->error = (double)cabsl(miss.got - miss.want);
    }
    if (gap->error == 0 && !gap->special && !(tally->sieve.signed_zeros && gap->zero_sign))
        return;
    if (!gap->special && !self->yardstick.limits.exact && gap->error <= sieve_allows(&tally->sieve, gap->size))
        note_error(tally, *gap);
    else
        judge_by_leeway(self, tally, &element);
}

static void judge_block(const Comparator *self, Tally *tally, const void *got, const GoldenRun *run, int64_t start) {
    int count = (int)MIN(BLOCK, run->count - start);
    DType want_dtype = self->yardstick.criteria.want;
    const void *from = (const char *)got + start * dtype_size(self->got.dtype),
               *want = (const char *)run->values + start * dtype_size(want_dtype);
    cache_prefetch(from, BYTES_AHEAD, (int64_t)count * dtype_size(self->got.dtype));
    if (self->got.dtype == want_dtype && memcmp(from, want, (size_t)count * (size_t)dtype_size(want_dtype)) == 0)
        return;
    _Alignas(CACHE_LINE) double a[2 * BLOCK], g[2 * BLOCK], rounded[2 * BLOCK];
    if (self->round_want)
        convert(self->round_want, rounded, want, count);
    convert(self->widen_got, a, from, count);
    convert(self->widen_want, g, self->round_want ? rounded : want, count);
    if (self->is_complex || self->needs_long_double) {
        for (int i = 0; i < count; i++)
            judge_element(self, tally,
                          (Element){run, got, start + i, self->is_complex ? ((double complex *)a)[i] : a[i],
                                    .want = self->is_complex ? ((double complex *)g)[i] : g[i]});
        return;
    }
    bool is_flat = !self->yardstick.limits.scaled || !run->above;
    Sifted block = {a, g, is_flat ? self->flat_leeways : run->above + start,
                    is_flat ? self->flat_leeways : run->below + start, count};
    _Alignas(CACHE_LINE) int64_t caught[BLOCK];
    bool caught_any = self->kernels->sift(&tally->sieve, &block, caught);
    if (tally->sieve.floor > 0)
        tally->relative_sum += self->kernels->relative_sum(&tally->sieve, &block, caught);
    for (int i = 0; caught_any && i < count; i++)
        if (caught[i])
            judge_element(self, tally, (Element){run, got, start + i, a[i], .want = g[i]});
}

bool comparator_feed(Comparator *comparator, int worker, const void *got, const GoldenRun *want) {
    Tally *tally = &comparator->tallies[worker];
    for (int64_t start = 0; start < want->count; start += BLOCK)
        judge_block(comparator, tally, got, want, start);
    return tally->misses.count + tally->unjudged == 0;
}

static void add_tally(Tally *sum, int rank, const Tally *more) {
    sum->sieve.max_abs = MAX(sum->sieve.max_abs, more->sieve.max_abs);
    sum->sieve.max_rel = MAX(sum->sieve.max_rel, more->sieve.max_rel);
    sum->sieve.max_ulp = MAX(sum->sieve.max_ulp, more->sieve.max_ulp);
    sum->nan_disagreements += more->nan_disagreements;
    sum->special_disagreements += more->special_disagreements;
    sum->excused += more->excused;
    sum->unjudged += more->unjudged;
    sum->relative_sum += more->relative_sum;
    misses_merge(&sum->misses, rank, &more->misses);
    misses_merge(&sum->lost, rank, &more->lost);
    specimens_merge(&sum->specimens, &more->specimens);
}

static Mismatch describe_miss(const Comparator *self, const Miss *miss) {
    Mismatch mismatch = {.got = dtype_value_text(self->arena,
                                                 creall(miss->got) > 1 ? stored_as(self->got.dtype) : self->got.dtype,
                                                 miss->got),
                         .want = dtype_value_text(self->arena, self->yardstick.criteria.want, miss->want)};
    tensor_position(&self->got, miss->index, mismatch.index);
    return mismatch;
}

static const char *find_verdict(const Comparator *self, const Comparison *result) {
    const Limits *limits = &self->yardstick.limits;
    double mean = self->sum.relative_sum / (double)MAX(result->count, 1);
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

Comparison *comparator_finish(Comparator *comparator) {
    const Tensor *got = &comparator->got;
    Tally *sum = &comparator->sum;
    for (int worker = 0; worker < comparator->yardstick.criteria.threads; worker++)
        add_tally(sum, got->rank, &comparator->tallies[worker]);
    Misses misses = sum->misses;
    bool too_many_lost = sum->lost.count > tensor_count(got) / ELEMENTS_PER_LOST_ONE;
    if (too_many_lost)
        misses_merge(&misses, got->rank, &sum->lost);
    Comparison result = {.rule = comparator->yardstick.limits.name,
                         .rank = got->rank,
                         .count = tensor_count(got),
                         .mismatches = misses.count,
                         .nan_disagreements = sum->nan_disagreements,
                         .special_disagreements = sum->special_disagreements,
                         .excused = sum->excused,
                         .unjudged = sum->unjudged + (too_many_lost ? 0 : sum->lost.count),
                         .max_abs = sum->sieve.max_abs,
                         .max_rel = sum->sieve.max_rel,
                         .max_ulp = sum->sieve.max_ulp};
    if (misses.count) {
        result.first = describe_miss(comparator, &misses.first);
        result.worst = describe_miss(comparator, &misses.worst);
        result.where = misses_where(comparator->arena, &misses, got);
    }
    result.verdict = find_verdict(comparator, &result);
    result.passed = !result.verdict;
    return arena_copy(comparator->arena, &result, sizeof result);
}

const char *comparator_diagnose(const Comparator *comparator, WantedAt *wanted_at, const void *context) {
    const GArray *kept = comparator->sum.specimens.kept;
    if (comparator->is_complex || !kept || kept->len == 0)
        return NULL;
    return diagnose(&(Evidence){comparator->arena, &comparator->got, &comparator->sum.misses,
                                (const Specimen *)kept->data, (int)kept->len, wanted_at, context});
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
