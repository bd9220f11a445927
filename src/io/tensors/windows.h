/* The geometry of moving a box of logical elements to or from where an arrangement stores them. */
#pragma once

#include "core/layout.h"
#include "platform/isa.h"

/* Two tensors of one shape. `stored` has no data: it begins `offset` elements into the stored ones. */
typedef struct {
    Tensor stored;
    int64_t offset;
    Tensor logical;
} Window;

enum { MOST_WINDOWS = 3 };

/* `box` holds the elements from `origin` on, and is not empty. Returns how many windows cover it. */
int windows_of_box(const Arrangement *arrangement, const int64_t *origin, const Tensor *box,
                   Window windows[MOST_WINDOWS]);

/* The axis whose halving leaves the longest stretches of neighbours on both sides, above all in the file. */
int axis_to_halve(const Window *window);

/* A strided tensor as stretches of equal length, which may have gaps. */
typedef struct {
    int64_t span;   /* of each, in elements */
    Tensor starts;  /* tensor_offset() gives where each begins */
    Tensor compact; /* the tensor, once the stretches lie end to end */
} Runs;

/* A stretch goes on over gaps of up to `gap` elements. No stride is negative. */
Runs runs_of(const Tensor *strided, int64_t gap);

/* Keeps every bit, of any dtype, on the calling thread. */
void move_elements(const Tensor *to, const Tensor *from, Isa isa);
