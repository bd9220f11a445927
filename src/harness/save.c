#include "harness/save.h"

static const char *output_file(const Job *job, int index) {
    return arena_printf(job->arena, "%s/%s.npy", job->spec->folder, job->problem.outputs[index].name);
}

static const char *under_out(const Job *job, const char *file) {
    return arena_adopt(job->arena, g_build_filename(job->settings->out, file, NULL));
}

bool save_check(const Job *job, GError **error) {
    const char *folder = under_out(job, job->spec->folder);
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return fail(error, STATUS_INVALID, "%s is a symbolic link, which could lead outside --out; remove it", folder);
    for (int i = 0; i < job->problem.output_count; i++)
        if (!suite_may_write(job->suite, under_out(job, output_file(job, i)), error))
            return false;
    return true;
}

bool save_outputs(Job *job, const Plan *plan, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)atomic_file_free);
    for (int i = 0; i < job->problem.output_count; i++) {
        AtomicFile *file = tensor_file_write(under_out(job, output_file(job, i)), &plan->outputs[i], error);
        if (!file)
            return false;
        g_ptr_array_add(files, file);
    }
    for (int i = 0; i < job->problem.output_count; i++) {
        if (!atomic_file_commit(files->pdata[i], error))
            return false;
        job->result.outputs[i].file = output_file(job, i);
    }
    return true;
}
