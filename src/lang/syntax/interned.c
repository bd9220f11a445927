#include "lang/syntax/interned.h"

#include <glib.h>

static GHashTable *names;

const char *find_interned(const char *name) {
    if (!names)
        names = g_hash_table_new(g_str_hash, g_str_equal);
    return g_hash_table_lookup(names, name);
}

const char *intern(const char *name) {
    const char *found = find_interned(name);
    if (found)
        return found;
    char *copy = g_strdup(name);
    g_hash_table_add(names, copy);
    return copy;
}
