// A tensor, laid out for one table of kernels.
#pragma once

#include "backends/cpu/kernels.h"

// A layer's weights are `count` matrices, one after another: 36 for a convolution, and otherwise 1. Each is
// cut into panels of outputs, as Product in kernels.h describes. In the integer formats each is preceded by
// its scales and offsets. A tensor that is no layer's weights has a count of 0, and stays as it is.
typedef struct Matrix {
    Format format;
    int count, inputs, outputs, panel;
    int depth;   // The rows of words in a panel.
    size_t size; // In words, of all of it; whole cache lines.
    float *words;
    Balance balance; // If it takes int8. The program owns the arrays.
    // Attention has no weights. Its matrix is empty, has this set, and is there to hold the op's format.
    int head_depth;
} Matrix;

// These two give only the layout: of a tensor in fp32, and of an fp32 matrix in another format. The caller
// then points `words` at memory, which for fp32 must be zeroed.
Matrix matrix_layout(const Kernels *kernels, const Tensor *tensor);
Matrix matrix_layout_as(const Matrix *full, Format format, const Kernels *kernels);

void matrix_pack(const Matrix *matrix, const Tensor *tensor);

// Fills `matrix` by rounding `full`, which has the same weights in fp32. `scratch` has PACKING_SCRATCH
// floats.
void matrix_narrow(const Matrix *matrix, const Matrix *full, const Kernels *kernels, float *scratch);

// Whether it can be computed in that format, and is large enough to gain by it.
bool matrix_takes(const Matrix *matrix, Format format);

// For each input of a dense layer in fp32, the sum of its weights' squares.
void matrix_input_squares(const Matrix *full, const Kernels *kernels, float *squares);

// The product with one of the matrices, for rows that lie back to back. The caller fills in the other arrays.
Product matrix_product(const Matrix *matrix, int index, int rows);
