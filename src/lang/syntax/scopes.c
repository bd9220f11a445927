/* Which scope each name belongs to. The body of a class is never run, so it has no scope of its own. */
#include "lang/syntax/tree.h"

typedef void NameFound(void *context, const Tree *name, const Tree *parent);

static void find_bound_names(const Tree *tree, const Tree *parent, NameFound *found, void *context) {
    if (tree->kind == TREE_NAME && tree->binds)
        found(context, tree, parent);
    int elsewhere = tree->kind == TREE_FUNCTION || tree->kind == TREE_CLAUSE ? 0 : tree->kind == TREE_CLASS ? 1 : -1;
    for (int i = 0; i < tree->count; i++)
        if (tree->parts[i] && i != elsewhere)
            find_bound_names(tree->parts[i], tree, found, context);
}

void each_bound_name(const Tree *tree, NameFound *found, void *context) {
    find_bound_names(tree, tree, found, context);
}

const Tree *root_name(const Tree *tree) {
    while (tree->kind == TREE_ATTRIBUTE || tree->kind == TREE_INDEX || tree->kind == TREE_CALL)
        tree = tree->parts[0];
    return tree->kind == TREE_NAME ? tree : NULL;
}

enum { DECLARED_GLOBAL = -1, DECLARED_NONLOCAL = -2 };

typedef struct Level Level;
struct Level {
    Level *outer;
    Tree *owner;
    GHashTable *slots; /* by name: its slot plus 1, or how it was declared */
};

static void add_slot(Level *level, const char *name) {
    if (!g_hash_table_contains(level->slots, name))
        g_hash_table_insert(level->slots, (char *)name, GINT_TO_POINTER(++level->owner->slot));
}

static void add_bound_name(void *level, const Tree *name, const Tree *parent G_GNUC_UNUSED) {
    add_slot(level, name->name);
}

static void read_declarations(Level *level, const Tree *tree) {
    if (tree->kind == TREE_YIELD)
        level->owner->lacks = "a generator function (yield)";
    for (int i = 0; i < tree->count && tree->kind != TREE_FUNCTION && tree->kind != TREE_CLASS; i++) {
        const Tree *part = tree->parts[i];
        if (tree->kind != TREE_GLOBAL && tree->kind != TREE_NONLOCAL) {
            if (part)
                read_declarations(level, part);
        } else if (!g_hash_table_contains(level->slots, part->name)) {
            g_hash_table_insert(level->slots, (char *)part->name,
                                GINT_TO_POINTER(tree->kind == TREE_GLOBAL ? DECLARED_GLOBAL : DECLARED_NONLOCAL));
        }
    }
}

static void resolve_name(const Level *level, Tree *name) {
    for (name->hops = 0; level; level = level->outer, name->hops++) {
        int found = GPOINTER_TO_INT(g_hash_table_lookup(level->slots, name->name));
        name->slot = found - 1;
        if (found > 0)
            return;
        if (found == DECLARED_GLOBAL)
            break;
    }
    name->hops = HOPS_GLOBAL;
}

static void resolve(Level *level, Tree *tree);

static void mark_escaping(Level *level) {
    for (; level; level = level->outer)
        level->owner->escapes = true;
}

static void resolve_function(Level *outer, Tree *function) {
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    Level level = {outer, function, slots};
    mark_escaping(outer);
    for (int i = 1; i < function->count; i++) {
        resolve(outer, function->parts[i]);
        add_slot(&level, function->parts[i]->name);
    }
    read_declarations(&level, function->parts[0]);
    each_bound_name(function->parts[0], add_bound_name, &level);
    resolve(&level, function->parts[0]);
}

/* The first iterable belongs to the scope outside. */
static void resolve_comprehension(Level *outer, Tree *comprehension) {
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    Level level = {outer, comprehension, slots};
    if (comprehension->variant == TREE_TUPLE)
        mark_escaping(outer);
    for (int i = 2; i < comprehension->count; i++)
        each_bound_name(comprehension->parts[i]->parts[0], add_bound_name, &level);
    resolve(&level, comprehension->parts[0]);
    resolve(&level, comprehension->parts[1]);
    for (int i = 2; i < comprehension->count; i++)
        for (int k = 0; k < comprehension->parts[i]->count; k++)
            resolve(i == 2 && k == 1 ? outer : &level, comprehension->parts[i]->parts[k]);
}

static void resolve(Level *level, Tree *tree) {
    if (!tree)
        return;
    if (tree->kind == TREE_NAME)
        resolve_name(level, tree);
    else if (tree->kind == TREE_FUNCTION)
        resolve_function(level, tree);
    else if (tree->kind == TREE_COMPREHENSION)
        resolve_comprehension(level, tree);
    else
        for (int i = 0; i < tree->count; i++)
            resolve(level, tree->parts[i]);
}

void resolve_names(Tree *block) {
    resolve(NULL, block);
}
