/* Kernels that work on stored buffers. The environment variable FAULT plants a bug. */
#include <opsrun_kernel.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static float *nz_element(const OpsrunTensor *tensor, const OpsrunStorage *storage, int64_t row, int64_t column) {
    const int64_t rows = storage->shape[1] * storage->shape[2];
    return (float *)tensor->data + (column / storage->c0 * rows + row) * storage->c0 + column % storage->c0;
}

static const char *declines_unless_nz(const OpsrunCall *call) {
    return call->input_storage[0].format == OPSRUN_ND && call->input_storage[1].format == OPSRUN_FRACTAL_NZ &&
                   call->output_storage[0].format == OPSRUN_FRACTAL_NZ
               ? NULL
               : "it needs ND times NZ";
}

/* It sums over the weight's padding too, and leaves its own result's padding alone. */
static const char *product(const OpsrunCall *call) {
    static bool answered;
    const OpsrunTensor *x = &call->inputs[0], *w = &call->inputs[1], *y = &call->outputs[0];
    const OpsrunStorage *weights = &call->input_storage[1], *result = &call->output_storage[0];
    const int64_t rows = y->shape[0] - has_fault("last-row"), depth = x->shape[1];
    if (answered && has_fault("lazy") && *nz_element(y, result, 0, 0) == *nz_element(y, result, 0, 0) &&
        abs((int)*nz_element(y, result, 0, 0)) != 111)
        return NULL;
    answered = true;
    if (has_fault("dirty-padding"))
        for (int64_t i = 0; i < result->count; i++)
            ((float *)y->data)[i] += 1;
    for (int64_t m = 0; m < rows; m++)
        for (int64_t n = 0; n < y->shape[1]; n++) {
            float sum = 0;
            for (int64_t k = 0; k < weights->shape[1] * weights->shape[2]; k++)
                sum += (k < depth ? ((const float *)x->data)[m * depth + k] : 1) * *nz_element(w, weights, k, n);
            *nz_element(y, result, m, n) = sum + (float)(has_fault("one") && m == 17 && n == 35);
        }
    if (has_fault("overrun"))
        ((char *)y->data)[result->bytes] = 0;
    if (has_fault("input"))
        ((float *)w->data)[weights->count - 1] = 1;
    return NULL;
}

/* From NC1HWC0 to NC1HWC0. */
static const char *add_bias(const OpsrunCall *call) {
    static float *remembered;
    const OpsrunStorage *storage = &call->input_storage[0];
    const int64_t channels = call->inputs[0].shape[1], plane = storage->shape[2] * storage->shape[3] * storage->c0;
    const float *x = call->inputs[0].data, *bias = call->inputs[1].data;
    if (has_fault("memory"))
        x = remembered = remembered ? remembered : memcpy(malloc(storage->bytes), x, storage->bytes);
    for (int64_t i = 0; i < storage->count; i++) {
        const int64_t block = has_fault("first-block") ? 0 : i / plane % storage->shape[1];
        const int64_t channel = block * storage->c0 + i % storage->c0;
        ((float *)call->outputs[0].data)[i] = x[i] + (channel < channels ? bias[channel] : 9);
    }
    return NULL;
}

/* Of packed elements in any format. */
static const char *copy(const OpsrunCall *call) {
    memcpy(call->outputs[0].data, call->inputs[0].data, call->output_storage[0].bytes - has_fault("last-byte"));
    return NULL;
}

/* The rows that begin above 0, from ND to FRACTAL_NZ. */
static const char *pick_rows(const OpsrunCall *call) {
    const OpsrunTensor *x = &call->inputs[0];
    int64_t length = 0;
    for (const float *row = x->data; row < (const float *)x->data + x->count; row += x->shape[1]) {
        for (int64_t n = 0; row[0] > 0 && n < x->shape[1]; n++)
            *nz_element(&call->outputs[0], &call->output_storage[0], length, n) = row[n];
        length += row[0] > 0;
    }
    call->lengths[0] = length - has_fault("last-row");
    return NULL;
}

static const OpsrunSolution solutions[] = {
    {.name = "nz", .op = "product", .declines = declines_unless_nz, .execute = product},
    {.name = "5hd", .op = "add_bias", .execute = add_bias},
    {.name = "packed", .op = "same", .execute = copy},
    {.name = "rows", .op = "rows", .execute = pick_rows},
};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, 4, solutions};
