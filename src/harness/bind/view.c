#include "harness/bind/view.h"

/* A view whose numbers may be symbolic. */
typedef struct {
    Shape shape;
    Dim strides[MAX_RANK], offset;
} Window;

static bool bind_strides(Symbols *symbols, const Node *node, const char *name, Window *window, GError **error) {
    int rank = window->shape.rank;
    if (node && node->kind != NODE_LIST)
        return node_refuse(node, "strides", "a list, such as [1, 64]", error);
    if (node && node->count != rank)
        return invalid_at(error, node->place, "the view of %s has rank %d but %d strides; give one for each dimension",
                          name, rank, node->count);
    for (int axis = 0; axis < rank; axis++)
        if (!node)
            window->strides[axis] =
                dim_product(&symbols->problem->dims, window->shape.dims + axis + 1, rank - axis - 1);
        else if (!bind_dim(symbols, node->items[axis], "a stride", &window->strides[axis], NULL, error))
            return false;
    return true;
}

/* The offset of the first or, with `last`, of the last element that a window with any elements reaches. */
static Dim reach(DimPool *pool, const Window *window, bool last) {
    Dim offset = window->offset;
    for (int axis = 0; axis < window->shape.rank; axis++) {
        Dim step = (last ? dim_max : dim_min)(pool, window->strides[axis], dim_constant(0));
        offset = dim_add(pool, offset,
                         dim_multiply(pool, step, dim_subtract(pool, window->shape.dims[axis], dim_constant(1))));
    }
    return offset;
}

static bool check_bounds(Problem *problem, const Window *window, const Source *source, const char *name,
                         GError **error) {
    DimPool *pool = &problem->dims;
    Dim count = shape_count(pool, &source->shape), zero = dim_constant(0);
    const Relation empty = {shape_count(pool, &window->shape), IS_EQUAL, zero};
    for (int last = 0; last < 2 && !dim_is(empty.left, 0); last++) {
        Relation inside = {reach(pool, window, last), last ? IS_BELOW : IS_AT_LEAST, last ? count : zero};
        bool holds = constraints_add(&problem->constraints, pool, (Relation[]){empty, inside}, 2);
        if (!holds || pool->fault)
            return fail(error, STATUS_INVALID,
                        "the view of %s reaches %s%s, but %s has %s elements, counted from 0; change the view's shape, "
                        "strides or offset",
                        name, pool->fault ? "an element whose index " : "element ",
                        pool->fault ? pool->fault : dim_text(problem->arena, inside.left), name,
                        dim_text(problem->arena, count));
    }
    return true;
}

/* A stride that is never taken may have any size, and must not overflow a kernel's arithmetic. */
static void keep_view(const Window *window, Source *source) {
    bool empty = false;
    for (int axis = 0; axis < window->shape.rank; axis++)
        empty |= dim_is(window->shape.dims[axis], 0);
    View *view = &source->view;
    *view = (View){.given = true, .shape = window->shape, .offset = empty ? 0 : window->offset.constant};
    for (int axis = 0; axis < window->shape.rank; axis++)
        view->strides[axis] = empty || dim_is(window->shape.dims[axis], 1) ? 0 : window->strides[axis].constant;
}

bool bind_view(Symbols *symbols, const Node *node, const char *name, Source *source, GError **error) {
    enum { KEY_SHAPE, KEY_STRIDES, KEY_OFFSET, KEY_COUNT };
    static const char *const keys[KEY_COUNT + 1] = {"shape", "strides", "offset", NULL};
    const Node *fields[KEY_COUNT];
    if (!node_fields(node, "view key", keys, fields, error))
        return false;
    if (!fields[KEY_SHAPE])
        return invalid_at(error, node->place, "the view of %s has no shape; give one", name);
    Window window = {0};
    if (!bind_shape(symbols, fields[KEY_SHAPE], &window.shape, error) ||
        !bind_strides(symbols, fields[KEY_STRIDES], name, &window, error) ||
        (fields[KEY_OFFSET] && !bind_dim(symbols, fields[KEY_OFFSET], "offset", &window.offset, NULL, error)) ||
        !check_bounds(symbols->problem, &window, source, name, error))
        return error_locate(error, node->place);
    keep_view(&window, source);
    return true;
}
