/* What a function takes, read without calling it. */
#include "lang/entry.h"

enum { MOST_PLAIN_DEPTH = 32, STEPS_PER_ITEM = 20 };

typedef struct {
    Arena *arena;
    Signature *signature;
} Reading;

static Plain plain_of(Tracer *t, Arena *arena, Value value, int depth);

static Plain plain_of_items(Tracer *t, Arena *arena, PlainKind kind, const List *items, const List *values, int depth) {
    int each = kind == PLAIN_DICT ? 2 : 1;
    spend(t, (int64_t)STEPS_PER_ITEM * each * items->count);
    Plain *plain = ARENA_NEW(arena, Plain, each * items->count);
    for (int i = 0; i < each * items->count; i++)
        plain[i] = plain_of(t, arena, (i % each ? values : items)->items[i / each], depth + 1);
    return (Plain){.kind = kind, .items = plain, .count = each * items->count};
}

static Plain plain_of(Tracer *t, Arena *arena, Value value, int depth) {
    if (value.kind == VALUE_NONE)
        return (Plain){.kind = PLAIN_NONE};
    if (kind_in(value, KINDS_INTEGER) && value.integer >= INT64_MIN && value.integer <= (Integer)1 << 64)
        return (Plain){.kind = value.kind == VALUE_BOOL ? PLAIN_BOOL : PLAIN_INT, .number = (long double)value.integer};
    if (value.kind == VALUE_FLOAT)
        return (Plain){.kind = PLAIN_FLOAT, .number = value.real};
    if (value.kind == VALUE_COMPLEX)
        return (Plain){.kind = PLAIN_COMPLEX, .number = value.number};
    if (value.kind == VALUE_STR)
        return (Plain){.kind = PLAIN_STR, .text = arena_text(arena, as_text(t, value, "it"))};
    if (depth == MOST_PLAIN_DEPTH || (value.kind >= VALUE_SLICE && value.object->spoiled))
        return (Plain){.kind = PLAIN_OTHER, .text = "..."};
    if (value.kind == VALUE_LIST || value.kind == VALUE_TUPLE)
        return plain_of_items(t, arena, value.kind == VALUE_LIST ? PLAIN_LIST : PLAIN_TUPLE, value.list, NULL, depth);
    if (value.kind == VALUE_DICT)
        return plain_of_items(t, arena, PLAIN_DICT, &value.dict->keys, &value.dict->values, depth);
    return (Plain){.kind = PLAIN_OTHER, .text = arena_text(arena, to_str(t, value, true).str.text)};
}

static void read_parameters(Tracer *t, Arena *arena, const Function *function, int first, Signature *signature) {
    SignatureParameter *parameters = ARENA_NEW(arena, SignatureParameter, function->tree->count);
    signature->parameters = parameters;
    for (int i = 0; i < function->tree->count - 1; i++) {
        const Tree *tree = function->tree->parts[i + 1];
        if (tree->variant == PARAMETER_MORE_POSITIONAL) {
            signature->more_positional = tree->name;
        } else if (tree->variant == PARAMETER_MORE_KEYWORDS) {
            signature->more_keywords = tree->name;
        } else if (i >= first) {
            Plain *fallback = tree->parts[0] ? ARENA_NEW(arena, Plain, 1) : NULL;
            if (fallback)
                *fallback = plain_of(t, arena, function->defaults[i], 0);
            parameters[signature->parameter_count++] =
                (SignatureParameter){tree->name, tree->variant == PARAMETER_POSITIONAL,
                                     tree->variant == PARAMETER_KEYWORD, fallback, tree->text};
        }
    }
}

static void read_decorators(Tracer *t, Arena *arena, const Function *function, Signature *signature) {
    Decorator *decorators = ARENA_NEW(arena, Decorator, function->definition->count);
    signature->decorators = decorators;
    for (int i = 2; i < function->definition->count; i++) {
        const Tree *tree = function->definition->parts[i];
        int count = tree->kind == TREE_CALL ? tree->count - 1 : 0;
        PlainArgument *arguments = ARENA_NEW(arena, PlainArgument, count);
        for (int k = 0; k < count; k++) {
            const Tree *given = tree->parts[k + 1];
            bool named = given->kind == TREE_KEYWORD;
            Value value = evaluate(t, &(Frame){.module = function->module, .scope = function->outer},
                                   named ? given->parts[0] : given);
            arguments[k] = (PlainArgument){named ? given->name : NULL, plain_of(t, arena, value, 0)};
        }
        decorators[signature->decorator_count++] =
            (Decorator){(tree->kind == TREE_CALL ? tree->parts[0] : tree)->name, arguments, count};
    }
}

static const char *docstring(const Tree *function) {
    const Tree *first = function->parts[0]->kind == TREE_BLOCK ? function->parts[0]->parts[0] : function;
    return first->kind == TREE_EXPRESSION && first->parts[0]->kind == TREE_STRING ? first->parts[0]->text : NULL;
}

/* A record that can be called, such as numpy.add, has the signature of its __call__. */
static void read_signature(Tracer *t, void *context) {
    const Reading *reading = context;
    Signature *signature = reading->signature;
    Value value = entry_function(t, signature->script, signature->name);
    if (value.kind == VALUE_RECORD)
        value = get_attribute(t, value, intern("__call__"));
    bool bound = value.kind == VALUE_BOUND;
    value = bound ? value.bound->function : value;
    if (value.kind != VALUE_FUNCTION)
        throw_unsupported(t, "'%s' cannot be an operator; define a function that calls it", signature->name);
    const Function *function = value.function;
    const Script *home = function->module->script;
    read_parameters(t, reading->arena, function, bound, signature);
    if (home->of == SCRIPT_OF_BUILT_IN && function->definition)
        read_decorators(t, reading->arena, function, signature);
    signature->docstring = docstring(function->tree);
    signature->source = arena_adopt(reading->arena, g_utf8_make_valid(function->tree->text, function->tree->bytes));
    if (home->of == SCRIPT_OF_USER)
        signature->place = (Place){home->start.file, function->tree->line, function->tree->column};
}

const Signature *script_function(Arena *arena, Script *script, const char *name, Place asked_at, GError **error) {
    g_autoptr(Arena) scratch = arena_new();
    Signature *signature = ARENA_NEW(arena, Signature, 1);
    *signature = (Signature){.script = script, .name = arena_text(arena, name)};
    DimPool dims = {.arena = scratch};
    Constraints constraints = {0};
    Reading reading = {arena, signature};
    return with_tracer(graph_new(&dims, &constraints), asked_at, read_signature, &reading, error) ? signature : NULL;
}
