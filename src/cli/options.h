/* The command line's options: one table gives their parsing and their help. */
#pragma once

#include "harness/settings.h"

/* Which options a command takes. */
typedef enum {
    OPTIONS_JSON = 1 << 0,
    OPTIONS_CASES = 1 << 1,
    OPTIONS_EXECUTE = 1 << 2,
    OPTIONS_BENCH = 1 << 3,
} OptionGroups;

typedef struct {
    Arena *arena; /* for its text */
    const char *command;
    const char *const *operands; /* NULL-terminated */
    Settings settings;
    bool help, json, all_archs;
} Invocation;

/* `arguments` begin with the command's name, NULL-terminated. */
bool options_parse(char **arguments, OptionGroups groups, Invocation *invocation, GError **error);

void options_print_help(OptionGroups groups);
