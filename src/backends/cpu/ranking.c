#include "backends/cpu/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_worth_narrowing(const NetOp *op) {
    return op->kind == OP_CONVOLUTION ||
           (op->kind == OP_DENSE && (double)op->rows * op->inputs * op->outputs >= 1 << 16);
}

bool ranking_start(Ranking *ranking, const Program *full, Error *error) {
    const size_t count = (size_t)full->matrix_count;
    *ranking = (Ranking){*full, calloc(count * FORMAT_COUNT, sizeof(Change)), 0};
    ranking->probe.matrices = calloc(count, sizeof(Matrix));
    if (!ranking->changes || !ranking->probe.matrices)
        return FAIL(error, "out of memory");
    memcpy(ranking->probe.matrices, full->matrices, count * sizeof(Matrix));
    return true;
}

void ranking_free(Ranking *ranking) {
    free(ranking->probe.matrices);
    free(ranking->changes);
}

// The squared error as a fraction of the output's variance. The variance is taken within each channel, from
// the differences between neighbouring rows, so that a channel that is large and constant hides no error.
static double relative_noise(const float *exact, const float *found, int rows, int channels) {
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

// Measures what that format does to one instruction's output. If memory is short, the format is simply not
// offered.
static void try_format(Ranking *ranking, int index, Format format, const float *exact,
                       const Workspace *workspace, const Batch *batch) {
    const NetOp *op = &ranking->probe.instructions[index].op;
    Matrix *matrix = &ranking->probe.matrices[op->weights];
    const Matrix full = *matrix;
    Matrix narrow = matrix_layout_as(&full, format);
    narrow.words = calloc(narrow.size + KERNEL_SLACK, sizeof(float));
    if (!narrow.words)
        return;
    matrix_narrow(&narrow, &full, &ranking->probe.kernels);
    *matrix = narrow;
    const float *found = program_step(&ranking->probe, index, workspace, batch);
    *matrix = full;
    free(narrow.words);

    // Several ops may share a matrix, so the noise and the work add up.
    Change *change = &ranking->changes[op->weights * FORMAT_COUNT + (int)format];
    change->matrix = op->weights;
    change->format = format;
    change->noise += relative_noise(exact, found, batch->count * op->rows, op->outputs);
    change->work +=
        (double)(full.count > 1 ? WINOGRAD_POINTS * WINOGRAD_TILES : op->rows) * op->inputs * op->outputs;
}

void ranking_step(Ranking *ranking, int index, const Workspace *workspace, const Batch *batch) {
    const NetOp *op = &ranking->probe.instructions[index].op;
    float *out = program_step(&ranking->probe, index, workspace, batch);
    const size_t size = (size_t)batch->count * (size_t)op->rows * (size_t)op->outputs * sizeof(float);
    float *exact = is_worth_narrowing(op) ? malloc(size) : NULL;
    if (!exact)
        return;
    memcpy(exact, out, size);
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT; format++)
        if (ranking->probe.kernels.speeds[format] > 1 &&
            matrix_takes(&ranking->probe.matrices[op->weights], format))
            try_format(ranking, index, format, exact, workspace, batch);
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
// the lowest price. No change is priced below the one before it, so that sorting keeps their order. The
// formats that are offered come by rising speed.
static void add_path(Ranking *ranking, const Change options[FORMAT_COUNT]) {
    const float *speeds = ranking->probe.kernels.speeds;
    for (Change at = {.format = FORMAT_FP32};;) {
        Change best = {.price = INFINITY};
        for (Format format = at.format + 1; format < FORMAT_COUNT; format++) {
            Change next = options[format];
            next.saving = next.work / speeds[at.format] - next.work / speeds[format];
            next.price = fmax(next.noise - at.noise, 0) / next.saving;
            if (next.matrix && next.price <= best.price)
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

void ranking_sort(Ranking *ranking) {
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
