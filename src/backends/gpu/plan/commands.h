// What a plan consists of: a list of commands, and the sizes of the allocations that they use.
#pragma once

#include "backends/gpu/weights.h"

enum { MACROS_SIZE = 512, MAX_SLOTS = 32 };

// A slot is one allocation on the device, which several of the net's buffers use in turn. Slot 0 stands for
// none.
enum { SLOT_REQUESTS = 1, SLOT_RESULTS, FIRST_SHARED_SLOT };

// A command launches one of our kernels, or gives a product or a convolution to the vendor's library. If the
// library leaves the bias, the skip or the activation undone, our kernel `finish` follows it.
typedef enum { COMMAND_KERNEL, COMMAND_PRODUCT, COMMAND_CONVOLUTION } CommandKind;

// How many work groups a launch has. Each position brings `items` items of work, and every `per_group` items
// get `across` groups.
typedef struct Grid {
    int items, per_group, across;
} Grid;

typedef struct Command {
    CommandKind kind;
    const char *kernel;
    char macros[MACROS_SIZE]; // The #define lines that the kernel is compiled with.
    int threads;
    Grid grid;
    int slots[KERNEL_BUFFERS]; // Numbers of buffers, until plan_slots() replaces them by slots.
    TensorUse tensors[KERNEL_TENSORS];
    KernelArguments arguments; // Without the number of positions, which each launch fills in.
    GpuProduct product;        // For one position, and without its memory.
    int shape;                 // Numbers the different products from 0 on; equal ones share a number.
} Command;

typedef struct Plan {
    Command *commands;
    int count;
    size_t slot_sizes[MAX_SLOTS]; // In bytes for each position. Those past the last slot are 0.
} Plan;
