#include "lang/entry.h"

#include "core/names.h"

bool with_tracer(Graph *graph, Place asked_at, void (*work)(Tracer *t, void *context), void *context, GError **error) {
    Place before = graph->place;
    g_autoptr(Tracer) t = tracer_new(graph, asked_at);
    const Failure *failure = attempt(t, work, context);
    graph->place = before;
    if (failure && failure->domain)
        g_set_error_literal(error, failure->domain, (int)failure->status, failure->message);
    else if (failure)
        error_set(error, failure->status, failure->place, "%s",
                  *failure->message ? failure->message : failure->class_name);
    return !failure;
}

Value entry_function(Tracer *t, Script *script, const char *name) {
    Module *module = module_of_script(t, script);
    Value value = script->name && name[0] == '_' ? (Value){0} : module_find(t, module, intern(name));
    if (value.kind == VALUE_SPOILED)
        throw_failure(t, value.failure);
    if (value.kind == VALUE_UNSET && script->name)
        throw_no_attribute(t, value_module(module), name);
    if (value.kind == VALUE_UNSET) {
        const char *const *names = script_function_names(t->arena, script);
        if (!*names)
            throw_python(t, "NameError", "unknown function '%.80s'; the text has no `def` at its top level", name);
        GError *error = NULL;
        name_unknown("function", name, names, t->graph->place, &error);
        throw_error(t, error);
    }
    if (!kind_in(value, KINDS_CALLABLE) && !has_method(t, value, "__call__"))
        throw_python(t, "TypeError", "'%s' is of type %s; it must be a function", name, type_name(value));
    return value;
}
