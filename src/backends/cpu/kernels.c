#include "backends/cpu/kernels.h"

#include <assert.h>

// kernels/table.c, compiled once for each.
extern const Kernels kernels_c, kernels_avx2, kernels_avx512;

const Kernels *kernels_for(Isa isa) {
    static const Kernels *const TABLES[ISA_COUNT] = {
        [ISA_C] = &kernels_c,
#ifdef __x86_64__
        [ISA_AVX2] = &kernels_avx2,
        [ISA_AVX512] = &kernels_avx512,
#endif
    };
    assert(isa_is_supported(isa));
    return TABLES[isa];
}
