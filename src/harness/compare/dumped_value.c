#include "harness/compare/dumped_value.h"

#include "harness/judge/criteria.h"
#include "io/file.h"

#include <math.h>
#include <string.h>

static bool is_within(double got, double want, double tolerance) {
    return got == want || (isnan(got) && isnan(want)) || (isfinite(want) && fabs(got - want) <= tolerance);
}

static Limits limits_for(DType got, DType want, const Settings *settings) {
    const Criteria criteria = {.tolerance = settings->tolerance, .want = want};
    const Limits limits = yardstick_for(&criteria, got).limits;
    return limits.exact ? (Limits){0} : limits;
}

static TensorFinding compare_plain(Arena *arena, const char *name, const DumpedValue *const values[2],
                                   const Settings *settings) {
    const char *got = values[GOT]->text, *want = values[WANT]->text;
    const Limits limits = limits_for(DTYPE_FLOAT32, DTYPE_FLOAT32, settings);
    const double number = values[WANT]->real;
    if (g_strcmp0(got, want) == 0 ||
        (!isnan(number) && is_within(values[GOT]->real, number, limits.rtol * fabs(number) + limits.atol)))
        return (TensorFinding){.name = name};
    return finding_of_trouble(
        name, STATUS_FAILED,
        arena_printf(arena, "it is %.80s, not %.80s", got ? got : "a tensor", want ? want : "a tensor"));
}

/* Each may be off by as much as the rule allows an element of that size, in a tensor of that root mean square. */
static TensorFinding compare_statistics(Arena *arena, const char *name, const DumpedValue *const values[2],
                                        const Settings *settings) {
    const DumpedValue *got = values[GOT], *want = values[WANT];
    if (!tensor_same_shape(&got->tensor, &want->tensor))
        return finding_of_trouble(name, STATUS_FAILED,
                                  arena_printf(arena, "the shapes differ: %s, not %s",
                                               extents_text(arena, got->tensor.rank, got->tensor.shape),
                                               extents_text(arena, want->tensor.rank, want->tensor.shape)));
    const int64_t count = tensor_count(&want->tensor);
    const double norm = want->statistics[STATISTIC_NORM];
    const double typical = isfinite(norm) && count ? fabs(norm) / sqrt((double)count) : 0;
    const Limits of_elements = limits_for(got->tensor.dtype, want->tensor.dtype, settings);
    const Limits of_sums = limits_for(DTYPE_FLOAT32, DTYPE_FLOAT32, settings);
    int compared = 0;
    for (int i = 0; i < STATISTIC_COUNT; i++) {
        if (!got->has[i] || !want->has[i])
            continue;
        const bool is_sum = i == STATISTIC_MEAN || i == STATISTIC_NORM;
        const double a = got->statistics[i], g = want->statistics[i];
        const double rtol = is_sum ? fmax(of_elements.rtol, of_sums.rtol) : of_elements.rtol;
        const double atol = of_elements.atol * (i == STATISTIC_NORM ? sqrt((double)count) : 1);
        compared++;
        if (!is_within(a, g, rtol * (fabs(g) + (i == STATISTIC_MEAN ? typical : 0)) + atol))
            return finding_of_trouble(name, STATUS_FAILED,
                                      arena_printf(arena, "its %s is %.9g, not %.9g", statistic_names[i], a, g));
    }
    const bool checksums = got->checksum && want->checksum && got->tensor.dtype == want->tensor.dtype;
    if (checksums && strcmp(got->checksum, want->checksum) != 0 &&
        (!compared || of_elements.rtol + of_elements.atol == 0))
        return finding_of_trouble(name, STATUS_FAILED, "its checksums differ");
    if (compared || checksums || count == 0)
        return (TensorFinding){.name = name};
    return finding_of_trouble(name, STATUS_UNSUPPORTED, "the dumps share neither its elements nor any statistic of it");
}

/* NULL if the name, or a link, leads out of the dump's folder. */
static const char *saved_file(Arena *arena, const char *folder, const char *name) {
    g_autofree char *usual = g_build_filename(folder, "dump_tensor_data", name, NULL);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    const bool is_beside = !g_file_test(usual, G_FILE_TEST_EXISTS) && g_file_test(beside, G_FILE_TEST_EXISTS);
    g_autofree char *resolved = path_resolve(is_beside ? beside : usual);
    g_autofree char *inside = g_build_filename(folder, "/", NULL);
    return !strchr(name, '/') && g_str_has_prefix(resolved, inside) ? arena_text(arena, is_beside ? beside : usual)
                                                                    : NULL;
}

TensorFinding compare_dumped_values(Arena *arena, const char *name, const DumpedValue *const values[2],
                                    const char *const folders[2], const CompareOptions *options, bool *by_statistics) {
    if (values[GOT]->text || values[WANT]->text)
        return compare_plain(arena, name, values, options->settings);
    if (!values[GOT]->file || !values[WANT]->file) {
        *by_statistics = true;
        return compare_statistics(arena, name, values, options->settings);
    }
    g_autoptr(Arena) scratch = arena_new();
    Origin origins[2] = {0};
    for (int side = GOT; side <= WANT; side++) {
        origins[side].path = saved_file(scratch, folders[side], values[side]->file);
        if (!origins[side].path)
            return finding_of_trouble(
                name, STATUS_INVALID,
                arena_printf(arena, "its data_name, %.200s, leads outside %s; only files in the dump are read",
                             values[side]->file, folders[side]));
    }
    return finding_of_pair(arena, name, origins, options);
}
