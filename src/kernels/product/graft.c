#include "kernels/product/graft.h"

static void mark(const Term *term, bool *needed) {
    if (needed[term->index])
        return;
    needed[term->index] = true;
    for (int i = 0; i < term->arity; i++)
        mark(term->arguments[i], needed);
}

/* By term; the caller frees it. */
static bool *needed_terms(const Formula *formula) {
    bool *needed = g_new0(bool, formula->count);
    mark(formula->result, needed);
    return needed;
}

bool result_reads(const Formula *formula, int input) {
    g_autofree bool *needed = needed_terms(formula);
    for (const Term *term = formula->first; term; term = term->next)
        if (needed[term->index] && term->kind == TERM_INPUT && term->input == input)
            return true;
    return false;
}

static const Term *graft_input(Formula *to, int input, const Substitute *substitutes, int count) {
    for (int i = 0; i < count; i++)
        if (substitutes[i].input == input)
            return substitutes[i].term;
    return formula_input(to, input);
}

const Term *graft(Formula *to, const Formula *from, const Substitute *substitutes, int count) {
    g_autofree bool *needed = needed_terms(from);
    const Term **copies = ARENA_NEW(to->arena, const Term *, from->count);
    for (const Term *term = from->first; term; term = term->next) {
        if (!needed[term->index])
            continue;
        const Term *arguments[MAX_ARITY] = {0};
        for (int i = 0; i < term->arity; i++)
            arguments[i] = copies[term->arguments[i]->index];
        copies[term->index] = term->kind == TERM_INPUT      ? graft_input(to, term->input, substitutes, count)
                              : term->kind == TERM_CONSTANT ? formula_constant(to, term->constant)
                                                            : formula_apply(to, term->primitive, arguments);
    }
    return copies[from->result->index];
}
