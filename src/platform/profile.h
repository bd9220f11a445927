/* The Ascend architectures. A profile decides routes, dtypes and hazards; it never changes a kernel's speed. */
#pragma once

#include "core/error.h"

typedef enum { ARCH_1001, ARCH_2002, ARCH_2201, ARCH_3002, ARCH_3102, ARCH_3510, ARCH_COUNT } Arch;

typedef unsigned ArchSet;
#define ARCHS(number) (1 << ARCH_##number)
enum { ARCHS_ALL = (1 << ARCH_COUNT) - 1 };

typedef struct {
    Arch arch;
    bool register_based;
    const char *name;
    const char *products;
    const char *const *socs; /* NULL-terminated; a trailing '*' stands for a model number */
} Profile;

const Profile *profile_of(Arch arch);
const Profile *profile_default(void);

/* By architecture or SoC name. NULL, with the error set, for an unknown or ambiguous one. */
const Profile *profile_find(const char *name, Place place, GError **error);

static inline bool profile_in(const Profile *profile, ArchSet set) {
    return (set >> profile->arch) & 1U;
}
