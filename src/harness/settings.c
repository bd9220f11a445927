#include "harness/settings.h"

#include "core/names.h"
#include "kernels/product/blas.h"
#include "ops/op.h"
#include "platform/host.h"
#include "platform/parallel.h"

#include <string.h>

Settings settings_default(void) {
    int cpus = host_cpu_count();
    return (Settings){
        .plan = {.isa = isa_of_host(), .threads = MIN(cpus, PARALLEL_MAX_THREADS)},
        .max_memory = host_available_memory() / 5 * 4,
        .seconds = 0.5,
        .timeout = 60,
        .gate = {.threshold = 0.05, .drift = 0.2, .failing = 1U << VERDICT_SLOWER | 1U << VERDICT_MISSING},
        .out = "opsrun-out",
    };
}

static bool check_solution_name(const char *name, GError **error) {
    g_autoptr(GPtrArray) names = op_solution_names();
    const char *const *list = (const char *const *)names->pdata;
    return name_index(name, list) >= 0 || name_unknown("solution", name, list, (Place){0}, error);
}

bool settings_rival_is_library(const Settings *settings) {
    return settings->rival && strpbrk(settings->rival, "./");
}

static bool check_library(const char *option, const char *path, GError **error) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, STATUS_INVALID, "%s %s is not a file; name a shared library built with -shared -fPIC", option,
                path);
}

static bool check_program(const char *name, GError **error) {
    g_autofree char *found = g_find_program_in_path(name);
    return found ||
           fail(error, STATUS_INVALID, "--exec finds no program %s; check its path, and that it is executable", name);
}

/* Left to each case, a slip in a path would cost every output of the run before. */
static bool check_user_code(const Settings *settings, GError **error) {
    return (!settings->kernel || check_library("--kernel", settings->kernel, error)) &&
           (!settings_rival_is_library(settings) || check_library("--vs", settings->rival, error)) &&
           (!settings->command || check_program(settings->command[0], error));
}

bool settings_check(const Settings *settings, GError **error) {
    if (settings->command && (settings->rival || settings->cold))
        return fail(error, STATUS_INVALID,
                    "--exec takes its own times, so --vs and --cold cannot apply; compare two reports with diff");
    if (settings->rival && !settings_rival_is_library(settings) && !check_solution_name(settings->rival, error))
        return false;
    if ((settings->kernel != NULL) + (settings->command != NULL) + (settings->got != NULL) > 1)
        return fail(error, STATUS_INVALID, "--kernel, --exec and --got each supply the results; give one");
    if (settings->plan.solution && (settings->command || settings->got))
        return fail(error, STATUS_INVALID, "--solution means nothing with --exec or --got; drop it");
    if (settings->got && !g_file_test(settings->got, G_FILE_TEST_IS_DIR))
        return fail(error, STATUS_INVALID, "--got %s is not a folder; name the one that holds the outputs",
                    settings->got);
    return check_user_code(settings, error) &&
           (!settings->plan.solution || settings->kernel || check_solution_name(settings->plan.solution, error));
}

void settings_describe_host(const Settings *settings, HostResult *host) {
    *host = (HostResult){
        .cpu = host_cpu_name(),
        .limits = settings->limits,
        .isa = isa_names[settings->plan.isa],
        .threads = settings->plan.threads,
        .blas = blas_description() ? blas_description() : "not used",
    };
}
