/* Builds one formula out of others. */
#pragma once

#include "kernels/formula/formula.h"

/* Whether the result depends on this input. */
bool result_reads(const Formula *formula, int input);

/* A term to stand for one of a formula's inputs. */
typedef struct {
    int input;
    const Term *term;
} Substitute;

/* Copies the terms that give the result of `from`. Inputs with no substitute keep their numbers. */
const Term *graft(Formula *to, const Formula *from, const Substitute *substitutes, int count);
