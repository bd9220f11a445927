#include "io/own_file.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { TICK_NS = 100, TICKS_PER_SECOND = 10000000 }; /* NTFS keeps nothing finer. */

/* Never 0, which is what an archive or a coarse clock leaves. */
static long mark_of(const char *name, const struct stat *status) {
    g_autofree char *facts = g_strdup_printf("%s %lld", name, (long long)status->st_size);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    hash[8] = '\0';
    return TICK_NS * (long)(1 + strtoul(hash, NULL, 16) % (TICKS_PER_SECOND - 1));
}

void own_file_mark(const char *path, const char *name) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    long mark = mark_of(name, &status);
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {status.st_mtim.tv_sec - (mark > status.st_mtim.tv_nsec), mark}};
    utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

bool own_file_is_marked(const char *path, const char *name) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtim.tv_nsec == mark_of(name, &status);
}
