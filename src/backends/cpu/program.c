#include "backends/cpu/program.h"

#include <stdlib.h>
#include <string.h>

static void pack_once(Program *program, const Net *net, Net *spare, TensorId id, float **next) {
    Matrix *matrix = &program->matrices[id];
    if (!id || matrix->words)
        return;
    matrix->words = *next;
    *next += matrix->size;
    matrix_pack(matrix, &net->tensors[id]);
    if (spare) {
        free(spare->tensors[id].data);
        spare->tensors[id].data = NULL;
    }
}

// Adds to each history step's weights those of the more recent steps. kernels/sparse.h then needs only the
// bits in which two steps differ.
static void accumulate_history(float *weights, size_t plane_size) {
    for (size_t at = STEP_PLANES * plane_size; at < HISTORY_PLANES * plane_size; at++)
        weights[at] += weights[at - STEP_PLANES * plane_size];
}

bool program_build(Program *program, const Net *net, Net *spare, const Kernels *kernels, Error *error) {
    *program = (Program){.kernels = *kernels,
                         .instructions = calloc((size_t)net->op_count, sizeof(Instruction)),
                         .matrices = calloc((size_t)net->tensor_count, sizeof(Matrix)),
                         .count = net->op_count,
                         .matrix_count = net->tensor_count,
                         .activation_size = net->activation_size};
    if (!program->instructions || !program->matrices)
        return FAIL(error, "out of memory");
    // The matrices that may be narrowed lie apart from the rest, so that their fp32 copies can be given back
    // in whole pages.
    size_t sizes[2] = {0};
    for (int i = 1; i < net->tensor_count; i++) {
        program->matrices[i] = matrix_layout(kernels, &net->tensors[i]);
        sizes[matrix_takes(&program->matrices[i], FORMAT_INT16)] += program->matrices[i].size;
    }
    if (!pages_reserve(&program->full, (sizes[0] + sizes[1] + KERNEL_SLACK) * sizeof(float),
                       "the net's weights", error))
        return false;
    float *next[2] = {program->full.start, (float *)program->full.start + sizes[0]};
    for (int i = 0; i < net->op_count; i++) {
        const NetOp *op = &net->ops[i];
        pack_once(program, net, spare, op->bias, &next[0]);
        pack_once(program, net, spare, op->weights,
                  &next[matrix_takes(&program->matrices[op->weights], FORMAT_INT16)]);
        if (op->kind == OP_PLANES)
            accumulate_history(program->matrices[op->weights].words,
                               (size_t)op->window * op->window * op->outputs);
        program->instructions[i] = (Instruction){*op, net_offset(net, op->in), net_offset(net, op->side),
                                                 net_offset(net, op->skip), net_offset(net, op->out)};
    }
    return true;
}

void program_free(Program *program) {
    pages_release(&program->full);
    pages_release(&program->narrowed);
    free(program->instructions);
    free(program->matrices);
    *program = (Program){0};
}

bool variant_start(Variant *variant, const Program *full, const uint8_t *formats, Error *error) {
    *variant = (Variant){.program = *full};
    Matrix *matrices = variant->program.matrices = calloc((size_t)full->matrix_count, sizeof(Matrix));
    if (!matrices)
        return FAIL(error, "out of memory");
    size_t size = KERNEL_SLACK;
    for (int i = 0; i < full->matrix_count; i++) {
        if (formats[i] == FORMAT_FP32) {
            matrices[i] = full->matrices[i];
        } else {
            matrices[i] = matrix_layout_as(&full->matrices[i], formats[i]);
            size += matrices[i].size;
        }
    }
    return pages_reserve(&variant->program.narrowed, size * sizeof(float), "the net's weights", error);
}

bool variant_advance(Variant *variant, const Program *full) {
    Program *program = &variant->program;
    for (; variant->next < program->count; variant->next++) {
        const TensorId id = program->instructions[variant->next].op.weights;
        Matrix *matrix = &program->matrices[id];
        if (id && !matrix->words) {
            matrix->words = (float *)program->narrowed.start + variant->used;
            variant->used += matrix->size;
            matrix_narrow(matrix, &full->matrices[id], &full->kernels);
            return true;
        }
    }
    return false;
}

void variant_free(Variant *variant) {
    pages_release(&variant->program.narrowed);
    free(variant->program.matrices);
    *variant = (Variant){0};
}

void program_adopt(Program *program, Variant *variant) {
    for (int i = 0; i < program->matrix_count; i++)
        if (variant->program.matrices[i].format != FORMAT_FP32)
            pages_discard(program->matrices[i].words, program->matrices[i].size * sizeof(float));
    free(program->matrices);
    *program = variant->program;
    *variant = (Variant){0};
}
