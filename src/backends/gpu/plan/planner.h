// What the files that make a plan share.
#pragma once

#include "backends/gpu/plan/plan.h"
#include "chess/types.h"

// A buffer is one of the net's, by its number there, or a temporary after those. 0 is none.
typedef struct PlannedBuffer {
    size_t size; // In bytes for each position.
    // Copies that its writer has made for a reader, or 0: in int8, and at Winograd's points.
    int in_int8, at_points;
    int last_use, slot; // Once all commands are there.
} PlannedBuffer;

typedef struct Planner {
    Plan *plan;
    const Net *net;
    const Device *device;
    const Path *path;
    PlannedBuffer *buffers;
    int buffer_count;
    const NetOp *next; // The first op that has no command yet.
    int element_size;
} Planner;

// What is still to be done to a product's output: f(in + bias + skip).
typedef struct Tail {
    int in;
    TensorId bias;
    int bias_rows;
    BufferId skip;
    Activation activation;
} Tail;

// planner.c

int planner_temporary(Planner *planner, size_t size);

// Appends a launch of a kernel that is compiled by itself, with the macro `family` and those that are added.
Command *planner_kernel(Planner *planner, const char *kernel, const char *family, int threads, Grid grid);
void command_define(Command *command, const char *macro, int value);

// Appends a launch of a plain kernel, with all of the op's operands.
Command *planner_plain_kernel(Planner *planner, const char *kernel, const NetOp *op, Grid grid);

// For the plain kernels: that many threads or work groups for each position, or a thread for each quad.
Grid grid_of_threads(int threads);
Grid grid_of_groups(int groups);
Grid grid_of_quads(int rows, int channels);

// The next op, which then counts as planned, if it is of that kind and the only reader of `in`. Or NULL.
const NetOp *planner_take(Planner *planner, OpKind kind, BufferId in);

// The number of ops that read the buffer.
int planner_readers(const Planner *planner, BufferId buffer);

bool planner_is_int8(const Planner *planner, const NetOp *op);

// rows.c: the kernels that work on rows.

// Does the tail in place, in the op's output. In one pass it takes a norm and a gate along, if they come
// next.
void plan_tail(Planner *planner, const NetOp *op, Tail tail);

// The same for the integer sums of the op's product in int8, of that input.
void plan_int8_tail(Planner *planner, const NetOp *op, Tail tail, int int8_input);

void plan_norm_or_gate(Planner *planner, const NetOp *op);

// The buffer with the op's input in int8.
int plan_int8_input(Planner *planner, const NetOp *op);

// Whether a row of that width fits the registers of a work group.
bool fits_one_pass(int width, int element_size);

// products.c

void plan_dense(Planner *planner, const NetOp *op);
void plan_planes(Planner *planner, const NetOp *op);

// The op's product, with nothing after it.
void plan_bare_product(Planner *planner, const NetOp *op, int in, int out);

// tower.c
void plan_convolution(Planner *planner, const NetOp *op);

// slots.c: replaces the commands' buffers by slots.
void plan_slots(Planner *planner);
