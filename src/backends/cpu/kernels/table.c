// The build compiles this file once for each vector width, with SIMD_HEADER and KERNEL_TABLE set.
#include "backends/cpu/kernels/pointwise.h"
#include "backends/cpu/kernels/sparse.h"
#include "backends/cpu/kernels/winograd.h"

extern const Kernels KERNEL_TABLE;

const Kernels KERNEL_TABLE = {
    .panel = PANEL,
    .winograd_in = winograd_in,
    .winograd_out = winograd_out,
    .planes = convolve_planes,
    .board = sum_board_rows,
    .pool = pool,
    .excite = excite,
    .norm = norm,
    .gate = gate,
    .activate = activate,
    .dot = dot,
};
