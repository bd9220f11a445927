/* Parses names, literals, f-strings, displays and comprehensions. */
#include "lang/syntax/reader.h"

Tree *parse_name(Reader *reader) {
    Tree *tree = tree_leaf(reader, TREE_NAME, reader->token);
    tree->name = expect_name(reader);
    return tree;
}

static void parse_pieces(Reader *reader);

static void parse_field(Reader *reader) {
    const Token *opening = reader->token++;
    Tree *value = parse_items(reader), *format = NULL;
    bool labelled = takes(reader, "=");
    if (labelled) {
        Tree *label = tree_leaf(reader, TREE_STRING, opening);
        const char *source =
            arena_adopt(reader->arena, g_utf8_make_valid(opening->end, reader->token->start - opening->end));
        tree_set_string(reader, label, source, strlen(source));
        part_add(reader, label);
    }
    int conversion = takes(reader, "!") ? *expect_name(reader) : 0;
    if (takes(reader, ":")) {
        guint start = parts_start(reader);
        parse_pieces(reader);
        format = tree_finish(reader, TREE_JOINED, opening, start);
    }
    expect(reader, "}");
    Tree *field = tree_pair(reader, TREE_FIELD, opening, value, format);
    field->variant = labelled && !conversion && !format ? 'r' : conversion;
    part_add(reader, field);
}

static void parse_pieces(Reader *reader) {
    while (reader->token->kind == TOKEN_STRING || sees(reader, "{"))
        if (sees(reader, "{"))
            parse_field(reader);
        else
            part_add(reader, reader->token++->literal);
}

static Tree *parse_strings(Reader *reader) {
    const Token *first = reader->token;
    guint start = parts_start(reader);
    while (reader->token->kind == TOKEN_STRING || reader->token->kind == TOKEN_FORMAT_START) {
        const Token *token = reader->token++;
        if (token->kind == TOKEN_STRING) {
            part_add(reader, token->literal);
            continue;
        }
        parse_pieces(reader);
        if (reader->token->kind != TOKEN_FORMAT_END)
            refuse_token(reader, "the end of the string");
        reader->token++;
    }
    Tree *joined = tree_finish(reader, TREE_JOINED, first, start);
    return joined->count == 1 ? joined->parts[0] : joined;
}

bool sees_comprehension(const Reader *reader) {
    return sees(reader, "for") || sees(reader, "async");
}

Tree *parse_comprehension(Reader *reader, const Token *at, TreeKind made, Tree *element, Tree *value) {
    guint start = parts_start(reader);
    part_add(reader, element);
    part_add(reader, value);
    while (sees_comprehension(reader)) {
        const Token *first = reader->token;
        guint clause = parts_start(reader);
        takes(reader, "async");
        expect(reader, "for");
        part_add(reader, parse_targets(reader));
        expect(reader, "in");
        Tree *iterable = parse_disjunction(reader);
        part_add(reader, token_is(first, "async") ? tree_lacking(reader, first, "async for", iterable) : iterable);
        while (takes(reader, "if"))
            part_add(reader, parse_disjunction(reader));
        part_add(reader, tree_finish(reader, TREE_CLAUSE, first, clause));
    }
    Tree *tree = tree_finish(reader, TREE_COMPREHENSION, at, start);
    tree->variant = (int)made;
    return tree;
}

/* A tuple, a list or a set, whose first item is read. */
static Tree *parse_display(Reader *reader, const Token *opening, TreeKind kind, Tree *first, const char *closing) {
    Tree *tree = first;
    if (sees_comprehension(reader)) {
        tree = parse_comprehension(reader, opening, kind, first, NULL);
    } else if (kind != TREE_TUPLE || sees(reader, ",")) {
        guint start = parts_start(reader);
        part_add(reader, first);
        while (takes(reader, ",") && !sees(reader, closing))
            part_add(reader, parse_item(reader));
        tree = tree_finish(reader, kind, opening, start);
    }
    expect(reader, closing);
    return tree;
}

static Tree *parse_braces(Reader *reader, const Token *opening) {
    guint start = parts_start(reader);
    while (!sees(reader, "}")) {
        bool first = parts_start(reader) == start;
        Tree *key = takes(reader, "**") ? NULL : parse_item(reader);
        if (key && first && !sees(reader, ":"))
            return parse_display(reader, opening, TREE_SET, key, "}");
        if (key)
            expect(reader, ":");
        Tree *value = parse_expression(reader);
        if (key && first && sees_comprehension(reader)) {
            Tree *comprehension = parse_comprehension(reader, opening, TREE_DICT, key, value);
            expect(reader, "}");
            return comprehension;
        }
        part_add(reader, key);
        part_add(reader, value);
        if (!takes(reader, ","))
            break;
    }
    expect(reader, "}");
    return tree_finish(reader, TREE_DICT, opening, start);
}

Tree *parse_atom(Reader *reader) {
    const Token *token = reader->token;
    if (token->kind == TOKEN_NAME)
        return parse_name(reader);
    if (token->kind == TOKEN_NUMBER)
        return reader->token++->literal;
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_FORMAT_START)
        return parse_strings(reader);
    if (takes(reader, "("))
        return takes(reader, ")")
                   ? tree_leaf(reader, TREE_TUPLE, token)
                   : parse_display(reader, token, TREE_TUPLE,
                                   sees(reader, "yield") ? parse_items(reader) : parse_item(reader), ")");
    if (takes(reader, "["))
        return takes(reader, "]") ? tree_leaf(reader, TREE_LIST, token)
                                  : parse_display(reader, token, TREE_LIST, parse_item(reader), "]");
    if (takes(reader, "{"))
        return parse_braces(reader, token);
    if (takes(reader, "None"))
        return tree_leaf(reader, TREE_NONE, token);
    if (takes(reader, "..."))
        return tree_leaf(reader, TREE_ELLIPSIS, token);
    if (!takes(reader, "True") && !takes(reader, "False"))
        refuse_token(reader, "a value");
    Tree *truth = tree_leaf(reader, TREE_BOOL, token);
    truth->integer = token_is(token, "True");
    return truth;
}
