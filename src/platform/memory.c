#include "platform/memory.h"

#include "platform/parallel.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

typedef struct {
    char *data;
    size_t bytes;
} Region;

void *memory_allocate(size_t bytes) {
    void *data;
    if (posix_memalign(&data, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes ? bytes : 1) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

static void touch_huge_page(const void *context, int64_t index, int worker) {
    (void)worker;
    const Region *region = context;
    size_t start = (size_t)index * HUGE_PAGE;
    for (size_t offset = start; offset < start + HUGE_PAGE && offset < region->bytes; offset += PAGE)
        region->data[offset] = 0;
}

void memory_touch(void *data, size_t bytes, int threads) {
    parallel_for(threads, (int64_t)((bytes + HUGE_PAGE - 1) / HUGE_PAGE), touch_huge_page, &(Region){data, bytes});
}
