/* Arithmetic and bit operators on any values. */
#include "lang/run/tracer.h"

static bool is_result(Value value) {
    return value.kind != VALUE_UNSET && value.kind != VALUE_NOT_IMPLEMENTED;
}

void throw_operands(Tracer *t, Operator op, Value a, Value b) {
    const KindSet fully_known =
        KINDS_NUMBER | KINDS_SEQUENCE | KINDS(STR) | KINDS(NONE) | KINDS(DIM) | KINDS(OPEN_FLOAT);
    bool with_none = (a.kind == VALUE_NONE || b.kind == VALUE_NONE) && op != OP_OR;
    if (with_none ||
        (kind_in(a, fully_known) && kind_in(b, fully_known) && op != OP_AND && op != OP_OR && op != OP_XOR))
        throw_python(t, "TypeError", "%s does not apply to %s and %s", operators[op].sign, type_name(a), type_name(b));
    throw_unsupported(t, "%s of %s and %s is not supported", operators[op].sign, type_name(a), type_name(b));
}

Value binary_by_methods(Tracer *t, Operator op, Value a, Value b) {
    Value result = call_method(t, a, operators[op].method, &b, 1);
    if (!is_result(result))
        result = call_method(t, b, operators[op].reflected, &a, 1);
    return is_result(result) ? result : (Value){.kind = VALUE_NOT_IMPLEMENTED};
}

static Value repeated(Tracer *t, Value sequence, int64_t times) {
    if (sequence.kind == VALUE_STR) {
        size_t start = t->text->len;
        for (int64_t i = 0; i < times && sequence.str.bytes; i++)
            text_append_value(t, sequence, false);
        return text_finish(t, start);
    }
    Value result = list_new(t, sequence.kind, NULL, 0);
    for (int64_t i = 0; i < times && sequence.list->count; i++)
        list_splice(t, result.list, result.list->count, 0, sequence.list->items, sequence.list->count);
    return result;
}

static Value joined(Tracer *t, Value a, Value b) {
    if (a.kind == VALUE_STR) {
        size_t start = t->text->len;
        text_append_value(t, a, false);
        text_append_value(t, b, false);
        return text_finish(t, start);
    }
    Value result = list_new(t, a.kind, a.list->items, a.list->count);
    list_splice(t, result.list, a.list->count, 0, b.list->items, b.list->count);
    return result;
}

Value binary(Tracer *t, Operator op, Value a, Value b) {
    const KindSet sequences = KINDS_SEQUENCE | KINDS(STR);
    if (op == OP_MULTIPLY && (kind_in(a, sequences) || kind_in(b, sequences)) && t->script->of != SCRIPT_OF_LIBRARY) {
        Value *times = kind_in(a, sequences) ? &b : &a;
        *times = times->kind == VALUE_RECORD ? call_interop(t, "count_of", times, 1) : *times;
    }
    Value result;
    if (kind_in(a, KINDS_NUMBER) && kind_in(b, KINDS_NUMBER))
        result = number_binary(t, op, a, b);
    else if (kind_in(a, KINDS_NUMBER | KINDS_OPEN) && kind_in(b, KINDS_NUMBER | KINDS_OPEN))
        result = open_binary(t, op, a, b);
    else if (op == OP_ADD && a.kind == b.kind && kind_in(a, sequences))
        result = joined(t, a, b);
    else if (op == OP_MULTIPLY && kind_in(a, sequences) && kind_in(b, KINDS_DIM))
        result = repeated(t, a, as_int64(t, b));
    else if (op == OP_MULTIPLY && kind_in(b, sequences) && kind_in(a, KINDS_DIM))
        result = repeated(t, b, as_int64(t, a));
    else
        result = binary_by_methods(t, op, a, b);
    if (!is_result(result))
        throw_operands(t, op, a, b);
    return result;
}

Value augmented(Tracer *t, Operator op, Value a, Value b) {
    Value result = a.kind >= VALUE_LIST ? call_method(t, a, operators[op].in_place, &b, 1) : (Value){0};
    return is_result(result) ? result : binary(t, op, a, b);
}

Value unary(Tracer *t, Operator op, Value a) {
    if (kind_in(a, KINDS_OPEN) && a.kind != VALUE_CONDITION) {
        if (op == OP_NEGATE && a.kind == VALUE_OPEN_FLOAT && a.open->is_ratio)
            return binary(t, OP_DIVIDE, unary(t, op, value_dim(a.open->source)), value_dim(a.open->divisor));
        return op == OP_PLUS ? a : open_binary(t, OP_SUBTRACT, value_int(op == OP_INVERT ? -1 : 0), a);
    }
    Value result = kind_in(a, KINDS_NUMBER) ? number_unary(t, op, a) : call_method(t, a, operators[op].method, NULL, 0);
    if (is_result(result))
        return result;
    if (kind_in(a, KINDS(RECORD) | KINDS(CONDITION)))
        throw_unsupported(t, "%s of this %s is not supported", operators[op].sign, type_name(a));
    throw_python(t, "TypeError", "%s does not apply to %s", operators[op].sign, type_name(a));
}
