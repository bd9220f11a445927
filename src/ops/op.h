/* An operator is one constant record. Validation, listing, planning and judging all read it. */
#pragma once

#include "core/result.h"
#include "ops/attr.h"
#include "ops/infer.h"
#include "ops/plan.h"

enum { INLINE_INPUTS = 4, INLINE_OUTPUTS = 2, MAX_SOLUTIONS = 6 };

enum { DTYPES_ORDERED = DTYPES_REAL | DTYPES(BOOL) };

/* A dynamic slot holds a list of tensors, named x0, x1, ... For an input there is at least one, unless it
 * may be absent. */
typedef enum { SLOT_REQUIRED, SLOT_OPTIONAL, SLOT_DYNAMIC } SlotKind;

typedef enum {
    ROLE_DATA,
    ROLE_SCALAR, /* one element, read while binding: see Operand.scalar */
    ROLE_VALUES, /* a number or a short list of integers that decides shapes: see Operand.values */
} InputRole;

typedef struct {
    const char *name;
    DTypeSet dtypes; /* any other is unsupported */
    SlotKind kind;
    InputRole role;
    bool list_may_be_absent;
    bool own_dtype; /* of a definition: it need not share the dtype of the inputs that take the same ones */
} InputDef;

typedef struct {
    const char *name;
    DTypeSet dtypes; /* those a case may ask for */
    SlotKind kind;   /* only the last output may be optional or dynamic: see infer_output_count */
} OutputDef;

/* Where the chip would treat a case differently from the right answer. */
typedef struct Hazards Hazards;
void hazard_add(Hazards *hazards, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct OpDef {
    const char *name;
    const char *summary;

    /* Optional: the words that `opsrun cases` needs beside tensors of one shape. N is that shape's last extent. */
    const char *example;

    /* Optional and NULL-terminated: how generated inputs are made valid for it. */
    const char *const *valid_data;

    bool is_users; /* a user's or a library's function: it has no route, and its names are Python's */

    /* A record writes a few slots in place, or points to any number, which end at an entry with no name. Code that
     * serves every operator reads them with op_inputs and op_outputs. */
    InputDef inputs[INLINE_INPUTS + 1];
    OutputDef outputs[INLINE_OUTPUTS + 1];
    const InputDef *input_list;
    const OutputDef *output_list;

    const AttrDef *attrs; /* ends at an entry with no name; may be NULL */
    size_t attrs_size;
    const void *details; /* whatever else the hooks that a family shares need to know of this operator */

    /* Checks ranks, dimensions and attributes, and sets each output's shape. Sees no data. */
    bool (*infer)(InferContext *context, GError **error);

    /* Optional; runs after routing. Refuses combinations of dtypes and sets each output's kernel_dtype, which
     * starts as the first data input's dtype. An output's dtype is then `requested`, or else kernel_dtype. */
    bool (*resolve_dtypes)(Problem *problem, GError **error);

    /* For an operator that is a graph (graph_op.h) which `infer` has not made: sets each output's node. It runs once
     * the dtypes are known, and only if the shapes are concrete. A fault of the graph's is reported for it. */
    bool (*build)(Problem *problem, GError **error);

    /* In order of preference. The last is named "reference" and takes every problem. */
    const Solution *solutions[MAX_SOLUTIONS + 1];

    /* Optional: the textbook's arithmetic operations in one call, where there is no graph or it takes others. */
    double (*flops)(const Plan *plan);

    /* Optional. `executed` is NULL when the case is only explained. */
    void (*hazards)(const Problem *problem, const Plan *executed, Hazards *hazards);

    /* For an operator that is no graph: float results must equal the reference's, as its others must. */
    bool exact;

    /* Optional; replaces the element-by-element comparison where right answers differ. `got` holds one row-major
     * tensor per output, shaped like the executed reference plan's. A wrong result is a STATUS_FAILED error. It adds
     * to each output's `excused` and `unjudged` in `counts`. */
    bool (*judge)(const Plan *reference, const Tensor *got, Comparison *counts, GError **error);
};

typedef struct {
    const OpDef *records;
    size_t count;
    const char *file; /* its folder names their family */
} OpGroup;

/* Makes an array of records known to the program. The linker gathers the groups, so there is no list to edit. */
#define REGISTER_OPERATORS(array)                                                                                      \
    static const OpGroup *const array##_group __attribute__((used, section("opsrun_operators"))) = &(const OpGroup) {  \
        array, G_N_ELEMENTS(array), __FILE__                                                                           \
    }

/* Every operator in name order, NULL-terminated. This parses the whole catalogue, so it is for listings. */
const OpDef *const *op_all(void);

/* NULL for an operator that is a definition. */
const OpGroup *op_group(const OpDef *op);

/* bench.NAME and ir.NAME are NAME, unless that has another meaning. Without one, the error is `unsupported` for an
 * operator of the vendor's and `invalid` for any other name. */
const OpDef *op_find(const char *name, Place place, GError **error);

/* Of all operators, each name once, NULL-terminated. The caller frees the array. */
GPtrArray *op_solution_names(void);

static inline const InputDef *op_inputs(const OpDef *op) {
    return op->input_list ? op->input_list : op->inputs;
}

static inline bool input_is_required(const InputDef *input) {
    return input->kind != SLOT_OPTIONAL && !input->list_may_be_absent;
}

static inline const OutputDef *op_outputs(const OpDef *op) {
    return op->output_list ? op->output_list : op->outputs;
}

int op_input_slots(const OpDef *op);
int op_output_slots(const OpDef *op);
int op_attr_count(const OpDef *op);
int op_solution_count(const OpDef *op);

/* Runs the operator's hazards hook. The array lives in the problem's arena. */
const Hazard *op_hazards(const Problem *problem, const Plan *executed, int *count);
