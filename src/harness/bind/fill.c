#include "harness/bind/fill.h"

#include "core/typed.h"

#include <float.h>
#include <math.h>

/* An integer's may be a dimension, as indices need. While that has a symbol, `*known` becomes false. */
static bool bind_end(Symbols *symbols, const Node *node, const char *what, DType dtype, Scalar *end, bool *known,
                     GError **error) {
    long double number;
    /* float8_e8m0 has no zero, but its range may start there. */
    if (dtype == DTYPE_FLOAT8_E8M0 && node_to_real(node, what, &number, NULL) && number == 0) {
        *end = 0;
        return true;
    }
    if (!dtype_in(dtype, DTYPES_STORED_INTEGER) || node->kind != NODE_SCALAR || text_to_real(node->text, &number))
        return node_to_element(node, what, dtype, end, error);
    Dim dim;
    if (!bind_dim(symbols, node, what, &dim, NULL, error))
        return false;
    *known &= dim_is_constant(dim, NULL);
    Arena *arena = symbols->problem->arena;
    return !*known ||
           node_to_element(node_new_scalar(arena, node->place, dim_text(arena, dim)), what, dtype, end, error);
}

static bool bind_range(Symbols *symbols, const Node *node, DType dtype, Fill *fill, GError **error) {
    if (!fill_is_random(fill->kind) || fill->kind == FILL_CHOICE)
        return invalid_at(error, node->place, "fill %s takes no range; remove it", fill_names[fill->kind]);
    if (node->kind != NODE_LIST || node->count != 2)
        return invalid_at(error, node->place, "range must be two numbers, such as [0, 1]");
    Scalar low, high;
    bool known = true;
    DType component = dtype_traits(dtype)->component;
    if (!bind_end(symbols, node->items[0], "the range's low end", component, &low, &known, error) ||
        !bind_end(symbols, node->items[1], "the range's high end", component, &high, &known, error))
        return false;
    if (!known)
        return true;
    fill->ranged = true;
    fill->low = creall(low);
    fill->high = creall(high);
    return (isfinite(fill->low) && isfinite(fill->high) && fill->low <= fill->high) ||
           invalid_at(error, node->place, "range is [%s, %s]; it must be finite, with the low end first",
                      node->items[0]->text, node->items[1]->text);
}

/* Tables also give true and false as bounds, and numbers beyond float64, which saturate like any other. */
static bool read_table_value(const Node *node, long double *value, GError **error) {
    bool truth;
    char *end = NULL;
    if (node_to_real(node, "", value, NULL))
        return true;
    if (node_to_bool(node, "", &truth, NULL)) {
        *value = truth;
        return true;
    }
    *value = node->kind == NODE_SCALAR ? copysignl(LDBL_MAX, g_ascii_strtod(node->text, &end)) : 0;
    return (end && end != node->text && !*end) || node_refuse(node, "a value in the range", "a number", error);
}

static bool bind_table_range(Arena *arena, const Node *node, Fill *fill, GError **error) {
    if (node->kind != NODE_LIST)
        return node_refuse(node, "the range", "a low and a high end, and then any values to plant", error);
    long double *values = ARENA_NEW(arena, long double, node->count + 1);
    fill->values = values;
    for (int i = 0; i < node->count; i++) {
        if (node_present(node->items[i]) && !read_table_value(node->items[i], &values[fill->value_count++], error))
            return false;
        if (!node_present(node->items[i]) && i < 2)
            values[fill->value_count++] = table_default_range[i];
    }
    if (node->count == 1)
        values[fill->value_count++] = node_present(node->items[0]) ? values[0] : table_default_range[1];
    return true;
}

static bool bind_benchmark_range(const Node *node, Fill *fill, GError **error) {
    if (node->kind != NODE_LIST || node->count != 2)
        return invalid_at(error, node->place, "a range must be two numbers, such as [0, 1]");
    if (!node_to_real(node->items[0], "the range's low end", &fill->low, error) ||
        !node_to_real(node->items[1], "the range's high end", &fill->high, error))
        return false;
    fill->ranged = true;
    return fill->low <= fill->high || (isnan(fill->low) && isnan(fill->high)) ||
           invalid_at(error, node->place, "the range is [%s, %s]; put the low end first, or make both ends NaN",
                      node->items[0]->text, node->items[1]->text);
}

/* `node` may be NULL. */
static bool bind_distribution(const Node *node, Fill *fill, GError **error) {
    fill->low = 0.1;
    fill->high = 1;
    if (!node)
        return true;
    int index = DISTRIBUTION_UNIFORM;
    if (node->kind != NODE_LIST || node->count < 2 || node->count > 3)
        return node_refuse(node, "the range", "two numbers and perhaps a distribution, such as [0, 1, normal]", error);
    if (!node_to_real(node->items[0], "the range's first number", &fill->low, error) ||
        !node_to_real(node->items[1], "the range's second number", &fill->high, error) ||
        (node->count == 3 && !node_to_choice(node->items[2], "distribution", distribution_names, &index, error)))
        return false;
    fill->distribution = (Distribution)index;
    const char *fault = !isfinite(fill->low + fill->high)                                   ? "finite numbers"
                        : index == DISTRIBUTION_BETA && MIN(fill->low, fill->high) < 1e-300 ? "two positive numbers"
                        : index >= DISTRIBUTION_NORMAL && fill->high < 0 ? "a centre, and a scale from 0 up"
                                                                         : NULL;
    return !fault || invalid_at(error, node->place, "the range is [%s, %s]; %s takes %s", node->items[0]->text,
                                node->items[1]->text, distribution_names[index], fault);
}

static bool bind_choices(Arena *arena, const Node *node, DType dtype, Fill *fill, GError **error) {
    if (node->kind != NODE_LIST || node->count == 0)
        return invalid_at(error, node->place, "values must be a list of one number or more, such as [0, 1, -inf]");
    void *choices = arena_alloc(arena, (size_t)node->count * (size_t)dtype_size(dtype));
    for (int i = 0; i < node->count; i++) {
        Scalar value;
        if (!node_to_element(node->items[i], "a value to choose", dtype, &value, error))
            return false;
        dtype_store(dtype, choices, i, value);
    }
    fill->choices = choices;
    fill->value_count = node->count;
    return true;
}

bool bind_fill(Symbols *symbols, FillNodes nodes, DType dtype, Fill *fill, GError **error) {
    Arena *arena = symbols->problem->arena;
    int index = FILL_UNIFORM;
    if (nodes.kind && !node_to_choice(nodes.kind, "fill", fill_names, &index, error))
        return false;
    fill->kind = (FillKind)index;
    fill->kind_implied = !nodes.kind;
    if (nodes.values && fill->kind != FILL_CHOICE)
        return invalid_at(error, nodes.values->place,
                          "values are for fill: choice; add that, or write value to give the elements in order");
    if (nodes.kind && fill->kind == FILL_CHOICE && !nodes.values)
        return invalid_at(error, nodes.kind->place, "fill choice has nothing to choose from; add values: [0, 1]");
    if (nodes.values && !bind_choices(arena, nodes.values, dtype, fill, error))
        return false;
    if (fill->kind == FILL_MSOPST)
        return bind_distribution(nodes.range, fill, error);
    if (nodes.range && fill->kind == FILL_BENCHMARK)
        return bind_benchmark_range(nodes.range, fill, error);
    return !nodes.range || (fill->kind == FILL_TTK ? bind_table_range(arena, nodes.range, fill, error)
                                                   : bind_range(symbols, nodes.range, dtype, fill, error));
}
