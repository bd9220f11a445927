/* Lengths, and reading and writing by index, slice or key. */
#include "lang/run/tracer.h"

enum { BYTES_PER_STEP = 8 };

static Integer count_between(Integer start, Integer stop, Integer step) {
    Integer span = step > 0 ? stop - start : start - stop;
    return span > 0 ? (span - 1) / (step > 0 ? step : -step) + 1 : 0;
}

Value length(Tracer *t, Value value) {
    if (kind_in(value, KINDS_SEQUENCE))
        return value_int(value.list->count);
    refuse_rough(t, value);
    if (value.kind == VALUE_STR)
        return value_int(value.str.characters);
    if (value.kind == VALUE_DICT || value.kind == VALUE_SET)
        return value_int(value.dict->keys.count);
    if (value.kind == VALUE_RANGE) {
        const Value *bounds = value.list->items;
        return value_int(count_between(bounds[0].integer, bounds[1].integer, bounds[2].integer));
    }
    if (value.kind != VALUE_RECORD)
        throw_python(t, "TypeError", "a value of type %s has no length", type_name(value));
    return call_with(t, get_attribute(t, value, intern("__len__")), NULL, 0);
}

int64_t slice_bounds(Tracer *t, Value slice, int64_t count, int64_t bounds[3]) {
    const Value *given = slice.list->items;
    int64_t step = bounds[2] = given[2].kind == VALUE_NONE ? 1 : as_int64(t, given[2]);
    if (!step)
        throw_python(t, "ValueError", "the step of a slice is 0");
    int64_t lowest = step < 0 ? -1 : 0, highest = count + lowest;
    for (int i = 0; i < 2; i++) {
        if (given[i].kind == VALUE_NONE) {
            bounds[i] = (step < 0) == (i == 0) ? highest : lowest;
            continue;
        }
        int64_t bound = as_int64(t, given[i]);
        bounds[i] = bound < 0 ? MAX(bound + count, lowest) : MIN(bound, highest);
    }
    return (int64_t)count_between(bounds[0], bounds[1], step);
}

static int64_t position_in(Tracer *t, Value owner, Value index) {
    int64_t position = as_int64(t, index), count = as_int64(t, length(t, owner));
    if (position < -count || position >= count)
        throw_python(t, "IndexError", "index %" G_GINT64_FORMAT " is out of range for a %s of length %" G_GINT64_FORMAT,
                     position, type_name(owner), count);
    return position < 0 ? position + count : position;
}

static void append_character(Tracer *t, Str str, int64_t position) {
    bool ascii = str.bytes == str.characters;
    spend(t, ascii ? 0 : position / BYTES_PER_STEP);
    const char *at = ascii ? str.text + position : g_utf8_offset_to_pointer(str.text, position);
    text_append(t, at, (size_t)g_utf8_skip[(guchar)*at]);
}

static Value range_item(Value range, int64_t position) {
    return value_int(range.list->items[0].integer + position * range.list->items[2].integer);
}

static Value get_slice(Tracer *t, Value owner, Value slice) {
    int64_t bounds[3], count = slice_bounds(t, slice, as_int64(t, length(t, owner)), bounds);
    if (owner.kind == VALUE_RANGE) {
        Value parts[] = {range_item(owner, bounds[0]), range_item(owner, bounds[1]),
                         value_int(owner.list->items[2].integer * bounds[2])};
        return call_with(t, standard_function(t, "range"), parts, 3);
    }
    if (owner.kind == VALUE_STR) {
        size_t start = t->text->len;
        for (int64_t i = 0; i < count; i++)
            append_character(t, owner.str, bounds[0] + i * bounds[2]);
        return text_finish(t, start);
    }
    if (bounds[2] == 1 && count)
        return list_new(t, owner.kind, owner.list->items + bounds[0], (int)count);
    Value result = list_new(t, owner.kind, NULL, 0);
    for (int64_t i = 0; i < count; i++)
        list_append(t, result.list, owner.list->items[bounds[0] + i * bounds[2]]);
    return result;
}

static int position_of_key(Tracer *t, Value owner, Value key) {
    int position = dict_find(t, owner.dict, key);
    if (position < 0)
        throw_python(t, "KeyError", "the dict has no key %s", to_str(t, key, true).str.text);
    return position;
}

Value get_item(Tracer *t, Value owner, Value index) {
    if (owner.kind == VALUE_DICT) {
        int position = position_of_key(t, owner, index);
        return owner.dict->values.items[position];
    }
    if (kind_in(owner, KINDS_NUMBER | KINDS_OPEN | KINDS(NONE) | KINDS(SET) | KINDS(ITERATOR)))
        throw_python(t, "TypeError", "a value of type %s cannot be indexed", type_name(owner));
    if (!kind_in(owner, KINDS_SEQUENCE | KINDS(STR) | KINDS(RANGE))) {
        Value item = call_method(t, owner, "__getitem__", &index, 1);
        if (item.kind == VALUE_UNSET)
            throw_unsupported(t, "indexing this %s is not supported", type_name(owner));
        return item;
    }
    if (index.kind == VALUE_SLICE)
        return get_slice(t, owner, index);
    int64_t position = position_in(t, owner, index);
    if (owner.kind != VALUE_STR)
        return owner.kind == VALUE_RANGE ? range_item(owner, position) : owner.list->items[position];
    size_t start = t->text->len;
    append_character(t, owner.str, position);
    return text_finish(t, start);
}

static void set_slice(Tracer *t, List *list, Value slice, Value value) {
    const List *items = value.kind == VALUE_UNSET ? &(List){0} : items_of(t, value);
    int64_t bounds[3], count = slice_bounds(t, slice, list->count, bounds);
    if (bounds[2] == 1) {
        list_splice(t, list, (int)bounds[0], (int)count, items->items, items->count);
    } else if (value.kind == VALUE_UNSET) {
        for (int64_t i = 0; i < count; i++)
            list_splice(t, list, (int)(bounds[0] + (bounds[2] > 0 ? count - 1 - i : i) * bounds[2]), 1, NULL, 0);
    } else if (items->count == count) {
        items = list_new(t, VALUE_LIST, items->items, items->count).list;
        for (int64_t i = 0; i < count; i++)
            list->items[bounds[0] + i * bounds[2]] = items->items[i];
    } else {
        throw_python(t, "ValueError", "%d items are assigned to a slice of %d", items->count, (int)count);
    }
}

void set_item(Tracer *t, Value owner, Value index, Value value) {
    bool deletes = value.kind == VALUE_UNSET;
    if (owner.kind == VALUE_DICT && deletes) {
        dict_remove(t, owner.dict, position_of_key(t, owner, index));
    } else if (owner.kind == VALUE_DICT) {
        dict_set(t, owner.dict, index, value);
    } else if (owner.kind == VALUE_LIST && index.kind == VALUE_SLICE) {
        set_slice(t, owner.list, index, value);
    } else if (owner.kind == VALUE_LIST) {
        int position = (int)position_in(t, owner, index);
        if (deletes)
            list_splice(t, owner.list, position, 1, NULL, 0);
        else
            owner.list->items[position] = value;
    } else if (owner.kind == VALUE_RECORD && !deletes) {
        call_with(t, get_attribute(t, owner, intern("__setitem__")), (Value[]){index, value}, 2);
    } else {
        throw_python(t, "TypeError", "the items of a value of type %s cannot be changed", type_name(owner));
    }
}
