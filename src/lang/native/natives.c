#include "lang/native/natives.h"

static const struct {
    const char *module;
    const Native *natives;
} tables[] = {{"builtins", type_natives},       {"builtins", builtin_natives},  {"builtins._list", list_natives},
              {"builtins._dict", dict_natives}, {"builtins._str", str_natives}, {"math", math_natives},
              {"prim", prim_natives},           {"prim", node_natives},         {"prim", loop_natives}};

Value native_named(const char *module, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (strcmp(tables[i].module, module) != 0)
            continue;
        for (const Native *native = tables[i].natives; native->name; native++)
            if (strcmp(native->name, name) == 0)
                return (Value){.kind = VALUE_NATIVE, .native = native};
    }
    return (Value){0};
}
