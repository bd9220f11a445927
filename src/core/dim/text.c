/* Dimensions as a person would write them in Python. */
#include "core/dim/form.h"

#include <inttypes.h>

static bool is_division(const Atom *atom) {
    return atom->kind == ATOM_DIVIDE || atom->kind == ATOM_MODULO;
}

static void append_sign(GString *text, bool negative, bool first) {
    g_string_append(text, first ? (negative ? "-" : "") : (negative ? " - " : " + "));
}

static void append_term(GString *text, const Monomial *term, bool first) {
    append_sign(text, term->factor < 0, first);
    if (ABS(term->factor) != 1)
        g_string_append_printf(text, "%" PRId64 "*", ABS(term->factor));
    bool alone = term->degree == 1 && (term->factor == 1 || (term->factor == -1 && !first));
    for (int i = 0; i < term->degree; i++)
        g_string_append_printf(text, is_division(term->atoms[i]) && !alone ? "%s(%s)" : "%s%s", i ? "*" : "",
                               term->atoms[i]->text);
}

static void append_terms(GString *text, Dim dim, bool negative) {
    for (int t = 0; t < form_term_count(dim); t++)
        if ((dim.sum->terms[t].factor < 0) == negative)
            append_term(text, &dim.sum->terms[t], text->len == 0);
}

/* What is added comes before what is taken away, and a number last unless it is all that is added. */
const char *dim_text(Arena *arena, Dim dim) {
    if (!dim.sum)
        return arena_printf(arena, "%" PRId64, dim.constant);
    GString *text = g_string_new(NULL);
    append_terms(text, dim, false);
    bool number_first = text->len == 0 && dim.constant > 0;
    if (number_first)
        g_string_printf(text, "%" PRId64, dim.constant);
    append_terms(text, dim, true);
    if (dim.constant != 0 && !number_first) {
        append_sign(text, dim.constant < 0, false);
        g_string_append_printf(text, "%" PRId64, ABS(dim.constant));
    }
    return arena_adopt(arena, g_string_free(text, FALSE));
}

static const char *operand_text(Arena *arena, Dim dim, bool is_divisor) {
    const Monomial *term = form_term_count(dim) == 1 && dim.constant == 0 ? dim.sum->terms : NULL;
    bool bare = !dim.sum ? dim.constant >= 0
                         : term && term->factor > 0 && !is_division(term->atoms[0]) &&
                               (!is_divisor || (term->factor == 1 && term->degree == 1));
    return bare ? dim_text(arena, dim) : arena_printf(arena, "(%s)", dim_text(arena, dim));
}

char *form_operation_text(Arena *arena, AtomKind kind, Dim a, Dim b) {
    static const char *const names[] = {
        [ATOM_DIVIDE] = "//", [ATOM_MODULO] = "%", [ATOM_MIN] = "min", [ATOM_MAX] = "max", [ATOM_BROADCAST] = "bcast"};
    if (g_ascii_isalpha(names[kind][0]))
        return arena_printf(arena, "%s(%s, %s)", names[kind], dim_text(arena, a), dim_text(arena, b));
    return arena_printf(arena, "%s %s %s", operand_text(arena, a, false), names[kind], operand_text(arena, b, true));
}
