/* The top level of a user's file. Its statements run in order, as Python's import would run them. One that cannot is
 * passed over, but spoils whatever it might have bound or changed, so that using any of that is refused. */
#include "lang/run/tracer.h"

enum { LEAST_STEPS = 200, MOST_SEARCHED = 20000000 };

/* All that a failed statement can reach: through names, the functions that they hold, and what those name. */
typedef struct {
    Tracer *t;
    Module *module;
    Failure *failure;
    GHashTable *seen;   /* trees and globals */
    GPtrArray *trees;   /* yet to be read */
    GArray *values;     /* that have been reached */
    GPtrArray *rebound; /* names that a function declares global */
    bool at_top;        /* the statement itself is being read */
    bool changes, rebinds_outer, changes_everything;
    int64_t searched;
} Reach;

bool may_change_values(const Tree *tree) {
    static const char *const methods[] = {"__delitem__", "__iadd__",      "__setitem__", "append",         "at",
                                          "clear",       "copyto",        "delitem",     "discard",        "extend",
                                          "fill",        "fill_diagonal", "iadd",        "insert",         "place",
                                          "pop",         "popitem",       "put",         "put_along_axis", "putmask",
                                          "remove",      "resize",        "reverse",     "setdefault",     "setitem",
                                          "shuffle",     "update",        NULL};
    if (tree->kind == TREE_KEYWORD)
        return !tree->name || strcmp(tree->name, "out") == 0 || strcmp(tree->name, "inplace") == 0;
    if (tree->kind == TREE_EXPRESSION)
        return tree->parts[0]->count &&
               (tree->parts[0]->kind != TREE_CALL || g_strcmp0(tree->parts[0]->parts[0]->name, "print") != 0);
    if (tree->kind == TREE_ATTRIBUTE && !tree->binds)
        return g_strv_contains(methods, tree->name) ||
               (g_str_has_suffix(tree->name, "_") && !g_str_has_suffix(tree->name, "__"));
    if (tree->kind == TREE_ATTRIBUTE)
        return g_strcmp0(tree->parts[0]->name, "self") != 0;
    return tree->kind == TREE_AUGMENTED || (tree->kind == TREE_INDEX && tree->binds);
}

bool call_may_change_values(Tracer *t, Module *module, const Tree *call) {
    const Tree *called = call->parts[0], *root = called->kind == TREE_ATTRIBUTE ? root_name(called) : NULL;
    Value owner = root && root->hops == HOPS_GLOBAL ? module_find(t, module, root->name) : (Value){0};
    if (owner.kind != VALUE_MODULE)
        return g_strcmp0(called->name, "sort") == 0 || g_strcmp0(called->name, "add") == 0;
    int positional = 0;
    for (int i = 1; i < call->count; i++)
        positional += call->parts[i]->kind != TREE_KEYWORD;
    return positional > 1 && module_find(t, owner.module, called->name).kind == VALUE_RECORD;
}

static void reach_tree(Reach *reach, const Tree *tree) {
    if (g_hash_table_add(reach->seen, (Tree *)tree))
        g_ptr_array_add(reach->trees, (Tree *)tree);
}

static void reach_values(Reach *reach, const Value *values, int count) {
    for (int i = 0; i < count; i++) {
        Value value = values[i];
        reach->searched++;
        if (value.kind == VALUE_BOUND) {
            reach->changes = true;
            value = value.bound->self;
        }
        if (value.kind == VALUE_SPOILED) {
            reach->changes |= value.failure->statement->kind == TREE_IMPORT;
            reach_tree(reach, value.failure->statement);
            if (value.failure->named)
                reach_values(reach, &(Value){.kind = VALUE_TUPLE, .list = value.failure->named}, 1);
        } else if (value.kind >= VALUE_SLICE && !value.object->of_library && value.object->visit != reach->t->visit) {
            value.object->visit = reach->t->visit;
            g_array_append_val(reach->values, value);
        }
    }
}

static void reach_contents(Reach *reach, Value value) {
    if (value.kind <= VALUE_LIST) {
        reach_values(reach, value.list->items, value.list->count);
    } else if (value.kind <= VALUE_SET) {
        reach_values(reach, value.dict->keys.items, value.dict->keys.count);
        reach_values(reach, value.dict->values.items, value.dict->values.count);
    } else if (value.kind == VALUE_RECORD) {
        reach_values(reach, value.record->fields, value.record->count);
    } else if (value.kind == VALUE_ITERATOR) {
        reach_values(reach, value.iterator->sources->items, value.iterator->sources->count);
    } else {
        if (value.function->module == reach->module)
            reach_tree(reach, value.function->tree);
        reach_values(reach, value.function->defaults, value.function->tree->count - 1);
        for (const Scope *scope = value.function->outer; scope; scope = scope->outer)
            reach_values(reach, scope->slots, scope->count);
    }
}

static Global *global_named(Reach *reach, const Tree *name) {
    bool is_global = name && name->kind == TREE_NAME && name->hops == HOPS_GLOBAL;
    return is_global ? g_hash_table_lookup(reach->module->globals, name->name) : NULL;
}

static void read_node(Reach *reach, const Tree *tree) {
    static const char *const everything[] = {"exec", "globals", "set_default_dtype", "set_default_tensor_type", NULL};
    reach->changes |= may_change_values(tree);
    reach->rebinds_outer |= tree->kind == TREE_NONLOCAL;
    if (tree->kind == TREE_CALL && tree->parts[0]->name) {
        const char *called = tree->parts[0]->name;
        bool opens_globals = tree->parts[0]->kind == TREE_NAME && tree->parts[0]->hops == HOPS_GLOBAL &&
                             reach->at_top && tree->count == 1 &&
                             (strcmp(called, "vars") == 0 || strcmp(called, "locals") == 0);
        reach->changes |= call_may_change_values(reach->t, reach->module, tree);
        reach->changes_everything |=
            opens_globals || g_strv_contains(everything, called) ||
            (strcmp(called, "setattr") == 0 && tree->count > 1 && global_named(reach, root_name(tree->parts[1])));
    }
    for (int i = 0; tree->kind == TREE_GLOBAL && i < tree->count; i++)
        g_ptr_array_add(reach->rebound, (char *)tree->parts[i]->name);
    const Global *owner = tree->kind == TREE_ATTRIBUTE && tree->binds ? global_named(reach, root_name(tree)) : NULL;
    if (owner && owner->value.kind == VALUE_FUNCTION && g_str_has_suffix(tree->name, "defaults__"))
        g_ptr_array_add(reach->rebound, (char *)root_name(tree)->name);
    if (owner && (owner->value.kind == VALUE_MODULE || owner->origin)) {
        reach->t->patched = reach->t->patched ? reach->t->patched : address_table_new(reach->t);
        g_hash_table_insert(reach->t->patched, (char *)tree->name, reach->failure);
    }
    const Global *global = global_named(reach, tree);
    if (global)
        reach_values(reach, &global->value, 1);
    if (global && reach->at_top)
        list_append(reach->t, reach->failure->named, global->value);
}

/* Inheriting from a class of the file runs none of its methods, unless some class has __init_subclass__. */
static bool only_inherits(Reach *reach, const Tree *tree, const Tree *part) {
    const Global *base = tree->kind == TREE_CLASS ? global_named(reach, part) : NULL;
    return base && base->value.kind == VALUE_SPOILED && base->value.failure->statement->kind == TREE_CLASS &&
           !reach->module->hooks_subclasses;
}

/* The bodies of the functions that a definition makes are not run by making them. */
static void read_tree(Reach *reach, const Tree *tree, bool with_bodies) {
    reach->searched += 10;
    read_node(reach, tree);
    reach->module->hooks_subclasses |= tree->kind == TREE_FUNCTION && strcmp(tree->name, "__init_subclass__") == 0;
    for (int i = tree->kind == TREE_FUNCTION && !with_bodies; i < tree->count; i++) {
        const Tree *part = tree->parts[i];
        bool only_binds = part && part->kind == TREE_NAME && part->binds && tree->kind != TREE_AUGMENTED;
        if (part && !only_binds && (with_bodies || !only_inherits(reach, tree, part)))
            read_tree(reach, part, with_bodies);
    }
}

static void spoil_global(Reach *reach, const char *name) {
    Global *global = module_global(reach->t, reach->module, name);
    *global = (Global){.value = {.kind = VALUE_SPOILED, .failure = reach->failure}};
}

/* Importing a module again gives the same one. */
static void spoil_bound_name(void *context, const Tree *name, const Tree *parent) {
    Reach *reach = context;
    const Global *global = global_named(reach, name);
    bool same_module = parent->kind == TREE_IMPORT && global && global->value.kind == VALUE_MODULE &&
                       (parent->variant ? name->name : parent->name) == global->value.module->name && !parent->text;
    if (!same_module)
        spoil_global(reach, name->name);
}

static bool imports_star(const Tree *tree) {
    bool found = tree->kind == TREE_IMPORT && !tree->parts[0];
    for (int i = 0; !found && i < tree->count; i++)
        found = tree->parts[i] && imports_star(tree->parts[i]);
    return found;
}

/* It may replace any name so far, though hardly that of a module. */
static void spoil_by_star(void *name G_GNUC_UNUSED, void *value, void *context) {
    Reach *reach = context;
    Global *global = value;
    reach->searched++;
    if (global->value.kind > VALUE_SPOILED && global->value.kind != VALUE_MODULE && !g_str_has_prefix(name, "_"))
        *global = (Global){.value = {.kind = VALUE_SPOILED, .failure = reach->failure}};
}

static void spoil_value(Reach *reach, Value value) {
    bool is_mutable = kind_in(value, KINDS(LIST) | KINDS(DICT) | KINDS(SET)) ||
                      (value.kind == VALUE_RECORD &&
                       (has_method(reach->t, value, "__setitem__") || has_method(reach->t, value, "__setattr__")));
    if ((is_mutable && reach->changes) || value.kind == VALUE_ITERATOR)
        value.object->spoiled = reach->failure;
    if (value.kind != VALUE_FUNCTION || !reach->rebinds_outer)
        return;
    for (Scope *scope = value.function->outer; scope; scope = scope->outer)
        for (int i = 0; i < scope->count; i++)
            scope->slots[i] = (Value){.kind = VALUE_SPOILED, .failure = reach->failure};
}

static void search_and_spoil(Tracer *t, void *context) {
    Reach *reach = context;
    const Tree *statement = reach->failure->statement;
    t->visit++;
    reach->failure->named = list_new(t, VALUE_TUPLE, NULL, 0).list;
    reach->at_top = true;
    read_tree(reach, statement, statement->kind != TREE_DEF && statement->kind != TREE_CLASS);
    reach->at_top = false;
    for (guint next = 0; reach->trees->len || next < reach->values->len;)
        if (reach->trees->len)
            read_tree(reach, g_ptr_array_remove_index(reach->trees, reach->trees->len - 1), true);
        else
            reach_contents(reach, g_array_index(reach->values, Value, next++));
    for (guint i = 0; i < reach->values->len; i++)
        spoil_value(reach, g_array_index(reach->values, Value, i));
    for (guint i = 0; i < reach->rebound->len; i++)
        spoil_global(reach, reach->rebound->pdata[i]);
    each_bound_name(statement, spoil_bound_name, reach);
    if (imports_star(statement)) {
        reach->module->star_import = reach->failure;
        g_hash_table_foreach(reach->module->globals, spoil_by_star, reach);
    }
}

/* True if it spoils the whole file. */
static bool spoil(Tracer *t, Module *module, Failure *failure, int64_t *searched) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    g_autoptr(GPtrArray) rebound = g_ptr_array_new();
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(Value));
    Reach reach = {.t = t,
                   .module = module,
                   .failure = failure,
                   .seen = seen,
                   .trees = trees,
                   .values = values,
                   .rebound = rebound};
    const Failure *stopped = attempt(t, search_and_spoil, &reach);
    *searched += reach.searched + 100;
    return stopped || reach.changes_everything || *searched > MOST_SEARCHED;
}

typedef struct {
    Module *module;
    const Tree *tree;
} TopStatement;

static void run_statement(Tracer *t, void *context) {
    const TopStatement *statement = context;
    execute(t, &(Frame){.module = statement->module}, statement->tree);
}

void run_top_level(Tracer *t, Module *module) {
    Place place = t->graph->place;
    const char *dims_fault = t->graph->dims->fault;
    int64_t steps_left = MOST_TOP_LEVEL_STEPS, searched = 0;
    for (int i = 0; i < module->script->count; i++) {
        const Tree *statement = module->script->statements[i]->tree;
        t->steps_left = t->step_limit = MAX(steps_left / 2, LEAST_STEPS);
        const Failure *failure = attempt(t, run_statement, &(TopStatement){module, statement});
        steps_left -= t->step_limit - t->steps_left;
        t->steps_left = t->step_limit = MOST_STEPS;
        if (!failure)
            continue;
        t->graph->dims->fault = dims_fault;
        Failure *spoiler = arena_copy(t->arena, failure, sizeof *failure);
        spoiler->statement = statement;
        if (spoil(t, module, spoiler, &searched)) {
            locate(t, &(Frame){.module = module}, statement);
            throw_unsupported(t, "this statement may change any result in the file, and cannot be run: %s",
                              failure->message);
        }
    }
    t->graph->place = place;
    t->script = NULL;
}
