// What the host and the GPU kernels agree on. The kernels' source includes this file too.
#pragma once

enum {
    GROUP_SIZE = 64,   // Threads in a work group of the plain kernels. Attention needs one for each square.
    QUAD = 4,          // Neighbouring channels that a thread of a plain pointwise kernel takes.
    POLICY_GROUPS = 8, // Work groups that share one position's moves.
    GPU_PLANES = 112,
    GPU_BOARD_PLANES = 12,
    GPU_CLOCK_PLANE = 109,
    GPU_MAX_MOVES = 416,
};

// Our two matrix products. A work group computes a square tile of the output.
enum {
    PRODUCT_THREADS = 128,
    PRODUCT_TILE = 64, // Packed weights have a multiple of this many outputs,
    PRODUCT_SLAB = 16, // and a multiple of this many inputs.
    TENSOR_PRODUCT_TILE = 128,
};

// Tensor attention has a warp for every 16 queries. With deeper heads its tiles outgrow local memory.
enum { TENSOR_ATTENTION_THREADS = 128, TENSOR_ATTENTION_MAX_DEPTH = 64 };

// A buffer in int8 is its rows, each padded to a multiple of INT8_ALIGNMENT, and then a RowRange for each.
// A matrix in int8 is its rows, padded likewise. Its scales are two vectors of floats: each output's step,
// and then the sum of each output's weights.
enum { INT8_ALIGNMENT = 16 };

// How a row in int8 is read: its integer q stands for the number q * step + middle.
typedef struct RowRange {
    float step, middle;
} RowRange;

// How the policy kernel reads a move: as an index, or as from + 64 * plane, or as from + 64 * to + 4096 *
// promotion.
enum { READ_DENSE, READ_CONVOLUTION, READ_ATTENTION };
enum { GPU_NO_PROMOTION = 3 };

typedef struct GpuRequest {
    unsigned squares[2 * GPU_PLANES]; // A plane's first four ranks, then its last.
    float clock;
    int move_count;
    unsigned short moves[GPU_MAX_MOVES];
} GpuRequest;

enum {
    RESULT_VALUE = 0,
    RESULT_MOVES_LEFT = 3,
    RESULT_ERROR = 4,
    RESULT_LOGITS = 8,
    RESULT_FLOATS = RESULT_LOGITS + GPU_MAX_MOVES
};

// Every kernel takes these buffers, then these tensors, and then KernelArguments. Most are null. A kernel
// that does several ops has the second one's tensors as weights2 and bias2, and likewise for a third.
enum { BUFFER_IN, BUFFER_SIDE, BUFFER_SKIP, BUFFER_OUT, BUFFER_EXTRA, BUFFER_REQUESTS, BUFFER_RESULTS };
enum { KERNEL_WEIGHTS, KERNEL_BIAS, KERNEL_WEIGHTS2, KERNEL_BIAS2, KERNEL_WEIGHTS3, KERNEL_BIAS3 };
enum { KERNEL_BUFFERS = BUFFER_RESULTS + 1, KERNEL_TENSORS = KERNEL_BIAS3 + 1 };

// A kernel that is compiled for one shape has that as macros, and reads little of this.
typedef struct KernelArguments {
    int positions;
    int rows, inputs, outputs; // For one position, as in NetOp.
    int activation;
    int has_side, has_skip;
    int bias_rows; // The rows of the bias, which repeat; 0 for no bias.
    int variant;   // A small choice, which the comment on each kernel explains.
    float epsilon;
} KernelArguments;
