/* Tells the files that opsrun wrote from a user's. The mark is the fraction of a second in the file's modification
 * time, so it needs no list that could be lost, and goes as soon as anyone writes over the file. `name` is the file's
 * path under --out. A file system with coarse times keeps no mark, and every file there counts as the user's. */
#pragma once

#include <stdbool.h>

/* Moves the time back by less than a second. */
void own_file_mark(const char *path, const char *name);

bool own_file_is_marked(const char *path, const char *name);
