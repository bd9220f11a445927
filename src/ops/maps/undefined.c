/* Elements that have no right answer: an integer division by 0, and a float that its integer dtype cannot hold. opsrun
 * writes an answer of its own, accepts the chip's beside it, and names the hazard. */
#include "kernels/convert.h"
#include "ops/maps/maps.h"

#include <math.h>

static bool divides_integers(const Problem *problem) {
    return maps_details(problem)->divides && dtype_in(problem->compute, DTYPES_INTEGER);
}

static bool truncates_floats(const Problem *problem) {
    return maps_details(problem)->factor && dtype_in(problem->compute, DTYPES_FLOAT) &&
           dtype_in(problem->outputs[0].dtype, DTYPES_INTEGER);
}

/* The whole number that the output would have to hold for this element of x. */
static long double whole_result(const Problem *problem, long double x) {
    long double factor = creall(dtype_round(problem->compute, maps_details(problem)->factor(problem)));
    return truncl(creall(dtype_round(problem->compute, factor * creall(dtype_round(problem->compute, x)))));
}

static bool fits(long double whole, DType dtype) {
    return whole >= dtype_traits(dtype)->lowest && whole <= dtype_traits(dtype)->highest;
}

typedef struct {
    double lowest, highest;
    bool has_zero, has_nan;
} Survey;

static Survey survey_of(const Tensor *tensor, const Plan *plan) {
    enum { BLOCK = 1024 };
    const Conversion *widen = conversion_new(plan->arena, tensor->dtype, DTYPE_FLOAT64, plan->isa);
    bool dense = tensor_is_row_major(tensor);
    double values[BLOCK], lowest = 0, highest = 0;
    int zeros = 0, nans = 0;
    for (int64_t first = 0, total = tensor_count(tensor); first < total; first += BLOCK) {
        int64_t count = MIN(BLOCK, total - first);
        if (dense)
            convert(widen, values, (const char *)tensor->data + first * dtype_size(tensor->dtype), count);
        for (int64_t i = 0; !dense && i < count; i++)
            values[i] = (double)creall(tensor_get(tensor, first + i));
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : zeros, nans)
        for (int64_t i = 0; i < count; i++) {
            lowest = values[i] < lowest ? values[i] : lowest;
            highest = values[i] > highest ? values[i] : highest;
            zeros |= values[i] == 0;
            nans |= isnan(values[i]);
        }
    }
    return (Survey){lowest, highest, zeros != 0, nans != 0};
}

static bool leaves_range(const Problem *problem, const Plan *executed) {
    const DTypeTraits *x = dtype_traits(problem->inputs[0].dtype);
    Survey survey = executed ? survey_of(&executed->inputs[0], executed)
                             : (Survey){(double)x->lowest, (double)x->highest, .has_nan = x->min_exponent != 0};
    DType y = problem->outputs[0].dtype;
    return survey.has_nan || !fits(whole_result(problem, survey.lowest), y) ||
           !fits(whole_result(problem, survey.highest), y);
}

void maps_hazards(const Problem *problem, const Plan *executed, Hazards *hazards) {
    if (executed && tensor_count(&executed->outputs[0]) == 0)
        return;
    if (divides_integers(problem) && (!executed || survey_of(&executed->inputs[1], executed).has_zero))
        hazard_add(
            hazards, "zero-divisor",
            "%s a 0, for which no integer answer is right; all bits set, which the chip's Mod writes, passes too",
            executed ? "x2 holds" : "x2 may hold");
    if (truncates_floats(problem) && leaves_range(problem, executed))
        hazard_add(hazards, "out-of-range",
                   "a result %s fit %s; opsrun saturates it, and one that wraps, as the chip's may, passes too",
                   executed ? "does not" : "may not", dtype_name(problem->outputs[0].dtype));
}

bool maps_is_chips_answer(const Plan *reference, int64_t index, Scalar got) {
    const Problem *problem = reference->problem;
    DType y = problem->outputs[0].dtype;
    if (divides_integers(problem))
        return map_reference_input(reference, 1, index) == 0 &&
               got == dtype_round(y, dtype_in(y, DTYPES_INTEGER) ? wrap_integer(y, -1) : -1);
    if (!truncates_floats(problem))
        return false;
    long double whole = whole_result(problem, creall(map_reference_input(reference, 0, index)));
    if (fits(whole, y) || isnan(whole))
        return false;
    /* A narrow integer is reached through an int32, which saturates. */
    bool through_int32 = dtype_size(y) < 4 && got == wrap_integer(y, (Whole)creall(dtype_round(DTYPE_INT32, whole)));
    return through_int32 || (fabsl(whole) < 0x1p64L && got == wrap_integer(y, (Whole)whole));
}
