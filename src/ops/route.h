/* Decides which core of the chip would run a problem, and says why. */
#pragma once

#include "ops/problem.h"

/* Indexed by Core, NULL-terminated. */
extern const char *const core_names[CORE_COUNT + 1];

/* The first three of them, which a case may ask for. */
extern const char *const wanted_core_names[];

/* Sets problem->route. It is unsupported if the profile has no kernel for it, or none on the core it wants. A view, or
 * an operator with no known route, runs whatever core the case wants. */
bool route_problem(Problem *problem, GError **error);

/* The nearest changes of dtype and of chip that reach AI Core; NULL if it is there already, or nothing would. */
const char *route_suggestion(const Problem *problem);

/* Where `core: auto` runs data of this dtype; CORE_AUTO if nowhere. */
Core route_core_for(const OpDef *op, const Profile *profile, DType dtype);
