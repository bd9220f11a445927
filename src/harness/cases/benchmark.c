#include "harness/cases/benchmark.h"

#include "io/file.h"

bool benchmark_is_proto(const char *path) {
    g_autofree char *name = g_path_get_basename(path), *cases = path_beside(path, "cases.yaml");
    return g_str_equal(name, "proto.yaml") && g_file_test(cases, G_FILE_TEST_EXISTS);
}

bool benchmark_use_golden(Arena *arena, GPtrArray *cases, const char *name, GError **error) {
    bool any = false;
    for (guint i = 0; i < cases->len; i++) {
        Case *spec = cases->pdata[i];
        any |= spec->benchmark || spec->status != STATUS_OK;
        if (spec->benchmark)
            spec->fields[CASE_OP] = node_new_scalar(arena, spec->fields[CASE_OP]->place,
                                                    arena_printf(arena, "%s:%s", name, spec->benchmark->task));
    }
    return any || fail(error, STATUS_INVALID,
                       "--golden is for CANN Bench's cases.yaml; in another case, write op: FILE:FUNCTION");
}
