/* The directory of a zip archive. Messages continue a sentence that begins with a name. */
#pragma once

#include "io/tensors/containers/format.h"

typedef struct Archive Archive;

/* Takes over the listing's stream, and becomes its state. `kind` is what the file should be, such as ".npz". */
Archive *archive_open(Listing *listing, const char *kind, GError **error);
void archive_free(void *archive);

int64_t archive_count(const Archive *archive);
const char *archive_name(const Archive *archive, int64_t index);

/* -1 if there is none. */
int64_t archive_find(const Archive *archive, const char *name);

/* A stored member comes as MEMBER_UNCHECKED. One that would unpack past the limit is refused. */
bool archive_member(const Archive *archive, int64_t index, ZipMember *member, GError **error);

/* The first `bytes` of a member that has as many, followed by a NUL. The caller frees them. */
char *archive_read(const Archive *archive, const ZipMember *member, size_t bytes, GError **error);

/* Makes `file`, whose offset counts from the member's start, a part of the archive. */
void archive_place(TensorFile *file, const ZipMember *member);
