/* Built for: float16 bfloat16 */
#include "kernels/kernel_tmpl.h"

#include "kernels/formula/extremes.h"
#include "kernels/formula/mixed.h"
#include "kernels/half_chunk.h"

enum { CHUNK = 2 * HALF_CHUNK };

typedef float Arithmetic(float x, float y);

/* Its form is a literal in the loops. */
typedef struct {
    const char *data;
    Form form;
    float single;
    const float *scale; /* or a literal NULL */
} Source;

static ALWAYS_INLINE void widen(float *restrict to, const elem *restrict from) {
#ifdef ELEM_float16
    float16_widen_chunk(to, from);
    float16_widen_chunk(to + HALF_CHUNK, from + HALF_CHUNK);
#else
#pragma omp simd
    for (int i = 0; i < CHUNK; i++)
        to[i] = bfloat16_to_float(from[i]);
#endif
}

static ALWAYS_INLINE void narrow(elem *restrict to, const float *restrict from) {
#ifdef ELEM_float16
    float16_narrow_chunk(to, from);
    float16_narrow_chunk(to + HALF_CHUNK, from + HALF_CHUNK);
#else
    uint32_t rounded[CHUNK];
#pragma omp simd
    for (int i = 0; i < CHUNK; i++)
        rounded[i] = round_to_bfloat16(from[i]);
#pragma omp simd
    for (int i = 0; i < CHUNK; i++)
        to[i] = (elem)(rounded[i] >> 16);
#endif
}

static ALWAYS_INLINE float element(Source source, const float *widened, int64_t first, int i) {
    float value = source.form == FORM_SINGLE ? source.single
                  : source.form == FORM_HALF ? widened[i]
                                             : ((const float *)source.data)[first + i];
    return source.scale ? *source.scale * value : value;
}

static ALWAYS_INLINE void compute_chunk(Arithmetic *arithmetic, void *restrict to, Form form, Source x, Source y,
                                        int64_t first) {
    float wide_x[CHUNK], wide_y[CHUNK], results[CHUNK];
    float *target = form == FORM_HALF ? results : (float *)to + first;
    if (x.form == FORM_HALF)
        widen(wide_x, (const elem *)x.data + first);
    if (y.form == FORM_HALF)
        widen(wide_y, (const elem *)y.data + first);
#pragma omp simd
    for (int i = 0; i < CHUNK; i++)
        target[i] = arithmetic(element(x, wide_x, first, i), element(y, wide_y, first, i));
    if (form == FORM_HALF)
        narrow((elem *)to + first, results);
}

/* The last chunk overlaps the one before it. */
static ALWAYS_INLINE void compute_chunks(Arithmetic *arithmetic, void *restrict to, Form form, Source x, Source y,
                                         int64_t count) {
    for (int64_t next = 0; next < count; next += CHUNK)
        compute_chunk(arithmetic, to, form, x, y, MIN(next, count - CHUNK));
}

static ALWAYS_INLINE void choose_scaling(Arithmetic *arithmetic, void *restrict to, Form form, Source x, Source y,
                                         const Forms *forms, int64_t count) {
    if (x.form == FORM_SINGLE || y.form == FORM_SINGLE || !forms->scales) {
        compute_chunks(arithmetic, to, form, x, y, count);
        return;
    }
    const float first = forms->scales[0], second = forms->scales[1];
    x.scale = &first;
    y.scale = &second;
    compute_chunks(arithmetic, to, form, x, y, count);
}

static ALWAYS_INLINE void choose_result(Arithmetic *arithmetic, void *restrict to, Source x, Source y,
                                        const Forms *forms, int64_t count) {
    if (forms->to == FORM_HALF)
        choose_scaling(arithmetic, to, FORM_HALF, x, y, forms, count);
    else if (x.form == FORM_HALF || y.form == FORM_HALF)
        choose_scaling(arithmetic, to, FORM_WIDE, x, y, forms, count);
}

static ALWAYS_INLINE void choose_second(Arithmetic *arithmetic, void *restrict to, Source x, const void *y,
                                        const Forms *forms, int64_t count) {
    if (forms->of[1] == FORM_HALF)
        choose_result(arithmetic, to, x, (Source){y, FORM_HALF, 0, NULL}, forms, count);
    else if (forms->of[1] == FORM_WIDE)
        choose_result(arithmetic, to, x, (Source){y, FORM_WIDE, 0, NULL}, forms, count);
    else if (x.form != FORM_SINGLE)
        choose_result(arithmetic, to, x, (Source){y, FORM_SINGLE, *(const float *)y, NULL}, forms, count);
}

static size_t bytes_in(Form form, int64_t count) {
    return form == FORM_SINGLE ? sizeof(float) : (size_t)count * (form == FORM_HALF ? sizeof(elem) : sizeof(float));
}

/* Repeats the first element, which raises no exception that the others would not. */
static void pad(char *to, const char *from, Form form, int64_t count) {
    const size_t size = bytes_in(form, 1);
    memcpy(to, from, bytes_in(form, count));
    for (size_t at = bytes_in(form, count); at < bytes_in(form, CHUNK); at += size)
        memcpy(to + at, from, form == FORM_HALF ? sizeof(elem) : sizeof(float));
}

static void compute_few(MixedLoop *loop, void *restrict to, const void *x, const void *y, const Forms *forms,
                        int64_t count) {
    _Alignas(float) char padded[3][CHUNK * sizeof(float)];
    pad(padded[0], x, forms->of[0], count);
    pad(padded[1], y, forms->of[1], count);
    loop(padded[2], padded[0], padded[1], forms, CHUNK);
    memcpy(to, padded[2], bytes_in(forms->to, count));
}

/* The body of `loop`. */
static ALWAYS_INLINE void apply(MixedLoop *loop, Arithmetic *arithmetic, void *restrict to, const void *x,
                                const void *y, const Forms *forms, int64_t count) {
    if (count < CHUNK)
        compute_few(loop, to, x, y, forms, count);
    else if (forms->of[0] == FORM_HALF)
        choose_second(arithmetic, to, (Source){x, FORM_HALF, 0, NULL}, y, forms, count);
    else if (forms->of[0] == FORM_WIDE)
        choose_second(arithmetic, to, (Source){x, FORM_WIDE, 0, NULL}, y, forms, count);
    else
        choose_second(arithmetic, to, (Source){x, FORM_SINGLE, *(const float *)x, NULL}, y, forms, count);
}

static ALWAYS_INLINE float add_of(float x, float y) {
    return x + y;
}
static void add_mixed(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count) {
    apply(add_mixed, add_of, to, x, y, forms, count);
}

static ALWAYS_INLINE float sub_of(float x, float y) {
    return x - y;
}
static void sub_mixed(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count) {
    apply(sub_mixed, sub_of, to, x, y, forms, count);
}

static ALWAYS_INLINE float mul_of(float x, float y) {
    return x * y;
}
static void mul_mixed(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count) {
    apply(mul_mixed, mul_of, to, x, y, forms, count);
}

static void div_mixed(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count) {
    apply(div_mixed, div_of, to, x, y, forms, count);
}

static void max_mixed(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count) {
    apply(max_mixed, max_of, to, x, y, forms, count);
}

static const MixedKernels kernels = {{
    [PRIMITIVE_ADD] = add_mixed,
    [PRIMITIVE_SUB] = sub_mixed,
    [PRIMITIVE_MUL] = mul_mixed,
    [PRIMITIVE_DIV] = div_mixed,
    [PRIMITIVE_MAX] = max_mixed,
}};
EXPORT_KERNELS(MixedKernels, kernels);
