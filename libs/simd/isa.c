#include "simd/isa.h"

static const char *const NAMES[ISA_COUNT] = {"c", "avx2", "avx512"};

const char *isa_name(Isa isa) {
    return NAMES[isa];
}

Isa isa_from_name(Text name) {
    int isa = 0;
    while (isa < ISA_COUNT && !text_is(name, NAMES[isa]))
        isa++;
    return (Isa)isa;
}

// The compiler's test also asks whether the system saves the wide registers.
bool isa_is_supported(Isa isa) {
#ifdef __x86_64__
    if (isa == ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#endif
    return isa == ISA_C;
}

Isa isa_best(void) {
    int isa = ISA_COUNT - 1;
    while (!isa_is_supported((Isa)isa))
        isa--;
    return (Isa)isa;
}
