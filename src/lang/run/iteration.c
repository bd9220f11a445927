/* Iterators, which are lazy and used up as Python's are. */
#include "lang/run/tracer.h"

/* CPython's smallest table of a set. Ints from 0 up to it come out in order. */
enum { ORDERED_SET_INTS = 8 };

Value iterator_new(Tracer *t, bool (*next)(Tracer *, Iterator *, Value *), const Value *sources, int count) {
    Iterator *iterator = allocate_object(t, sizeof *iterator);
    iterator->next = next;
    iterator->sources = list_new(t, VALUE_TUPLE, sources, count).list;
    return (Value){.kind = VALUE_ITERATOR, .iterator = iterator};
}

static bool next_by_position(Tracer *t, Iterator *self, Value *item) {
    Value source = self->sources->items[0];
    if (self->position >= length(t, source).integer)
        return false;
    *item = kind_in(source, KINDS_SEQUENCE) ? source.list->items[self->position]
                                            : get_item(t, source, value_int(self->position));
    self->position++;
    return true;
}

static bool next_in_range(Tracer *t G_GNUC_UNUSED, Iterator *self, Value *item) {
    const Value *bounds = self->sources->items;
    *item = value_int(bounds[0].integer + self->position++ * bounds[2].integer);
    return bounds[2].integer > 0 ? item->integer < bounds[1].integer : item->integer > bounds[1].integer;
}

/* The sources are the dict or set, its keys in order, and how many they were. */
static bool next_key(Tracer *t, Iterator *self, Value *item) {
    const Value *sources = self->sources->items;
    if (sources[0].dict->keys.count != sources[2].integer)
        throw_python(t, "RuntimeError", "the %s changes its size during a loop over it", type_name(sources[0]));
    if (self->position == sources[2].integer)
        return false;
    *item = sources[1].list->items[self->position++];
    return true;
}

/* Python's order is that of its hash table, which for strings differs from run to run. Our libraries rely on none. */
static Value set_in_order(Tracer *t, const Dict *set) {
    Value ordered = list_new(t, VALUE_LIST, NULL, 0);
    for (int i = 0; i < ORDERED_SET_INTS; i++) {
        int position = dict_find(t, set, value_int(i));
        if (position >= 0)
            list_append(t, ordered.list, set->keys.items[position]);
    }
    if (ordered.list->count == set->keys.count)
        return ordered;
    if (set->keys.count > 1 && t->script->of != SCRIPT_OF_LIBRARY)
        throw_unsupported(t, "the order of a set's members is not supported; use sorted()");
    return list_new(t, VALUE_LIST, set->keys.items, set->keys.count);
}

Iterator *iterate(Tracer *t, Value iterable) {
    unspoiled(t, iterable);
    if (iterable.kind == VALUE_RECORD)
        iterable = call_with(t, get_attribute(t, iterable, intern("__iter__")), NULL, 0);
    if (iterable.kind == VALUE_ITERATOR)
        return iterable.iterator;
    if (iterable.kind == VALUE_RANGE)
        return iterator_new(t, next_in_range, iterable.list->items, 3).iterator;
    if (iterable.kind == VALUE_DICT || iterable.kind == VALUE_SET) {
        Value keys = iterable.kind == VALUE_SET ? set_in_order(t, iterable.dict)
                                                : (Value){.kind = VALUE_LIST, .list = &iterable.dict->keys};
        return iterator_new(t, next_key, (Value[]){iterable, keys, value_int(keys.list->count)}, 3).iterator;
    }
    if (!kind_in(iterable, KINDS_SEQUENCE | KINDS(STR)))
        throw_python(t, "TypeError", "a value of type %s cannot be iterated over or unpacked", type_name(iterable));
    return iterator_new(t, next_by_position, &iterable, 1).iterator;
}

static bool next_of_none(Tracer *t G_GNUC_UNUSED, Iterator *self G_GNUC_UNUSED, Value *item G_GNUC_UNUSED) {
    return false;
}

bool iterator_next(Tracer *t, Iterator *iterator, Value *item) {
    descend(t);
    spend(t, 1);
    bool found = iterator->next(t, iterator, item);
    if (!found)
        iterator->next = next_of_none;
    t->depth--;
    return found;
}

const List *items_of(Tracer *t, Value iterable) {
    if (kind_in(unspoiled(t, iterable), KINDS_SEQUENCE))
        return iterable.list;
    List *list = list_new(t, VALUE_LIST, NULL, 0).list;
    Iterator *iterator = iterate(t, iterable);
    for (Value item; iterator_next(t, iterator, &item);)
        list_append(t, list, item);
    return list;
}

const List *members_of(Tracer *t, Value iterable) {
    return iterable.kind == VALUE_SET ? &iterable.dict->keys : items_of(t, iterable);
}
