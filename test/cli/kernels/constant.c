/* Takes every case of the operators in OPERATORS, a list of SOLUTION("name"). It sets each byte of the outputs to
 * $BYTE, or a bool to whether that is not 0. With no $BYTE it writes nothing. */
#include <opsrun_kernel.h>

#include <stdlib.h>
#include <string.h>

static const size_t sizes[] = {
    [OPSRUN_BOOL] = 1,     [OPSRUN_INT8] = 1,    [OPSRUN_UINT8] = 1,   [OPSRUN_INT16] = 2,     [OPSRUN_UINT16] = 2,
    [OPSRUN_INT32] = 4,    [OPSRUN_UINT32] = 4,  [OPSRUN_INT64] = 8,   [OPSRUN_UINT64] = 8,    [OPSRUN_FLOAT16] = 2,
    [OPSRUN_BFLOAT16] = 2, [OPSRUN_FLOAT32] = 4, [OPSRUN_FLOAT64] = 8, [OPSRUN_COMPLEX64] = 8, [OPSRUN_COMPLEX128] = 16,
};

static const char *execute(const OpsrunCall *call) {
    const char *text = getenv("BYTE");
    for (int i = 0; text && i < call->output_count; i++) {
        const OpsrunTensor *output = &call->outputs[i];
        int byte = (int)strtol(text, NULL, 0);
        memset(output->data, output->dtype == OPSRUN_BOOL ? byte != 0 : byte,
               (size_t)output->count * sizes[output->dtype]);
    }
    return NULL;
}

#define SOLUTION(operator) {.name = "constant", .op = (operator), .execute = execute},
#ifndef OPERATORS
#define OPERATORS SOLUTION("Add")
#endif

static const OpsrunSolution solutions[] = {OPERATORS};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, sizeof solutions / sizeof *solutions, solutions};
