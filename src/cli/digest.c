#include "cli/digest.h"

#include "cli/table.h"

#include <string.h>

enum { MOST_REASONS_SHOWN = 15 }; /* for each status */

typedef struct {
    Status status;
    int count;
    int earlier_groups; /* of its status */
    char *reason, *first_id;
    bool wording_varies;
} Group;

struct Digest {
    GHashTable *by_key;
    GPtrArray *groups;
    int group_counts[STATUS_COUNT];
};

static void free_group(gpointer data) {
    Group *group = data;
    g_free(group->reason);
    g_free(group->first_id);
    g_free(group);
}

Digest *digest_new(void) {
    Digest *digest = g_new0(Digest, 1);
    digest->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    digest->groups = g_ptr_array_new_with_free_func(free_group);
    return digest;
}

void digest_free(Digest *digest) {
    g_hash_table_unref(digest->by_key);
    g_ptr_array_unref(digest->groups);
    g_free(digest);
}

/* What is wrong, without its place and its remedy. */
static char *reason_of(const char *error) {
    for (const char *end = error; (end = strstr(end, ": ")); end++)
        if (end > error && g_ascii_isdigit(end[-1])) {
            error = end + 2;
            break;
        }
    return g_strndup(error, strcspn(error, ";"));
}

/* Reasons that differ only in their numbers or quoted words are one. The digits in a name such as float16 are no
 * number. */
static char *key_of(Status status, const char *reason) {
    GString *key = g_string_new(status_name(status));
    bool in_name = false;
    for (const char *start = reason; *reason; reason++) {
        if (*reason == '\'' && reason > start && reason[-1] == ' ' && strchr(reason + 1, '\''))
            reason = strchr(reason + 1, '\'');
        in_name = g_ascii_isalpha(*reason) || (in_name && (g_ascii_isdigit(*reason) || *reason == '_'));
        if (in_name)
            g_string_append_c(key, *reason);
    }
    return g_string_free(key, FALSE);
}

static const Group *count_reason(Digest *digest, const Result *result, const char *reason) {
    g_autofree char *key = key_of(result->status, reason);
    Group *group = g_hash_table_lookup(digest->by_key, key);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){.status = result->status,
                         .earlier_groups = digest->group_counts[result->status]++,
                         .reason = g_strdup(reason),
                         .first_id = g_strdup(result->id)};
        g_ptr_array_add(digest->groups, group);
        g_hash_table_insert(digest->by_key, g_steal_pointer(&key), group);
    }
    group->count++;
    group->wording_varies |= strcmp(reason, group->reason) != 0;
    return group;
}

bool digest_add(Digest *digest, const Result *result, const char *remark) {
    if (result->error) {
        g_autofree char *reason = reason_of(result->error);
        const Group *group = count_reason(digest, result, reason);
        return group->count == 1 && group->earlier_groups < MOST_REASONS_SHOWN;
    }
    if (remark)
        count_reason(digest, result, remark);
    for (int i = 0; i < result->hazard_count; i++) {
        g_autofree char *reason = g_strconcat("hazard ", result->hazards[i].code, NULL);
        count_reason(digest, result, reason);
    }
    for (const char *const *note = result->notes; note && *note; note++) {
        g_autofree char *reason = reason_of(*note);
        count_reason(digest, result, reason);
    }
    bool excused = false, unjudged = false;
    for (int i = 0; i < result->output_count; i++) {
        const Comparison *comparison = result->outputs[i].comparison;
        excused |= comparison && comparison->excused;
        unjudged |= comparison && comparison->unjudged;
    }
    if (excused)
        count_reason(digest, result, "some elements are excused");
    if (unjudged)
        count_reason(digest, result, "some elements are unjudged");
    if (result->weak)
        count_reason(digest, result, "weak: passing proves little");
    return false;
}

static int gravest_first(gconstpointer first, gconstpointer second) {
    const Group *a = *(const Group *const *)first, *b = *(const Group *const *)second;
    return a->status != b->status ? (int)b->status - (int)a->status : b->count - a->count;
}

void digest_print(Digest *digest) {
    static const char *const headings[] = {"status", ">cases", "first case", "reason", NULL};
    g_autoptr(Table) table = table_new(headings);
    int shown[STATUS_COUNT] = {0};
    g_ptr_array_sort(digest->groups, gravest_first);
    for (guint i = 0; i < digest->groups->len; i++) {
        const Group *group = digest->groups->pdata[i];
        if (++shown[group->status] == MOST_REASONS_SHOWN + 1)
            table_note(table, "and %d rarer reasons", digest->group_counts[group->status] - MOST_REASONS_SHOWN);
        if (shown[group->status] > MOST_REASONS_SHOWN)
            continue;
        table_cell(table, status_tone(group->status), status_name(group->status));
        table_cellf(table, "%d", group->count);
        table_cell(table, TONE_PLAIN, group->first_id);
        table_cellf(table, "%s%s", group->reason, group->wording_varies ? ", and the like" : "");
    }
    if (digest->groups->len)
        table_print(table);
}
