/* A kernel for --kernel: d = alpha * a + gamma * c in float32, one 32-byte block at a time.
 *
 *     cc -O2 -shared -fPIC -Iinclude examples/add_kernel.c -o add.so
 *     opsrun check examples/add.yaml --kernel add.so
 *
 * -DFORGET_TAIL plants the bug that docs/own-kernel.md catches. */
#include <opsrun_kernel.h>

#include <stdbool.h>
#include <string.h>

enum { BLOCK = 32 / sizeof(float) };

static OpsrunAttr attr(const OpsrunCall *call, const char *name) {
    for (int i = 0; i < call->attr_count; i++)
        if (strcmp(call->attrs[i].name, name) == 0)
            return call->attrs[i];
    return (OpsrunAttr){0};
}

static bool attr_is(const OpsrunCall *call, const char *name, const char *text) {
    const char *actual = attr(call, name).text;
    return actual && strcmp(actual, text) == 0;
}

static const char *declines(const OpsrunCall *call) {
    const OpsrunTensor *a = &call->inputs[0], *c = &call->inputs[1], *d = &call->outputs[0];
    if (c->dtype != OPSRUN_FLOAT32 || d->dtype != OPSRUN_FLOAT32 || attr_is(call, "compute", "float64"))
        return "it works only in float32";
    if (!attr_is(call, "opA", "identity") || !attr_is(call, "opC", "identity") || !attr_is(call, "opAC", "add"))
        return "it only adds";
    if (attr(call, "modeA").text || attr(call, "modeC").text || attr(call, "modeD").text)
        return "it takes no mode labels";
    if (a->count != d->count || c->count != d->count)
        return "it does not broadcast";
    if (attr(call, "alpha").real == 0 || attr(call, "gamma").real == 0)
        return "it reads both operands, which a scalar of 0 forbids";
    return NULL;
}

static void add_block(float *d, float alpha, const float *a, float gamma, const float *c, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        d[i] = alpha * a[i] + gamma * c[i];
}

static const char *execute(const OpsrunCall *call) {
    const float *a = call->inputs[0].data, *c = call->inputs[1].data;
    float *d = call->outputs[0].data;
    float alpha = (float)attr(call, "alpha").real, gamma = (float)attr(call, "gamma").real;
    int64_t count = call->outputs[0].count, done = 0;

    for (; done + BLOCK <= count; done += BLOCK)
        add_block(d + done, alpha, a + done, gamma, c + done, BLOCK);
#ifndef FORGET_TAIL
    add_block(d + done, alpha, a + done, gamma, c + done, count - done);
#endif
    return NULL;
}

static const OpsrunSolution solutions[] = {{
    .name = "blocked-add",
    .op = "ElementwiseBinary",
    .dtypes = 1U << OPSRUN_FLOAT32,
    .declines = declines,
    .execute = execute,
}};

const OpsrunLibrary opsrun_library = {OPSRUN_KERNEL_VERSION, 1, solutions};
