#include "harness/cases/api_arguments.h"

#include "core/names.h"
#include "core/node_list.h"
#include "core/typed.h"
#include "harness/cases/table_keys.h"
#include "ops/attr_python.h"

#include <math.h>
#include <string.h>

/* A lone entry serves every scalar. */
static const Node *entry_at(const Node *column, int index) {
    if (!node_is_list(column))
        return node_present(column) ? column : NULL;
    index = column->count == 1 ? 0 : index;
    return index < column->count && node_present(column->items[index]) ? column->items[index] : NULL;
}

static const Node *range_at(Arena *arena, const Node *column, int index) {
    for (int i = 0; node_is_list(column) && i < column->count; i++)
        if (node_is_list(column->items[i]))
            return node_as_list(arena, entry_at(column, index));
    return node_present(column) ? node_as_list(arena, column) : NULL;
}

/* The row's name, or else its line, decides the draw, so that a row means one call under every seed. */
static bool draw(const Case *spec, int index, const Node *range, DType dtype, Scalar *value, GError **error) {
    long double ends[] = {-2, 2};
    for (int i = 0; i < 2; i++) {
        if (range && i < range->count && node_present(range->items[i]) &&
            !node_to_real(range->items[i], "a scalar's range", &ends[i], error))
            return false;
        ends[i] = isnan(ends[i]) ? 0 : CLAMP(ends[i], dtype_traits(dtype)->lowest, dtype_traits(dtype)->highest);
    }
    const Node *name = spec->fields[CASE_NAME];
    guint row = name && name->text ? g_str_hash(name->text) : (guint)spec->place.line;
    g_autoptr(GRand) random = g_rand_new_with_seed(row * 31 + (guint)index);
    *value = ends[0] + (ends[1] - ends[0]) * g_rand_double(random);
    return true;
}

/* Spelt so that Python would read a number of the dtype's kind. */
static const char *scalar_text(Arena *arena, DType dtype, Scalar value) {
    if (dtype == DTYPE_BOOL)
        return value != 0 ? "true" : "false";
    if (dtype_in(dtype, DTYPES_INTEGER))
        return dtype_value_text(arena, dtype, value);
    const char *text = dtype_value_text(arena, dtype_in(dtype, DTYPES_FLOAT) ? DTYPE_FLOAT64 : DTYPE_COMPLEX128, value);
    return text[strspn(text, "-0123456789")] ? text : arena_printf(arena, "%s.0", text);
}

/* `value` starts as what the attributes give, or NULL, and stays NULL if the row has no such scalar. */
static bool settle_scalar(Arena *arena, const Case *spec, int index, const Node **value, GError **error) {
    const Node *type = entry_at(spec->row->scalar_dtypes, index);
    const Node *range = range_at(arena, spec->row->scalar_ranges, index);
    if ((*value && !node_present(*value)) || (!type && (*value || !range || spec->row->scalar_dtypes)))
        return true;
    *value = *value ? *value : range_only_value(range);
    if (*value && !type)
        return true;
    DType dtype = !type ? DTYPE_FLOAT32 : type->text ? dtype_from_name(type->text) : DTYPE_NONE;
    Place place = (type ? type : range)->place;
    if (!dtype_in(dtype, DTYPES_ALL))
        return fail_at(error, STATUS_UNSUPPORTED, place, "opsrun has no scalars of this dtype");
    Scalar number;
    if (*value) {
        Plain given = plain_from_node(arena, *value);
        number = given.number;
        if (given.kind != PLAIN_BOOL && !node_to_complex(*value, "a scalar", &number, error))
            return false;
    } else if (!draw(spec, index, range, dtype, &number, error))
        return false;
    *value = node_new_scalar(arena, place, scalar_text(arena, dtype, dtype_round(dtype, number)));
    return true;
}

bool api_settle_scalars(Arena *arena, const char *const *names, Case *spec, GError **error) {
    const Node *attrs = spec->fields[CASE_ATTRS], *types = node_as_list(arena, spec->row->scalar_dtypes);
    int count = (int)g_strv_length((char **)names);
    for (int i = count; types && i < types->count; i++)
        if (node_present(types->items[i]))
            return fail_at(error, STATUS_UNSUPPORTED, types->place, "opsrun's %s takes %d scalars, and the row has %d",
                           spec->fields[CASE_OP]->text, count, types->count);
    NodePair *scalars = ARENA_NEW(arena, NodePair, count + 1);
    for (int i = 0; i < count; i++) {
        scalars[i] = (NodePair){names[i], node_find(attrs, names[i])};
        if (!settle_scalar(arena, spec, i, &scalars[i].value, error))
            return false;
    }
    spec->fields[CASE_ATTRS] = node_merge(arena, node_new_map(arena, attrs->place, scalars, count), attrs, true);
    return true;
}

static bool is_a(const SignatureParameter *parameter, const char *annotation) {
    return g_str_equal(parameter->annotation, annotation);
}

static bool is_input(const SignatureParameter *parameter) {
    return is_a(parameter, "Tensor") || is_a(parameter, "Tensors");
}

static bool refuse_missing(const Case *spec, const SignatureParameter *parameter, GError **error) {
    return fail(error, STATUS_UNSUPPORTED, "opsrun's %s needs %s as %s, which the row does not give",
                spec->fields[CASE_OP]->text, parameter->name, parameter->annotation);
}

static bool fit_tensors(Arena *arena, const Signature *function, Case *spec, GError **error) {
    const Node *given = spec->fields[CASE_INPUTS];
    if (is_a(function->parameters, "Tensors") && given->count > 0 && given->items[0]->kind == NODE_MAP)
        given = node_new_list(arena, given->place, &given, 1);
    NodePair *inputs = ARENA_NEW(arena, NodePair, function->parameter_count);
    int count = 0;
    for (int i = 0; i < function->parameter_count; i++) {
        const SignatureParameter *parameter = &function->parameters[i];
        if (!is_input(parameter))
            continue;
        const Node *tensor = count < given->count && node_present(given->items[count]) ? given->items[count] : NULL;
        if (tensor ? node_is_list(tensor) != is_a(parameter, "Tensors") : !parameter->fallback)
            return refuse_missing(spec, parameter, error);
        inputs[count++] = (NodePair){parameter->name, tensor};
    }
    spec->fields[CASE_INPUTS] = node_new_map(arena, given->place, inputs, count);
    return given->count <= count ||
           fail_at(error, STATUS_UNSUPPORTED, given->place,
                   "opsrun's %s takes %d tensors beside those of output_tensor_indexes, and the row has %d",
                   spec->fields[CASE_OP]->text, count, given->count);
}

/* A table may give a dtype as its code, a bool as a number, and an array of one as that one. */
static bool respell(Arena *arena, const SignatureParameter *parameter, const Node **value, GError **error) {
    const AttrDef as_dtype = {.name = parameter->name, .kind = ATTR_DTYPE};
    const Node *given = *value;
    DType dtype;
    bool truth;
    int64_t whole;
    if (is_a(parameter, "list[int]"))
        *value = node_as_list(arena, given);
    if (is_a(parameter, "int"))
        return node_to_integer(given, parameter->name, &whole, error);
    if (is_a(parameter, "dtype")) {
        if (!attr_read(&as_dtype, given, &dtype, arena, error))
            return false;
        *value = node_new_scalar(arena, given->place, dtype_name(dtype));
    }
    if (is_a(parameter, "bool")) {
        if (node_to_integer(given, "", &whole, NULL))
            truth = whole != 0;
        else if (!node_to_bool(given, parameter->name, &truth, error))
            return false;
        *value = node_new_scalar(arena, given->place, truth ? "true" : "false");
    }
    return true;
}

static bool fit_attributes(Arena *arena, const Signature *function, Case *spec, GError **error) {
    const Node *given = spec->fields[CASE_ATTRS];
    const char **names = ARENA_NEW(arena, const char *, function->parameter_count + 1);
    NodePair *attrs = ARENA_NEW(arena, NodePair, function->parameter_count);
    int count = 0;
    for (int i = 0; i < function->parameter_count; i++)
        if (!is_input(&function->parameters[i]))
            names[count++] = function->parameters[i].name;
    for (int pair = 0; pair < given->count; pair++) {
        const Node *key = node_key(given, pair);
        if (node_present(node_value(given, pair)) && name_index(key->text, names) < 0)
            return fail_at(error, STATUS_UNSUPPORTED, key->place, "opsrun's %s has no attribute '%.80s'",
                           spec->fields[CASE_OP]->text, key->text);
    }
    for (int i = 0; i < function->parameter_count; i++) {
        const SignatureParameter *parameter = &function->parameters[i];
        const Node *value = node_find(given, parameter->name);
        if (is_input(parameter) || (!node_present(value) && parameter->fallback))
            continue;
        if (!node_present(value))
            return refuse_missing(spec, parameter, error);
        attrs[i] = (NodePair){parameter->name, value};
        if (!respell(arena, parameter, &attrs[i].value, error))
            return false;
    }
    spec->fields[CASE_ATTRS] = node_new_map(arena, given->place, attrs, function->parameter_count);
    return true;
}

bool api_fit_arguments(Arena *arena, const Signature *function, Case *spec, GError **error) {
    const char **scalars = ARENA_NEW(arena, const char *, function->parameter_count + 1);
    for (int i = 0, count = 0; i < function->parameter_count; i++)
        if (is_a(&function->parameters[i], "Scalar"))
            scalars[count++] = function->parameters[i].name;
    return api_settle_scalars(arena, scalars, spec, error) && fit_tensors(arena, function, spec, error) &&
           fit_attributes(arena, function, spec, error);
}
