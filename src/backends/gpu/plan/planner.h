// What the files that make a plan share.
#pragma once

#include "backends/gpu/plan/commands.h"
#include "backends/gpu/plan/row_shape.h"
#include "chess/types.h"

// Buffers are numbered as in the net, and the plan's temporaries follow those. Number 0 stands for none.
typedef struct PlannedBuffer {
    size_t size; // In bytes for each position.
    // The buffers, or 0, in which the writer of this one has left a copy in the form that a reader wants:
    // rounded to int8, and transformed to Winograd's points.
    int in_int8, at_points;
    int last_use, slot; // Set by plan_slots(). `last_use` is the index of a command.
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

// Adds a buffer of `size` bytes for each position, and returns its number.
int planner_temporary(Planner *planner, size_t size);

// Appends a launch of a kernel that is compiled for one shape. The macro `family` selects it in the source,
// and command_define() adds the macros that give the shape.
Command *planner_kernel(Planner *planner, const char *kernel, const char *family, int threads, Grid grid);
void command_define(Command *command, const char *macro, int value);

// Appends a launch of a plain kernel, which takes its shape as arguments and so runs any net. It gets all of
// the op's operands.
Command *planner_plain_kernel(Planner *planner, const char *kernel, const NetOp *op, Grid grid);

// Grids for the plain kernels: so many threads for each position, so many work groups for each position, and
// a thread for every QUAD channels of each row.
Grid grid_of_threads(int threads);
Grid grid_of_groups(int groups);
Grid grid_of_quads(int rows, int channels);

// For fusing ops. If the next op is of that kind and is the only reader of `in`, this returns it, and it
// counts as planned. Otherwise NULL.
const NetOp *planner_take(Planner *planner, OpKind kind, BufferId in);

// The number of ops that read the buffer.
int planner_readers(const Planner *planner, BufferId buffer);

bool planner_is_int8(const Planner *planner, const NetOp *op);

// rows.c: the kernels that work on rows.

// Plans the tail, which leaves its result in the op's output. With CANDIDATE_ONE_PASS the same launch also
// does a norm and a gate, if those are the next ops.
void plan_tail(Planner *planner, const NetOp *op, Tail tail);

// Plans the tail of a product in int8. `tail.in` holds the integer sums, which are scaled by the ranges of
// the rows of `int8_input`.
void plan_int8_tail(Planner *planner, const NetOp *op, Tail tail, int int8_input);

void plan_norm_or_gate(Planner *planner, const NetOp *op);

// Returns the buffer that has the op's input in int8, and plans the rounding if no earlier command has done
// it.
int plan_int8_input(Planner *planner, const NetOp *op);

// products.c

void plan_dense(Planner *planner, const NetOp *op);
void plan_planes(Planner *planner, const NetOp *op);

// Plans the op's product alone, without its bias, skip and activation.
void plan_bare_product(Planner *planner, const NetOp *op, int in, int out);

// tower.c
void plan_convolution(Planner *planner, const NetOp *op);

// slots.c: replaces the commands' buffers by slots.
void plan_slots(Planner *planner);
