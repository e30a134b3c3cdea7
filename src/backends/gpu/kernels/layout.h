// What the host and the GPU kernels agree on. The kernels' source includes this file too.
#pragma once

// clang-format off
#define GPU_KERNELS(X) \
    X(expand_planes) X(sum_board) X(finish) X(pool) X(excite) X(layer_norm) X(winograd_in) X(winograd_out) \
    X(attention) X(policy) X(copy_result)
// clang-format on

enum {
    GROUP_SIZE = 64,   // Threads in every work group. Attention needs one for each square.
    QUAD = 4,          // Neighbouring channels that a thread of a pointwise kernel takes.
    POLICY_GROUPS = 8, // Work groups that share one position's moves.
    GPU_PLANES = 112,
    GPU_BOARD_PLANES = 12,
    GPU_CLOCK_PLANE = 109,
    GPU_MAX_MOVES = 416,
};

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

// Every kernel takes the activations, its weights and its bias, the requests, the results, and one of these.
typedef struct KernelArguments {
    int in, side, skip, out; // Offsets into the activations, in elements; -1 for none.
    int positions;
    int rows, inputs, outputs; // For one position, as in NetOp.
    int activation;
    int bias_rows; // The rows of the bias, which repeat; 0 for no bias.
    int variant;   // The kernel says what it means.
    float epsilon;
} KernelArguments;
