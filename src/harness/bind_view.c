#include "harness/bind_view.h"

#include "core/typed.h"
#include "harness/bind_shape.h"

#include <inttypes.h>

static bool bind_strides(const Node *node, const char *name, Tensor *view, GError **error) {
    if (node->kind != NODE_LIST)
        return node_refuse(node, "strides", "a list, such as [1, 64]", error);
    if (node->count != view->rank)
        return invalid_at(error, node->place, "the view of %s has rank %d but %d strides; give one for each dimension",
                          name, view->rank, node->count);
    for (int axis = 0; axis < view->rank; axis++)
        if (!node_to_integer(node->items[axis], "a stride", &view->strides[axis], error))
            return false;
    return true;
}

/* long double holds every offset that is in bounds exactly, and cannot overflow on one that is not. */
static bool check_bounds(const Node *node, const char *name, const Source *source, GError **error) {
    const Tensor *view = &source->view;
    Tensor stored = source_storage(source);
    long double first = (long double)source->view_offset, last = first;
    for (int axis = 0; axis < view->rank; axis++)
        *(view->strides[axis] < 0 ? &first : &last) +=
            (long double)view->strides[axis] * (long double)MAX(view->shape[axis] - 1, 0);
    if (tensor_count(view) == 0 || (first >= 0 && last < (long double)tensor_count(&stored)))
        return true;
    return invalid_at(error, node->place,
                      "the view of %s reaches element %.0Lf, but %s has %" PRId64
                      " elements, counted from 0; change the view's shape, strides or offset",
                      name, first < 0 ? first : last, name, tensor_count(&stored));
}

bool bind_view(Problem *problem, const Node *node, const char *name, Source *source, GError **error) {
    enum { KEY_SHAPE, KEY_STRIDES, KEY_OFFSET, KEY_COUNT };
    static const char *const keys[KEY_COUNT + 1] = {"shape", "strides", "offset", NULL};
    const Node *fields[KEY_COUNT];
    if (!node_fields(node, "view key", keys, fields, error))
        return false;
    if (!fields[KEY_SHAPE])
        return invalid_at(error, node->place, "the view of %s has no shape; give one", name);
    Shape shape;
    int64_t extents[MAX_RANK];
    if (!bind_shape(problem, fields[KEY_SHAPE], &shape, error))
        return false;
    shape_to_extents(&shape, extents);
    Tensor *view = &source->view;
    *view = tensor_row_major(source->dtype, shape.rank, extents);
    if ((fields[KEY_STRIDES] && !bind_strides(fields[KEY_STRIDES], name, view, error)) ||
        (fields[KEY_OFFSET] && !node_to_integer(fields[KEY_OFFSET], "offset", &source->view_offset, error)) ||
        !check_bounds(node, name, source, error))
        return false;
    /* A stride that is never taken passes the check at any size, and must not overflow a kernel's arithmetic. */
    bool empty = tensor_count(view) == 0;
    for (int axis = 0; axis < view->rank; axis++)
        view->strides[axis] = empty || view->shape[axis] == 1 ? 0 : view->strides[axis];
    source->view_offset = empty ? 0 : source->view_offset;
    source->has_view = true;
    return true;
}
