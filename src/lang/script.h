/* A file's statements. A user's file is parsed whole. Of one of ours, a `def` is parsed when it is first needed. */
#pragma once

#include "lang/syntax/tree.h"
#include "lang/trace.h"

typedef enum {
    SCRIPT_OF_USER,
    SCRIPT_OF_BUILT_IN, /* an operator's */
    SCRIPT_OF_LIBRARY,  /* library/: torch and numpy */
    SCRIPT_OF_STANDARD, /* standard/: Python's own modules and methods */
} ScriptOf;

typedef struct {
    int index;
    const char *defines; /* the name of a def, or NULL */
    const Tree *tree;    /* NULL until it is parsed from the rest */
    const char *text;
    size_t length;
    int line;
} Statement;

typedef struct {
    const char *name;
    Statement *statement;
} Binder;

struct Script {
    Arena *arena;
    ScriptOf of;
    const char *name; /* of a library's module, or NULL */
    Place start;
    Statement **statements;
    int count;
    bool imports_torch;

    /* Of our own files: which statements bind or change each name, and the modules imported with *, last first. */
    const Binder *binders;
    int binder_count;
    const char *const *starred;
};

/* The name's binders follow one another in the order of the file, up to one of another name. */
const Binder *first_binder(const Script *script, const char *name);

const Tree *statement_tree(const Script *script, Statement *statement, GError **error);

/* Whether there is a library module of this name, or one inside it. */
bool library_has_package(const char *name);

/* As library_script, but a fault in the file is an error. Without one, NULL means that there is no such module. */
Script *library_read(const char *module, GError **error);
