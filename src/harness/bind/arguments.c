#include "harness/bind/arguments.h"

#include "core/names.h"
#include "core/node_list.h"
#include "ops/infer.h"

#include <string.h>

static const char **names_of(Job *job, const CaseArguments *arguments) {
    const char **names = ARENA_NEW(job->arena, const char *, arguments->count + 1);
    for (int i = 0; i < arguments->count; i++)
        names[i] = arguments->items[i].name;
    return names;
}

/* The real library may well have a keyword that ours lacks. */
static bool refuse_keyword(Job *job, const CaseArguments *arguments, const Node *key, GError **error) {
    const char **names = names_of(job, arguments);
    if (job->function.text || name_mistyped(key->text, names))
        return name_unknown("parameter", key->text, names, key->place, error);
    return fail_at(error, STATUS_UNSUPPORTED, key->place, "opsrun's %s has no parameter '%.80s'; use one of %s",
                   job->function.name, key->text, (char *)arena_adopt(job->arena, g_strjoinv(", ", (char **)names)));
}

static bool give(Argument *argument, const Node *node, bool is_input, GError **error) {
    if (argument->node)
        return invalid_at(error, node->place, "%s is given twice, on line %d and line %d; keep one", argument->name,
                          MIN(argument->node->place.line, node->place.line),
                          MAX(argument->node->place.line, node->place.line));
    argument->node = node;
    argument->is_input = is_input && node_present(node);
    return true;
}

static bool give_by_name(Job *job, CaseArguments *arguments, const Node *map, bool is_input, GError **error) {
    if (map->kind != NODE_MAP)
        return node_refuse(map, "this", "a mapping of names to values, with a space after each colon", error);
    for (int pair = 0; pair < map->count; pair++) {
        const Node *key = node_key(map, pair);
        int index = 0;
        while (index < arguments->count && strcmp(arguments->items[index].name, key->text) != 0)
            index++;
        if (index == arguments->count && (!job->function.signature->more_keywords || !key->text[0]))
            return refuse_keyword(job, arguments, key, error);
        if (index >= MAX_DYNAMIC_OPERANDS)
            return invalid_at(error, key->place, "the arguments are over the limit of %d", MAX_DYNAMIC_OPERANDS);
        if (index == arguments->count)
            arguments->items[arguments->count++].name = key->text;
        if (!give(&arguments->items[index], node_value(map, pair), is_input, error))
            return false;
    }
    return true;
}

/* They go to the parameters that attrs has left open, so [x, index] serves for gather(input, dim, index). */
static bool give_in_order(Job *job, CaseArguments *arguments, const Node *list, GError **error) {
    const Signature *function = job->function.signature;
    int next = 0;
    for (int i = 0; i < function->parameter_count && next < list->count; i++) {
        if (function->parameters[i].keyword_only && function->more_positional)
            break;
        if (!arguments->items[i].node)
            give(&arguments->items[i], list->items[next++], true, NULL);
    }
    if (next == list->count)
        return true;
    const Node *first = list->items[next];
    if (!function->more_positional)
        return invalid_at(error, first->place,
                          "the list has %d inputs, and %s has parameters left for %d; a list of tensors needs brackets "
                          "of its own",
                          list->count, job->function.name, next);
    return give(&arguments->items[arguments->spread],
                node_new_list(job->arena, first->place, list->items + next, list->count - next), true, error);
}

static bool may_be_tensor(const SignatureParameter *parameter) {
    static const char *const plain_types[] = {"int", "float", "bool", "str", "complex", NULL};
    return !parameter->annotation || !g_strv_contains(plain_types, parameter->annotation);
}

/* The benchmark's cases say None by a null, which their reader drops, or by leaving out the last inputs. */
static const Node *benchmark_none(Job *job) {
    return arena_copy(job->arena, &(Node){.kind = NODE_NULL, .place = job->spec->place, .text = "null"}, sizeof(Node));
}

static bool fill_in_the_rest(Job *job, CaseArguments *arguments, GError **error) {
    const Signature *function = job->function.signature;
    for (int i = 0; i < function->parameter_count; i++) {
        Argument *argument = &arguments->items[i];
        if (!argument->node && !argument->fallback && job->spec->benchmark)
            argument->node = benchmark_none(job);
        if (argument->node || argument->fallback)
            continue;
        argument->is_input = job->fields[CASE_SHAPE] && may_be_tensor(&function->parameters[i]);
        if (!argument->is_input)
            return fail(error, STATUS_INVALID, "%s needs its parameter %s; give it under %s", job->function.name,
                        argument->name,
                        may_be_tensor(&function->parameters[i]) ? "inputs if it is a tensor, or else under attrs"
                                                                : "attrs");
    }
    const Node *spread = arguments->spread < 0 ? NULL : arguments->items[arguments->spread].node;
    return !spread || node_is_list(spread) || node_refuse(spread, function->more_positional, "a list", error);
}

bool arguments_sort(Job *job, CaseArguments *arguments, GError **error) {
    const Signature *function = job->function.signature;
    const Node *inputs = job->fields[CASE_INPUTS], *attrs = job->fields[CASE_ATTRS];
    int most = function->parameter_count + 1 + (inputs ? inputs->count : 0) + (attrs ? attrs->count : 0);
    Argument *items = ARENA_NEW(job->arena, Argument, most);
    *arguments = (CaseArguments){items, function->parameter_count, -1};
    for (int i = 0; i < function->parameter_count; i++)
        items[i] = (Argument){.name = function->parameters[i].name, .fallback = function->parameters[i].fallback};
    if (function->more_positional)
        items[arguments->spread = arguments->count++].name = function->more_positional;
    if (attrs && !give_by_name(job, arguments, attrs, false, error))
        return false;
    if (inputs && !(node_is_list(inputs) ? give_in_order(job, arguments, inputs, error)
                                         : give_by_name(job, arguments, inputs, true, error)))
        return false;
    return fill_in_the_rest(job, arguments, error);
}
