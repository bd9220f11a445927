/* Makes a built-in's record from its function's annotations, docstring and decorators. */
#include "core/names.h"
#include "ops/attr_python.h"
#include "ops/definition/built_in.h"
#include "ops/solutions.h"

#include <string.h>

/* The words within `head[...]`, without their quotes; NULL if the annotation has another form. */
static const char *const *words_within(Arena *arena, const char *annotation, const char *head) {
    if (!g_str_has_prefix(annotation, head) || annotation[strlen(head)] != '[')
        return NULL;
    g_auto(GStrv) parts = g_strsplit_set(annotation + strlen(head), "[]\", \n", -1);
    const char *const *words = NULL;
    for (char **part = parts; *part; part++)
        words = **part ? arena_append_text(arena, words, arena_text(arena, *part)) : words;
    return words;
}

static DTypeSet dtypes_named(const char *word) {
    static const char *const names[] = {"stored", "any", "integers", "floats", "complex", NULL};
    static const DTypeSet families[] = {DTYPES_STORED, DTYPES_ALL | DTYPES(COMPLEX32), DTYPES_INTEGER, DTYPES_FLOAT,
                                        DTYPES_STORED_COMPLEX};
    int family = name_index(word, names);
    if (family < 0 && !dtype_from_name(word))
        g_error("'%s' is neither a dtype nor a family of them", word);
    return family >= 0 ? families[family] : 1U << dtype_from_name(word);
}

/* A name that Python reserves is written with an underscore after it. */
static const char *public_name(Arena *arena, const char *name) {
    return g_str_has_suffix(name, "_") ? arena_printf(arena, "%.*s", (int)strlen(name) - 1, name) : name;
}

/* False if the parameter is no input. */
static bool declare_input(Arena *arena, const SignatureParameter *parameter, InputDef *input) {
    static const struct {
        const char *head;
        SlotKind kind;
        InputRole role;
    } forms[] = {{"Tensor", SLOT_REQUIRED, ROLE_DATA},
                 {"Tensors", SLOT_DYNAMIC, ROLE_DATA},
                 {"Scalar", SLOT_REQUIRED, ROLE_SCALAR},
                 {"Values", SLOT_REQUIRED, ROLE_VALUES}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *const *words = words_within(arena, parameter->annotation, forms[i].head);
        if (!words)
            continue;
        bool is_list = forms[i].kind == SLOT_DYNAMIC;
        *input = (InputDef){.name = public_name(arena, parameter->name),
                            .kind = parameter->fallback && !is_list ? SLOT_OPTIONAL : forms[i].kind,
                            .role = forms[i].role,
                            .list_may_be_absent = parameter->fallback && is_list,
                            .own_dtype = g_strv_contains(words, "own")};
        for (; *words; words++)
            input->dtypes |= g_str_equal(*words, "own") ? 0 : dtypes_named(*words);
        return true;
    }
    return false;
}

/* The rest of the docstring's first line that starts so, after any indentation. */
static const char *documented(Arena *arena, const Signature *function, const char *start) {
    g_auto(GStrv) lines = g_strsplit(function->docstring ? function->docstring : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(g_strstrip(*line), start))
            return arena_text(arena, *line + strlen(start));
    g_error("the docstring of %s lacks the line '%s...'", function->name, start);
}

static const char *default_text(Arena *arena, const Plain *fallback) {
    AttrValue value = plain_attr_value(arena, fallback);
    if (!value.is_list)
        return value.items ? value.items[0] : NULL;
    g_autofree char *items = g_strjoinv(", ", (char **)value.items);
    return arena_printf(arena, "[%s]", items);
}

static AttrDef declare_attr(Arena *arena, const Signature *function, const SignatureParameter *parameter, int index) {
    static const char *const types[] = {"bool",  "int",       "float",       "complex", "str",
                                        "dtype", "list[int]", "list[float]", NULL};
    static const AttrKind kinds[] = {ATTR_BOOL, ATTR_INTEGER, ATTR_REAL,     ATTR_COMPLEX,
                                     ATTR_TEXT, ATTR_DTYPE,   ATTR_INTEGERS, ATTR_REALS};
    const char *const *choices = words_within(arena, parameter->annotation, "Literal");
    int type = name_index(parameter->annotation, types);
    if (!choices && type < 0)
        g_error("%s: '%s' is no attribute's type, and inputs come first", function->name, parameter->annotation);
    const char *name = public_name(arena, parameter->name);
    return (AttrDef){.name = name,
                     .kind = choices ? ATTR_CHOICE : kinds[type],
                     .required = !parameter->fallback,
                     .offset = (size_t)index * sizeof(AttrField),
                     .fallback = parameter->fallback ? default_text(arena, parameter->fallback) : NULL,
                     .summary = documented(arena, function, arena_printf(arena, "%s: ", name)),
                     .choices = choices};
}

static void declare_parameters(Arena *arena, OpDef *op, BuiltIn *details) {
    const Signature *function = details->function;
    int count = function->parameter_count, input_count = 0;
    const SignatureParameter *last = &function->parameters[count - 1];
    details->takes_y_dtype = g_str_equal(last->name, "y_dtype") && !last->annotation;
    count -= details->takes_y_dtype;
    for (int i = 0; i < count; i++)
        if (!function->parameters[i].annotation)
            g_error("%s: the parameter %s needs an annotation", function->name, function->parameters[i].name);
    InputDef *inputs = ARENA_NEW(arena, InputDef, count + 1);
    while (input_count < count && declare_input(arena, &function->parameters[input_count], &inputs[input_count]))
        input_count++;
    AttrDef *attrs = ARENA_NEW(arena, AttrDef, count - input_count + 1);
    for (int i = 0; input_count + i < count; i++)
        attrs[i] = declare_attr(arena, function, &function->parameters[input_count + i], i);
    op->input_list = inputs;
    op->attrs = attrs;
    op->attrs_size = (size_t)(count - input_count) * sizeof(AttrField);
}

/* What a decorator acts on. */
typedef struct {
    Arena *arena;
    const Decorator *decorator;
    OpDef *op;
    BuiltIn *details;
} Decoration;

static void is_elementwise(const Decoration *of) {
    of->op->solutions[0] = &map_solution.base;
    of->details->broadcasts = of->decorator->argument_count == 0 || of->decorator->arguments[0].value.number != 0;
}

static void keeps_dtypes(const Decoration *of) {
    of->details->keeps_dtypes = true;
}

static void mixes(const Decoration *of) {
    DTypeSet with = dtypes_named(of->decorator->arguments[0].value.text);
    of->details->mixes = with == DTYPES_STORED ? with : DTYPES_HALF | DTYPES(FLOAT32);
    of->details->mixes_with = with;
}

static void has_outputs(const Decoration *of) {
    OutputDef *outputs = ARENA_NEW(of->arena, OutputDef, of->decorator->argument_count + 1);
    for (int i = 0; i < of->decorator->argument_count; i++) {
        const char *word = of->decorator->arguments[i].value.text;
        size_t length = strcspn(word, "?*");
        outputs[i] = (OutputDef){.name = arena_printf(of->arena, "%.*s", (int)length, word),
                                 .dtypes = DTYPES_STORED,
                                 .kind = !word[length]         ? SLOT_REQUIRED
                                         : word[length] == '?' ? SLOT_OPTIONAL
                                                               : SLOT_DYNAMIC};
    }
    of->op->output_list = outputs;
}

static void has_example(const Decoration *of) {
    of->op->example = of->decorator->arguments[0].value.text;
}

static void has_valid_data(const Decoration *of) {
    for (int i = 0; i < of->decorator->argument_count; i++)
        of->op->valid_data = arena_append_text(of->arena, of->op->valid_data, of->decorator->arguments[i].value.text);
}

static void may_divide_by_zero(const Decoration *of) {
    of->op->hazards = zero_divisor_hazard;
}

static void may_leave_range(const Decoration *of) {
    of->op->hazards = out_of_range_hazard;
    for (int i = 0; of->decorator->argument_count && i < op_attr_count(of->op); i++)
        if (g_str_equal(of->op->attrs[i].name, of->decorator->arguments[0].value.text))
            of->details->factor = i;
}

static void decorate(const Decoration *decoration) {
    static const struct {
        const char *name;
        void (*apply)(const Decoration *of);
    } known[] = {{"elementwise", is_elementwise},
                 {"keeps_dtypes", keeps_dtypes},
                 {"mixes", mixes},
                 {"outputs", has_outputs},
                 {"zero_divisor", may_divide_by_zero},
                 {"out_of_range", may_leave_range},
                 {"example", has_example},
                 {"valid", has_valid_data}};
    size_t index = 0;
    while (index < G_N_ELEMENTS(known) && !g_str_equal(known[index].name, decoration->decorator->name))
        index++;
    if (index == G_N_ELEMENTS(known))
        g_error("%s has the unknown decorator %s", decoration->op->name, decoration->decorator->name);
    known[index].apply(decoration);
}

const OpDef *built_in_declare(Arena *arena, const char *name, const Signature *function) {
    BuiltIn *details = arena_copy(arena, &(BuiltIn){.function = function, .factor = -1}, sizeof *details);
    OpDef *op = ARENA_NEW(arena, OpDef, 1);
    *op = (OpDef){
        .name = name,
        .summary = documented(arena, function, ""),
        .outputs = {{.name = "y", .dtypes = DTYPES_STORED}},
        .details = details,
        .infer = built_in_infer,
        .resolve_dtypes = built_in_resolve_dtypes,
        .solutions = {&fused_solution.base, GRAPH_REFERENCES},
    };
    declare_parameters(arena, op, details);
    for (int i = 0; i < function->decorator_count; i++)
        decorate(&(Decoration){arena, &function->decorators[i], op, details});
    if (details->broadcasts && op->output_list && op->output_list[1].name)
        g_error("%s: an @elementwise function has one output, unless broadcasts=False", function->name);
    return op;
}
