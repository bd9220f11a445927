/* Sums and products. */
#include "core/dim/form.h"

#include <string.h>

static int64_t times(DimPool *pool, int64_t a, int64_t b) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? form_fault(pool, "overflows 64 bits").constant : product;
}

Dim dim_sum(DimPool *pool, const Dim *dims, int count) {
    __extension__ __int128 constant = 0;
    int64_t term_count = 0;
    for (int i = 0; i < count; i++) {
        constant += dims[i].constant;
        term_count += form_term_count(dims[i]);
    }
    if (constant != (int64_t)constant)
        return form_fault(pool, "overflows 64 bits");
    if (term_count == 0)
        return dim_constant((int64_t)constant);
    if (term_count > FORM_MOST_RAW_TERMS)
        return form_fault(pool, form_too_large);
    g_autofree Monomial *terms = g_new(Monomial, term_count);
    for (int i = 0, next = 0; i < count; i++)
        for (int t = 0; t < form_term_count(dims[i]); t++)
            terms[next++] = dims[i].sum->terms[t];
    return form_from_terms(pool, terms, (int)term_count, (int64_t)constant);
}

Dim dim_add(DimPool *pool, Dim a, Dim b) {
    return dim_sum(pool, (Dim[]){a, b}, 2);
}

Dim dim_subtract(DimPool *pool, Dim a, Dim b) {
    return dim_add(pool, a, dim_multiply(pool, b, dim_constant(-1)));
}

/* The constant counts as one more term, of degree 0. */
static Monomial term_of(Dim dim, int index) {
    return dim.sum && index < dim.sum->count ? dim.sum->terms[index] : (Monomial){.factor = dim.constant};
}

static Monomial multiply_monomials(DimPool *pool, Monomial a, Monomial b) {
    Monomial product = {times(pool, a.factor, b.factor), a.degree + b.degree, a.degree ? a.atoms : b.atoms};
    if (a.degree == 0 || b.degree == 0)
        return product;
    const Atom **atoms = ARENA_NEW(pool->arena, const Atom *, product.degree);
    pool->work += product.degree / 4;
    for (int i = 0, j = 0; i + j < product.degree;) {
        bool from_a = j == b.degree || (i < a.degree && strcmp(a.atoms[i]->text, b.atoms[j]->text) <= 0);
        atoms[i + j] = from_a ? a.atoms[i] : b.atoms[j];
        ++*(from_a ? &i : &j);
    }
    product.atoms = atoms;
    return product;
}

Dim dim_multiply(DimPool *pool, Dim a, Dim b) {
    int64_t constant = times(pool, a.constant, b.constant);
    int rows = form_term_count(a) + 1, columns = form_term_count(b) + 1, count = 0;
    if (rows * columns == 1 || pool->fault)
        return dim_constant(constant);
    if (rows * columns > FORM_MOST_RAW_TERMS)
        return form_fault(pool, form_too_large);
    g_autofree Monomial *terms = g_new(Monomial, rows * columns);
    for (int pair = 0; pair < rows * columns - 1; pair++)
        terms[count++] = multiply_monomials(pool, term_of(a, pair / columns), term_of(b, pair % columns));
    return form_from_terms(pool, terms, count, constant);
}

Dim dim_product(DimPool *pool, const Dim *dims, int count) {
    Dim product = dim_constant(1);
    for (int i = 0; i < count; i++)
        if (dim_is(dims[i], 0))
            return dims[i];
    for (int i = 0; i < count; i++)
        product = dim_multiply(pool, product, dims[i]);
    return product;
}
