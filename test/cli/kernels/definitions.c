/* Kernels for the functions of definitions.bats. Each relies on what the case promises it. */
#include "opsrun_kernel.h"

#include <string.h>

static const char *scaled(const OpsrunCall *call) {
    const float *x = call->inputs[0].data;
    float *y = call->outputs[0].data, *negated = call->outputs[1].data;
    if (call->attr_count != 3 || strcmp(call->attrs[2].name, "label") != 0 || strcmp(call->attrs[2].text, "010") != 0)
        return "the attributes are not factor, shift and the label 010";
    for (int64_t i = 0; i < call->inputs[0].count; i++) {
        y[i] = x[i] * (float)call->attrs[0].real + (float)call->attrs[1].real;
        negated[i] = -x[i];
    }
    return NULL;
}

static const char *head(const OpsrunCall *call) {
    int64_t count = *(const int64_t *)call->inputs[1].data;
    if (count != call->outputs[0].count)
        return "count has changed";
    memcpy(call->outputs[0].data, call->inputs[0].data, (size_t)count * sizeof(float));
    return NULL;
}

/* Right only where the indices are a permutation. */
static const char *place(const OpsrunCall *call) {
    const float *x = call->inputs[0].data;
    const int64_t *index = call->inputs[1].data;
    for (int64_t i = 0; i < call->inputs[0].count; i++)
        ((float *)call->outputs[0].data)[index[i]] = x[i];
    return NULL;
}

static const char *neg(const OpsrunCall *call) {
    for (int64_t i = 0; i < call->inputs[0].count; i++)
        ((float *)call->outputs[0].data)[i] = -((const float *)call->inputs[0].data)[i];
    return NULL;
}

static const OpsrunSolution solutions[] = {
    {.name = "mine", .op = "scaled", .execute = scaled},
    {.name = "mine", .op = "head", .execute = head},
    {.name = "mine", .op = "place", .execute = place},
    {.name = "mine", .op = "neg", .execute = neg},
};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, sizeof solutions / sizeof *solutions, solutions};
