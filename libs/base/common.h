// Small helpers that every layer uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

// To GCC on Windows, the format `printf` means that of Microsoft's old library, which MinGW replaces.
#if defined(_WIN32) && !defined(__clang__)
#define PRINTF_LIKE(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

// With a sanitizer's check at each access, the kernels' inlined copies would take minutes to compile.
#ifdef KEEP_LOOPS
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

static inline int divide_up(int value, int step) {
    return (value + step - 1) / step;
}

static inline int round_up(int value, int step) {
    return divide_up(value, step) * step;
}
