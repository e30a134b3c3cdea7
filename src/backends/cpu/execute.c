#include "backends/cpu/execute.h"

#include "backends/cpu/convolution.h"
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

static size_t scratch_for(const NetOp *op, int positions) {
    if (op->kind == OP_CONVOLUTION)
        return convolution_scratch(op, positions);
    if (op->kind == OP_DENSE)
        return (size_t)MIN(positions * op->rows, MOST_NARROW_ROWS) *
               (size_t)row_words(FORMAT_INT16, op->inputs);
    if (op->kind == OP_ATTENTION)
        return head_scratch(op->outputs / op->heads);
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
    float scales[MOST_NARROW_ROWS];
    product.bias = call->bias;
    product.activation = op->activation;
    product.row_scales = scales;
    for (ptrdiff_t row = 0; row < rows; row += block) {
        product.rows = MIN(block, rows - (int)row);
        product.in = narrows ? call->scratch : call->in;
        product.skip = call->skip ? call->skip + row * op->outputs : NULL;
        product.out = call->out + row * op->outputs;
        if (narrows)
            kernels->narrow(call->in + row * op->inputs, product.rows, op->inputs, call->weights->balance,
                            call->scratch, scales);
        kernels->product(&product);
    }
}

static void run_convolution(const Call *call) {
    const Convolution convolution = {call->kernels, call->weights, call->count, call->scratch};
    for (int i = 0; i < call->count; i++)
        convolution_take(&convolution, i, call->in + (ptrdiff_t)i * SQUARES * call->op->inputs);
    convolution_multiply(&convolution);
    for (int i = 0; i < call->count; i++)
        convolution_give(&convolution, i, finish_at(call, i));
}

static void run_attention(const Call *call, ptrdiff_t position) {
    const NetOp *op = call->op;
    AttentionHead head = {
        .depth = op->outputs / op->heads, .channels = op->outputs, .scratch = call->scratch};
    for (ptrdiff_t i = 0; i < op->heads; i++) {
        head.queries = call->in + position * SQUARES * op->inputs + i * head.depth;
        head.logit_bias = call->side ? call->side + (position * op->heads + i) * SQUARES * SQUARES : NULL;
        head.out = call->out + position * SQUARES * op->outputs + i * head.depth;
        call->kernels->formats[call->weights->format].attend(&head);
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

float *program_step(const Program *program, int index, const Workspace *workspace, const Batch *batch) {
    const Instruction *step = &program->instructions[index];
    const int count = batch->count;
    const Call call = {&program->kernels,
                       &step->op,
                       &program->matrices[step->op.weights],
                       program->matrices[step->op.bias].words,
                       count,
                       workspace_buffer(workspace, step->in, count),
                       workspace_buffer(workspace, step->side, count),
                       workspace_buffer(workspace, step->skip, count),
                       workspace_buffer(workspace, step->out, count),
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

static BatchStatus run_in_chunks(const Program *program, const Workspace *workspace, const Batch *batch) {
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

// A request gets the formats that it asks for, whatever its neighbours get.
BatchStatus program_run(const Program *program, const Workspace *workspace, const Batch *batch) {
    for (int i = 0; i < batch->count; i++)
        batch->results[i].m = batch->results[i].error = 0;
    if (!program->fast_matrices)
        return run_in_chunks(program, workspace, batch);
    Program fast = *program;
    fast.matrices = program->fast_matrices;
    BatchStatus status = BATCH_DONE;
    for (int first = 0, end = 0; status == BATCH_DONE && first < batch->count; first = end) {
        const bool is_fast = batch->requests[first].may_be_fast;
        while (end < batch->count && batch->requests[end].may_be_fast == is_fast)
            end++;
        const Batch alike = {end - first, end - first, batch->requests + first, batch->results + first,
                             batch->cancel};
        status = run_in_chunks(is_fast ? &fast : program, workspace, &alike);
    }
    return status;
}
