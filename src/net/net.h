// A net, lowered to one list of ops. Backends implement the ops and know no architecture.
// A net that comes only as an ONNX model has that in place of ops.
//
// An op reads and writes buffers. For each position a buffer holds [rows, channels] floats, channels
// last; rows is 64 (the squares), a head count, or 1. Flattening is just reading it with other sizes.
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "net/activation.h"
#include "net/onnx/model.h"

// Below, f is the op's activation, and a missing bias or skip counts as zero.
typedef enum {
    // out = f(bias + skip + the input planes convolved with weights). bias is [64, outputs]. weights is
    // [112, window, window, outputs]: entry [p, i, j] is what a 1 in plane p adds to the square that is
    // i - window/2 ranks and j - window/2 files from it.
    OP_PLANES,
    // out = bias + the row 12 * square + plane of weights [768, outputs] for each man on the board.
    OP_BOARD,
    // out = f(bias + skip + in convolved 3x3 with weights).
    OP_CONVOLUTION,
    // out = f(bias + skip + weights * in), row by row.
    OP_DENSE,
    // out [1, inputs] = the mean of in over the squares.
    OP_POOL,
    // out = f(sigmoid(z) * in + z' + skip), where side is [1, z then z'].
    OP_EXCITE,
    // out = weights * (in - mean) / sqrt(variance + epsilon) + bias, row by row.
    OP_NORM,
    // out = in * weights + bias, both [64, outputs].
    OP_GATE,
    // For each head, out = softmax(Q K' + side) V. in is [64, Q then K then V], with Q already scaled;
    // side, if any, is [heads, 64, 64].
    OP_ATTENTION,

    // The ops that give the results. The three policy ops compute the legal moves' logits only.
    OP_POLICY_DENSE,       // weights [1858, inputs], bias [1858].
    OP_POLICY_CONVOLUTION, // weights [planes, 3, 3, inputs], bias [planes].
    OP_POLICY_ATTENTION,   // in is [64, Q then K], Q scaled; weights [4, inputs / 2] offsets promotions.
    OP_VALUE,              // in is three logits for win, draw and loss, or one number for tanh.
    OP_ERROR,              // in is the square of the error that the net expects in its value.
    OP_MOVES_LEFT,         // in is the number of plies.
} OpKind;

// Indices into Net.tensors and Net.buffers. Entry 0 of both is unused, and means "none".
typedef int TensorId;
typedef int BufferId;

typedef struct NetOp {
    OpKind kind;
    Activation activation;
    int rows, inputs, outputs;    // inputs and outputs are channels per row.
    BufferId in, side, skip, out; // out never overlaps the others.
    TensorId weights, bias;
    int window;    // OP_PLANES: 1 or 3.
    int heads;     // OP_ATTENTION.
    float epsilon; // OP_NORM.
} NetOp;

typedef enum {
    TENSOR_PLAIN,  // Laid out as its op says.
    TENSOR_MATRIX, // [outputs, inputs], for OP_DENSE.
    TENSOR_FILTER, // [outputs, inputs, 3, 3], for OP_CONVOLUTION.
} TensorKind;

typedef struct Tensor {
    TensorKind kind;
    int outputs, inputs;
    size_t count;
    float *data;
} Tensor;

// Where a buffer lies among the activations, in floats per position.
// For a batch of n, it starts at n * offset.
typedef struct NetBuffer {
    size_t size, offset;
} NetBuffer;

typedef enum {
    LAYER_OUTPUT,        // The op's output.
    LAYER_SQUARE_PAIRS,  // The same, where each row is a [64, 64] matrix.
    LAYER_ATTENTION_MAP, // The softmax of an OP_ATTENTION, [heads, 64, 64], which no buffer holds.
} LayerContent;

// A result on the way through the net, which the library gives by name to those who study nets.
typedef struct NetLayer {
    char name[48];
    int op; // An index into Net.ops.
    LayerContent content;
} NetLayer;

// How a position is laid out for the net. The numbers are those of lc0's file format.
typedef enum {
    INPUT_CLASSICAL = 1,
    INPUT_CASTLING_PLANE = 2,
    INPUT_CANONICAL = 3,
    INPUT_HECTOPLIES = 4,
    INPUT_CANONICAL_V2 = 5,
    INPUT_HECTOPLIES_ARMAGEDDON = 132,
    INPUT_CANONICAL_V2_ARMAGEDDON = 133,
    INPUT_CERES = 1000, // Ours, for an ONNX model of Ceres's kind. No weight file or record may claim it.
} InputFormat;

// Whether a file or an option may name it, which is so for all but INPUT_CERES.
static inline bool input_format_exists(int64_t number) {
    return (number >= INPUT_CLASSICAL && number <= INPUT_CANONICAL_V2) ||
           number == INPUT_HECTOPLIES_ARMAGEDDON || number == INPUT_CANONICAL_V2_ARMAGEDDON;
}

// What the search must know of whatever evaluates its positions.
typedef struct NetTraits {
    InputFormat input_format;
    bool has_wdl, has_moves_left;
} NetTraits;

enum { NET_DESCRIPTION_SIZE = 8192 };

typedef struct Net {
    NetTraits traits;
    OnnxModel *onnx; // If it is not NULL, the net has no ops, tensors or buffers.
    NetOp *ops;
    Tensor *tensors;
    NetBuffer *buffers;
    NetLayer *layers; // In the order of their ops.
    int op_count, tensor_count, buffer_count, layer_count;
    size_t activation_size; // Floats per position, for all buffers together.
    uint64_t hash;          // Of the file and the choice of heads. Stored files name their net by it.
    char summary[96];       // Such as "6x64 SE tower".
    char description[NET_DESCRIPTION_SIZE]; // Lines of "Name: value"; for an ONNX model, in sections.
    atomic_int sharers;                     // How many hold the net besides the first; see net_share().
} Net;

// The buffer's offset in floats per position, or -1 for buffer 0, which means none.
static inline ptrdiff_t net_offset(const Net *net, BufferId buffer) {
    return buffer ? (ptrdiff_t)net->buffers[buffer].offset : -1;
}

// How to load a net: mainly which heads to use, by lc0's names. NULL is the default head.
typedef struct HeadChoice {
    const char *policy, *value;
    bool without_moves_left, with_error;
    bool ignores_unknown_fields; // If false, a net with fields that our schema lacks is refused.
    InputFormat input_format;    // For a bare ONNX model of lc0's kind, which states none. 0 is classical.
} HeadChoice;

// Gives the net one more holder. Its memory goes with the last holder's net_free().
Net *net_share(const Net *net);
void net_free(Net *net);

// The multiply-adds of one position, with convolutions counted as direct ones and the policy ops left out.
// An ONNX model counts as 0.
double net_multiply_adds(const Net *net);
