#include "io/python_arithmetic.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

__extension__ typedef __int128 Whole;

typedef struct {
    const char *next;
    int depth;
    bool computed;
} Reader;

static bool read_sum(Reader *reader, Whole *value);

static bool take(Reader *reader, const char *token) {
    while (g_ascii_isspace(*reader->next))
        reader->next++;
    if (strncmp(reader->next, token, strlen(token)) != 0)
        return false;
    reader->next += strlen(token);
    return true;
}

static bool read_atom(Reader *reader, Whole *value) {
    if (take(reader, "("))
        return read_sum(reader, value) && take(reader, ")");
    const char *start = reader->next;
    for (*value = 0; g_ascii_isdigit(*reader->next); reader->next++)
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, *reader->next - '0', value))
            return false;
    return reader->next > start;
}

static bool raise_to(Whole *value, Whole exponent) {
    Whole base = *value;
    for (*value = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*value, base, value)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return exponent == 0;
}

/* A power binds tighter than the sign before it. */
static bool read_factor(Reader *reader, Whole *value) {
    if (++reader->depth > MAX_DEPTH)
        return false;
    bool negated = take(reader, "-"), sound;
    if (negated || take(reader, "+")) {
        sound = read_factor(reader, value) && !(negated && __builtin_sub_overflow(0, *value, value));
    } else {
        Whole exponent;
        sound = read_atom(reader, value);
        if (sound && take(reader, "**"))
            sound = reader->computed = read_factor(reader, &exponent) && raise_to(value, exponent);
    }
    reader->depth--;
    return sound;
}

/* The quotient is rounded down, so the remainder has the divisor's sign. */
static bool divide(Whole *value, Whole divisor, bool for_remainder) {
    Whole negated;
    if (divisor == 0 || __builtin_sub_overflow(0, *value, &negated))
        return false;
    Whole remainder = *value % divisor;
    bool rounded_up = remainder != 0 && (remainder < 0) != (divisor < 0);
    *value = for_remainder ? remainder + (rounded_up ? divisor : 0) : *value / divisor - rounded_up;
    return true;
}

static bool read_product(Reader *reader, Whole *value) {
    bool sound = read_factor(reader, value);
    while (sound && (take(reader, "*") || take(reader, "//") || take(reader, "%"))) {
        char operation = reader->next[-1];
        Whole operand;
        reader->computed = true;
        sound = read_factor(reader, &operand) && (operation == '*' ? !__builtin_mul_overflow(*value, operand, value)
                                                                   : divide(value, operand, operation == '%'));
    }
    return sound;
}

static bool read_sum(Reader *reader, Whole *value) {
    bool sound = read_product(reader, value);
    while (sound && (take(reader, "+") || take(reader, "-"))) {
        bool adds = reader->next[-1] == '+';
        Whole operand;
        reader->computed = true;
        sound = read_product(reader, &operand) && !(adds ? __builtin_add_overflow(*value, operand, value)
                                                         : __builtin_sub_overflow(*value, operand, value));
    }
    return sound;
}

size_t python_arithmetic(const char *text, long double *value) {
    Reader reader = {.next = text};
    Whole whole;
    /* Anything else after it, such as the j of 1+2j, makes it another kind of number. */
    if (!read_sum(&reader, &whole) || !reader.computed || !strchr(",)]}", *reader.next))
        return 0;
    *value = (long double)whole;
    return (size_t)(reader.next - text);
}
