/* A contraction's modes, numbered once, and its tensors described along them. */
#pragma once

#include "ops/algebra/algebra.h"
#include "ops/plan.h"

enum { INPUT_A, INPUT_B, INPUT_C };
enum { MAX_MODES = 3 * MAX_RANK };

/* One bit for each mode. Modes of extent 1 are left out everywhere. */
typedef uint32_t ModeSet;

/* Some modes, slowest first. */
typedef struct {
    int count;
    int modes[MAX_MODES];
} Order;

typedef struct {
    DType dtype;
    ModeSet modes;
    int64_t strides[MAX_MODES]; /* 0 for a mode that it lacks */
    const Tensor *tensor;       /* the plan's tensor that holds it, or NULL if the workspace does */
    size_t offset;              /* in the workspace */
} Array;

/* opA(a) or opB(b). */
typedef struct {
    Array array;
    Primitive unary;
} Factor;

typedef struct {
    int64_t extents[MAX_MODES];
    Factor a, b;
    Array c, d; /* c has no modes unless it is read */
    Scalar alpha;
    bool reads_c;
    bool sums; /* false if alpha is 0 or there are no terms: a and b are then left unread */

    /* The modes of a, b and d; of a and d; of b and d; of a and b. */
    ModeSet batch, rows, columns, depth;
} Space;

Space space_of(const Plan *plan);

/* The product of the extents. */
int64_t space_volume(const Space *space, ModeSet modes);

/* The modes from the largest stride in `array` to the smallest. */
Order order_in(const Array *array, ModeSet modes);

Order order_join(Order slow, Order fast);

/* Reserves an array that is dense in this order. */
Array array_reserve(Plan *plan, const Space *space, DType dtype, Order order);

/* The array along at most MAX_RANK modes, without data. */
Tensor array_tensor(const Space *space, const Array *array, Order order);

/* Element [0, 0, ...], while executing. */
void *array_data(const Plan *plan, const Array *array);

/* unary(input) */
const Term *factor_term(Formula *formula, const Factor *factor, int input);
