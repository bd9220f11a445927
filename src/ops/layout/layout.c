/* Reshape, BroadcastTo, Transpose, Tile, Slice and StridedSlice: each is a window on x, copied to y. */
#include "ops/layout/shapes.h"
#include "ops/layout/strided_slice.h"
#include "ops/layout/window.h"
#include "ops/old/map_solutions.h"
#include "ops/op.h"

typedef struct {
    Window (*window)(const Plan *plan); /* called only for an output that has elements */
} Layout;

/* Item `index` of the list in the first value-dependent input. */
static int64_t list_item(const Plan *plan, int index) {
    return plan->problem->inputs[1].values->items[index].constant;
}

static Window reshape_window(const Plan *plan) {
    return window_of(&plan->inputs[0]);
}

static Window broadcast_to_window(const Plan *plan) {
    Tensor view = broadcast_view(&plan->inputs[0], &plan->outputs[0]);
    return window_of(&view);
}

static Window transpose_window(const Plan *plan) {
    const Tensor *x = &plan->inputs[0];
    Window window = {0};
    for (int i = 0; i < x->rank; i++) {
        int64_t axis = (list_item(plan, i) + x->rank) % x->rank;
        window_add_axis(&window, x->shape[axis], x->strides[axis]);
    }
    return window;
}

/* Each axis of y is two: the repeats, and x's own axis within them. */
static Window tile_window(const Plan *plan) {
    const Tensor *x = &plan->inputs[0], *y = &plan->outputs[0];
    Window window = {0};
    for (int axis = 0; axis < y->rank; axis++) {
        int own = axis - (y->rank - x->rank);
        window_add_axis(&window, y->shape[axis] / (own >= 0 ? x->shape[own] : 1), 0);
        if (own >= 0)
            window_add_axis(&window, x->shape[own], x->strides[own]);
    }
    return window;
}

static Window slice_window(const Plan *plan) {
    const Tensor *x = &plan->inputs[0];
    Window window = {0};
    for (int axis = 0; axis < x->rank; axis++) {
        window_add_axis(&window, plan->outputs[0].shape[axis], x->strides[axis]);
        window.offset += list_item(plan, axis) * x->strides[axis];
    }
    return window;
}

/* A view with symbolic extents counts, since it is contiguous for few bindings or none. */
static bool is_strided(const Operand *input) {
    Tensor view = {.dtype = input->dtype, .rank = input->shape.rank};
    if (!input->strides)
        return false;
    for (int axis = 0; axis < view.rank; axis++)
        view.strides[axis] = input->strides[axis];
    return !shape_to_extents(&input->shape, view.shape) || !tensor_is_row_major(&view);
}

static void reshape_hazards(const Problem *problem, G_GNUC_UNUSED const Plan *executed, Hazards *hazards) {
    if (is_strided(&problem->inputs[0]))
        hazard_add(hazards, "api-refuses-view", "the vendor's Reshape refuses an x that is not contiguous");
    if (problem->outputs[0].shape.rank == 0)
        hazard_add(hazards, "api-refuses-rank", "the vendor's Reshape refuses an empty target shape");
}

static void transpose_hazards(const Problem *problem, G_GNUC_UNUSED const Plan *executed, Hazards *hazards) {
    if (is_strided(&problem->inputs[0]))
        hazard_add(hazards, "api-refuses-view",
                   "the vendor's Transpose, given perm as an array, refuses an x that is not contiguous");
}

static void tile_hazards(const Problem *problem, G_GNUC_UNUSED const Plan *executed, Hazards *hazards) {
    int rank = problem->inputs[0].shape.rank, count = problem->inputs[1].values->count;
    if (count < rank)
        hazard_add(hazards, "api-refuses-rank", "the vendor's Tile refuses fewer multiples (%d) than dimensions (%d)",
                   count, rank);
}

static Window plan_window(const Plan *plan) {
    const Layout *layout = plan->problem->op->details;
    return tensor_count(&plan->outputs[0]) == 0 ? (Window){.rank = 1} : layout->window(plan);
}

static int64_t elements_read(const Plan *plan) {
    return window_elements_read(plan_window(plan));
}

static bool prepare_copy(Plan *plan, G_GNUC_UNUSED GError **error) {
    window_copy_prepare(plan, plan_window(plan));
    return true;
}

static bool prepare_reference(Plan *plan, G_GNUC_UNUSED GError **error) {
    window_reference_prepare(plan, plan_window(plan));
    return true;
}

static const Solution copy = {.name = "copy",
                              .summary = "one strided copy, with tiled transposes",
                              .reads_views = true,
                              .prepare = prepare_copy,
                              .execute = window_copy_execute};

static const Solution reference = {.name = "reference",
                                   .summary = "one element at a time",
                                   .reads_views = true,
                                   .prepare = prepare_reference,
                                   .execute = window_reference_execute};

static const AttrDef reshape_attrs[] = {
    {.name = "axis",
     .kind = ATTR_INTEGER,
     .offset = offsetof(ReshapeAttrs, axis),
     .fallback = "0",
     .summary = "the first axis of x that shape replaces; -1 is after the last"},
    {.name = "num_axes",
     .kind = ATTR_INTEGER,
     .offset = offsetof(ReshapeAttrs, num_axes),
     .fallback = "-1",
     .summary = "how many axes it replaces; -1 for all the rest"},
    {0},
};

static const AttrDef strided_slice_attrs[] = {
    {.name = "begin_mask",
     .kind = ATTR_INTEGER,
     .offset = offsetof(StridedSliceAttrs, begin_mask),
     .fallback = "0",
     .summary = "bits of ranges that start at the edge, whatever begin holds"},
    {.name = "end_mask",
     .kind = ATTR_INTEGER,
     .offset = offsetof(StridedSliceAttrs, end_mask),
     .fallback = "0",
     .summary = "bits of ranges that run to the edge, whatever end holds"},
    {.name = "ellipsis_mask",
     .kind = ATTR_INTEGER,
     .offset = offsetof(StridedSliceAttrs, ellipsis_mask),
     .fallback = "0",
     .summary = "bits of the item that stands for all axes not named"},
    {.name = "new_axis_mask",
     .kind = ATTR_INTEGER,
     .offset = offsetof(StridedSliceAttrs, new_axis_mask),
     .fallback = "0",
     .summary = "bits of items that insert an axis of size 1"},
    {.name = "shrink_axis_mask",
     .kind = ATTR_INTEGER,
     .offset = offsetof(StridedSliceAttrs, shrink_axis_mask),
     .fallback = "0",
     .summary = "bits of items that take the element at begin and drop the axis"},
    {0},
};

/* clang-format off */
#define LIST_INPUT(input) {.name = (input), .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}
#define COPIES_X(...) \
    .inputs = {{.name = "x", .dtypes = DTYPES_ALL}, __VA_ARGS__}, .outputs = {{.name = "y", .dtypes = DTYPES_ALL}}, \
    .solutions = {&copy, &reference}, .elements_read = elements_read, .exact = true
/* clang-format on */

static const OpDef operators[] = {
    {.name = "Reshape",
     .summary = "the same elements in another shape",
     COPIES_X(LIST_INPUT("shape")),
     .attrs = reshape_attrs,
     .attrs_size = sizeof(ReshapeAttrs),
     .details = &(const Layout){reshape_window},
     .infer = reshape_infer,
     .hazards = reshape_hazards},
    {.name = "BroadcastTo",
     .summary = "repeats axes of size 1 to reach a shape",
     COPIES_X(LIST_INPUT("shape")),
     .details = &(const Layout){broadcast_to_window},
     .infer = broadcast_to_infer},
    {.name = "Transpose",
     .summary = "axis i of y is axis perm[i] of x",
     COPIES_X(LIST_INPUT("perm")),
     .details = &(const Layout){transpose_window},
     .infer = transpose_infer,
     .hazards = transpose_hazards},
    {.name = "Tile",
     .summary = "repeats whole axes",
     COPIES_X(LIST_INPUT("multiples")),
     .details = &(const Layout){tile_window},
     .infer = tile_infer,
     .hazards = tile_hazards},
    {.name = "Slice",
     .summary = "size elements from an offset, on each axis",
     COPIES_X(LIST_INPUT("offsets"), LIST_INPUT("size")),
     .details = &(const Layout){slice_window},
     .infer = slice_infer},
    {.name = "StridedSlice",
     .summary = "x[begin:end:strides], with masks for open ends, an ellipsis, new axes and single indices",
     COPIES_X(LIST_INPUT("begin"), LIST_INPUT("end"), LIST_INPUT("strides")),
     .attrs = strided_slice_attrs,
     .attrs_size = sizeof(StridedSliceAttrs),
     .details = &(const Layout){strided_slice_window},
     .infer = strided_slice_infer},
};
REGISTER_OPERATORS(operators);
