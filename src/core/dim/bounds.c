/* What is known of a dimension's value before its symbols are bound. */
#include "core/dim/form.h"

#include <math.h>

/* Past 63 bits long double is no longer exact, so a bound there gives way. */
static Bounds outward(long double low, long double high) {
    return (Bounds){low < -0x1p63L ? -INFINITY : fminl(low, 0x1p63L),
                    high > 0x1p63L ? INFINITY : fmaxl(high, -0x1p63L)};
}

static long double times(long double a, long double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static Bounds multiply(Bounds a, Bounds b) {
    long double p = times(a.low, b.low), q = times(a.low, b.high), r = times(a.high, b.low), s = times(a.high, b.high);
    return outward(fminl(fminl(p, q), fminl(r, s)), fmaxl(fmaxl(p, q), fmaxl(r, s)));
}

Bounds form_bounds(Dim dim) {
    Bounds total = {(long double)dim.constant, (long double)dim.constant};
    for (int t = 0; t < form_term_count(dim); t++) {
        const Monomial *term = &dim.sum->terms[t];
        Bounds product = {(long double)term->factor, (long double)term->factor};
        for (int i = 0; i < term->degree; i++)
            product = multiply(product, term->atoms[i]->bounds);
        total = outward(total.low + product.low, total.high + product.high);
    }
    return total;
}

/* A divisor of 0 gives no value, so one that is never negative is at least 1. */
static Bounds division_bounds(AtomKind kind, Bounds a, Bounds b) {
    if (b.low < 0)
        return (Bounds){-INFINITY, INFINITY};
    if (kind == ATOM_MODULO)
        return (Bounds){0, fminl(fmaxl(b.high, 1) - 1, a.low >= 0 ? a.high : INFINITY)};
    if (b.low == b.high && b.low > 0)
        return (Bounds){floorl(a.low / b.low), floorl(a.high / b.low)};
    return (Bounds){fminl(a.low, 0), fmaxl(a.high, 0)};
}

Bounds form_operation_bounds(AtomKind kind, Dim a, Dim b) {
    Bounds x = form_bounds(a), y = form_bounds(b);
    if (kind == ATOM_DIVIDE || kind == ATOM_MODULO)
        return division_bounds(kind, x, y);
    return (Bounds){(kind == ATOM_MAX ? fmaxl : fminl)(x.low, y.low),
                    (kind == ATOM_MIN ? fminl : fmaxl)(x.high, y.high)};
}

/* A search for a proof, which gives up after a fixed number of steps. */
typedef struct {
    DimPool pool;
    int steps;
} Proof;

static bool prove(Proof *proof, Dim dim);

/* Proves `rest + factor * atom >= 0` by replacing the atom with what bounds it. */
static bool prove_by_cases(Proof *proof, Dim rest, int64_t factor, const Atom *atom) {
    DimPool *pool = &proof->pool;
    Dim scale = dim_constant(factor), with_a = dim_multiply(pool, scale, atom->a);
    if (atom->kind == ATOM_DIVIDE) {
        /* c * (a // c) lies from a - (c - 1) to a, and an integer above -1 is not negative. */
        Dim slack = dim_multiply(pool, dim_constant(atom->b.constant - 1), dim_constant(1 - MAX(factor, 0)));
        return prove(proof, dim_sum(pool, (Dim[]){dim_multiply(pool, rest, atom->b), with_a, slack}, 3));
    }
    bool either_will_do = atom->kind == (factor < 0 ? ATOM_MIN : ATOM_MAX);
    if (prove(proof, dim_add(pool, rest, with_a)) == either_will_do)
        return either_will_do;
    return prove(proof, dim_add(pool, rest, dim_multiply(pool, scale, atom->b)));
}

static bool prove(Proof *proof, Dim dim) {
    if (form_bounds(dim).low >= 0)
        return true;
    for (int t = 0; t < form_term_count(dim); t++) {
        Monomial term = dim.sum->terms[t];
        const Atom *atom = term.atoms[0];
        if (term.degree > 1 || atom->kind == ATOM_SYMBOL || atom->kind == ATOM_MODULO ||
            (atom->kind == ATOM_DIVIDE && atom->b.sum))
            continue;
        proof->steps -= dim.sum->size;
        if (proof->steps < 0)
            return false;
        Dim rest = dim_subtract(&proof->pool, dim, form_from_terms(&proof->pool, &term, 1, 0));
        if (prove_by_cases(proof, rest, term.factor, atom))
            return true;
    }
    return false;
}

bool dim_always_at_least(Dim a, Dim b) {
    if (!a.sum && !b.sum)
        return a.constant >= b.constant;
    g_autoptr(Arena) scratch = arena_new();
    Proof proof = {.pool = {.arena = scratch}, .steps = 128};
    return prove(&proof, dim_subtract(&proof.pool, a, b)) && !proof.pool.fault;
}
