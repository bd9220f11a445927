/* Exp and Log, to any base. Each leaves out the steps that its attributes make idle. */
#include "ops/maps/maps.h"

#include <math.h>

enum { NATURAL_BASE = -1 };

typedef struct {
    long double base, scale, shift;
} Attrs;

static bool infer_exp(InferContext *context, GError **error) {
    const Attrs *attrs = context->attrs;
    if (attrs->base != NATURAL_BASE && !(attrs->base > 0 && isfinite(attrs->base)))
        return invalid_at(error, problem_attr_place(context->problem, &attrs->base),
                          "base is %Lg; it must be positive and finite, or -1 for e", attrs->base);
    return maps_infer(context, error);
}

static bool infer_log(InferContext *context, GError **error) {
    const Attrs *attrs = context->attrs;
    if (attrs->base == 1)
        return invalid_at(error, problem_attr_place(context->problem, &attrs->base),
                          "base is 1, which has no logarithm; use another positive number, or -1 for e");
    return infer_exp(context, error);
}

static const char *argument_text(const Problem *problem) {
    const Attrs *attrs = problem->attrs;
    return arena_printf(problem->arena, "%sx%s", attrs->scale == 1 ? "" : "scale * ",
                        attrs->shift == 0 ? "" : " + shift");
}

static const char *choose_exp(const Problem *problem) {
    const Attrs *attrs = problem->attrs;
    return arena_printf(problem->arena, attrs->base == NATURAL_BASE ? "exp(%s)" : "pow(base, %s)",
                        argument_text(problem));
}

static const char *choose_log(const Problem *problem) {
    Arena *arena = problem->arena;
    long double base = ((const Attrs *)problem->attrs)->base;
    const char *argument = argument_text(problem);
    if (base == NATURAL_BASE)
        return arena_printf(arena, "log(%s)", argument);
    if ((base == 2 || base == 10) && dtype_in(problem->compute, DTYPES_FLOAT))
        return arena_printf(arena, "log%d(%s)", (int)base, argument);
    return arena_printf(arena, "log(%s) / %s", argument, dtype_value_text(arena, DTYPE_FLOAT64, (double)logl(base)));
}

static const AttrDef attrs[] = {
    {.name = "base",
     .kind = ATTR_REAL,
     .offset = offsetof(Attrs, base),
     .fallback = "-1",
     .summary = "A positive number, or -1 for e"},
    {.name = "scale", .kind = ATTR_REAL, .offset = offsetof(Attrs, scale), .fallback = "1", .summary = "Multiplies x"},
    {.name = "shift",
     .kind = ATTR_REAL,
     .offset = offsetof(Attrs, shift),
     .fallback = "0",
     .summary = "Is added to scale * x"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "Exp",
        .summary = "pow(base, scale * x + shift); exp(x) by default",
        .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT}},
        .attrs = attrs,
        .attrs_size = sizeof(Attrs),
        .details = &(const MapDetails){.choose_formula = choose_exp},
        .infer = infer_exp,
        MAP_OPERATOR,
    },
    {
        .name = "Log",
        .summary = "log(scale * x + shift) / log(base); log(x) by default",
        .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT}},
        .attrs = attrs,
        .attrs_size = sizeof(Attrs),
        .details = &(const MapDetails){.choose_formula = choose_log},
        .infer = infer_log,
        MAP_OPERATOR,
    },
};
REGISTER_OPERATORS(operators);
