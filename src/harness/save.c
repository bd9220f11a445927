#include "harness/save.h"

#include "harness/chores.h"
#include "harness/stale.h"
#include "io/file.h"
#include "io/own_file.h"

#include <string.h>

typedef enum { AS_NPY = 1, AS_BIN = 2 } Formats;

/* Tensors that go to one folder. */
typedef struct {
    const char *folder;
    bool inputs;
    const Tensor *outputs; /* unless `inputs` */
    Formats formats;
} Group;

static const char *const endings[] = {[AS_NPY] = "npy", [AS_BIN] = "bin"};

static int group_size(const Job *job, const Group *group) {
    return group->inputs ? job->problem.input_count : job->problem.output_count;
}

static const char *file_of(const Job *job, const Group *group, int index, Formats format) {
    const Operand *operands = group->inputs ? job->problem.inputs : job->problem.outputs;
    return arena_printf(job->arena, "%s/%s.%s", group->folder, operands[index].name, endings[format]);
}

static const char *under(const Job *job, const char *root, const char *file) {
    return arena_adopt(job->arena, g_build_filename(root, file, NULL));
}

static bool check_apart_from_got(const Job *job, const Group *group, GError **error) {
    return !got_reads_folder(job, group->folder) ||
           fail(error, STATUS_INVALID, "the tensors would go to %s, which --got reads; use another --out",
                under(job, job->settings->out, group->folder));
}

static bool check_group(const Job *job, const Group *group, GError **error) {
    for (const char *end = group->folder; *end;) {
        end += 1 + strcspn(end + 1, "/");
        const char *folder =
            under(job, job->settings->out, arena_printf(job->arena, "%.*s", (int)(end - group->folder), group->folder));
        if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
            return fail(error, STATUS_INVALID, "%s is a symbolic link, which could lead outside --out; remove it",
                        folder);
    }
    for (int i = 0; i < group_size(job, group); i++)
        for (Formats format = AS_NPY; format <= AS_BIN; format++)
            if ((group->formats & format) &&
                !suite_may_write(job->suite, under(job, job->settings->out, file_of(job, group, i, format)), error))
                return false;
    return check_apart_from_got(job, group, error);
}

static bool tensor_at(Job *job, const Group *group, int index, Tensor *tensor, GError **error) {
    if (group->inputs)
        return job_dense_input(job, index, tensor, error);
    *tensor = group->outputs[index];
    return true;
}

static bool list_chores(Job *job, Area area, const Group *group, GArray *chores, GError **error) {
    const char *root = area == AREA_NONE ? "" : job->settings->out;
    for (int i = 0; i < group_size(job, group); i++) {
        Chore chore = {.result = &(group->inputs ? job->result.inputs : job->result.outputs)[i]};
        if (!tensor_at(job, group, i, &chore.tensor, error))
            return false;
        if (area == AREA_RESULTS && (group->formats & AS_BIN))
            g_array_append_val(chores, chore);
        for (Formats format = AS_NPY; format <= AS_BIN; format++) {
            if (!(group->formats & format))
                continue;
            chore.name = file_of(job, group, i, format);
            chore.path = under(job, root, chore.name);
            g_array_append_val(chores, chore);
        }
    }
    return true;
}

/* The area's old tensors go before the first new one takes its name, so that not even a kill leaves a mix. */
static bool write_groups(Job *job, Area area, const Group *groups, int count, GError **error) {
    g_autoptr(GArray) chores = chores_new();
    for (const Group *group = groups; group < groups + count; group++)
        if (!list_chores(job, area, group, chores, error))
            return false;
    chores_do(chores, job->settings->plan.threads);
    for (guint i = 0; i < chores->len; i++) {
        Chore *chore = &g_array_index(chores, Chore, i);
        if (chore->error) {
            g_propagate_error(error, g_steal_pointer(&chore->error));
            return false;
        }
        if (chore->file)
            own_file_mark(atomic_file_temporary_path(chore->file), chore->name);
    }
    stale_remove(job, area);
    for (guint i = 0; i < chores->len; i++) {
        AtomicFile *file = g_array_index(chores, Chore, i).file;
        if (file && !atomic_file_commit(file, error))
            return false;
    }
    for (guint i = 0; i < chores->len; i++) {
        const Chore *chore = &g_array_index(chores, Chore, i);
        if (chore->sha256)
            chore->result->sha256 = arena_text(job->arena, chore->sha256);
    }
    return true;
}

static int result_groups(const Job *job, const Tensor *outputs, Group groups[2]) {
    Formats formats = job->settings->bundle ? AS_NPY | AS_BIN : AS_NPY;
    groups[0] = (Group){job->spec->folder, false, outputs, formats};
    groups[1] = (Group){arena_printf(job->arena, "%s/inputs", job->spec->folder), true, NULL, formats};
    return job->settings->bundle ? 2 : 1;
}

static bool check_groups(const Job *job, const Group *groups, int count, GError **error) {
    for (int i = 0; i < count; i++)
        if (!check_group(job, &groups[i], error))
            return false;
    return true;
}

bool save_check(Job *job, GError **error) {
    Group groups[2];
    return check_groups(job, groups, result_groups(job, NULL, groups), error);
}

static void note_files(Job *job, const Group *group) {
    TensorResult *results = group->inputs ? job->result.inputs : job->result.outputs;
    for (int i = 0; i < group_size(job, group); i++)
        results[i].file = file_of(job, group, i, AS_NPY);
}

bool save_results(Job *job, const Tensor *outputs, GError **error) {
    Group groups[2];
    int count = result_groups(job, outputs, groups);
    if (!write_groups(job, AREA_RESULTS, groups, count, error))
        return false;
    for (int i = 0; i < count; i++)
        note_files(job, &groups[i]);
    return true;
}

bool save_failure(Job *job, const Tensor *got, const Tensor *want, GError **error) {
    const char *folder = arena_printf(job->arena, "%s/failed", job->spec->folder);
    const Group groups[] = {{under(job, folder, "inputs"), true, NULL, AS_NPY},
                            {under(job, folder, "want"), false, want, AS_NPY},
                            {under(job, folder, "got"), false, got, AS_NPY}};
    /* If --got names this very got/, the result is there already. */
    int count = got && !got_reads_folder(job, groups[2].folder) ? 3 : 2;
    if (!check_groups(job, groups, count, error) || !write_groups(job, AREA_FAILURE, groups, count, error))
        return false;
    note_files(job, &groups[0]);
    if (count == 3)
        note_files(job, &groups[2]);
    job->result.saved = under(job, job->settings->out, folder);
    return true;
}

bool save_inputs_to(Job *job, const char *folder, GError **error) {
    return write_groups(job, AREA_NONE, &(Group){folder, true, NULL, AS_NPY | AS_BIN}, 1, error);
}

bool save_outputs_to(Job *job, const Tensor *outputs, const char *folder, GError **error) {
    return write_groups(job, AREA_NONE, &(Group){folder, false, outputs, AS_BIN}, 1, error);
}
