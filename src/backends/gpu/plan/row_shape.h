// How kernels/row.cl spreads a row over a work group's threads, and which rows it can hold.
#pragma once

#include "net/net.h"

// `row_threads` threads share a row. Each makes `pieces` loads of `vector` elements.
typedef struct RowShape {
    int vector, row_threads, pieces;
} RowShape;

// For a row of `width` elements, each of `element_size` bytes.
RowShape row_shape(int width, int element_size);

// Whether a row of that width fits the registers of a work group.
bool fits_one_pass(int width, int element_size);

// Whether the kernels can run that op in int8. Its input and output both go through kernels/row.cl.
bool plan_allows_int8(const NetOp *op);
