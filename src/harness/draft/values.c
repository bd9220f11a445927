#include "harness/draft/values.h"

#include "harness/draft/probe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RUNGS = 10, MOST_TUNED = 16, LARGEST_INDEX = 127 };

typedef struct {
    const char *data;
    bool has_zero; /* or values near it, or below */
} Rung;

/* Data for a family of dtypes, the most searching first. */
typedef struct {
    DTypeSet dtypes;
    Rung rungs[MOST_RUNGS + 1];
    int safest;
    const char *zeros; /* shows up a pole or a branch cut, which random values would miss */
    const char *ties;
} Ladder;

/* For "all" and "any". */
static const char mostly_ones[] = "fill: choice, values: [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]";
static const char mostly_zeros[] = "fill: choice, values: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]";

static const Ladder ladders[] = {
    {DTYPES_INEXACT | DTYPES(COMPLEX32) | (DTYPES_FLOAT8 & ~DTYPES(FLOAT8_E8M0)),
     {{"range: [-4, 4]", true},
      {"range: [-1, 1]", true},
      {"range: [0.25, 4]", false},
      {"range: [0.1, 0.9]", false},
      {"range: [-0.1, 0.1]", true},
      {"range: [1.5, 4]", false},
      {"range: [0.9, 1.1]", false},
      {"fill: choice, values: [-1, 0, 0.5, 2]", true},
      {mostly_ones, true},
      {mostly_zeros, true}},
     3,
     "fill: choice, values: [-0.75, 0, 0.25, 0.5]",
     "fill: choice, values: [0, -0.0, 0.5, 1, -1, 0.001, 100, -100]"},
    {DTYPES_SIGNED,
     {{"range: [-100, 100]", true},
      {"range: [0, 100]", true},
      {"range: [1, 100]", false},
      {"range: [0, 3]", true},
      {"range: [1, 3]", false},
      {"fill: choice, values: [-1, 1, 3]", false},
      {mostly_ones, true},
      {mostly_zeros, true}},
     4,
     NULL,
     NULL},
    {DTYPES_UNSIGNED,
     {{"range: [0, 100]", true},
      {"range: [1, 100]", false},
      {"range: [0, 3]", true},
      {"range: [1, 3]", false},
      {"fill: choice, values: [1, 3]", false},
      {mostly_ones, true},
      {mostly_zeros, true}},
     3,
     NULL,
     NULL},
    {DTYPES(FLOAT8_E8M0), {{"range: [0.0625, 16]", false}, {"range: [0.5, 2]", false}}, 1, NULL, NULL},
    {DTYPES_FLOAT4, {{"fill: uniform", true}, {"range: [-1, 1]", true}, {"range: [0.5, 1.5]", false}}, 2, NULL, NULL},
    {DTYPES(INT4), {{"range: [-8, 7]", true}, {"range: [0, 7]", true}, {"range: [1, 7]", false}}, 2, NULL, NULL},
    {DTYPES(UINT1), {{"range: [0, 1]", false}, {mostly_ones, false}, {mostly_zeros, false}}, 0, NULL, NULL},
    {DTYPES(BOOL), {{"", false}, {mostly_ones, false}, {mostly_zeros, false}}, 0, NULL, NULL},
};

static const Ladder *ladder_of(DType dtype) {
    const Ladder *ladder = ladders;
    while (ladder < ladders + G_N_ELEMENTS(ladders) - 1 && !dtype_in(dtype, ladder->dtypes))
        ladder++;
    return ladder;
}

DTypeSet values_family(DType dtype) {
    return ladder_of(dtype)->dtypes;
}

static const Ladder *input_ladder(const FormInput *input, DType swept) {
    return ladder_of(input->swept ? swept : input->dtype);
}

static bool keeps_given_data(const Form *form, const FormInput *input, DType swept) {
    return input->given_data && (!input->swept || dtype_in(swept, values_family(form->example.dtype)));
}

static bool is_open(const Form *form, const FormInput *input, DType swept) {
    return form_is_generated(input) && !input->indexes && !keeps_given_data(form, input, swept);
}

/* 0 for data that tests the operator well. */
static double flaw(const Form *form, const Point *point) {
    Probe probe = probe_data(form, point);
    return probe.refusal ? 100
                         : (probe.weak ? 4 : 0) + (probe.not_finite > 0) + probe.not_finite +
                               (probe.unjudged > 0.01 ? probe.unjudged : 0);
}

static bool is_mask(const FormInput *input) {
    return strstr(input->name, "mask") && dtype_in(input->dtype, DTYPES_INTEGER) && !input->swept;
}

static bool index_fits(Form *form, FormInput *input, const Point *point, const char *index) {
    input->data = arena_printf(form->arena, "range: [%s, %s]", index, index);
    return !probe_data(form, point).refusal;
}

/* An extent bounds the indices if its last place is a valid one, even when it is far longer than any other. */
static const char *bounding_extent(Form *form, FormInput *input, const Point *point) {
    int64_t longest = 1;
    for (int i = 0; i < form->symbol_count; i++)
        longest = MAX(longest, point->sizes[i]);
    for (const FormInput *other = form->inputs; other < form->inputs + form->input_count; other++)
        for (int axis = 0; axis < other->rank; axis++) {
            Extent extent = other->extents[axis];
            if (extent.symbol == FIXED)
                continue;
            Point stretched = *point;
            stretched.sizes[extent.symbol] = 3 * longest + 1;
            const char *last = form_extent_text(form, extent, -1);
            Probe size = probe_shapes(form, &stretched);
            if (!size.refusal && probe_is_quick(&size) && index_fits(form, input, &stretched, last))
                return last;
        }
    return NULL;
}

static void choose_indices(Form *form, FormInput *input, const Point *point) {
    const char *last = index_fits(form, input, point, "1000000") ? NULL : bounding_extent(form, input, point);
    int fits = 0;
    for (int bit = (LARGEST_INDEX + 1) / 2; !last && bit; bit /= 2)
        fits += index_fits(form, input, point, arena_printf(form->arena, "%d", fits + bit)) ? bit : 0;
    input->data = last ? arena_printf(form->arena, "range: [0, %s]", last)
                       : arena_printf(form->arena, "range: [0, %d]", is_mask(input) ? MIN(fits, 1) : fits);
}

static void set_all(Form *form, DType dtype, const Ladder *ladder, const char *data) {
    for (FormInput *input = form->inputs; input < form->inputs + form->input_count; input++)
        if (is_open(form, input, dtype) && input_ladder(input, dtype) == ladder && !is_mask(input))
            input->data = data;
}

/* Some operators need all their inputs changed at once: two random floats are never equal. */
static double tune_together(Form *form, const Point *point) {
    const Ladder *ladder = ladder_of(point->dtype);
    const char *best = ladder->rungs[ladder->safest].data;
    double least = flaw(form, point);
    for (const Rung *rung = ladder->rungs; rung->data && least > 0; rung++) {
        set_all(form, point->dtype, ladder, rung->data);
        double found = flaw(form, point);
        best = found < least ? rung->data : best;
        least = MIN(least, found);
    }
    set_all(form, point->dtype, ladder, best);
    return least;
}

static bool bears_zero(Form *form, FormInput *input, const Point *point, const char *zeros) {
    Probe before = probe_data(form, point);
    const char *kept = input->data;
    input->data = zeros;
    Probe after = probe_data(form, point);
    input->data = kept;
    return before.refusal || (!after.refusal && after.not_finite <= before.not_finite);
}

/* Takes the first rung that is no worse than any other. */
static double tune_input(Form *form, FormInput *input, const Point *point, double least) {
    const Ladder *ladder = input_ladder(input, point->dtype);
    bool inexact = ladder->zeros != NULL, settled = false;
    bool zero =
        ladder->dtypes == DTYPES(BOOL) || bears_zero(form, input, point, inexact ? ladder->zeros : "range: [0, 1]");
    const char *best = input->data;
    /* Long sums of products need small factors. */
    for (const Rung *rung = ladder->rungs + (inexact && form->multiplies_matrices); rung->data; rung++) {
        if (rung->has_zero && !zero)
            continue;
        input->data = rung->data;
        double found = flaw(form, point);
        if (found < least || (found == least && !settled)) {
            best = rung->data;
            least = found;
            settled = true;
        }
        if (settled && least == 0)
            break;
    }
    input->data = best;
    return least;
}

void values_choose(Form *form, DType dtype) {
    Point point = form->plain;
    point.dtype = dtype;
    FormInput *end = form->inputs + form->input_count;
    for (FormInput *input = form->inputs; input < end; input++) {
        const Ladder *ladder = input_ladder(input, dtype);
        if (form_is_generated(input))
            input->data = input->indexes                         ? "fill: zeros"
                          : keeps_given_data(form, input, dtype) ? input->given_data
                          : is_mask(input)                       ? "range: [0, 1]"
                                                                 : ladder->rungs[ladder->safest].data;
    }
    for (FormInput *input = form->inputs; input < end; input++)
        if (form_is_generated(input) && input->indexes)
            choose_indices(form, input, &point);
    double least = tune_together(form, &point);
    for (FormInput *input = form->inputs; input < MIN(end, form->inputs + MOST_TUNED); input++)
        if (is_open(form, input, dtype) && !is_mask(input))
            least = tune_input(form, input, &point, least);
}

static bool may_take_edges(const FormInput *input) {
    return form_is_generated(input) && input->swept && !input->indexes && !input->structured;
}

bool values_use_edges(Form *form, DType dtype, int most) {
    int changed = 0;
    for (FormInput *input = form->inputs; input < form->inputs + form->input_count && changed < most; input++)
        if (may_take_edges(input) && dtype != DTYPE_BOOL) {
            const char *range = strstr(input->data, "range:");
            input->data = range ? arena_printf(form->arena, "fill: edges, %s", range) : "fill: edges";
            changed++;
        }
    return changed;
}

bool values_use_ties(Form *form, DType dtype, int most) {
    const char *ties = ladder_of(dtype)->ties;
    int changed = 0;
    for (FormInput *input = form->inputs; input < form->inputs + form->input_count && changed < most; input++)
        if (may_take_edges(input) && ties && !strstr(input->data, "range: [0") && !strstr(input->data, "range: [1")) {
            input->data = ties;
            changed++;
        }
    return changed;
}

/* NULL if the data has no such part, or is all of one sign already. */
static const char *one_side_of(Arena *arena, const char *data, DType dtype, bool negative) {
    if (strstr(data, "fill: choice") || dtype_in(dtype, DTYPES_FLOAT4))
        return NULL;
    const char *range = strchr(strchr(data, '[') ? data : ladder_of(dtype)->rungs[0].data, '[');
    g_auto(GStrv) ends = g_strsplit_set(range + 1, ",]", -1);
    double low = g_ascii_strtod(ends[0], NULL), high = g_ascii_strtod(ends[1], NULL);
    double far = negative ? low : high;
    if (low > 0 || high < 0 || far == 0)
        return NULL;
    const char *near = dtype_in(dtype, DTYPES_INTEGER) ? arena_printf(arena, "%.0f", copysign(ceil(fabs(far) / 4), far))
                                                       : arena_printf(arena, "%g", far / 4);
    return arena_printf(arena, "range: [%s, %s]", negative ? ends[0] : near, negative ? near : g_strchug(ends[1]));
}

static bool use_one_sign(Form *form, DType dtype, int most, bool negative) {
    int changed = 0;
    for (FormInput *input = form->inputs; input < form->inputs + form->input_count && changed < most; input++) {
        const char *side = may_take_edges(input) ? one_side_of(form->arena, input->data, dtype, negative) : NULL;
        input->data = side ? side : input->data;
        changed += side != NULL;
    }
    return changed;
}

bool values_use_negative(Form *form, DType dtype, int most) {
    return use_one_sign(form, dtype, most, true);
}

bool values_use_positive(Form *form, DType dtype, int most) {
    return use_one_sign(form, dtype, most, false);
}
