// What follows a product, norms and gates: as plain kernels, or as one pass of kernels/row.cl.
#include "backends/gpu/plan/planner.h"

// The least threads in a work group. It takes several rows if one needs fewer.
enum { LEAST_THREADS = 128 };

static bool is_one_pass(const Planner *planner, const NetOp *op) {
    return path_has(planner->path, CANDIDATE_ONE_PASS) && fits_one_pass(op->outputs, planner->element_size);
}

// All that one launch does, in this order.
typedef struct RowPass {
    int rows, width;
    const NetOp *int8_product; // The product whose integer sums `tail.in` holds, or NULL.
    int int8_input;
    Tail tail;
    const NetOp *norm, *gate;
    BufferId out;
    bool is_only_rounding; // The pass only makes a copy in int8 of `out`, which is also `tail.in`.
} RowPass;

// Counts the ops that can take the pass's output in int8. Each row has a range of its own, so an op must read
// rows of the width that the pass writes.
static int int8_readers(const Planner *planner, const RowPass *pass) {
    int count = 0;
    for (const NetOp *op = planner->net->ops; op < planner->net->ops + planner->net->op_count; op++)
        count += op->in == pass->out && op->skip != pass->out && op->inputs == pass->width &&
                 planner_is_int8(planner, op);
    return count;
}

static void add_outputs(Planner *planner, const RowPass *pass, Command *command) {
    const int readers = int8_readers(planner, pass);
    const bool writes_real = !pass->is_only_rounding && readers < planner_readers(planner, pass->out);
    const bool writes_int8 = pass->is_only_rounding || readers > 0;
    command_define(command, "WRITES_REAL", writes_real);
    command_define(command, "WRITES_INT8", writes_int8);
    if (writes_real)
        command->slots[BUFFER_OUT] = pass->out;
    if (writes_int8) {
        const size_t row_size = (size_t)round_up(pass->width, INT8_ALIGNMENT) + sizeof(RowRange);
        command->slots[BUFFER_EXTRA] = planner_temporary(planner, (size_t)pass->rows * row_size);
        planner->buffers[pass->out].in_int8 = command->slots[BUFFER_EXTRA];
    }
}

static void add_pass(Planner *planner, const RowPass *pass) {
    const RowShape shape = row_shape(pass->width, planner->element_size);
    const int threads = MAX(shape.row_threads, LEAST_THREADS);
    const Tail *tail = &pass->tail;
    const NetOp *product = pass->int8_product;
    Command *command = planner_kernel(planner, "finish_row", "ROW_KERNEL", threads,
                                      (Grid){pass->rows, threads / shape.row_threads, 1});
    command_define(command, "ROWS", pass->rows);
    command_define(command, "WIDTH", pass->width);
    command_define(command, "VECTOR", shape.vector);
    command_define(command, "ROW_THREADS", shape.row_threads);
    command_define(command, "PIECES", shape.pieces);
    command_define(command, "INT8_INPUTS", product ? round_up(product->inputs, INT8_ALIGNMENT) : 0);
    command_define(command, "BIAS_ROWS", tail->bias ? tail->bias_rows : 0);
    command_define(command, "HAS_SKIP", tail->skip != 0);
    command_define(command, "ACTIVATION", (int)tail->activation);
    command_define(command, "HAS_NORM", pass->norm != NULL);
    command_define(command, "HAS_GATE", pass->gate != NULL);
    command->slots[BUFFER_IN] = tail->in;
    command->slots[BUFFER_SIDE] = pass->int8_input;
    command->slots[BUFFER_SKIP] = tail->skip;
    command->tensors[KERNEL_BIAS].id = tail->bias;
    if (product)
        command->tensors[KERNEL_WEIGHTS] = (TensorUse){product->weights, LAYOUT_INT8_SCALES, product};
    if (pass->norm) {
        command->tensors[KERNEL_WEIGHTS2].id = pass->norm->weights;
        command->tensors[KERNEL_BIAS2].id = pass->norm->bias;
        command->arguments.epsilon = pass->norm->epsilon;
    }
    if (pass->gate) {
        command->tensors[KERNEL_WEIGHTS3].id = pass->gate->weights;
        command->tensors[KERNEL_BIAS3].id = pass->gate->bias;
    }
    add_outputs(planner, pass, command);
}

static const NetOp *take_into(Planner *planner, RowPass *pass, OpKind kind) {
    const bool has_next = planner->next < planner->net->ops + planner->net->op_count;
    if (!has_next || planner->next->outputs != pass->width)
        return NULL;
    const NetOp *op = planner_take(planner, kind, pass->out);
    if (op)
        pass->out = op->out;
    return op;
}

// `pass` covers the ops up to `op`. This takes a following norm and gate into it, and appends its launch.
static void complete_pass(Planner *planner, const NetOp *op, RowPass pass) {
    pass.rows = op->rows;
    pass.width = op->outputs;
    pass.out = op->out;
    if (!pass.norm && !pass.gate)
        pass.norm = take_into(planner, &pass, OP_NORM);
    if (!pass.gate)
        pass.gate = take_into(planner, &pass, OP_GATE);
    add_pass(planner, &pass);
}

void plan_tail(Planner *planner, const NetOp *op, Tail tail) {
    if (!tail.bias && !tail.skip && tail.activation == ACTIVATION_NONE)
        return;
    if (is_one_pass(planner, op)) {
        complete_pass(planner, op, (RowPass){.tail = tail});
        return;
    }
    const NetOp rest = {.activation = tail.activation,
                        .rows = op->rows,
                        .outputs = op->outputs,
                        .in = tail.in,
                        .skip = tail.skip,
                        .out = op->out,
                        .bias = tail.bias};
    Command *command = planner_plain_kernel(planner, "finish", &rest, grid_of_quads(op->rows, op->outputs));
    command->arguments.bias_rows = tail.bias ? tail.bias_rows : 0;
}

void plan_int8_tail(Planner *planner, const NetOp *op, Tail tail, int int8_input) {
    complete_pass(planner, op, (RowPass){.int8_product = op, .int8_input = int8_input, .tail = tail});
}

void plan_norm_or_gate(Planner *planner, const NetOp *op) {
    const bool is_norm = op->kind == OP_NORM;
    if (is_one_pass(planner, op) && is_norm) {
        complete_pass(planner, op, (RowPass){.tail.in = op->in, .norm = op});
    } else if (is_one_pass(planner, op)) {
        complete_pass(planner, op, (RowPass){.tail.in = op->in, .gate = op});
    } else if (is_norm) {
        planner_plain_kernel(planner, "layer_norm", op, grid_of_groups(op->rows));
    } else {
        Command *command = planner_plain_kernel(planner, "finish", op, grid_of_quads(op->rows, op->outputs));
        command->arguments.variant = true;
        command->arguments.bias_rows = op->rows;
    }
}

int plan_int8_input(Planner *planner, const NetOp *op) {
    if (!planner->buffers[op->in].in_int8)
        add_pass(planner, &(RowPass){.rows = op->rows,
                                     .width = op->inputs,
                                     .tail.in = op->in,
                                     .out = op->in,
                                     .is_only_rounding = true});
    return planner->buffers[op->in].in_int8;
}
