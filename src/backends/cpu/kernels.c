#include "backends/cpu/kernels.h"

#include <assert.h>

// kernels/table.c, compiled for each vector width; and kernels/format.c, for each format and instruction set.
#define FORMATS_OF(isa) isa##_FP32, isa##_BF16, isa##_INT16, isa##_INT8
extern const Kernels kernels_c, kernels_avx2, kernels_avx512, kernels_neon;
extern const FormatKernels FORMATS_OF(c), FORMATS_OF(avx2), FORMATS_OF(avx512), FORMATS_OF(neon);
extern const FormatKernels avxvnni_INT16, avxvnni_INT8, avxvnni_evex_INT16, avxvnni_evex_INT8;
extern const FormatKernels avx512vnni_INT16, avx512vnni_INT8, avx512vnni_BF16, neondot_INT8, neoni8mm_INT8;

// The kernels of each instruction set. The speeds are estimates from the instructions that a multiply-add
// takes, and only serve to rank the formats. The extra row, ISA_COUNT, is AVX-VNNI in AVX-512's encoding.
static const struct {
    const Kernels *common;
    const FormatKernels *formats[FORMAT_COUNT];
    float speeds[FORMAT_COUNT];
} SETS[ISA_COUNT + 1] = {
    [ISA_C] = {&kernels_c, {&c_FP32, &c_BF16, &c_INT16, &c_INT8}, {1, 0.3F, 0.3F, 0.3F}},
#if defined(__x86_64__)
    [ISA_AVX2] = {&kernels_avx2, {&avx2_FP32, &avx2_BF16, &avx2_INT16, &avx2_INT8}, {1, 0.7F, 1.4F, 2.6F}},
    [ISA_AVX_VNNI] = {&kernels_avx2,
                      {&avx2_FP32, &avx2_BF16, &avxvnni_INT16, &avxvnni_INT8},
                      {1, 0.7F, 2, 4}},
    [ISA_COUNT] = {&kernels_avx2,
                   {&avx2_FP32, &avx2_BF16, &avxvnni_evex_INT16, &avxvnni_evex_INT8},
                   {1, 0.7F, 2, 4}},
    [ISA_AVX512] = {&kernels_avx512,
                    {&avx512_FP32, &avx512_BF16, &avx512_INT16, &avx512_INT8},
                    {1, 0.7F, 1.3F, 2.4F}},
    [ISA_AVX512_VNNI] = {&kernels_avx512,
                         {&avx512_FP32, &avx512_BF16, &avx512vnni_INT16, &avx512vnni_INT8},
                         {1, 0.7F, 2, 4}},
    [ISA_AVX512_BF16] = {&kernels_avx512,
                         {&avx512_FP32, &avx512vnni_BF16, &avx512vnni_INT16, &avx512vnni_INT8},
                         {1, 1.8F, 2, 4}},
#elif defined(__aarch64__)
    [ISA_NEON] = {&kernels_neon, {&neon_FP32, &neon_BF16, &neon_INT16, &neon_INT8}, {1, 0.7F, 0.5F, 0.3F}},
    [ISA_NEON_DOT] = {&kernels_neon,
                      {&neon_FP32, &neon_BF16, &neon_INT16, &neondot_INT8},
                      {1, 0.7F, 0.5F, 4}},
    [ISA_NEON_I8MM] = {&kernels_neon,
                       {&neon_FP32, &neon_BF16, &neon_INT16, &neoni8mm_INT8},
                       {1, 0.7F, 0.5F, 7}},
#endif
};

Kernels kernels_for(Isa isa) {
    assert(isa_is_supported(isa));
    // Not every processor with AVX-512 VNNI has AVX-VNNI, but each has its instructions in the other
    // encoding.
    const int set = isa == ISA_AVX_VNNI && isa_is_supported(ISA_AVX512_VNNI) ? ISA_COUNT : (int)isa;
    Kernels kernels = *SETS[set].common;
    for (int format = 0; format < FORMAT_COUNT; format++) {
        kernels.formats[format] = *SETS[set].formats[format];
        kernels.speeds[format] = SETS[set].speeds[format];
    }
    return kernels;
}

const char *format_name(Format format) {
    static const char *const NAMES[FORMAT_COUNT] = {"fp32", "bf16", "int16", "int8"};
    return NAMES[format];
}
