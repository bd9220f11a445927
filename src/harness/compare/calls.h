/* Compares two msprobe dumps, call by call. */
#pragma once

#include "harness/compare/findings.h"

typedef enum {
    CAUSE_NONE,
    CAUSE_ITSELF,  /* right inputs gave a wrong output */
    CAUSE_INPUTS,  /* they were wrong already */
    CAUSE_MISSING, /* from one dump */
    CAUSE_UNKNOWN, /* an output is wrong, and an input could not be compared */
    CAUSE_COUNT
} Cause;

typedef struct {
    const char *name;
    Status status;
    Cause cause;
    bool by_statistics; /* some tensor's elements were not saved */
    guint first, count; /* its findings */
} CallFinding;

typedef struct {
    GArray *calls;     /* of CallFinding, in the order of the calls */
    GArray *tensors;   /* of TensorFinding */
    int by_statistics; /* how many of those */
} CallFindings;

/* A .json file, or a folder with a dump.json somewhere under it. */
bool path_is_msprobe_dump(const char *path);

/* `findings` needs to be cleared in either case. */
bool compare_calls(Arena *arena, const char *const paths[2], const CompareOptions *options, CallFindings *findings,
                   GError **error);
void call_findings_clear(CallFindings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallFindings, call_findings_clear)
