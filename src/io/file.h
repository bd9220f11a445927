/* Reading small files, and finding them. */
#pragma once

#include "core/error.h"

/* The whole file, followed by a NUL that its length leaves out. Refuses one over `limit_mib` without reading it. */
GBytes *file_read(const char *path, int limit_mib, GError **error);

/* The text of what file_read gave, after any byte-order mark. NULL, with the error set, unless it is UTF-8. */
const char *file_text(const char *path, GBytes *bytes, GError **error);

/* The place of a byte in a file's text. */
Place place_in_text(const char *path, const char *text, const char *at);

/* Whether the name ends in `suffix`, in any letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* `path` as seen from the folder of `file`. */
char *path_beside(const char *file, const char *path);

/* Absolute and without symbolic links, whether or not the file exists yet. */
char *path_resolve(const char *path);

/* Adds `path`, or if it is a folder every file under it whose name is `wanted`, in name order. Hidden entries are
 * passed over. A folder that cannot be listed is added itself, so that reading it reports why. */
void path_expand(const char *path, bool (*wanted)(const char *name), GPtrArray *files);
