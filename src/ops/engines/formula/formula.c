#include "ops/engines/formula/formula.h"

#include <math.h>

Formula *formula_new(Arena *arena, DType compute) {
    Formula *formula = ARENA_NEW(arena, Formula, 1);
    *formula = (Formula){.arena = arena, .compute = compute};
    return formula;
}

static Term *append(Formula *formula, TermKind kind) {
    Term *term = ARENA_NEW(formula->arena, Term, 1);
    term->kind = kind;
    term->index = formula->count++;
    *(formula->last ? &formula->last->next : &formula->first) = term;
    formula->last = term;
    return term;
}

const Term *formula_input(Formula *formula, int input) {
    Term *term = append(formula, TERM_INPUT);
    term->input = input;
    return term;
}

const Term *formula_constant(Formula *formula, Scalar value) {
    Term *term = append(formula, TERM_CONSTANT);
    term->constant = dtype_in(formula->compute, DTYPES_INTEGER) ? wrap_integer(formula->compute, (Whole)creall(value))
                                                                : dtype_round(formula->compute, value);
    return term;
}

const Term *formula_apply(Formula *formula, Primitive primitive, const Term *const *arguments) {
    g_assert(dtype_in(formula->compute, primitive_def(primitive)->dtypes & ~DTYPES_HALF));
    if (primitive == PRIMITIVE_IDENTITY)
        return arguments[0];
    Term *term = append(formula, TERM_PRIMITIVE);
    term->primitive = primitive;
    term->arity = primitive_def(primitive)->arity;
    for (int i = 0; i < term->arity; i++)
        term->arguments[i] = arguments[i];
    /* NaN is left out because the bfloat16 loops count on meeting only their own. */
    term->is_scaling = primitive == PRIMITIVE_MUL && dtype_in(formula->compute, DTYPES_FLOAT) &&
                       arguments[0]->kind == TERM_CONSTANT && !isnan(creall(arguments[0]->constant));
    return term;
}

const Term *formula_unary(Formula *formula, Primitive primitive, const Term *x) {
    return formula_apply(formula, primitive, (const Term *[MAX_ARITY]){x});
}

const Term *formula_binary(Formula *formula, Primitive primitive, const Term *x, const Term *y) {
    return formula_apply(formula, primitive, (const Term *[MAX_ARITY]){x, y});
}

const Term *formula_scaled(Formula *formula, Scalar scale, const Term *x) {
    return scale == 1 ? x : formula_binary(formula, PRIMITIVE_MUL, formula_constant(formula, scale), x);
}

int formula_operations(const Formula *formula) {
    int count = 0;
    for (const Term *term = formula->first; term; term = term->next)
        count += term->kind == TERM_PRIMITIVE;
    return count;
}
