/* The Ascend architectures. A profile decides routes, dtypes and hazards; it never changes a kernel's speed. */
#pragma once

#include "core/error.h"

typedef enum { ARCH_1001, ARCH_2002, ARCH_2201, ARCH_3002, ARCH_3102, ARCH_3510, ARCH_COUNT } Arch;

typedef unsigned ArchSet;
#define ARCHS(number) (1 << ARCH_##number)
enum { ARCHS_ALL = (1 << ARCH_COUNT) - 1 };

/* Of the one chip that CANN Bench times for an architecture, fitted to its `t_hw_us`. In 10^12 a second. */
typedef struct {
    const char *metadata; /* the benchmark's file for that chip */
    double bytes, half_operations, float32_operations, int8_operations;
} PeakRates;

typedef struct {
    Arch arch;
    bool register_based;
    const char *name;
    const char *products;
    const char *const *socs; /* NULL-terminated; a trailing '*' stands for a model number */
} Profile;

const Profile *profile_of(Arch arch);
const Profile *profile_default(void);

/* NULL where they are not known. */
const PeakRates *profile_rates(const Profile *profile);

/* By architecture or SoC name. NULL, with the error set, for an unknown or ambiguous one. */
const Profile *profile_find(const char *name, Place place, GError **error);

static inline bool profile_in(const Profile *profile, ArchSet set) {
    return (set >> profile->arch) & 1U;
}
