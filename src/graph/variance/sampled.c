#include "graph/variance/sampled.h"

#include "graph/kinds/sample.h"

#include <math.h>

typedef struct {
    const GraphNode *of[1 + SAMPLE_MAX_COORDINATES];
} Operands;

/* Some of the arguments, and the values that they may have at their lowest and their highest. */
typedef struct {
    int count, arguments[SAMPLE_MAX_AXES];
    const GraphNode *ends[SAMPLE_MAX_AXES][2];
} Doubts;

typedef struct {
    Rewrite *rewrite;
    const GraphNode *node, *value;
    Operands arguments;
    Doubts positions, parts;

    int blended_axes;
    const GraphNode *terms;  /* how many the sum has */
    const GraphNode *jitter; /* the variance that the positions within a mean do not share */
} Sample;

static const GraphNode *read_with(const Sample *sample, Operands arguments, bool of_sizes) {
    SampleDetails details = *sample_details(sample->node);
    details.of_sizes = of_sizes;
    return graph_sample(sample->rewrite->graph, arguments.of, sample->node->argument_count, &details);
}

static const Estimated *argument_of(const Sample *sample, int argument) {
    return estimated(sample->rewrite, sample->node->arguments[argument]);
}

static void add_doubt(Sample *sample, Doubts *doubts, int argument, const GraphNode *below, const GraphNode *above) {
    const GraphNode *value = argument_of(sample, argument)->value;
    doubts->arguments[doubts->count] = argument;
    doubts->ends[doubts->count][0] = minus(sample->rewrite, value, below);
    doubts->ends[doubts->count++][1] = plus(sample->rewrite, value, above);
}

/* A kernel may have another formula for a position than the definition has, so one more rounding is allowed. */
static void note_reading(Sample *sample, Read read, int argument) {
    Rewrite *rewrite = sample->rewrite;
    const Estimated *position = argument_of(sample, argument);
    const GraphNode *size = position->value, *variance = position->variance;
    DType dtype = sample->node->arguments[argument]->dtype;
    if (read == READ_MEAN) {
        const Estimated *width = argument_of(sample, argument + 1), *parts = argument_of(sample, argument + 2);
        size = plus(rewrite, size_of(rewrite, size), size_of(rewrite, width->value));
        variance = plus(rewrite, variance, width->variance);
        sample->jitter = plus(rewrite, sample->jitter, rounding_variance(rewrite, size, dtype, 0));
        sample->terms = times(rewrite, sample->terms, parts->value);
        if (parts->variance)
            add_doubt(sample, &sample->parts, argument + 2, reach_of(rewrite, parts, false),
                      reach_of(rewrite, parts, true));
    }
    variance = plus(rewrite, variance, rounding_variance(rewrite, size, dtype, 0));
    if (read == READ_NEAREST) {
        /* As for any jump, the golden does not hang on float64's last bit. */
        sample->arguments.of[argument] = graph_round(rewrite->graph, position->value, dtype_traits(dtype)->arithmetic);
    } else {
        /* A weight that is 1 less the other has that one's rounding, which is as if the position had moved. */
        variance = plus(rewrite, variance, rounding_variance(rewrite, number(rewrite, 0.25), sample->node->dtype, 0));
        sample->terms = scaled(rewrite, 2, sample->terms);
        sample->blended_axes++;
    }
    const GraphNode *reach = reach_of(rewrite, &(Estimated){.variance = variance}, true);
    add_doubt(sample, &sample->positions, argument, reach, reach);
}

/* It is infinite where an infinity or a NaN comes or goes. */
static const GraphNode *gap_to(const Sample *sample, Operands arguments) {
    Rewrite *rewrite = sample->rewrite;
    const GraphNode *other = read_with(sample, arguments, false), *unbounded = number(rewrite, INFINITY);
    const GraphNode *gap = size_of(rewrite, minus(rewrite, other, sample->value));
    return where(rewrite, is_below(rewrite, gap, unbounded), gap,
                 where(rewrite, are_same(rewrite, other, sample->value), number(rewrite, 0), unbounded));
}

static const GraphNode *larger(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return x && y ? of_two(rewrite, PRIMITIVE_MAX, x, y) : x ? x : y;
}

static const GraphNode *reach_to_corners(const Sample *sample, const Doubts *doubts) {
    const GraphNode *reach = NULL;
    for (int corner = 0; doubts->count > 0 && corner < 1 << doubts->count; corner++) {
        Operands arguments = sample->arguments;
        for (int i = 0; i < doubts->count; i++)
            arguments.of[doubts->arguments[i]] = doubts->ends[i][corner >> i & 1];
        reach = larger(sample->rewrite, reach, gap_to(sample, arguments));
    }
    return reach;
}

/* With fewer readings, and as far wherever the slopes do not change. */
static const GraphNode *reach_by_slopes(const Sample *sample, const Doubts *doubts) {
    const GraphNode *reach = NULL;
    for (int i = 0; i < doubts->count; i++) {
        Operands arguments = sample->arguments;
        arguments.of[doubts->arguments[i]] = doubts->ends[i][1];
        reach = plus(sample->rewrite, reach, gap_to(sample, arguments));
    }
    return reach;
}

/* Along a single axis, as in a resize, whole positions are common, and there the slope changes. */
static const GraphNode *reach_of_coordinates(const Sample *sample) {
    Rewrite *rewrite = sample->rewrite;
    const Doubts *positions = &sample->positions;
    if (is_glance(rewrite))
        return NULL;
    const GraphNode *reach =
        positions->count == 1 ? reach_to_corners(sample, positions) : reach_by_slopes(sample, positions);
    if (!rewrite->careful)
        return reach;
    reach = plus(rewrite, larger(rewrite, reach, reach_to_corners(sample, positions)),
                 reach_to_corners(sample, &sample->parts));
    /* A jump is reached, and must leave room for the roundings where it lands. */
    return sample->blended_axes ? scaled(rewrite, 1.25, reach) : reach;
}

/* Neighbours may share their error, so their variances are blended by the weights, not by their squares. An unbounded
 * one stays so at a weight of 0. */
static const GraphNode *inherited_from_table(const Sample *sample) {
    Rewrite *rewrite = sample->rewrite;
    if (!argument_of(sample, 0)->variance)
        return NULL;
    Operands arguments = sample->arguments;
    const GraphNode *each = variance_in_full(rewrite, argument_of(sample, 0));
    arguments.of[0] = where(rewrite, is_nan(rewrite, each), number(rewrite, 0), each);
    const GraphNode *variance = read_with(sample, arguments, false);
    return where(rewrite, is_nan(rewrite, variance), number(rewrite, INFINITY), variance);
}

/* The weights and the products round to the dtype. The terms of a long sum may round alike. */
static const GraphNode *own_variance(const Sample *sample) {
    Rewrite *rewrite = sample->rewrite;
    DType dtype = sample->node->dtype;
    double roundoff = unit_roundoff(dtype_traits(dtype)->arithmetic);
    const GraphNode *size = read_with(sample, sample->arguments, true);
    const GraphNode *relative =
        plus(rewrite, scaled(rewrite, roundoff * roundoff / 9, size_of(rewrite, sample->terms)), sample->jitter);
    const GraphNode *variance =
        plus(rewrite, weighed(rewrite, size, relative),
             scaled(rewrite, 2 * sample->blended_axes - 1, rounding_variance(rewrite, size, dtype, 0)));
    if (!sample->jitter)
        return variance;
    const GraphNode *drift = finite_square(rewrite, scaled(rewrite, roundoff / (4 * DEVIATIONS), sample->terms));
    return plus(rewrite, variance, weighed(rewrite, sample->value, drift));
}

Estimated estimate_sample(Rewrite *rewrite, const GraphNode *node) {
    const Readings *readings = &sample_details(node)->readings;
    Sample sample = {rewrite, node, .terms = number(rewrite, 1)};
    for (int i = 0; i < node->argument_count; i++)
        sample.arguments.of[i] = argument_of(&sample, i)->value;
    for (int i = 0, argument = 1; i < readings->count; argument += coordinates_of_read(readings->axes[i++].read))
        if (readings->axes[i].read != READ_INDEX)
            note_reading(&sample, readings->axes[i].read, argument);
    sample.value = read_with(&sample, sample.arguments, false);
    /* The positions' errors outweigh the sum's. */
    if (rewrite->values == VALUES_BY_SUMS)
        return (Estimated){.value = sample.value};

    const GraphNode *reach = reach_of_coordinates(&sample), *inherited = inherited_from_table(&sample);
    Estimated result = {.value = sample.value};
    if (reach && !sample.blended_axes) {
        reach = plus(rewrite, reach, inherited ? reach_of(rewrite, &(Estimated){.variance = inherited}, true) : NULL);
        result = estimate_jump(rewrite, sample.value, reach, reach);
    } else {
        result.variance =
            plus(rewrite, inherited,
                 reach ? scaled(rewrite, 1. / (DEVIATIONS * DEVIATIONS), times(rewrite, reach, reach)) : NULL);
    }
    result.either_zero = true;
    if (!sample.blended_axes)
        return result;
    result.variance = plus(rewrite, plus(rewrite, result.variance, own_variance(&sample)),
                           rounding_variance(rewrite, sample.value, node->dtype, 0));
    /* A blend by the neighbours' difference, or by a weight that rounds to 0, makes NaN of an infinity. */
    if (rewrite->values == VALUES_SPOILT)
        result.value = where(rewrite, is_finite(rewrite, result.value), result.value, number(rewrite, NAN));
    return result;
}
