// A net's ops as the commands of one path: launches of our kernels, and products for the vendor's library.
// A plan is only a description, and touches no device.
#pragma once

#include "backends/gpu/weights.h"

enum { MACROS_SIZE = 512, MAX_SLOTS = 32 };

// A slot is one allocation, which buffers use in turn. Slot 0 is none.
enum { SLOT_REQUESTS = 1, SLOT_RESULTS, FIRST_SHARED_SLOT };

// Both kinds of product are followed by the plain kernel `finish`, if the library leaves it anything to do.
typedef enum { COMMAND_KERNEL, COMMAND_PRODUCT, COMMAND_CONVOLUTION } CommandKind;

// The work groups of a launch. A position has `items`, and `across` groups share every `per_group` of those.
typedef struct Grid {
    int items, per_group, across;
} Grid;

typedef struct Command {
    CommandKind kind;
    const char *kernel;
    char macros[MACROS_SIZE]; // What to compile that with.
    int threads;
    Grid grid;
    int slots[KERNEL_BUFFERS]; // Until the plan is complete, these are numbers of buffers.
    TensorUse tensors[KERNEL_TENSORS];
    KernelArguments arguments; // But for the positions.
    GpuProduct product;        // For one position, and without its memory.
    int shape;                 // Products that are alike have one number, from 0 on.
} Command;

typedef struct Plan {
    Command *commands;
    int count;
    size_t slot_sizes[MAX_SLOTS]; // In bytes for each position. Those past the last slot are 0.
} Plan;

// Call plan_free() even after a failure.
bool plan_make(Plan *plan, const Net *net, const Device *device, const Path *path, Error *error);
void plan_free(Plan *plan);

// In bytes for each position.
size_t plan_largest_slot(const Plan *plan);

// Whether the two do the same. A candidate that changes nothing in a net's plan is not worth a trial.
bool plans_are_equal(const Plan *a, const Plan *b);

// How the kernel of that policy op reads a move.
int policy_variant_of(const NetOp *op);

// Whether the kernels can run that op in int8.
bool plan_allows_int8(const NetOp *op);
