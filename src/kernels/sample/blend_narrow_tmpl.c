/* Built for: float16 bfloat16 float32 */
#include "kernels/kernel_tmpl.h"

#include "kernels/sample/blend.h"

typedef float Sum;

static ALWAYS_INLINE Sum weight_of(const BlendTerm *term) {
    return term->weight.narrow;
}

#include "kernels/sample/blend_loops.h"

static const NarrowBlendKernels kernels = {blend_loop};
EXPORT_KERNELS(NarrowBlendKernels, kernels);
