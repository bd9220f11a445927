/* Kernels that touch what they should not, in ways that a NaN there would hide. */
#include <opsrun_kernel.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool commits(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* Reshape of elements of $SIZE bytes. It may copy one too many, at either end. */
static const char *copy(const OpsrunCall *call) {
    const char *given = getenv("SIZE");
    size_t size = given ? strtoul(given, NULL, 10) : sizeof(float), bytes = (size_t)call->outputs[0].count * size;
    size_t before = commits("before") ? size : 0, after = commits("after") ? size : 0;
    memcpy((char *)call->outputs[0].data - before, (const char *)call->inputs[0].data - before, before + bytes + after);
    return NULL;
}

/* For float32, as are the rest. */
static const char *add(const OpsrunCall *call) {
    const float *a = call->inputs[0].data, *b = call->inputs[1].data;
    float *y = call->outputs[0].data;
    int64_t count = call->outputs[0].count;
    for (int64_t i = 0; i < (commits("after") ? (count + 7) / 8 * 8 : count); i++)
        y[i] = a[i] + b[i];
    if (commits("in-place"))
        y[count] *= 2;
    return NULL;
}

/* Of a vector. */
static const char *extreme(const OpsrunCall *call) {
    const float *x = call->inputs[0].data;
    float *best = call->workspace, *y = call->outputs[0].data;
    float (*better)(float, float) = strcmp(call->op, "ReduceMax") == 0 ? fmaxf : fminf;
    if (!commits("workspace"))
        *best = x[0];
    for (int64_t i = 0; i < call->inputs[0].count + commits("overread"); i++)
        *best = better(*best, x[i]);
    *y = *best;
    return NULL;
}

static size_t one_float(const OpsrunCall *call) {
    (void)call;
    return sizeof(float);
}

static const OpsrunSolution solutions[] = {
    {.name = "copy", .op = "Reshape", .execute = copy},
    {.name = "add", .op = "Add", .execute = add},
    {.name = "running", .op = "ReduceMax", .execute = extreme, .workspace_bytes = one_float},
    {.name = "running", .op = "ReduceMin", .execute = extreme, .workspace_bytes = one_float},
};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, sizeof solutions / sizeof *solutions, solutions};
