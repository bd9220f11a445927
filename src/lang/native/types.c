/* The built-in types, as constructors and for isinstance. */
#include "lang/native/natives.h"

#include <math.h>

static _Noreturn void throw_unconvertible(Tracer *t, const Native *type, Value value) {
    if (kind_in(value, KINDS_OPEN))
        throw_open(t, value);
    if (value.kind == VALUE_RECORD)
        throw_unsupported(t, "%s() of this %s is not supported", type->name, type_name(value));
    throw_python(t, "TypeError", "%s() does not take a value of type %s", type->name, type_name(value));
}

static Value make_int(Tracer *t, const Native *self, Given a) {
    Value x = a.count ? a.values[0] : value_int(0);
    if (x.kind == VALUE_RECORD)
        x = has_method(t, x, "__int__") ? call_method(t, x, "__int__", NULL, 0) : unwrap_index(t, x);
    if (kind_in(x, KINDS_DIM))
        return x.kind == VALUE_DIM ? x : value_int(x.integer);
    if (x.kind == VALUE_FLOAT)
        return float_to_int(t, trunc(x.real));
    if (x.kind == VALUE_OPEN_FLOAT)
        return open_rounded(t, x, "trunc");
    if (x.kind != VALUE_STR)
        throw_unconvertible(t, self, x);
    refuse_rough(t, x);
    return call_with(t, standard_function(t, "_int_of_text"), &x, 1);
}

static Value float_of_text(Tracer *t, Value text) {
    refuse_rough(t, text);
    const char *start =
        strpbrk(text.str.text, " \t\n\r\f\v") ? call_method(t, text, "strip", NULL, 0).str.text : text.str.text;
    spend(t, 20 + text.str.bytes);
    if (strchr(start, '_') || !g_str_is_ascii(start))
        throw_unsupported(t, "float() of '%s' is not supported", start);
    char *end;
    double real = g_ascii_strtod(start, &end);
    if (*end || end == start || strpbrk(start, "xX("))
        throw_python(t, "ValueError", "'%s' is not a number", start);
    return value_float(real);
}

static Value make_float(Tracer *t, const Native *self, Given a) {
    Value x = a.count ? unwrap_real(t, a.values[0]) : value_int(0);
    if (x.kind == VALUE_STR)
        return float_of_text(t, x);
    if (kind_in(x, KINDS_OPEN))
        return open_float(t, x);
    if (!kind_in(x, KINDS_REAL))
        throw_unconvertible(t, self, x);
    return value_float(as_double(t, x));
}

static Value make_complex(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    if (a.count == 1 && a.values[0].kind == VALUE_COMPLEX)
        return a.values[0];
    double parts[2] = {0};
    for (int i = 0; i < a.count; i++) {
        if (kind_in(a.values[i], KINDS(STR) | KINDS(COMPLEX) | KINDS(RECORD)))
            throw_unsupported(t, "complex() of a %s is not supported", type_name(a.values[i]));
        parts[i] = as_double(t, a.values[i]);
    }
    return value_complex(parts[0], parts[1]);
}

static Value make_bool(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return a.count ? open_truth(t, a.values[0]) : value_bool(false);
}

static Value make_str(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return a.count ? to_str(t, a.values[0], false) : value_str("");
}

static Value make_sequence(Tracer *t, const Native *self, Given a) {
    const List *items = a.count ? items_of(t, a.values[0]) : &(List){0};
    return list_new(t, self->instances == KINDS(LIST) ? VALUE_LIST : VALUE_TUPLE, items->items, items->count);
}

static Value make_dict(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value result = dict_new(t, VALUE_DICT);
    if (a.count)
        dict_update(t, result.dict, a.values[0]);
    for (int k = 0; k < a.keyword_count; k++)
        dict_set(t, result.dict, a.values[a.count + 2 * k], a.values[a.count + 2 * k + 1]);
    return result;
}

static Value make_set(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value result = dict_new(t, VALUE_SET);
    const List *members = a.count ? members_of(t, a.values[0]) : &(List){0};
    for (int i = 0; i < members->count; i++)
        dict_set(t, result.dict, members->items[i], value_none());
    return result;
}

static Value make_slice(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value bounds[] = {value_none(), value_none(), value_none()};
    for (int i = 0; i < a.count; i++)
        bounds[i + (a.count == 1)] = a.values[i];
    return list_new(t, VALUE_SLICE, bounds, 3);
}

static Value make_range(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value bounds[] = {value_int(0), value_int(0), value_int(1)};
    for (int i = 0; i < a.count; i++)
        bounds[i + (a.count == 1)] = value_int(as_int64(t, a.values[i]));
    if (!bounds[2].integer)
        throw_python(t, "ValueError", "the step of a range is 0");
    return list_new(t, VALUE_RANGE, bounds, 3);
}

static Value type_of(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    Value x = a.values[0];
    if (x.kind == VALUE_EXCEPTION)
        return (Value){.kind = VALUE_EXCEPTION_CLASS, .class_name = exception_class(x.failure->class_name).class_name};
    if (x.kind == VALUE_RECORD)
        return in_users_code(t) ? get_attribute(t, x, intern("__class__")) : value_module(x.record->methods);
    for (const Native *type = type_natives; type->call != type_of; type++)
        if (kind_in(x, type->instances))
            return (Value){.kind = VALUE_NATIVE, .native = type};
    throw_unsupported(t, "type() of a %s is not supported", type_name(x));
}

static bool is_instance(Tracer *t, Value x, Value type) {
    if (type.kind == VALUE_TUPLE) {
        bool found = false;
        descend(t);
        for (int i = 0; !found && i < type.list->count; i++, spend(t, 1))
            found = is_instance(t, x, type.list->items[i]);
        t->depth--;
        return found;
    }
    if (type.kind == VALUE_NATIVE && type.native->instances)
        return kind_in(x, type.native->instances) || (x.kind == VALUE_RECORD && in_users_code(t) &&
                                                      truth(t, call_interop(t, "inherits", (Value[]){x, type}, 2)));
    if (type.kind == VALUE_EXCEPTION_CLASS)
        return x.kind == VALUE_EXCEPTION && exception_is(x.failure->class_name, type.class_name);
    Value answer = type.kind == VALUE_RECORD ? call_method(t, type, "__instancecheck__", &x, 1) : (Value){0};
    if (answer.kind == VALUE_UNSET)
        throw_unsupported(t, "isinstance() with this %s is not supported", type_name(type));
    return truth(t, answer);
}

static Value call_isinstance(Tracer *t, const Native *self G_GNUC_UNUSED, Given a) {
    return value_bool(is_instance(t, a.values[0], a.values[1]));
}

/* A value's type is the first that has its kind. */
const Native type_natives[] = {
    {"bool", make_bool, 0, 1, .instances = KINDS_TRUTH},
    {"int", make_int, 0, 1, .instances = KINDS_DIM | KINDS_TRUTH},
    {"float", make_float, 0, 1, .instances = KINDS(FLOAT) | KINDS(OPEN_FLOAT)},
    {"complex", make_complex, 0, 2, .instances = KINDS(COMPLEX)},
    {"str", make_str, 0, 1, .instances = KINDS(STR)},
    {"tuple", make_sequence, 0, 1, .instances = KINDS(TUPLE)},
    {"list", make_sequence, 0, 1, .instances = KINDS(LIST)},
    {"dict", make_dict, 0, 1, true, .instances = KINDS(DICT)},
    {"set", make_set, 0, 1, .instances = KINDS(SET)},
    {"slice", make_slice, 1, 3, .instances = KINDS(SLICE)},
    {"range", make_range, 1, 3, .instances = KINDS(RANGE)},
    {.name = "NoneType", .instances = KINDS(NONE)},
    {"type", type_of, .least = 1, .most = 1},
    {.name = "object", .instances = ~0U},
    {"isinstance", call_isinstance, .least = 2, .most = 2},
    {0},
};
