#include "platform/memory.h"

#include "core/tensor.h"
#include "platform/cache.h"
#include "platform/parallel.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, STAGGER = PAGE + 9 * CACHE_LINE, STAGGERS = 7 };

typedef struct {
    char *data;
    size_t bytes;
} Region;

bool memory_is_large(size_t bytes) {
    return bytes >= HUGE_PAGE;
}

Memory memory_allocate(size_t bytes, unsigned ordinal) {
    bool huge = memory_is_large(bytes);
    size_t offset = huge ? MEMORY_MARGIN + (size_t)(ordinal % STAGGERS) * STAGGER : 0;
    size_t total = size_add(bytes, huge ? offset + MEMORY_MARGIN : 0);
    void *block;
    if (posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, total ? total : 1) != 0)
        return (Memory){0};
    if (huge)
        madvise(block, total, MADV_HUGEPAGE);
    return (Memory){(char *)block + offset, bytes, block, 0};
}

static void advise_whole_pages(void *data, size_t bytes, int advice) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)data % page;
    if (bytes > lead)
        madvise((char *)data + lead, (bytes - lead) / page * page, advice);
}

void memory_discard(void *data, size_t bytes) {
    advise_whole_pages(data, bytes, MADV_DONTNEED);
}

void memory_share_with_forks(const Memory *memory, bool shared) {
    if (memory_is_large(memory->bytes))
        advise_whole_pages(memory->data, memory->bytes, shared ? MADV_DOFORK : MADV_DONTFORK);
}

void memory_free(Memory *memory) {
    if (memory->mapped_bytes)
        munmap(memory->block, memory->mapped_bytes);
    else
        free(memory->block);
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
