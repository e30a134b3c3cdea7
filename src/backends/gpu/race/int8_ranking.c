// Ranks the layers that could run in int8, the most harmless first: by the error that each adds to its
// output, over the time that it saves. The CPU backend measures that error in fp32, on numbers that are
// rounded as a GPU rounds them.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/ranking.h"
#include "backends/gpu/plan/row_shape.h"
#include "backends/gpu/race/steps.h"

typedef struct PricedOp {
    double price;
    int op;
} PricedOp;

// A row of inputs has 254 steps over its range, and one of weights 127 on either side of zero.
static void round_rows(const float *from, int rows, int width, bool is_symmetric, float *to) {
    for (; rows--; from += width, to += width) {
        float above = 0;
        float below = 0;
        for (int i = 0; i < width; i++) {
            above = MAX(above, from[i]);
            below = MAX(below, -from[i]);
        }
        const float step = (is_symmetric ? 2 * MAX(above, below) : above + below) / 254 + 1e-30F;
        for (int i = 0; i < width; i++)
            to[i] = step * rintf(from[i] / step);
    }
}

// Runs that instruction with rounded inputs and weights, and then exactly. False if memory is short.
static bool price_op(const Net *net, Program *program, const Workspace *workspace, const Batch *batch,
                     PricedOp *priced) {
    const Instruction *step = &program->instructions[priced->op];
    const NetOp *op = &step->op;
    Matrix *matrix = &program->matrices[op->weights];
    const Matrix full = *matrix;
    Tensor rounded = net->tensors[op->weights];
    const int rows = batch->count * op->rows;
    const size_t in_size = (size_t)rows * (size_t)op->inputs;
    const size_t out_size = (size_t)rows * (size_t)op->outputs;
    float *words = calloc(full.size + rounded.count + in_size + out_size, sizeof(float));
    if (!words)
        return false;
    rounded.data = words + full.size;
    float *exact_in = rounded.data + rounded.count;
    float *found = exact_in + in_size;
    float *in = workspace_buffer(workspace, step->in, batch->count);

    memcpy(exact_in, in, in_size * sizeof(float));
    round_rows(exact_in, rows, op->inputs, false, in);
    round_rows(net->tensors[op->weights].data, op->outputs, op->inputs, true, rounded.data);
    matrix->words = words;
    matrix_pack(matrix, &rounded);
    memcpy(found, program_step(program, priced->op, workspace, batch), out_size * sizeof(float));
    *matrix = full;
    memcpy(in, exact_in, in_size * sizeof(float));
    priced->price =
        relative_noise(program_step(program, priced->op, workspace, batch), found, rows, op->outputs) /
        ((double)op->inputs * op->outputs);
    free(words);
    return true;
}

static int compare_prices(const void *left, const void *right) {
    const PricedOp *a = left;
    const PricedOp *b = right;
    if (a->price != b->price)
        return a->price < b->price ? -1 : 1;
    return a->op - b->op;
}

bool rank_int8_layers(Race *race) {
    const Net *net = race->context->net;
    const Kernels kernels = kernels_for(isa_best());
    Program program;
    Workspace workspace = {0};
    EvalResult results[RANKING_POSITIONS];
    const Batch batch = {RANKING_POSITIONS, RANKING_POSITIONS, race->trial.reference.requests, results, NULL};
    PricedOp priced[MAX_INT8_OPS];
    int count = 0;
    bool ok = program_build(&program, net, NULL, &kernels, &race->detail) &&
              workspace_reserve(&workspace, &program, RANKING_POSITIONS, &race->detail);
    for (int i = 0; ok && i < MIN(net->op_count, MAX_INT8_OPS); i++) {
        const NetOp *op = &net->ops[i];
        if (plan_allows_int8(op) && is_worth_narrowing(op) &&
            matrix_takes(&program.matrices[op->weights], FORMAT_INT8)) {
            priced[count].op = i;
            ok = price_op(net, &program, &workspace, &batch, &priced[count++]) ||
                 FAIL(&race->detail, "out of memory");
        } else {
            program_step(&program, i, &workspace, &batch);
        }
        race->link.pulse();
    }
    if (ok)
        qsort(priced, (size_t)count, sizeof *priced, compare_prices);
    for (int i = 0; ok && i < count; i++)
        race->int8_ranking[race->int8_count++] = priced[i].op;
    pages_release(&workspace.pages);
    program_free(&program);
    return ok;
}
