// The build compiles this file for each format and instruction set, with SIMD_HEADER, FORMAT and KERNEL_TABLE
// set.
#include "backends/cpu/kernels/attention.h"
#include "backends/cpu/kernels/int8.h"
#include "backends/cpu/kernels/narrow.h"
#include "backends/cpu/kernels/points.h"

static void narrow(const float *in, int rows, int inputs, Balance balance, float *words, float *scales) {
    if (OWN_FORMAT == FORMAT_INT8)
        narrow_to_8(in, rows, inputs, balance, words, scales);
    else if (OWN_FORMAT == FORMAT_INT16 && is_small_width(inputs))
        FOR_SMALL_WIDTH(width, inputs, narrow_to_16(FORMAT, in, rows, width, words, scales));
    else if (OWN_FORMAT != FORMAT_FP32)
        narrow_to_16(FORMAT, in, rows, inputs, words, scales);
}

static void pack(const PanelPacking *panel) {
    if (OWN_FORMAT == FORMAT_INT8)
        pack_to_8(panel);
    else if (OWN_FORMAT != FORMAT_FP32)
        pack_to_16(FORMAT, panel);
}

static void attend(const AttentionHead *head) {
    if (OWN_FORMAT == FORMAT_FP32)
        attend_in_fp32(head);
    else if (OWN_FORMAT == FORMAT_INT16)
        attend_in_int16(head);
}

extern const FormatKernels KERNEL_TABLE;

const FormatKernels KERNEL_TABLE = {product, narrow, pack, attend, multiply_points, INT8_HAS_SHORT_SUMS};
