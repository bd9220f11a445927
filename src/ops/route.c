#include "ops/route.h"

#include "ops/op.h"
#include "platform/routes.h"

const char *const core_names[CORE_COUNT + 1] = {"auto", "aicore", "aicpu", "none", "unknown", NULL};
const char *const wanted_core_names[] = {"auto", "aicore", "aicpu", NULL};

Core route_core_for(const OpDef *op, const Profile *profile, DType dtype) {
    const RouteRow *row = route_row(op->name, profile);
    if (!row)
        return CORE_UNKNOWN;
    if (row->view)
        return CORE_NONE;
    return dtype_in(dtype, row->aicore) ? CORE_AICORE : dtype_in(dtype, row->aicpu) ? CORE_AICPU : CORE_AUTO;
}

/* The tensor that decides: the first tested one that AI Core does not take, else the first. NULL if none is given. */
static const Operand *tested_input(const Problem *problem, const RouteRow *row) {
    if (!row->tested)
        return problem_data_input(problem);
    const Operand *first = NULL;
    for (const Operand *input = problem->inputs; input < problem->inputs + problem->input_count; input++) {
        if (!((row->tested >> input->slot) & 1U))
            continue;
        if (!dtype_in(input->dtype, row->aicore))
            return input;
        first = first ? first : input;
    }
    return first;
}

/* The chips whose AI Core takes any of `dtypes`, as text; NULL if there is none. */
static const char *chips_with_aicore(const Problem *problem, DTypeSet dtypes) {
    const char *names[ARCH_COUNT + 1] = {0};
    int count = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        const RouteRow *row = route_row(problem->op->name, profile_of(arch));
        if (row && (row->aicore & dtypes))
            names[count++] = profile_of(arch)->name;
    }
    return count ? arena_adopt(problem->arena, g_strjoinv(", ", (char **)names)) : NULL;
}

static const char *aicore_rule(const Problem *problem, const RouteRow *row, const Operand *tested) {
    const char *op = problem->op->name, *chip = problem->profile->name;
    if (row->aicore == DTYPES_ALL)
        return arena_printf(problem->arena, "%s runs on AI Core whatever the dtype", op);
    if (row->aicore && !tested)
        return arena_printf(problem->arena, "%s is not given, and on %s %s's AI Core kernel needs it as %s",
                            problem->op->inputs[g_bit_nth_lsf(row->tested, -1)].name, chip, op,
                            dtype_set_text(problem->arena, row->aicore));
    if (tested && dtype_in(tested->dtype, row->aicore))
        return arena_printf(problem->arena, "%s is %s, which %s's AI Core kernel takes on %s", tested->name,
                            dtype_name(tested->dtype), op, chip);
    if (row->aicore)
        return arena_printf(problem->arena, "%s is %s, and on %s %s's AI Core kernel takes only %s", tested->name,
                            dtype_name(tested->dtype), chip, op, dtype_set_text(problem->arena, row->aicore));
    if (chips_with_aicore(problem, DTYPES_ALL))
        return arena_printf(problem->arena, "%s has no AI Core kernel on %s", op, chip);
    return arena_printf(problem->arena, "%s has no AI Core kernel", op);
}

static bool refuse(const Problem *problem, const char *remedy, GError **error) {
    return fail(error, STATUS_UNSUPPORTED, "%s; %s", problem->route.rule, remedy);
}

static bool choose_core(Problem *problem, const RouteRow *row, GError **error) {
    const char *op = problem->op->name;
    Route *route = &problem->route;
    const Operand *tested = tested_input(problem, row);
    bool aicore = tested && dtype_in(tested->dtype, row->aicore);
    bool aicpu = tested ? dtype_in(tested->dtype, row->aicpu) : row->aicpu != 0;
    *route = (Route){.rule = aicore_rule(problem, row, tested), .source = row->source};
    if (aicore && problem->wanted_core != CORE_AICPU) {
        route->core = CORE_AICORE;
        route->kernel = row->aicore_kernel ? row->aicore_kernel : op;
        return true;
    }
    if (aicore)
        route->rule = aicpu ? "the case asks for AI CPU" : arena_printf(problem->arena, "%s has no AI CPU kernel", op);
    if (aicpu && problem->wanted_core != CORE_AICORE) {
        route->core = CORE_AICPU;
        route->kernel = op;
        return true;
    }
    if (aicore || aicpu)
        return refuse(problem, "use core auto", error);
    const char *suggestion = route_suggestion(problem);
    return refuse(problem, suggestion ? suggestion : "nothing falls back to AI CPU", error);
}

bool route_problem(Problem *problem, GError **error) {
    const char *op = problem->op->name;
    const RouteRow *row = route_row(op, problem->profile);
    Route *route = &problem->route;
    if (!row) {
        *route = (Route){.core = CORE_UNKNOWN, .rule = arena_printf(problem->arena, "no public rule routes %s", op)};
        return true;
    }
    if (row->view) {
        *route = (Route){.core = CORE_NONE,
                         .rule = arena_printf(problem->arena, "%s makes a view and launches nothing", op),
                         .source = row->source};
        return true;
    }
    return choose_core(problem, row, error);
}

/* Lower is nearer: one that loses nothing, then one of the same family, then the closest in size and precision. */
static int dtype_distance(DType from, DType to) {
    bool lossless = dtype_holds(to, from);
    bool same_family = dtype_in(from, DTYPES_INEXACT) == dtype_in(to, DTYPES_INEXACT);
    int digits = ABS(dtype_traits(to)->digits - dtype_traits(from)->digits);
    return (same_family ? 0 : 2000) + (lossless ? 0 : 1000) + digits;
}

static const char *dtype_suggestion(const Problem *problem, const RouteRow *row, const Operand *tested) {
    DTypeSet candidates = row->aicore & problem->op->inputs[tested->slot].dtypes;
    candidates &= dtype_in(tested->dtype, DTYPES_COMPLEX) ? DTYPES_COMPLEX : DTYPES_REAL;
    DType nearest = DTYPE_NONE;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (dtype_in(dtype, candidates) &&
            (!nearest || dtype_distance(tested->dtype, dtype) < dtype_distance(tested->dtype, nearest)))
            nearest = dtype;
    if (!nearest)
        return NULL;
    return arena_printf(problem->arena, "cast %s to %s%s", tested->name, dtype_name(nearest),
                        dtype_holds(nearest, tested->dtype) ? "" : " (lossy)");
}

const char *route_suggestion(const Problem *problem) {
    const RouteRow *row = route_row(problem->op->name, problem->profile);
    if (!row || row->view || problem->route.core == CORE_AICORE)
        return NULL;
    const Operand *tested = tested_input(problem, row);
    if (!tested)
        return NULL;
    if (dtype_in(tested->dtype, row->aicore))
        return "use core auto";
    const char *cast = dtype_suggestion(problem, row, tested);
    const char *chips = chips_with_aicore(problem, 1U << tested->dtype);
    if (!chips)
        return cast;
    return arena_printf(problem->arena, "%s%srun on %s", cast ? cast : "", cast ? ", or " : "", chips);
}
