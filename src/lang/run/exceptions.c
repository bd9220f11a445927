/* raise, assert and try. Only what Python itself would raise can be caught: a refusal passes every handler. */
#include "lang/run/tracer.h"

static const struct {
    const char *name, *base;
} classes[] = {{"BaseException", NULL},
               {"Exception", "BaseException"},
               {"ArithmeticError", "Exception"},
               {"FloatingPointError", "ArithmeticError"},
               {"OverflowError", "ArithmeticError"},
               {"ZeroDivisionError", "ArithmeticError"},
               {"AssertionError", "Exception"},
               {"AttributeError", "Exception"},
               {"ImportError", "Exception"},
               {"ModuleNotFoundError", "ImportError"},
               {"LookupError", "Exception"},
               {"IndexError", "LookupError"},
               {"KeyError", "LookupError"},
               {"NameError", "Exception"},
               {"UnboundLocalError", "NameError"},
               {"RuntimeError", "Exception"},
               {"NotImplementedError", "RuntimeError"},
               {"StopIteration", "Exception"},
               {"TypeError", "Exception"},
               {"ValueError", "Exception"},
               {"Warning", "Exception"},
               {"DeprecationWarning", "Warning"},
               {"FutureWarning", "Warning"},
               {"RuntimeWarning", "Warning"},
               {"UserWarning", "Warning"}};

static int class_index(const char *name) {
    for (int i = 0; i < (int)G_N_ELEMENTS(classes); i++)
        if (strcmp(classes[i].name, name) == 0)
            return i;
    return -1;
}

Value exception_class(const char *name) {
    int index = class_index(name);
    return index < 0 ? (Value){0} : (Value){.kind = VALUE_EXCEPTION_CLASS, .class_name = classes[index].name};
}

bool exception_is(const char *class_name, const char *base) {
    while (class_name && strcmp(class_name, base) != 0)
        class_name = class_index(class_name) < 0 ? NULL : classes[class_index(class_name)].base;
    return class_name;
}

Value exception_new(Tracer *t, const char *class_name, Given a) {
    Value said = a.count == 1 ? a.values[0] : a.count ? list_new(t, VALUE_TUPLE, a.values, a.count) : value_str("");
    Failure *failure = ALLOCATE(t, Failure, 1);
    said = to_str(t, said, false);
    *failure = (Failure){.status = STATUS_INVALID,
                         .class_name = class_name,
                         .message = said.str.text,
                         .is_users = in_users_code(t) && !said.is_rough};
    return (Value){.kind = VALUE_EXCEPTION, .failure = failure};
}

void throw_exception(Tracer *t, Value raised) {
    if (raised.kind == VALUE_EXCEPTION_CLASS)
        raised = exception_new(t, raised.class_name, (Given){0});
    if (raised.kind != VALUE_EXCEPTION)
        throw_python(t, "TypeError", "a value of type %s cannot be raised; an exception can", type_name(raised));
    Failure *failure = ALLOCATE(t, Failure, 1);
    *failure = *raised.failure;
    failure->place = t->graph->place;
    failure->inexact |= t->script->of == SCRIPT_OF_LIBRARY;
    throw_failure(t, failure);
}

Flow execute_raise(Tracer *t, Frame *frame, const Tree *tree) {
    if (!tree->parts[0] && frame->handling)
        throw_failure(t, frame->handling);
    if (!tree->parts[0])
        throw_unsupported(t, "a bare raise outside a handler is not supported");
    Value raised = evaluate(t, frame, tree->parts[0]);
    locate(t, frame, tree);
    throw_exception(t, raised);
}

Flow execute_assert(Tracer *t, Frame *frame, const Tree *tree) {
    Value test = evaluate_assumption(t, frame, tree->parts[0]);
    if (t->trying ? truth(t, test) : condition_require(t, test))
        return FLOW_ON;
    Value message = tree->parts[1] ? evaluate(t, frame, tree->parts[1]) : value_str("the assertion fails");
    locate(t, frame, tree);
    throw_exception(t, exception_new(t, "AssertionError", (Given){&message, 1, 0}));
}

typedef struct {
    Frame *frame;
    const Tree *tree;
    Flow flow;
} Guarded;

static void run_guarded(Tracer *t, void *context) {
    Guarded *guarded = context;
    t->trying++;
    guarded->flow = execute(t, guarded->frame, guarded->tree);
    t->trying--;
}

static bool catches(Tracer *t, Value caught, const Failure *failure) {
    const List *choices = caught.kind == VALUE_TUPLE ? caught.list : &(List){.items = &caught, .count = 1};
    bool found = false;
    for (int i = 0; i < choices->count; i++) {
        Value choice = choices->items[i];
        spend(t, 20);
        if (choice.kind != VALUE_EXCEPTION_CLASS)
            throw_unsupported(t, "catching this %s is not supported", type_name(choice));
        if (exception_is("Exception", choice.class_name) && exception_is(failure->class_name, choice.class_name))
            return true;
        found |= exception_is(failure->class_name, choice.class_name);
    }
    if (failure->inexact && in_users_code(t))
        throw_unsupported(t, "catching a library's error by its class is not supported (%s)", failure->message);
    return found;
}

static Flow handle(Tracer *t, Frame *frame, const Tree *tree, const Failure *failure) {
    for (int i = 3; i < tree->count && failure->status == STATUS_INVALID; i++) {
        const Tree *handler = tree->parts[i];
        if (handler->parts[0] && !catches(t, evaluate(t, frame, handler->parts[0]), failure))
            continue;
        if (handler->parts[1])
            assign(t, frame, handler->parts[1], (Value){.kind = VALUE_EXCEPTION, .failure = failure});
        const Failure *before = frame->handling;
        frame->handling = failure;
        Flow flow = execute(t, frame, handler->parts[2]);
        frame->handling = before;
        if (handler->parts[1])
            assign(t, frame, handler->parts[1], (Value){0});
        return flow;
    }
    throw_failure(t, failure);
}

/* All of a try but its finally. */
static void run_handled(Tracer *t, void *context) {
    Guarded *whole = context, body = {whole->frame, whole->tree->parts[0], FLOW_ON};
    const Failure *handling = whole->frame->handling, *failure = attempt(t, run_guarded, &body);
    whole->frame->handling = handling;
    locate(t, whole->frame, whole->tree);
    if (failure)
        whole->flow = handle(t, whole->frame, whole->tree, failure);
    else if (body.flow == FLOW_ON && whole->tree->parts[1])
        whole->flow = execute(t, whole->frame, whole->tree->parts[1]);
    else
        whole->flow = body.flow;
}

Flow execute_try(Tracer *t, Frame *frame, const Tree *tree) {
    Guarded whole = {frame, tree, FLOW_ON};
    descend(t);
    const Failure *failure = attempt(t, run_handled, &whole);
    t->depth--;
    bool refused = failure && failure->status != STATUS_INVALID;
    Flow last = tree->parts[2] && !refused ? execute(t, frame, tree->parts[2]) : FLOW_ON;
    if (failure && last == FLOW_ON)
        throw_failure(t, failure);
    return last == FLOW_ON ? whole.flow : last;
}
