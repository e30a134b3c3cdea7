#include "backends/cpu/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/cost.h"

bool is_worth_narrowing(const NetOp *op) {
    return op->kind == OP_CONVOLUTION || op->kind == OP_ATTENTION ||
           (op->kind == OP_DENSE && (double)op->rows * op->inputs * op->outputs >= 1 << 14);
}

bool ranking_start(Ranking *ranking, const Program *full, Error *error) {
    const size_t count = (size_t)full->matrix_count;
    *ranking = (Ranking){.probe = *full,
                         .noises = calloc((size_t)full->count, sizeof *ranking->noises),
                         .changes = calloc(count * FORMAT_COUNT, sizeof(Change))};
    ranking->probe.matrices = calloc(count, sizeof(Matrix));
    if (!ranking->noises || !ranking->changes || !ranking->probe.matrices)
        return FAIL(error, "out of memory");
    memcpy(ranking->probe.matrices, full->matrices, count * sizeof(Matrix));
    return true;
}

void ranking_free(Ranking *ranking) {
    free(ranking->probe.matrices);
    free(ranking->noises);
    free(ranking->changes);
}

// The variance is taken within each channel, from the differences between neighbouring rows, so that a
// channel that is large and constant hides no error.
double relative_noise(const float *exact, const float *found, int rows, int channels) {
    double noise = 0;
    double variance = 1e-30;
    for (ptrdiff_t at = 0, size = (ptrdiff_t)rows * channels; at < size; at++) {
        const double error = found[at] - exact[at];
        const double spread = exact[at] - exact[at + channels < size ? at + channels : at % channels];
        noise += error * error;
        variance += spread * spread / 2;
    }
    return isfinite(noise / variance) ? noise / variance : 1e30;
}

// The variance of `out` less `skip`, as a fraction of that of `out`. It is never 0.
static double branch_share(const float *out, const float *skip, int rows, int channels) {
    double branch = 1e-30;
    double whole = 1e-30;
    for (ptrdiff_t at = 0; at < (ptrdiff_t)(rows - 1) * channels; at++) {
        const double spread = out[at] - out[at + channels];
        const double added = spread - (skip[at] - skip[at + channels]);
        branch += added * added;
        whole += spread * spread;
    }
    return branch / whole;
}

// Measures what that format does to one instruction's output. Returns false if memory is short.
static bool try_format(Ranking *ranking, int index, Format format, const float *exact,
                       const Workspace *workspace, const Batch *batch) {
    const NetOp *op = &ranking->probe.instructions[index].op;
    Matrix *matrix = &ranking->probe.matrices[op->weights];
    const Matrix full = *matrix;
    Matrix narrow = matrix_layout_as(&full, format, &ranking->probe.kernels);
    narrow.words = malloc((narrow.size + PACKING_SCRATCH) * sizeof(float));
    if (!narrow.words)
        return false;
    matrix_narrow(&narrow, &full, &ranking->probe.kernels, narrow.words + narrow.size);
    *matrix = narrow;
    const float *found = program_step(&ranking->probe, index, workspace, batch);
    *matrix = full;
    free(narrow.words);
    ranking->noises[index][format] = relative_noise(exact, found, batch->count * op->rows, op->outputs);
    return true;
}

// The op at `join` has added a branch to the residual stream. An error within the branch has reached the
// stream only in the proportion that the branch has of it.
static void discount_branch(Ranking *ranking, int join, const float *out, const Workspace *workspace,
                            int positions) {
    const Instruction *steps = ranking->probe.instructions;
    const NetOp *op = &steps[join].op;
    const float *skip = workspace_buffer(workspace, steps[join].skip, positions);
    const double share = fmin(branch_share(out, skip, positions * op->rows, op->outputs), 1);
    for (int i = join - 1; i >= 0 && steps[i].op.out != op->skip; i--)
        for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
            ranking->noises[i][format] *= share;
}

void ranking_step(Ranking *ranking, int index, const Workspace *workspace, const Batch *batch) {
    const NetOp *op = &ranking->probe.instructions[index].op;
    float *out = program_step(&ranking->probe, index, workspace, batch);
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
        ranking->noises[index][format] = -1;
    if (op->skip)
        discount_branch(ranking, index, out, workspace, batch->count);
    if (!is_worth_narrowing(op))
        return;
    const size_t size = (size_t)batch->count * (size_t)op->rows * (size_t)op->outputs * sizeof(float);
    float *exact = malloc(size);
    ranking->has_gaps |= !exact;
    if (!exact)
        return;
    memcpy(exact, out, size);
    ranking->noises[index][FORMAT_FP32] = 0;
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
        if (ranking->probe.kernels.speeds[format] > 1 &&
            matrix_takes(&ranking->probe.matrices[op->weights], format))
            ranking->has_gaps |= !try_format(ranking, index, format, exact, workspace, batch);
    memcpy(out, exact, size);
    free(exact);
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left;
    const Change *b = right;
    if (a->price != b->price)
        return a->price < b->price ? -1 : 1;
    if (a->matrix != b->matrix)
        return a->matrix - b->matrix;
    return (int)a->format - (int)b->format;
}

// Adds one matrix's changes to the ranking. Starting from fp32, each change goes to the faster format with
// the lowest price. No change is priced below the one before it, so that sorting keeps their order.
static void add_path(Ranking *ranking, const Change options[FORMAT_COUNT]) {
    for (Change at = options[FORMAT_FP32];;) {
        Change best = {.price = INFINITY};
        for (Format format = at.format + 1; format < FORMAT_COUNT; format++) {
            Change next = options[format];
            next.saving = at.cost - next.cost;
            next.price = fmax(next.noise - at.noise, 0) / next.saving;
            if (next.matrix && next.saving > 0 && next.price <= best.price)
                best = next;
        }
        if (!best.matrix)
            return;
        best.price = fmax(best.price, at.price);
        at = ranking->changes[ranking->count++] = best;
    }
}

// Drops int8 where it would save little. In a convolutional net only the heads could take it, which would use
// up the allowed error and gain nothing.
static void drop_needless_int8(Ranking *ranking) {
    double savings[2] = {0};
    for (int i = 0; i < ranking->count; i++)
        savings[ranking->changes[i].format == FORMAT_INT8] += ranking->changes[i].saving;
    int kept = 0;
    for (int i = 0; i < ranking->count; i++)
        if (ranking->changes[i].format != FORMAT_INT8 || savings[true] > 0.15 * savings[false])
            ranking->changes[kept++] = ranking->changes[i];
    ranking->count = kept;
}

// Lists each matrix's options, by format. Several ops may share a matrix, so the noise and the cost add up.
static void list_options(Ranking *ranking) {
    for (int i = 0; i < ranking->probe.count; i++) {
        const NetOp *op = &ranking->probe.instructions[i].op;
        for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++) {
            if (ranking->noises[i][format] < 0)
                continue;
            Change *change = &ranking->changes[op->weights * FORMAT_COUNT + (int)format];
            change->matrix = op->weights;
            change->format = format;
            change->noise += ranking->noises[i][format];
            change->cost += op_cost(op, format, &ranking->probe.kernels);
        }
    }
}

void ranking_sort(Ranking *ranking) {
    list_options(ranking);
    for (int matrix = 0; matrix < ranking->probe.matrix_count; matrix++) {
        Change options[FORMAT_COUNT];
        memcpy(options, &ranking->changes[matrix * FORMAT_COUNT], sizeof options);
        add_path(ranking, options);
    }
    qsort(ranking->changes, (size_t)ranking->count, sizeof(Change), compare_changes);
    drop_needless_int8(ranking);
}

void ranking_apply(const Ranking *ranking, int count, uint8_t *formats) {
    memset(formats, FORMAT_FP32, (size_t)ranking->probe.matrix_count);
    for (int i = 0; i < count; i++)
        formats[ranking->changes[i].matrix] = (uint8_t)ranking->changes[i].format;
}
