#include "backends/cpu/results.h"

#include "net/policy.h"

// A rank of the 3x3 window is one run of floats, both in the weights and on the board.
static float convolution_logit(const Kernels *kernels, const Instruction *instruction, const float *in,
                               const PolicyMove *move) {
    const ptrdiff_t channels = instruction->op.inputs;
    const int from_file = file_of(move->from);
    const int from_rank = rank_of(move->from);
    const int first_file = MAX(from_file - 1, 0);
    const int files = MIN(from_file + 1, 7) - first_file + 1;
    float logit = instruction->bias[move->plane];
    for (int rank = MAX(from_rank - 1, 0); rank <= MIN(from_rank + 1, 7); rank++) {
        const int tap = 3 * (rank - from_rank + 1) + first_file - from_file + 1;
        logit +=
            kernels->dot(in + square_at(first_file, rank) * channels,
                         instruction->weights + (9 * move->plane + tap) * channels, files * (int)channels);
    }
    return logit;
}

static float attention_logit(const Kernels *kernels, const Instruction *instruction, const float *in,
                             const PolicyMove *move) {
    const ptrdiff_t row = instruction->op.inputs;
    const ptrdiff_t depth = row / 2;
    const float *key = in + move->to * row + depth;
    const float logit = kernels->dot(in + move->from * row, key, (int)depth);
    if (move->promotion == POLICY_PLAIN)
        return logit;
    return logit + kernels->dot(instruction->weights + move->promotion * depth, key, (int)depth) +
           kernels->dot(instruction->weights + 3 * depth, key, (int)depth);
}

static float logit_of(const Kernels *kernels, const Instruction *instruction, const float *in, int index) {
    const NetOp *op = &instruction->op;
    if (op->kind == OP_POLICY_CONVOLUTION)
        return convolution_logit(kernels, instruction, in, policy_move(index));
    if (op->kind == OP_POLICY_ATTENTION)
        return attention_logit(kernels, instruction, in, policy_move(index));
    return instruction->bias[index] +
           kernels->dot(in, instruction->weights + (ptrdiff_t)index * op->inputs, op->inputs);
}

void write_result(const Kernels *kernels, const Instruction *instruction, const float *in,
                  const EvalRequest *request, EvalResult *result) {
    if (instruction->op.kind == OP_VALUE)
        eval_set_value(result, in, instruction->op.inputs);
    else if (instruction->op.kind == OP_MOVES_LEFT)
        result->m = in[0];
    else
        for (int i = 0; i < request->move_count; i++)
            result->logits[i] = logit_of(kernels, instruction, in, request->policy_indices[i]);
}
