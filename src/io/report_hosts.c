/* Whether two reports were measured alike. */
#include "io/report_file.h"

#include <string.h>

bool report_files_alike(const Report *a, const char *a_path, const Report *b, const char *b_path, GError **error) {
    const Report *reports[] = {a, b};
    bool timed = a->clock && b->clock;
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 2; i++) {
        const cJSON *host = json_get(reports[i]->head, "host");
        g_ptr_array_add(hosts, g_strdup_printf("%s with %g threads%s%s", json_get_text(host, "cpu"),
                                               json_get_number(host, "threads"), timed ? ", measured on " : "",
                                               timed ? reports[i]->clock : ""));
    }
    return strcmp(hosts->pdata[0], hosts->pdata[1]) == 0 ||
           fail(error, STATUS_INVALID,
                "%s is from %s, but %s is from %s; their times are not comparable, so measure both alike, or give "
                "--force",
                a_path, (char *)hosts->pdata[0], b_path, (char *)hosts->pdata[1]);
}
