/* Parses operators, calls and subscripts, from the tightest binding to the loosest. */
#include "lang/syntax/reader.h"

static Tree *with_operator(Tree *tree, Operator op) {
    tree->variant = (int)op;
    return tree;
}

static Tree *descend_to(Reader *reader, Tree *(*parse)(Reader *)) {
    reader_descend(reader, reader->token->line, reader->token->column);
    Tree *tree = parse(reader);
    reader->nesting--;
    return tree;
}

static void refuse_repeated_name(Reader *reader, guint start, const Token *at) {
    if (reader->pending->len - start > MOST_TREE_HEIGHT)
        reader_fail(reader, STATUS_UNSUPPORTED, at->line, at->column, "there are too many arguments; the limit is %d",
                    MOST_TREE_HEIGHT);
    for (guint i = start; i < reader->pending->len; i++) {
        const Tree *other = reader->pending->pdata[i];
        if ((other->kind == TREE_KEYWORD || other->kind == TREE_PARAMETER) && other->name == at->text)
            reader_fail(reader, STATUS_INVALID, at->line, at->column, "syntax error: '%s' is given twice", at->text);
    }
}

void parse_arguments(Reader *reader) {
    guint start = parts_start(reader);
    bool after_keyword = false;
    while (!sees(reader, ")")) {
        const Token *first = reader->token;
        bool named = first->kind == TOKEN_NAME && token_is(first + 1, "=");
        Tree *argument;
        if (named || sees(reader, "**")) {
            if (named)
                refuse_repeated_name(reader, start, first);
            reader->token += named ? 2 : 1;
            argument = tree_around(reader, TREE_KEYWORD, first, parse_expression(reader));
            argument->name = named ? first->text : NULL;
            after_keyword = true;
        } else {
            if (after_keyword && !sees(reader, "*"))
                refuse_token(reader, "a keyword argument, as the one before it is");
            argument = parse_item(reader);
            if (sees_comprehension(reader))
                argument = parse_comprehension(reader, first, TREE_TUPLE, argument, NULL);
        }
        part_add(reader, argument);
        if (!takes(reader, ","))
            break;
    }
    expect(reader, ")");
}

static Tree *parse_parameter(Reader *reader, ParameterKind kind, bool annotated) {
    const Token *first = reader->token;
    const char *name = expect_name(reader), *annotation = NULL;
    if (annotated && takes(reader, ":")) {
        const char *start = reader->token->start;
        parse_item(reader);
        annotation = arena_adopt(reader->arena, g_utf8_make_valid(start, reader->token[-1].end - start));
    }
    Tree *tree = tree_around(reader, TREE_PARAMETER, first, takes(reader, "=") ? parse_expression(reader) : NULL);
    tree->name = name;
    tree->text = annotation;
    tree->variant = (int)kind;
    return tree;
}

void parse_parameters(Reader *reader, const char *closing) {
    guint start = parts_start(reader);
    ParameterKind plain = PARAMETER_EITHER;
    bool after_default = false;
    while (!sees(reader, closing)) {
        ParameterKind kind = plain;
        if (plain == PARAMETER_EITHER && takes(reader, "/")) {
            for (guint i = start; i < reader->pending->len; i++)
                ((Tree *)reader->pending->pdata[i])->variant = PARAMETER_POSITIONAL;
        } else {
            if (takes(reader, "**")) {
                kind = PARAMETER_MORE_KEYWORDS;
            } else if (plain == PARAMETER_EITHER && takes(reader, "*")) {
                kind = PARAMETER_MORE_POSITIONAL;
                plain = PARAMETER_KEYWORD;
            }
            if (kind != PARAMETER_MORE_POSITIONAL || !sees(reader, ",")) {
                refuse_repeated_name(reader, start, reader->token);
                Tree *parameter = parse_parameter(reader, kind, *closing == ')');
                if (after_default && kind == PARAMETER_EITHER && !parameter->parts[0])
                    reader_fail(reader, STATUS_INVALID, parameter->line, parameter->column,
                                "syntax error: '%s' needs a default, as the parameter before it has one",
                                parameter->name);
                after_default = parameter->parts[0] != NULL;
                part_add(reader, parameter);
            }
        }
        if (!takes(reader, ",") || kind == PARAMETER_MORE_KEYWORDS)
            break;
    }
    expect(reader, closing);
}

static Tree *parse_slice(Reader *reader) {
    const Token *first = reader->token;
    Tree *bounds[3] = {sees(reader, ":") ? NULL : parse_item(reader)};
    if (!sees(reader, ":"))
        return bounds[0];
    for (int i = 1; i < 3 && takes(reader, ":"); i++)
        if (!sees(reader, ":") && !sees(reader, ",") && !sees(reader, "]"))
            bounds[i] = parse_expression(reader);
    return tree_of(reader, TREE_SLICE, first, 3, bounds[0], bounds[1], bounds[2]);
}

static bool sees_end_of_items(const Reader *reader) {
    static const char *const starters[] = {"(",   "[",   "{",    "-",    "+",     "~",      "*",
                                           "...", "not", "None", "True", "False", "lambda", "await"};
    if (reader->token->kind != TOKEN_SIGN)
        return reader->token->kind < TOKEN_NAME;
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++)
        if (sees(reader, starters[i]))
            return false;
    return true;
}

/* One, or a tuple of those that commas part. */
static Tree *parse_several(Reader *reader, Tree *(*parse)(Reader *)) {
    const Token *first = reader->token;
    Tree *tree = parse(reader);
    if (!sees(reader, ",") && !(parse == parse_slice && tree->kind == TREE_STARRED))
        return tree;
    guint start = parts_start(reader);
    part_add(reader, tree);
    while (takes(reader, ",") && (!sees_end_of_items(reader) || (parse == parse_slice && sees(reader, ":"))))
        part_add(reader, parse(reader));
    return tree_finish(reader, TREE_TUPLE, first, start);
}

/* A call is placed at its function's name, which in a chain of methods tells one from another. */
static Tree *parse_primary(Reader *reader) {
    const Token *at = reader->token;
    for (Tree *tree = parse_atom(reader);;) {
        if (takes(reader, ".")) {
            at = reader->token;
            tree = tree_around(reader, TREE_ATTRIBUTE, at, tree);
            tree->name = expect_name(reader);
        } else if (takes(reader, "(")) {
            guint start = parts_start(reader);
            part_add(reader, tree);
            parse_arguments(reader);
            tree = tree_finish(reader, TREE_CALL, at, start);
        } else if (takes(reader, "[")) {
            tree = tree_pair(reader, TREE_INDEX, at, tree, parse_several(reader, parse_slice));
            expect(reader, "]");
        } else {
            return tree;
        }
    }
}

static Tree *parse_unary(Reader *reader) {
    const Token *first = reader->token;
    for (Operator op = OP_NEGATE; op <= OP_INVERT; op++)
        if (takes(reader, operators[op].sign))
            return with_operator(tree_around(reader, TREE_UNARY, first, descend_to(reader, parse_unary)), op);
    Tree *base =
        takes(reader, "await") ? tree_lacking(reader, first, "await", parse_primary(reader)) : parse_primary(reader);
    const Token *sign = reader->token;
    if (!takes(reader, "**"))
        return base;
    return with_operator(tree_pair(reader, TREE_BINARY, sign, base, descend_to(reader, parse_unary)), OP_POWER);
}

static Tree *parse_binary(Reader *reader, int least_precedence) {
    for (Tree *left = parse_unary(reader);;) {
        Operator op = OP_ADD;
        while (op <= OP_XOR && !sees(reader, operators[op].sign))
            op++;
        if (op > OP_XOR || operators[op].precedence < least_precedence)
            return left;
        const Token *sign = reader->token++;
        Tree *right = parse_binary(reader, operators[op].precedence + 1);
        left = with_operator(tree_pair(reader, TREE_BINARY, sign, left, right), op);
    }
}

/* OP_COUNT if there is none. */
static Operator take_comparison(Reader *reader) {
    if (takes(reader, "is"))
        return takes(reader, "not") ? OP_IS_NOT : OP_IS;
    if (sees(reader, "not") && token_is(reader->token + 1, "in")) {
        reader->token += 2;
        return OP_NOT_IN;
    }
    for (Operator op = OP_EQUAL; op <= OP_IN; op++)
        if (takes(reader, operators[op].sign))
            return op;
    return OP_COUNT;
}

static Tree *parse_negation(Reader *reader) {
    const Token *first = reader->token;
    if (takes(reader, "not"))
        return tree_around(reader, TREE_NOT, first, descend_to(reader, parse_negation));
    Tree *left = parse_binary(reader, 1);
    const Token *sign = reader->token;
    Operator op = take_comparison(reader);
    if (op == OP_COUNT)
        return left;
    guint start = parts_start(reader);
    part_add(reader, left);
    for (; op != OP_COUNT; sign = reader->token, op = take_comparison(reader))
        part_add(reader, with_operator(tree_around(reader, TREE_LINK, sign, parse_binary(reader, 1)), op));
    return tree_finish(reader, TREE_COMPARISON, first, start);
}

static Tree *parse_logical(Reader *reader, const char *word, TreeKind kind, Tree *(*parse)(Reader *)) {
    const Token *first = reader->token;
    Tree *left = parse(reader);
    while (takes(reader, word))
        left = tree_pair(reader, kind, first, left, parse(reader));
    return left;
}

static Tree *parse_conjunction(Reader *reader) {
    return parse_logical(reader, "and", TREE_AND, parse_negation);
}

Tree *parse_disjunction(Reader *reader) {
    return parse_logical(reader, "or", TREE_OR, parse_conjunction);
}

static Tree *parse_lambda(Reader *reader) {
    const Token *first = reader->token++;
    guint start = parts_start(reader);
    part_add(reader, NULL);
    parse_parameters(reader, ":");
    Tree *body = tree_around(reader, TREE_RETURN, first, parse_expression(reader));
    reader->pending->pdata[start] = body;
    Tree *function = tree_finish(reader, TREE_FUNCTION, first, start);
    function->name = intern("lambda");
    function->text = first->start;
    function->bytes = (int)(reader->token[-1].end - first->start);
    return function;
}

Tree *parse_expression(Reader *reader) {
    if (sees(reader, "lambda"))
        return descend_to(reader, parse_lambda);
    Tree *value = parse_disjunction(reader);
    const Token *word = reader->token;
    if (!takes(reader, "if"))
        return value;
    Tree *test = parse_disjunction(reader);
    expect(reader, "else");
    return tree_of(reader, TREE_CONDITIONAL, word, 3, test, value, descend_to(reader, parse_expression));
}

Tree *parse_item(Reader *reader) {
    const Token *first = reader->token;
    if (takes(reader, "*"))
        return tree_around(reader, TREE_STARRED, first, parse_expression(reader));
    if (first->kind != TOKEN_NAME || !token_is(first + 1, ":="))
        return parse_expression(reader);
    Tree *target = as_target(reader, parse_name(reader));
    reader->token++;
    return tree_pair(reader, TREE_WALRUS, first, target, parse_expression(reader));
}

Tree *parse_items(Reader *reader) {
    const Token *first = reader->token;
    if (!takes(reader, "yield"))
        return parse_several(reader, parse_item);
    takes(reader, "from");
    return tree_around(reader, TREE_YIELD, first, sees_end_of_items(reader) ? NULL : parse_several(reader, parse_item));
}

static Tree *parse_target(Reader *reader) {
    const Token *first = reader->token;
    return takes(reader, "*") ? tree_around(reader, TREE_STARRED, first, parse_primary(reader)) : parse_primary(reader);
}

Tree *parse_targets(Reader *reader) {
    return as_target(reader, parse_several(reader, parse_target));
}
