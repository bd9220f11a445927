/* Truth, identity, order and membership. */
#include "lang/run/tracer.h"

#include <math.h>

enum { BYTES_PER_STEP = 32 };

Value open_truth(Tracer *t, Value value) {
    if (kind_in(value, KINDS_TRUTH))
        return value;
    if (kind_in(value, KINDS_NUMBER | KINDS_OPEN))
        return compare(t, OP_NOT_EQUAL, value, value_int(0));
    if (value.kind == VALUE_RECORD) {
        Value answer = call_method(t, value, "__bool__", NULL, 0);
        answer = answer.kind == VALUE_UNSET ? call_method(t, value, "__len__", NULL, 0) : answer;
        return kind_in(answer, KINDS_NUMBER | KINDS_OPEN) ? open_truth(t, answer) : value_bool(true);
    }
    if (value.kind == VALUE_STR)
        return value_bool(value.str.bytes);
    if (kind_in(value, KINDS_SEQUENCE | KINDS(DICT) | KINDS(SET) | KINDS(RANGE)))
        return value_bool(length(t, value).integer);
    return value_bool(value.kind != VALUE_NONE);
}

bool truth(Tracer *t, Value value) {
    if (value.kind != VALUE_BOOL && (value = open_truth(t, value)).kind == VALUE_CONDITION)
        throw_open(t, value);
    return value.integer;
}

bool identical(Value a, Value b) {
    if (a.kind != b.kind)
        return false;
    if (kind_in(a, KINDS_NUMBER))
        return is_true(number_compare(OP_EQUAL, a, b));
    if (a.kind == VALUE_DIM)
        return dim_identical(a.dim, b.dim);
    if (a.kind == VALUE_STR)
        return a.str.bytes == b.str.bytes && strcmp(a.str.text, b.str.text) == 0;
    return a.kind < VALUE_BOOL || a.object == b.object;
}

/* Whether two NaNs are one object decides the answer, and our numbers have no identity. */
static void refuse_two_nans(Tracer *t, Value a, Value b) {
    if (a.kind == VALUE_FLOAT && b.kind == VALUE_FLOAT && isnan(a.real) && isnan(b.real) && in_users_code(t))
        throw_unsupported(t, "the identity of a NaN is not supported; use math.isnan()");
}

bool mean_one_dtype(Tracer *t, Value a, Value b) {
    if (b.kind == VALUE_STR && a.kind == VALUE_RECORD)
        return mean_one_dtype(t, b, a);
    return (a.from_case || b.from_case) && a.kind == VALUE_STR && b.kind == VALUE_RECORD &&
           truth(t, call_interop(t, "names_dtype", (Value[]){a, b}, 2));
}

Value same_or_equal(Tracer *t, Value a, Value b) {
    refuse_two_nans(t, a, b);
    descend(t);
    spend(t, 2);
    unspoiled(t, a);
    unspoiled(t, b);
    Value equal =
        a.kind >= VALUE_SLICE && identical(a, b) ? value_bool(true) : open_truth(t, compare(t, OP_EQUAL, a, b));
    t->depth--;
    return equal;
}

static Value lists_equal(Tracer *t, const List *a, const List *b) {
    Value equal = value_bool(a->count == b->count);
    for (int i = 0; i < a->count && i < b->count && !is_false(equal); i++)
        equal = condition_join(t, true, equal, same_or_equal(t, a->items[i], b->items[i]));
    return equal;
}

static Value lists_order(Tracer *t, Operator op, const List *a, const List *b) {
    for (int i = 0; i < a->count && i < b->count; i++)
        if (!truth(t, same_or_equal(t, a->items[i], b->items[i]))) {
            descend(t);
            Value order = compare(t, op, a->items[i], b->items[i]);
            t->depth--;
            return order;
        }
    return number_compare(op, value_int(a->count), value_int(b->count));
}

/* VALUE_NOT_IMPLEMENTED where neither says. */
static Value rich_compare(Tracer *t, Operator op, Value a, Value b) {
    if (kind_in(a, KINDS_NUMBER) && kind_in(b, KINDS_NUMBER))
        return number_compare(op, a, b);
    if (kind_in(a, KINDS_NUMBER | KINDS_OPEN) && kind_in(b, KINDS_NUMBER | KINDS_OPEN))
        return open_binary(t, op, a, b);
    if (a.kind == VALUE_STR && b.kind == VALUE_STR) {
        refuse_rough(t, a.is_rough ? a : b);
        spend(t, MIN(a.str.bytes, b.str.bytes) / BYTES_PER_STEP);
        return number_compare(op, value_int(strcmp(a.str.text, b.str.text)), value_int(0));
    }
    if (a.kind == b.kind && kind_in(a, KINDS_SEQUENCE | KINDS(SLICE) | KINDS(RANGE))) {
        const List *left = a.kind == VALUE_RANGE ? items_of(t, a) : a.list;
        const List *right = a.kind == VALUE_RANGE ? items_of(t, b) : b.list;
        if (op != OP_EQUAL && op != OP_NOT_EQUAL)
            return lists_order(t, op, left, right);
        return op == OP_EQUAL ? lists_equal(t, left, right) : condition_not(t, lists_equal(t, left, right));
    }
    const KindSet with_methods = KINDS(RECORD) | KINDS(DICT) | KINDS(SET);
    if (!kind_in(a, with_methods) && !kind_in(b, with_methods))
        return (Value){.kind = VALUE_NOT_IMPLEMENTED};
    if ((op == OP_EQUAL || op == OP_NOT_EQUAL) && mean_one_dtype(t, a, b))
        return value_bool(op == OP_EQUAL);
    Value result = binary_by_methods(t, op, a, b);
    if (result.kind != VALUE_NOT_IMPLEMENTED || op != OP_NOT_EQUAL)
        return result;
    result = binary_by_methods(t, OP_EQUAL, a, b);
    return result.kind == VALUE_NOT_IMPLEMENTED ? result : condition_not(t, open_truth(t, result));
}

static Value contains(Tracer *t, Value container, Value item) {
    refuse_rough(t, container.is_rough ? container : item);
    if (container.kind == VALUE_STR)
        return value_bool(strstr(as_text(t, container, "it"), as_text(t, item, "what is looked for in a str")));
    if (container.kind == VALUE_DICT || container.kind == VALUE_SET) {
        if (item.kind != VALUE_DIM)
            return value_bool(dict_find(t, container.dict, item) >= 0);
        container = (Value){.kind = VALUE_LIST, .list = &container.dict->keys};
    }
    Value found = container.kind == VALUE_RECORD ? call_method(t, container, "__contains__", &item, 1) : (Value){0};
    if (found.kind != VALUE_UNSET)
        return open_truth(t, found);
    found = value_bool(false);
    if (kind_in(container, KINDS_SEQUENCE)) {
        for (int i = 0; i < container.list->count && !is_true(found); i++)
            found = condition_join(t, false, found, same_or_equal(t, container.list->items[i], item));
        return found;
    }
    Iterator *iterator = iterate(t, container);
    for (Value each; !is_true(found) && iterator_next(t, iterator, &each);)
        found = condition_join(t, false, found, same_or_equal(t, each, item));
    return found;
}

Value compare(Tracer *t, Operator op, Value a, Value b) {
    if (op == OP_IS || op == OP_IS_NOT) {
        if (kind_in(a, KINDS_TRUTH) && kind_in(b, KINDS_TRUTH))
            return value_bool((truth(t, a) == truth(t, b)) == (op == OP_IS));
        spend(t, a.kind == VALUE_STR ? a.str.bytes / BYTES_PER_STEP : 0);
        refuse_two_nans(t, a, b);
        if (in_users_code(t) && kind_in(a, KINDS(INT) | KINDS(DIM)) && kind_in(b, KINDS(INT) | KINDS(DIM)))
            return compare(t, op == OP_IS ? OP_EQUAL : OP_NOT_EQUAL, a, b);
        return value_bool((identical(a, b) || mean_one_dtype(t, a, b)) == (op == OP_IS));
    }
    if (op == OP_IN || op == OP_NOT_IN)
        return op == OP_IN ? contains(t, b, a) : condition_not(t, contains(t, b, a));
    Value result = rich_compare(t, op, a, b);
    if (result.kind != VALUE_NOT_IMPLEMENTED)
        return result;
    if (op != OP_EQUAL && op != OP_NOT_EQUAL)
        throw_operands(t, op, a, b);
    return value_bool(identical(a, b) == (op == OP_EQUAL));
}
