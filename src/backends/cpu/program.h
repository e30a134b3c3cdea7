// A net made ready for one table of kernels: its ops, with the weights packed in the order of their use.
#pragma once

#include "backends/cpu/kernels.h"
#include "os/memory.h"

typedef struct Instruction {
    NetOp op;
    const float *weights, *bias;
    ptrdiff_t in, side, skip, out; // The buffers' offsets, in floats per position; -1 for none.
} Instruction;

typedef struct Program {
    Kernels kernels;
    Instruction *instructions;
    int count;
    size_t activation_size; // Floats per position.
    int widest_convolution; // In channels; 0 if there is none.
    int widest_head;        // Channels of one attention head; likewise.
    Pages weights;
} Program;

// The program keeps nothing of the net. Call program_free() even after a failure.
bool program_build(Program *program, const Net *net, const Kernels *kernels, Error *error);
void program_free(Program *program);

// The floats in one packed matrix. A convolution has WINOGRAD_POINTS of them in a row.
size_t packed_size(const Kernels *kernels, int inputs, int outputs);

// A product with packed weights and rows that lie back to back. The caller fills in the arrays.
Product packed_product(const Kernels *kernels, const float *weights, int rows, int inputs, int outputs);
