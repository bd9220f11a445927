/* Reshape, BroadcastTo, Transpose, Tile, Slice and StridedSlice: each is a view of x, whose elements in row-major order
 * are y's. */
#include "ops/library/layout/shapes.h"
#include "ops/library/layout/strided_slice.h"
#include "ops/library/nodes.h"
#include "ops/op.h"
#include "ops/solutions.h"

typedef struct {
    ViewMap (*view)(const Problem *problem); /* called only for an output that has elements */
} ViewRecord;

/* The items of the first value-dependent input. */
static const Dim *list_items(const Problem *problem) {
    return problem->inputs[1].values->items;
}

static void add_walk(ViewMap *view, Dim extent, int axis) {
    view->axes[view->rank++] = (ViewAxis){extent, 1U << axis, dim_constant(1)};
}

static void add_repeat(ViewMap *view, Dim extent) {
    view->axes[view->rank++] = (ViewAxis){extent, 0, dim_constant(1)};
}

static ViewMap reshape_view(const Problem *problem) {
    const Shape *x = &problem->inputs[0].shape;
    ViewMap view = {0};
    for (int axis = 0; axis < x->rank; axis++)
        add_walk(&view, x->dims[axis], axis);
    return view;
}

static ViewMap broadcast_to_view(const Problem *problem) {
    const Shape *x = &problem->inputs[0].shape, *y = &problem->outputs[0].shape;
    ViewMap view = {0};
    for (int axis = 0; axis < y->rank; axis++) {
        int own = axis - (y->rank - x->rank);
        if (own >= 0 && dim_identical(x->dims[own], y->dims[axis]))
            add_walk(&view, y->dims[axis], own);
        else
            add_repeat(&view, y->dims[axis]);
    }
    return view;
}

static ViewMap transpose_view(const Problem *problem) {
    const Shape *y = &problem->outputs[0].shape;
    ViewMap view = {0};
    for (int axis = 0; axis < y->rank; axis++)
        add_walk(&view, y->dims[axis], (int)(list_items(problem)[axis].constant + y->rank) % y->rank);
    return view;
}

/* Each axis of y is two: the repeats, and x's own axis within them. */
static ViewMap tile_view(const Problem *problem) {
    const Shape *x = &problem->inputs[0].shape, *y = &problem->outputs[0].shape;
    ViewMap view = {0};
    for (int axis = 0; axis < y->rank; axis++) {
        int own = axis - (y->rank - x->rank), item = axis - (y->rank - problem->inputs[1].values->count);
        if (item >= 0)
            add_repeat(&view, list_items(problem)[item]);
        if (own >= 0)
            add_walk(&view, x->dims[own], own);
    }
    return view;
}

static ViewMap slice_view(const Problem *problem) {
    const Shape *y = &problem->outputs[0].shape;
    ViewMap view = {0};
    for (int axis = 0; axis < y->rank; axis++) {
        add_walk(&view, y->dims[axis], axis);
        view.starts[axis] = list_items(problem)[axis];
    }
    return view;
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

static bool build_view(Problem *problem, G_GNUC_UNUSED GError **error) {
    Graph *graph = problem_graph(problem);
    Operand *y = problem->outputs;
    if (dim_is(shape_count(&problem->dims, &y->shape), 0)) {
        y->node = node_spread_over(graph, graph_constant(graph, problem->inputs[0].dtype, 0), y);
        return true;
    }
    ViewMap view = ((const ViewRecord *)problem->op->details)->view(problem);
    y->node =
        graph_reshape(graph, graph_view(graph, problem_input_node(problem, 0), &view), y->shape.rank, y->shape.dims);
    return true;
}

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
    .inputs = {{.name = "x", .dtypes = DTYPES_STORED}, __VA_ARGS__}, .outputs = {{.name = "y", .dtypes = DTYPES_STORED}}, \
    .build = build_view, .solutions = {&copy_solution.base, GRAPH_REFERENCES}
/* clang-format on */

static const OpDef operators[] = {
    {.name = "Reshape",
     .summary = "the same elements in another shape",
     .example = "shape=[-1]",
     COPIES_X(LIST_INPUT("shape")),
     .attrs = reshape_attrs,
     .attrs_size = sizeof(ReshapeAttrs),
     .details = &(const ViewRecord){reshape_view},
     .infer = reshape_infer,
     .hazards = reshape_hazards},
    {.name = "BroadcastTo",
     .summary = "repeats axes of size 1 to reach a shape",
     .example = "x=1,256 shape=[48,256]",
     COPIES_X(LIST_INPUT("shape")),
     .details = &(const ViewRecord){broadcast_to_view},
     .infer = broadcast_to_infer},
    {.name = "Transpose",
     .summary = "axis i of y is axis perm[i] of x",
     .example = "perm=[1,0]",
     COPIES_X(LIST_INPUT("perm")),
     .details = &(const ViewRecord){transpose_view},
     .infer = transpose_infer,
     .hazards = transpose_hazards},
    {.name = "Tile",
     .summary = "repeats whole axes",
     .example = "multiples=[2,3]",
     COPIES_X(LIST_INPUT("multiples")),
     .details = &(const ViewRecord){tile_view},
     .infer = tile_infer,
     .hazards = tile_hazards},
    {.name = "Slice",
     .summary = "size elements from an offset, on each axis",
     .example = "offsets=[0,1] size=[-1,-1]",
     COPIES_X(LIST_INPUT("offsets"), LIST_INPUT("size")),
     .details = &(const ViewRecord){slice_view},
     .infer = slice_infer},
    {.name = "StridedSlice",
     .summary = "x[begin:end:strides], with masks for open ends, an ellipsis, new axes and single indices",
     .example = "begin=[0,1] end=[1000000,1000000] strides=[1,2]",
     COPIES_X(LIST_INPUT("begin"), LIST_INPUT("end"), LIST_INPUT("strides")),
     .attrs = strided_slice_attrs,
     .attrs_size = sizeof(StridedSliceAttrs),
     .details = &(const ViewRecord){strided_slice_view},
     .infer = strided_slice_infer},
};
REGISTER_OPERATORS(operators);
