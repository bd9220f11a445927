/* An advisory lock on a folder. It leaves no file, and ends with its process, however that ends. */
#pragma once

#include <stdbool.h>

typedef int FolderLock;
enum { NO_FOLDER_LOCK = -1 };

/* Not yet held. */
FolderLock folder_lock_open(const char *folder);

/* False only if another process holds it: a file system without locks stops nobody. */
bool folder_lock_try(FolderLock lock, bool shared);
void folder_lock_await(FolderLock lock, bool shared);

void folder_lock_close(FolderLock lock);
