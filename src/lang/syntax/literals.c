/* The tokens of numbers, strings and f-strings. */
#include "lang/syntax/reader.h"

/* Leaves them in the scratch text, without underscores. */
static void read_digits(Reader *reader, int base) {
    for (;; reader->at++) {
        int skip = reader_peek(reader, 0) == '_', digit = g_ascii_xdigit_value(reader_peek(reader, skip));
        if (digit < 0 || digit >= base)
            return;
        reader->at += skip;
        g_string_append_c(reader->scratch, *reader->at);
    }
}

static bool read_fraction_and_exponent(Reader *reader) {
    const char *start = reader->at;
    if (reader_peek(reader, 0) == '.') {
        g_string_append_c(reader->scratch, *reader->at++);
        read_digits(reader, 10);
    }
    int sign = reader_peek(reader, 1) == '+' || reader_peek(reader, 1) == '-';
    if (g_ascii_tolower(reader_peek(reader, 0)) == 'e' && g_ascii_isdigit(reader_peek(reader, 1 + sign))) {
        g_string_append_len(reader->scratch, reader->at, 1 + sign);
        reader->at += 1 + sign;
        read_digits(reader, 10);
    }
    return reader->at != start;
}

static Tree *integer_literal(Reader *reader, const Token *token, int base) {
    const char *digits = reader->scratch->str;
    if (!*digits || (base == 10 && *digits == '0' && digits[strspn(digits, "0")]))
        reader_fail(reader, STATUS_INVALID, token->line, token->column,
                    "syntax error: this is not a number; write one as 17, 0x11, 0o21 or 0b10001");
    Tree *tree = tree_leaf(reader, TREE_INT, token);
    for (; *digits; digits++)
        if (__builtin_mul_overflow(tree->integer, (Integer)base, &tree->integer) ||
            __builtin_add_overflow(tree->integer, (Integer)g_ascii_xdigit_value(*digits), &tree->integer))
            return tree_lacking(reader, token, "an integer of over 127 bits", NULL);
    return tree;
}

void read_number(Reader *reader) {
    Token token = token_here(reader, TOKEN_NUMBER);
    int letter = *reader->at == '0' ? g_ascii_tolower(reader_peek(reader, 1)) : 0;
    int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    reader->at += base == 10 ? 0 : 2;
    g_string_truncate(reader->scratch, 0);
    read_digits(reader, base);
    bool real = base == 10 && read_fraction_and_exponent(reader);
    bool imaginary = base == 10 && g_ascii_tolower(reader_peek(reader, 0)) == 'j';
    reader->at += imaginary;
    if (real || imaginary) {
        token.literal = tree_leaf(reader, imaginary ? TREE_IMAGINARY : TREE_FLOAT, &token);
        token.literal->real = g_ascii_strtod(reader->scratch->str, NULL);
    } else {
        token.literal = integer_literal(reader, &token, base);
    }
    token_add(reader, token);
}

typedef struct {
    Token opening;
    char quote;
    int quotes; /* 1 or 3 */
    bool raw, bytes, formatted;
} Quoting;

void tree_set_string(Reader *reader, Tree *tree, const char *text, size_t bytes) {
    tree->text = memcpy(arena_alloc(reader->arena, bytes + 1), text, bytes);
    tree->bytes = (int)bytes;
    tree->characters = (int)g_utf8_strlen(tree->text, -1);
}

static bool sees_quotes(const Reader *reader, char quote, int count) {
    for (int i = 0; i < count; i++)
        if (reader_peek(reader, i) != quote)
            return false;
    return true;
}

static gunichar read_code(Reader *reader, int base, int most_digits) {
    gunichar code = 0;
    for (int digit; most_digits-- && (digit = g_ascii_xdigit_value(reader_peek(reader, 0))) >= 0 && digit < base;
         reader->at++)
        code = code * (gunichar)base + (gunichar)digit;
    return code;
}

/* The cursor is past the backslash. Returns what we lack to read it, or NULL. */
static const char *read_escape(Reader *reader, const Quoting *quoting) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char c = reader_peek(reader, 0);
    const char *simple = c ? strchr(letters, c) : NULL;
    if (quoting->raw || !c || !(simple || strchr("\n01234567xuUN", c))) {
        g_string_append_c(reader->scratch, '\\');
        if (simple || c == '\n') {
            g_string_append_c(reader->scratch, c);
            reader_advance(reader);
        }
    } else if (simple || c == '\n') {
        if (simple)
            g_string_append_c(reader->scratch, meanings[simple - letters]);
        reader_advance(reader);
    } else if (c == 'N') {
        while (!quoting->bytes && reader->at[-1] != '}' && !strchr("\n'\"", reader_peek(reader, 0)))
            reader->at++;
        return "a character given by name";
    } else {
        bool octal = g_ascii_isdigit(c);
        reader->at += !octal;
        gunichar code = octal ? read_code(reader, 8, 3) : read_code(reader, 16, c == 'x' ? 2 : c == 'u' ? 4 : 8);
        if (!code || !g_unichar_validate(code))
            return "a string that holds a null or a surrogate";
        g_string_append_unichar(reader->scratch, code);
    }
    return NULL;
}

static _Noreturn void refuse_unclosed(Reader *reader, const Quoting *quoting) {
    reader_fail(reader, STATUS_INVALID, quoting->opening.line, quoting->opening.column,
                "syntax error: this string, or a field in it, is never closed");
}

/* Up to the closing quotes, or to a brace of an f-string's field. */
static void read_characters(Reader *reader, const Quoting *quoting, bool in_field, Token token) {
    const char *lacks = quoting->bytes ? "a bytes literal" : NULL;
    g_string_truncate(reader->scratch, 0);
    while (!sees_quotes(reader, quoting->quote, quoting->quotes)) {
        char c = reader_peek(reader, 0);
        if (!c || (c == '\n' && quoting->quotes == 1 && !in_field))
            refuse_unclosed(reader, quoting);
        if (quoting->formatted && (c == '{' || c == '}')) {
            if (in_field || reader_peek(reader, 1) != c)
                break;
            reader->at++;
        }
        reader_advance(reader);
        if (c == '\\') {
            const char *escape_lacks = read_escape(reader, quoting);
            lacks = lacks ? lacks : escape_lacks;
        } else {
            g_string_append_c(reader->scratch, c);
        }
    }
    if (!lacks && !g_utf8_validate(reader->scratch->str, -1, NULL))
        lacks = "a string that is not UTF-8";
    token.literal = lacks ? tree_lacking(reader, &token, lacks, NULL) : tree_leaf(reader, TREE_STRING, &token);
    if (!lacks)
        tree_set_string(reader, token.literal, reader->scratch->str, reader->scratch->len);
    token_add(reader, token);
}

static bool read_mark(Reader *reader, const char *sign) {
    if (reader_peek(reader, 0) != *sign)
        return false;
    Token token = token_here(reader, TOKEN_SIGN);
    token.text = sign;
    reader->at++;
    token_add(reader, token);
    return true;
}

/* The inside of an f-string, or of a field's format. */
static void read_pieces(Reader *reader, const Quoting *quoting, bool in_field) {
    reader_descend(reader, quoting->opening.line, quoting->opening.column);
    for (;;) {
        read_characters(reader, quoting, in_field, token_here(reader, TOKEN_STRING));
        if (!read_mark(reader, "{"))
            break;
        read_field_tokens(reader);
        if (read_mark(reader, "!"))
            read_field_tokens(reader);
        if (read_mark(reader, ":"))
            read_pieces(reader, quoting, true);
        if (!read_mark(reader, "}"))
            refuse_unclosed(reader, quoting);
    }
    reader->nesting--;
}

bool read_string(Reader *reader) {
    Quoting quoting = {0};
    int prefix = 0;
    for (char c; prefix < 2 && (c = g_ascii_tolower(reader_peek(reader, prefix))) && strchr("rbfu", c); prefix++) {
        quoting.raw |= c == 'r';
        quoting.bytes |= c == 'b';
        quoting.formatted |= c == 'f';
    }
    quoting.quote = reader_peek(reader, prefix);
    if ((quoting.quote != '"' && quoting.quote != '\'') || (prefix == 2 && !quoting.raw))
        return false;
    quoting.opening = token_here(reader, quoting.formatted ? TOKEN_FORMAT_START : TOKEN_STRING);
    reader->at += prefix;
    quoting.quotes = sees_quotes(reader, quoting.quote, 3) ? 3 : 1;
    reader->at += quoting.quotes;
    if (quoting.formatted) {
        token_add(reader, quoting.opening);
        read_pieces(reader, &quoting, false);
        if (!sees_quotes(reader, quoting.quote, quoting.quotes))
            refuse_unclosed(reader, &quoting);
        token_add(reader, token_here(reader, TOKEN_FORMAT_END));
    } else {
        read_characters(reader, &quoting, false, quoting.opening);
    }
    reader->at += quoting.quotes;
    g_array_index(reader->tokens, Token, reader->tokens->len - 1).end = reader->at;
    return true;
}
