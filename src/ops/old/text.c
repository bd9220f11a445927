#include "ops/old/text.h"

#include <string.h>

enum { MAX_NAMES = 16 };
enum { COMPARISON, BITWISE, SUM, PRODUCT, OPERAND };

typedef struct {
    const char *symbol;
    int level;
    Primitive primitive;
    bool swapped;
} Infix;

/* A symbol comes before any that it starts with. */
static const Infix infixes[] = {
    {"==", COMPARISON, PRIMITIVE_EQUAL, false},
    {"!=", COMPARISON, PRIMITIVE_NOT_EQUAL, false},
    {"<=", COMPARISON, PRIMITIVE_LESS_EQUAL, false},
    {">=", COMPARISON, PRIMITIVE_LESS_EQUAL, true},
    {"<", COMPARISON, PRIMITIVE_LESS, false},
    {">", COMPARISON, PRIMITIVE_LESS, true},
    {"&", BITWISE, PRIMITIVE_AND, false},
    {"|", BITWISE, PRIMITIVE_OR, false},
    {"^", BITWISE, PRIMITIVE_XOR, false},
    {"+", SUM, PRIMITIVE_ADD, false},
    {"-", SUM, PRIMITIVE_SUB, false},
    {"*", PRODUCT, PRIMITIVE_MUL, false},
    {"/", PRODUCT, PRIMITIVE_DIV, false},
};

typedef struct {
    Formula *formula;
    const char *rest;
    NameLookup *lookup;
    const void *context;
    const char *names[MAX_NAMES];
    const Term *terms[MAX_NAMES];
    int name_count;
} Parser;

static const Term *parse_level(Parser *parser, int level);

static bool take(Parser *parser, const char *symbol) {
    parser->rest += strspn(parser->rest, " ");
    if (!g_str_has_prefix(parser->rest, symbol))
        return false;
    parser->rest += strlen(symbol);
    return true;
}

static const Term *parse_until(Parser *parser, const char *closer) {
    const Term *term = parse_level(parser, COMPARISON);
    bool closed = take(parser, closer);
    g_assert(closed);
    return term;
}

static const Term *parse_call(Parser *parser, const char *name) {
    if (strcmp(name, "square") == 0) {
        const Term *x = parse_until(parser, ")");
        return formula_binary(parser->formula, PRIMITIVE_MUL, x, x);
    }
    Primitive primitive = primitive_named(name);
    int arity = primitive_def(primitive)->arity;
    const Term *arguments[MAX_ARITY] = {0};
    for (int i = 0; i < arity; i++)
        arguments[i] = parse_until(parser, i + 1 < arity ? "," : ")");
    return formula_apply(parser->formula, primitive, arguments);
}

static const Term *named_term(Parser *parser, const char *name) {
    for (int i = 0; i < parser->name_count; i++)
        if (strcmp(parser->names[i], name) == 0)
            return parser->terms[i];
    g_assert(parser->name_count < MAX_NAMES);
    parser->names[parser->name_count] = name;
    return parser->terms[parser->name_count++] = parser->lookup(parser->formula, name, parser->context);
}

static const Term *parse_operand(Parser *parser) {
    if (take(parser, "("))
        return parse_until(parser, ")");
    const char *start = parser->rest;
    if (g_ascii_isdigit(start[*start == '-']))
        return formula_constant(parser->formula, g_ascii_strtod(start, (char **)&parser->rest));
    if (take(parser, "-"))
        return formula_unary(parser->formula, PRIMITIVE_NEG, parse_operand(parser));
    parser->rest += strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    const char *name = arena_printf(parser->formula->arena, "%.*s", (int)(parser->rest - start), start);
    return take(parser, "(") ? parse_call(parser, name) : named_term(parser, name);
}

static const Infix *take_infix(Parser *parser, int level) {
    for (size_t i = 0; i < G_N_ELEMENTS(infixes); i++)
        if (infixes[i].level == level && take(parser, infixes[i].symbol))
            return &infixes[i];
    return NULL;
}

static const Term *parse_level(Parser *parser, int level) {
    if (level == OPERAND)
        return parse_operand(parser);
    const Term *left = parse_level(parser, level + 1);
    for (const Infix *infix = take_infix(parser, level); infix; infix = take_infix(parser, level)) {
        const Term *right = parse_level(parser, level + 1);
        left = infix->swapped ? formula_binary(parser->formula, infix->primitive, right, left)
                              : formula_binary(parser->formula, infix->primitive, left, right);
    }
    return left;
}

const Term *formula_parse(Formula *formula, const char *text, NameLookup *lookup, const void *context) {
    Parser parser = {.formula = formula, .rest = text, .lookup = lookup, .context = context};
    const Term *term = parse_level(&parser, COMPARISON);
    g_assert(*parser.rest == '\0' || *parser.rest == ';');
    return term;
}
