/* Built for: float16 bfloat16 float32 float64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/sample/blend.h"

typedef double Sum;

static ALWAYS_INLINE Sum weight_of(const BlendTerm *term) {
    return term->weight.wide;
}

#include "kernels/sample/blend_loops.h"

static const WideBlendKernels kernels = {blend_loop};
EXPORT_KERNELS(WideBlendKernels, kernels);
