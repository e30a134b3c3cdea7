#include "backends/cpu/variant.h"

#include <stdlib.h>

#include "backends/cpu/spread.h"

// A variant's memory begins with this, of which only what is used costs anything.
enum { SCRATCH = MOST_SPREAD_THREADS * PACKING_SCRATCH };

// Lays out the matrices in those formats, and returns the words that they need. One that has the same format
// among `others` needs none.
static size_t lay_out(Matrix *matrices, const Program *full, const uint8_t *formats, const uint8_t *others) {
    size_t size = 0;
    for (int i = 0; i < full->matrix_count; i++) {
        matrices[i] = full->matrices[i];
        if (formats[i] == FORMAT_FP32)
            continue;
        matrices[i] = matrix_layout_as(&full->matrices[i], formats[i], &full->kernels);
        size += others && others[i] == formats[i] ? 0 : matrices[i].size;
    }
    return size;
}

// Gives them their words from `next` on, in the order of their use.
static void place(Matrix *matrices, const Program *full, const Matrix *others, float *next) {
    for (int i = 0; i < full->count; i++) {
        const TensorId id = full->instructions[i].op.weights;
        if (matrices[id].words || !matrices[id].size)
            continue;
        const bool is_shared = others && others[id].format == matrices[id].format;
        matrices[id].words = is_shared ? others[id].words : next;
        next += is_shared ? 0 : matrices[id].size;
    }
}

bool variant_start(Variant *variant, const Program *full, const uint8_t *formats, const uint8_t *fast_formats,
                   Error *error) {
    *variant = (Variant){.program = *full, .full = full};
    Program *program = &variant->program;
    program->matrices = calloc((size_t)full->matrix_count, sizeof(Matrix));
    program->fast_matrices = fast_formats ? calloc((size_t)full->matrix_count, sizeof(Matrix)) : NULL;
    if (!program->matrices || (fast_formats && !program->fast_matrices))
        return FAIL(error, "out of memory");
    const size_t size = lay_out(program->matrices, full, formats, NULL);
    const size_t fast_size = fast_formats ? lay_out(program->fast_matrices, full, fast_formats, formats) : 0;
    if (!pages_reserve(&program->narrowed, (SCRATCH + size + fast_size + KERNEL_SLACK) * sizeof(float),
                       "the net's weights", error))
        return false;
    float *words = (float *)program->narrowed.start + SCRATCH;
    place(program->matrices, full, NULL, words);
    if (fast_formats)
        place(program->fast_matrices, full, program->matrices, words + size);
    return true;
}

// Returns whether the matrix is still needed in fp32.
static bool fill(const Variant *variant, TensorId id, int thread) {
    const Program *program = &variant->program;
    const Matrix *usual = &program->matrices[id];
    const Matrix *fast = program->fast_matrices ? &program->fast_matrices[id] : usual;
    float *scratch = (float *)program->narrowed.start + (ptrdiff_t)thread * PACKING_SCRATCH;
    if (usual->format != FORMAT_FP32 && usual->words)
        matrix_narrow(usual, &variant->full->matrices[id], &program->kernels, scratch);
    if (fast->format != FORMAT_FP32 && fast->words != usual->words)
        matrix_narrow(fast, &variant->full->matrices[id], &program->kernels, scratch);
    return usual->format == FORMAT_FP32 || fast->format == FORMAT_FP32;
}

bool variant_advance(Variant *variant) {
    fill(variant, variant->next++, 0);
    return variant->next < variant->program.matrix_count;
}

void variant_free(Variant *variant) {
    pages_release(&variant->program.narrowed);
    free(variant->program.matrices);
    free(variant->program.fast_matrices);
    *variant = (Variant){0};
}

static void replace_matrix(void *context, TensorId id, int thread) {
    const Variant *variant = context;
    const Matrix *spent = &variant->full->matrices[id];
    if (!fill(variant, id, thread) && spent->words)
        pages_discard(spent->words, spent->size * sizeof(float));
}

bool program_narrow(Program *program, const uint8_t *formats, const uint8_t *fast_formats, Error *error) {
    Variant variant;
    if (!variant_start(&variant, program, formats, fast_formats, error)) {
        variant_free(&variant);
        return false;
    }
    spread_over_matrices(replace_matrix, &variant, program->matrix_count, program->full.size / sizeof(float));
    pages_discard(variant.program.narrowed.start, SCRATCH * sizeof(float));
    free(program->matrices);
    *program = variant.program;
    return true;
}
