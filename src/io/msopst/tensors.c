#include "io/msopst/tensors.h"

#include "core/names.h"
#include "core/node_list.h"
#include "core/typed.h"
#include "io/msopst/fields.h"
#include "io/ttk/blocked.h"
#include "io/ttk/operands.h"

enum { KEY_ORI_FORMAT = VARIED_COUNT, KEY_ORI_SHAPE, KEY_TYPICAL_SHAPE, KEY_VALUE, KEY_NAME };

static const char *const keys[] = {
    "format",        "shape", "type", "data_distribute", "value_range", "ori_format", "ori_shape",
    "typical_shape", "value", "name", "is_const",        "shape_range", NULL};

/* For a field whose one value is itself a list. */
static const Node *as_list_of_lists(Arena *arena, const Node *node) {
    bool is_several = node_is_list(node) && node->count > 0 && node_is_list(node->items[0]);
    return !node || is_several ? node : node_new_list(arena, node->place, &node, 1);
}

static const Node *default_of(Arena *arena, Varied field, Place place) {
    const Node *ends[] = {node_new_scalar(arena, place, "0.1"), node_new_scalar(arena, place, "1.0")};
    if (field == VARIED_RANGE || field == VARIED_SHAPE)
        return node_new_list(arena, place, ends, field == VARIED_RANGE ? 2 : 0);
    return node_new_scalar(arena, place, field == VARIED_FORMAT ? "ND" : "uniform");
}

static bool is_undefined(const Node *type) {
    return type->text && (name_equal(type->text, "UNDEFINED") || name_equal(type->text, "DT_UNDEFINED"));
}

bool description_read(Arena *arena, const Node *object, bool is_input, Description *self, Case *spec, GError **error) {
    const Node *fields[G_N_ELEMENTS(keys)] = {0};
    if (!msopst_fields(arena, object, "a tensor", keys, fields, spec, error))
        return false;
    const Node *type = entry_or_only(node_as_list(arena, fields[VARIED_TYPE]), 0);
    if (!type || (!fields[VARIED_SHAPE] && !is_undefined(type)))
        return invalid_at(error, object->place, "the tensor has no %s; add it", type ? "shape" : "type");
    *self = (Description){.place = object->place,
                          .ori_formats = node_as_list(arena, fields[KEY_ORI_FORMAT]),
                          .ori_shapes = as_list_of_lists(arena, fields[KEY_ORI_SHAPE]),
                          .typical_shapes = as_list_of_lists(arena, fields[KEY_TYPICAL_SHAPE]),
                          .value = fields[KEY_VALUE],
                          .name = "",
                          .combinations = 1,
                          .is_input = is_input};
    for (Varied field = 0; field < VARIED_COUNT; field++) {
        const Node *given = fields[field] ? fields[field] : default_of(arena, field, object->place);
        bool holds_lists = field == VARIED_SHAPE || field == VARIED_RANGE;
        self->choices[field] = holds_lists ? as_list_of_lists(arena, given) : node_as_list(arena, given);
        self->combinations *= self->choices[field]->count;
        if (self->combinations == 0)
            return invalid_at(error, given->place, "%s is an empty list; give one value or more", keys[field]);
        if (self->combinations > MOST_COMBINATIONS)
            return invalid_at(error, object->place, "the tensor's lists give more cases than the limit of %d",
                              MOST_COMBINATIONS);
    }
    return !fields[KEY_NAME] || node_to_text(fields[KEY_NAME], "name", &self->name, error);
}

bool description_follows(const Description *self, const Description *leader) {
    bool by_field = true;
    for (Varied field = 0; field < VARIED_COUNT; field++)
        by_field &= self->choices[field]->count == 1 || self->choices[field]->count == leader->choices[field]->count;
    return by_field || self->combinations == leader->combinations;
}

Combination description_combination(const Description *self, const Description *leader, int64_t index) {
    const Description *counter = self->combinations == leader->combinations ? self : leader;
    Combination taken;
    for (int field = VARIED_COUNT - 1; field >= 0; field--) {
        taken.of[field] = (int)(index % counter->choices[field]->count) % self->choices[field]->count;
        index /= counter->choices[field]->count;
    }
    return taken;
}

const Node *entry_or_only(const Node *list, int index) {
    index = list && list->count == 1 ? 0 : index;
    return list && index < list->count ? list->items[index] : NULL;
}

/* A size of -1, or a shape of [-2], takes what typical_shape has. An output's may stay open. */
static const Node *settled_shape(Arena *arena, const Description *self, const Node *shape, const Node *typical,
                                 GError **error) {
    if (!node_is_list(shape)) {
        node_refuse(shape, "a shape", "a list of sizes, such as [8, 16]", error);
        return NULL;
    }
    Node *settled = node_new_list(arena, shape->place, shape->items, shape->count);
    for (int axis = 0; axis < shape->count; axis++) {
        int64_t size;
        if (!node_to_integer(shape->items[axis], "a size", &size, error))
            return NULL;
        if (size == -2 && shape->count == 1 && node_is_list(typical))
            return settled_shape(arena, self, typical, NULL, error);
        if (size == -1 && node_is_list(typical) && typical->count == shape->count) {
            settled->items[axis] = typical->items[axis];
            if (!node_to_integer(settled->items[axis], "a typical size", &size, error))
                return NULL;
        }
        if (size < 0 && self->is_input) {
            error_set(error, STATUS_INVALID, settled->items[axis]->place,
                      "this size is left open; give a typical_shape of the same rank, with every size");
            return NULL;
        }
    }
    return settled;
}

/* The keys that say where an input's elements come from. */
static const Node *origin_of(Arena *arena, const Description *self, Combination taken, GError **error) {
    long double number;
    bool truth;
    const Node *value = self->value, *range = self->choices[VARIED_RANGE]->items[taken.of[VARIED_RANGE]];
    if (value) {
        bool is_path = value->text && !text_to_real(value->text, &number) && !node_to_bool(value, "", &truth, NULL);
        return node_new_map(arena, self->place, &(NodePair){is_path ? "file" : "value", value}, 1);
    }
    if (!node_is_list(range) || range->count != 2) {
        node_refuse(range, "value_range", "two numbers, such as [0.1, 1.0]", error);
        return NULL;
    }
    const Node *parts[] = {range->items[0], range->items[1],
                           self->choices[VARIED_DISTRIBUTION]->items[taken.of[VARIED_DISTRIBUTION]]};
    const NodePair pairs[] = {{"fill", node_new_scalar(arena, self->place, "msopst")},
                              {"range", node_new_list(arena, range->place, parts, G_N_ELEMENTS(parts))}};
    return node_new_map(arena, self->place, pairs, G_N_ELEMENTS(pairs));
}

const Node *description_tensor(Arena *arena, const Description *self, Combination taken, bool as_stored,
                               GError **error) {
    const int which_shape = taken.of[VARIED_SHAPE], which_format = taken.of[VARIED_FORMAT];
    const Node *type = self->choices[VARIED_TYPE]->items[taken.of[VARIED_TYPE]];
    if (is_undefined(type))
        return arena_copy(arena, &(Node){.kind = NODE_NULL, .place = self->place, .text = "null"}, sizeof(Node));
    const Node *format = self->choices[VARIED_FORMAT]->items[which_format], *dtype = msopst_dtype(arena, type);
    const char *word;
    if (!node_to_text(format, "format", &word, error) || !node_to_text(dtype, "type", &word, error) ||
        !table_check_dtype(arena, dtype, error))
        return NULL;
    const Node *shape = settled_shape(arena, self, self->choices[VARIED_SHAPE]->items[which_shape],
                                      entry_or_only(self->typical_shapes, which_shape), error);
    if (!shape)
        return NULL;
    const NodePair pairs[] = {{"shape", shape}, {"dtype", dtype}};
    const Node *tensor = node_new_map(arena, self->place, pairs, G_N_ELEMENTS(pairs));
    if (!as_stored && formats_are_blocked(format)) {
        const TableTensor entries = {format, dtype, shape, entry_or_only(self->ori_shapes, which_shape),
                                     entry_or_only(self->ori_formats, which_format)};
        const Node *blocked = blocked_keys(arena, entries, error);
        if (!blocked)
            return NULL;
        tensor = node_merge(arena, blocked, tensor, true);
    }
    const Node *origin = self->is_input ? origin_of(arena, self, taken, error) : tensor;
    return origin ? node_merge(arena, tensor, origin, true) : NULL;
}
