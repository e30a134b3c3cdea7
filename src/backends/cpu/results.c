#include "backends/cpu/results.h"

#include "net/policy.h"

typedef struct Head {
    const NetOp *op;
    const float *weights, *bias;
} Head;

// A rank of the 3x3 window is one run of floats, both in the weights and on the board.
static float convolution_logit(const Kernels *kernels, const Head *head, const float *in,
                               const PolicyMove *move) {
    const ptrdiff_t channels = head->op->inputs;
    const int from_file = file_of(move->from);
    const int from_rank = rank_of(move->from);
    const int first_file = MAX(from_file - 1, 0);
    const int files = MIN(from_file + 1, 7) - first_file + 1;
    float logit = head->bias[move->plane];
    for (int rank = MAX(from_rank - 1, 0); rank <= MIN(from_rank + 1, 7); rank++) {
        const int tap = 3 * (rank - from_rank + 1) + first_file - from_file + 1;
        logit += kernels->dot(in + square_at(first_file, rank) * channels,
                              head->weights + (9 * move->plane + tap) * channels, files * (int)channels);
    }
    return logit;
}

static float attention_logit(const Kernels *kernels, const Head *head, const float *in,
                             const PolicyMove *move) {
    const ptrdiff_t row = head->op->inputs;
    const ptrdiff_t depth = row / 2;
    const float *key = in + move->to * row + depth;
    const float logit = kernels->dot(in + move->from * row, key, (int)depth);
    if (move->promotion == POLICY_PLAIN)
        return logit;
    return logit + kernels->dot(head->weights + move->promotion * depth, key, (int)depth) +
           kernels->dot(head->weights + 3 * depth, key, (int)depth);
}

static float logit_of(const Kernels *kernels, const Head *head, const float *in, int index) {
    const NetOp *op = head->op;
    if (op->kind == OP_POLICY_CONVOLUTION)
        return convolution_logit(kernels, head, in, policy_move(index));
    if (op->kind == OP_POLICY_ATTENTION)
        return attention_logit(kernels, head, in, policy_move(index));
    return head->bias[index] + kernels->dot(in, head->weights + (ptrdiff_t)index * op->inputs, op->inputs);
}

void write_result(const Kernels *kernels, const NetOp *op, const float *weights, const float *bias,
                  const float *in, const EvalRequest *request, EvalResult *result) {
    if (op->kind == OP_VALUE)
        eval_set_value(result, in, op->inputs);
    else if (op->kind == OP_ERROR)
        result->error = in[0];
    else if (op->kind == OP_MOVES_LEFT)
        result->m = in[0];
    else
        for (int i = 0; i < request->move_count; i++)
            result->logits[i] = logit_of(kernels, &(Head){op, weights, bias}, in, request->policy_indices[i]);
}
