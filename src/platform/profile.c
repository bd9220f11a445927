#include "platform/profile.h"

#include "core/names.h"

#include <string.h>

#define SOCS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Profile profiles[ARCH_COUNT] = {
    {ARCH_1001, false, "DAV_1001", "Atlas training series",
     SOCS("ascend910", "Ascend910A", "Ascend910ProA", "Ascend910PremiumA", "Ascend910ProB")},
    {ARCH_2002, false, "DAV_2002", "Atlas inference series",
     SOCS("ascend310p", "Ascend310P1", "Ascend310P3", "Ascend310P5", "Ascend310P7")},
    {ARCH_2201, false, "DAV_2201", "Atlas A2 and A3",
     SOCS("ascend910b", "Ascend910B1", "Ascend910B2", "Ascend910B2C", "Ascend910B3", "Ascend910B4", "Ascend910B4-1",
          "ascend910_93", "Ascend910_93*")},
    {ARCH_3002, false, "DAV_3002", "Atlas 200I/500 A2",
     SOCS("ascend310b", "Ascend310B1", "Ascend310B2", "Ascend310B3", "Ascend310B4")},
    {ARCH_3102, false, "DAV_3102", "Ascend 610 Lite", SOCS("ascend610lite")},
    {ARCH_3510, true, "DAV_3510", "Ascend 950PR and 950DT",
     SOCS("ascend950", "Ascend910_95", "Ascend950PR", "Ascend950PR_*", "Ascend950DT", "Ascend950DT_*", "Ascend350",
          "Ascend350_*")},
};

const Profile *profile_of(Arch arch) {
    return &profiles[arch];
}

const Profile *profile_default(void) {
    return &profiles[ARCH_2201];
}

const PeakRates *profile_rates(const Profile *profile) {
    static const PeakRates rates[ARCH_COUNT] = {
        [ARCH_2201] = {"910b2.json", 1.92, 354, 86, 708}, [ARCH_3510] = {"950pr.json", 1.6, 432, 216, 865}};
    return rates[profile->arch].metadata ? &rates[profile->arch] : NULL;
}

static bool soc_matches(const char *soc, const char *name) {
    size_t prefix = strcspn(soc, "*");
    if (!soc[prefix])
        return name_equal(soc, name);
    if (g_ascii_strncasecmp(soc, name, prefix) != 0)
        return false;
    size_t digits = strspn(name + prefix, "0123456789abcdefABCDEF");
    return digits >= 2 && digits <= 4 && !name[prefix + digits];
}

const Profile *profile_find(const char *name, Place place, GError **error) {
    if (strcmp(name, "Ascend910B") == 0) {
        error_set(error, STATUS_INVALID, place,
                  "'Ascend910B' is both a DAV_1001 chip and the DAV_2201 family (910B1 to 910B4); "
                  "say DAV_1001 or DAV_2201");
        return NULL;
    }
    const char *names[2 * ARCH_COUNT + 1] = {0};
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        const Profile *profile = &profiles[arch];
        if (name_equal(name, profile->name))
            return profile;
        for (const char *const *soc = profile->socs; *soc; soc++)
            if (soc_matches(*soc, name))
                return profile;
        names[arch] = profile->name;
        names[ARCH_COUNT + arch] = profile->socs[0];
    }
    name_unknown("architecture", name, names, place, error);
    return NULL;
}
