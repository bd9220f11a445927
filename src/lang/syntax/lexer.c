/* Text into tokens: lines, indentation, names and signs. */
#include "lang/syntax/reader.h"

#include <stdlib.h>

enum { TAB_STOP = 8 };

/* In strcmp's order. */
static const char *const keywords[] = {"False",  "None",   "True",    "and",      "as",       "assert", "async",
                                       "await",  "break",  "class",   "continue", "def",      "del",    "elif",
                                       "else",   "except", "finally", "for",      "from",     "global", "if",
                                       "import", "in",     "is",      "lambda",   "nonlocal", "not",    "or",
                                       "pass",   "raise",  "return",  "try",      "while",    "with",   "yield"};

/* Each comes before those that it starts with. */
static const char *const signs[] = {"(",  ")",   ",",  "[",  "]",  "{",  "}",   "...", ".",  "==", "=",   ":=",
                                    ":",  "**=", "**", "*=", "*",  "+=", "+",   "->",  "-=", "-",  "//=", "//",
                                    "/=", "/",   "%=", "%",  "@=", "@",  "<<=", "<<",  "<=", "<",  ">>=", ">>",
                                    ">=", ">",   "!=", "&=", "&",  "|=", "|",   "^=",  "^",  "~",  ";"};

void reader_advance(Reader *reader) {
    if (*reader->at++ != '\n')
        return;
    reader->line++;
    reader->column = reader->start.column;
    reader->column_at = reader->at;
}

Token token_here(Reader *reader, TokenKind kind) {
    for (; reader->column_at < reader->at; reader->column_at++)
        reader->column += (*reader->column_at & 0xC0) != 0x80;
    return (Token){.kind = kind, .line = reader->line, .column = reader->column, .start = reader->at};
}

void token_add(Reader *reader, Token token) {
    token.end = reader->at;
    g_array_append_val(reader->tokens, token);
}

static _Noreturn void refuse_character(Reader *reader) {
    Token at = token_here(reader, TOKEN_END);
    gunichar letter = g_utf8_get_char_validated(reader->at, reader->end - reader->at);
    if (!g_unichar_validate(letter))
        reader_fail(reader, STATUS_INVALID, at.line, at.column, "this is not UTF-8; save the file as UTF-8");
    reader_fail(reader, STATUS_INVALID, at.line, at.column,
                "syntax error: '%.*s' (U+%04X) cannot stand here; only a string or a comment may hold it",
                g_unichar_isprint(letter) ? g_utf8_skip[(guchar)*reader->at] : 0, reader->at, letter);
}

/* Spaces, a comment, and joined lines. */
static void skip_blanks(Reader *reader, bool in_brackets) {
    for (char c; (c = reader_peek(reader, 0));) {
        if (c == '#') {
            const char *end = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
            reader->at = end ? end : reader->end;
        } else if (c == '\\' && reader_peek(reader, 1) == '\n') {
            reader->at++;
            reader_advance(reader);
        } else if (c == ' ' || c == '\t' || c == '\f' || (c == '\n' && in_brackets)) {
            reader_advance(reader);
        } else {
            return;
        }
    }
}

/* The bytes of the character at the cursor if a name may hold it, or 0. */
static int name_character(const Reader *reader) {
    char c = reader_peek(reader, 0);
    if (!(c & 0x80))
        return g_ascii_isalnum(c) || c == '_';
    gunichar letter = g_utf8_get_char_validated(reader->at, reader->end - reader->at);
    bool fits = g_unichar_validate(letter) && (g_unichar_isalnum(letter) || g_unichar_ismark(letter) || letter == 0xB7);
    return fits ? g_utf8_skip[(guchar)c] : 0;
}

static int by_keyword(const void *word, const void *keyword) {
    return strcmp(word, *(const char *const *)keyword);
}

static void read_name(Reader *reader) {
    Token token = token_here(reader, TOKEN_NAME);
    for (int bytes; (bytes = name_character(reader));)
        reader->at += bytes;
    const char *name =
        g_string_append_len(g_string_truncate(reader->scratch, 0), token.start, reader->at - token.start)->str;
    const char *const *keyword = bsearch(name, keywords, G_N_ELEMENTS(keywords), sizeof *keywords, by_keyword);
    if (!g_str_is_ascii(name))
        name = arena_adopt(reader->arena, g_utf8_normalize(name, -1, G_NORMALIZE_NFKC));
    token.kind = keyword ? TOKEN_SIGN : TOKEN_NAME;
    token.text = keyword ? *keyword : intern(name);
    token_add(reader, token);
}

static void read_sign(Reader *reader) {
    Token token = token_here(reader, TOKEN_SIGN);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        int length = 0;
        while (signs[i][length] && signs[i][length] == reader_peek(reader, length))
            length++;
        if (!signs[i][length]) {
            token.text = signs[i];
            reader->at += length;
            token_add(reader, token);
            return;
        }
    }
    refuse_character(reader);
}

static void read_token(Reader *reader);

static void read_brackets(Reader *reader) {
    Token opening = token_here(reader, TOKEN_SIGN);
    reader_descend(reader, opening.line, opening.column);
    read_sign(reader);
    for (skip_blanks(reader, true); !strchr(")]}", reader_peek(reader, 0)); skip_blanks(reader, true))
        read_token(reader);
    if (reader->at == reader->end)
        reader_fail(reader, STATUS_INVALID, opening.line, opening.column, "syntax error: this '%c' is never closed",
                    *opening.start);
    read_sign(reader);
    reader->nesting--;
}

/* Or an opening bracket and all up to its closing one. */
static void read_token(Reader *reader) {
    char c = reader_peek(reader, 0);
    if (c == '(' || c == '[' || c == '{')
        read_brackets(reader);
    else if (g_ascii_isdigit(c) || (c == '.' && g_ascii_isdigit(reader_peek(reader, 1))))
        read_number(reader);
    else if (read_string(reader))
        return;
    else if (name_character(reader))
        read_name(reader);
    else
        read_sign(reader);
}

void read_field_tokens(Reader *reader) {
    for (;;) {
        skip_blanks(reader, true);
        char c = reader_peek(reader, 0);
        if (!c || c == '}' || c == ':' || (c == '!' && reader_peek(reader, 1) != '='))
            return;
        read_token(reader);
    }
}

static int read_indentation(Reader *reader) {
    int width = 0;
    for (char c; (c = reader_peek(reader, 0)) == ' ' || c == '\t' || c == '\f'; reader->at++)
        width = c == ' ' ? width + 1 : c == '\t' ? (width / TAB_STOP + 1) * TAB_STOP : 0;
    return width;
}

/* `widths` are those of the open blocks, and the result is how many are open now. */
static int change_block(Reader *reader, int *widths, int open, int width) {
    Token at = token_here(reader, TOKEN_INDENT);
    if (width > widths[open]) {
        reader_descend(reader, at.line, at.column);
        token_add(reader, at);
        widths[++open] = width;
    }
    for (; width < widths[open]; open--, reader->nesting--)
        token_add(reader, token_here(reader, TOKEN_DEDENT));
    if (width != widths[open])
        reader_fail(reader, STATUS_INVALID, at.line, at.column,
                    "syntax error: this line's indentation matches no block around it");
    return open;
}

void read_tokens(Reader *reader) {
    int widths[MOST_NESTING + 1] = {0}, open = 0;
    while (reader->at < reader->end) {
        int width = read_indentation(reader);
        skip_blanks(reader, false);
        if (!strchr("\n", reader_peek(reader, 0))) {
            open = change_block(reader, widths, open, width);
            for (; !strchr("\n", reader_peek(reader, 0)); skip_blanks(reader, false))
                read_token(reader);
            token_add(reader, token_here(reader, TOKEN_NEWLINE));
        }
        if (reader->at < reader->end)
            reader_advance(reader);
    }
    change_block(reader, widths, open, 0);
    token_add(reader, token_here(reader, TOKEN_END));
}
