/* The nearest change to a problem that brings it to AI Core. */
#include "ops/route.h"
#include "ops/route_decision.h"

/* Lower is nearer: one of the same family, then one that loses nothing, then the closest in precision. */
static int dtype_distance(DType from, DType to) {
    bool lossless = dtype_holds(to, from);
    bool same_family = dtype_in(from, DTYPES_INEXACT) == dtype_in(to, DTYPES_INEXACT);
    int digits = ABS(dtype_traits(to)->digits - dtype_traits(from)->digits);
    return (same_family ? 0 : 2000) + (lossless ? 0 : 1000) + digits;
}

/* Among the dtypes that the tensor's slot takes; DTYPE_NONE if none is of its kind, real or complex. */
static DType nearest_dtype(const Problem *problem, const Operand *tested, DTypeSet candidates) {
    candidates &=
        tested->slot == SLOT_OF_OUTPUT ? op_outputs(problem->op)->dtypes : op_inputs(problem->op)[tested->slot].dtypes;
    candidates &= dtype_in(tested->dtype, DTYPES_COMPLEX) ? DTYPES_COMPLEX : DTYPES_REAL;
    DType nearest = DTYPE_NONE;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (dtype_in(dtype, candidates) &&
            (!nearest || dtype_distance(tested->dtype, dtype) < dtype_distance(tested->dtype, nearest)))
            nearest = dtype;
    return nearest;
}

/* The tested input and those that share its dtype and must change with it: "x1 and x2". */
static const char *inputs_to_cast(const Problem *problem, const Operand *tested) {
    const InputDef *slots = op_inputs(problem->op);
    const char **names = ARENA_NEW(problem->arena, const char *, op_input_slots(problem->op) + 1);
    int count = 0;
    for (int slot = 0; slot < op_input_slots(problem->op); slot++) {
        const Operand *input = problem_input(problem, slot, 0);
        if (slot == tested->slot || (input && input->dtype == tested->dtype && slots[slot].role == ROLE_DATA &&
                                     !slots[slot].own_dtype && slots[slot].dtypes == slots[tested->slot].dtypes))
            names[count++] = slots[slot].name;
    }
    return arena_adopt(problem->arena, g_strjoinv(" and ", (char **)names));
}

static const char *cast_text(const Problem *problem, const RouteDecision *decision, DType dtype) {
    const Operand *tested = decision->tested;
    const char *loss = dtype_holds(dtype, tested->dtype) ? "" : " (lossy)";
    if (tested->slot == SLOT_OF_OUTPUT)
        return arena_printf(problem->arena, "ask for %s as %s%s", tested->name, dtype_name(dtype), loss);
    const DTypeSet *const *pairs = decision->row->pairs;
    /* Advising one more Cast is of no use if that one falls back too. */
    bool supply = pairs && !dtype_in(dtype, pairs[problem->profile->arch][tested->dtype]);
    return arena_printf(problem->arena, "%s %s %s %s%s", supply ? "supply" : "cast", inputs_to_cast(problem, tested),
                        supply ? "as" : "to", dtype_name(dtype), loss);
}

static const char *with_chips(const Problem *problem, const char *change, const char *joint, ArchSet archs) {
    return arena_printf(problem->arena, "%s%srun on %s", change ? change : "", change ? joint : "",
                        route_archs_text(problem->arena, archs));
}

/* For when neither another dtype nor another chip is enough alone. */
static const char *change_both(const Problem *problem, const RouteDecision *decision, DTypeSet anywhere) {
    DType dtype = nearest_dtype(problem, decision->tested, anywhere);
    if (!dtype)
        return NULL;
    return with_chips(problem, cast_text(problem, decision, dtype), " and ", route_archs_taking(decision, 1U << dtype));
}

static const char *give_missing_input(const Problem *problem, const RouteDecision *decision, DTypeSet anywhere) {
    const char *change = arena_printf(problem->arena, "supply %s as %s", route_tested_slot(problem->op).name,
                                      dtype_set_text(problem->arena, decision->aicore ? decision->aicore : anywhere));
    return decision->aicore ? change : with_chips(problem, change, " and ", route_archs_taking(decision, anywhere));
}

const char *route_suggestion(const Problem *problem) {
    Core core = problem->route.core;
    if (core == CORE_AICORE || core == CORE_NONE || core == CORE_UNKNOWN)
        return NULL;
    RouteDecision decision = route_decide(problem, problem->profile->arch);
    if (decision.core == CORE_UNKNOWN && !problem->direct)
        return NULL;
    if (problem->direct || decision.core == CORE_AICORE)
        return "use core auto";
    ArchSet chips = 0;
    DTypeSet anywhere = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        RouteDecision elsewhere = route_decide(problem, arch);
        chips |= elsewhere.core == CORE_AICORE ? 1U << arch : 0;
        anywhere |= elsewhere.aicore;
    }
    if (!decision.tested)
        return give_missing_input(problem, &decision, anywhere);
    if (decision.exception && !decision.aicore) /* no dtype would do */
        return chips ? with_chips(problem, NULL, "", chips) : NULL;
    DType dtype = nearest_dtype(problem, decision.tested, decision.aicore);
    const char *cast = dtype ? cast_text(problem, &decision, dtype) : NULL;
    if (chips)
        return with_chips(problem, cast, ", or ", chips);
    return cast ? cast : change_both(problem, &decision, anywhere);
}
