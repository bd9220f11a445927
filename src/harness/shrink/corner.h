/* A job's case with smaller extents, on the leading corner of the data that it holds. */
#pragma once

#include "harness/shrink/tries.h"

typedef struct {
    Tensor tensor;       /* its dtype and extents */
    const Node *numbers; /* of a short list that decides shapes, which is given inline and has no corner; else NULL */
} CornerInput;

typedef struct {
    CornerInput *inputs; /* parallel to the problem's */
    const Node *attrs;
} Corner;

Corner corner_whole(Tries *tries, Job *source);

/* Whether the operator takes these extents, which may be larger than the source's. */
bool corner_is_taken(Tries *tries, Job *source, Corner corner);

Outcome corner_try(Tries *tries, Job *source, Corner corner);
