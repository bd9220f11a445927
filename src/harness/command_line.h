/* Builds a command that a user can paste into a shell. */
#pragma once

#include <glib.h>

/* After a space unless it is the first, and quoted if it must be. */
void command_line_append(GString *line, const char *word);

/* The same, for a path that must not be taken for an option. */
void command_line_append_path(GString *line, const char *path);
