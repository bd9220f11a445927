#include "ops/route_decision.h"

#include "ops/route.h"
#include "ops/route_exceptions.h"
#include "ops/route_plain_sum.h"

#include <string.h>

static int tested_slot(const OpDef *op, const RouteRow *row) {
    if (row->tested)
        return MIN(g_bit_nth_lsf(row->tested, -1), op_input_slots(op) - 1);
    for (int slot = 0; !row->tests_output && op_inputs(op)[slot].name; slot++)
        if (op_inputs(op)[slot].role == ROLE_DATA)
            return slot;
    return SLOT_OF_OUTPUT;
}

InputDef route_tested_slot(const OpDef *op) {
    int slot = tested_slot(op, route_row(op->name));
    return slot == SLOT_OF_OUTPUT ? (InputDef){.name = op_outputs(op)->name, .dtypes = op_outputs(op)->dtypes}
                                  : op_inputs(op)[slot];
}

Core route_core_for(const RouteRow *row, Arch arch, DType dtype, DType destination) {
    if (!row->source || profile_in(profile_of(arch), row->unread))
        return CORE_UNKNOWN;
    if ((row->idle & IDLE_ALWAYS) || ((row->idle & IDLE_SAME_DTYPE) && dtype == destination))
        return CORE_NONE;
    if (dtype_in(dtype, DTYPES_NARROW) || dtype_in(destination, DTYPES_NARROW)) /* the rows say nothing of them */
        return CORE_UNKNOWN;
    if (dtype_in(dtype, route_aicore_dtypes(row, arch, destination)))
        return CORE_AICORE;
    if (row->unfinished)
        return CORE_UNKNOWN;
    return dtype_in(dtype, route_aicpu_dtypes(row, arch)) ? CORE_AICPU : CORE_AUTO;
}

/* The field of an attribute that the operator's row relies on. */
static const void *attr_field(const Problem *problem, const char *name) {
    const AttrDef *attr = problem->op->attrs;
    while (strcmp(attr->name, name) != 0)
        attr++;
    return (const char *)problem->attrs + attr->offset;
}

static DType destination_of(const Problem *problem) {
    DType given = *(const DType *)attr_field(problem, "dst_type");
    return given ? given : problem->outputs[0].requested;
}

/* Routing comes before the outputs' dtypes are resolved, so one that the case leaves open is foreseen. */
static const Operand *foreseen_output(const Problem *problem) {
    Operand *output = arena_copy(problem->arena, problem->outputs, sizeof *output);
    output->slot = SLOT_OF_OUTPUT;
    output->dtype = output->requested      ? output->requested
                    : problem->input_count ? problem->inputs[0].dtype
                    : output->node         ? output->node->dtype
                                           : DTYPE_FLOAT32;
    return output;
}

static const Operand *tested_tensor(const Problem *problem, const RouteRow *row, DTypeSet aicore) {
    int slot = tested_slot(problem->op, row);
    if (slot == SLOT_OF_OUTPUT)
        return foreseen_output(problem);
    if (!row->tested)
        return problem_input(problem, slot, 0);
    const Operand *first = NULL;
    for (const Operand *input = problem->inputs; input < problem->inputs + problem->input_count; input++) {
        if (!(input->slot < 32 && ((row->tested >> input->slot) & 1U)))
            continue;
        if (!dtype_in(input->dtype, aicore))
            return input;
        first = first ? first : input;
    }
    return first;
}

static bool mixes_floats(const Problem *problem) {
    DTypeSet given = 1U << problem->inputs[0].dtype | 1U << problem->inputs[1].dtype;
    return (given & DTYPES(FLOAT32)) && (given & DTYPES_HALF);
}

static bool skips_empty_axes(const Problem *problem) {
    const Operand *axes = problem_input(problem, 1, 0);
    return (!axes || axes->values->count == 0) && *(const bool *)attr_field(problem, "noop_with_empty_axes");
}

static unsigned idle_causes(const Problem *problem, const RouteDecision *decision) {
    const Operand *x = decision->tested;
    unsigned possible = decision->row->idle;
    if (!possible || !x)
        return 0;
    return possible &
           (IDLE_ALWAYS | (route_element_count(&problem->outputs[0]) == 0 ? IDLE_EMPTY : 0) |
            (x->shape.rank == 0 ? IDLE_RANK_0 : 0) | (x->dtype == decision->destination ? IDLE_SAME_DTYPE : 0) |
            ((possible & IDLE_EMPTY_AXES) && skips_empty_axes(problem) ? IDLE_EMPTY_AXES : 0));
}

RouteDecision route_decide(const Problem *problem, Arch arch) {
    const RouteRow *row = route_row(problem->op->name);
    RouteDecision decision = {.row = row, .destination = row->pairs ? destination_of(problem) : DTYPE_NONE};
    decision.aicore = route_aicore_dtypes(row, arch, decision.destination);
    decision.tested = tested_tensor(problem, row, decision.aicore);
    if (!row->source || profile_in(profile_of(arch), row->unread)) {
        decision.core = CORE_UNKNOWN;
        return decision;
    }
    decision.idle = idle_causes(problem, &decision);
    decision.mixed = row->mixed && mixes_floats(problem);
    decision.core = decision.idle     ? CORE_NONE
                    : decision.mixed  ? CORE_AICORE
                    : decision.tested ? route_core_for(row, arch, decision.tested->dtype, decision.destination)
                                      : CORE_AICPU;
    if (row->plain_sum && !route_is_plain_sum(problem))
        decision.core = CORE_UNKNOWN;
    if (decision.tested && decision.core != CORE_UNKNOWN)
        route_apply_exceptions(problem, arch, &decision);
    return decision;
}

ArchSet route_archs_taking(const RouteDecision *decision, DTypeSet dtypes) {
    ArchSet archs = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        if (route_aicore_dtypes(decision->row, arch, decision->destination) & dtypes)
            archs |= 1U << arch;
    return archs;
}
