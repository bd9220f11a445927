#include "ops/route_plain_sum.h"

#include "ops/op.h"

#include <string.h>

static bool is_float32_or_unset(DType dtype) {
    return dtype == DTYPE_NONE || dtype == DTYPE_FLOAT32;
}

static bool lies_like(const Operand *input, const Shape *d) {
    bool alike = input->dtype == DTYPE_FLOAT32 && !input->strides && input->shape.rank == d->rank && d->rank > 0;
    for (int axis = 0; alike && axis < d->rank; axis++)
        alike = dim_identical(input->shape.dims[axis], d->dims[axis]) && !dim_is(d->dims[axis], 0);
    return alike;
}

static bool same_modes(const Modes *x, const Modes *y) {
    return x->count == y->count && memcmp(x->labels, y->labels, (size_t)x->count * sizeof *x->labels) == 0;
}

/* `order` keeps the first modes that the case gives, which the others must repeat. */
static bool changes_nothing(const AttrDef *attr, const void *field, const Modes **order) {
    if (attr->kind == ATTR_MODES) {
        *order = *order ? *order : field;
        return same_modes(*order, field);
    }
    if (attr->kind == ATTR_CHOICE)
        return strcmp(attr->choices[*(const int *)field], attr->fallback) == 0;
    if (attr->kind == ATTR_DTYPE)
        return is_float32_or_unset(*(const DType *)field);
    return attr->kind == ATTR_COMPLEX && *(const Scalar *)field == 1;
}

bool route_is_plain_sum(const Problem *problem) {
    const Modes *order = NULL;
    for (const AttrDef *attr = problem->op->attrs; attr->name; attr++) {
        const void *field = (const char *)problem->attrs + attr->offset;
        if (problem_attr_given(problem, field) && !changes_nothing(attr, field, &order))
            return false;
    }
    const Operand *d = problem->outputs;
    return is_float32_or_unset(d->requested) && lies_like(&problem->inputs[0], &d->shape) &&
           lies_like(&problem->inputs[1], &d->shape);
}
