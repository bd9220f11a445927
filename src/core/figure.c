#include "core/figure.h"

const char *figure_scale(double *value, const char *const *units) {
    for (; *value >= 999.5 && units[1]; units++)
        *value /= 1000;
    return *units;
}

int figure_decimals(double value) {
    return value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
}
