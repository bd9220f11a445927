/* Attributes. Those of a record are its fields and its module of methods; a built-in kind has such a module too. */
#include "lang/run/tracer.h"

enum { STEPS_PER_LOOKUP = 3 };

static Module *methods_of(Tracer *t, Value value) {
    static const char *const modules[VALUE_KIND_COUNT] = {
        [VALUE_BOOL] = "_number", [VALUE_INT] = "_number", [VALUE_FLOAT] = "_number", [VALUE_COMPLEX] = "_number",
        [VALUE_DIM] = "_number",  [VALUE_STR] = "_str",    [VALUE_TUPLE] = "_tuple",  [VALUE_LIST] = "_list",
        [VALUE_DICT] = "_dict",   [VALUE_SET] = "_set",    [VALUE_SLICE] = "_slice",  [VALUE_RANGE] = "_slice"};
    if (value.kind == VALUE_RECORD)
        return value.record->methods;
    if (!t->methods[value.kind] && modules[value.kind])
        t->methods[value.kind] = library_module(t, arena_printf(t->arena, "builtins.%s", modules[value.kind]));
    return t->methods[value.kind];
}

static Value find_method(Tracer *t, Value self, const char *name) {
    Module *methods = methods_of(t, self);
    spend(t, 2 * STEPS_PER_LOOKUP);
    return methods ? module_find(t, methods, intern(name)) : (Value){0};
}

bool has_method(Tracer *t, Value self, const char *name) {
    return find_method(t, self, name).kind != VALUE_UNSET;
}

Value call_method(Tracer *t, Value self, const char *name, const Value *arguments, int count) {
    Value method = find_method(t, self, name);
    if (method.kind == VALUE_UNSET)
        return method;
    return call_with(t, (Value){.kind = VALUE_BOUND, .bound = &(Bound){method, self}}, arguments, count);
}

static const char *getter_name(Tracer *t, const char *name) {
    const char *getter = g_hash_table_lookup(t->getters, name);
    if (!getter) {
        getter = intern(arena_printf(t->arena, "_get_%s", name));
        g_hash_table_insert(t->getters, (char *)name, (char *)getter);
    }
    return getter;
}

/* Its position, or -1. */
static int find_field(const Record *record, const char *name) {
    for (int i = 0; i < record->count; i++)
        if (record->names[i] == name)
            return i;
    return -1;
}

static Value node_attribute(Tracer *t, const GraphNode *node, const char *name) {
    if (strcmp(name, "dtype") == 0)
        return value_str(dtype_name(node->dtype));
    if (strcmp(name, "shape") != 0)
        return (Value){0};
    Value dims[GRAPH_MAX_RANK];
    for (int axis = 0; axis < node->rank; axis++)
        dims[axis] = value_dim(node->dims[axis]);
    return list_new(t, VALUE_TUPLE, dims, node->rank);
}

/* What a library imports for itself is not part of it, but a module inside it is. */
static Value module_attribute(Tracer *t, Module *module, const char *name) {
    Value value = module_find(t, module, name);
    bool private =
        value.kind == VALUE_MODULE && (strcmp(value.module->name, "prim") == 0 || value.module->name[0] == '_');
    if (private && in_users_code(t))
        return (Value){0};
    if (value.kind != VALUE_UNSET)
        return value;
    spend(t, 100);
    Module *inner = library_module(t, arena_printf(t->arena, "%s.%s", module->name, name));
    return inner ? module_global(t, module, name)->value = value_module(inner) : value;
}

static Value name_of(Value owner) {
    return owner.kind == VALUE_NATIVE            ? value_str(owner.native->name)
           : owner.kind == VALUE_EXCEPTION_CLASS ? value_str(owner.class_name)
           : owner.kind == VALUE_FUNCTION        ? value_str(owner.function->tree->name)
                                                 : (Value){0};
}

static Value declared_attribute(Tracer *t, Value owner, const char *name) {
    int field = owner.kind == VALUE_RECORD ? find_field(owner.record, name) : -1;
    if (field >= 0)
        return owner.record->fields[field];
    if (owner.kind == VALUE_NODE)
        return node_attribute(t, owner.node, name);
    spend(t, STEPS_PER_LOOKUP);
    if (owner.kind == VALUE_MODULE)
        return module_attribute(t, owner.module, name);
    Module *methods = methods_of(t, owner);
    if (!methods)
        return strcmp(name, "__name__") == 0 ? name_of(owner) : (Value){0};
    Value getter = module_find(t, methods, getter_name(t, name));
    if (getter.kind != VALUE_UNSET)
        return call_with(t, getter, &owner, 1);
    Value method = module_find(t, methods, name);
    if (!kind_in(method, KINDS(FUNCTION) | KINDS(NATIVE)))
        return method.kind == VALUE_MODULE ? (Value){0} : method;
    Bound *bound = ALLOCATE(t, Bound, 1);
    *bound = (Bound){method, owner};
    return (Value){.kind = VALUE_BOUND, .bound = bound};
}

/* From the `__getattr__` of a module or a record, which gives NotImplemented for a name that it lacks too. */
static Value computed_attribute(Tracer *t, Value owner, const char *name) {
    Value text = value_str(name), value = {0};
    if (owner.kind == VALUE_RECORD) {
        value = call_method(t, owner, "__getattr__", &text, 1);
    } else if (owner.kind == VALUE_MODULE) {
        Value function = module_find(t, owner.module, intern("__getattr__"));
        value = function.kind == VALUE_FUNCTION ? call_with(t, function, &text, 1) : value;
    }
    return value.kind == VALUE_NOT_IMPLEMENTED ? (Value){0} : value;
}

Value find_attribute(Tracer *t, Value owner, const char *name) {
    if (!in_users_code(t))
        return declared_attribute(t, owner, name);
    refuse_rough(t, owner);
    const Failure *patch = t->patched ? g_hash_table_lookup(t->patched, name) : NULL;
    if (patch)
        throw_spoiled(t, name, patch);
    bool private = name[0] == '_' && (name[1] != '_' || owner.kind == VALUE_MODULE);
    Value value = private ? (Value){0} : declared_attribute(t, owner, name);
    return value.kind == VALUE_UNSET ? computed_attribute(t, owner, name) : value;
}

void throw_no_attribute(Tracer *t, Value owner, const char *name) {
    if (owner.kind == VALUE_NONE)
        throw_python(t, "AttributeError", "this is None, which has no attribute '%s'", name);
    if (owner.kind == VALUE_RECORD)
        module_find(t, owner.record->methods, intern("__name__"));
    Value own_name = owner.kind == VALUE_MODULE ? value_str(owner.module->name) : name_of(owner);
    throw_unsupported(t, "%s.%s is not supported", own_name.kind == VALUE_STR ? own_name.str.text : type_name(owner),
                      name);
}

Value get_attribute(Tracer *t, Value owner, const char *name) {
    Value value = find_attribute(t, owner, name);
    if (value.kind == VALUE_UNSET)
        throw_no_attribute(t, owner, name);
    return value;
}

/* The user's code sets only what a record's `__setattr__` takes, which that says by returning True. */
void set_attribute(Tracer *t, Value owner, const char *name, Value value) {
    bool possible = owner.kind == VALUE_RECORD && value.kind != VALUE_UNSET;
    if (possible && in_users_code(t) &&
        is_true(call_method(t, owner, "__setattr__", (Value[]){value_str(name), value}, 2)))
        return;
    if (!possible || in_users_code(t))
        throw_unsupported(t, "assigning to the attribute '%s' is not supported", name);
    Record *record = owner.record;
    int field = find_field(record, name);
    if (field < 0) {
        const char **names = ALLOCATE(t, const char *, record->count + 1);
        Value *fields = ALLOCATE(t, Value, record->count + 1);
        for (int i = 0; i < record->count; i++) {
            names[i] = record->names[i];
            fields[i] = record->fields[i];
        }
        record->names = names;
        record->fields = fields;
        names[record->count] = name;
        field = record->count++;
    }
    record->fields[field] = value;
}
