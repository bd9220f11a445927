#include "core/typed.h"

#include "core/names.h"

#include <math.h>
#include <string.h>

static bool parse_whole(const char *digits, long double *value) {
    guint base = g_str_has_prefix(digits, "0x") ? 16 : g_str_has_prefix(digits, "0o") ? 8 : 10;
    guint64 whole;
    if (!g_ascii_string_to_unsigned(digits + (base == 10 ? 0 : 2), base, 0, UINT64_MAX, &whole, NULL))
        return false;
    *value = (long double)whole;
    return true;
}

static bool parse_magnitude(const char *text, long double *value) {
    const char *word = text + (text[0] == '.');
    if (g_ascii_strcasecmp(word, "inf") == 0 || g_ascii_strcasecmp(word, "infinity") == 0)
        *value = INFINITY;
    else if (g_ascii_strcasecmp(word, "nan") == 0)
        *value = NAN;
    else if (!parse_whole(text, value)) {
        char *end;
        *value = g_ascii_strtod(text, &end);
        return g_ascii_isdigit(word[0]) && !*end && !strpbrk(text, "xX") && isfinite(*value);
    }
    return true;
}

bool text_to_real(const char *text, long double *value) {
    if (!parse_magnitude(text + (text[0] == '-' || text[0] == '+'), value))
        return false;
    *value = text[0] == '-' ? -*value : *value;
    return true;
}

/* "1.5", "2j", "1-2j", and Python's "(1 + 2j)". */
static bool text_to_complex(const char *text, Scalar *value) {
    long double real = 0, imaginary = 0;
    if (!text_to_real(text, &real)) {
        g_autofree char *parts = g_strdup(text);
        size_t length = 0;
        for (const char *next = text; *next; next++)
            if (!strchr("()", *next) &&
                (*next != ' ' || !(strspn(next + 1, "+-") || (length && strchr("+-", parts[length - 1])))))
                parts[length++] = *next;
        if (length == 0 || g_ascii_tolower(parts[length - 1]) != 'j')
            return false;
        parts[--length] = '\0';
        while (length > 0 && !(strspn(parts + length, "+-") && g_ascii_tolower(parts[length - 1]) != 'e'))
            length--;
        if (!text_to_real(parts + length, &imaginary))
            return false;
        parts[length] = '\0';
        real = 0;
        if (length > 0 && !text_to_real(parts, &real))
            return false;
    }
    *value = scalar_from_parts(real, imaginary);
    return true;
}

bool node_to_text(const Node *node, const char *what, const char **value, GError **error) {
    *value = node->text;
    return node->kind == NODE_SCALAR || node_refuse(node, what, "a single word or text", error);
}

bool node_to_bool(const Node *node, const char *what, bool *value, GError **error) {
    static const char *const spellings[] = {"false", "true", "0", "1", NULL};
    int spelling = node->kind == NODE_SCALAR ? name_index(node->text, spellings) : -1;
    *value = spelling % 2 == 1;
    return spelling >= 0 || node_refuse(node, what, "true or false", error);
}

bool node_to_real(const Node *node, const char *what, long double *value, GError **error) {
    return (node->kind == NODE_SCALAR && text_to_real(node->text, value)) ||
           node_refuse(node, what, "a number that float64 can hold, such as 3, -0.5, 1e-3 or inf", error);
}

bool node_to_complex(const Node *node, const char *what, Scalar *value, GError **error) {
    return (node->kind == NODE_SCALAR && text_to_complex(node->text, value)) ||
           node_refuse(node, what, "a number, such as 3, -0.5, 1e-3 or 1+2j", error);
}

static bool node_to_whole(const Node *node, const char *what, DType dtype, long double *value, GError **error) {
    const DTypeTraits *traits = dtype_traits(dtype);
    if (node->kind != NODE_SCALAR || !text_to_real(node->text, value) || *value != truncl(*value))
        return node_refuse(node, what, "a whole number", error);
    if (fabsl(*value) >= 0x1p53L && isfinite(*value) && strpbrk(node->text, ".eE") && !strchr(node->text, 'x'))
        return node_refuse(node, what, "written in plain digits, since from 2^53 a decimal is not exact", error);
    if (*value < traits->lowest || *value > traits->highest)
        return invalid_at(error, node->place, "%s is %.80s; it must be from %.0Lf to %.0Lf, to fit %s", what,
                          node->text, traits->lowest, traits->highest, traits->name);
    *value += 0; /* An integer has no negative zero. */
    return true;
}

bool node_to_integer(const Node *node, const char *what, int64_t *value, GError **error) {
    long double whole = 0;
    bool read = node_to_whole(node, what, DTYPE_INT64, &whole, error);
    *value = read ? (int64_t)whole : 0;
    return read;
}

bool node_to_unsigned(const Node *node, const char *what, uint64_t *value, GError **error) {
    long double whole = 0;
    bool read = node_to_whole(node, what, DTYPE_UINT64, &whole, error);
    *value = read ? (uint64_t)whole : 0;
    return read;
}

bool node_to_dtype(const Node *node, const char *what, DType *value, GError **error) {
    if (node->kind != NODE_SCALAR)
        return node_refuse(node, what, "a dtype, such as float32", error);
    *value = dtype_from_name(node->text);
    if (*value != DTYPE_NONE)
        return true;
    g_autoptr(Arena) arena = arena_new();
    return name_unknown("dtype", node->text, dtype_names(arena), node->place, error);
}

bool node_to_choice(const Node *node, const char *what, const char *const *choices, int *value, GError **error) {
    const char *word;
    if (!node_to_text(node, what, &word, error))
        return false;
    *value = name_index(word, choices);
    return *value >= 0 || name_unknown(what, word, choices, node->place, error);
}

static bool overflows(long double typed, long double stored) {
    return isfinite(typed) && !isfinite(stored);
}

/* A cast would saturate, or give NaN. */
static bool minifloat_lacks(DType dtype, long double typed, long double stored) {
    if (dtype_in(dtype, DTYPES_FLOAT4))
        return !(fabsl(typed) <= dtype_traits(dtype)->highest);
    return dtype_in(dtype, DTYPES_FLOAT8) && (overflows(typed, stored) || (isnan(stored) && !isnan(typed)));
}

bool node_to_element(const Node *node, const char *what, DType dtype, Scalar *value, GError **error) {
    long double real = 0;
    bool truth = false, read;
    if (dtype_in(dtype, DTYPES_STORED_COMPLEX)) {
        read = node_to_complex(node, what, value, error);
    } else {
        read = dtype == DTYPE_BOOL                      ? node_to_bool(node, what, &truth, error)
               : dtype_in(dtype, DTYPES_STORED_INTEGER) ? node_to_whole(node, what, dtype, &real, error)
                                                        : node_to_real(node, what, &real, error);
        *value = truth ? 1 : real;
    }
    if (!read)
        return false;
    Scalar stored = dtype_round(dtype, *value);
    if (minifloat_lacks(dtype, real, creall(stored)))
        return invalid_at(error, node->place, "%s is %.80s; it must be from %Lg to %Lg, to fit %s", what, node->text,
                          dtype_traits(dtype)->lowest, dtype_traits(dtype)->highest, dtype_name(dtype));
    if (overflows(creall(*value), creall(stored)) || overflows(cimagl(*value), cimagl(stored)))
        return invalid_at(error, node->place, "%s is %.80s, beyond %s's largest value %Lg; use a wider dtype, or inf",
                          what, node->text, dtype_name(dtype), dtype_traits(dtype)->highest);
    return true;
}
