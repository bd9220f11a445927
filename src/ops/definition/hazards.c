/* Elements that have no right answer: an integer division by 0, and a float that its integer dtype cannot hold. opsrun
 * writes an answer of its own, the judge accepts the chip's beside it, and these name the hazard. */
#include "kernels/convert.h"
#include "ops/definition/built_in.h"

#include <math.h>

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

static bool computes_nothing(const Plan *executed) {
    return executed && tensor_count(&executed->outputs[0]) == 0;
}

static bool divides_as_floats(const Problem *problem) {
    return dtype_in(problem->outputs[0].node->dtype, DTYPES_INEXACT);
}

void zero_divisor_hazard(const Problem *problem, const Plan *executed, Hazards *hazards) {
    const Operand *divisor = &problem->inputs[1];
    if (!dtype_in(divisor->dtype, DTYPES_INTEGER) || divides_as_floats(problem) || computes_nothing(executed) ||
        (executed && !survey_of(&executed->inputs[1], executed).has_zero))
        return;
    hazard_add(hazards, "zero-divisor",
               "%s %s a 0, for which no integer answer is right; all bits set, which the chip's Mod writes, passes too",
               divisor->name, executed ? "holds" : "may hold");
}

/* Whether the output can hold what this element of the input gives, worked out in `compute`. */
static bool result_fits(const Problem *problem, DType compute, long double x) {
    int attr = ((const BuiltIn *)problem->op->details)->factor;
    long double factor = attr < 0 ? 1 : creall(dtype_round(compute, ((const AttrField *)problem->attrs)[attr].real));
    long double result = creall(dtype_round(compute, factor * creall(dtype_round(compute, x))));
    return fits(truncl(result), problem->outputs[0].dtype);
}

void out_of_range_hazard(const Problem *problem, const Plan *executed, Hazards *hazards) {
    DType x = problem->inputs[0].dtype, y = problem->outputs[0].dtype;
    const DTypeTraits *traits = dtype_traits(x);
    bool multiplies_integers = ((const BuiltIn *)problem->op->details)->factor >= 0 && dtype_in(x, DTYPES_INTEGER);
    DType compute = multiplies_integers ? DTYPE_FLOAT32 : traits->arithmetic;
    if (!dtype_in(compute, DTYPES_FLOAT) || !dtype_in(y, DTYPES_INTEGER) || computes_nothing(executed))
        return;
    Survey survey = executed
                        ? survey_of(&executed->inputs[0], executed)
                        : (Survey){(double)traits->lowest, (double)traits->highest, .has_nan = !multiplies_integers};
    if (survey.has_nan || !result_fits(problem, compute, survey.lowest) ||
        !result_fits(problem, compute, survey.highest))
        hazard_add(hazards, "out-of-range",
                   "a result %s fit %s; opsrun saturates it, and one that wraps, as the chip's may, passes too",
                   executed ? "does not" : "may not", dtype_name(y));
}
