/* Parses the statements that hold blocks. */
#include "lang/syntax/reader.h"

static void expect_indent(Reader *reader) {
    if (reader->token->kind != TOKEN_INDENT)
        refuse_token(reader, "an indented block");
    reader->token++;
}

/* From its colon. */
static Tree *parse_block(Reader *reader) {
    const Token *colon = reader->token;
    guint start = parts_start(reader);
    expect(reader, ":");
    if (reader->token->kind == TOKEN_NEWLINE) {
        reader->token++;
        expect_indent(reader);
        while (reader->token->kind != TOKEN_DEDENT)
            parse_statement(reader);
        reader->token++;
    } else {
        parse_simple_statements(reader);
    }
    return tree_finish(reader, TREE_BLOCK, colon, start);
}

static Tree *parse_block_after(Reader *reader, const char *word) {
    return takes(reader, word) ? parse_block(reader) : NULL;
}

static Tree *parse_if(Reader *reader, const Token *word) {
    guint start = parts_start(reader);
    do {
        part_add(reader, parse_item(reader));
        part_add(reader, parse_block(reader));
    } while (takes(reader, "elif"));
    part_add(reader, parse_block_after(reader, "else"));
    return tree_finish(reader, TREE_IF, word, start);
}

static Tree *parse_loop(Reader *reader, const Token *word) {
    guint start = parts_start(reader);
    Tree *target = token_is(word, "for") ? parse_targets(reader) : NULL;
    if (target)
        expect(reader, "in");
    part_add(reader, parse_items(reader));
    reader->loops++;
    part_add(reader, parse_block(reader));
    reader->loops--;
    part_add(reader, parse_block_after(reader, "else"));
    part_add(reader, target);
    return tree_finish(reader, target ? TREE_FOR : TREE_WHILE, word, start);
}

static Tree *parse_try(Reader *reader, const Token *word) {
    guint start = parts_start(reader);
    part_add(reader, parse_block(reader));
    part_add(reader, NULL);
    part_add(reader, NULL);
    bool grouped = false;
    if (!sees(reader, "except") && !sees(reader, "finally"))
        refuse_token(reader, "'except' or 'finally'");
    for (const Token *at = reader->token; takes(reader, "except"); at = reader->token) {
        grouped |= takes(reader, "*");
        Tree *caught = sees(reader, ":") ? NULL : parse_expression(reader);
        Tree *target = takes(reader, "as") ? as_target(reader, parse_name(reader)) : NULL;
        part_add(reader, tree_of(reader, TREE_HANDLER, at, 3, caught, target, parse_block(reader)));
    }
    Tree *otherwise = parse_block_after(reader, "else"), *last = parse_block_after(reader, "finally");
    reader->pending->pdata[start + 1] = otherwise;
    reader->pending->pdata[start + 2] = last;
    Tree *tree = tree_finish(reader, TREE_TRY, word, start);
    return grouped ? tree_lacking(reader, word, "except*", tree) : tree;
}

static int bracket_change(const Token *token) {
    return token->kind == TOKEN_SIGN ? !!strchr("([{", *token->text) - !!strchr(")]}", *token->text) : 0;
}

/* The lexer has seen to it that each bracket is closed. */
static const Token *past_brackets(const Token *token) {
    for (int open = bracket_change(token++); open > 0;)
        open += bracket_change(token++);
    return token;
}

static Tree *parse_with(Reader *reader, const Token *word) {
    guint start = parts_start(reader);
    part_add(reader, NULL);
    bool bracketed = sees(reader, "(") && token_is(past_brackets(reader->token), ":") && takes(reader, "(");
    do {
        part_add(reader, parse_item(reader));
        part_add(reader, takes(reader, "as") ? as_target(reader, parse_expression(reader)) : NULL);
    } while (takes(reader, ",") && !sees(reader, ")"));
    if (bracketed)
        expect(reader, ")");
    Tree *block = parse_block(reader);
    reader->pending->pdata[start] = block;
    return tree_finish(reader, TREE_WITH, word, start);
}

/* `match` is a keyword only at the start of a line that opens a block. */
static bool sees_match(const Reader *reader) {
    const Token *token = reader->token;
    if (token->kind != TOKEN_NAME || strcmp(token->text, "match") != 0)
        return false;
    while (token->kind != TOKEN_NEWLINE)
        token++;
    return token_is(token - 1, ":");
}

/* Patterns are not parsed: each plain name in one counts as bound. */
static Tree *parse_match(Reader *reader) {
    const Token *word = reader->token++;
    guint start = parts_start(reader);
    part_add(reader, parse_items(reader));
    expect(reader, ":");
    if (reader->token->kind == TOKEN_NEWLINE)
        reader->token++;
    expect_indent(reader);
    while (reader->token->kind != TOKEN_DEDENT) {
        expect_name(reader);
        for (int open = 0; reader->token->kind >= TOKEN_NAME && (open || !(sees(reader, ":") || sees(reader, "if")));) {
            const Token *token = reader->token;
            open += bracket_change(token);
            if (token->kind == TOKEN_NAME && !token_is(token - 1, ".") && !token_is(token + 1, ".") &&
                !token_is(token + 1, "(") && !token_is(token + 1, "="))
                part_add(reader, as_target(reader, parse_name(reader)));
            else
                reader->token++;
        }
        if (takes(reader, "if"))
            part_add(reader, parse_item(reader));
        part_add(reader, parse_block(reader));
    }
    reader->token++;
    return tree_lacking(reader, word, "the match statement", tree_finish(reader, TREE_BLOCK, word, start));
}

static Tree *parse_body(Reader *reader, bool of_function) {
    int loops = reader->loops;
    bool in_function = reader->in_function;
    reader->loops = 0;
    reader->in_function = of_function;
    Tree *block = parse_block(reader);
    reader->loops = loops;
    reader->in_function = in_function;
    return block;
}

/* From its parameters. */
static Tree *parse_function(Reader *reader, const Token *word, const char *name) {
    guint start = parts_start(reader);
    part_add(reader, NULL);
    expect(reader, "(");
    parse_parameters(reader, ")");
    if (takes(reader, "->"))
        parse_expression(reader);
    Tree *body = parse_body(reader, true);
    reader->pending->pdata[start] = body;
    Tree *function = tree_finish(reader, TREE_FUNCTION, word, start);
    const Token *last = reader->token - 1;
    while (last->kind == TOKEN_DEDENT)
        last--;
    function->name = name;
    function->text = word->start;
    function->bytes = (int)(last->end - word->start);
    function->lacks = token_is(word, "async") ? "an async function" : NULL;
    return function;
}

/* A def or a class, with its decorators. */
static Tree *parse_definition(Reader *reader) {
    guint start = parts_start(reader);
    part_add(reader, NULL);
    part_add(reader, NULL);
    while (takes(reader, "@")) {
        part_add(reader, parse_item(reader));
        if (reader->token->kind != TOKEN_NEWLINE)
            refuse_token(reader, "the end of the line");
        reader->token++;
    }
    const Token *word = reader->token;
    bool is_class = takes(reader, "class");
    if (!is_class) {
        takes(reader, "async");
        expect(reader, "def");
    }
    Tree *target = as_target(reader, parse_name(reader));
    if (sees(reader, "["))
        reader->token = past_brackets(reader->token);
    if (is_class && takes(reader, "("))
        parse_arguments(reader);
    Tree *defined = is_class ? parse_body(reader, false) : parse_function(reader, word, target->name);
    reader->pending->pdata[start] = target;
    reader->pending->pdata[start + 1] = defined;
    return tree_finish(reader, is_class ? TREE_CLASS : TREE_DEF, word, start);
}

/* NULL if none starts here. */
static Tree *parse_compound_statement(Reader *reader) {
    const Token *word = reader->token;
    if (word->kind == TOKEN_NAME)
        return sees_match(reader) ? parse_match(reader) : NULL;
    if (takes(reader, "if"))
        return parse_if(reader, word);
    if (takes(reader, "for") || takes(reader, "while"))
        return parse_loop(reader, word);
    if (takes(reader, "try"))
        return parse_try(reader, word);
    if (takes(reader, "with"))
        return parse_with(reader, word);
    if (sees(reader, "async") && (token_is(word + 1, "for") || token_is(word + 1, "with"))) {
        reader->token++;
        return tree_lacking(reader, word, "async", parse_compound_statement(reader));
    }
    bool defines = sees(reader, "def") || sees(reader, "@") || sees(reader, "class") || sees(reader, "async");
    return defines ? parse_definition(reader) : NULL;
}

void parse_statement(Reader *reader) {
    Tree *compound = parse_compound_statement(reader);
    if (compound)
        part_add(reader, compound);
    else
        parse_simple_statements(reader);
}
