#include "harness/draft/groups.h"

#include "harness/draft/probe.h"
#include "harness/draft/values.h"

#include <inttypes.h>
#include <string.h>

enum { BLOCK_BYTES = 32, TILE_ROWS = 16, MOST_SIZES = 32, MOST_SWEPT_CASES = 120, LONG_EXTENT = 256 };

typedef struct {
    int64_t items[MOST_SIZES];
    int count;
} Sizes;

typedef struct {
    GString *text;
    GHashTable *names;
    Form *form;
    const char *name;
    int case_count;
    bool expects_infinities; /* even of tame data */
    const char *last_comment;
} Writer;

/* The product of some dtypes and some sizes of one symbol, with the other symbols as in `point`. */
typedef struct {
    const char *suffix, *comment;
    DTypeSet dtypes;
    Point point;
    int symbol; /* or FIXED */
    Sizes sizes;
    const FormInput *usual_inputs; /* if the form's data is not the usual */
    bool may_overflow;             /* a result that is not finite is still worth checking */
} Group;

static void sizes_add(Sizes *sizes, int64_t size) {
    int place = 0;
    while (place < sizes->count && sizes->items[place] < size)
        place++;
    if (sizes->count == MOST_SIZES || (place < sizes->count && sizes->items[place] == size))
        return;
    memmove(&sizes->items[place + 1], &sizes->items[place], (size_t)(sizes->count++ - place) * sizeof size);
    sizes->items[place] = size;
}

static void sizes_add_around(Sizes *sizes, int64_t size) {
    for (int64_t near = size - 1; near <= size + 1; near++)
        sizes_add(sizes, near);
}

static const char *list_text(Arena *arena, const char *const *items) {
    char *joined = arena_adopt(arena, g_strjoinv(", ", (char **)items));
    return strchr(joined, ',') ? arena_printf(arena, "[%s]", joined) : joined;
}

static const char *sizes_text(Arena *arena, const Sizes *sizes, uint64_t chosen) {
    const char *const *items = NULL;
    for (int i = 0; i < sizes->count; i++)
        if (chosen >> i & 1)
            items = arena_append_text(arena, items, arena_printf(arena, "%" PRId64, sizes->items[i]));
    return list_text(arena, items);
}

static const char *dtypes_text(Arena *arena, DTypeSet dtypes) {
    const char *text = dtype_set_text(arena, dtypes);
    return dtypes & (dtypes - 1) ? arena_printf(arena, "[%s]", text) : text;
}

static const char *new_name(const Writer *writer, const char *suffix, DTypeSet dtypes) {
    Arena *arena = writer->form->arena;
    const char *plain = arena_printf(arena, "%s_%s", writer->name, suffix), *name = plain;
    if (g_hash_table_contains(writer->names, name))
        name = arena_printf(arena, "%s_%s", plain, dtype_name((DType)__builtin_ctz(dtypes)));
    for (int number = 2; g_hash_table_contains(writer->names, name); number++)
        name = arena_printf(arena, "%s_%d", plain, number);
    g_hash_table_add(writer->names, g_strdup(name));
    return name;
}

static void write_case(Writer *writer, const Group *group, DTypeSet dtypes, uint64_t chosen) {
    const Form *form = writer->form;
    Arena *arena = form->arena;
    if (g_strcmp0(group->comment, writer->last_comment) != 0)
        g_string_append_printf(writer->text, "  # %s\n", writer->last_comment = group->comment);
    g_string_append_printf(writer->text, "  - name: %s\n    sweep: {T: %s", new_name(writer, group->suffix, dtypes),
                           dtypes_text(arena, dtypes));
    for (int i = 0; i < form->symbol_count; i++)
        g_string_append_printf(writer->text, ", %s: %s", form->symbols[i].name,
                               i == group->symbol ? sizes_text(arena, &group->sizes, chosen)
                                                  : arena_printf(arena, "%" PRId64, group->point.sizes[i]));
    g_string_append(writer->text, "}\n");
    if (group->usual_inputs)
        g_string_append_printf(writer->text, "    inputs:\n%s", form_inputs_text(form, "      ", group->usual_inputs));
    writer->case_count += __builtin_popcount(dtypes) * __builtin_popcountll(chosen);
}

/* NULL if it is. */
static const char *why_not_worth_running(const Writer *writer, const Group *group, const Point *point) {
    Probe probe = probe_data(writer->form, point);
    if (probe.refusal || probe.weak)
        return probe.refusal ? probe.refusal : probe.weak;
    if (!probe_is_quick(&probe) && group->symbol != FIXED)
        return "it is slow to check";
    return probe.not_finite > 0 && !writer->expects_infinities && !group->may_overflow ? "its result is not finite"
                                                                                       : NULL;
}

/* Dtypes for which the same sizes are worth running share a sweep. Returns whether any is. */
static bool write_group(Writer *writer, const Group *group) {
    Arena *arena = writer->form->arena;
    int count = group->symbol == FIXED ? 1 : group->sizes.count;
    uint64_t worthy[DTYPE_COUNT] = {0}, any = 0;
    const char *reasons[MOST_SIZES] = {0};
    for (Point point = group->point; count && ++point.dtype < DTYPE_COUNT;)
        for (int i = 0; i < count && dtype_in(point.dtype, group->dtypes); i++) {
            if (group->symbol != FIXED)
                point.sizes[group->symbol] = group->sizes.items[i];
            reasons[i] = why_not_worth_running(writer, group, &point);
            worthy[point.dtype] |= (uint64_t)!reasons[i] << i;
            any |= worthy[point.dtype];
        }
    for (DType first = DTYPE_NONE; first < DTYPE_COUNT; first++) {
        uint64_t chosen = worthy[first];
        DTypeSet alike = 0;
        for (DType dtype = first; chosen && dtype < DTYPE_COUNT; dtype++)
            if (worthy[dtype] == chosen) {
                alike |= 1U << dtype;
                worthy[dtype] = 0;
            }
        if (alike)
            write_case(writer, group, alike, chosen);
    }
    uint64_t left_out = ~any & ((UINT64_C(1) << count) - 1);
    if (left_out && group->symbol != FIXED && group->dtypes)
        g_string_append_printf(writer->text, "  # Left out %s: %s, because %s.\n",
                               writer->form->symbols[group->symbol].name, sizes_text(arena, &group->sizes, left_out),
                               reasons[__builtin_ctzll(left_out)]);
    return any;
}

static Group group_at(const char *suffix, const char *comment, DTypeSet dtypes, Point point) {
    point.dtype = DTYPE_NONE;
    return (Group){.suffix = suffix, .comment = comment, .dtypes = dtypes, .point = point, .symbol = FIXED};
}

/* How many multiples a sweep goes to either side of. */
typedef enum { REACH_FIRST, REACH_SECOND, REACH_FAR } Reach;

static void add_multiples(Sizes *sizes, int64_t unit, Reach reach) {
    sizes_add_around(sizes, unit);
    if (reach >= REACH_SECOND)
        sizes_add_around(sizes, 2 * unit);
    else
        sizes_add(sizes, 2 * unit + 1);
}

static bool ends_a_swept_input(const Form *form, int symbol) {
    for (const FormInput *input = form->inputs; input < form->inputs + form->input_count; input++)
        if (input->swept && input->rank && input->extents[input->rank - 1].symbol == symbol)
            return true;
    return false;
}

static Sizes sizes_for(const Form *form, int symbol, DTypeSet dtypes, Reach reach) {
    bool swept_only = reach == REACH_FIRST && ends_a_swept_input(form, symbol);
    Sizes sizes = {{1}, 1};
    for (const FormInput *input = form->inputs; input < form->inputs + form->input_count; input++) {
        if (input->rank > 1 && input->extents[input->rank - 2].symbol == symbol)
            add_multiples(&sizes, TILE_ROWS, reach);
        for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
            if (input->rank && input->extents[input->rank - 1].symbol == symbol && !input->is_sizes &&
                (input->swept ? dtype_in(dtype, dtypes) : dtype == input->dtype && !swept_only))
                add_multiples(&sizes, BLOCK_BYTES / dtype_size(dtype), reach);
    }
    if (sizes.count == 1)
        sizes_add_around(&sizes, 2);
    if (form->symbols[symbol].role == AXIS_LAST && reach == REACH_FAR)
        sizes_add_around(&sizes, LONG_EXTENT);
    /* The operator has refused anything smaller. */
    if (form->plain.sizes[symbol] > BLOCK_BYTES)
        sizes_add_around(&sizes, form->plain.sizes[symbol]);
    return sizes;
}

static void write_sizes(Writer *writer, int symbol, DTypeSet dtypes, Reach reach) {
    static const char *const comments[] = {[AXIS_BATCH] = "A few batches",
                                           [AXIS_ROWS] = "Either side of multiples of 16 rows",
                                           [AXIS_LAST] = "Either side of multiples of 32 bytes"};
    const Form *form = writer->form;
    Group group = group_at(form->symbols[symbol].name, comments[form->symbols[symbol].role], dtypes, form->plain);
    group.symbol = symbol;
    group.sizes = sizes_for(form, symbol, dtypes, reach);
    write_group(writer, &group);
}

static int count_swept(const Form *form, DTypeSet dtypes, Reach reach) {
    int count = 0;
    for (int symbol = 0; symbol < form->symbol_count; symbol++)
        count += (sizes_for(form, symbol, dtypes, reach).count + 1) * __builtin_popcount(dtypes);
    return count;
}

static int innermost_symbol(const Form *form) {
    int best = 0;
    for (int symbol = 1; symbol < form->symbol_count; symbol++)
        best = form->symbols[symbol].role > form->symbols[best].role ? symbol : best;
    return best;
}

static DTypeSet first_of(DTypeSet dtypes) {
    return dtypes & -dtypes;
}

/* Where there are many symbols, each gets fewer sizes, and then all but one get a single dtype. */
static void write_each_symbol(Writer *writer, DTypeSet dtypes, int budget) {
    const Form *form = writer->form;
    Reach reach = REACH_FAR;
    while (reach > REACH_FIRST && count_swept(form, dtypes, reach) > budget)
        reach--;
    DTypeSet others = count_swept(form, dtypes, reach) > budget ? first_of(dtypes) : dtypes;
    for (int role = AXIS_LAST; role >= AXIS_BATCH; role--)
        for (int symbol = 0; symbol < form->symbol_count; symbol++)
            if ((int)form->symbols[symbol].role == role)
                write_sizes(writer, symbol, symbol == innermost_symbol(form) ? dtypes : others, reach);
    for (int symbol = 0; symbol < form->symbol_count; symbol++) {
        Group group = group_at(arena_printf(form->arena, "no_%s", form->symbols[symbol].name), "No elements", others,
                               form->plain);
        group.symbol = symbol;
        group.sizes = (Sizes){{0}, 1};
        write_group(writer, &group);
    }
}

/* Gives as many symbols as will bear it an odd size, each another. */
static Point ragged(const Form *form, Point point) {
    for (int symbol = 0; symbol < form->symbol_count; symbol++) {
        Point next = point;
        next.sizes[symbol] = (next.sizes[symbol] | 1) + (form->symbols[symbol].role == AXIS_BATCH ? 0 : 2 * symbol);
        point = probe_shapes(form, &next).refusal ? point : next;
    }
    return point;
}

/* Doubles the symbols in turn for as long as the case stays quick, and then steps back until it is worth running. */
static void write_large(Writer *writer, DTypeSet dtypes) {
    const Form *form = writer->form;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Point));
    Point point = form->plain;
    Probe example = probe_shapes(form, &form->example), reached = example;
    for (int turn = 0, stuck = 0; stuck < form->symbol_count && steps->len < 64; turn++) {
        Point next = point;
        next.sizes[turn % form->symbol_count] *= 2;
        Point odd = ragged(form, next);
        Probe probe = probe_shapes(form, &odd);
        stuck = probe.refusal || !probe_is_quick(&probe) ? stuck + 1 : 0;
        if (stuck)
            continue;
        point = next;
        reached = probe;
        g_array_append_val(steps, odd);
    }
    for (int step = (int)steps->len - 1; step >= 0 && reached.elements > example.elements; step -= 2) {
        Group group = group_at("large", "Many tiles, with a tail", dtypes, g_array_index(steps, Point, step));
        if (write_group(writer, &group))
            return;
    }
}

/* In every input if that leaves something to judge, and else in the first. */
static void write_special(Writer *writer, Group group, ValuesUse *use) {
    if (!group.dtypes)
        return;
    Form *form = writer->form;
    DType dtype = (DType)__builtin_ctz(group.dtypes);
    group.usual_inputs = form_keep_inputs(form);
    bool written = use(form, dtype, form->input_count) && write_group(writer, &group);
    form_restore_data(form, group.usual_inputs);
    if (!written && use(form, dtype, 1))
        write_group(writer, &group);
    form_restore_data(form, group.usual_inputs);
}

/* A stray 0, from padding or as a fold's first value, hides among data of both signs. */
static void write_one_sign(Writer *writer, DTypeSet dtypes) {
    static const char comment[] = "Data of one sign, with a tail: shows padding with 0, or a start from 0";
    Point odd = ragged(writer->form, writer->form->plain);
    write_special(writer, group_at("negative", comment, dtypes, odd), values_use_negative);
    write_special(writer, group_at("positive", comment, dtypes, odd), values_use_positive);
}

static void write_extremes(Writer *writer, const char *suffix, const char *comment, DTypeSet dtypes, ValuesUse *use) {
    Group group = group_at(suffix, comment, dtypes, writer->form->plain);
    group.may_overflow = true;
    write_special(writer, group, use);
}

/* Those that kernels are mostly written for. */
static DTypeSet foremost(const Form *form, DTypeSet dtypes) {
    DTypeSet usual = dtypes & (DTYPES_HALF | DTYPES(FLOAT32) | 1U << form->example.dtype);
    return usual ? usual : first_of(dtypes);
}

static void write_thorough(Writer *writer, DTypeSet dtypes) {
    const Form *form = writer->form;
    Probe size = probe_shapes(form, &form->example);
    Group example = group_at("example", "The example's sizes", dtypes, form->example);
    if (size.operations > 1e9 || size.elements > 1e7)
        example.dtypes = 1U << form->example.dtype;
    write_group(writer, &example);
    write_each_symbol(writer, dtypes, __builtin_popcount(form->dtypes) > 6 ? MOST_SWEPT_CASES / 2 : MOST_SWEPT_CASES);
    Group odd = group_at("ragged", "No extent aligned", dtypes, ragged(form, form->plain));
    if (form->symbol_count > 1)
        write_group(writer, &odd);
    write_large(writer, dtypes);
}

static void write_tails_by_size(Writer *writer, DTypeSet dtypes) {
    const Form *form = writer->form;
    for (int size = 1; size <= 16; size *= 2) {
        DTypeSet alike = 0;
        for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
            alike |= (DTypeSet)(dtype_in(dtype, dtypes) && dtype_size(dtype) == size) << dtype;
        Group plain = group_at("example", "The example's sizes", alike, form->example);
        if (alike && form->symbol_count)
            write_sizes(writer, innermost_symbol(form), alike, REACH_FIRST);
        else if (alike)
            write_group(writer, &plain);
    }
}

int groups_append(GString *text, GHashTable *names, Form *form, const char *name, DTypeSet dtypes, bool thorough) {
    Point tame = form->plain;
    tame.dtype = (DType)__builtin_ctz(dtypes);
    Writer writer = {text, names, form, name, .expects_infinities = probe_data(form, &tame).not_finite > 0};
    DTypeSet main = thorough ? foremost(form, dtypes) : 0;
    if (main)
        write_thorough(&writer, main);
    write_tails_by_size(&writer, dtypes & ~main);
    write_one_sign(&writer, dtypes & (DTYPES_FLOAT | DTYPES_SIGNED));
    /* Libraries do not agree on complex infinities. */
    write_extremes(&writer, "edges", "The dtype's limits and special values", dtypes & ~(DTypeSet)DTYPES_STORED_COMPLEX,
                   values_use_edges);
    write_extremes(&writer, "ties", "Zeros, equal values, and large beside small", main, values_use_ties);
    return writer.case_count;
}
