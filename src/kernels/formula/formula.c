#include "kernels/formula/formula.h"

#include <math.h>
#include <string.h>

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

/* A scaling as a step of its own, for a loop that cannot take it over. */
static const Term *already_scaled(Formula *formula, const Term *x) {
    g_assert(x);
    if (!x->is_scaling)
        return x;
    Term *term = append(formula, TERM_PRIMITIVE);
    term->primitive = PRIMITIVE_IDENTITY;
    term->arity = 1;
    term->arguments[0] = x;
    return term;
}

const Term *formula_apply(Formula *formula, Primitive primitive, const Term *const *arguments) {
    const PrimitiveDef *def = primitive_def(primitive);
    g_assert(dtype_in(formula->compute, def->dtypes & ~DTYPES_HALF));
    if (primitive == PRIMITIVE_IDENTITY)
        return arguments[0];
    const Term *ready[MAX_ARITY] = {0};
    for (int i = 0; i < def->arity; i++)
        ready[i] = def->gives_bool || def->takes_bool ? already_scaled(formula, arguments[i]) : arguments[i];
    Term *term = append(formula, TERM_PRIMITIVE);
    term->primitive = primitive;
    term->arity = def->arity;
    memcpy(term->arguments, ready, sizeof ready);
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

bool term_is_bool(const Term *term) {
    return term->kind == TERM_PRIMITIVE && primitive_def(term->primitive)->gives_bool;
}

static bool rounds(Primitive primitive, DType compute) {
    if (primitive == PRIMITIVE_ABS)
        return dtype_in(compute, DTYPES_COMPLEX);
    return dtype_in(compute, DTYPES_INEXACT) && primitive_def(primitive)->roundings > 0;
}

bool formula_is_exact(const Formula *formula) {
    for (const Term *term = formula->first; term; term = term->next)
        if (term->kind == TERM_PRIMITIVE && rounds(term->primitive, formula->compute))
            return false;
    return true;
}

bool formula_has_either_zero(const Formula *formula) {
    static const bool either_zero[PRIMITIVE_COUNT] = {[PRIMITIVE_MAX] = true,
                                                      [PRIMITIVE_MIN] = true,
                                                      [PRIMITIVE_RELU] = true,
                                                      [PRIMITIVE_MOD] = true,
                                                      [PRIMITIVE_FLOOR_DIV] = true};
    for (const Term *term = formula->first; term; term = term->next)
        if (term->kind == TERM_PRIMITIVE && either_zero[term->primitive])
            return true;
    return false;
}

int formula_operations(const Formula *formula) {
    int count = 0;
    for (const Term *term = formula->first; term; term = term->next)
        count += term->kind == TERM_PRIMITIVE;
    return count;
}
