#include "backends/cpu/execute.h"

#include "backends/cpu/results.h"

// A dense layer narrows about this many bytes of its input at a time, which then stay in the cache.
enum { NARROW_BLOCK_BYTES = 128 << 10, MOST_NARROW_ROWS = 384, LEAST_NARROW_ROWS = 48 };

// An instruction with its buffers, for `count` positions.
typedef struct Call {
    const Kernels *kernels;
    const NetOp *op;
    const Matrix *weights;
    const float *bias;
    int count;
    const float *in, *side, *skip;
    float *out, *scratch;
} Call;

// The floats from one Winograd point's matrix to the next. It is an odd number of cache lines, so that the 36
// matrices do not compete for the same sets of the cache.
static ptrdiff_t winograd_stride(int positions, const NetOp *op) {
    return round_up(WINOGRAD_TILES * positions * round_up(MAX(op->inputs, op->outputs), 16), 32) + 16;
}

static size_t scratch_for(const NetOp *op, int positions) {
    if (op->kind == OP_CONVOLUTION)
        return (WINOGRAD_POINTS + 1) * (size_t)winograd_stride(positions, op);
    if (op->kind == OP_DENSE)
        return (size_t)MIN(positions * op->rows, MOST_NARROW_ROWS) *
               (size_t)narrow_stride(FORMAT_INT16, op->inputs);
    if (op->kind == OP_ATTENTION)
        return SQUARES * (size_t)(SQUARES + op->outputs / op->heads);
    return 0;
}

bool workspace_reserve(Workspace *workspace, const Program *program, int chunk, Error *error) {
    const size_t activations = program->activation_size * (size_t)chunk + KERNEL_SLACK;
    size_t scratch = 0;
    for (int i = 0; i < program->count; i++)
        scratch = MAX(scratch, scratch_for(&program->instructions[i].op, chunk));
    if (!pages_reserve(&workspace->pages, (activations + scratch + KERNEL_SLACK) * sizeof(float),
                       "the net's activations", error))
        return false;
    workspace->chunk = chunk;
    workspace->activations = workspace->pages.start;
    workspace->scratch = workspace->activations + activations;
    return true;
}

static Finish finish_at(const Call *call, int position) {
    const NetOp *op = call->op;
    const ptrdiff_t at = (ptrdiff_t)position * op->rows * op->outputs;
    return (Finish){call->bias, call->skip ? call->skip + at : NULL, call->out + at, op->activation};
}

static void run_dense(const Call *call) {
    const NetOp *op = call->op;
    const FormatKernels *kernels = &call->kernels->formats[call->weights->format];
    const bool narrows = call->weights->format != FORMAT_FP32;
    const int rows = call->count * op->rows;
    Product product = matrix_product(call->weights, 0, rows);
    const int most = CLAMP(NARROW_BLOCK_BYTES / (product.inputs * (int)sizeof(float)), LEAST_NARROW_ROWS,
                           MOST_NARROW_ROWS);
    const int block = narrows ? divide_up(rows, divide_up(rows, most)) : rows;
    RowScale scales[MOST_NARROW_ROWS];
    product.bias = call->bias;
    product.activation = op->activation;
    product.row_scales = scales;
    for (ptrdiff_t row = 0; row < rows; row += block) {
        product.rows = MIN(block, rows - (int)row);
        product.in = narrows ? call->scratch : call->in;
        product.skip = call->skip ? call->skip + row * op->outputs : NULL;
        product.out = call->out + row * op->outputs;
        if (narrows)
            kernels->narrow(call->in + row * op->inputs, product.rows, op->inputs, call->scratch, scales);
        kernels->product(&product);
    }
}

// Each Winograd point's product writes over the inputs of the point before, which are no longer needed and
// are still in the cache.
static void run_convolution(const Call *call) {
    const Kernels *kernels = call->kernels;
    const NetOp *op = call->op;
    const Format format = call->weights->format;
    const ptrdiff_t stride = winograd_stride(call->count, op);
    const ptrdiff_t position_size = WINOGRAD_TILES * matrix_product(call->weights, 0, 0).in_stride;
    float *outputs = call->scratch;
    float *inputs = outputs + stride;
    float scales[MAX_CHUNK];
    for (ptrdiff_t i = 0; i < call->count; i++)
        scales[i] = kernels->winograd_in(call->in + i * SQUARES * op->inputs, op->inputs, format,
                                         inputs + i * position_size, stride);
    for (int point = 0; point < WINOGRAD_POINTS; point++) {
        Product product = matrix_product(call->weights, point, WINOGRAD_TILES * call->count);
        product.in = inputs + point * stride;
        product.out = outputs + point * stride;
        kernels->formats[format].product(&product);
    }
    for (int i = 0; i < call->count; i++)
        kernels->winograd_out(outputs + (ptrdiff_t)i * WINOGRAD_TILES * op->outputs, stride, op->outputs,
                              scales[i], finish_at(call, i));
}

// `queries` points at the head's first channel, in a position's [64, Q then K then V].
static void run_attention_head(const Call *call, const float *queries, const float *logit_bias, float *out) {
    const Kernels *kernels = call->kernels;
    const NetOp *op = call->op;
    const int depth = op->outputs / op->heads;
    const float *keys = queries + op->outputs;
    float *logits = call->scratch;
    float *keys_by_channel = logits + (ptrdiff_t)SQUARES * SQUARES;
    for (ptrdiff_t square = 0; square < SQUARES; square++)
        for (ptrdiff_t c = 0; c < depth; c++)
            keys_by_channel[c * SQUARES + square] = keys[square * op->inputs + c];

    kernels->formats[FORMAT_FP32].product(&(Product){.rows = SQUARES,
                                                     .inputs = depth,
                                                     .outputs = SQUARES,
                                                     .in = queries,
                                                     .in_stride = op->inputs,
                                                     .weights = keys_by_channel,
                                                     .weight_stride = SQUARES,
                                                     .panel_stride = kernels->panel,
                                                     .skip = logit_bias,
                                                     .skip_stride = SQUARES,
                                                     .out = logits,
                                                     .out_stride = SQUARES});
    kernels->softmax(logits);
    kernels->formats[FORMAT_FP32].product(&(Product){.rows = SQUARES,
                                                     .inputs = SQUARES,
                                                     .outputs = depth,
                                                     .in = logits,
                                                     .in_stride = SQUARES,
                                                     .weights = keys + op->outputs,
                                                     .weight_stride = op->inputs,
                                                     .panel_stride = kernels->panel,
                                                     .out = out,
                                                     .out_stride = op->outputs});
}

static void run_attention(const Call *call, ptrdiff_t position) {
    const NetOp *op = call->op;
    const ptrdiff_t depth = op->outputs / op->heads;
    for (int head = 0; head < op->heads; head++) {
        const float *bias =
            call->side ? call->side + (position * op->heads + head) * SQUARES * SQUARES : NULL;
        run_attention_head(call, call->in + position * SQUARES * op->inputs + head * depth, bias,
                           call->out + position * SQUARES * op->outputs + head * depth);
    }
}

static void run_on_position(const Call *call, int position, const EvalRequest *request, EvalResult *result) {
    const Kernels *kernels = call->kernels;
    const NetOp *op = call->op;
    const float *weights = call->weights->words;
    const ptrdiff_t row = (ptrdiff_t)position * op->inputs; // Of a buffer with one row for each position.
    switch (op->kind) {
    case OP_PLANES:
        kernels->planes(&request->planes, weights, op->window, op->outputs, finish_at(call, position));
        break;
    case OP_BOARD:
        kernels->board(&request->planes, weights, op->outputs, finish_at(call, position));
        break;
    case OP_POOL:
        kernels->pool(call->in + SQUARES * row, op->inputs, call->out + row);
        break;
    case OP_EXCITE:
        kernels->excite(call->in + SQUARES * row, call->side + 2 * row, op->inputs,
                        finish_at(call, position));
        break;
    case OP_NORM:
        kernels->norm(call->in + op->rows * row, op->rows, op->inputs, weights, op->epsilon,
                      finish_at(call, position));
        break;
    case OP_GATE:
        kernels->gate(call->in + SQUARES * row, weights, SQUARES * op->inputs, finish_at(call, position));
        break;
    case OP_ATTENTION:
        run_attention(call, position);
        break;
    default:
        write_result(kernels, op, weights, call->bias, call->in + op->rows * row, request, result);
    }
}

static float *buffer_at(const Workspace *workspace, ptrdiff_t offset, int count) {
    return offset < 0 ? NULL : workspace->activations + offset * count;
}

float *program_step(const Program *program, int index, const Workspace *workspace, const Batch *batch) {
    const Instruction *step = &program->instructions[index];
    const int count = batch->count;
    const Call call = {&program->kernels,
                       &step->op,
                       &program->matrices[step->op.weights],
                       program->matrices[step->op.bias].words,
                       count,
                       buffer_at(workspace, step->in, count),
                       buffer_at(workspace, step->side, count),
                       buffer_at(workspace, step->skip, count),
                       buffer_at(workspace, step->out, count),
                       workspace->scratch};
    if (step->op.kind == OP_DENSE)
        run_dense(&call);
    else if (step->op.kind == OP_CONVOLUTION)
        run_convolution(&call);
    else
        for (int i = 0; i < count; i++)
            run_on_position(&call, i, &batch->requests[i], &batch->results[i]);
    return call.out;
}

BatchStatus program_run(const Program *program, const Workspace *workspace, const Batch *batch) {
    for (int i = 0; i < batch->count; i++)
        batch->results[i].m = batch->results[i].error = 0;
    // The chunks are of even size: each streams all the weights through the cache, which a tiny last one
    // would not repay.
    for (int first = 0, chunks = divide_up(batch->count, workspace->chunk); chunks > 0; chunks--) {
        const int count = divide_up(batch->count - first, chunks);
        const Batch chunk = {count, count, batch->requests + first, batch->results + first, NULL};
        for (int i = 0; i < program->count; i++) {
            if (batch_is_cancelled(batch))
                return BATCH_CANCELLED;
            program_step(program, i, workspace, &chunk);
        }
        first += count;
    }
    return BATCH_DONE;
}
