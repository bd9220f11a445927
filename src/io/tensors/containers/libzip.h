/* libzip, and the zlib that it brings. They are loaded on first need, since linking them would slow every start. */
#pragma once

#include "core/error.h"

#include <zip.h>
#include <zlib.h>

typedef struct {
    __typeof__(zip_source_filep_create) *source_filep_create;
    __typeof__(zip_source_free) *source_free;
    __typeof__(zip_open_from_source) *open_from_source;
    __typeof__(zip_discard) *discard;
    __typeof__(zip_error_strerror) *error_strerror;
    __typeof__(zip_error_fini) *error_fini;
    __typeof__(zip_get_num_entries) *get_num_entries;
    __typeof__(zip_get_name) *get_name;
    __typeof__(zip_name_locate) *name_locate;
    __typeof__(zip_stat_index) *stat_index;
    __typeof__(zip_fopen_index) *fopen_index;
    __typeof__(zip_fread) *fread;
    __typeof__(zip_fclose) *fclose;
    __typeof__(inflateInit2_) *inflate_init;
    __typeof__(inflate) *inflate;
    __typeof__(inflateEnd) *inflate_end;
    __typeof__(crc32) *crc32;
} Libzip;

/* The message continues a sentence that begins with a file's name. */
const Libzip *libzip_load(GError **error);
