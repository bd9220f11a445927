/* Parses the statements that hold no block. */
#include "lang/syntax/reader.h"

static bool sees_end(const Reader *reader) {
    return reader->token->kind == TOKEN_NEWLINE || sees(reader, ";");
}

static const char *parse_module_name(Reader *reader) {
    GString *name = g_string_truncate(reader->scratch, 0);
    while (sees(reader, ".") || sees(reader, "..."))
        g_string_append(name, reader->token++->text);
    if (!name->len || !sees(reader, "import")) {
        g_string_append(name, expect_name(reader));
        while (takes(reader, "."))
            g_string_append(g_string_append_c(name, '.'), expect_name(reader));
    }
    return intern(name->str);
}

/* Each name that is imported becomes a statement. `from` is NULL for a plain import. */
static void parse_imported(Reader *reader, const char *from) {
    const Token *first = reader->token;
    Tree *target = from && takes(reader, "*") ? NULL : parse_name(reader);
    const char *member = from && target ? target->name : NULL, *module = from;
    if (!from) {
        reader->token = first;
        module = parse_module_name(reader);
    }
    bool renamed = target && takes(reader, "as");
    if (renamed)
        target = parse_name(reader);
    Tree *tree = tree_around(reader, TREE_IMPORT, first, target ? as_target(reader, target) : NULL);
    tree->name = module;
    tree->text = member;
    tree->variant = !from && !renamed;
    part_add(reader, tree);
}

static void parse_import(Reader *reader) {
    const char *from = takes(reader, "from") ? parse_module_name(reader) : NULL;
    expect(reader, "import");
    bool bracketed = from && takes(reader, "(");
    do
        parse_imported(reader, from);
    while (takes(reader, ",") && !(bracketed && sees(reader, ")")));
    if (bracketed)
        expect(reader, ")");
}

/* OP_COUNT if there is none. */
static Operator take_augmenting_sign(Reader *reader) {
    for (Operator op = OP_ADD; reader->token->kind == TOKEN_SIGN && op <= OP_XOR; op++) {
        size_t length = strlen(operators[op].sign);
        if (strncmp(reader->token->text, operators[op].sign, length) == 0 &&
            strcmp(reader->token->text + length, "=") == 0) {
            reader->token++;
            return op;
        }
    }
    return OP_COUNT;
}

static Tree *parse_assignment(Reader *reader) {
    const Token *first = reader->token;
    Tree *value = parse_items(reader);
    const Token *sign = reader->token;
    if (takes(reader, ":")) {
        parse_expression(reader);
        return tree_pair(reader, TREE_ASSIGN, first, takes(reader, "=") ? parse_items(reader) : NULL,
                         as_target(reader, value));
    }
    if (sees(reader, "=")) {
        guint start = parts_start(reader);
        part_add(reader, NULL);
        for (; takes(reader, "="); value = parse_items(reader))
            part_add(reader, as_target(reader, value));
        reader->pending->pdata[start] = value;
        return tree_finish(reader, TREE_ASSIGN, first, start);
    }
    Operator op = take_augmenting_sign(reader);
    if (op == OP_COUNT)
        return tree_around(reader, TREE_EXPRESSION, first, value);
    if (!as_target(reader, value)->binds)
        reader_fail(reader, STATUS_INVALID, sign->line, sign->column, "syntax error: %s takes one target", sign->text);
    Tree *tree = tree_pair(reader, TREE_AUGMENTED, sign, value, parse_items(reader));
    tree->variant = (int)op;
    return tree;
}

static Tree *parse_declaration(Reader *reader, TreeKind kind, const Token *word) {
    guint start = parts_start(reader);
    do
        part_add(reader, parse_name(reader));
    while (takes(reader, ","));
    return tree_finish(reader, kind, word, start);
}

static Tree *parse_type_alias(Reader *reader) {
    const Token *word = reader->token++;
    Tree *target = as_target(reader, parse_name(reader));
    while (!sees_end(reader) && reader->token->kind != TOKEN_END)
        reader->token++;
    return tree_lacking(reader, word, "the type statement", target);
}

static void require_context(Reader *reader, const Token *word, bool within, const char *context) {
    if (!within)
        reader_fail(reader, STATUS_INVALID, word->line, word->column, "syntax error: '%s' is outside any %s",
                    word->text, context);
}

static Tree *parse_simple_statement(Reader *reader) {
    const Token *word = reader->token;
    if (word->kind == TOKEN_NAME)
        return word[1].kind == TOKEN_NAME && strcmp(word->text, "type") == 0 ? parse_type_alias(reader)
                                                                             : parse_assignment(reader);
    if (takes(reader, "return")) {
        require_context(reader, word, reader->in_function, "function");
        return tree_around(reader, TREE_RETURN, word, sees_end(reader) ? NULL : parse_items(reader));
    }
    if (takes(reader, "break") || takes(reader, "continue")) {
        require_context(reader, word, reader->loops > 0, "loop");
        return tree_leaf(reader, token_is(word, "break") ? TREE_BREAK : TREE_CONTINUE, word);
    }
    if (takes(reader, "assert")) {
        Tree *test = parse_expression(reader);
        return tree_pair(reader, TREE_ASSERT, word, test, takes(reader, ",") ? parse_expression(reader) : NULL);
    }
    if (takes(reader, "raise")) {
        Tree *raised = sees_end(reader) ? NULL : parse_expression(reader);
        return tree_pair(reader, TREE_RAISE, word, raised, takes(reader, "from") ? parse_expression(reader) : NULL);
    }
    if (takes(reader, "pass"))
        return tree_leaf(reader, TREE_BLOCK, word);
    if (takes(reader, "del"))
        return tree_around(reader, TREE_DELETE, word, parse_targets(reader));
    if (takes(reader, "global"))
        return parse_declaration(reader, TREE_GLOBAL, word);
    if (takes(reader, "nonlocal"))
        return parse_declaration(reader, TREE_NONLOCAL, word);
    return parse_assignment(reader);
}

void parse_simple_statements(Reader *reader) {
    do {
        if (sees(reader, "import") || sees(reader, "from"))
            parse_import(reader);
        else
            part_add(reader, parse_simple_statement(reader));
    } while (takes(reader, ";") && reader->token->kind != TOKEN_NEWLINE);
    if (reader->token->kind != TOKEN_NEWLINE)
        refuse_token(reader, "the end of the line");
    reader->token++;
}
