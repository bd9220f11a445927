/* Calls: arguments meet parameters, and a body runs in a new scope. */
#include "lang/run/tracer.h"

enum { STEPS_PER_CALL = 4 };

Scope *scope_new(Tracer *t, Scope *outer, int count) {
    Scope *scope = ALLOCATE(t, Scope, 1);
    *scope = (Scope){outer, count, ALLOCATE(t, Value, count)};
    return scope;
}

Value function_new(Tracer *t, Frame *frame, const Tree *tree, const Tree *definition) {
    Function *function = allocate_object(t, sizeof *function);
    function->tree = tree;
    function->definition = definition;
    function->module = frame->module;
    function->outer = frame->scope;
    function->defaults = ALLOCATE(t, Value, tree->count - 1);
    for (int i = 1; i < tree->count; i++)
        if (tree->parts[i]->parts[0])
            function->defaults[i - 1] = evaluate(t, frame, tree->parts[i]->parts[0]);
    return (Value){.kind = VALUE_FUNCTION, .function = function};
}

Value keyword_argument(Given a, const char *name) {
    for (int k = 0; k < a.keyword_count; k++)
        if (strcmp(a.values[a.count + 2 * k].str.text, name) == 0)
            return a.values[a.count + 2 * k + 1];
    return (Value){0};
}

/* The real library may take what ours does not. */
static _Noreturn void throw_extra(Tracer *t, const Function *function, const char *what) {
    if (function->module->script->of <= SCRIPT_OF_BUILT_IN)
        throw_python(t, "TypeError", "%s() does not take %s", function->tree->name, what);
    throw_unsupported(t, "%s() with %s is not supported", function->tree->name, what);
}

static void bind_keyword(Tracer *t, const Function *function, Value *slots, Value name, Value value) {
    const Tree *tree = function->tree;
    spend(t, tree->count / 4);
    for (int i = 0; i < tree->count - 1; i++) {
        const Tree *parameter = tree->parts[i + 1];
        bool by_name = parameter->variant == PARAMETER_EITHER || parameter->variant == PARAMETER_KEYWORD;
        bool named = by_name && parameter->name == name.str.text;
        if (!named && parameter->variant != PARAMETER_MORE_KEYWORDS)
            continue;
        if (named ? slots[i].kind != VALUE_UNSET : dict_find(t, slots[i].dict, name) >= 0)
            throw_python(t, "TypeError", "%s() is given '%s' twice", tree->name, name.str.text);
        if (named)
            slots[i] = value;
        else
            dict_set(t, slots[i].dict, name, value);
        return;
    }
    throw_extra(t, function, arena_printf(t->arena, "the argument '%s'", name.str.text));
}

static void bind_arguments(Tracer *t, const Function *function, Value *slots, Given a) {
    const Tree *tree = function->tree;
    int used = 0;
    for (int i = 0; i < tree->count - 1; i++) {
        ParameterKind kind = (ParameterKind)tree->parts[i + 1]->variant;
        if (kind <= PARAMETER_EITHER && used < a.count) {
            slots[i] = a.values[used++];
        } else if (kind == PARAMETER_MORE_POSITIONAL) {
            slots[i] = list_new(t, VALUE_TUPLE, a.values + used, a.count - used);
            used = a.count;
        } else if (kind == PARAMETER_MORE_KEYWORDS) {
            slots[i] = dict_new(t, VALUE_DICT);
        }
    }
    if (used < a.count)
        throw_extra(t, function, arena_printf(t->arena, "%d positional arguments", a.count));
    for (int k = 0; k < a.keyword_count; k++)
        bind_keyword(t, function, slots, a.values[a.count + 2 * k], a.values[a.count + 2 * k + 1]);
    for (int i = 0; i < tree->count - 1; i++) {
        if (slots[i].kind == VALUE_UNSET)
            slots[i] = function->defaults[i];
        if (slots[i].kind == VALUE_UNSET)
            throw_python(t, "TypeError", "%s() needs the argument '%s'", tree->name, tree->parts[i + 1]->name);
    }
}

static Value call_function(Tracer *t, const Function *function, Given a) {
    const Tree *tree = function->tree;
    if (tree->lacks)
        throw_unsupported(t, "%s() is %s, which is not supported", tree->name, tree->lacks);
    if (++t->calls > MOST_CALLS)
        throw_too_deep(t);
    spend(t, STEPS_PER_CALL + tree->slot / 2);
    Scope brief = {function->outer, tree->slot, t->top};
    Frame frame = {.module = function->module, .scope = &brief, .result = value_none()};
    if (tree->escapes)
        frame.scope = scope_new(t, function->outer, tree->slot);
    else
        for (int i = 0; i < tree->slot; i++)
            push(t, (Value){0});
    bind_arguments(t, function, frame.scope->slots, a);
    Place place = t->graph->place;
    const Script *script = t->script;
    int line = t->line;
    execute(t, &frame, tree->parts[0]);
    t->graph->place = place;
    t->script = script;
    t->line = line;
    t->returned = frame.returned;
    t->calls--;
    return frame.result;
}

static _Noreturn void throw_keyword(Tracer *t, const Native *native, Value name) {
    throw_unsupported(t, "%s() with the argument '%s' is not supported", native->name, name.str.text);
}

void accept_keywords(Tracer *t, const Native *native, Given a, const char *const *names) {
    for (int k = 0; k < a.keyword_count; k++)
        if (!g_strv_contains(names, a.values[a.count + 2 * k].str.text))
            throw_keyword(t, native, a.values[a.count + 2 * k]);
}

static Value call_native(Tracer *t, const Native *native, Given a) {
    if (!native->call)
        throw_unsupported(t, "%s() is not supported", native->name);
    if (a.keyword_count && !native->reads_keywords)
        throw_keyword(t, native, a.values[a.count]);
    if (a.count < native->least || (a.count > native->most && native->most != ANY_COUNT))
        throw_unsupported(t, "%s() with %d arguments is not supported", native->name, a.count);
    spend(t, STEPS_PER_CALL);
    return native->call(t, native, a);
}

static Value call_other(Tracer *t, Value function, Given a) {
    if (function.kind == VALUE_EXCEPTION_CLASS)
        return exception_new(t, function.class_name, a);
    if (function.kind == VALUE_RECORD)
        return call(t, get_attribute(t, function, intern("__call__")), a);
    if (function.kind != VALUE_BOUND)
        throw_python(t, "TypeError", "a value of type %s cannot be called", type_name(function));
    Given longer = {t->top, a.count + 1, a.keyword_count};
    push(t, unspoiled(t, function.bound->self));
    for (int i = 0; i < a.count + 2 * a.keyword_count; i++)
        push(t, a.values[i]);
    return call(t, function.bound->function, longer);
}

Value call(Tracer *t, Value function, Given a) {
    Value *top = t->top;
    descend(t);
    Value result = function.kind == VALUE_FUNCTION ? call_function(t, function.function, a)
                   : function.kind == VALUE_NATIVE ? call_native(t, function.native, a)
                                                   : call_other(t, function, a);
    t->depth--;
    t->top = top;
    return result;
}
