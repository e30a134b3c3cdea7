#include "backends/cpu/execute.h"

#include "backends/cpu/results.h"

// An instruction with its buffers, for `count` positions.
typedef struct Call {
    const Kernels *kernels;
    const Instruction *instruction;
    int count;
    const float *in, *side, *skip;
    float *out, *scratch;
} Call;

// The spare cache line spreads the matrices over the cache's sets.
static ptrdiff_t winograd_stride(int positions, int channels) {
    return round_up(WINOGRAD_TILES * positions * channels, 32) + 16;
}

bool workspace_reserve(Workspace *workspace, const Program *program, int chunk, Error *error) {
    const size_t activations = program->activation_size * (size_t)chunk + KERNEL_SLACK;
    const size_t convolution =
        (WINOGRAD_POINTS + 1) * (size_t)winograd_stride(chunk, program->widest_convolution);
    const size_t attention = SQUARES * (size_t)(SQUARES + program->widest_head);
    const size_t floats = activations + MAX(convolution, attention) + KERNEL_SLACK;
    if (!pages_reserve(&workspace->pages, floats * sizeof(float), "the net's activations", error))
        return false;
    workspace->chunk = chunk;
    workspace->activations = workspace->pages.start;
    workspace->scratch = workspace->activations + activations;
    return true;
}

static Finish finish_at(const Call *call, int position) {
    const NetOp *op = &call->instruction->op;
    const ptrdiff_t at = (ptrdiff_t)position * op->rows * op->outputs;
    return (Finish){call->instruction->bias, call->skip ? call->skip + at : NULL, call->out + at,
                    op->activation};
}

static void run_dense(const Call *call) {
    const NetOp *op = &call->instruction->op;
    Product product = packed_product(call->kernels, call->instruction->weights, call->count * op->rows,
                                     op->inputs, op->outputs);
    product.in = call->in;
    product.bias = call->instruction->bias;
    product.skip = call->skip;
    product.out = call->out;
    product.activation = op->activation;
    call->kernels->product(&product);
}

// Each point's product overwrites the inputs of the point before, which are spent and still in cache.
static void run_convolution(const Call *call) {
    const Kernels *kernels = call->kernels;
    const NetOp *op = &call->instruction->op;
    const ptrdiff_t stride = winograd_stride(call->count, MAX(op->inputs, op->outputs));
    float *outputs = call->scratch;
    float *inputs = outputs + stride;
    for (ptrdiff_t i = 0; i < call->count; i++)
        kernels->winograd_in(call->in + i * SQUARES * op->inputs, op->inputs,
                             inputs + i * WINOGRAD_TILES * op->inputs, stride);

    Product product = packed_product(kernels, call->instruction->weights, WINOGRAD_TILES * call->count,
                                     op->inputs, op->outputs);
    const size_t matrix_size = packed_size(kernels, op->inputs, op->outputs);
    for (int point = 0; point < WINOGRAD_POINTS; point++, product.weights += matrix_size) {
        product.in = inputs + point * stride;
        product.out = outputs + point * stride;
        kernels->product(&product);
    }
    for (int i = 0; i < call->count; i++)
        kernels->winograd_out(outputs + (ptrdiff_t)i * WINOGRAD_TILES * op->outputs, stride, op->outputs,
                              finish_at(call, i));
}

// `queries` points at the head's first channel, in a position's [64, Q then K then V].
static void run_attention_head(const Call *call, const float *queries, const float *logit_bias, float *out) {
    const Kernels *kernels = call->kernels;
    const NetOp *op = &call->instruction->op;
    const int depth = op->outputs / op->heads;
    const float *keys = queries + op->outputs;
    float *logits = call->scratch;
    float *keys_by_channel = logits + (ptrdiff_t)SQUARES * SQUARES;
    for (ptrdiff_t square = 0; square < SQUARES; square++)
        for (ptrdiff_t c = 0; c < depth; c++)
            keys_by_channel[c * SQUARES + square] = keys[square * op->inputs + c];

    kernels->product(&(Product){.rows = SQUARES,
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
    kernels->product(&(Product){.rows = SQUARES,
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
    const NetOp *op = &call->instruction->op;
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
    const NetOp *op = &call->instruction->op;
    const float *weights = call->instruction->weights;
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
        write_result(kernels, call->instruction, call->in + op->rows * row, request, result);
    }
}

static float *buffer_at(const Workspace *workspace, ptrdiff_t offset, int count) {
    return offset < 0 ? NULL : workspace->activations + offset * count;
}

static bool run_chunk(const Program *program, const Workspace *workspace, const Batch *batch, int first,
                      int count) {
    for (const Instruction *step = program->instructions; step < program->instructions + program->count;
         step++) {
        if (batch_is_cancelled(batch))
            return false;
        const Call call = {&program->kernels,
                           step,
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
                run_on_position(&call, i, &batch->requests[first + i], &batch->results[first + i]);
    }
    return true;
}

BatchStatus program_run(const Program *program, const Workspace *workspace, const Batch *batch) {
    for (int i = 0; i < batch->count; i++)
        batch->results[i].m = batch->results[i].error = 0;
    // Even chunks, since each streams all the weights through the cache.
    for (int first = 0, chunks = divide_up(batch->count, workspace->chunk); chunks > 0; chunks--) {
        const int count = divide_up(batch->count - first, chunks);
        if (!run_chunk(program, workspace, batch, first, count))
            return BATCH_CANCELLED;
        first += count;
    }
    return BATCH_DONE;
}
