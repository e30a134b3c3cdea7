// A net made ready for one table of kernels: its ops, with the weights packed in the order of their use.
// It starts out in fp32, and the narrower formats are made from that.
#pragma once

#include "backends/cpu/matrix.h"
#include "os/memory.h"

typedef struct Instruction {
    NetOp op;                      // Its tensors' numbers index the program's matrices.
    ptrdiff_t in, side, skip, out; // The buffers' offsets, in floats per position; -1 for none.
} Instruction;

typedef struct Program {
    Kernels kernels;
    Instruction *instructions;
    Matrix *matrices;
    Matrix *fast_matrices; // For the requests that may be fast. NULL if those run like all others.
    int count, matrix_count;
    size_t activation_size; // Floats per position.
    float *balances;        // The arrays of all the matrices' balances, which start as zeros.
    size_t balance_size;
    Pages full, narrowed;
} Program;

// The program keeps nothing of the net. If `spare` is that net, its tensors are freed along the way, so that
// both are never whole in memory. Call program_free() even after a failure.
bool program_build(Program *program, const Net *net, Net *spare, const Kernels *kernels, Error *error);
void program_free(Program *program);
