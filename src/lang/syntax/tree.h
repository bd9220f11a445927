/* The syntax tree. Every node has one form, so that a walk needs no case for each kind. */
#pragma once

#include "core/arena.h"
#include "core/error.h"
#include "lang/syntax/interned.h"

/* Python's int. Arithmetic that would overflow it is refused. */
__extension__ typedef __int128 Integer;

/* The comments list the parts; those with a ? may be NULL. */
typedef enum {
    TREE_NONE,
    TREE_ELLIPSIS,
    TREE_BOOL,      /* `integer` */
    TREE_INT,       /* `integer` */
    TREE_FLOAT,     /* `real` */
    TREE_IMAGINARY, /* `real` */
    TREE_STRING,    /* `text` */
    TREE_JOINED,    /* strings and fields */
    TREE_FIELD,     /* value, format?; `variant` is the letter after ! or 0 */
    TREE_NAME,
    TREE_TUPLE,
    TREE_LIST,
    TREE_SET,
    TREE_DICT,          /* key?, value, ...; there is no key for ** */
    TREE_STARRED,       /* value */
    TREE_KEYWORD,       /* value; there is no `name` for ** */
    TREE_UNARY,         /* operand; `variant` is an Operator */
    TREE_BINARY,        /* left, right; the same */
    TREE_NOT,           /* operand */
    TREE_AND,           /* left, right */
    TREE_OR,            /* left, right */
    TREE_COMPARISON,    /* first, links */
    TREE_LINK,          /* operand; `variant` is an Operator */
    TREE_CONDITIONAL,   /* test, then, otherwise */
    TREE_WALRUS,        /* target, value */
    TREE_CALL,          /* function, arguments */
    TREE_ATTRIBUTE,     /* owner; `name` */
    TREE_INDEX,         /* owner, index */
    TREE_SLICE,         /* start?, stop?, step? */
    TREE_COMPREHENSION, /* element, a dict's value?, clauses; `variant` is the TreeKind made, TUPLE for a generator */
    TREE_CLAUSE,        /* target, iterable, tests */
    TREE_FUNCTION,      /* body, parameters; `name`; `text` is its source */
    TREE_PARAMETER,     /* default?; `name`; `variant` is a ParameterKind; `text` is its annotation */
    TREE_LACKING,       /* any; valid Python that is refused when it is reached, and which `text` names */
    TREE_YIELD,         /* value? */

    TREE_BLOCK,      /* statements; `pass` is an empty one */
    TREE_EXPRESSION, /* value */
    TREE_ASSIGN,     /* value?, targets; there is no value for a bare annotation */
    TREE_AUGMENTED,  /* target, value; `variant` is an Operator */
    TREE_DELETE,     /* target */
    TREE_RETURN,     /* value? */
    TREE_BREAK,
    TREE_CONTINUE,
    TREE_IF,       /* test, block, test, block, ..., else? */
    TREE_WHILE,    /* test, block, else? */
    TREE_FOR,      /* iterable, block, else?, target */
    TREE_ASSERT,   /* test, message? */
    TREE_RAISE,    /* exception?, cause? */
    TREE_TRY,      /* block, else?, finally?, handlers */
    TREE_HANDLER,  /* class?, target?, block */
    TREE_WITH,     /* block, then manager, target? for each item */
    TREE_IMPORT,   /* target?, absent for *; `name` is the module, `text` the member; `variant` binds the package */
    TREE_GLOBAL,   /* names */
    TREE_NONLOCAL, /* names */
    TREE_DEF,      /* target, function, decorators */
    TREE_CLASS,    /* target, block, bases and decorators */
    TREE_KIND_COUNT
} TreeKind;

typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_MATMUL,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_IN,
    OP_NOT_IN,
    OP_IS,
    OP_IS_NOT,
    OP_NEGATE,
    OP_PLUS,
    OP_INVERT,
    OP_COUNT
} Operator;

typedef struct {
    const char *sign;
    int precedence;                            /* of the binary ones that group to the left; else 0 */
    const char *method, *reflected, *in_place; /* what it calls on a record */
} OperatorTraits;

extern const OperatorTraits operators[OP_COUNT];

typedef enum {
    PARAMETER_POSITIONAL,
    PARAMETER_EITHER,
    PARAMETER_MORE_POSITIONAL,
    PARAMETER_KEYWORD,
    PARAMETER_MORE_KEYWORDS
} ParameterKind;

enum { HOPS_GLOBAL = -1 };

typedef struct Tree Tree;
struct Tree {
    TreeKind kind;
    int variant;
    int line, column;
    int height;
    int count;
    Tree **parts;
    const char *name; /* interned, as every name is */
    const char *text;
    union {
        Integer integer;
        double real;
        struct {
            int bytes, characters; /* of a string's text; a function has only the bytes of its source */
        };
    };
    bool binds; /* a name, attribute or index that is assigned or deleted */

    /* From resolve_names. A name is in this slot of the scope `hops` out. A function or a comprehension has `slot`
     * slots, parameters first, and `escapes` if a closure or a generator may outlive its scope. */
    int hops, slot;
    bool escapes;
    const char *lacks; /* what keeps a function from being called, if anything */
};

/* Parses statements into a block whose names are resolved. `start` is as in ScriptText. The text holds no CR or NUL,
 * and must live as long as the tree. */
Tree *parse_statements(Arena *arena, const char *text, size_t length, Place start, GError **error);

/* Gives each name its scope and slot. */
void resolve_names(Tree *block);

/* Calls `found` with each name that the tree binds in its own scope, and with the node of which that name is a part. */
void each_bound_name(const Tree *tree, void (*found)(void *context, const Tree *name, const Tree *parent),
                     void *context);

/* `a` of `a.b[c].d()`; NULL if that is no name. */
const Tree *root_name(const Tree *tree);
