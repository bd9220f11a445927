#include "platform/host.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

/* What follows `prefix` on the first line of a kernel file that starts with it, or NULL. */
static char *read_field(const char *path, const char *prefix) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char line[1024], *value = NULL;
    while (!value && fgets(line, sizeof line, file))
        if (g_str_has_prefix(line, prefix))
            value = g_strdup(g_strchomp(line + strlen(prefix) + strspn(line + strlen(prefix), " \t:")));
    fclose(file);
    return value;
}

static double read_number(const char *folder, const char *name, const char *prefix, double otherwise) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = read_field(path, prefix);
    return text && g_ascii_isdigit(text[0]) ? strtod(text, NULL) : otherwise;
}

/* The least that `limit` gives for this process's cgroup and those above it. */
static double least_over_cgroups(double (*limit)(const char *folder)) {
    static const char root[] = "/sys/fs/cgroup";
    g_autofree char *group = read_field("/proc/self/cgroup", "0::");
    g_autofree char *folder = g_strconcat(root, group && group[1] ? group : "", NULL);
    double least = limit(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        least = fmin(least, limit(folder));
    }
    return least;
}

static double cgroup_cpus(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "cpu.max", NULL);
    g_autofree char *text = read_field(path, "");
    if (!text || !g_ascii_isdigit(text[0]))
        return INFINITY;
    char *period;
    double quota = strtod(text, &period);
    return ceil(quota / strtod(period, NULL));
}

/* File pages count as in use, but the kernel gives them back on demand. */
static double cgroup_memory(const char *folder) {
    double limit = read_number(folder, "memory.max", "", INFINITY);
    if (isinf(limit))
        return limit;
    return limit - read_number(folder, "memory.current", "", 0) + read_number(folder, "memory.stat", "file ", 0);
}

const char *host_cpu_name(void) {
    g_autofree char *model = read_field("/proc/cpuinfo", "model name");
    if (model)
        return g_intern_string(model);
    /* Arm kernels give a part number instead. */
    struct utsname system;
    uname(&system);
    g_autofree char *part = read_field("/proc/cpuinfo", "CPU part");
    g_autofree char *name = g_strjoin(" ", system.machine, part, NULL);
    return g_intern_string(name);
}

int host_cpu_count(void) {
    return (int)fmax(1, fmin(omp_get_num_procs(), least_over_cgroups(cgroup_cpus)));
}

size_t host_available_memory(void) {
    double bytes =
        fmin(1024 * read_number("/proc", "meminfo", "MemAvailable", 0x1p50), least_over_cgroups(cgroup_memory));
    bytes = fmin(bytes, read_number("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "", INFINITY));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    return (size_t)fmax(bytes, 0);
}

int64_t host_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
