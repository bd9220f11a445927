#include "io/tensors/containers/libzip.h"

#include <dlfcn.h>
#include <string.h>

static gpointer load(gpointer unused G_GNUC_UNUSED) {
    static Libzip zip;
    static const struct {
        const char *name;
        void *slot;
    } symbols[] = {{"zip_source_filep_create", &zip.source_filep_create},
                   {"zip_source_free", &zip.source_free},
                   {"zip_open_from_source", &zip.open_from_source},
                   {"zip_discard", &zip.discard},
                   {"zip_error_strerror", &zip.error_strerror},
                   {"zip_error_fini", &zip.error_fini},
                   {"zip_get_num_entries", &zip.get_num_entries},
                   {"zip_get_name", &zip.get_name},
                   {"zip_name_locate", &zip.name_locate},
                   {"zip_stat_index", &zip.stat_index},
                   {"zip_fopen_index", &zip.fopen_index},
                   {"zip_fread", &zip.fread},
                   {"zip_fclose", &zip.fclose},
                   {"inflateInit2_", &zip.inflate_init},
                   {"inflate", &zip.inflate},
                   {"inflateEnd", &zip.inflate_end},
                   {"crc32", &zip.crc32}};
    /* Debian 12 and Ubuntu 24.04 give the same interface the older number. */
    void *library = dlopen("libzip.so.5", RTLD_LAZY | RTLD_LOCAL);
    library = library ? library : dlopen("libzip.so.4", RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address)
            return NULL;
        memcpy(symbols[i].slot, (const void *)&address, sizeof address);
    }
    return &zip;
}

const Libzip *libzip_load(GError **error) {
    static GOnce once = G_ONCE_INIT;
    const Libzip *zip = g_once(&once, load, NULL);
    if (!zip)
        error_set(error, STATUS_UNSUPPORTED, (Place){0}, "needs libzip, which could not be loaded; install it");
    return zip;
}
