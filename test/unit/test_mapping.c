#include "platform/mapping.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static void test_a_file_that_shrinks_reads_as_zeros(void) {
    enum { BYTES = 1 << 20, OFFSET = 64 };
    g_autofree char *path = NULL, *sevens = memset(g_malloc(BYTES), 7, BYTES);
    close(g_file_open_tmp(NULL, &path, NULL));
    g_assert_true(g_file_set_contents(path, sevens, BYTES, NULL));
    Memory memory = mapping_open(path, OFFSET, BYTES - OFFSET);
    const volatile char *data = memory.data;
    g_assert_cmpint(data[BYTES - OFFSET - 1], ==, 7);
    g_assert_false(mapping_was_cut());
    g_assert_cmpint(truncate(path, 0), ==, 0);
    g_assert_cmpint(data[BYTES / 2], ==, 0);
    g_assert_true(mapping_was_cut());
    g_assert_false(mapping_was_cut());
    memory_free(&memory);
    g_unlink(path);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mapping/shrinking-file", test_a_file_that_shrinks_reads_as_zeros);
    return g_test_run();
}
