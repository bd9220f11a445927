/* Copies a strided window on a plan's first input to its output. Every layout operator but Shape is such a copy. */
#pragma once

#include "kernels/map/map.h"
#include "ops/plan.h"

/* Its elements in row-major order are the output's, whatever the output's own shape. */
typedef struct {
    int rank;
    int64_t extents[MAP_MAX_RANK];
    int64_t strides[MAP_MAX_RANK]; /* in the input's elements */
    int64_t offset;                /* of its first element from the input's */
} Window;

void window_add_axis(Window *window, int64_t extent, int64_t stride);

/* All of a tensor. */
Window window_of(const Tensor *tensor);

/* How many elements it shows, counting once those that a stride of 0 repeats. */
int64_t window_elements_read(Window window);

/* A Solution's `prepare` calls one of these, and its `execute` is the function below it. */
void window_copy_prepare(Plan *plan, Window window);
bool window_copy_execute(const Plan *plan, GError **error);

void window_reference_prepare(Plan *plan, Window window);
bool window_reference_execute(const Plan *plan, GError **error);
