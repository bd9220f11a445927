/* Lists, tuples, dicts and sets as storage. */
#include "lang/run/tracer.h"

#include <math.h>

enum { HASHES_PER_STEP = 8, MOVES_PER_STEP = 2 };

static void list_reserve(Tracer *t, List *list, int64_t count) {
    if (count <= list->capacity)
        return;
    if (count > MOST_ITEMS)
        throw_unsupported(t, "this holds too many items; the limit is %d", MOST_ITEMS);
    int capacity = MAX((int)count, MIN(2 * list->capacity, MOST_ITEMS));
    Value *items = ALLOCATE(t, Value, capacity);
    for (int i = 0; i < list->count; i++)
        items[i] = list->items[i];
    list->items = items;
    list->capacity = capacity;
}

Value list_new(Tracer *t, ValueKind kind, const Value *items, int count) {
    List *list = allocate_object(t, sizeof *list);
    list_reserve(t, list, count);
    for (; list->count < count; list->count++)
        list->items[list->count] = items[list->count];
    return (Value){.kind = kind, .list = list};
}

void list_append(Tracer *t, List *list, Value item) {
    list_reserve(t, list, MAX(list->count + 1, 4));
    list->items[list->count++] = item;
}

void list_splice(Tracer *t, List *list, int first, int removed, const Value *items, int count) {
    if (count && items == list->items)
        items = list_new(t, VALUE_LIST, items, count).list->items;
    int rest = list->count - first - removed;
    spend(t, (rest + count) / MOVES_PER_STEP);
    list_reserve(t, list, (int64_t)first + count + rest);
    if (rest)
        memmove(list->items + first + count, list->items + first + removed, (size_t)rest * sizeof(Value));
    for (int i = 0; i < count; i++)
        list->items[first + i] = items[i];
    list->count = first + count + rest;
}

Value dict_new(Tracer *t, ValueKind kind) {
    return (Value){.kind = kind, .dict = allocate_object(t, sizeof(Dict))};
}

static uint32_t hash_of_real(double real) {
    real += 0.0;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return (uint32_t)(bits ^ (bits >> 32));
}

static uint32_t hash_of(Tracer *t, Value key) {
    refuse_rough(t, key);
    key = unwrap_scalar(t, key);
    if (kind_in(key, KINDS_NUMBER)) {
        double real = key.kind == VALUE_COMPLEX ? creal(key.number) : as_double(t, key);
        if (isnan(real))
            throw_unsupported(t, "NaN as a key is not supported");
        return hash_of_real(real);
    }
    if (kind_in(key, KINDS_OPEN))
        throw_open(t, key);
    if (kind_in(key, KINDS(LIST) | KINDS(DICT) | KINDS(SET)))
        throw_python(t, "TypeError", "a %s cannot be a key; a tuple can", type_name(key));
    if (key.kind == VALUE_STR) {
        spend(t, key.str.bytes / HASHES_PER_STEP);
        return g_str_hash(key.str.text);
    }
    if (!kind_in(key, KINDS(TUPLE) | KINDS(SLICE)))
        return key.kind;
    uint32_t hash = 0;
    descend(t);
    spend(t, key.list->count);
    for (int i = 0; i < key.list->count; i++)
        hash = hash * 31 + hash_of(t, key.list->items[i]);
    t->depth--;
    return hash;
}

/* A tensor's == gives a tensor, but as a key it is only itself. */
static bool is_same_key(Tracer *t, Value a, Value b) {
    a = unwrap_scalar(t, a);
    b = unwrap_scalar(t, b);
    if (a.kind == VALUE_RECORD && !has_method(t, a, "__hash__"))
        return identical(a, b);
    return truth(t, same_or_equal(t, a, b));
}

static int find_hashed(Tracer *t, const Dict *dict, Value key, uint32_t hash) {
    spend(t, dict->keys.count / HASHES_PER_STEP);
    for (int i = 0; i < dict->keys.count; i++)
        if (dict->hashes[i] == hash && is_same_key(t, dict->keys.items[i], key))
            return i;
    return -1;
}

int dict_find(Tracer *t, const Dict *dict, Value key) {
    int position = find_hashed(t, dict, key, hash_of(t, key));
    for (int i = 0; key.from_case && position < 0 && i < dict->keys.count; i++, spend(t, 1))
        if (mean_one_dtype(t, key, dict->keys.items[i]))
            position = i;
    return position;
}

void dict_set(Tracer *t, Dict *dict, Value key, Value value) {
    uint32_t hash = hash_of(t, key);
    int position = find_hashed(t, dict, key, hash), count = dict->keys.count;
    if (position >= 0) {
        dict->values.items[position] = value;
        return;
    }
    if (count == dict->keys.capacity) {
        int capacity = MAX(4, 2 * count);
        uint32_t *hashes = ALLOCATE(t, uint32_t, capacity);
        for (int i = 0; i < count; i++)
            hashes[i] = dict->hashes[i];
        dict->hashes = hashes;
        list_reserve(t, &dict->values, capacity);
        list_reserve(t, &dict->keys, capacity);
    }
    dict->hashes[count] = hash;
    dict->keys.items[dict->keys.count++] = key;
    dict->values.items[dict->values.count++] = value;
}

void dict_remove(Tracer *t, Dict *dict, int position) {
    spend(t, dict->keys.count - position);
    for (int i = position + 1; i < dict->keys.count; i++) {
        dict->hashes[i - 1] = dict->hashes[i];
        dict->keys.items[i - 1] = dict->keys.items[i];
        dict->values.items[i - 1] = dict->values.items[i];
    }
    dict->values.count = --dict->keys.count;
}

void dict_update(Tracer *t, Dict *dict, Value source) {
    if (source.kind == VALUE_DICT) {
        for (int i = 0; i < source.dict->keys.count; i++)
            dict_set(t, dict, source.dict->keys.items[i], source.dict->values.items[i]);
        return;
    }
    Iterator *pairs = iterate(t, source);
    for (Value item; iterator_next(t, pairs, &item);) {
        const List *pair = items_of(t, item);
        if (pair->count != 2)
            throw_python(t, "ValueError", "a dict is made of pairs, but this has %d items", pair->count);
        dict_set(t, dict, pair->items[0], pair->items[1]);
    }
}
