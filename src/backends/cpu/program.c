#include "backends/cpu/program.h"

#include <stdlib.h>
#include <string.h>

#include "backends/math/winograd_filter.h"

static int panel_of(const Kernels *kernels, int outputs) {
    return kernels->panel ? kernels->panel : outputs;
}

size_t packed_size(const Kernels *kernels, int inputs, int outputs) {
    return (size_t)inputs * (size_t)round_up(outputs, panel_of(kernels, outputs));
}

Product packed_product(const Kernels *kernels, const float *weights, int rows, int inputs, int outputs) {
    const ptrdiff_t panel = panel_of(kernels, outputs);
    return (Product){.rows = rows,
                     .inputs = inputs,
                     .outputs = outputs,
                     .weights = weights,
                     .in_stride = inputs,
                     .skip_stride = outputs,
                     .out_stride = outputs,
                     .weight_stride = panel,
                     .panel_stride = panel * inputs};
}

static void pack(const Kernels *kernels, const Tensor *tensor, float *out) {
    if (tensor->kind == TENSOR_PLAIN) {
        memcpy(out, tensor->data, tensor->count * sizeof *out);
        return;
    }
    const size_t inputs = (size_t)tensor->inputs;
    const size_t outputs = (size_t)tensor->outputs;
    const size_t panel = (size_t)panel_of(kernels, tensor->outputs);
    const size_t matrix_size = packed_size(kernels, tensor->inputs, tensor->outputs);
    for (size_t first = 0; first < outputs; first += panel) {
        for (size_t i = 0; i < inputs; i++) {
            for (size_t o = first; o < MIN(first + panel, outputs); o++) {
                float *slot = out + first * inputs + i * panel + (o - first);
                if (tensor->kind == TENSOR_MATRIX)
                    *slot = tensor->data[o * inputs + i];
                else
                    winograd_filter(tensor->data + 9 * (o * inputs + i), slot, matrix_size);
            }
        }
    }
}

// In whole cache lines.
static size_t space_for(const Kernels *kernels, const Tensor *tensor) {
    size_t size = tensor->count;
    if (tensor->kind != TENSOR_PLAIN)
        size = packed_size(kernels, tensor->inputs, tensor->outputs) *
               (tensor->kind == TENSOR_FILTER ? WINOGRAD_POINTS : 1);
    return (size + 15) / 16 * 16;
}

typedef struct Packer {
    const Net *net;
    const Kernels *kernels;
    const float **packed; // By tensor, since ops may share one.
    float *next;
} Packer;

static const float *pack_once(Packer *packer, TensorId id) {
    if (id && !packer->packed[id]) {
        packer->packed[id] = packer->next;
        pack(packer->kernels, &packer->net->tensors[id], packer->next);
        packer->next += space_for(packer->kernels, &packer->net->tensors[id]);
    }
    return packer->packed[id];
}

static void add_instruction(Program *program, Packer *packer, const NetOp *op) {
    const Net *net = packer->net;
    const float *bias = pack_once(packer, op->bias);
    program->instructions[program->count++] = (Instruction){
        .op = *op,
        .weights = pack_once(packer, op->weights),
        .bias = bias,
        .in = net_offset(net, op->in),
        .side = net_offset(net, op->side),
        .skip = net_offset(net, op->skip),
        .out = net_offset(net, op->out),
    };
    if (op->kind == OP_CONVOLUTION)
        program->widest_convolution = MAX(program->widest_convolution, MAX(op->inputs, op->outputs));
    if (op->kind == OP_ATTENTION)
        program->widest_head = MAX(program->widest_head, op->outputs / op->heads);
}

bool program_build(Program *program, const Net *net, const Kernels *kernels, Error *error) {
    *program = (Program){.kernels = *kernels, .activation_size = net->activation_size};
    size_t floats = KERNEL_SLACK;
    for (int i = 1; i < net->tensor_count; i++)
        floats += space_for(kernels, &net->tensors[i]);
    if (!pages_reserve(&program->weights, floats * sizeof(float), "the net's weights", error))
        return false;

    Packer packer = {net, kernels, calloc((size_t)net->tensor_count, sizeof(float *)),
                     program->weights.start};
    program->instructions = calloc((size_t)net->op_count, sizeof(Instruction));
    const bool allocated = packer.packed && program->instructions;
    for (int i = 0; allocated && i < net->op_count; i++)
        add_instruction(program, &packer, &net->ops[i]);
    free(packer.packed);
    return allocated || FAIL(error, "out of memory");
}

void program_free(Program *program) {
    pages_release(&program->weights);
    free(program->instructions);
    *program = (Program){0};
}
