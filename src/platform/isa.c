#include "platform/isa.h"

#include <stddef.h>

const char *const isa_names[ISA_COUNT + 1] = {"baseline", "avx2", NULL};

#ifdef __x86_64__
#include <cpuid.h>

Isa isa_of_host(void) {
    /* clang 14 has no __builtin_cpu_supports name for F16C. */
    unsigned eax, ebx, ecx, edx;
    int f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
    return f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? ISA_AVX2 : ISA_BASELINE;
}
#else
Isa isa_of_host(void) {
    return ISA_BASELINE;
}
#endif
