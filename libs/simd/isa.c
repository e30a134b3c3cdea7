#include "simd/isa.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/types.h>

#include <sys/sysctl.h>
#endif

static const char *const NAMES[ISA_COUNT] = {"c",          "avx2", "avxvnni", "avx512",  "avx512vnni",
                                             "avx512bf16", "neon", "neondot", "neoni8mm"};

const char *isa_name(Isa isa) {
    return NAMES[isa];
}

Isa isa_from_name(Text name) {
    int isa = 0;
    while (isa < ISA_COUNT && !text_is(name, NAMES[isa]))
        isa++;
    return (Isa)isa;
}

#if defined(__x86_64__)
// Clang 14's __builtin_cpu_supports() does not know this one.
static bool has_avx_vnni(void) {
    unsigned registers[4] = {0};
    __get_cpuid_count(7, 1, &registers[0], &registers[1], &registers[2], &registers[3]);
    return registers[0] >> 4 & 1;
}

// The compiler's test also asks whether the system saves the wide registers.
bool isa_is_supported(Isa isa) {
    switch (isa) {
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case ISA_AVX_VNNI:
        return isa_is_supported(ISA_AVX2) && (isa_is_supported(ISA_AVX512_VNNI) || has_avx_vnni());
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
    case ISA_AVX512_VNNI:
        return isa_is_supported(ISA_AVX512) && __builtin_cpu_supports("avx512vnni");
    case ISA_AVX512_BF16:
        return isa_is_supported(ISA_AVX512_VNNI) && __builtin_cpu_supports("avx512bf16");
    default:
        return isa == ISA_C;
    }
}
#elif defined(__aarch64__)
bool isa_is_supported(Isa isa) {
#ifdef __linux__
    const bool has_dot = getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
    const bool has_i8mm = getauxval(AT_HWCAP2) & HWCAP2_I8MM;
#elif defined(__APPLE__)
    const bool has_dot = true; // Every Mac with an Arm processor has it.
    int has_i8mm = 0;
    sysctlbyname("hw.optional.arm.FEAT_I8MM", &has_i8mm, &(size_t){sizeof has_i8mm}, NULL, 0);
#else
    const bool has_dot = false;
    const bool has_i8mm = false;
#endif
    return isa == ISA_C || isa == ISA_NEON || (isa == ISA_NEON_DOT && has_dot) ||
           (isa == ISA_NEON_I8MM && has_dot && has_i8mm);
}
#else
bool isa_is_supported(Isa isa) {
    return isa == ISA_C;
}
#endif

Isa isa_best(void) {
    int isa = ISA_COUNT - 1;
    while (!isa_is_supported((Isa)isa))
        isa--;
    return (Isa)isa;
}
