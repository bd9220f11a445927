/* The sample engine's inner loops, which make the same weighted sums of every line of a table. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets are in elements, here and below. */
typedef struct {
    int64_t offset;
    union {
        float narrow;
        double wide;
    } weight; /* in the output's dtype */
} BlendTerm;

typedef struct {
    int64_t output; /* its offset */
    int64_t end;    /* of its terms, which start where the previous point's end */
} BlendPoint;

typedef struct {
    int64_t table, output;
} BlendLine;

typedef struct {
    void *output;
    const void *table;
    const BlendTerm *terms;
    const BlendPoint *points;
    const BlendLine *lines;
    int64_t point_count, line_count;
    int64_t run;    /* neighbouring elements of the table and the output that each offset stands for */
    bool continues; /* the output holds the sum of the first point's earlier terms */
    bool of_sizes;
} Blend;

/* Both are built for the table's dtype. */
typedef struct {
    void (*blend)(const Blend *blend);
} NarrowBlendKernels, WideBlendKernels;
