/* Modules and imports. In our own files, a top-level statement runs when a name that it binds is first used. */
#include "lang/native/natives.h"

static Module *module_new(Tracer *t, const char *name, Script *script) {
    Module *module = ALLOCATE(t, Module, 1);
    *module = (Module){.name = name,
                       .script = script,
                       .globals = address_table_new(t),
                       .started = ALLOCATE(t, bool, script ? script->count : 0)};
    return module;
}

Module *module_of_script(Tracer *t, Script *script) {
    if (script->name)
        return library_module(t, script->name);
    Module *module = module_new(t, "definition", script);
    module_global(t, module, intern("__name__"))->value = value_str(module->name);
    if (script->of == SCRIPT_OF_USER)
        run_top_level(t, module);
    return module;
}

Module *library_module(Tracer *t, const char *name) {
    spend(t, 20 + (int64_t)strlen(name));
    Module *module = g_hash_table_lookup(t->modules, find_interned(name));
    if (module)
        return module;
    spend(t, 200);
    GError *error = NULL;
    Script *script = library_read(name, &error);
    if (error)
        throw_error(t, error);
    if (!script && strcmp(name, "prim") != 0 && !library_has_package(name))
        return NULL;
    module = module_new(t, intern(name), script);
    g_hash_table_insert(t->modules, (char *)module->name, module);
    return module;
}

Global *module_global(Tracer *t, Module *module, const char *name) {
    Global *global = g_hash_table_lookup(module->globals, name);
    if (!global) {
        global = ALLOCATE(t, Global, 1);
        g_hash_table_insert(module->globals, (char *)name, global);
    }
    return global;
}

static void run_binders(Tracer *t, Module *module, const char *name) {
    const Script *script = t->script;
    int line = t->line;
    for (const Binder *binder = first_binder(module->script, name); binder->name == name; binder++) {
        if (module->started[binder->statement->index])
            continue;
        module->started[binder->statement->index] = true;
        GError *error = NULL;
        const Tree *tree = statement_tree(module->script, binder->statement, &error);
        if (!tree)
            throw_error(t, error);
        execute(t, &(Frame){.module = module}, tree);
    }
    t->script = script;
    t->line = line;
}

static Value find_starred(Tracer *t, const Module *module, const char *name) {
    const char *const *starred = module->script->starred;
    Value value = {0};
    for (guint i = starred ? g_strv_length((char **)starred) : 0; i > 0 && value.kind == VALUE_UNSET; i--) {
        Module *source = library_module(t, starred[i - 1]);
        value = source ? module_find(t, source, name) : value;
    }
    return value;
}

/* Our own statements get steps of their own: one that stopped halfway would leave the module broken. */
static void settle(Tracer *t, Module *module, const char *name, Global *global) {
    int64_t steps_left = t->steps_left;
    int depth = t->depth, calls = t->calls, trying = t->trying;
    if (!t->loading++) {
        t->steps_left = MOST_STEPS;
        t->depth = t->calls = t->trying = 0;
    }
    global->settled = true;
    if (global->value.kind == VALUE_UNSET)
        global->value = native_named(module->name, name);
    if (module->script)
        run_binders(t, module, name);
    if (module->script && global->value.kind == VALUE_UNSET)
        global->value = find_starred(t, module, name);
    t->loading--;
    t->steps_left = steps_left - 100;
    t->depth = depth;
    t->calls = calls;
    t->trying = trying;
}

Value module_find(Tracer *t, Module *module, const char *name) {
    Global *global = module_global(t, module, name);
    if (!global->settled && (!module->script || module->script->of != SCRIPT_OF_USER))
        settle(t, module, name, global);
    return global->value;
}

static Module *builtins(Tracer *t) {
    return t->builtins ? t->builtins : (t->builtins = library_module(t, "builtins"));
}

Value standard_function(Tracer *t, const char *name) {
    spend(t, 5);
    return module_find(t, builtins(t), intern(name));
}

Value call_interop(Tracer *t, const char *name, const Value *arguments, int count) {
    return call_with(t, module_find(t, library_module(t, "_interop"), intern(name)), arguments, count);
}

/* The built-ins that `from numpy import *` and its like replace. */
static bool is_often_replaced(const char *name) {
    return g_strv_contains(
        (const char *[]){"abs", "all", "any", "bool", "divmod", "max", "min", "pow", "round", "sum", NULL}, name);
}

static bool is_lacking_builtin(const char *name) {
    static const char *const names[] = {
        "__builtins__", "__doc__", "__file__",     "__import__", "ascii",      "breakpoint", "bytearray",  "bytes",
        "classmethod",  "compile", "delattr",      "dir",        "eval",       "exec",       "exit",       "frozenset",
        "globals",      "hash",    "id",           "input",      "issubclass", "locals",     "memoryview", "open",
        "property",     "quit",    "staticmethod", "super",      "vars",       NULL};
    return g_strv_contains(names, name) || g_str_has_suffix(name, "Error") || g_str_has_suffix(name, "Warning") ||
           g_str_has_suffix(name, "Exit") || g_str_has_suffix(name, "Interrupt");
}

Value load_global(Tracer *t, Module *module, const char *name) {
    spend(t, 1);
    Value value = module_find(t, module, name);
    if (value.kind != VALUE_UNSET)
        return value;
    if (name[0] != '_')
        value = module_find(t, builtins(t), name);
    if (value.kind == VALUE_MODULE || (value.kind == VALUE_UNSET && g_ascii_isupper(name[0]))) {
        spend(t, 20);
        value = strcmp(name, "NotImplemented") == 0 ? (Value){.kind = VALUE_NOT_IMPLEMENTED} : exception_class(name);
    }
    if (module->star_import && (value.kind == VALUE_UNSET || is_often_replaced(name)))
        return (Value){.kind = VALUE_SPOILED, .failure = module->star_import};
    if (value.kind == VALUE_UNSET && is_lacking_builtin(name))
        throw_unsupported(t, "the built-in %s is not supported", name);
    return value;
}

static Module *imported_module(Tracer *t, const char *name) {
    bool private = strcmp(name, "prim") == 0 || name[0] == '_' || strstr(name, "._");
    Module *module = private && in_users_code(t) ? NULL : library_module(t, name);
    if (!module)
        throw_unsupported(t, "the module %s is not supported; no other file is read", name);
    return module;
}

typedef struct {
    const Tree *tree;
    Value value;
} Import;

/* `import a.b` binds a, which is of use without b. */
static void find_imported(Tracer *t, void *context) {
    Import *import = context;
    const Tree *tree = import->tree;
    if (!tree->variant || t->trying)
        import->value = value_module(imported_module(t, tree->name));
    if (tree->variant)
        import->value = value_module(imported_module(t, tree->parts[0]->name));
    if (tree->text)
        import->value = get_attribute(t, import->value, tree->text);
}

Flow execute_import(Tracer *t, Frame *frame, const Tree *tree) {
    const Tree *target = tree->parts[0];
    if (!target) {
        if (in_users_code(t) && strcmp(tree->name, "typing") != 0)
            throw_unsupported(t, "`from %s import *` is not supported; import names one by one", tree->name);
        return FLOW_ON;
    }
    Import import = {.tree = tree};
    const Failure *failure = attempt(t, find_imported, &import);
    if (failure && (t->trying || frame->module->script->of != SCRIPT_OF_USER))
        throw_failure(t, failure);
    if (failure) {
        Failure *spoiler = memcpy(ALLOCATE(t, Failure, 1), failure, sizeof *failure);
        spoiler->statement = tree;
        import.value = (Value){.kind = VALUE_SPOILED, .failure = spoiler};
    }
    assign(t, frame, target, import.value);
    if (target->hops == HOPS_GLOBAL && !tree->variant)
        module_global(t, frame->module, target->name)->origin =
            tree->text ? arena_printf(t->arena, "%s.%s", tree->name, tree->text) : tree->name;
    return FLOW_ON;
}
