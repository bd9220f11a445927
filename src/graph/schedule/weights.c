#include "graph/schedule/weights.h"

#include "kernels/product/contraction.h"

static bool varies_within(const Access *side, const Access *weights) {
    for (int axis = 0; axis < MAP_MAX_RANK; axis++)
        if (side->strides[axis] != 0 && weights->strides[axis] == 0)
            return false;
    return true;
}

bool put_weights_first(Arena *arena, Compiled *factor) {
    const Access *given = factor->inputs;
    const int count = factor->input_count;
    int weights = 0;
    while (weights < count && !could_be_weights(given[weights].buffer->dtype, given[weights].buffer->elements))
        weights++;
    if (weights == count || count == 1 || count - 1 > CONTRACTION_MAX_SIDES)
        return false;
    for (int i = 0; i < count; i++)
        if (!varies_within(&given[i], &given[weights]))
            return false;
    int numbers[1 + CONTRACTION_MAX_SIDES];
    factor->inputs = ARENA_NEW(arena, Access, ++factor->input_count);
    for (int i = 0; i < count; i++) {
        numbers[i] = i == weights ? 0 : CONTRACTION_FACTORS + i - (i > weights);
        factor->inputs[numbers[i]] = given[i];
    }
    for (Term *term = factor->formula->first; term; term = term->next)
        if (term->kind == TERM_INPUT)
            term->input = numbers[term->input];
    return true;
}
