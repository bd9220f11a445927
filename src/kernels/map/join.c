/* Tasks cut the whole, so it is passed over once, and shared evenly, whatever the number and sizes of the parts. */
#include "kernels/map/join.h"

#include "kernels/map/move.h"
#include "platform/parallel.h"

enum {
    TASK_BYTES = 32 << 10,
    THREADED_BYTES = 384 << 10,
    STREAMED_ROW_BYTES = 16 * CACHE_LINE,
};

struct Joiner {
    JoinPass pass;
    const MoveKernels *move;
    int64_t *starts; /* each part's first column, and then their total width */
    int64_t element_size;
    int64_t task_rows, task_columns, tasks_across;
    int threads;
    bool streams;
};

typedef struct {
    const Joiner *joiner;
    char *whole;
    void *const *parts;
} Job;

static void copy_rows(const Joiner *joiner, char *to, int64_t to_row, const char *from, int64_t from_row, int64_t rows,
                      int64_t columns) {
    int64_t size = joiner->element_size, bytes = columns * size;
    if (!joiner->streams || bytes < STREAMED_ROW_BYTES) {
        joiner->move->copy_plane(to, from, &(Plane){rows, columns, to_row, 1, from_row, 1});
        return;
    }
    for (int64_t row = 0; row < rows; row++)
        joiner->move->stream(to + row * to_row * size, from + row * from_row * size, (size_t)bytes);
}

/* The part that holds this column. */
static int part_at(const Joiner *joiner, int64_t column) {
    int low = 0, high = joiner->pass.count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(joiner->starts[middle] <= column ? &low : &high) = middle;
    }
    return low;
}

static void copy_task(const void *context, int64_t task, G_GNUC_UNUSED int worker) {
    const Job *job = context;
    const Joiner *joiner = job->joiner;
    const JoinPass *pass = &joiner->pass;
    const int64_t *starts = joiner->starts, size = joiner->element_size;
    int64_t row = task / joiner->tasks_across * joiner->task_rows, rows = MIN(joiner->task_rows, pass->rows - row);
    int64_t column = task % joiner->tasks_across * joiner->task_columns;
    int64_t end = MIN(starts[pass->count], column + joiner->task_columns);
    for (int i = part_at(joiner, column); column < end; column = starts[++i]) {
        int64_t width = starts[i + 1] - starts[i], columns = MIN(end, starts[i + 1]) - column;
        char *in_whole = job->whole + (row * pass->pitch + column) * size;
        char *in_part = (char *)job->parts[i] + (row * width + column - starts[i]) * size;
        if (pass->splits)
            copy_rows(joiner, in_part, width, in_whole, pass->pitch, rows, columns);
        else
            copy_rows(joiner, in_whole, pass->pitch, in_part, width, rows, columns);
    }
    if (joiner->streams)
        joiner->move->fence();
}

const Joiner *joiner_new(Arena *arena, const JoinPass *pass, Isa isa, int threads) {
    Joiner *joiner = ARENA_NEW(arena, Joiner, 1);
    *joiner = (Joiner){.pass = *pass,
                       .move = move_kernels(pass->dtype, isa),
                       .starts = ARENA_NEW(arena, int64_t, pass->count + 1),
                       .element_size = dtype_size(pass->dtype)};
    for (int i = 0; i < pass->count; i++)
        joiner->starts[i + 1] = joiner->starts[i] + pass->widths[i];
    /* A task takes a cache line or more from each part, where the parts are narrow. */
    int64_t width = joiner->starts[pass->count], task = TASK_BYTES / joiner->element_size;
    int64_t least_rows = MIN(pass->rows, divide_up(CACHE_LINE / joiner->element_size * pass->count, width));
    joiner->task_columns = MIN(width, task / MIN(least_rows, task));
    joiner->task_rows = task / joiner->task_columns;
    joiner->tasks_across = divide_up(width, joiner->task_columns);
    size_t bytes = size_multiply((size_t)(pass->rows * width), (size_t)joiner->element_size);
    joiner->threads = bytes >= THREADED_BYTES ? threads : 1;
    joiner->streams = bytes >= STREAMED_BYTES / 2;
    return joiner;
}

void joiner_run(const Joiner *joiner, void *whole, void *const *parts) {
    parallel_for(joiner->threads, divide_up(joiner->pass.rows, joiner->task_rows) * joiner->tasks_across, copy_task,
                 &(Job){joiner, whole, parts});
}
