// Our buffers are channels last. In ONNX a buffer takes one of two layouts, and keeps it from op to op:
// convolutions want planes, and everything else wants a matrix. So a tower stays in planes, where runtimes
// fuse and block its convolutions, and a transformer transposes only its input and its attention heads.
#include "net/onnx/layers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "net/policy.h"

enum { OPSET_WITH_LAYER_NORM = 17, OPSET_WITH_MISH = 18 };

// The moves that are no promotion to a queen, rook or bishop come first among the policy's indices.
enum { PLAIN_MOVES = 1792, PROMOTIONS = POLICY_SIZE - PLAIN_MOVES };

typedef struct Operand {
    OnnxName name;
    bool is_planes;     // [N, channels, 8, 8], or [N, channels, 1, 1] for one row. Else [N * rows, channels].
    int rows, channels; // Rows for each position.
} Operand;

typedef struct Exporter {
    OnnxWriter *writer;
    const Net *net;
    const OnnxModel *model;
    LayerStyle style;
    OnnxType type;
    Operand *buffers;         // By BufferId.
    OnnxName *matrices;       // By TensorId: those written for MatMul, which layers may share.
    OnnxName input_by_square; // [N, 8, 8, 112], once it has been written.
} Exporter;

static const float *data_of(const Exporter *e, TensorId tensor) {
    return e->net->tensors[tensor].data;
}

static OnnxName input_of(const Exporter *e) {
    OnnxName name;
    memcpy(name.text, e->model->ports[ONNX_INPUT].name, sizeof name.text);
    return name;
}

static OnnxName input_by_square(Exporter *e) {
    if (!e->input_by_square.text[0])
        e->input_by_square = writer_transpose(e->writer, input_of(e), DIMS(0, 2, 3, 1));
    return e->input_by_square;
}

// The operand as a matrix with that many columns, which may be another number than it was written with.
static OnnxName as_matrix(Exporter *e, Operand in, int channels) {
    if (in.is_planes && in.rows > 1)
        in.name = writer_transpose(e->writer, in.name, DIMS(0, 2, 3, 1));
    if (in.is_planes || in.channels != channels)
        return writer_reshape(e->writer, in.name, DIMS(-1, channels));
    return in.name;
}

static OnnxName as_planes(Exporter *e, Operand in) {
    if (in.is_planes)
        return in.name;
    if (in.rows == 1)
        return writer_reshape(e->writer, in.name, DIMS(-1, in.channels, 1, 1));
    return writer_transpose(e->writer, writer_reshape(e->writer, in.name, DIMS(-1, 8, 8, in.channels)),
                            DIMS(0, 3, 1, 2));
}

// With p = sigmoid(x) and t = p (2 - p), tanh(softplus(x)) is t / (2 - t). No step of that can overflow.
static OnnxName mish_by_sigmoid(Exporter *e, OnnxName x) {
    OnnxWriter *writer = e->writer;
    const OnnxName two = writer_scalar(writer, e->type, 2);
    const OnnxName p = writer_unary(writer, "Sigmoid", x);
    const OnnxName t = writer_binary(writer, "Mul", p, writer_binary(writer, "Sub", two, p));
    return writer_binary(writer, "Mul", x,
                         writer_binary(writer, "Div", t, writer_binary(writer, "Sub", two, t)));
}

static OnnxName mish(Exporter *e, OnnxName x) {
    OnnxWriter *writer = e->writer;
    if (e->style.alt_mish)
        return mish_by_sigmoid(e, x);
    if (writer->opset >= OPSET_WITH_MISH)
        return writer_unary(writer, "Mish", x);
    return writer_binary(writer, "Mul", x, writer_unary(writer, "Tanh", writer_unary(writer, "Softplus", x)));
}

static OnnxName activate(Exporter *e, OnnxName x, Activation activation) {
    OnnxWriter *writer = e->writer;
    switch (activation) {
    case ACTIVATION_RELU:
        return writer_unary(writer, "Relu", x);
    case ACTIVATION_RELU_SQUARED:
        x = writer_unary(writer, "Relu", x);
        return writer_binary(writer, "Mul", x, x);
    case ACTIVATION_MISH:
        return mish(e, x);
    case ACTIVATION_SWISH:
        return writer_binary(writer, "Mul", x, writer_unary(writer, "Sigmoid", x));
    case ACTIVATION_SELU:
        return writer_unary(writer, "Selu", x);
    case ACTIVATION_SIGMOID:
        return writer_unary(writer, "Sigmoid", x);
    case ACTIVATION_TANH:
        return writer_unary(writer, "Tanh", x);
    default:
        return x;
    }
}

// Adds the op's skip connection to `out`, and applies its activation.
static Operand finish(Exporter *e, const NetOp *op, Operand out) {
    if (op->skip) {
        const Operand skip = e->buffers[op->skip];
        const OnnxName term = out.is_planes ? as_planes(e, skip) : as_matrix(e, skip, out.channels);
        out.name = writer_binary(e->writer, "Add", out.name, term);
    }
    out.name = activate(e, out.name, op->activation);
    return out;
}

// Writes a Conv that keeps the size of the board. `filter` is [outputs, inputs, window, window]. `bias` may
// be NULL.
static OnnxName convolve(Exporter *e, OnnxName in, FloatView filter, const float *bias) {
    const int64_t window = filter.sizes.at[2];
    const int64_t pad = window / 2;
    const OnnxName weights = writer_weights(e->writer, e->type, filter.sizes, filter);
    const OnnxName terms =
        bias ? writer_floats(e->writer, e->type, DIMS(filter.sizes.at[0]), bias) : (OnnxName){""};
    return writer_node(e->writer,
                       (NodeSpec){"Conv",
                                  {in.text, weights.text, bias ? terms.text : NULL},
                                  .attributes = {list_attribute("kernel_shape", &DIMS(window, window)),
                                                 list_attribute("pads", &DIMS(pad, pad, pad, pad))}});
}

// Writes a Gemm. `matrix` is [outputs, inputs], where the inputs may be spread over several axes.
static OnnxName multiply_add(Exporter *e, OnnxName in, FloatView matrix, const float *bias) {
    int64_t inputs = 1;
    for (int i = 1; i < matrix.sizes.count; i++)
        inputs *= matrix.sizes.at[i];
    const OnnxName weights = writer_weights(e->writer, e->type, DIMS(matrix.sizes.at[0], inputs), matrix);
    const OnnxName terms = writer_floats(e->writer, e->type, DIMS(matrix.sizes.at[0]), bias);
    return writer_node(e->writer, (NodeSpec){"Gemm",
                                             {in.text, weights.text, terms.text},
                                             .attributes = {integer_attribute("transB", 1)}});
}

// A dense layer without a bias, which Gemm must have before opset 11.
static OnnxName multiply(Exporter *e, const NetOp *op) {
    OnnxName *weights = &e->matrices[op->weights];
    const Dims shape = DIMS(op->inputs, op->outputs);
    if (!weights->text[0])
        *weights = writer_weights(e->writer, e->type, shape,
                                  (FloatView){data_of(e, op->weights), shape, DIMS(1, op->inputs)});
    return writer_binary(e->writer, "MatMul", as_matrix(e, e->buffers[op->in], op->inputs), *weights);
}

// `count` of the outputs of a dense layer with a bias, from `first` on, before its skip and activation.
static Operand dense_outputs(Exporter *e, const NetOp *op, int first, int count) {
    const Operand in = e->buffers[op->in];
    const float *weights = data_of(e, op->weights) + (size_t)first * op->inputs;
    const float *bias = data_of(e, op->bias) + first;
    Operand out = {.rows = op->rows, .channels = count};
    if (in.is_planes && in.rows == SQUARES && op->rows == SQUARES) {
        const FloatView filter = {weights, DIMS(count, op->inputs, 1, 1), DIMS(op->inputs, 1, 0, 0)};
        out.name = convolve(e, in.name, filter, bias);
        out.is_planes = true;
    } else if (in.is_planes && op->rows == 1) { // The weights are reordered, so that the planes need not be.
        const FloatView by_plane = {weights, DIMS(count, in.channels, in.rows),
                                    DIMS(op->inputs, 1, in.channels)};
        out.name = multiply_add(e, writer_reshape(e->writer, in.name, DIMS(-1, op->inputs)), by_plane, bias);
    } else {
        const FloatView matrix = {weights, DIMS(count, op->inputs), DIMS(op->inputs, 1)};
        out.name = multiply_add(e, as_matrix(e, in, op->inputs), matrix, bias);
    }
    return out;
}

// The buffer that the op reads as equal parts side by side, if any.
static BufferId parted_buffer(const NetOp *op) {
    if (op->kind == OP_ATTENTION || op->kind == OP_POLICY_ATTENTION)
        return op->in;
    return op->kind == OP_EXCITE ? op->side : 0;
}

static bool is_read_in_parts(const Net *net, const NetOp *producer) {
    for (const NetOp *op = producer + 1; op < net->ops + net->op_count; op++)
        if (parted_buffer(op) == producer->out)
            return true;
    return false;
}

// Splitting a tensor copies it, so the dense layer that makes the buffer is written once for each part
// instead.
static Operand read_part(Exporter *e, const NetOp *reader, int part, int part_count) {
    const NetOp *dense = reader - 1;
    while (dense->out != parted_buffer(reader))
        dense--;
    assert(dense->kind == OP_DENSE && dense->bias && !dense->skip && dense->activation == ACTIVATION_NONE);
    const int width = dense->outputs / part_count;
    return dense_outputs(e, dense, part * width, width);
}

static Operand write_dense(Exporter *e, const NetOp *op) {
    if (is_read_in_parts(e->net, op))
        return (Operand){0};
    if (op->bias)
        return finish(e, op, dense_outputs(e, op, 0, op->outputs));
    return finish(e, op, (Operand){multiply(e, op), false, op->rows, op->outputs});
}

static Operand write_convolution(Exporter *e, const NetOp *op) {
    const FloatView filter = {data_of(e, op->weights), DIMS(op->outputs, op->inputs, 3, 3),
                              DIMS(9 * op->inputs, 9, 3, 1)};
    const OnnxName out = convolve(e, as_planes(e, e->buffers[op->in]), filter, data_of(e, op->bias));
    return finish(e, op, (Operand){out, true, SQUARES, op->outputs});
}

// Applies Add or Mul to `in`, which is [N, 64 * channels], and a tensor with its own numbers for each square.
static OnnxName by_square(Exporter *e, const char *operation, OnnxName in, TensorId tensor, int channels) {
    const OnnxName numbers = writer_floats(e->writer, e->type, DIMS(SQUARES * channels), data_of(e, tensor));
    return writer_binary(e->writer, operation, in, numbers);
}

// A bias that is the same on all squares becomes the layer's own, so that a runtime can fuse the activation.
static Operand write_planes(Exporter *e, const NetOp *op) {
    const int64_t channels = op->outputs;
    const float *weights = data_of(e, op->weights);
    const float *bias = data_of(e, op->bias);
    bool is_uniform = true;
    for (int64_t i = channels; i < SQUARES * channels; i++)
        is_uniform &= bias[i] == bias[i - channels];
    Operand out = {.is_planes = op->window == 3, .rows = SQUARES, .channels = op->outputs};
    if (out.is_planes) { // The op says what a square scatters, and a filter what it gathers: the taps
                         // reverse.
        const FloatView filter = {weights + 8 * channels, DIMS(channels, INPUT_PLANES, 3, 3),
                                  DIMS(1, 9 * channels, -3 * channels, -channels)};
        out.name = convolve(e, input_of(e), filter, is_uniform ? bias : NULL);
    } else {
        const OnnxName in = writer_reshape(e->writer, input_by_square(e), DIMS(-1, INPUT_PLANES));
        if (is_uniform) {
            const FloatView matrix = {weights, DIMS(channels, INPUT_PLANES), DIMS(1, channels)};
            out.name = multiply_add(e, in, matrix, bias);
        } else {
            const OnnxName matrix = writer_floats(e->writer, e->type, DIMS(INPUT_PLANES, channels), weights);
            out.name = writer_binary(e->writer, "MatMul", in, matrix);
        }
    }
    if (!is_uniform) {
        const OnnxName sum =
            by_square(e, "Add", as_matrix(e, out, SQUARES * op->outputs), op->bias, op->outputs);
        out = (Operand){writer_reshape(e->writer, sum, DIMS(-1, channels)), false, SQUARES, op->outputs};
    }
    return finish(e, op, out);
}

static Operand write_board(Exporter *e, const NetOp *op) {
    const OnnxName men = writer_slice(e->writer, input_by_square(e), 3, 0, BOARD_PLANES);
    const FloatView matrix = {data_of(e, op->weights), DIMS(op->outputs, op->inputs), DIMS(1, op->outputs)};
    const OnnxName in = writer_reshape(e->writer, men, DIMS(-1, op->inputs));
    return (Operand){multiply_add(e, in, matrix, data_of(e, op->bias)), false, 1, op->outputs};
}

static Operand write_pool(Exporter *e, const NetOp *op) {
    return (Operand){writer_unary(e->writer, "GlobalAveragePool", as_planes(e, e->buffers[op->in])), true, 1,
                     op->outputs};
}

static Operand write_excite(Exporter *e, const NetOp *op) {
    Operand factors = read_part(e, op, 0, 2);
    factors.name = activate(e, factors.name, ACTIVATION_SIGMOID);
    const OnnxName terms = as_planes(e, read_part(e, op, 1, 2));
    const OnnxName in = as_planes(e, e->buffers[op->in]);
    const OnnxName scaled = writer_binary(e->writer, "Mul", in, as_planes(e, factors));
    return finish(e, op,
                  (Operand){writer_binary(e->writer, "Add", scaled, terms), true, SQUARES, op->outputs});
}

// (x - mean) / sqrt(variance + epsilon). It works in float32, since a square overflows float16 from 256 on.
static OnnxName standardize(Exporter *e, OnnxName x, float epsilon) {
    OnnxWriter *writer = e->writer;
    if (e->type != ONNX_FLOAT32)
        x = writer_cast(writer, x, ONNX_FLOAT32);
    const OnnxName centred = writer_binary(writer, "Sub", x, writer_mean(writer, x, 1));
    // Runtimes know a layer norm by its Pow, and fuse it again. That is what alt_layernorm is meant to avoid.
    OnnxName squares;
    if (e->style.alt_layernorm)
        squares = writer_binary(writer, "Mul", centred, centred);
    else
        squares = writer_binary(writer, "Pow", centred, writer_scalar(writer, ONNX_FLOAT32, 2));
    const OnnxName variance = writer_mean(writer, squares, 1);
    const OnnxName padded =
        writer_binary(writer, "Add", variance, writer_scalar(writer, ONNX_FLOAT32, epsilon));
    const OnnxName out = writer_binary(writer, "Div", centred, writer_unary(writer, "Sqrt", padded));
    return e->type == ONNX_FLOAT32 ? out : writer_cast(writer, out, e->type);
}

// LayerNormalization keeps its mean and variance in float32 unless it is told otherwise.
static Operand write_norm(Exporter *e, const NetOp *op) {
    OnnxWriter *writer = e->writer;
    const OnnxName in = as_matrix(e, e->buffers[op->in], op->inputs);
    const OnnxName gammas = writer_floats(writer, e->type, DIMS(op->outputs), data_of(e, op->weights));
    const OnnxName betas = writer_floats(writer, e->type, DIMS(op->outputs), data_of(e, op->bias));
    Operand out = {.rows = op->rows, .channels = op->outputs};
    if (writer->opset >= OPSET_WITH_LAYER_NORM && !e->style.alt_layernorm) {
        out.name = writer_node(writer, (NodeSpec){"LayerNormalization",
                                                  {in.text, gammas.text, betas.text},
                                                  .attributes = {integer_attribute("axis", 1),
                                                                 real_attribute("epsilon", op->epsilon)}});
    } else {
        const OnnxName scaled = writer_binary(writer, "Mul", standardize(e, in, op->epsilon), gammas);
        out.name = writer_binary(writer, "Add", scaled, betas);
    }
    return out;
}

static Operand write_gate(Exporter *e, const NetOp *op) {
    OnnxName flow = as_matrix(e, e->buffers[op->in], SQUARES * op->inputs);
    flow = by_square(e, "Mul", flow, op->weights, op->outputs);
    flow = by_square(e, "Add", flow, op->bias, op->outputs);
    return (Operand){writer_reshape(e->writer, flow, DIMS(-1, op->outputs)), false, SQUARES, op->outputs};
}

// Q, K or V as [N, 64, heads, depth], with its axes put in that order.
static OnnxName read_heads(Exporter *e, const NetOp *op, int part, Dims order) {
    const OnnxName all = as_matrix(e, read_part(e, op, part, 3), op->outputs);
    return writer_transpose(
        e->writer, writer_reshape(e->writer, all, DIMS(-1, SQUARES, op->heads, op->outputs / op->heads)),
        order);
}

static Operand write_attention(Exporter *e, const NetOp *op) {
    OnnxWriter *writer = e->writer;
    const OnnxName queries = read_heads(e, op, 0, DIMS(0, 2, 1, 3));
    const OnnxName keys = read_heads(e, op, 1, DIMS(0, 2, 3, 1));
    const OnnxName values = read_heads(e, op, 2, DIMS(0, 2, 1, 3));
    OnnxName logits = writer_binary(writer, "MatMul", queries, keys);
    if (op->side) {
        const OnnxName side = as_matrix(e, e->buffers[op->side], SQUARES * SQUARES);
        logits = writer_binary(writer, "Add", logits,
                               writer_reshape(writer, side, DIMS(-1, op->heads, SQUARES, SQUARES)));
    }
    const OnnxName mixed = writer_binary(writer, "MatMul", writer_softmax(writer, logits, 3), values);
    const OnnxName by_row = writer_transpose(writer, mixed, DIMS(0, 2, 1, 3));
    return (Operand){writer_reshape(writer, by_row, DIMS(-1, op->outputs)), false, SQUARES, op->outputs};
}

// Picks the listed columns of a matrix that has one row for each position.
static OnnxName gather_columns(Exporter *e, OnnxName in, const int64_t *columns, int count) {
    const OnnxName indices = writer_integers(e->writer, columns, count);
    return writer_node(
        e->writer,
        (NodeSpec){"Gather", {in.text, indices.text}, .attributes = {integer_attribute("axis", 1)}});
}

static OnnxName convolution_policy(Exporter *e, const NetOp *op) {
    const int64_t inputs = op->inputs;
    const int64_t planes = (int64_t)e->net->tensors[op->bias].count;
    const FloatView filter = {data_of(e, op->weights), DIMS(planes, inputs, 3, 3),
                              DIMS(9 * inputs, 1, 3 * inputs, inputs)};
    const OnnxName logits = convolve(e, as_planes(e, e->buffers[op->in]), filter, data_of(e, op->bias));
    int64_t columns[POLICY_SIZE];
    for (int i = 0; i < POLICY_SIZE; i++)
        columns[i] = SQUARES * policy_move(i)->plane + policy_move(i)->from;
    return gather_columns(e, writer_reshape(e->writer, logits, DIMS(-1, planes * SQUARES)), columns,
                          POLICY_SIZE);
}

// What each promotion adds to the logit of its plain move. The keys of the last rank give four numbers for
// each file: one for each of the three pieces, and one that all share.
static OnnxName promotion_offsets(Exporter *e, const NetOp *op, OnnxName keys) {
    OnnxWriter *writer = e->writer;
    const int width = op->inputs / 2;
    const OnnxName last_rank = writer_slice(writer, keys, 1, SQUARES - 8, SQUARES);
    const OnnxName weights =
        writer_weights(writer, e->type, DIMS(width, 4),
                       (FloatView){data_of(e, op->weights), DIMS(width, 4), DIMS(1, width)});
    const OnnxName by_file =
        writer_reshape(writer, writer_binary(writer, "MatMul", last_rank, weights), DIMS(-1, 32));
    int64_t own_columns[PROMOTIONS];
    int64_t shared_columns[PROMOTIONS];
    for (int i = 0; i < PROMOTIONS; i++) {
        const PolicyMove *move = policy_move(PLAIN_MOVES + i);
        own_columns[i] = 4 * file_of(move->to) + move->promotion;
        shared_columns[i] = 4 * file_of(move->to) + 3;
    }
    const OnnxName own = gather_columns(e, by_file, own_columns, PROMOTIONS);
    return writer_binary(writer, "Add", own, gather_columns(e, by_file, shared_columns, PROMOTIONS));
}

static OnnxName attention_policy(Exporter *e, const NetOp *op) {
    OnnxWriter *writer = e->writer;
    const int width = op->inputs / 2;
    const Dims shape = DIMS(-1, SQUARES, width);
    const OnnxName queries = writer_reshape(writer, as_matrix(e, read_part(e, op, 0, 2), width), shape);
    const OnnxName keys = writer_reshape(writer, as_matrix(e, read_part(e, op, 1, 2), width), shape);
    const OnnxName products =
        writer_binary(writer, "MatMul", queries, writer_transpose(writer, keys, DIMS(0, 2, 1)));
    const OnnxName logits = writer_reshape(writer, products, DIMS(-1, SQUARES * SQUARES));
    int64_t columns[POLICY_SIZE];
    for (int i = 0; i < POLICY_SIZE; i++)
        columns[i] = SQUARES * policy_move(i)->from + policy_move(i)->to;
    const OnnxName plain = gather_columns(e, logits, columns, PLAIN_MOVES);
    const OnnxName bare = gather_columns(e, logits, columns + PLAIN_MOVES, PROMOTIONS);
    const OnnxName promotions = writer_binary(writer, "Add", bare, promotion_offsets(e, op, keys));
    return writer_node(
        writer,
        (NodeSpec){"Concat", {plain.text, promotions.text}, .attributes = {integer_attribute("axis", 1)}});
}

static Operand write_output(Exporter *e, OnnxRole role, OnnxName result) {
    writer_node(e->writer, (NodeSpec){"Identity", {result.text}, .output = e->model->ports[role].name});
    return (Operand){0};
}

static Operand write_dense_policy(Exporter *e, const NetOp *op) {
    return write_output(e, ONNX_POLICY, dense_outputs(e, op, 0, POLICY_SIZE).name);
}

static Operand write_convolution_policy(Exporter *e, const NetOp *op) {
    return write_output(e, ONNX_POLICY, convolution_policy(e, op));
}

static Operand write_attention_policy(Exporter *e, const NetOp *op) {
    return write_output(e, ONNX_POLICY, attention_policy(e, op));
}

static Operand write_value(Exporter *e, const NetOp *op) {
    const OnnxName in = as_matrix(e, e->buffers[op->in], op->inputs);
    if (onnx_has(e->model, ONNX_VALUE))
        return write_output(e, ONNX_VALUE, activate(e, in, ACTIVATION_TANH));
    return write_output(e, ONNX_WDL, e->model->has_wdl_logits ? in : writer_softmax(e->writer, in, 1));
}

static Operand write_error(Exporter *e, const NetOp *op) {
    return write_output(e, ONNX_ERROR, as_matrix(e, e->buffers[op->in], 1));
}

static Operand write_moves_left(Exporter *e, const NetOp *op) {
    return write_output(e, ONNX_MOVES_LEFT, as_matrix(e, e->buffers[op->in], 1));
}

static const struct {
    const char *name; // In the names of its nodes and weights.
    Operand (*write)(Exporter *e, const NetOp *op);
} KINDS[] = {
    [OP_PLANES] = {"planes", write_planes},
    [OP_BOARD] = {"board", write_board},
    [OP_CONVOLUTION] = {"convolution", write_convolution},
    [OP_DENSE] = {"dense", write_dense},
    [OP_POOL] = {"pool", write_pool},
    [OP_EXCITE] = {"excite", write_excite},
    [OP_NORM] = {"norm", write_norm},
    [OP_GATE] = {"gate", write_gate},
    [OP_ATTENTION] = {"attention", write_attention},
    [OP_POLICY_DENSE] = {"policy", write_dense_policy},
    [OP_POLICY_CONVOLUTION] = {"policy", write_convolution_policy},
    [OP_POLICY_ATTENTION] = {"policy", write_attention_policy},
    [OP_VALUE] = {"value", write_value},
    [OP_ERROR] = {"error", write_error},
    [OP_MOVES_LEFT] = {"moves_left", write_moves_left},
};

void onnx_write_layers(OnnxWriter *writer, const Net *net, const OnnxModel *model, LayerStyle style) {
    Exporter e = {writer,
                  net,
                  model,
                  style,
                  model->ports[ONNX_INPUT].type,
                  .buffers = calloc((size_t)net->buffer_count, sizeof(Operand)),
                  .matrices = calloc((size_t)net->tensor_count, sizeof(OnnxName))};
    if (!e.buffers || !e.matrices)
        writer_fail(writer, "out of memory");
    for (int i = 0; i < net->op_count && e.buffers && e.matrices; i++) {
        const NetOp *op = &net->ops[i];
        writer_enter(writer, "/op%d_%s", i, KINDS[op->kind].name);
        e.buffers[op->out] = KINDS[op->kind].write(&e, op);
    }
    free(e.buffers);
    free(e.matrices);
}
