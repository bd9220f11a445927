#include "ops/algebra/algebra.h"

#include <math.h>

const char *const algebra_unary_names[] = {"identity", "neg", "abs", "relu", NULL};
const char *const algebra_binary_names[] = {"add", "sub", "mul", "div", "max", "min", NULL};

/* Inputs are named a, b and c. */
static int letter_of(const Operand *input) {
    return input->name[0] - 'a';
}

static const AlgebraInput *attrs_of(const Problem *problem, const Operand *input) {
    const AlgebraAttrs *attrs = problem->attrs;
    const AlgebraInput *by_letter[] = {&attrs->a, &attrs->b, &attrs->c};
    return by_letter[letter_of(input)];
}

int algebra_labelled_inputs(const Problem *problem, Labelled inputs[ALGEBRA_MAX_INPUTS]) {
    static const char *const attributes[] = {"modeA", "modeB", "modeC"};
    for (int i = 0; i < problem->input_count; i++) {
        const Operand *input = &problem->inputs[i];
        inputs[i] = (Labelled){input, attributes[letter_of(input)], &attrs_of(problem, input)->modes};
    }
    return problem->input_count;
}

Labelled algebra_labelled_output(const Problem *problem) {
    const AlgebraAttrs *attrs = problem->attrs;
    return problem_attr_given(problem, &attrs->mode_d) ? (Labelled){problem->outputs, "modeD", &attrs->mode_d}
                                                       : (Labelled){problem->outputs, "modeC", &attrs->c.modes};
}

bool algebra_has_modes(const Problem *problem) {
    bool any = problem_attr_given(problem, algebra_labelled_output(problem).modes);
    for (int i = 0; i < problem->input_count; i++)
        any |= problem_attr_given(problem, &attrs_of(problem, &problem->inputs[i])->modes);
    return any;
}

/* The first dtype of the set that holds every input. Dtypes are listed from narrow to wide. */
static DType narrowest_holding_inputs(const Problem *problem, DTypeSet candidates) {
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++) {
        bool holds = dtype_in(dtype, candidates);
        for (int i = 0; i < problem->input_count; i++)
            holds &= dtype_holds(dtype, problem->inputs[i].dtype);
        if (holds)
            return dtype;
    }
    return DTYPE_NONE;
}

static bool resolve_compute(Problem *problem, GError **error) {
    const DTypeSet built = DTYPES(FLOAT32) | DTYPES(FLOAT64);
    const AlgebraAttrs *attrs = problem->attrs;
    problem->compute = attrs->compute ? attrs->compute : narrowest_holding_inputs(problem, built);
    if (dtype_in(problem->compute, built))
        return true;
    return fail_at(error, dtype_in(problem->compute, DTYPES_COMPLEX) ? STATUS_UNSUPPORTED : STATUS_INVALID,
                   problem_attr_place(problem, &attrs->compute), "cannot compute in %s; use one of %s",
                   dtype_name(problem->compute), dtype_set_text(problem->arena, built));
}

/* A scale that rounding turned into 0 or infinity would spoil every element. */
static bool check_scale(const Problem *problem, const Operand *input, GError **error) {
    const Scalar *scale = &attrs_of(problem, input)->scale;
    Place place = problem_attr_place(problem, scale);
    const char *text = dtype_value_text(problem->arena, cimagl(*scale) != 0 ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, *scale);
    if (cimagl(*scale) != 0)
        return invalid_at(error, place, "%s is scaled by %s, but the data is real; give a real scalar", input->name,
                          text);
    long double exact = creall(*scale), rounded = creall(dtype_round(problem->compute, *scale));
    if ((rounded == 0 && exact != 0) || (isinf(rounded) && !isinf(exact)))
        return invalid_at(error, place, "%s is scaled by %s, which is out of the range of %s; %s", input->name, text,
                          dtype_name(problem->compute),
                          problem->compute == DTYPE_FLOAT32 ? "set compute: float64" : "rescale the data");
    return true;
}

bool algebra_resolve_dtypes(Problem *problem, GError **error) {
    if (!resolve_compute(problem, error))
        return false;
    for (int i = 0; i < problem->input_count; i++)
        if (!check_scale(problem, &problem->inputs[i], error))
            return false;
    const Operand *last = &problem->inputs[problem->input_count - 1];
    problem->outputs[0].kernel_dtype =
        last->name[0] == 'c' ? last->dtype : narrowest_holding_inputs(problem, DTYPES_FLOAT);
    return true;
}

const Term *algebra_input_term(Formula *formula, const Problem *problem, int input) {
    const AlgebraInput *attrs = attrs_of(problem, &problem->inputs[input]);
    if (attrs->scale == 0)
        return formula_constant(formula, 0);
    Primitive unary = primitive_named(algebra_unary_names[attrs->unary]);
    return formula_scaled(formula, attrs->scale, formula_unary(formula, unary, formula_input(formula, input)));
}
