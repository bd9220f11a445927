#include "harness/bind_shape.h"

#include "core/typed.h"

bool bind_shape(Problem *problem, const Node *node, Shape *shape, GError **error) {
    if (node->kind != NODE_LIST)
        return node_refuse(node, "shape", "a list in square brackets, such as [64, 32]", error);
    if (node->count > MAX_RANK)
        return invalid_at(error, node->place, "the shape has rank %d; the limit is %d", node->count, MAX_RANK);
    int64_t extents[MAX_RANK];
    for (int axis = 0; axis < node->count; axis++) {
        if (!node_to_integer(node->items[axis], "a dimension", &extents[axis], error))
            return false;
        if (extents[axis] < 0)
            return node_refuse(node->items[axis], "a dimension", "0 or more", error);
    }
    *shape = shape_from_extents(node->count, extents);
    return extents_fit(node->count, extents) ||
           invalid_at(error, node->place, "the element count of %s overflows the limit of 63 bits",
                      shape_text(problem->arena, shape));
}
