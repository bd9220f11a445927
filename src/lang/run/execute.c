/* Statements: assignment and control. */
#include "lang/run/tracer.h"

static void assign_name(Tracer *t, Frame *frame, const Tree *name, Value value) {
    if (name->hops == HOPS_GLOBAL) {
        Global *global = module_global(t, frame->module, name->name);
        global->value = value;
        global->origin = NULL;
        return;
    }
    Scope *scope = frame->scope;
    for (int i = 0; i < name->hops; i++)
        scope = scope->outer;
    scope->slots[name->slot] = value;
}

static void unpack(Tracer *t, Frame *frame, const Tree *targets, Value value) {
    locate(t, frame, targets);
    const List *items = items_of(t, value);
    int starred = 0;
    for (int i = 0; i < targets->count; i++)
        starred += targets->parts[i]->kind == TREE_STARRED;
    int spare = items->count - (targets->count - starred);
    if (spare < 0 || (spare && !starred) || starred > 1)
        throw_python(t, "ValueError", "there are %d values to unpack into %d names", items->count, targets->count);
    Value *copy = t->top;
    for (int i = 0, next = 0; i < targets->count; i++) {
        bool gathers = targets->parts[i]->kind == TREE_STARRED;
        push(t, gathers ? list_new(t, VALUE_LIST, spare ? items->items + next : NULL, spare) : items->items[next]);
        next += gathers ? spare : 1;
    }
    for (int i = 0; i < targets->count; i++)
        assign(t, frame, targets->parts[i]->kind == TREE_STARRED ? targets->parts[i]->parts[0] : targets->parts[i],
               copy[i]);
    t->top = copy;
}

static void store(Tracer *t, const Tree *target, Value owner, Value index, Value value) {
    if (target->kind == TREE_INDEX)
        set_item(t, owner, index, value);
    else
        set_attribute(t, owner, target->name, value);
}

void assign(Tracer *t, Frame *frame, const Tree *target, Value value) {
    descend(t);
    if (target->kind == TREE_NAME) {
        assign_name(t, frame, target, value);
    } else if (target->binds) {
        Value owner = evaluate(t, frame, target->parts[0]);
        Value index = target->kind == TREE_INDEX ? evaluate(t, frame, target->parts[1]) : value_none();
        locate(t, frame, target);
        store(t, target, owner, index, value);
    } else if (value.kind == VALUE_UNSET) {
        for (int i = 0; i < target->count; i++)
            assign(t, frame, target->parts[i], value);
    } else {
        unpack(t, frame, target, value);
    }
    t->depth--;
}

static Flow execute_assign(Tracer *t, Frame *frame, const Tree *tree) {
    if (tree->parts[0]) {
        Value value = evaluate(t, frame, tree->parts[0]);
        for (int i = 1; i < tree->count; i++)
            assign(t, frame, tree->parts[i], value);
    }
    return FLOW_ON;
}

static Flow execute_augmented(Tracer *t, Frame *frame, const Tree *tree) {
    const Tree *target = tree->parts[0];
    Value owner = evaluate(t, frame, target->kind == TREE_NAME ? target : target->parts[0]), old = owner;
    Value index = target->kind == TREE_INDEX ? evaluate(t, frame, target->parts[1]) : value_none();
    locate(t, frame, target);
    if (target->kind != TREE_NAME)
        old = unspoiled(t,
                        target->kind == TREE_INDEX ? get_item(t, owner, index) : get_attribute(t, owner, target->name));
    Value operand = evaluate(t, frame, tree->parts[1]);
    locate(t, frame, tree);
    Value result = augmented(t, (Operator)tree->variant, old, operand);
    if (target->kind == TREE_NAME)
        assign_name(t, frame, target, result);
    else
        store(t, target, owner, index, result);
    return FLOW_ON;
}

static Flow execute_delete(Tracer *t, Frame *frame, const Tree *tree) {
    assign(t, frame, tree->parts[0], (Value){0});
    return FLOW_ON;
}

static Flow execute_block(Tracer *t, Frame *frame, const Tree *tree) {
    Flow flow = FLOW_ON;
    for (int i = 0; i < tree->count && flow == FLOW_ON; i++)
        flow = execute(t, frame, tree->parts[i]);
    return flow;
}

/* A string that stands alone is a comment, whatever it holds. */
static Flow execute_expression(Tracer *t, Frame *frame, const Tree *tree) {
    const Tree *value = tree->parts[0];
    bool is_literal = value->kind == TREE_LACKING && !value->parts[0];
    if (!is_literal && !execute_message(t, frame, value))
        evaluate(t, frame, value);
    return FLOW_ON;
}

static Flow execute_return(Tracer *t, Frame *frame, const Tree *tree) {
    frame->result = tree->parts[0] ? evaluate(t, frame, tree->parts[0]) : value_none();
    frame->returned = tree->parts[0];
    return FLOW_RETURN;
}

static Flow execute_jump(Tracer *t G_GNUC_UNUSED, Frame *frame G_GNUC_UNUSED, const Tree *tree) {
    return tree->kind == TREE_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
}

static bool holds(Tracer *t, Frame *frame, const Tree *test) {
    Value value = evaluate(t, frame, test);
    locate(t, frame, test);
    return truth(t, value);
}

/* `if test: raise` is an assertion, so an open test becomes a constraint. */
static bool takes_branch(Tracer *t, Frame *frame, const Tree *test, const Tree *block) {
    if (block->count != 1 || block->parts[0]->kind != TREE_RAISE || t->trying)
        return holds(t, frame, test);
    return !condition_require(t, condition_not(t, evaluate_assumption(t, frame, test)));
}

static Flow execute_if(Tracer *t, Frame *frame, const Tree *tree) {
    int branch = 0;
    while (branch + 1 < tree->count && !takes_branch(t, frame, tree->parts[branch], tree->parts[branch + 1]))
        branch += 2;
    const Tree *block = tree->parts[MIN(branch + 1, tree->count - 1)];
    return block ? execute(t, frame, block) : FLOW_ON;
}

static Flow execute_loop(Tracer *t, Frame *frame, const Tree *tree) {
    Iterator *iterator = NULL;
    if (tree->kind == TREE_FOR) {
        Value iterable = evaluate(t, frame, tree->parts[0]);
        locate(t, frame, tree->parts[0]);
        iterator = iterate(t, iterable);
    }
    for (Value item; iterator ? iterator_next(t, iterator, &item) : holds(t, frame, tree->parts[0]);) {
        if (iterator)
            assign(t, frame, tree->parts[3], item);
        Flow flow = execute(t, frame, tree->parts[1]);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN)
            return flow == FLOW_BREAK ? FLOW_ON : flow;
    }
    return tree->parts[2] ? execute(t, frame, tree->parts[2]) : FLOW_ON;
}

static Flow execute_declaration(Tracer *t G_GNUC_UNUSED, Frame *frame G_GNUC_UNUSED, const Tree *tree G_GNUC_UNUSED) {
    return FLOW_ON;
}

static Flow execute_lacking(Tracer *t, Frame *frame G_GNUC_UNUSED, const Tree *tree) {
    throw_unsupported(t, "%s is not supported", tree->kind == TREE_CLASS ? "a class" : tree->text);
}

Flow execute(Tracer *t, Frame *frame, const Tree *tree) {
    static Flow (*const executors[TREE_KIND_COUNT])(Tracer *, Frame *,
                                                    const Tree *) = {[TREE_BLOCK] = execute_block,
                                                                     [TREE_EXPRESSION] = execute_expression,
                                                                     [TREE_ASSIGN] = execute_assign,
                                                                     [TREE_AUGMENTED] = execute_augmented,
                                                                     [TREE_DELETE] = execute_delete,
                                                                     [TREE_RETURN] = execute_return,
                                                                     [TREE_BREAK] = execute_jump,
                                                                     [TREE_CONTINUE] = execute_jump,
                                                                     [TREE_IF] = execute_if,
                                                                     [TREE_WHILE] = execute_loop,
                                                                     [TREE_FOR] = execute_loop,
                                                                     [TREE_ASSERT] = execute_assert,
                                                                     [TREE_RAISE] = execute_raise,
                                                                     [TREE_TRY] = execute_try,
                                                                     [TREE_WITH] = execute_with,
                                                                     [TREE_IMPORT] = execute_import,
                                                                     [TREE_GLOBAL] = execute_declaration,
                                                                     [TREE_NONLOCAL] = execute_declaration,
                                                                     [TREE_DEF] = execute_def,
                                                                     [TREE_CLASS] = execute_lacking,
                                                                     [TREE_LACKING] = execute_lacking};
    locate(t, frame, tree);
    descend(t);
    Flow flow = executors[tree->kind](t, frame, tree);
    t->depth--;
    return flow;
}
