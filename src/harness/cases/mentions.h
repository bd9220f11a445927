/* Which names a case uses, as far as its untyped nodes show. */
#pragma once

#include "core/case.h"

/* Whether it has $NAME anywhere, or the symbol in a shape or a value. */
bool case_mentions(const Case *spec, const char *name);

/* That, at any point of its sweep; or the name is one that a -1 in a shape may stand for. */
bool case_can_bind(const Case *spec, const char *name);
