/* A comprehension is a generator, which all but a generator expression drain at once. */
#include "lang/run/tracer.h"

enum { FIRST_CLAUSE = 2 };

typedef struct {
    const Tree *tree;
    Frame frame;
    Iterator **iterators; /* by part of the tree */
    int clause;           /* the innermost one that has begun */
    bool running;
} Generator;

static Iterator *begin_clause(Tracer *t, Frame *frame, const Tree *clause) {
    Value iterable = evaluate(t, frame, clause->parts[1]);
    locate(t, frame, clause->parts[1]);
    return iterate(t, iterable);
}

static bool passes_tests(Tracer *t, Frame *frame, const Tree *clause) {
    for (int i = 2; i < clause->count; i++) {
        Value test = evaluate(t, frame, clause->parts[i]);
        locate(t, frame, clause->parts[i]);
        if (!truth(t, test))
            return false;
    }
    return true;
}

/* Gives the variables their next values. */
static bool advance(Tracer *t, Generator *g) {
    while (g->clause >= FIRST_CLAUSE) {
        const Tree *clause = g->tree->parts[g->clause];
        Value item;
        if (!iterator_next(t, g->iterators[g->clause], &item)) {
            g->clause--;
            continue;
        }
        assign(t, &g->frame, clause->parts[0], item);
        if (!passes_tests(t, &g->frame, clause))
            continue;
        if (g->clause == g->tree->count - 1)
            return true;
        g->iterators[g->clause + 1] = begin_clause(t, &g->frame, g->tree->parts[g->clause + 1]);
        g->clause++;
    }
    return false;
}

static bool next_generated(Tracer *t, Iterator *self, Value *item) {
    Generator *g = self->state;
    if (g->running)
        throw_unsupported(t, "a generator that is running, or has raised an error, cannot be used");
    Place place = t->graph->place;
    const Script *script = t->script;
    g->running = true;
    bool found = advance(t, g);
    if (found)
        *item = evaluate(t, &g->frame, g->tree->parts[0]);
    g->running = false;
    t->graph->place = place;
    t->script = script;
    return found;
}

Value evaluate_comprehension(Tracer *t, Frame *frame, const Tree *tree) {
    Generator *g = ALLOCATE(t, Generator, 1);
    *g = (Generator){.tree = tree,
                     .frame = {.module = frame->module,
                               .scope = scope_new(t, frame->scope, tree->slot),
                               .assuming = frame->assuming},
                     .iterators = ALLOCATE(t, Iterator *, tree->count),
                     .clause = FIRST_CLAUSE};
    Iterator *first = g->iterators[FIRST_CLAUSE] = begin_clause(t, frame, tree->parts[FIRST_CLAUSE]);
    if (tree->variant == TREE_TUPLE) {
        Value generator = iterator_new(t, next_generated, &(Value){.kind = VALUE_ITERATOR, .iterator = first}, 1);
        generator.iterator->state = g;
        return generator;
    }
    Value result = tree->variant == TREE_LIST ? list_new(t, VALUE_LIST, NULL, 0)
                                              : dict_new(t, tree->variant == TREE_SET ? VALUE_SET : VALUE_DICT);
    while (advance(t, g)) {
        Value element = evaluate(t, &g->frame, tree->parts[0]);
        if (result.kind == VALUE_LIST)
            list_append(t, result.list, element);
        else
            dict_set(t, result.dict, element, tree->parts[1] ? evaluate(t, &g->frame, tree->parts[1]) : value_none());
    }
    return result;
}
