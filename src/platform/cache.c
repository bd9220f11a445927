#include "platform/cache.h"

#ifdef __x86_64__
#include <cpuid.h>

void cache_evict(const void *data, size_t bytes) {
    /* The plain instruction takes one line at a time, which is some fifty times slower on Intel. */
    static int overlapped = -1;
    unsigned eax, ebx, ecx, edx;
    if (overlapped < 0)
        overlapped = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_CLFLUSHOPT);
    for (uintptr_t line = (uintptr_t)data / CACHE_LINE * CACHE_LINE; line < (uintptr_t)data + bytes; line += CACHE_LINE)
        if (overlapped)
            __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
        else
            __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
    __asm__ volatile("mfence" : : : "memory");
}
#else
void cache_evict(const void *data, size_t bytes) {
    for (uintptr_t line = (uintptr_t)data / CACHE_LINE * CACHE_LINE; line < (uintptr_t)data + bytes; line += CACHE_LINE)
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
}
#endif
