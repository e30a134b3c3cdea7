// The instruction sets that kernels are compiled for, and which of them this machine runs.
#pragma once

#include "base/text.h"

// Within a family, from the slowest up.
typedef enum {
    ISA_C,
    ISA_AVX2,
    ISA_AVX_VNNI,
    ISA_AVX512,
    ISA_AVX512_VNNI,
    ISA_AVX512_BF16,
    ISA_NEON,
    ISA_NEON_DOT,
    ISA_NEON_I8MM,
    ISA_COUNT,
} Isa;

const char *isa_name(Isa isa);

// ISA_COUNT if there is none of that name.
Isa isa_from_name(Text name);

bool isa_is_supported(Isa isa);
Isa isa_best(void);
