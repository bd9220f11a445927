#include "graph/schedule/joins.h"

/* A copy between a dense part and columns of a whole. */
typedef struct {
    const Access *whole, *part;
    int64_t rows, width, pitch;
} Columns;

static bool columns_of(const Operation *copy, bool splits, Columns *columns) {
    if (copy->engine != ENGINE_MAP || !copy->copies || copy->rank > 2)
        return false;
    const Access *whole = &copy->operands[!splits], *part = &copy->operands[splits];
    bool has_rows = copy->rank == 2 || (copy->rank == 1 && whole->strides[0] != 1), has_width = copy->rank > has_rows;
    *columns = (Columns){.whole = whole,
                         .part = part,
                         .rows = has_rows ? copy->extents[0] : 1,
                         .width = has_width ? copy->extents[has_rows] : 1,
                         .pitch = has_rows ? whole->strides[0] : 0};
    return whole->buffer->dtype == part->buffer->dtype && whole->buffer->home != HOME_WORKSPACE &&
           part->buffer->home != HOME_WORKSPACE &&
           (!has_rows || (part->strides[0] == columns->width && columns->pitch > 0)) &&
           (!has_width || (whole->strides[has_rows] == 1 && part->strides[has_rows] == 1));
}

static bool follows(const Columns *next, const Columns *last) {
    return next->whole->buffer == last->whole->buffer && next->rows == last->rows && next->pitch == last->pitch &&
           next->whole->offset == last->whole->offset + last->width;
}

/* How many copies, from this one on, make one join. */
static int count_parts(const Operations *operations, guint first, bool splits) {
    Columns last = {0}, next;
    guint end = first;
    for (; end < operations->list->len && columns_of(operation_at(operations, end), splits, &next); end++, last = next)
        if (end > first && !follows(&next, &last))
            break;
    return (int)(end - first);
}

static void replace_by_join(const Operations *operations, guint first, int count, bool splits) {
    Operation join = {.engine = ENGINE_JOIN,
                      .rank = 2,
                      .whole = 3,
                      .operands = ARENA_NEW(operations->arena, Access, count + 1),
                      .input_count = splits ? 1 : count,
                      .operand_count = count + 1};
    for (int i = count - 1; i >= 0; i--) {
        Operation *copy = operation_at(operations, first + (guint)i);
        Columns columns = {0};
        bool is_part = columns_of(copy, splits, &columns);
        g_assert(is_part);
        join.extents[0] = columns.rows;
        join.extents[1] = columns.pitch;
        join.operands[splits ? 0 : count] = (Access){.buffer = columns.whole->buffer, .offset = columns.whole->offset};
        join.operands[i + splits] =
            (Access){.buffer = columns.part->buffer, .offset = columns.part->offset, .own_extent = columns.width};
        copy->engine = ENGINE_NONE;
    }
    *operation_at(operations, first) = join;
}

void gather_joins(Operations *operations) {
    for (guint index = 0; index < operations->list->len; index++) {
        int joined = count_parts(operations, index, false), split = count_parts(operations, index, true);
        if (MAX(joined, split) > 1)
            replace_by_join(operations, index, MAX(joined, split), split > joined);
    }
    operations_sweep(operations);
}
