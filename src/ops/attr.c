#include "ops/attr.h"

#include "core/names.h"
#include "core/typed.h"
#include "ops/attr_python.h"

#include <math.h>
#include <string.h>

/* An attribute being read, and where its value goes. */
typedef struct {
    const AttrDef *attr;
    const Node *node;
    void *field;
    Arena *arena;
} Reading;

static bool read_bool(const Reading *reading, GError **error) {
    return node_to_bool(reading->node, reading->attr->name, reading->field, error);
}

static bool read_integer(const Reading *reading, GError **error) {
    return node_to_integer(reading->node, reading->attr->name, reading->field, error);
}

static bool read_real(const Reading *reading, GError **error) {
    return node_to_real(reading->node, reading->attr->name, reading->field, error);
}

static bool read_complex(const Reading *reading, GError **error) {
    return node_to_complex(reading->node, reading->attr->name, reading->field, error);
}

static bool read_choice(const Reading *reading, GError **error) {
    const AttrDef *attr = reading->attr;
    const char *word = reading->node->text;
    if (attr->why_not && word && name_index(word, attr->choices) < 0 && attr->why_not(word))
        return invalid_at(error, reading->node->place, "%s cannot be '%s', which %s; use one of %s", attr->name, word,
                          attr->why_not(word), attr_type_text(reading->arena, attr));
    return node_to_choice(reading->node, reading->attr->name, reading->attr->choices, reading->field, error);
}

static bool read_text(const Reading *reading, GError **error) {
    return node_to_text(reading->node, reading->attr->name, reading->field, error);
}

/* The vendor's graphs and tables give a dtype attribute as a code. */
static bool read_dtype(const Reading *reading, GError **error) {
    static const DType by_code[] = {
        [0] = DTYPE_FLOAT32,        [1] = DTYPE_FLOAT16,      [2] = DTYPE_INT8,         [3] = DTYPE_INT32,
        [4] = DTYPE_UINT8,          [6] = DTYPE_INT16,        [7] = DTYPE_UINT16,       [8] = DTYPE_UINT32,
        [9] = DTYPE_INT64,          [10] = DTYPE_UINT64,      [11] = DTYPE_FLOAT64,     [12] = DTYPE_BOOL,
        [16] = DTYPE_COMPLEX64,     [17] = DTYPE_COMPLEX128,  [27] = DTYPE_BFLOAT16,    [29] = DTYPE_INT4,
        [30] = DTYPE_UINT1,         [33] = DTYPE_COMPLEX32,   [34] = DTYPE_HIFLOAT8,    [35] = DTYPE_FLOAT8_E5M2,
        [36] = DTYPE_FLOAT8_E4M3FN, [37] = DTYPE_FLOAT8_E8M0, [40] = DTYPE_FLOAT4_E2M1, [41] = DTYPE_FLOAT4_E1M2};
    uint64_t code;
    if (node_to_unsigned(reading->node, "", &code, NULL)) {
        DType *dtype = reading->field;
        *dtype = code < G_N_ELEMENTS(by_code) ? by_code[code] : DTYPE_NONE;
        return *dtype ||
               fail_at(error, STATUS_UNSUPPORTED, reading->node->place,
                       "opsrun has no dtype with the code %s; name one, such as float32", reading->node->text);
    }
    return node_to_dtype(reading->node, reading->attr->name, reading->field, error);
}

/* A list whose default holds bools is a mask, and takes them as 0 and 1. */
static bool read_listed_integer(const AttrDef *attr, const Node *node, int64_t *item, GError **error) {
    bool is_mask = attr->fallback && (strstr(attr->fallback, "true") || strstr(attr->fallback, "false")), flag;
    if (!is_mask || !node_to_bool(node, attr->name, &flag, NULL))
        return node_to_integer(node, attr->name, item, error);
    *item = flag;
    return true;
}

static bool read_integers(const Reading *reading, GError **error) {
    const Node *node = reading->node;
    int count = node->kind == NODE_LIST ? node->count : 1;
    int64_t *items = ARENA_NEW(reading->arena, int64_t, count);
    *(Integers *)reading->field = (Integers){count, items};
    for (int i = 0; i < count; i++)
        if (!read_listed_integer(reading->attr, node->kind == NODE_LIST ? node->items[i] : node, &items[i], error))
            return false;
    return true;
}

static bool read_reals(const Reading *reading, GError **error) {
    const Node *node = reading->node;
    int count = node->kind == NODE_LIST ? node->count : 1;
    long double *items = ARENA_NEW(reading->arena, long double, count);
    *(Reals *)reading->field = (Reals){count, items};
    for (int i = 0; i < count; i++)
        if (!node_to_real(node->kind == NODE_LIST ? node->items[i] : node, reading->attr->name, &items[i], error))
            return false;
    return true;
}

static bool read_mode_letters(const Reading *reading, Modes *modes, GError **error) {
    const char *letter = reading->node->text;
    for (int i = 0; i < modes->count; i++, letter = g_utf8_next_char(letter)) {
        if (!g_unichar_isalnum(g_utf8_get_char(letter)))
            return node_refuse(reading->node, reading->attr->name,
                               "a letter per mode, such as nchw, or a list, such as [batch, row]", error);
        g_autofree char *label = g_utf8_substring(letter, 0, 1);
        modes->labels[i] = g_intern_string(label);
    }
    return true;
}

static bool read_modes(const Reading *reading, GError **error) {
    const Node *node = reading->node;
    Modes *modes = reading->field;
    if (node->kind == NODE_MAP)
        return node_refuse(node, reading->attr->name, "a letter per mode, or a list of labels", error);
    modes->count = node->kind == NODE_LIST ? node->count : (int)g_utf8_strlen(node->text, -1);
    if (modes->count > MAX_RANK)
        return invalid_at(error, node->place, "%s has %d modes; the rank limit is %d", reading->attr->name,
                          modes->count, MAX_RANK);
    if (node->kind == NODE_SCALAR)
        return read_mode_letters(reading, modes, error);
    for (int i = 0; i < modes->count; i++) {
        const char *label;
        if (!node_to_text(node->items[i], "a mode label", &label, error))
            return false;
        modes->labels[i] = g_intern_string(label);
    }
    return true;
}

static AttrValue single(Arena *arena, const char *text, bool is_word, Scalar number) {
    return (AttrValue){.items = arena_copy(arena, (const char *[]){text, NULL}, 2 * sizeof text),
                       .is_word = is_word,
                       .number = number};
}

static AttrValue number_value(Arena *arena, Scalar number) {
    long double real = creall(number);
    DType dtype = cimagl(number) != 0                             ? DTYPE_COMPLEX128
                  : real == truncl(real) && fabsl(real) < 0x1p64L ? DTYPE_INT64
                                                                  : DTYPE_FLOAT64;
    return single(arena, dtype_value_text(arena, dtype, number), dtype == DTYPE_COMPLEX128 || !isfinite(real), number);
}

static AttrValue show_bool(const Reading *of) {
    bool value = *(const bool *)of->field;
    return single(of->arena, value ? "true" : "false", false, value);
}

static AttrValue show_integer(const Reading *of) {
    return number_value(of->arena, (long double)*(const int64_t *)of->field);
}

static AttrValue show_real(const Reading *of) {
    return number_value(of->arena, *(const long double *)of->field);
}

static AttrValue show_complex(const Reading *of) {
    return number_value(of->arena, *(const Scalar *)of->field);
}

static AttrValue show_choice(const Reading *of) {
    return single(of->arena, of->attr->choices[*(const int *)of->field], true, 0);
}

static AttrValue show_text(const Reading *of) {
    return single(of->arena, *(const char *const *)of->field, true, 0);
}

static AttrValue show_dtype(const Reading *of) {
    return single(of->arena, dtype_name(*(const DType *)of->field), true, 0);
}

static AttrValue show_modes(const Reading *of) {
    const Modes *modes = of->field;
    const char **labels = ARENA_NEW(of->arena, const char *, modes->count + 1);
    memcpy(labels, modes->labels, (size_t)modes->count * sizeof *labels);
    return (AttrValue){.items = labels, .is_list = true, .is_word = true};
}

static AttrValue show_integers(const Reading *of) {
    const Integers *list = of->field;
    const char **texts = ARENA_NEW(of->arena, const char *, list->count + 1);
    for (int i = 0; i < list->count; i++)
        texts[i] = dtype_value_text(of->arena, DTYPE_INT64, (long double)list->items[i]);
    return (AttrValue){.items = texts, .is_list = true};
}

static AttrValue show_reals(const Reading *of) {
    const Reals *list = of->field;
    Plain *items = ARENA_NEW(of->arena, Plain, list->count);
    for (int i = 0; i < list->count; i++)
        items[i] = (Plain){.kind = PLAIN_FLOAT, .number = list->items[i]};
    return plain_attr_value(of->arena, &(Plain){.kind = PLAIN_LIST, .items = items, .count = list->count});
}

static AttrValue show_python(const Reading *of) {
    return plain_attr_value(of->arena, of->field);
}

static const struct {
    const char *name;
    bool (*read)(const Reading *reading, GError **error);
    AttrValue (*show)(const Reading *of);
} kinds[ATTR_KIND_COUNT] = {
    [ATTR_BOOL] = {"bool", read_bool, show_bool},
    [ATTR_INTEGER] = {"integer", read_integer, show_integer},
    [ATTR_REAL] = {"number", read_real, show_real},
    [ATTR_COMPLEX] = {"number or complex", read_complex, show_complex},
    [ATTR_CHOICE] = {"choice", read_choice, show_choice},
    [ATTR_TEXT] = {"text", read_text, show_text},
    [ATTR_DTYPE] = {"dtype", read_dtype, show_dtype},
    [ATTR_MODES] = {"modes", read_modes, show_modes},
    [ATTR_INTEGERS] = {"integers", read_integers, show_integers},
    [ATTR_REALS] = {"numbers", read_reals, show_reals},
    [ATTR_PYTHON] = {"any value", NULL, show_python},
};

AttrValue attr_value(const AttrDef *attr, const void *attrs, bool given, Arena *arena) {
    AttrValue value = {0};
    if (given || attr->fallback || attr->kind == ATTR_PYTHON)
        value = kinds[attr->kind].show(&(Reading){attr, NULL, (char *)attrs + attr->offset, arena});
    value.name = attr->name;
    return value;
}

static const Node *default_node(Arena *arena, const char *text) {
    if (text[0] != '[')
        return node_new_scalar(arena, (Place){0}, text);
    g_auto(GStrv) words = g_strsplit_set(text, "[], ", -1);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(items, (gpointer)node_new_scalar(arena, (Place){0}, arena_text(arena, *word)));
    return node_new_collection(arena, NODE_LIST, (Place){0}, items);
}

bool attr_read(const AttrDef *attr, const Node *node, void *attrs, Arena *arena, GError **error) {
    if (!node && !attr->fallback)
        return true;
    node = node ? node : default_node(arena, attr->fallback);
    return kinds[attr->kind].read(&(Reading){attr, node, (char *)attrs + attr->offset, arena}, error);
}

const char *attr_type_text(Arena *arena, const AttrDef *attr) {
    return attr->choices ? arena_adopt(arena, g_strjoinv(", ", (char **)attr->choices)) : kinds[attr->kind].name;
}
