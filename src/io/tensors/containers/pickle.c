#include "io/tensors/containers/pickle.h"

#include <string.h>

enum { MAX_MILLION_STEPS = 10, LONGEST_GLOBAL = 200 };

typedef struct {
    Arena *arena;
    const uint8_t *next, *end;
    GlobalCheck *check;
    GPtrArray *stack;
    GArray *marks;    /* heights of the stack */
    GHashTable *memo; /* by index */
    Pickled *other;
    GError **error; /* set only where a step has more to say than that the pickle is damaged */
} Machine;

/* `operand` is the number that follows the opcode, or else the opcode's own constant. */
typedef bool Step(Machine *machine, int64_t operand);

enum { TO_MARK = -1, NEXT_INDEX = -1 };

static const uint8_t *take_bytes(Machine *machine, int64_t count) {
    if (count < 0 || count > machine->end - machine->next)
        return NULL;
    machine->next += count;
    return machine->next - count;
}

static int64_t little_endian(const uint8_t *bytes, size_t count, bool is_signed) {
    int64_t value = is_signed && count && bytes[count - 1] >= 0x80 ? -1 : 0;
    memcpy(&value, bytes, count);
    return value;
}

static bool push(Machine *machine, Pickled value) {
    g_ptr_array_add(machine->stack, arena_copy(machine->arena, &value, sizeof value));
    return true;
}

static guint last_mark(const Machine *machine) {
    return machine->marks->len ? g_array_index(machine->marks, guint, machine->marks->len - 1) : 0;
}

static Pickled *top(const Machine *machine) {
    return machine->stack->len > last_mark(machine) ? machine->stack->pdata[machine->stack->len - 1] : NULL;
}

static Pickled *pop(Machine *machine, PickleKind kind) {
    return top(machine) && top(machine)->kind == kind ? g_ptr_array_steal_index(machine->stack, machine->stack->len - 1)
                                                      : NULL;
}

/* The height of the stack without its top `count` values, or without those above the mark, which goes. Or -1. */
static int64_t height_below(Machine *machine, int64_t count) {
    const int64_t mark = last_mark(machine), height = machine->stack->len;
    if (count != TO_MARK)
        return height - count >= mark ? height - count : -1;
    if (!machine->marks->len)
        return -1;
    g_array_set_size(machine->marks, machine->marks->len - 1);
    return mark;
}

/* The room for items is the count rounded up to a power of two. */
static void move_items(Machine *machine, int64_t height, Pickled *to) {
    for (int64_t i = height; i < machine->stack->len; i++) {
        if ((to->count & (to->count - 1)) == 0) {
            Pickled **grown = ARENA_NEW(machine->arena, Pickled *, MAX(2 * to->count, 1));
            for (int item = 0; item < to->count; item++)
                grown[item] = to->items[item];
            to->items = grown;
        }
        to->items[to->count++] = machine->stack->pdata[i];
    }
    g_ptr_array_set_size(machine->stack, (int)height);
}

static bool step_ignore(Machine *machine G_GNUC_UNUSED, int64_t operand G_GNUC_UNUSED) {
    return true;
}

static bool step_mark(Machine *machine, int64_t operand G_GNUC_UNUSED) {
    g_array_append_val(machine->marks, machine->stack->len);
    return true;
}

static bool step_drop(Machine *machine, int64_t count) {
    const int64_t height = height_below(machine, count);
    if (height >= 0)
        g_ptr_array_set_size(machine->stack, (int)height);
    return height >= 0;
}

static bool step_other(Machine *machine, int64_t length) {
    g_ptr_array_add(machine->stack, machine->other);
    return take_bytes(machine, length) != NULL;
}

static bool step_integer(Machine *machine, int64_t value) {
    return push(machine, (Pickled){PICKLE_INTEGER, .integer = value});
}

static bool step_int32(Machine *machine, int64_t bits) {
    return step_integer(machine, (int32_t)bits);
}

static bool step_long(Machine *machine, int64_t length) {
    if (length > 8)
        return step_other(machine, length);
    const uint8_t *bytes = take_bytes(machine, length);
    return bytes && step_integer(machine, little_endian(bytes, (size_t)length, true));
}

static bool step_text(Machine *machine, int64_t length) {
    const char *bytes = (const char *)take_bytes(machine, length);
    return bytes &&
           push(machine, (Pickled){PICKLE_TEXT, .text = arena_adopt(machine->arena, g_utf8_make_valid(bytes, length))});
}

static bool step_list(Machine *machine, int64_t count) {
    const int64_t height = height_below(machine, count);
    Pickled list = {.kind = PICKLE_LIST};
    if (height >= 0)
        move_items(machine, height, &list);
    return height >= 0 && push(machine, list);
}

static bool step_dict(Machine *machine, int64_t operand G_GNUC_UNUSED) {
    return push(machine, (Pickled){.kind = PICKLE_DICT});
}

static bool add_items(Machine *machine, int64_t count, bool pairs) {
    const int64_t height = height_below(machine, count);
    if (height <= last_mark(machine))
        return false;
    Pickled *to = machine->stack->pdata[height - 1];
    if (pairs ? to->kind != PICKLE_DICT && to->kind != PICKLE_CALL : to->kind != PICKLE_LIST)
        return false;
    move_items(machine, height, to);
    return !pairs || to->count % 2 == 0;
}

static bool step_append(Machine *machine, int64_t count) {
    return add_items(machine, count, false);
}

static bool step_set_items(Machine *machine, int64_t count) {
    return add_items(machine, count, true);
}

static bool step_remember(Machine *machine, int64_t index) {
    const guint key = index == NEXT_INDEX ? g_hash_table_size(machine->memo) : (guint)index;
    g_hash_table_insert(machine->memo, GUINT_TO_POINTER(key), top(machine));
    return top(machine) != NULL;
}

static bool step_recall(Machine *machine, int64_t index) {
    g_ptr_array_add(machine->stack, g_hash_table_lookup(machine->memo, GUINT_TO_POINTER(index)));
    return top(machine) != NULL;
}

static bool step_stack_global(Machine *machine, int64_t operand G_GNUC_UNUSED) {
    const Pickled *name = pop(machine, PICKLE_TEXT), *module = pop(machine, PICKLE_TEXT);
    if (!name || !module)
        return false;
    const char *text =
        arena_printf(machine->arena, "%.*s.%.*s", LONGEST_GLOBAL, module->text, LONGEST_GLOBAL, name->text);
    return machine->check(text, machine->error) && push(machine, (Pickled){PICKLE_GLOBAL, .text = text});
}

static bool push_line(Machine *machine) {
    const uint8_t *end = memchr(machine->next, '\n', (size_t)(machine->end - machine->next));
    return end && step_text(machine, end - machine->next) && take_bytes(machine, 1);
}

static bool step_global(Machine *machine, int64_t operand) {
    const bool has_module = push_line(machine);
    return has_module && push_line(machine) && step_stack_global(machine, operand);
}

static bool step_call(Machine *machine, int64_t operand G_GNUC_UNUSED) {
    const Pickled *arguments = pop(machine, PICKLE_LIST), *callee = pop(machine, PICKLE_GLOBAL);
    return arguments && callee && push(machine, (Pickled){PICKLE_CALL, .text = callee->text, .arguments = arguments});
}

static bool step_persistent(Machine *machine, int64_t operand G_GNUC_UNUSED) {
    const Pickled *id = pop(machine, PICKLE_LIST);
    return id && push(machine, (Pickled){PICKLE_PERSISTENT, .arguments = id});
}

/* With the names that Python's pickletools has for them. */
static const struct {
    Step *step;
    int operand_bytes, constant;
} opcodes[256] = {
    [0x80] = {step_ignore, 1, 0},            /* PROTO */
    [0x95] = {step_ignore, 8, 0},            /* FRAME */
    ['('] = {step_mark, 0, 0},               /* MARK */
    ['0'] = {step_drop, 0, 1},               /* POP */
    ['1'] = {step_drop, 0, TO_MARK},         /* POP_MARK */
    ['b'] = {step_drop, 0, 1},               /* BUILD */
    ['N'] = {step_other, 0, 0},              /* NONE */
    ['G'] = {step_other, 0, 8},              /* BINFLOAT */
    ['C'] = {step_other, 1, 0},              /* SHORT_BINBYTES */
    ['B'] = {step_other, 4, 0},              /* BINBYTES */
    [0x8e] = {step_other, 8, 0},             /* BINBYTES8 */
    [0x96] = {step_other, 8, 0},             /* BYTEARRAY8 */
    [0x88] = {step_integer, 0, 1},           /* NEWTRUE */
    [0x89] = {step_integer, 0, 0},           /* NEWFALSE */
    ['K'] = {step_integer, 1, 0},            /* BININT1 */
    ['M'] = {step_integer, 2, 0},            /* BININT2 */
    ['J'] = {step_int32, 4, 0},              /* BININT */
    [0x8a] = {step_long, 1, 0},              /* LONG1 */
    [0x8b] = {step_long, 4, 0},              /* LONG4 */
    [0x8c] = {step_text, 1, 0},              /* SHORT_BINUNICODE */
    ['X'] = {step_text, 4, 0},               /* BINUNICODE */
    [0x8d] = {step_text, 8, 0},              /* BINUNICODE8 */
    [')'] = {step_list, 0, 0},               /* EMPTY_TUPLE */
    [0x85] = {step_list, 0, 1},              /* TUPLE1 */
    [0x86] = {step_list, 0, 2},              /* TUPLE2 */
    [0x87] = {step_list, 0, 3},              /* TUPLE3 */
    ['t'] = {step_list, 0, TO_MARK},         /* TUPLE */
    [']'] = {step_list, 0, 0},               /* EMPTY_LIST */
    [0x8f] = {step_list, 0, 0},              /* EMPTY_SET */
    [0x91] = {step_list, 0, TO_MARK},        /* FROZENSET */
    ['a'] = {step_append, 0, 1},             /* APPEND */
    ['e'] = {step_append, 0, TO_MARK},       /* APPENDS */
    [0x90] = {step_append, 0, TO_MARK},      /* ADDITEMS */
    ['}'] = {step_dict, 0, 0},               /* EMPTY_DICT */
    ['s'] = {step_set_items, 0, 2},          /* SETITEM */
    ['u'] = {step_set_items, 0, TO_MARK},    /* SETITEMS */
    ['q'] = {step_remember, 1, 0},           /* BINPUT */
    ['r'] = {step_remember, 4, 0},           /* LONG_BINPUT */
    [0x94] = {step_remember, 0, NEXT_INDEX}, /* MEMOIZE */
    ['h'] = {step_recall, 1, 0},             /* BINGET */
    ['j'] = {step_recall, 4, 0},             /* LONG_BINGET */
    ['c'] = {step_global, 0, 0},             /* GLOBAL */
    [0x93] = {step_stack_global, 0, 0},      /* STACK_GLOBAL */
    ['R'] = {step_call, 0, 0},               /* REDUCE */
    ['Q'] = {step_persistent, 0, 0},         /* BINPERSID */
};

static bool step_once(Machine *machine) {
    const uint8_t code = *machine->next++;
    if (!opcodes[code].step)
        return fail(
            machine->error, STATUS_INVALID,
            "has the pickle opcode 0x%02x, which opsrun does not read; save it again with the default pickle_protocol",
            code);
    const int length = opcodes[code].operand_bytes;
    const uint8_t *operand = take_bytes(machine, length);
    return operand &&
           opcodes[code].step(machine, length ? little_endian(operand, (size_t)length, false) : opcodes[code].constant);
}

const Pickled *pickle_read(Arena *arena, const uint8_t *data, size_t bytes, GlobalCheck *check, GError **error) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) memo = g_hash_table_new(NULL, NULL);
    GError *trouble = NULL;
    Machine machine = {arena, data, data + bytes, check, stack, marks, memo, ARENA_NEW(arena, Pickled, 1), &trouble};
    bool sound = true;
    for (int steps = 0; sound && machine.next < machine.end && *machine.next != '.'; steps++)
        sound =
            steps < MAX_MILLION_STEPS * 1000000
                ? step_once(&machine)
                : fail(&trouble, STATUS_INVALID,
                       "has a pickle over the limit of %d million opcodes; save fewer values in it", MAX_MILLION_STEPS);
    if (sound && machine.next < machine.end && top(&machine))
        return top(&machine);
    if (trouble)
        g_propagate_error(error, trouble);
    else
        error_set(error, STATUS_INVALID, (Place){0}, "is damaged at byte %td of its pickle; save or copy it again",
                  machine.next - data);
    return NULL;
}
