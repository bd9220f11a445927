/* Expressions. Each kind evaluates its parts, and then takes its own place for the work that may fail. */
#include "lang/run/tracer.h"

static Value evaluate_constant(Tracer *t G_GNUC_UNUSED, Frame *frame G_GNUC_UNUSED, const Tree *tree) {
    if (tree->kind == TREE_INT || tree->kind == TREE_BOOL)
        return (Value){.kind = tree->kind == TREE_INT ? VALUE_INT : VALUE_BOOL, .integer = tree->integer};
    if (tree->kind == TREE_STRING)
        return (Value){.kind = VALUE_STR, .str = {tree->text, tree->bytes, tree->characters}};
    if (tree->kind == TREE_FLOAT || tree->kind == TREE_IMAGINARY)
        return tree->kind == TREE_FLOAT ? value_float(tree->real) : value_complex(0, tree->real);
    return (Value){.kind = tree->kind == TREE_NONE ? VALUE_NONE : VALUE_ELLIPSIS};
}

Value peek_name(Tracer *t, const Frame *frame, const Tree *name) {
    if (name->hops == HOPS_GLOBAL)
        return module_find(t, frame->module, name->name);
    const Scope *scope = frame->scope;
    for (int i = 0; i < name->hops; i++)
        scope = scope->outer;
    return scope->slots[name->slot];
}

static Value evaluate_name(Tracer *t, Frame *frame, const Tree *tree) {
    if (tree->hops == HOPS_GLOBAL)
        locate(t, frame, tree);
    Value value = tree->hops == HOPS_GLOBAL ? load_global(t, frame->module, tree->name) : peek_name(t, frame, tree);
    if (value.kind > VALUE_SPOILED && (value.kind < VALUE_SLICE || !value.object->spoiled))
        return value;
    locate(t, frame, tree);
    if (value.kind == VALUE_UNSET)
        throw_python(t, tree->hops == HOPS_GLOBAL ? "NameError" : "UnboundLocalError", "'%s' %s", tree->name,
                     tree->hops == HOPS_GLOBAL ? "is not defined" : "is used before it has a value");
    throw_spoiled(t, arena_printf(t->arena, "'%s'", tree->name),
                  value.kind == VALUE_SPOILED ? value.failure : value.object->spoiled);
}

static Value evaluate_joined(Tracer *t, Frame *frame, const Tree *tree) {
    size_t start = t->text->len;
    for (int i = 0; i < tree->count; i++)
        text_append_value(t, evaluate(t, frame, tree->parts[i]), false);
    return text_finish(t, start);
}

static Value evaluate_field(Tracer *t, Frame *frame, const Tree *tree) {
    Value parts[] = {evaluate(t, frame, tree->parts[0]),
                     tree->parts[1] ? evaluate(t, frame, tree->parts[1]) : value_str("")};
    locate(t, frame, tree);
    if (tree->variant && tree->variant != 'r' && tree->variant != 's')
        throw_unsupported(t, "this conversion in an f-string is not supported; !r and !s are");
    if (tree->variant || !parts[1].str.bytes)
        parts[0] = to_str(t, parts[0], tree->variant == 'r');
    return parts[1].str.bytes ? call_with(t, standard_function(t, "format"), parts, 2) : parts[0];
}

/* Pushes the parts that are not keywords, spreading those with a star. */
static void push_items(Tracer *t, Frame *frame, const Tree *tree, int first) {
    for (int i = first; i < tree->count; i++) {
        const Tree *part = tree->parts[i];
        if (part->kind == TREE_STARRED) {
            Value spread = evaluate(t, frame, part->parts[0]);
            locate(t, frame, part);
            const List *items = items_of(t, spread);
            spend(t, items->count);
            for (int k = 0; k < items->count; k++)
                push(t, items->items[k]);
        } else if (part->kind != TREE_KEYWORD) {
            push(t, evaluate(t, frame, part));
        }
    }
}

static Value evaluate_display(Tracer *t, Frame *frame, const Tree *tree) {
    Value *items = t->top;
    push_items(t, frame, tree, 0);
    locate(t, frame, tree);
    Value result = list_new(t, tree->kind == TREE_TUPLE ? VALUE_TUPLE : VALUE_LIST, items, (int)(t->top - items));
    t->top = items;
    return tree->kind == TREE_SET ? call_with(t, standard_function(t, "set"), &result, 1) : result;
}

static const Dict *evaluate_spread_dict(Tracer *t, Frame *frame, const Tree *tree) {
    Value value = evaluate(t, frame, tree);
    locate(t, frame, tree);
    if (value.kind != VALUE_DICT)
        throw_python(t, "TypeError", "this is of type %s; ** takes a dict", type_name(value));
    return value.dict;
}

static Value evaluate_dict(Tracer *t, Frame *frame, const Tree *tree) {
    Value result = dict_new(t, VALUE_DICT);
    for (int i = 0; i < tree->count; i += 2) {
        if (!tree->parts[i]) {
            const Dict *spread = evaluate_spread_dict(t, frame, tree->parts[i + 1]);
            dict_update(t, result.dict, (Value){.kind = VALUE_DICT, .dict = (Dict *)spread});
            continue;
        }
        Value key = evaluate(t, frame, tree->parts[i]), value = evaluate(t, frame, tree->parts[i + 1]);
        locate(t, frame, tree->parts[i]);
        dict_set(t, result.dict, key, value);
    }
    return result;
}

static Value evaluate_unary(Tracer *t, Frame *frame, const Tree *tree) {
    Value operand = evaluate(t, frame, tree->parts[0]);
    locate(t, frame, tree);
    return tree->kind == TREE_NOT ? condition_not(t, open_truth(t, operand))
                                  : unary(t, (Operator)tree->variant, operand);
}

static Value evaluate_binary(Tracer *t, Frame *frame, const Tree *tree) {
    Value left = evaluate(t, frame, tree->parts[0]), right = evaluate(t, frame, tree->parts[1]);
    locate(t, frame, tree);
    return binary(t, (Operator)tree->variant, left, right);
}

/* After an open condition the right side is evaluated though Python might not, so it is only where that is asked for,
 * and in our own files. */
static Value evaluate_logical(Tracer *t, Frame *frame, const Tree *tree) {
    Value left = evaluate(t, frame, tree->parts[0]);
    locate(t, frame, tree);
    Value test = open_truth(t, left);
    if (test.kind == VALUE_BOOL)
        return (bool)test.integer == (tree->kind == TREE_AND) ? evaluate(t, frame, tree->parts[1]) : left;
    if (left.kind != VALUE_CONDITION || (!frame->assuming && in_users_code(t)))
        throw_open(t, test);
    Value right = evaluate(t, frame, tree->parts[1]);
    locate(t, frame, tree);
    if (!kind_in(right, KINDS_TRUTH))
        throw_open(t, test);
    return condition_join(t, tree->kind == TREE_AND, test, right);
}

Value evaluate_assumption(Tracer *t, Frame *frame, const Tree *tree) {
    Frame assuming = *frame;
    assuming.assuming = true;
    Value value = evaluate(t, &assuming, tree);
    locate(t, frame, tree);
    return open_truth(t, value);
}

static Value evaluate_comparison(Tracer *t, Frame *frame, const Tree *tree) {
    Value left = evaluate(t, frame, tree->parts[0]), so_far = value_bool(true);
    for (int i = 1;; i++) {
        const Tree *link = tree->parts[i];
        Value right = evaluate(t, frame, link->parts[0]);
        locate(t, frame, link);
        Value outcome = compare(t, (Operator)link->variant, left, right);
        if (i == tree->count - 1)
            return is_true(so_far) ? outcome : condition_join(t, true, so_far, open_truth(t, outcome));
        so_far = condition_join(t, true, so_far, open_truth(t, outcome));
        if (is_false(so_far))
            return outcome;
        left = right;
    }
}

static Value evaluate_conditional(Tracer *t, Frame *frame, const Tree *tree) {
    Value test = evaluate(t, frame, tree->parts[0]);
    locate(t, frame, tree->parts[0]);
    return evaluate(t, frame, tree->parts[truth(t, test) ? 1 : 2]);
}

static Value evaluate_walrus(Tracer *t, Frame *frame, const Tree *tree) {
    Value value = evaluate(t, frame, tree->parts[1]);
    assign(t, frame, tree->parts[0], value);
    return value;
}

/* A library passes `device=` over, so it may name what could not be run, such as a test for an NPU. */
static bool is_unknown_device(Tracer *t, const Frame *frame, Value function, const Tree *keyword) {
    function = function.kind == VALUE_BOUND ? function.bound->function : function;
    return frame->module->script->of == SCRIPT_OF_USER && strcmp(keyword->name, "device") == 0 &&
           function.kind == VALUE_FUNCTION && function.function->module->script->of == SCRIPT_OF_LIBRARY &&
           keyword->parts[0]->kind == TREE_NAME && peek_name(t, frame, keyword->parts[0]).kind == VALUE_SPOILED;
}

static void push_keyword(Tracer *t, Frame *frame, Value function, const Tree *keyword) {
    if (keyword->name) {
        push(t, value_str(keyword->name));
        push(t, is_unknown_device(t, frame, function, keyword) ? value_none() : evaluate(t, frame, keyword->parts[0]));
        return;
    }
    const Dict *dict = evaluate_spread_dict(t, frame, keyword->parts[0]);
    for (int i = 0; i < dict->keys.count; i++) {
        push(t, value_str(as_name(t, dict->keys.items[i])));
        push(t, dict->values.items[i]);
    }
}

static Value evaluate_call(Tracer *t, Frame *frame, const Tree *tree) {
    Value function = evaluate(t, frame, tree->parts[0]), *values = t->top;
    push_items(t, frame, tree, 1);
    int count = (int)(t->top - values);
    for (int i = 1; i < tree->count; i++)
        if (tree->parts[i]->kind == TREE_KEYWORD)
            push_keyword(t, frame, function, tree->parts[i]);
    locate(t, frame, tree);
    Value result = call(t, function, (Given){values, count, (int)(t->top - values - count) / 2});
    t->top = values;
    return unspoiled(t, result);
}

static Value evaluate_attribute(Tracer *t, Frame *frame, const Tree *tree) {
    Value owner = evaluate(t, frame, tree->parts[0]);
    locate(t, frame, tree);
    return unspoiled(t, get_attribute(t, owner, tree->name));
}

static Value evaluate_index(Tracer *t, Frame *frame, const Tree *tree) {
    Value owner = evaluate(t, frame, tree->parts[0]), index = evaluate(t, frame, tree->parts[1]);
    locate(t, frame, tree);
    return unspoiled(t, get_item(t, owner, index));
}

static Value evaluate_slice(Tracer *t, Frame *frame, const Tree *tree) {
    Value bounds[3];
    for (int i = 0; i < 3; i++)
        bounds[i] = tree->parts[i] ? evaluate(t, frame, tree->parts[i]) : value_none();
    return list_new(t, VALUE_SLICE, bounds, 3);
}

static Value evaluate_lambda(Tracer *t, Frame *frame, const Tree *tree) {
    return function_new(t, frame, tree, NULL);
}

Value evaluate(Tracer *t, Frame *frame, const Tree *tree) {
    static Value (*const evaluators[TREE_KIND_COUNT])(Tracer *, Frame *,
                                                      const Tree *) = {[TREE_NONE] = evaluate_constant,
                                                                       [TREE_ELLIPSIS] = evaluate_constant,
                                                                       [TREE_BOOL] = evaluate_constant,
                                                                       [TREE_INT] = evaluate_constant,
                                                                       [TREE_FLOAT] = evaluate_constant,
                                                                       [TREE_IMAGINARY] = evaluate_constant,
                                                                       [TREE_STRING] = evaluate_constant,
                                                                       [TREE_JOINED] = evaluate_joined,
                                                                       [TREE_FIELD] = evaluate_field,
                                                                       [TREE_NAME] = evaluate_name,
                                                                       [TREE_TUPLE] = evaluate_display,
                                                                       [TREE_LIST] = evaluate_display,
                                                                       [TREE_SET] = evaluate_display,
                                                                       [TREE_DICT] = evaluate_dict,
                                                                       [TREE_UNARY] = evaluate_unary,
                                                                       [TREE_NOT] = evaluate_unary,
                                                                       [TREE_BINARY] = evaluate_binary,
                                                                       [TREE_AND] = evaluate_logical,
                                                                       [TREE_OR] = evaluate_logical,
                                                                       [TREE_COMPARISON] = evaluate_comparison,
                                                                       [TREE_CONDITIONAL] = evaluate_conditional,
                                                                       [TREE_WALRUS] = evaluate_walrus,
                                                                       [TREE_CALL] = evaluate_call,
                                                                       [TREE_ATTRIBUTE] = evaluate_attribute,
                                                                       [TREE_INDEX] = evaluate_index,
                                                                       [TREE_SLICE] = evaluate_slice,
                                                                       [TREE_COMPREHENSION] = evaluate_comprehension,
                                                                       [TREE_FUNCTION] = evaluate_lambda};
    if (!evaluators[tree->kind]) {
        locate(t, frame, tree);
        if (tree->kind == TREE_LACKING)
            throw_unsupported(t, "%s is not supported", tree->text);
        throw_python(t, "SyntaxError", "syntax error: %s cannot stand here",
                     tree->kind == TREE_YIELD ? "yield" : "a *");
    }
    descend(t);
    Value value = evaluators[tree->kind](t, frame, tree);
    t->depth--;
    return value;
}
