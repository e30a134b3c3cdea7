#include "backends/cpu/program.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/spread.h"

static void place_once(Matrix *matrix, float **next) {
    if (matrix->words || !matrix->size)
        return;
    matrix->words = *next;
    *next += matrix->size;
}

typedef struct Packing {
    const Program *program;
    const Net *net;
    Net *spare;
} Packing;

static void pack_tensor(void *context, TensorId id, int thread) {
    (void)thread;
    const Packing *packing = context;
    if (!packing->program->matrices[id].words)
        return;
    matrix_pack(&packing->program->matrices[id], &packing->net->tensors[id]);
    if (packing->spare) {
        free(packing->spare->tensors[id].data);
        packing->spare->tensors[id].data = NULL;
    }
}

// Adds to each history step's weights those of the more recent steps. kernels/sparse.h then needs only the
// bits in which two steps differ.
static void accumulate_history(float *weights, size_t plane_size) {
    for (size_t at = STEP_PLANES * plane_size; at < HISTORY_PLANES * plane_size; at++)
        weights[at] += weights[at - STEP_PLANES * plane_size];
}

static size_t balance_part_size(const Matrix *matrix) {
    return matrix_takes(matrix, FORMAT_INT8) ? (size_t)round_up(matrix->inputs, INT8_RUN) : 0;
}

static bool reserve_balances(Program *program, Error *error) {
    for (int i = 0; i < program->matrix_count; i++)
        program->balance_size += 2 * balance_part_size(&program->matrices[i]);
    float *next = program->balances = calloc(program->balance_size + 1, sizeof(float));
    for (int i = 0; next && i < program->matrix_count; i++) {
        const size_t size = balance_part_size(&program->matrices[i]);
        if (size)
            program->matrices[i].balance = (Balance){next, next + size};
        next += 2 * size;
    }
    return next || FAIL(error, "out of memory");
}

bool program_build(Program *program, const Net *net, Net *spare, const Kernels *kernels, Error *error) {
    *program =
        (Program){.kernels = *kernels,
                  .instructions = calloc((size_t)net->op_count, sizeof(Instruction)),
                  .matrices = calloc((size_t)net->tensor_count + (size_t)net->op_count, sizeof(Matrix)),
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
        Matrix *weights = &program->matrices[op->weights];
        place_once(&program->matrices[op->bias], &next[0]);
        place_once(weights, &next[matrix_takes(weights, FORMAT_INT16)]);
        program->instructions[i] = (Instruction){*op, net_offset(net, op->in), net_offset(net, op->side),
                                                 net_offset(net, op->skip), net_offset(net, op->out)};
        if (op->kind == OP_ATTENTION) {
            program->instructions[i].op.weights = program->matrix_count;
            program->matrices[program->matrix_count++].head_depth = op->outputs / op->heads;
        }
    }
    spread_over_matrices(pack_tensor, &(Packing){program, net, spare}, net->tensor_count, sizes[1]);
    for (const NetOp *op = net->ops; op < net->ops + net->op_count; op++)
        if (op->kind == OP_PLANES)
            accumulate_history(program->matrices[op->weights].words,
                               (size_t)op->window * op->window * op->outputs);
    return reserve_balances(program, error);
}

void program_free(Program *program) {
    pages_release(&program->full);
    pages_release(&program->narrowed);
    free(program->instructions);
    free(program->matrices);
    free(program->fast_matrices);
    free(program->balances);
    *program = (Program){0};
}
