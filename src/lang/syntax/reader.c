#include "lang/syntax/reader.h"

void reader_fail(Reader *reader, Status status, int line, int column, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(reader->scratch, format, arguments);
    va_end(arguments);
    error_set(reader->error, status, (Place){reader->start.file, line, column}, "%s",
              (char *)arena_adopt(reader->arena, message_mend(reader->scratch->str)));
    longjmp(reader->escape, 1);
}

void reader_descend(Reader *reader, int line, int column) {
    if (++reader->nesting > MOST_NESTING)
        reader_fail(reader, STATUS_UNSUPPORTED, line, column, "this is nested too deeply; the limit is %d levels",
                    MOST_NESTING);
}

void refuse_token(Reader *reader, const char *expected) {
    static const char *const descriptions[TOKEN_FORMAT_END + 1] = {[TOKEN_END] = "the end of the text",
                                                                   [TOKEN_NEWLINE] = "the end of the line",
                                                                   [TOKEN_INDENT] = "an indented line",
                                                                   [TOKEN_DEDENT] = "the end of the block",
                                                                   [TOKEN_STRING] = "a string",
                                                                   [TOKEN_FORMAT_START] = "a string",
                                                                   [TOKEN_FORMAT_END] = "the end of the string"};
    const Token *token = reader->token;
    const char *found = descriptions[token->kind];
    if (!found)
        found = arena_printf(reader->arena, "'%.*s'", (int)MIN(token->end - token->start, 40), token->start);
    reader_fail(reader, STATUS_INVALID, token->line, token->column, "syntax error: found %s; expected %s", found,
                expected);
}

void expect(Reader *reader, const char *sign) {
    if (!takes(reader, sign))
        refuse_token(reader, arena_printf(reader->arena, "'%s'", sign));
}

const char *expect_name(Reader *reader) {
    if (reader->token->kind != TOKEN_NAME)
        refuse_token(reader, "a name");
    return reader->token++->text;
}

Tree *tree_finish(Reader *reader, TreeKind kind, const Token *at, guint start) {
    int count = (int)(reader->pending->len - start);
    Tree *tree = arena_alloc(reader->arena, sizeof(Tree) + (size_t)count * sizeof(Tree *));
    *tree = (Tree){.kind = kind, .line = at->line, .column = at->column, .count = count, .parts = (Tree **)(tree + 1)};
    for (int i = 0; i < count; i++) {
        tree->parts[i] = reader->pending->pdata[start + (guint)i];
        if (tree->parts[i])
            tree->height = MAX(tree->height, tree->parts[i]->height + 1);
    }
    g_ptr_array_set_size(reader->pending, (int)start);
    if (tree->height > MOST_TREE_HEIGHT)
        reader_fail(reader, STATUS_UNSUPPORTED, at->line, at->column,
                    "this expression is too long; the limit is a chain of %d operations", MOST_TREE_HEIGHT);
    return tree;
}

Tree *tree_of(Reader *reader, TreeKind kind, const Token *at, int count, Tree *a, Tree *b, Tree *c) {
    Tree *parts[] = {a, b, c};
    guint start = parts_start(reader);
    for (int i = 0; i < count; i++)
        part_add(reader, parts[i]);
    return tree_finish(reader, kind, at, start);
}

Tree *tree_lacking(Reader *reader, const Token *at, const char *construct, Tree *part) {
    Tree *tree = tree_around(reader, TREE_LACKING, at, part);
    tree->text = construct;
    return tree;
}

Tree *as_target(Reader *reader, Tree *tree) {
    if (tree->kind == TREE_NAME || tree->kind == TREE_ATTRIBUTE || tree->kind == TREE_INDEX)
        tree->binds = true;
    else if (tree->kind == TREE_TUPLE || tree->kind == TREE_LIST || tree->kind == TREE_STARRED)
        for (int i = 0; i < tree->count; i++)
            as_target(reader, tree->parts[i]);
    else
        reader_fail(reader, STATUS_INVALID, tree->line, tree->column,
                    "syntax error: this cannot be assigned to; expected a name, an item or a list of them");
    return tree;
}

static Tree *read_block(Reader *reader) {
    if (setjmp(reader->escape))
        return NULL;
    read_tokens(reader);
    const Token *first = reader->token = &g_array_index(reader->tokens, Token, 0);
    while (reader->token->kind != TOKEN_END)
        parse_statement(reader);
    return tree_finish(reader, TREE_BLOCK, first, 0);
}

Tree *parse_statements(Arena *arena, const char *text, size_t length, Place start, GError **error) {
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Reader reader = {.arena = arena,
                     .start = start,
                     .error = error,
                     .at = text,
                     .end = text + length,
                     .line = start.line,
                     .column = start.column,
                     .column_at = text,
                     .tokens = tokens,
                     .scratch = scratch,
                     .pending = pending};
    Tree *block = read_block(&reader);
    if (block)
        resolve_names(block);
    return block;
}
