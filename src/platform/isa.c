#include "platform/isa.h"

#include <stddef.h>

const char *const isa_names[ISA_COUNT + 1] = {"baseline", "avx2", "avx512", NULL};

#ifdef __x86_64__
#include <cpuid.h>

Isa isa_of_host(void) {
    /* clang 14 has no __builtin_cpu_supports name for F16C. */
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_F16C) || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ISA_BASELINE;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")
               ? ISA_AVX512
               : ISA_AVX2;
}

bool isa_avx512_compresses_bytes(void) {
    return __builtin_cpu_supports("avx512vbmi2");
}
#else
Isa isa_of_host(void) {
    return ISA_BASELINE;
}
#endif
