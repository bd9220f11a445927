/* Row sums and maxima of a float32 or int32 matrix, and two more operators, with the fault that $FAULT names. */
#include <opsrun_kernel.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1 << 19 };

#ifndef FAULT_VARIABLE
#define FAULT_VARIABLE "FAULT"
#endif

static bool commits(const char *fault) {
    const char *chosen = getenv(FAULT_VARIABLE);
    return chosen && strcmp(chosen, fault) == 0;
}

static double load(const OpsrunTensor *tensor, int64_t index) {
    if (tensor->dtype == OPSRUN_INT32)
        return ((const int32_t *)tensor->data)[index];
    return ((const float *)tensor->data)[index];
}

static void store(const OpsrunTensor *tensor, int64_t index, double value) {
    if (tensor->dtype == OPSRUN_INT32)
        ((int32_t *)tensor->data)[index] = (int32_t)value;
    else
        ((float *)tensor->data)[index] = (float)value;
}

static double fold_row(const OpsrunCall *call, int64_t row) {
    const OpsrunTensor *x = &call->inputs[0];
    bool maximum = strcmp(call->op, "ReduceMax") == 0;
    double total = commits("accumulate") ? load(&call->outputs[0], row) : maximum ? -INFINITY : 0;
    for (int64_t i = row * x->shape[1]; i < (row + 1) * x->shape[1]; i++)
        total = !maximum ? total + load(x, i) : total > load(x, i) ? total : load(x, i);
    return total;
}

static const char *execute(const OpsrunCall *call) {
    static long calls;
    static const void *address;
    static double kept[MOST_ROWS], left;
    const OpsrunTensor *x = &call->inputs[0], *y = &call->outputs[0];
    calls++;
    if (calls > 1 && commits("once"))
        return NULL;
    if (calls > 1 && commits("already") && load(y, 0) == left)
        return NULL;
    bool replays = (address && address == x->data && commits("address")) || (calls > 20 && commits("count"));
    address = x->data;
    for (int64_t row = 0; row < y->count; row++) {
        double total = fold_row(call, row);
        if (calls > 1 && total != kept[row] && commits("crash"))
            abort();
        kept[row] = replays ? kept[row] : total;
        if (row != 5 || !commits("skip"))
            store(y, row, commits("race") ? kept[row] * (1 + (double)(calls % 2) * 0x1p-22) : kept[row]);
    }
    if ((calls == 1 && commits("first")) || (calls == 2 && commits("second")))
        store(y, 0, kept[0] + 1);
    left = load(y, 0);
    if (commits("input") || (calls == 5 && commits("timed-input")))
        store(x, 0, 9);
    return NULL;
}

/* The weights must be absent. A negative value is a crash, as it could be on a chip. */
static const char *count_values(const OpsrunCall *call) {
    const OpsrunTensor *array = &call->inputs[0], *bins = &call->outputs[0];
    memset(bins->data, 0, (size_t)bins->count * sizeof(int32_t));
    for (int64_t i = 0; i < array->count; i++) {
        int64_t bin = (int64_t)load(array, i);
        if (bin < 0)
            abort();
        store(bins, bin, load(bins, bin) + 1);
    }
    return NULL;
}

/* For float32. The fault is to write true as 255. */
static const char *not_equal(const OpsrunCall *call) {
    for (int64_t i = 0; i < call->outputs[0].count; i++)
        ((uint8_t *)call->outputs[0].data)[i] = load(&call->inputs[0], i) == load(&call->inputs[1], i) ? 0
                                                : i == 5 && commits("mask")                            ? 255
                                                                                                       : 1;
    return NULL;
}

static const OpsrunSolution solutions[] = {
    {.name = "rows", .op = "ReduceSum", .execute = execute},
    {.name = "rows", .op = "ReduceMax", .execute = execute},
    {.name = "count", .op = "Bincount", .execute = count_values},
    {.name = "differ", .op = "NotEqual", .execute = not_equal},
};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, sizeof solutions / sizeof *solutions, solutions};
