#include "core/dim/parse.h"

#include "core/names.h"

#include <string.h>

enum { LONGEST_SYMBOL = 64, MOST_OPERANDS = 16 * DIM_MAX_TERMS };

typedef Dim Operation(DimPool *pool, Dim a, Dim b);

typedef struct {
    const DimScope *scope;
    const char *text, *next;
    int depth, terms, operands;
    GError **error;
} Parser;

static bool parse_sum(Parser *parser, Dim *sum);

size_t symbol_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalpha(text[length]) || text[length] == '_' || (length > 0 && g_ascii_isdigit(text[length])))
        length++;
    return length;
}

static bool take(Parser *parser, const char *token) {
    while (g_ascii_isspace(*parser->next))
        parser->next++;
    bool found = strncmp(parser->next, token, strlen(token)) == 0;
    parser->next += found ? strlen(token) : 0;
    return found;
}

static bool refuse(const Parser *parser, const char *reason) {
    return fail(parser->error, STATUS_INVALID, "the dimension '%.60s%s' %s", parser->text,
                strlen(parser->text) > 60 ? "..." : "", reason);
}

static bool unexpected(const Parser *parser) {
    if (first_lookalike(parser->next))
        return refuse_lookalike(first_lookalike(parser->next), (Place){0}, parser->error);
    if (!*parser->next)
        return refuse(
            parser,
            "lacks an operand or a ); note that YAML splits [min(M, N)] at the comma, so quote it: [\"min(M, N)\"]");
    if (*parser->next == '/')
        return refuse(parser, "has a single /; write // for floor division");
    return refuse(parser, arena_printf(parser->scope->pool->arena,
                                       "cannot be read from '%.20s'; use whole numbers, symbols, + - * // %%, "
                                       "min(a, b), max(a, b) and bcast(a, b), with commas between dimensions",
                                       parser->next));
}

static bool expect(Parser *parser, const char *token) {
    return take(parser, token) || unexpected(parser);
}

static bool parse_number(Parser *parser, Dim *value) {
    int64_t number = 0;
    for (; g_ascii_isdigit(*parser->next); parser->next++)
        if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, *parser->next - '0', &number))
            return refuse(parser, "overflows 64 bits");
    *value = dim_constant(number);
    return true;
}

static bool parse_name(Parser *parser, Dim *value) {
    static const struct {
        const char *name;
        Operation *apply;
    } functions[] = {{"min", dim_min}, {"max", dim_max}, {"bcast", dim_broadcast}};
    static const char *const reserved[] = {"and", "or", NULL};
    size_t length = symbol_length(parser->next);
    if (length > LONGEST_SYMBOL)
        return refuse(parser, "has a symbol over the limit of 64 characters");
    g_autofree char *name = g_strndup(parser->next, length);
    if (length == 0 || g_strv_contains(reserved, name))
        return unexpected(parser);
    parser->next += length;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strcmp(name, functions[i].name) == 0) {
            Dim a, b;
            if (!expect(parser, "(") || !parse_sum(parser, &a) || !expect(parser, ",") || !parse_sum(parser, &b))
                return false;
            *value = functions[i].apply(parser->scope->pool, a, b);
            return expect(parser, ")");
        }
    return parser->scope->resolve(parser->scope->context, name, value, parser->error);
}

static bool parse_operand(Parser *parser, Dim *value) {
    int64_t sign = 1;
    *value = dim_constant(0);
    for (bool minus; (minus = take(parser, "-")) || take(parser, "+");)
        sign = minus ? -sign : sign;
    if (++parser->operands > MOST_OPERANDS)
        return refuse(parser, "is over the limit of 4,096 terms");
    bool parsed;
    if (take(parser, "(")) {
        parsed = parse_sum(parser, value) && expect(parser, ")");
    } else if (g_ascii_isdigit(*parser->next)) {
        parsed = parse_number(parser, value);
    } else {
        take(parser, "$");
        parsed = parse_name(parser, value);
    }
    if (parsed && sign < 0)
        *value = dim_multiply(parser->scope->pool, *value, dim_constant(sign));
    return parsed;
}

static bool parse_product(Parser *parser, Dim *product) {
    const DimScope *scope = parser->scope;
    if (++parser->terms > DIM_MAX_TERMS)
        return refuse(parser, "is over the limit of 4,096 terms");
    if (!parse_operand(parser, product))
        return false;
    while (!scope->pool->fault) {
        Operation *apply = take(parser, "*")    ? dim_multiply
                           : take(parser, "//") ? dim_floor_divide
                           : take(parser, "%")  ? dim_modulo
                                                : NULL;
        Dim right = {0};
        if (!apply)
            return true;
        if (!parse_operand(parser, &right))
            return false;
        if (apply != dim_multiply &&
            !constraints_add(scope->constraints, scope->pool, &(Relation){right, IS_NOT_EQUAL, dim_constant(0)}, 1))
            return refuse(parser, "divides by zero");
        *product = apply(scope->pool, *product, right);
    }
    return refuse(parser, scope->pool->fault);
}

static bool parse_sum(Parser *parser, Dim *sum) {
    if (parser->depth++ > DIM_MAX_DEPTH)
        return refuse(parser, "is over the limit of 64 levels deep");
    DimPool *pool = parser->scope->pool;
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(Dim));
    bool minus = false;
    do {
        Dim term;
        if (!parse_product(parser, &term))
            return false;
        term = minus ? dim_multiply(pool, term, dim_constant(-1)) : term;
        g_array_append_val(terms, term);
    } while ((minus = take(parser, "-")) || take(parser, "+"));
    parser->depth--;
    *sum = dim_sum(pool, &g_array_index(terms, Dim, 0), (int)terms->len);
    return !pool->fault || refuse(parser, pool->fault);
}

bool dim_parse(const DimScope *scope, const char *text, Dim *dim, GError **error) {
    Parser parser = {.scope = scope, .text = text, .next = text, .error = error};
    return parse_sum(&parser, dim) && (!*parser.next || unexpected(&parser));
}
