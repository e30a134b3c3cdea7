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
    int count, matrix_count;
    size_t activation_size; // Floats per position.
    Pages full, narrowed;
} Program;

// The program keeps nothing of the net. If `spare` is that net, its tensors are freed along the way, so that
// both are never whole in memory. Call program_free() even after a failure.
bool program_build(Program *program, const Net *net, Net *spare, const Kernels *kernels, Error *error);
void program_free(Program *program);

// A program that borrows from one in fp32, and has some matrices of its own in other formats.
typedef struct Variant {
    Program program;
    size_t used; // Words of its own memory.
    int next;    // The first instruction whose weights may not be there yet.
} Variant;

// `formats` has a Format for each matrix. Call variant_free() even after a failure.
bool variant_start(Variant *variant, const Program *full, const uint8_t *formats, Error *error);

// Narrows one more matrix, that of the instruction `next`. False once all are done.
bool variant_advance(Variant *variant, const Program *full);
void variant_free(Variant *variant);

// Replaces the program by its variant for good, and gives the memory of the replaced matrices back.
void program_adopt(Program *program, Variant *variant);
