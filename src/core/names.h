/* Names as users type them: letter case and underscores do not count, and a near miss gets a suggestion. */
#pragma once

#include "core/error.h"

/* As strcmp, of the names in lower case and without underscores. */
int name_compare(const char *a, const char *b);
bool name_equal(const char *a, const char *b);

/* The index of `word` in the NULL-terminated `names`, or -1. */
int name_index(const char *word, const char *const *names);

/* The name that `word` is most likely a misspelling of, or NULL if none is close. */
const char *name_nearest(const char *word, const char *const *names);

/* The same, but only within one edit, or two of a long name: for where other words are welcome. */
const char *name_mistyped(const char *word, const char *const *names);

/* Refuses `word` as an unknown `what` ("attribute"), offering the nearest name or the list. Returns false. */
bool name_unknown(const char *what, const char *word, const char *const *names, Place place, GError **error);

/* The first character of a line that only looks like ASCII, such as a no-break space or a full-width comma; or 0. */
gunichar first_lookalike(const char *line);

/* Refuses such a character. Returns false. */
bool refuse_lookalike(gunichar letter, Place place, GError **error);
