#include "core/names.h"

#include <string.h>

enum { LONGEST_NAME = 48, MOST_NAMES_LISTED = 32 };

int name_compare(const char *a, const char *b) {
    for (;; a++, b++) {
        while (*a == '_')
            a++;
        while (*b == '_')
            b++;
        int order = (guchar)g_ascii_tolower(*a) - (guchar)g_ascii_tolower(*b);
        if (order || !*a)
            return order;
    }
}

bool name_equal(const char *a, const char *b) {
    return name_compare(a, b) == 0;
}

int name_index(const char *word, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (name_equal(word, names[i]))
            return i;
    return -1;
}

static int fold(const char *name, char folded[LONGEST_NAME]) {
    int length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (*name != '_')
            folded[length++] = g_ascii_tolower(*name);
    return length;
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static int edit_distance(const char *word, const char *name) {
    char a[LONGEST_NAME], b[LONGEST_NAME];
    int rows = fold(word, a), columns = fold(name, b);
    int edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int best = i + j;
            if (i > 0 && j > 0)
                best = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[rows][columns];
}

const char *name_nearest(const char *word, const char *const *names) {
    const char *nearest = NULL;
    int fewest = (int)MIN(strlen(word), LONGEST_NAME) / 3 + 2;
    for (int i = 0; names[i]; i++) {
        int edits = edit_distance(word, names[i]);
        if (edits < fewest && edits < (int)strlen(names[i])) {
            fewest = edits;
            nearest = names[i];
        }
    }
    return nearest;
}

const char *name_mistyped(const char *word, const char *const *names) {
    const char *nearest = name_nearest(word, names);
    return nearest && edit_distance(word, nearest) <= (strlen(nearest) < 10 ? 1 : 2) ? nearest : NULL;
}

gunichar first_lookalike(const char *line) {
    for (gunichar letter;
         (letter = g_utf8_get_char_validated(line, -1)) && letter != '\n' && g_unichar_validate(letter);
         line = g_utf8_next_char(line)) {
        gunichar plain = letter;
        g_unichar_fully_decompose(letter, TRUE, &plain, 1);
        bool stands_for_ascii = plain < 0x80 && g_unichar_fully_decompose(letter, TRUE, NULL, 0) == 1;
        if (letter >= 0x80 && (stands_for_ascii || g_unichar_ispunct(letter) || g_unichar_iszerowidth(letter)))
            return letter;
    }
    return 0;
}

bool refuse_lookalike(gunichar letter, Place place, GError **error) {
    char text[8] = {0};
    g_unichar_to_utf8(letter, text);
    return invalid_at(error, place, "'%s' (U+%04X) is not the ASCII character that it looks like; type it again", text,
                      letter);
}

bool name_unknown(const char *what, const char *word, const char *const *names, Place place, GError **error) {
    if (first_lookalike(word))
        return refuse_lookalike(first_lookalike(word), place, error);
    const char *nearest = name_nearest(word, names);
    guint count = g_strv_length((char **)names);
    if (nearest)
        return invalid_at(error, place, "unknown %s '%.80s'; did you mean '%s'?", what, word, nearest);
    if (count == 0)
        return invalid_at(error, place, "unknown %s '%.80s'; there is none to give here, so remove it", what, word);
    if (count > MOST_NAMES_LISTED)
        return invalid_at(error, place, "unknown %s '%.80s'; `opsrun list` shows what exists", what, word);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return invalid_at(error, place, "unknown %s '%.80s'; use one of %s", what, word, list);
}
