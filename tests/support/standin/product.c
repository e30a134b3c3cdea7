// The arithmetic of the stand-ins for cuBLASLt and cuDNN.
#include "standin.h"

typedef float Floats __attribute__((vector_size(32), aligned(sizeof(float)), may_alias));

enum { WIDTH = sizeof(Floats) / sizeof(float), VECTORS = STANDIN_TILE / WIDTH };

// Adds to STANDIN_TILE sums the terms of the columns from `first` to before `end`.
static void add_terms(const float *tile, size_t leading, const float *vector, size_t first, size_t end,
                      float *sums) {
    Floats terms[VECTORS] = {0};
    for (size_t k = first; k < end; k++)
        for (int i = 0; i < VECTORS; i++)
            terms[i] += ((const Floats *)(tile + k * leading))[i] * vector[k];
    for (int i = 0; i < VECTORS; i++)
        ((Floats *)sums)[i] += terms[i];
}

void standin_multiply(const float *matrix, size_t padded_rows, size_t columns, const float *vector,
                      bool half_sums, float *product) {
    const size_t run = half_sums ? 16 : columns;
    memset(product, 0, padded_rows * sizeof *product);
    for (size_t first = 0; first < columns; first += run) {
        for (size_t row = 0; row < padded_rows; row += STANDIN_TILE)
            add_terms(matrix + row, padded_rows, vector, first, MIN(first + run, columns), product + row);
        for (size_t row = 0; half_sums && row < padded_rows; row++)
            product[row] = float_from_half(half_from_float(product[row]));
    }
}
