#include "graph/kinds/sample.h"

#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/sampled.h"
#include "kernels/sample/taps.h"

bool sample_blends(const GraphNode *sample) {
    const Readings *readings = &sample_details(sample)->readings;
    for (int i = 0; i < readings->count; i++)
        if (readings->axes[i].read == READ_LINEAR || readings->axes[i].read == READ_MEAN)
            return true;
    return false;
}

typedef struct {
    const NaiveArray *table;
    const SampleDetails *details;
    Tap *taps[SAMPLE_MAX_AXES];
    int64_t counts[SAMPLE_MAX_AXES];
} Point;

/* Reads the axes from this one on. With -0 a single term keeps its sign. */
static long double blended(const Point *point, int reading, int64_t offset) {
    if (reading == point->details->readings.count) {
        long double element = creall(naive_get(point->table, offset));
        return point->details->of_sizes ? fabsl(element) : element;
    }
    int64_t stride = point->table->strides[point->details->readings.axes[reading].axis];
    long double sum = point->counts[reading] ? -0.0L : 0;
    for (const Tap *tap = point->taps[reading]; tap < point->taps[reading] + point->counts[reading]; tap++)
        sum += tap->weight * blended(point, reading + 1, offset + tap->index * stride);
    return sum;
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    Point point = {.table = step->arguments[0], .details = sample_details(step->node)};
    const Readings *readings = &point.details->readings;
    NaiveArray lines = *point.table;
    for (int i = 0; i < readings->count; i++) {
        point.taps[i] = g_new(Tap, most_taps(readings->axes[i].read, lines.extents[readings->axes[i].axis]));
        lines.strides[readings->axes[i].axis] = 0;
    }
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        double coordinates[SAMPLE_MAX_COORDINATES] = {0}, *next = coordinates;
        for (int i = 1; i < step->node->argument_count; i++)
            coordinates[i - 1] = (double)creall(
                naive_get(step->arguments[i], naive_offset(step->arguments[i], at.position, lines.rank)));
        for (int i = 0; i < readings->count; next += coordinates_of_read(readings->axes[i++].read))
            point.counts[i] = taps_of(point.taps[i], readings->axes[i], lines.extents[readings->axes[i].axis], next);
        naive_set(step->result, at.index, blended(&point, 0, naive_offset(&lines, at.position, lines.rank)));
    }
    for (int i = 0; i < readings->count; i++)
        g_free(point.taps[i]);
    return true;
}

/* A multiplication and an addition a neighbour. A mean whose parts the data decides counts as one of a single part. */
static double operations(const GraphNode *node) {
    const Readings *readings = &sample_details(node)->readings;
    const GraphNode *const *next = node->arguments + 1;
    double count = sample_blends(node) ? 2 * (double)node_elements(node) : 0;
    for (int i = 0; i < readings->count; next += coordinates_of_read(readings->axes[i++].read)) {
        Read read = readings->axes[i].read;
        Scalar parts;
        count *= read == READ_LINEAR || read == READ_MEAN ? 2 : 1;
        count *= read == READ_MEAN && node_constant(next[2], &parts) ? (double)creall(parts) : 1;
    }
    return count;
}

static const Kind kind = {KIND_SAMPLE, naive, estimate_sample, operations, .computes = true};

const GraphNode *graph_sample(Graph *graph, const GraphNode *const *arguments, int count,
                              const SampleDetails *details) {
    if (!graph_accepts(graph, arguments, count))
        return NULL;
    const GraphNode *table = arguments[0];
    Draft draft = draft_like(&kind, table);
    int coordinates = 0;
    for (const AxisReading *reading = details->readings.axes;
         reading < details->readings.axes + details->readings.count; reading++) {
        if (!graph_check_axis(graph, table, reading->axis))
            return NULL;
        draft.dims[reading->axis] = dim_constant(1);
        coordinates += coordinates_of_read(reading->read);
    }
    if (!coordinates || count != 1 + coordinates)
        return graph_fail(graph, STATUS_INVALID, "a sample is given %d coordinates; it needs %d", count - 1,
                          MAX(coordinates, 1));
    for (int i = 0; i < count; i++)
        if (!graph_check_dtype(graph, "a sample", arguments[i], DTYPES_FLOAT) ||
            (i > 0 && !draft_broadcast(graph, &draft, arguments[i], 0)))
            return NULL;
    if (draft.rank != table->rank)
        return graph_fail(graph, STATUS_INVALID, "a sample's coordinates have more axes than its table, of shape %s",
                          node_shape_text(graph, table));
    /* The engine loops over the axes that it reads besides those of the result. */
    if (!graph_check_rank(graph, draft.rank + details->readings.count))
        return NULL;
    draft.arguments = arguments;
    draft.argument_count = count;
    draft.details = details;
    draft.details_size = sizeof *details;
    return graph_add(graph, &draft);
}
