/* Python's values. All that they point to lives until the trace ends: nothing is collected. */
#pragma once

#include "lang/script.h"

#include <string.h>

typedef enum {
    VALUE_UNSET,   /* of a variable or an argument that has none */
    VALUE_SPOILED, /* of a variable whose statement could not be run */
    VALUE_NONE,
    VALUE_ELLIPSIS,
    VALUE_NOT_IMPLEMENTED,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_FLOAT,
    VALUE_COMPLEX,

    /* A bool, an int and a float that depend on symbols. */
    VALUE_CONDITION,
    VALUE_DIM,
    VALUE_OPEN_FLOAT,

    VALUE_STR,
    VALUE_NODE,
    VALUE_MODULE,
    VALUE_NATIVE,
    VALUE_BOUND,
    VALUE_EXCEPTION_CLASS,
    VALUE_EXCEPTION,

    /* From here on, each points to something that starts with an Object. */
    VALUE_SLICE, /* a List of start, stop and step */
    VALUE_RANGE, /* the same */
    VALUE_TUPLE,
    VALUE_LIST,
    VALUE_DICT,
    VALUE_SET, /* a Dict */
    VALUE_RECORD,
    VALUE_ITERATOR,
    VALUE_FUNCTION,
    VALUE_KIND_COUNT
} ValueKind;

typedef uint32_t KindSet;
#define KINDS(name) (1 << VALUE_##name)
enum {
    KINDS_INTEGER = KINDS(BOOL) | KINDS(INT),
    KINDS_REAL = KINDS_INTEGER | KINDS(FLOAT),
    KINDS_NUMBER = KINDS_REAL | KINDS(COMPLEX),
    KINDS_DIM = KINDS_INTEGER | KINDS(DIM),
    KINDS_OPEN = KINDS(CONDITION) | KINDS(DIM) | KINDS(OPEN_FLOAT),
    KINDS_TRUTH = KINDS(BOOL) | KINDS(CONDITION),
    KINDS_SEQUENCE = KINDS(TUPLE) | KINDS(LIST),
    KINDS_CALLABLE = KINDS(NATIVE) | KINDS(BOUND) | KINDS(EXCEPTION_CLASS) | KINDS(FUNCTION),
};

typedef struct Tracer Tracer;
typedef struct Failure Failure;
typedef struct Condition Condition;
typedef struct OpenFloat OpenFloat;
typedef struct Module Module;
typedef struct Native Native;
typedef struct Bound Bound;
typedef struct List List;
typedef struct Dict Dict;
typedef struct Record Record;
typedef struct Iterator Iterator;
typedef struct Function Function;

typedef struct {
    const Failure *spoiled; /* a statement that could not be run may have changed it */
    int visit;              /* of the last search that reached it */
    bool of_library;        /* made by a library's top level */
} Object;

typedef struct {
    const char *text; /* UTF-8, with one NUL, at its end */
    int bytes, characters;
} Str;

typedef struct {
    ValueKind kind;
    bool from_case; /* a case wrote it as a word, which may mean a dtype or its name */
    bool is_rough;  /* a string that serves a message, but is not the one that Python would make */
    union {
        Integer integer; /* also of a bool */
        double real;
        double complex number;
        Dim dim;
        Str str;
        const Condition *condition;
        const OpenFloat *open;
        const GraphNode *node;
        Module *module;
        const Native *native;
        const Bound *bound;
        const char *class_name;
        const Failure *failure; /* of an exception, or of what is spoiled */
        Object *object;
        List *list;
        Dict *dict;
        Record *record;
        Iterator *iterator;
        Function *function;
    };
} Value;

struct List {
    Object object;
    int count, capacity;
    Value *items;
};

/* In the order of insertion. */
struct Dict {
    Object object;
    List keys, values;
    uint32_t *hashes; /* with the capacity of `keys` */
};

struct Record {
    Object object;
    Module *methods;
    int count;
    const char **names;
    Value *fields;
};

struct Iterator {
    Object object;
    bool (*next)(Tracer *t, Iterator *self, Value *item);
    List *sources; /* what it draws on */
    int64_t position;
    void *state;
};

typedef struct Scope Scope;
struct Scope {
    Scope *outer;
    int count;
    Value *slots;
};

struct Function {
    Object object;
    const Tree *tree;
    const Tree *definition; /* its def, or NULL for a lambda */
    Module *module;
    Scope *outer;
    Value *defaults; /* by parameter */
};

struct Bound {
    Value function, self;
};

/* `count` positional values; then a name, as an interned str, and a value for each keyword. */
typedef struct {
    const Value *values;
    int count, keyword_count;
} Given;

enum { ANY_COUNT = -1 };

/* A function written in C. A list of them ends with one that has no name. */
struct Native {
    const char *name;
    Value (*call)(Tracer *t, const Native *self, Given a);
    int least, most; /* positional arguments */
    bool reads_keywords;
    KindSet instances; /* if it is a type */
    const void *details;
};

static inline bool kind_in(Value value, KindSet kinds) {
    return (kinds >> value.kind) & 1U;
}

static inline Value value_none(void) {
    return (Value){.kind = VALUE_NONE};
}

static inline Value value_bool(bool truth) {
    return (Value){.kind = VALUE_BOOL, .integer = truth};
}

static inline Value value_int(Integer integer) {
    return (Value){.kind = VALUE_INT, .integer = integer};
}

static inline Value value_float(double real) {
    return (Value){.kind = VALUE_FLOAT, .real = real};
}

static inline Value value_complex(double real, double imaginary) {
    return (Value){.kind = VALUE_COMPLEX, .number = __builtin_complex(real, imaginary)};
}

static inline Value value_dim(Dim dim) {
    return dim.sum ? (Value){.kind = VALUE_DIM, .dim = dim} : value_int(dim.constant);
}

static inline Value value_module(Module *module) {
    return (Value){.kind = VALUE_MODULE, .module = module};
}

/* The text is not copied. */
static inline Value value_str(const char *text) {
    return (Value){.kind = VALUE_STR, .str = {text, (int)strlen(text), (int)g_utf8_strlen(text, -1)}};
}

static inline bool is_false(Value value) {
    return value.kind == VALUE_BOOL && !value.integer;
}

static inline bool is_true(Value value) {
    return value.kind == VALUE_BOOL && value.integer;
}
