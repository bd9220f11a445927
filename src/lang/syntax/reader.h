/* What the lexer and the parser share. An error jumps out of both, so all that they allocate is the reader's. */
#pragma once

#include "lang/limits.h"
#include "lang/syntax/tree.h"

#include <setjmp.h>
#include <string.h>

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_NAME,
    TOKEN_SIGN, /* punctuation, or a keyword */
    TOKEN_NUMBER,
    TOKEN_STRING,

    /* Between these are an f-string's strings, and the tokens of its fields with their braces. */
    TOKEN_FORMAT_START,
    TOKEN_FORMAT_END,
} TokenKind;

typedef struct {
    TokenKind kind;
    int line, column;
    const char *start, *end;
    const char *text; /* of a name or a sign */
    Tree *literal;    /* of a number or a string */
} Token;

typedef struct {
    Arena *arena;
    Place start;
    GError **error;
    jmp_buf escape;
    int nesting;

    /* The lexer's. */
    const char *at, *end;
    int line, column;
    const char *column_at; /* the character that is in `column` */
    GArray *tokens;
    GString *scratch;

    /* The parser's. */
    const Token *token;
    GPtrArray *pending; /* a stack of the parts of unfinished nodes */
    int loops;
    bool in_function;
} Reader;

_Noreturn void reader_fail(Reader *reader, Status status, int line, int column, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* Counts a level of recursion, which the caller takes off `nesting` again. */
void reader_descend(Reader *reader, int line, int column);

/* The lexer. */

void read_tokens(Reader *reader);

/* A token that starts, and so far ends, at the cursor. */
Token token_here(Reader *reader, TokenKind kind);

/* Ends it at the cursor. */
void token_add(Reader *reader, Token token);

/* The character that far past the cursor, or 0. */
static inline char reader_peek(const Reader *reader, int ahead) {
    return (char)(reader->end - reader->at > ahead ? reader->at[ahead] : 0);
}

/* Moves on one byte, which may end a line. */
void reader_advance(Reader *reader);

/* Reads tokens up to the !, : or } that ends the expression of an f-string's field. */
void read_field_tokens(Reader *reader);

void read_number(Reader *reader);

/* False if no string, with or without a prefix, starts at the cursor. */
bool read_string(Reader *reader);

/* Sets a string's text to a copy of this one. */
void tree_set_string(Reader *reader, Tree *tree, const char *text, size_t bytes);

/* The parser. */

static inline bool token_is(const Token *token, const char *sign) {
    return token->kind == TOKEN_SIGN && token->text[0] == sign[0] && strcmp(token->text, sign) == 0;
}

static inline bool sees(const Reader *reader, const char *sign) {
    return token_is(reader->token, sign);
}

static inline bool takes(Reader *reader, const char *sign) {
    bool seen = sees(reader, sign);
    reader->token += seen;
    return seen;
}

_Noreturn void refuse_token(Reader *reader, const char *expected);
void expect(Reader *reader, const char *sign);
const char *expect_name(Reader *reader);

/* A node is made by noting parts_start, adding its parts, and calling tree_finish. */
static inline guint parts_start(const Reader *reader) {
    return reader->pending->len;
}

static inline void part_add(Reader *reader, Tree *part) {
    g_ptr_array_add(reader->pending, part);
}

Tree *tree_finish(Reader *reader, TreeKind kind, const Token *at, guint start);

/* The same at once, for up to three parts. */
Tree *tree_of(Reader *reader, TreeKind kind, const Token *at, int count, Tree *a, Tree *b, Tree *c);

static inline Tree *tree_leaf(Reader *reader, TreeKind kind, const Token *at) {
    return tree_of(reader, kind, at, 0, NULL, NULL, NULL);
}

static inline Tree *tree_around(Reader *reader, TreeKind kind, const Token *at, Tree *part) {
    return tree_of(reader, kind, at, 1, part, NULL, NULL);
}

static inline Tree *tree_pair(Reader *reader, TreeKind kind, const Token *at, Tree *a, Tree *b) {
    return tree_of(reader, kind, at, 2, a, b, NULL);
}

Tree *tree_lacking(Reader *reader, const Token *at, const char *construct, Tree *part);

/* Checks that it can be assigned to, and marks what it binds. */
Tree *as_target(Reader *reader, Tree *tree);

Tree *parse_name(Reader *reader);
Tree *parse_expression(Reader *reader);

/* The same, or `name := value`, or `*value`. */
Tree *parse_item(Reader *reader);

/* Items, which are a tuple if there is a comma; or a yield. */
Tree *parse_items(Reader *reader);

/* What stands between `for` and `in`, or after `del`. */
Tree *parse_targets(Reader *reader);

/* Each adds parts, and takes the closing sign. */
void parse_arguments(Reader *reader);
void parse_parameters(Reader *reader, const char *closing);

/* A name, a literal, or something in brackets. */
Tree *parse_atom(Reader *reader);

/* The clauses that follow an element. */
Tree *parse_comprehension(Reader *reader, const Token *at, TreeKind made, Tree *element, Tree *value);
bool sees_comprehension(const Reader *reader);

/* Without `if` and `else`. */
Tree *parse_disjunction(Reader *reader);

/* Adds the statements of one line as parts. */
void parse_simple_statements(Reader *reader);

/* Adds one compound statement, or those of a line. */
void parse_statement(Reader *reader);
