#include "harness/compare/by_name.h"

/* What the two sides have under one name. */
typedef struct {
    const char *name;
    const Member *members[2];
    const char *clash; /* or NULL */
} Couple;

bool collection_is_one_tensor(const Collection *collection) {
    return !collection->is_folder && collection->members->len == 1 &&
           !*g_array_index(collection->members, Member, 0).name;
}

/* A container joins nested keys with dots where a folder has subfolders. */
static const char *key_of(Arena *arena, const char *name, bool mixed) {
    return mixed ? g_strdelimit(arena_text(arena, name), "/:", '.') : name;
}

/* A container's only tensor goes by the file's name, if the other side has that and not its own. */
static GPtrArray *couple_up(Arena *arena, Collection *const collections[2]) {
    const bool mixed = collections[GOT]->is_folder != collections[WANT]->is_folder;
    g_autoptr(GHashTable) couples = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *list = g_ptr_array_new();
    for (int pass = 0; pass < 4; pass++) {
        const int side = pass % 2;
        const bool aliased = pass >= 2;
        for (guint i = 0; i < collections[side]->members->len; i++) {
            const Member *member = &g_array_index(collections[side]->members, Member, i);
            if ((member->alias != NULL) != aliased)
                continue;
            const char *key = key_of(arena, member->name, mixed);
            Couple *couple = g_hash_table_lookup(couples, key);
            Couple *by_alias = aliased ? g_hash_table_lookup(couples, key_of(arena, member->alias, mixed)) : NULL;
            if (!couple && by_alias && !by_alias->members[side])
                couple = by_alias;
            if (!couple) {
                couple = arena_copy(arena, &(Couple){.name = key}, sizeof *couple);
                g_hash_table_insert(couples, (gpointer)key, couple);
                g_ptr_array_add(list, couple);
            }
            if (couple->members[side])
                couple->clash = arena_printf(arena, "%s and %s both give this name; remove or rename one",
                                             couple->members[side]->origin.path, member->origin.path);
            couple->members[side] = member;
        }
    }
    return list;
}

/* A dump that was copied into a bundle lies beside the golden .npy, which must not be judged in its place. */
static TensorFinding judge_twins(Arena *arena, const Couple *couple, CompareOptions options) {
    const Member *got = couple->members[GOT], *want = couple->members[WANT];
    Origin origins[] = {got->origin, want->origin};
    const TensorFinding first = got->twin || !want->twin || !tensor_file_is_raw(got->origin.path)
                                    ? finding_of_pair(arena, couple->name, origins, &options)
                                    : (TensorFinding){0};
    if (first.status == STATUS_INVALID || !(got->twin || want->twin))
        return first;
    CompareOptions of_twins = options;
    g_autoptr(Arena) scratch = arena_new();
    Sides sides;
    const bool described = sides_describe(scratch, (Origin[]){got->twin ? got->origin : want->origin, want->origin},
                                          &options, &sides, NULL);
    Layout layout = {0};
    of_twins.claim.dtype = described ? sides.held[WANT].tensor.dtype : DTYPE_NONE;
    if (want->twin && described && !twins_agree(&want->origin, want->twin, &of_twins, &layout))
        return finding_of_trouble(
            couple->name, STATUS_INVALID,
            arena_printf(arena, "%s and %s differ; remove the one that is not wanted", want->origin.path, want->twin));
    of_twins.claim.dtype = described ? sides.held[GOT].tensor.dtype : DTYPE_NONE;
    if (first.name && (!got->twin || (!want->twin && twins_agree(&got->origin, got->twin, &of_twins, &(Layout){0}))))
        return first;
    options.formats[GOT] = options.formats[GOT] ? options.formats[GOT] : &layout;
    if (got->twin) {
        origins[GOT] = (Origin){.path = got->twin};
        options.claim.dtype = options.claim.dtype ? options.claim.dtype : of_twins.claim.dtype;
    }
    TensorFinding second = finding_of_pair(arena, couple->name, origins, &options);
    if (first.name && finding_order(&first, &second) <= 0)
        return first;
    if (got->twin && second.error)
        second.error = arena_printf(arena, "in %s, %s", got->twin, second.error);
    return second;
}

static TensorFinding judge_couple(Arena *arena, const Couple *couple, const CompareOptions *options) {
    if (couple->clash)
        return finding_of_trouble(couple->name, STATUS_INVALID, couple->clash);
    for (int side = GOT; side <= WANT; side++) {
        const GError *trouble = couple->members[side] ? couple->members[side]->trouble : NULL;
        if (trouble)
            return finding_of_trouble(couple->name, error_status(trouble), arena_text(arena, trouble->message));
    }
    if (!couple->members[GOT] || !couple->members[WANT])
        return finding_of_absence(couple->name, couple->members[GOT] ? WANT : GOT);
    return judge_twins(arena, couple, *options);
}

GArray *compare_by_name(Arena *arena, Collection *const collections[2], const CompareOptions *options) {
    g_autoptr(GPtrArray) couples = couple_up(arena, collections);
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(TensorFinding));
    CompareOptions each = *options;
    each.formats_may_not_suit = true;
    for (guint i = 0; i < couples->len; i++) {
        const Couple *couple = couples->pdata[i];
        each.meter->label = arena_printf(arena, "%u/%u %s", i + 1, couples->len, couple->name);
        const TensorFinding finding = judge_couple(arena, couple, &each);
        g_array_append_val(findings, finding);
    }
    g_array_sort(findings, finding_order);
    return findings;
}
