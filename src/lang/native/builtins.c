/* The built-in functions that are used most, or that the language cannot express. */
#include "lang/native/natives.h"

#include <math.h>

static Value call_len(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return length(t, a.values[0]);
}

static Value dims_extreme(Tracer *t, bool largest, Value a, Value b) {
    spend(t, 200);
    return checked_dim(t, (largest ? dim_max : dim_min)(t->graph->dims, as_dim(t, a), as_dim(t, b)));
}

static Value call_abs(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value x = a.values[0];
    if (kind_in(x, KINDS_INTEGER))
        return value_int(x.integer < 0 ? -x.integer : x.integer);
    if (kind_in(x, KINDS_NUMBER))
        return value_float(x.kind == VALUE_FLOAT ? fabs(x.real) : cabs(x.number));
    if (kind_in(x, KINDS_OPEN))
        return x.kind == VALUE_DIM ? dims_extreme(t, true, x, unary(t, OP_NEGATE, x)) : open_float(t, x);
    return call_with(t, get_attribute(t, x, intern("__abs__")), NULL, 0);
}

static Value call_extreme(Tracer *t, const Native *self, Given a) {
    accept_keywords(t, self, a, (const char *[]){"key", "default", NULL});
    bool largest = strcmp(self->name, "max") == 0;
    Value key = keyword_argument(a, "key"), best = keyword_argument(a, "default"), best_rank = {0};
    bool keyed = key.kind > VALUE_NONE;
    const List *items = a.count > 1 ? &(List){.items = (Value *)a.values, .count = a.count}
                                    : (keyed ? items_of : members_of)(t, a.values[0]);
    for (int i = 0; i < items->count; i++) {
        Value item = items->items[i], rank = keyed ? call_with(t, key, &item, 1) : item;
        bool open = i && !keyed && (kind_in(item, KINDS_OPEN) || kind_in(best, KINDS_OPEN));
        spend(t, 2);
        if (open && kind_in(item, KINDS_DIM) && kind_in(best, KINDS_DIM)) {
            best = best_rank = dims_extreme(t, largest, best, item);
        } else if (open && kind_in(item, KINDS_REAL | KINDS_OPEN) && kind_in(best, KINDS_REAL | KINDS_OPEN)) {
            best = best_rank = open_float(t, kind_in(item, KINDS_OPEN) ? item : best);
        } else if (!i || truth(t, compare(t, largest ? OP_GREATER : OP_LESS, rank, best_rank))) {
            best = item;
            best_rank = rank;
        }
    }
    if (best.kind == VALUE_UNSET)
        throw_python(t, "ValueError", "%s() is given no values", self->name);
    return best;
}

static Value call_all_or_any(Tracer *t, const Native *self, Given a) {
    bool all = strcmp(self->name, "all") == 0;
    Value result = value_bool(all);
    Iterator *items = iterate(t, a.values[0]);
    for (Value item; !(all ? is_false : is_true)(result) && iterator_next(t, items, &item);)
        result = condition_join(t, all, result, open_truth(t, item));
    return result;
}

static Value call_iter(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return (Value){.kind = VALUE_ITERATOR, .iterator = iterate(t, a.values[0])};
}

static Value call_next(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value item;
    if (a.values[0].kind != VALUE_ITERATOR)
        throw_python(t, "TypeError", "a value of type %s is no iterator", type_name(a.values[0]));
    if (iterator_next(t, a.values[0].iterator, &item))
        return item;
    if (a.count < 2)
        throw_python(t, "StopIteration", "the iterator has no more items");
    return a.values[1];
}

/* `position` is 1 if it is strict. */
static bool next_zipped(Tracer *t, Iterator *self, Value *item) {
    const List *sources = self->sources;
    *item = list_new(t, VALUE_TUPLE, sources->items, sources->count);
    int found = 0;
    for (int i = 0; i < sources->count && (found == i || self->position); i++)
        found += iterator_next(t, sources->items[i].iterator, &item->list->items[i]);
    if (self->position && found && found < sources->count)
        throw_python(t, "ValueError", "the arguments of a strict zip() differ in length");
    return found && found == sources->count;
}

static Value call_zip(Tracer *t, const Native *self, Given a) {
    accept_keywords(t, self, a, (const char *[]){"strict", NULL});
    Value zipped = iterator_new(t, next_zipped, a.values, a.count);
    for (int i = 0; i < a.count; i++)
        zipped.iterator->sources->items[i] = call_iter(t, self, (Given){a.values + i, 1, 0});
    zipped.iterator->position = a.keyword_count && truth(t, keyword_argument(a, "strict"));
    return zipped;
}

static bool next_numbered(Tracer *t, Iterator *self, Value *item) {
    Value pair[] = {value_int((Integer)self->position + self->sources->items[1].integer), {0}};
    if (!iterator_next(t, self->sources->items[0].iterator, &pair[1]))
        return false;
    self->position++;
    *item = list_new(t, VALUE_TUPLE, pair, 2);
    return true;
}

static Value call_enumerate(Tracer *t, const Native *self, Given a) {
    accept_keywords(t, self, a, (const char *[]){"start", NULL});
    Value start = a.count > 1 ? a.values[1] : a.keyword_count ? keyword_argument(a, "start") : value_int(0);
    return iterator_new(t, next_numbered, (Value[]){call_iter(t, self, a), value_int(as_int64(t, start))}, 2);
}

static bool next_reversed(Tracer *t, Iterator *self, Value *item) {
    Value source = self->sources->items[0];
    if (--self->position < 0 || self->position >= length(t, source).integer)
        return false;
    *item = get_item(t, source, value_int(self->position));
    return true;
}

/* PyTorch reverses a tensor by copying it, and NumPy does not. */
static Value call_reversed(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value source = a.values[0];
    if (source.kind == VALUE_RECORD)
        return call_with(t, get_attribute(t, source, intern("__reversed__")), NULL, 0);
    if (source.kind == VALUE_DICT)
        source = (Value){.kind = VALUE_LIST, .list = (List *)items_of(t, source)};
    Value reversed = iterator_new(t, next_reversed, &source, 1);
    reversed.iterator->position = as_int64(t, length(t, source));
    return reversed;
}

/* What our library lacks, the real one may have. But code often asks a plain value whether it is a tensor, and a
 * record's `_lacks` knows of other names. */
static bool is_surely_absent(Tracer *t, Value owner, const char *name) {
    static const char *const of_tensors[] = {"__iter__", "__len__", "cpu",    "detach", "device", "dim",
                                             "dtype",    "item",    "ndim",   "numel",  "numpy",  "shape",
                                             "size",     "to",      "tolist", NULL};
    Value text = value_str(name);
    return !in_users_code(t) || is_true(call_method(t, owner, "_lacks", &text, 1)) ||
           (kind_in(owner, KINDS_NUMBER | KINDS_SEQUENCE | KINDS(NONE)) && g_strv_contains(of_tensors, name));
}

static Value call_getattr(Tracer *t, const Native *self, Given a) {
    const char *name = as_name(t, a.values[1]);
    bool asks = strcmp(self->name, "hasattr") == 0;
    Value value = find_attribute(t, a.values[0], name);
    if (value.kind == VALUE_UNSET && !((asks || a.count == 3) && is_surely_absent(t, a.values[0], name)))
        throw_no_attribute(t, a.values[0], name);
    return asks ? value_bool(value.kind != VALUE_UNSET) : value.kind == VALUE_UNSET ? a.values[2] : value;
}

static Value call_setattr(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    set_attribute(t, a.values[0], as_name(t, a.values[1]), a.values[2]);
    return value_none();
}

static Value call_callable(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return value_bool(kind_in(a.values[0], KINDS_CALLABLE) || has_method(t, a.values[0], "__call__"));
}

static Value call_repr(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return to_str(t, a.values[0], true);
}

static Value call_ord(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    const char *text = as_text(t, a.values[0], "the argument of ord()");
    if (a.values[0].str.characters != 1)
        throw_python(t, "TypeError", "ord() takes one character");
    return value_int(g_utf8_get_char(text));
}

static Value call_chr(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    int64_t code = as_int64(t, a.values[0]);
    if (code <= 0 || code > G_MAXINT32 || !g_unichar_validate((gunichar)code))
        throw_unsupported(t, "chr(%" G_GINT64_FORMAT ") is not supported", code);
    char *text = allocate(t, 8);
    g_unichar_to_utf8((gunichar)code, text);
    return value_str(text);
}

const Native builtin_natives[] = {
    {"len", call_len, .least = 1, .most = 1},
    {"abs", call_abs, .least = 1, .most = 1},
    {"min", call_extreme, 1, ANY_COUNT, .reads_keywords = true},
    {"max", call_extreme, 1, ANY_COUNT, .reads_keywords = true},
    {"all", call_all_or_any, .least = 1, .most = 1},
    {"any", call_all_or_any, .least = 1, .most = 1},
    {"iter", call_iter, .least = 1, .most = 1},
    {"next", call_next, .least = 1, .most = 2},
    {"zip", call_zip, 0, ANY_COUNT, .reads_keywords = true},
    {"enumerate", call_enumerate, 1, 2, .reads_keywords = true},
    {"reversed", call_reversed, .least = 1, .most = 1},
    {"getattr", call_getattr, .least = 2, .most = 3},
    {"hasattr", call_getattr, .least = 2, .most = 2},
    {"setattr", call_setattr, .least = 3, .most = 3},
    {"callable", call_callable, .least = 1, .most = 1},
    {"repr", call_repr, .least = 1, .most = 1},
    {"ord", call_ord, .least = 1, .most = 1},
    {"chr", call_chr, .least = 1, .most = 1},
    {0},
};
