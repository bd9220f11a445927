/* Calls a function with nodes for tensors, and names the nodes that it returns. */
#include "lang/entry.h"

enum { MOST_OUTPUTS = 4096 };

typedef struct {
    const TraceRequest *request;
    Traced *traced;
    bool numpy; /* the inputs are NumPy's arrays */
    Module *dialect;
} Tracing;

/* `_enter` and `_leave` turn a node into the library's tensor, and back. */
static Value convert(Tracer *t, const Tracing *tracing, const char *function, Value value) {
    return call_with(t, module_find(t, tracing->dialect, intern(function)), &value, 1);
}

static Value from_case(Value value) {
    value.from_case = true;
    return value;
}

static Value value_of_plain(Tracer *t, const Tracing *tracing, const Plain *plain);

static Value value_of_items(Tracer *t, const Tracing *tracing, const Plain *plain) {
    Value items = list_new(t, plain->kind == PLAIN_TUPLE ? VALUE_TUPLE : VALUE_LIST, NULL, 0);
    descend(t);
    for (int i = 0; i < plain->count; i++)
        list_append(t, items.list, value_of_plain(t, tracing, &plain->items[i]));
    t->depth--;
    if (plain->kind != PLAIN_DICT)
        return items;
    Value dict = dict_new(t, VALUE_DICT);
    for (int i = 0; i + 1 < plain->count; i += 2)
        dict_set(t, dict.dict, items.list->items[i], items.list->items[i + 1]);
    return dict;
}

static Value value_of_plain(Tracer *t, const Tracing *tracing, const Plain *plain) {
    switch (plain->kind) {
    case PLAIN_NONE:
        return value_none();
    case PLAIN_BOOL:
        return value_bool(plain->number != 0);
    case PLAIN_INT:
        return value_int((Integer)creall(plain->number));
    case PLAIN_DIM:
        return value_dim(plain->dim);
    case PLAIN_FLOAT:
        return value_float((double)creall(plain->number));
    case PLAIN_COMPLEX:
        return value_complex((double)creall(plain->number), (double)cimagl(plain->number));
    case PLAIN_STR:
    case PLAIN_OTHER:
        return from_case(value_str(arena_adopt(t->arena, g_utf8_make_valid(plain->text, -1))));
    case PLAIN_TENSOR:
        return convert(t, tracing, "_enter", (Value){.kind = VALUE_NODE, .node = plain->node});
    default:
        return value_of_items(t, tracing, plain);
    }
}

/* A word or a list takes the type that its parameter's default or annotation asks for. */
static Value argument_for(Tracer *t, const Tracing *tracing, Value function, const char *name, Value value) {
    if (!kind_in(value, KINDS(STR) | KINDS(LIST)) || tracing->request->function->script->of == SCRIPT_OF_BUILT_IN)
        return value;
    Value given[] = {value, value_str(name ? name : ""), value_none(), value_str(""), value_bool(tracing->numpy)};
    for (int i = 1; function.kind == VALUE_FUNCTION && i < function.function->tree->count; i++) {
        const Tree *parameter = function.function->tree->parts[i];
        if (g_strcmp0(parameter->name, name) != 0)
            continue;
        given[2] = parameter->parts[0] ? function.function->defaults[i - 1] : given[2];
        given[3] = parameter->text ? value_str(parameter->text) : given[3];
    }
    return from_case(call_interop(t, "argument", given, G_N_ELEMENTS(given)));
}

/* The first parameter annotated as an array or a tensor decides, and otherwise what the file imports. */
static bool takes_numpy(const Signature *function) {
    for (int i = 0; function->script->of == SCRIPT_OF_USER && i < function->parameter_count; i++) {
        const char *annotation = function->parameters[i].annotation ? function->parameters[i].annotation : "";
        bool array = strstr(annotation, "ndarray") || strstr(annotation, "NDArray");
        if (array != (strstr(annotation, "Tensor") != NULL))
            return array || (!function->script->imports_torch && !strstr(annotation, "torch."));
    }
    return !function->script->imports_torch;
}

static void spread(Tracer *t, const Tracing *tracing, Value value, List *nodes) {
    descend(t);
    if (kind_in(unspoiled(t, value), KINDS_SEQUENCE)) {
        for (int i = 0; i < value.list->count; i++)
            spread(t, tracing, value.list->items[i], nodes);
    } else if (kind_in(value, KINDS_NUMBER | KINDS_OPEN | KINDS(RECORD))) {
        value = value.kind == VALUE_INT ? value_int(as_int64(t, value)) : value;
        spread(t, tracing, convert(t, tracing, "_leave", value), nodes);
    } else if (value.kind == VALUE_NODE) {
        if (value.node->rank > MAX_RANK)
            throw_unsupported(t, "an output has %d dimensions; the limit is %d", value.node->rank, MAX_RANK);
        if (nodes->count == MOST_OUTPUTS)
            throw_unsupported(t, "there are too many outputs; the limit is %d", MOST_OUTPUTS);
        list_append(t, nodes, value);
    } else if (value.kind != VALUE_NONE) {
        throw_unsupported(t, "returning this %s is not supported; return tensors or numbers, or a tuple of them",
                          type_name(value));
    }
    t->depth--;
}

/* Spreads one returned value, and names its nodes after its variable if it has one. */
static void add_outputs(Tracer *t, const Tracing *tracing, Value value, const Tree *tree, List *nodes, Dict *names) {
    int first = nodes->count;
    spread(t, tracing, value, nodes);
    bool numbered = kind_in(value, KINDS_SEQUENCE) || nodes->count > first + 1;
    for (int i = first; i < nodes->count && tree && tree->kind == TREE_NAME; i++) {
        const char *name = numbered ? arena_printf(t->arena, "%s%d", tree->name, i - first) : tree->name;
        dict_set(t, names, value_str(name), value_none());
    }
}

static void name_outputs(Tracer *t, const Tracing *tracing, Value result, const Tree *returned) {
    List *nodes = list_new(t, VALUE_LIST, NULL, 0).list;
    Dict *names = dict_new(t, VALUE_SET).dict;
    bool listed = returned && (returned->kind == TREE_TUPLE || returned->kind == TREE_LIST);
    for (int i = 0; listed && i < returned->count; i++)
        listed = returned->parts[i]->kind != TREE_STARRED;
    for (int i = 0; listed && i < returned->count; i++)
        add_outputs(t, tracing, result.list->items[i], returned->parts[i], nodes, names);
    if (!listed)
        add_outputs(t, tracing, result, returned, nodes, names);
    if (!nodes->count)
        throw_unsupported(t, "%s() returns nothing; return its results", tracing->request->function->name);
    Arena *arena = t->graph->arena;
    TracedOutput *outputs = ARENA_NEW(arena, TracedOutput, nodes->count);
    for (int i = 0; i < nodes->count; i++) {
        outputs[i].node = nodes->items[i].node;
        outputs[i].name = names->keys.count == nodes->count ? arena_text(arena, names->keys.items[i].str.text)
                          : nodes->count == 1               ? "y"
                                                            : arena_printf(arena, "y%d", i);
    }
    *tracing->traced = (Traced){outputs, nodes->count};
}

static void trace(Tracer *t, void *context) {
    Tracing *tracing = context;
    const TraceRequest *request = t->request = tracing->request;
    Script *script = request->function->script;
    Value function = entry_function(t, script, request->function->name);
    tracing->numpy = takes_numpy(request->function);
    tracing->dialect = library_module(t, tracing->numpy ? "numpy" : "torch");
    Given arguments = {.values = t->top};
    for (int i = 0; i < request->argument_count; i++) {
        const PlainArgument *argument = &request->arguments[i];
        if (argument->name)
            push(t, value_str(intern(argument->name)));
        const Signature *signature = request->function;
        const char *name = argument->name || i >= signature->parameter_count || signature->parameters[i].keyword_only
                               ? argument->name
                               : signature->parameters[i].name;
        push(t, argument_for(t, tracing, function, name, value_of_plain(t, tracing, &argument->value)));
        ++*(argument->name ? &arguments.keyword_count : &arguments.count);
    }
    Value result = call(t, function, arguments);
    bool is_named = function.kind == VALUE_FUNCTION && function.function->module->script == script && !script->name;
    const Tree *returned = is_named ? t->returned : NULL;
    if (returned)
        locate(t, &(Frame){.module = function.function->module}, returned);
    name_outputs(t, tracing, result, returned);
}

bool trace_function(const TraceRequest *request, Traced *traced, GError **error) {
    return graph_is_sound(request->graph, error) &&
           with_tracer(request->graph, request->asked_at, trace, &(Tracing){.request = request, .traced = traced},
                       error);
}
