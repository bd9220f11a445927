#include "io/folder_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

FolderLock folder_lock_open(const char *folder) {
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool folder_lock_try(FolderLock lock, bool shared) {
    return flock(lock, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void folder_lock_await(FolderLock lock, bool shared) {
    flock(lock, shared ? LOCK_SH : LOCK_EX);
}

void folder_lock_close(FolderLock lock) {
    close(lock);
}
