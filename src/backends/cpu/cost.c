#include "backends/cpu/cost.h"

// For each number that goes through them, roughly as profiles show.
enum { WINOGRAD_TRANSFORM = 12, SOFTMAX = 14, POINTWISE = 4 };
static const double NARROWING[FORMAT_COUNT] = {[FORMAT_BF16] = 2, [FORMAT_INT16] = 3, [FORMAT_INT8] = 8};

double op_cost(const NetOp *op, Format format, const Kernels *kernels) {
    const double inputs = (double)op->rows * op->inputs;
    const double outputs = (double)op->rows * op->outputs;
    const double speed = kernels->speeds[format];
    switch (op->kind) {
    case OP_DENSE:
        return (double)op->rows * row_words(format, op->inputs) * numbers_per_word(format) *
               (MAX(op->outputs, LINE) / speed + NARROWING[format]);
    case OP_CONVOLUTION:
        return WINOGRAD_POINTS * WINOGRAD_TILES * (double)op->inputs * op->outputs / speed +
               WINOGRAD_TRANSFORM * (inputs + outputs);
    case OP_ATTENTION:
        return 2 * SQUARES * outputs / speed + inputs * NARROWING[format] +
               (double)op->heads * SQUARES * SQUARES * SOFTMAX;
    default:
        return outputs * POINTWISE;
    }
}

double program_cost(const Program *program) {
    double cost = 0;
    for (int i = 0; i < program->count; i++)
        cost += op_cost(&program->instructions[i].op, FORMAT_FP32, &program->kernels);
    return cost;
}
