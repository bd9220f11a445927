#include "ops/layout/window.h"

#include <string.h>

void window_add_axis(Window *window, int64_t extent, int64_t stride) {
    window->extents[window->rank] = extent;
    window->strides[window->rank++] = stride;
}

Window window_of(const Tensor *tensor) {
    Window window = {0};
    for (int axis = 0; axis < tensor->rank; axis++)
        window_add_axis(&window, tensor->shape[axis], tensor->strides[axis]);
    return window;
}

int64_t window_elements_read(Window window) {
    int64_t count = 1;
    for (int axis = 0; axis < window.rank; axis++)
        count *= window.strides[axis] ? window.extents[axis] : MIN(window.extents[axis], 1);
    return count;
}

typedef struct {
    const Map *map;
    int64_t offset_bytes;
    size_t scratch_offset;
} CopyState;

void window_copy_prepare(Plan *plan, Window window) {
    MapOperand *input = ARENA_NEW(plan->arena, MapOperand, 1);
    input->dtype = plan->inputs[0].dtype;
    MapLayout layout = {.rank = window.rank, .output.dtype = plan->outputs[0].dtype, .inputs = input, .input_count = 1};
    int64_t inner_count = 1;
    for (int axis = window.rank - 1; axis >= 0; axis--) {
        layout.extents[axis] = window.extents[axis];
        layout.output.strides[axis] = inner_count;
        input->strides[axis] = window.strides[axis];
        inner_count *= window.extents[axis];
    }
    Formula *formula = formula_new(plan->arena, input->dtype);
    formula->result = formula_input(formula, 0);
    CopyState *state = ARENA_NEW(plan->arena, CopyState, 1);
    state->map = map_new(formula, &layout, plan->isa, plan->threads);
    state->offset_bytes = window.offset * dtype_size(input->dtype);
    state->scratch_offset = plan_reserve(plan, map_scratch_bytes(state->map));
    plan->state = state;
}

bool window_copy_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const CopyState *state = plan->state;
    if (tensor_count(&plan->outputs[0]) == 0)
        return true;
    const void *first = (const char *)plan->inputs[0].data + state->offset_bytes;
    void *scratch = plan->workspace ? plan_workspace(plan, state->scratch_offset) : NULL;
    map_run(state->map, plan->outputs[0].data, &first, scratch);
    return true;
}

void window_reference_prepare(Plan *plan, Window window) {
    plan->state = arena_copy(plan->arena, &window, sizeof window);
}

static int64_t element_offset(const Window *window, int64_t index) {
    int64_t offset = window->offset;
    for (int axis = window->rank - 1; axis >= 0; axis--) {
        offset += index % window->extents[axis] * window->strides[axis];
        index /= window->extents[axis];
    }
    return offset;
}

bool window_reference_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const Tensor *x = &plan->inputs[0], *y = &plan->outputs[0];
    int64_t count = tensor_count(y), size = dtype_size(x->dtype);
    for (int64_t index = 0; index < count; index++) {
        int64_t offset = element_offset(plan->state, index);
        if (x->dtype == y->dtype) /* long double would not keep the bits of a NaN */
            memcpy((char *)y->data + index * size, (const char *)x->data + offset * size, (size_t)size);
        else
            tensor_set(y, index, dtype_load(x->dtype, x->data, offset));
    }
    return true;
}
