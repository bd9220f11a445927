/* How an axis is read at a position that need not be whole. Element i lies at position i. */
#pragma once

enum { SAMPLE_MAX_AXES = 4, SAMPLE_MAX_COORDINATES = 3 * SAMPLE_MAX_AXES };

typedef enum {
    READ_INDEX,   /* the element at a position that is whole and exact */
    READ_NEAREST, /* the nearest element, with halves to even */
    READ_LINEAR,  /* the two neighbours, blended; one whose weight is 0 is multiplied all the same */

    /* The mean of linear readings at the centres of a stretch's equal parts. It takes three coordinates: the stretch's
     * start, its width and the number of parts. A centre that is over one element outside the axis counts as 0. */
    READ_MEAN,
    READ_COUNT
} Read;

/* What lies outside. */
typedef enum {
    EDGE_ZEROS,          /* nothing: a neighbour there is skipped */
    EDGE_REPEAT,         /* a negative position is raised to 0, and a neighbour past the end is the last element */
    EDGE_CLAMP,          /* the position is moved to the nearer end, and NaN to the last */
    EDGE_MIRROR_CENTRES, /* it is first mirrored, about the first and the last element */
    EDGE_MIRROR_BORDERS, /* or about the points half an element beyond them */
    EDGE_COUNT
} Edge;

typedef struct {
    int axis;
    Read read;
    Edge edge;
} AxisReading;

typedef struct {
    int count;
    AxisReading axes[SAMPLE_MAX_AXES];
} Readings;

static inline int coordinates_of_read(Read read) {
    return read == READ_MEAN ? 3 : 1;
}
