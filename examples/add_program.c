/* Stands in for a program that drives a device: d = alpha * a + gamma * c on raw float32 files, timed.
 * add_exec.sh runs it in the folder that --exec provides. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 20, CALLS_PER_SAMPLE = 100 };

static float *allocate(size_t count) {
    float *data = calloc(count + 1, sizeof *data);
    if (!data)
        err(1, "%zu values", count);
    return data;
}

static float *load(const char *path, size_t count) {
    float *data = allocate(count);
    FILE *file = fopen(path, "rb");
    if (!file || fread(data, sizeof *data, count, file) != count || fclose(file) != 0)
        errx(1, "cannot read %zu values from %s", count, path);
    return data;
}

static void save(const char *path, const float *data, size_t count) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, sizeof *data, count, file) != count || fclose(file) != 0)
        err(1, "%s", path);
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "usage: add_program COUNT ALPHA GAMMA");
    size_t count = strtoull(argv[1], NULL, 10);
    float alpha = strtof(argv[2], NULL), gamma = strtof(argv[3], NULL);
    float *a = load("in/a.bin", count), *c = load("in/c.bin", count), *d = allocate(count);

    for (int sample = 0; sample < SAMPLES; sample++) {
        double start = now_ns();
        for (int call = 0; call < CALLS_PER_SAMPLE; call++) {
            for (size_t i = 0; i < count; i++)
                d[i] = alpha * a[i] + gamma * c[i];
            __asm__ volatile("" : : "r"(d) : "memory"); /* keeps the compiler from merging the calls */
        }
        printf("%.2f\n", (now_ns() - start) / CALLS_PER_SAMPLE);
    }
    save("out/d.bin", d, count);
    free(a);
    free(c);
    free(d);
    return 0;
}
