#include "io/tensors/containers/archive.h"

#include "io/tensors/containers/libzip.h"
#include "io/tensors/containers/member.h"

#include <string.h>

struct Archive {
    const Libzip *zip;
    zip_t *directory;
    FILE *stream; /* libzip's to close */
    size_t bytes;
};

static bool refuse(const Libzip *zip, zip_error_t *cause, bool starts_well, const char *kind, GError **error) {
    if (!starts_well)
        return fail(error, STATUS_INVALID,
                    "is not a %s file, which is a zip archive; check its ending, or save it again", kind);
    if (cause->zip_err == ZIP_ER_NOZIP)
        return fail(error, STATUS_INVALID, "is cut short, and lacks its zip directory; save or copy it again");
    return fail(error, STATUS_INVALID, "is damaged: %s; save or copy it again", zip->error_strerror(cause));
}

Archive *archive_open(Listing *listing, const char *kind, GError **error) {
    const Libzip *zip = libzip_load(error);
    if (!zip)
        return NULL;
    char lead[2];
    rewind(listing->stream);
    const bool starts_well = fread(lead, sizeof lead, 1, listing->stream) == 1 && memcmp(lead, "PK", 2) == 0;
    rewind(listing->stream);
    zip_error_t cause = {0};
    zip_source_t *source =
        starts_well ? zip->source_filep_create(listing->stream, 0, (zip_int64_t)listing->bytes, &cause) : NULL;
    FILE *stream = source ? g_steal_pointer(&listing->stream) : NULL;
    zip_t *directory = source ? zip->open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (directory) {
        listing->state =
            arena_copy(listing->arena, &(Archive){zip, directory, stream, listing->bytes}, sizeof(Archive));
    } else {
        refuse(zip, &cause, starts_well, kind, error);
        zip->source_free(source);
    }
    zip->error_fini(&cause);
    return listing->state;
}

void archive_free(void *archive) {
    const Archive *open = archive;
    open->zip->discard(open->directory);
}

int64_t archive_count(const Archive *archive) {
    return archive->zip->get_num_entries(archive->directory, 0);
}

const char *archive_name(const Archive *archive, int64_t index) {
    const char *name = archive->zip->get_name(archive->directory, (zip_uint64_t)index, 0);
    return name ? name : "";
}

int64_t archive_find(const Archive *archive, const char *name) {
    return archive->zip->name_locate(archive->directory, name, 0);
}

/* libzip does not say where a member's data begins, but after reading one byte of it the stream stands just past. */
static bool find_start(const Archive *archive, int64_t index, size_t *start) {
    zip_file_t *raw = archive->zip->fopen_index(archive->directory, (zip_uint64_t)index, ZIP_FL_COMPRESSED);
    if (!raw)
        return false;
    char first;
    const off_t past = archive->zip->fread(raw, &first, 1) == 1 ? ftello(archive->stream) : 0;
    archive->zip->fclose(raw);
    *start = (size_t)past - 1;
    return past > 0;
}

bool archive_member(const Archive *archive, int64_t index, ZipMember *member, GError **error) {
    zip_stat_t entry = {0};
    const bool listed = archive->zip->stat_index(archive->directory, (zip_uint64_t)index, 0, &entry) == 0;
    const bool deflated = entry.comp_method == ZIP_CM_DEFLATE;
    if (entry.encryption_method != ZIP_EM_NONE)
        return fail(error, STATUS_INVALID, "is encrypted; save it without a password");
    if (!deflated && entry.comp_method != ZIP_CM_STORE)
        return fail(error, STATUS_INVALID, "is compressed by zip's method %d; save it stored or deflated",
                    entry.comp_method);
    *member = (ZipMember){deflated ? MEMBER_DEFLATED : MEMBER_UNCHECKED, 0, entry.comp_size, entry.size, entry.crc};
    if (deflated && member->bytes > (size_t)MAX_UNPACKED_GIB << 30)
        return fail(error, STATUS_INVALID, "unpacks to %zu bytes, and the limit is %d GiB; save it without compression",
                    member->bytes, MAX_UNPACKED_GIB);
    return (listed && (deflated || member->bytes == member->stored_bytes) &&
            (!member->stored_bytes || find_start(archive, index, &member->start)) &&
            size_add(member->start, member->stored_bytes) <= archive->bytes) ||
           fail(error, STATUS_INVALID, "is damaged: its zip directory does not fit its data; save or copy it again");
}

char *archive_read(const Archive *archive, const ZipMember *member, size_t bytes, GError **error) {
    g_autofree char *data = g_malloc0(bytes + 1);
    return member_read_start(fileno(archive->stream), member, data, bytes, error) ? g_steal_pointer(&data) : NULL;
}

void archive_place(TensorFile *file, const ZipMember *member) {
    file->member = *member;
    file->offset += member->kind == MEMBER_DEFLATED ? 0 : member->start;
}
