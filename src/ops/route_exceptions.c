#include "ops/route_exceptions.h"

#include "core/names.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Problem *problem;
    Arch arch;
    const Operand *x;
    RouteDecision *decision;
} Trial;

/* NaN, which fails every comparison, if it is symbolic or there is no such axis. */
static double extent(const Operand *tensor, int axis) {
    int64_t value;
    bool known = axis >= 0 && axis < tensor->shape.rank && dim_is_constant(tensor->shape.dims[axis], &value);
    return known ? (double)value : NAN;
}

double route_element_count(const Operand *tensor) {
    double count = 1;
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        count *= extent(tensor, axis);
    return count;
}

static double byte_count(const Operand *tensor) {
    return route_element_count(tensor) * (double)dtype_size(tensor->dtype);
}

static bool extents_differ(const Operand *a, const Operand *b, int from, int to) {
    bool differ = a->shape.rank != b->shape.rank;
    for (int axis = from; axis < to; axis++)
        differ |= islessgreater(extent(a, axis), extent(b, axis));
    return differ;
}

/* Operators that share a route may spell an attribute in two ways. */
static const char *attr_text(const Problem *problem, const char *name, const char *synonym, const char *fallback) {
    for (int i = 0; i < op_attr_count(problem->op); i++) {
        const AttrDef *attr = &problem->op->attrs[i];
        if (!name_equal(attr->name, name) && !name_equal(attr->name, synonym))
            continue;
        AttrValue value = attr_value(attr, problem->attrs, true, problem->arena);
        return value.items && value.items[0] ? value.items[0] : fallback;
    }
    return fallback;
}

/* -1 if it is out of range. */
static int axis_of(const Trial *trial, const char *fallback) {
    int64_t axis = g_ascii_strtoll(attr_text(trial->problem, "axis", "dim", fallback), NULL, 10);
    int rank = trial->x->shape.rank;
    return axis < -rank || axis >= rank ? -1 : (int)(axis < 0 ? axis + rank : axis);
}

static void keep_on_aicore(const Trial *trial, DTypeSet dtypes, const char *clause) {
    RouteDecision *decision = trial->decision;
    decision->aicore &= dtypes;
    if (dtypes && (decision->core != CORE_AICORE || dtype_in(trial->x->dtype, dtypes)))
        return;
    decision->core = dtype_in(trial->x->dtype, route_aicpu_dtypes(decision->row, trial->arch)) ? CORE_AICPU : CORE_AUTO;
    decision->exception = clause;
}

static void leave_aicore(const Trial *trial, const char *clause) {
    keep_on_aicore(trial, 0, clause);
}

static void settle(const Trial *trial, Core core, const char *clause) {
    trial->decision->core = core;
    trial->decision->exception = clause;
}

static void sort(const Trial *trial) {
    if (trial->arch == ARCH_3510 || extent(trial->x, axis_of(trial, "-1")) != 1)
        return;
    leave_aicore(trial, "does not sort an axis of one element on AI Core");
    if (trial->x->dtype == DTYPE_BFLOAT16)
        trial->decision->core = CORE_AUTO;
}

static void top_k(const Trial *trial) {
    double count = route_element_count(trial->x);
    if (trial->arch == ARCH_3510 && extent(trial->x, axis_of(trial, "-1")) < 22 && count > 65000 && count < 25000000)
        keep_on_aicore(trial, DTYPES_ALL & ~DTYPES(INT64), "leaves this many short rows of int64 to AI CPU");
}

static void gather_elements(const Trial *trial) {
    const Operand *x = trial->x, *index = problem_input(trial->problem, 1, 0);
    int axis = axis_of(trial, "0");
    if (trial->arch == ARCH_3510)
        return;
    if (byte_count(x) >= 0x1p31 || extent(x, axis) >= 0x1p30)
        leave_aicore(trial, "leaves 2 GiB of data, or an axis of 2^30 elements, to AI CPU");
    else if (index && axis != x->shape.rank - 1 && byte_count(x) > 3000 * 1024 && route_element_count(index) > 2000)
        leave_aicore(trial, "leaves over 2000 indices into over 3000 KiB to AI CPU, unless the axis is the last");
}

static void scatter_elements(const Trial *trial) {
    const Operand *x = trial->x, *indices = problem_input(trial->problem, 1, 0);
    const Operand *updates = problem_input(trial->problem, 2, 0);
    const char *how = attr_text(trial->problem, "reduction", "reduce", "none");
    bool overwrites = name_equal(how, "none") || name_equal(how, "update"), adds = name_equal(how, "add");
    int axis = axis_of(trial, "0"), last = x->shape.rank - 1;
    if (!indices || !updates)
        return;
    if (trial->arch == ARCH_2002 && (!(overwrites || adds) || axis != last || extent(x, last) >= 48000 ||
                                     indices->shape.rank != 2 || extent(indices, 0) < 3))
        leave_aicore(trial, "uses AI Core only to overwrite or add along a last axis under 48000, by a matrix of "
                            "indices with 3 rows or more");
    if (trial->arch == ARCH_2201 &&
        ((axis > 0 && axis != last) || extents_differ(x, indices, 1, last) || extents_differ(x, updates, 1, last)))
        leave_aicore(trial, "uses AI Core only along the first or last axis, with shapes that agree on those between");
    if (trial->arch != ARCH_3510 || overwrites)
        return;
    if (adds || g_str_has_prefix(how, "mul"))
        keep_on_aicore(trial, DTYPES_ALL & ~(DTYPES(FLOAT64) | (adds ? 0 : DTYPES(BOOL))),
                       "leaves this reduction of this dtype to AI CPU");
    else
        leave_aicore(trial, "only overwrites, adds and multiplies on AI Core");
}

/* The indices are the last input: a list, or else all tensors after x. */
static void index_by_tensors(const Trial *trial) {
    const Problem *problem = trial->problem;
    const Operand *last = &problem->inputs[problem->input_count - 1];
    bool is_list = op_inputs(problem->op)[last->slot].kind == SLOT_DYNAMIC;
    for (const Operand *index = last; index > trial->x && (!is_list || index->slot == last->slot); index--)
        if (index->dtype == DTYPE_BOOL || extents_differ(index, last, 0, last->shape.rank))
            leave_aicore(trial, "leaves masks, and indices whose shapes differ, to AI CPU");
}

static void tensor_move(const Trial *trial) {
    if (byte_count(trial->x) <= (trial->arch == ARCH_2002 ? 31 : 400000))
        settle(trial, CORE_NONE, "moves so few bytes by a plain device copy, and launches nothing");
}

static bool mode_is(const Trial *trial, const char *mode, const char *fallback) {
    return name_equal(attr_text(trial->problem, "mode", "mode", fallback), mode);
}

static void pad(const Trial *trial) {
    if (mode_is(trial, "circular", "constant"))
        settle(trial, CORE_AICORE, "runs the circular mode on AI Core whatever the dtype");
    else if (mode_is(trial, "symmetric", "constant"))
        leave_aicore(trial, "leaves the symmetric mode to AI CPU");
    else if (mode_is(trial, "constant", "constant"))
        return;
    else if (trial->x->shape.rank > 5)
        leave_aicore(trial, "leaves edge and reflect above rank 5 to AI CPU");
    else if (trial->arch != ARCH_3510)
        keep_on_aicore(trial, DTYPES_FLOAT, "leaves edge and reflect of integers to AI CPU");
}

static void pad_gradient(const Trial *trial) {
    const Operand *x = trial->x;
    bool half = x->dtype == DTYPE_FLOAT16;
    bool is_tuned =
        trial->arch != ARCH_2002 && (mode_is(trial, "edge", "reflect") || mode_is(trial, "reflect", "reflect"));
    if (mode_is(trial, "circular", "reflect"))
        settle(trial, CORE_AICORE, "runs the circular mode on AI Core whatever the dtype");
    else if (x->shape.rank > (is_tuned ? 5 : 4) ||
             (!is_tuned && (extent(x, 2) > (half ? 950 : 800) || extent(x, 3) > (half ? 3000 : 1500))))
        leave_aicore(trial, "leaves this mode to AI CPU for so high a rank or so large a plane");
}

void route_apply_exceptions(const Problem *problem, Arch arch, RouteDecision *decision) {
    static const struct {
        const char *op;
        void (*apply)(const Trial *trial);
    } exceptions[] = {{"Sort", sort},
                      {"ArgSort", sort},
                      {"TopK", top_k},
                      {"GatherElements", gather_elements},
                      {"ScatterElements", scatter_elements},
                      {"Index", index_by_tensors},
                      {"TensorMove", tensor_move},
                      {"PadV3", pad},
                      {"PadV3Grad", pad_gradient}};
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++)
        if (strcmp(exceptions[i].op, decision->row->op) == 0)
            exceptions[i].apply(&(Trial){problem, arch, decision->tested, decision});
}
