#include "harness/compare/calls.h"

#include "harness/compare/dumped_value.h"
#include "io/file.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const CompareOptions *options;
    CallFindings *findings;
    const char *folders[2]; /* of the dumps at hand */
} Walk;

/* One name in two lists; an index is -1 where the list lacks it. */
typedef struct {
    int indices[2];
} Match;

/* In GOT's order. What only WANT has comes as early as it can, once what precedes it there has come. */
static GArray *align(GPtrArray *const names[2]) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree int *partners = g_new(int, names[GOT]->len + 1);
    g_autofree bool *taken = g_new0(bool, names[WANT]->len + 1);
    for (int i = (int)names[WANT]->len; i > 0; i--)
        g_hash_table_insert(places, names[WANT]->pdata[i - 1], GINT_TO_POINTER(i));
    for (guint i = 0; i < names[GOT]->len; i++) {
        partners[i] = GPOINTER_TO_INT(g_hash_table_lookup(places, names[GOT]->pdata[i])) - 1;
        g_hash_table_remove(places, names[GOT]->pdata[i]);
        if (partners[i] >= 0)
            taken[partners[i]] = true;
    }
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(Match));
    for (int got = -1; got < (int)names[GOT]->len; got++) {
        if (got >= 0)
            g_array_append_vals(matches, &(Match){{got, partners[got]}}, 1);
        if (got >= 0 && partners[got] < 0)
            continue;
        for (int want = got < 0 ? 0 : partners[got] + 1; want < (int)names[WANT]->len && !taken[want]; want++)
            g_array_append_vals(matches, &(Match){{-1, want}}, 1);
    }
    return matches;
}

/* For arrays of records that begin with their name. */
static GArray *align_records(GArray *got, GArray *want) {
    GArray *const records[] = {got, want};
    GPtrArray *const names[] = {g_ptr_array_new(), g_ptr_array_new()};
    for (int side = GOT; side <= WANT; side++)
        for (size_t i = 0, size = g_array_get_element_size(records[side]); i < records[side]->len; i++)
            g_ptr_array_add(names[side], *(char **)(void *)(records[side]->data + i * size));
    GArray *matches = align(names);
    g_ptr_array_unref(names[GOT]);
    g_ptr_array_unref(names[WANT]);
    return matches;
}

static void add_lone_finding(const Walk *walk, TensorFinding finding, Cause cause) {
    const CallFinding call = {finding.name, finding.status, cause, .first = walk->findings->tensors->len, .count = 1};
    g_array_append_val(walk->findings->tensors, finding);
    g_array_append_val(walk->findings->calls, call);
}

/* The worst that befell some of a call's values. */
typedef struct {
    bool wrong, unknown;
} Fate;

static Cause cause_of(Fate inputs, Fate outputs) {
    if (inputs.wrong)
        return CAUSE_INPUTS;
    return !outputs.wrong ? CAUSE_NONE : inputs.unknown ? CAUSE_UNKNOWN : CAUSE_ITSELF;
}

/* Arguments that are no tensors differ harmlessly between devices, so they count only where an output is wrong. */
static void compare_call(const Walk *walk, const char *name, const DumpedCall *const calls[2]) {
    GArray *tensors = walk->findings->tensors;
    g_autoptr(GArray) matches = align_records(calls[GOT]->values, calls[WANT]->values);
    g_autoptr(GArray) settings = g_array_new(FALSE, FALSE, sizeof(TensorFinding));
    CallFinding call = {name, .first = tensors->len};
    Fate inputs = {0}, outputs = {0};
    for (guint i = 0; i < matches->len; i++) {
        const int *indices = g_array_index(matches, Match, i).indices;
        const DumpedValue *values[2];
        for (int side = GOT; side <= WANT; side++)
            values[side] = indices[side] < 0 ? NULL : &g_array_index(calls[side]->values, DumpedValue, indices[side]);
        const DumpedValue *either = values[GOT] ? values[GOT] : values[WANT],
                          *other = values[WANT] ? values[WANT] : either;
        g_assert(either);
        const char *whole = walk->options->meter->label = arena_printf(walk->arena, "%s.%s", name, either->name);
        bool by_statistics = false;
        const TensorFinding finding =
            values[GOT] && values[WANT]
                ? compare_dumped_values(walk->arena, whole, values, walk->folders, walk->options, &by_statistics)
                : finding_of_absence(whole, values[GOT] ? WANT : GOT);
        if (either->is_input && either->text && other->text) {
            g_array_append_vals(settings, &finding, finding.status != STATUS_OK);
            continue;
        }
        g_array_append_val(tensors, finding);
        Fate *fate = either->is_input ? &inputs : &outputs;
        fate->wrong |= finding.status == STATUS_FAILED;
        fate->unknown |= finding.status != STATUS_OK;
        call.status = MAX(call.status, finding.status);
        call.by_statistics |= by_statistics;
        walk->findings->by_statistics += by_statistics;
    }
    if (outputs.wrong && settings->len) {
        g_array_insert_vals(tensors, call.first, settings->data, settings->len);
        inputs.wrong = true;
    }
    call.cause = cause_of(inputs, outputs);
    call.count = tensors->len - call.first;
    call.status = call.count ? call.status : STATUS_SKIPPED;
    g_array_append_val(walk->findings->calls, call);
}

static bool compare_dumps(Walk *walk, const char *prefix, const char *const paths[2], GError **error) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GArray) got = msprobe_read(scratch, paths[GOT], error);
    g_autoptr(GArray) want = got ? msprobe_read(scratch, paths[WANT], error) : NULL;
    if (!want)
        return false;
    for (int side = GOT; side <= WANT; side++) {
        g_autofree char *folder = g_path_get_dirname(paths[side]);
        walk->folders[side] = arena_adopt(walk->arena, path_resolve(folder));
    }
    g_autoptr(GArray) matches = align_records(got, want);
    for (guint i = 0; i < matches->len; i++) {
        const int *indices = g_array_index(matches, Match, i).indices;
        const DumpedCall *const calls[] = {indices[GOT] < 0 ? NULL : &g_array_index(got, DumpedCall, indices[GOT]),
                                           indices[WANT] < 0 ? NULL : &g_array_index(want, DumpedCall, indices[WANT])};
        const DumpedCall *either = calls[GOT] ? calls[GOT] : calls[WANT];
        g_assert(either);
        const char *name = arena_printf(walk->arena, "%s%s", prefix, either->name);
        if (calls[GOT] && calls[WANT])
            compare_call(walk, name, calls);
        else
            add_lone_finding(walk, finding_of_absence(name, calls[GOT] ? WANT : GOT), CAUSE_MISSING);
    }
    return true;
}

typedef struct {
    const char *name; /* "step0/rank0/" */
    const char *path;
} DumpFile;

static bool is_dump_json(const char *name) {
    return strcmp(name, "dump.json") == 0;
}

static int by_number(const void *one, const void *other) {
    return strverscmp(((const DumpFile *)one)->name, ((const DumpFile *)other)->name);
}

static GArray *find_dumps(Arena *arena, const char *path) {
    GArray *dumps = g_array_new(FALSE, FALSE, sizeof(DumpFile));
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_array_append_vals(dumps, &(DumpFile){"", path}, path_has_suffix(path, ".json"));
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autofree char *sample = g_build_filename(path, "x", NULL);
    path_expand(path, is_dump_json, paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *found = arena_adopt(arena, paths->pdata[i]);
        if (!g_str_has_suffix(found, "/dump.json") || strcmp(found, path) == 0)
            continue;
        char *name = arena_text(arena, found + strlen(sample) - 1);
        name[strlen(name) - strlen("dump.json")] = '\0';
        g_array_append_vals(dumps, &(DumpFile){name, found}, 1);
    }
    g_array_sort(dumps, by_number);
    return dumps;
}

bool path_is_msprobe_dump(const char *path) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) dumps = find_dumps(arena, path);
    return dumps->len > 0;
}

bool compare_calls(Arena *arena, const char *const paths[2], const CompareOptions *options, CallFindings *findings,
                   GError **error) {
    *findings = (CallFindings){.calls = g_array_new(FALSE, FALSE, sizeof(CallFinding)),
                               .tensors = g_array_new(FALSE, FALSE, sizeof(TensorFinding))};
    Walk walk = {arena, options, .findings = findings};
    g_autoptr(GArray) got = find_dumps(arena, paths[GOT]);
    g_autoptr(GArray) want = find_dumps(arena, paths[WANT]);
    const DumpFile *const dumps[] = {(DumpFile *)(void *)got->data, (DumpFile *)(void *)want->data};
    if (got->len == 1 && want->len == 1)
        return compare_dumps(&walk, "", (const char *const[]){dumps[GOT]->path, dumps[WANT]->path}, error);
    g_autoptr(GArray) matches = align_records(got, want);
    for (guint i = 0; i < matches->len; i++) {
        const int *at = g_array_index(matches, Match, i).indices, side = at[GOT] < 0 ? WANT : GOT;
        const char *prefix = dumps[side][at[side]].name, *name = arena_printf(arena, "%sdump.json", prefix);
        g_autoptr(GError) trouble = NULL;
        if (at[!side] < 0)
            add_lone_finding(&walk, finding_of_absence(name, !side), CAUSE_MISSING);
        else if (!compare_dumps(&walk, prefix,
                                (const char *const[]){dumps[GOT][at[GOT]].path, dumps[WANT][at[WANT]].path}, &trouble))
            add_lone_finding(&walk,
                             finding_of_trouble(name, error_status(trouble), arena_text(arena, trouble->message)),
                             CAUSE_NONE);
    }
    return true;
}

void call_findings_clear(CallFindings *findings) {
    g_clear_pointer(&findings->calls, g_array_unref);
    g_clear_pointer(&findings->tensors, g_array_unref);
}
