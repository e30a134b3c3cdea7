// The build compiles this file for each format and instruction set, with SIMD_HEADER, FORMAT and KERNEL_TABLE
// set.
#include "backends/cpu/kernels/narrow.h"
#include "backends/cpu/kernels/product.h"

static void narrow(const float *in, int rows, int inputs, float *words, RowScale *scales) {
    for (; OWN_FORMAT != FORMAT_FP32 && rows--; in += inputs, words += narrow_stride(FORMAT, inputs))
        *scales++ = narrow_row(FORMAT, in, inputs, words);
}

extern const FormatKernels KERNEL_TABLE;

const FormatKernels KERNEL_TABLE = {product, narrow, INT8_WEIGHT_LIMIT};
