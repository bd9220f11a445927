#include "ops/algebra/contraction/space.h"

#include <stdlib.h>

typedef struct {
    int count;
    const char *labels[MAX_MODES];
} Numbering;

static int number_of(Numbering *numbering, const char *label) {
    for (int mode = 0; mode < numbering->count; mode++)
        if (numbering->labels[mode] == label)
            return mode;
    numbering->labels[numbering->count] = label;
    return numbering->count++;
}

static Array array_of(Space *space, Numbering *numbering, const Tensor *tensor, const Modes *modes) {
    Array array = {.dtype = tensor->dtype, .tensor = tensor};
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] == 1)
            continue;
        int mode = number_of(numbering, modes->labels[axis]);
        space->extents[mode] = tensor->shape[axis];
        array.modes |= 1U << mode;
        array.strides[mode] = tensor->strides[axis];
    }
    return array;
}

static Factor factor_of(Space *space, Numbering *numbering, const Tensor *tensor, const AlgebraInput *attrs) {
    return (Factor){array_of(space, numbering, tensor, &attrs->modes),
                    primitive_named(algebra_unary_names[attrs->unary])};
}

Space space_of(const Plan *plan) {
    const AlgebraAttrs *attrs = plan->attrs;
    Space space = {.alpha = attrs->a.scale};
    Numbering numbering = {0};
    space.d = array_of(&space, &numbering, plan->outputs, algebra_labelled_output(plan->problem).modes);
    space.a = factor_of(&space, &numbering, &plan->inputs[INPUT_A], &attrs->a);
    space.b = factor_of(&space, &numbering, &plan->inputs[INPUT_B], &attrs->b);
    space.reads_c = plan->problem->input_count > INPUT_C && attrs->c.scale != 0;
    space.c = space.reads_c ? array_of(&space, &numbering, &plan->inputs[INPUT_C], &attrs->c.modes)
                            : (Array){.dtype = space.d.dtype};
    space.sums = space.alpha != 0 && tensor_count(&plan->inputs[INPUT_A]) > 0 &&
                 tensor_count(&plan->inputs[INPUT_B]) > 0 && tensor_count(plan->outputs) > 0;
    ModeSet a = space.a.array.modes, b = space.b.array.modes, d = space.d.modes;
    space.batch = a & b & d;
    space.rows = a & ~b & d;
    space.columns = ~a & b & d;
    space.depth = a & b & ~d;
    return space;
}

int64_t space_volume(const Space *space, ModeSet modes) {
    int64_t volume = 1;
    for (int mode = 0; mode < MAX_MODES; mode++)
        if (modes >> mode & 1U)
            volume *= space->extents[mode];
    return volume;
}

Order order_in(const Array *array, ModeSet modes) {
    Order order = {0};
    for (int mode = 0; mode < MAX_MODES; mode++) {
        if (!(modes >> mode & 1U))
            continue;
        int place = order.count++;
        for (; place > 0 && llabs(array->strides[order.modes[place - 1]]) < llabs(array->strides[mode]); place--)
            order.modes[place] = order.modes[place - 1];
        order.modes[place] = mode;
    }
    return order;
}

Order order_join(Order slow, Order fast) {
    for (int i = 0; i < fast.count; i++)
        slow.modes[slow.count++] = fast.modes[i];
    return slow;
}

Array array_reserve(Plan *plan, const Space *space, DType dtype, Order order) {
    Array array = {.dtype = dtype};
    int64_t count = 1;
    for (int i = order.count - 1; i >= 0; i--) {
        array.modes |= 1U << order.modes[i];
        array.strides[order.modes[i]] = count;
        count *= space->extents[order.modes[i]];
    }
    array.offset = plan_reserve(plan, size_multiply((size_t)count, (size_t)dtype_size(dtype)));
    return array;
}

Tensor array_tensor(const Space *space, const Array *array, Order order) {
    Tensor tensor = {.dtype = array->dtype, .rank = order.count};
    for (int axis = 0; axis < order.count; axis++) {
        tensor.shape[axis] = space->extents[order.modes[axis]];
        tensor.strides[axis] = array->strides[order.modes[axis]];
    }
    return tensor;
}

void *array_data(const Plan *plan, const Array *array) {
    return array->tensor ? array->tensor->data : plan->workspace ? plan_workspace(plan, array->offset) : NULL;
}

const Term *factor_term(Formula *formula, const Factor *factor, int input) {
    return formula_unary(formula, factor->unary, formula_input(formula, input));
}
