#include "ops/library/algebra/algebra.h"

#include "core/names.h"
#include "ops/op.h"

#include <math.h>

const char *const algebra_unary_names[] = {"identity", "sqrt", "relu", "conj", "rcp",   "sigmoid", "tanh", "exp",
                                           "log",      "abs",  "neg",  "sin",  "cos",   "tan",     "sinh", "cosh",
                                           "asin",     "acos", "atan", "ceil", "floor", "gelu",    "silu", NULL};
const char *const algebra_binary_names[] = {"add", "sub", "mul", "div", "max", "min", "pow", NULL};

const char *algebra_arity(const char *word) {
    return name_index(word, algebra_unary_names) >= 0    ? "takes one operand"
           : name_index(word, algebra_binary_names) >= 0 ? "takes two operands"
                                                         : NULL;
}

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

static const Operand *input_c(const Problem *problem) {
    const Operand *last = &problem->inputs[problem->input_count - 1];
    return last->name[0] == 'c' ? last : NULL;
}

Labelled algebra_labelled_output(const Problem *problem) {
    const AlgebraAttrs *attrs = problem->attrs;
    return problem_attr_given(problem, &attrs->mode_d) || !input_c(problem)
               ? (Labelled){problem->outputs, "modeD", &attrs->mode_d}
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

static bool has_integer_data(const Problem *problem) {
    return dtype_in(problem->inputs[0].dtype, DTYPES_INTEGER);
}

static bool check_mixture(const Problem *problem, GError **error) {
    const Operand *first = problem->inputs, *output = problem->outputs;
    for (const Operand *input = first + 1; input < first + problem->input_count; input++)
        if (dtype_in(input->dtype, DTYPES_INTEGER) != has_integer_data(problem))
            return fail_at(error, STATUS_UNSUPPORTED, input->place,
                           "%s is %s but %s is %s; make every input an integer, or none", first->name,
                           dtype_name(first->dtype), input->name, dtype_name(input->dtype));
    if (has_integer_data(problem) && !narrowest_holding_inputs(problem, DTYPES_INTEGER))
        return fail_at(error, STATUS_UNSUPPORTED, problem->place,
                       "no integer dtype holds both uint64 and signed inputs; make them all signed or all unsigned");
    if (narrowest_holding_inputs(problem, DTYPES_FLOAT) && !has_integer_data(problem) &&
        dtype_in(output->requested, DTYPES_INTEGER))
        return fail_at(error, STATUS_UNSUPPORTED, output->place, "%s is %s, so %s cannot be %s; ask for a float dtype",
                       first->name, dtype_name(first->dtype), output->name, dtype_name(output->requested));
    return true;
}

/* Floats may be computed in fewer digits than they have, but integers and imaginary parts must fit. */
static DTypeSet compute_choices(const Problem *problem) {
    DTypeSet choices = has_integer_data(problem) ? DTYPES_INTEGER : DTYPES_INEXACT & ~DTYPES_HALF;
    for (int i = 0; i < problem->input_count; i++) {
        DType input = problem->inputs[i].dtype;
        if (dtype_in(input, DTYPES_COMPLEX))
            choices &= DTYPES_COMPLEX;
        for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
            if (has_integer_data(problem) && !dtype_holds(dtype, input))
                choices &= ~(1U << dtype);
    }
    return choices;
}

static bool resolve_compute(Problem *problem, GError **error) {
    const AlgebraAttrs *attrs = problem->attrs;
    DTypeSet choices = compute_choices(problem);
    problem->compute = attrs->compute ? attrs->compute : narrowest_holding_inputs(problem, choices);
    /* Whoever asks for int32 from int8 does not want the sum wrapped at 8 bits first. */
    if (!attrs->compute && has_integer_data(problem) && dtype_in(problem->outputs[0].requested, choices))
        problem->compute = problem->outputs[0].requested;
    return dtype_in(problem->compute, choices) ||
           invalid_at(error, problem_attr_place(problem, &attrs->compute),
                      "cannot compute these inputs in %s; use one of %s", dtype_name(problem->compute),
                      dtype_set_text(problem->arena, choices));
}

static bool check_operators(const Problem *problem, GError **error) {
    for (const AttrDef *attr = problem->op->attrs; attr->name; attr++) {
        if (attr->kind != ATTR_CHOICE)
            continue;
        const int *choice = (const void *)((const char *)problem->attrs + attr->offset);
        const PrimitiveDef *primitive = primitive_def(primitive_named(attr->choices[*choice]));
        if (!dtype_in(problem->compute, primitive->dtypes))
            return fail_at(error, STATUS_UNSUPPORTED, problem_attr_place(problem, choice),
                           "%s is %s, which has no meaning in the compute dtype %s; it takes %s", attr->name,
                           primitive->name, dtype_name(problem->compute),
                           dtype_set_text(problem->arena, primitive->dtypes));
    }
    return true;
}

/* A scale that rounding turned into 0 or infinity would spoil every element. */
static bool survives_rounding(Scalar scale, DType compute) {
    Scalar rounded = dtype_round(compute, scale);
    return (rounded != 0 || scale == 0) && (!isinf(cabsl(rounded)) || isinf(cabsl(scale)));
}

/* What is wrong with a scale, or NULL. */
static const char *scale_fault(Scalar scale, DType compute) {
    long double real = creall(scale);
    if (cimagl(scale) != 0 && !dtype_in(compute, DTYPES_COMPLEX))
        return "the data is real; give a real scalar, or a complex compute";
    if (dtype_in(compute, DTYPES_INTEGER))
        return real == truncl(real) && fabsl(real) < 0x1p64L
                   ? NULL
                   : "the data is integer; give a whole number of at most 64 bits";
    if (survives_rounding(scale, compute))
        return NULL;
    if (compute == DTYPE_FLOAT32)
        return "that is out of the range of float32; set compute: float64";
    return compute == DTYPE_COMPLEX64 ? "that is out of the range of complex64; set compute: complex128"
                                      : "that is out of the range of float64; rescale the data";
}

static bool check_scale(const Problem *problem, const Operand *input, GError **error) {
    const Scalar *scale = &attrs_of(problem, input)->scale;
    const char *fault = scale_fault(*scale, problem->compute);
    DType shown = cimagl(*scale) != 0 ? DTYPE_COMPLEX128 : DTYPE_FLOAT64;
    return !fault || invalid_at(error, problem_attr_place(problem, scale), "%s is scaled by %s, but %s", input->name,
                                dtype_value_text(problem->arena, shown, *scale), fault);
}

static bool resolve_output(Problem *problem, GError **error) {
    Operand *output = problem->outputs;
    const Operand *c = input_c(problem);
    output->kernel_dtype =
        c ? c->dtype : narrowest_holding_inputs(problem, has_integer_data(problem) ? DTYPES_INTEGER : DTYPES_INEXACT);
    DType dtype = output->requested ? output->requested : output->kernel_dtype;
    if (dtype_in(problem->compute, DTYPES_COMPLEX) && !dtype_in(dtype, DTYPES_COMPLEX))
        return invalid_at(error, output->requested ? output->place : problem->place,
                          "the result is complex, and %s as %s would drop its imaginary part; ask for %s under outputs",
                          output->name, dtype_name(dtype), dtype_name(problem->compute));
    return true;
}

/* They would be ignored, and a forgotten c would go unnoticed. */
static bool check_unused_attrs(const Problem *problem, GError **error) {
    const AlgebraInput *c = &((const AlgebraAttrs *)problem->attrs)->c;
    const void *unused = problem_attr_given(problem, &c->modes)                    ? (const void *)&c->modes
                         : problem_attr_given(problem, &c->scale) && c->scale != 0 ? &c->scale
                                                                                   : NULL;
    return input_c(problem) || !unused ||
           invalid_at(error, problem_attr_place(problem, unused),
                      "this attribute is for c, which the case lacks; give c under inputs, or remove it");
}

bool algebra_resolve_dtypes(Problem *problem, GError **error) {
    if (!check_unused_attrs(problem, error) || !check_mixture(problem, error) || !resolve_compute(problem, error) ||
        !check_operators(problem, error))
        return false;
    for (int i = 0; i < problem->input_count; i++)
        if (!check_scale(problem, &problem->inputs[i], error))
            return false;
    return resolve_output(problem, error);
}

Primitive algebra_unary(const AlgebraInput *attrs) {
    return primitive_named(algebra_unary_names[attrs->unary]);
}

const GraphNode *algebra_operand(Problem *problem, int input, const ModeSpace *space) {
    Graph *graph = problem_graph(problem);
    const AlgebraInput *attrs = attrs_of(problem, &problem->inputs[input]);
    const GraphNode *x = problem_input_node(problem, input);
    x = graph_cast(graph, space ? modes_align(graph, x, &attrs->modes, space) : x, problem->compute, CAST_ROUND);
    if (algebra_unary(attrs) == PRIMITIVE_IDENTITY)
        return x;
    /* Here these two have their limit at -inf, which they reach long before. */
    if ((algebra_unary(attrs) == PRIMITIVE_GELU || algebra_unary(attrs) == PRIMITIVE_SILU) &&
        dtype_in(problem->compute, DTYPES_FLOAT))
        x = graph_binary(graph, PRIMITIVE_MAX, x, node_number(graph, problem->compute, GATE_IS_SHUT));
    /* The abs of a complex number is a real one. */
    return graph_cast(graph, graph_unary(graph, algebra_unary(attrs), x), problem->compute, CAST_ROUND);
}

const GraphNode *algebra_scaled(Problem *problem, Scalar scale, const GraphNode *x) {
    Graph *graph = problem_graph(problem);
    return scale == 1 ? x : graph_binary(graph, PRIMITIVE_MUL, node_number(graph, problem->compute, scale), x);
}

const GraphNode *algebra_term(Problem *problem, int input, const ModeSpace *space) {
    Scalar scale = attrs_of(problem, &problem->inputs[input])->scale;
    return scale == 0 ? graph_constant(problem_graph(problem), problem->compute, 0)
                      : algebra_scaled(problem, scale, algebra_operand(problem, input, space));
}

bool algebra_finish(Problem *problem, const GraphNode *x) {
    problem->outputs[0].node = node_spread_over(problem_graph(problem), x, problem->outputs);
    return true;
}
