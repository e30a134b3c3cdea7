#include "backends/gpu/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "backends/gpu/plan/planner.h"

// An op takes at most a transform, a product and another transform. Each of those writes at most two buffers.
enum { COMMANDS_PER_OP = 3, TEMPORARIES_PER_OP = 2 * COMMANDS_PER_OP };

static void plan_attention(Planner *planner, const NetOp *op) {
    const int depth = op->outputs / op->heads;
    if (!path_has(planner->path, CANDIDATE_TENSOR_ATTENTION) || depth % 8 ||
        depth > TENSOR_ATTENTION_MAX_DEPTH) {
        planner_plain_kernel(planner, "attention", op, grid_of_groups(op->heads))->arguments.variant =
            op->heads;
        return;
    }
    Command *command = planner_kernel(planner, "tensor_attention", "TENSOR_ATTENTION_KERNEL",
                                      TENSOR_ATTENTION_THREADS, grid_of_groups(op->heads));
    command_define(command, "HEADS", op->heads);
    command_define(command, "DEPTH", depth);
    command_define(command, "HAS_BIAS", op->side != 0);
    command->slots[BUFFER_IN] = op->in;
    command->slots[BUFFER_SIDE] = op->side;
    command->slots[BUFFER_OUT] = op->out;
}

int policy_variant_of(const NetOp *op) {
    if (op->kind == OP_POLICY_DENSE)
        return READ_DENSE;
    if (op->kind == OP_POLICY_CONVOLUTION)
        return READ_CONVOLUTION;
    return READ_ATTENTION;
}

static void plan_result(Planner *planner, const NetOp *op, int place) {
    planner_plain_kernel(planner, "copy_result", op, grid_of_threads(op->inputs))->arguments.variant = place;
}

static void plan_op(Planner *planner, const NetOp *op) {
    switch (op->kind) {
    case OP_PLANES:
        plan_planes(planner, op);
        break;
    case OP_BOARD:
        planner_plain_kernel(planner, "sum_board", op, grid_of_threads(op->outputs));
        break;
    case OP_CONVOLUTION:
        plan_convolution(planner, op);
        break;
    case OP_DENSE:
        plan_dense(planner, op);
        break;
    case OP_POOL:
    case OP_EXCITE:
        planner_plain_kernel(planner, op->kind == OP_POOL ? "pool" : "excite", op,
                             grid_of_quads(op->rows, op->outputs));
        break;
    case OP_NORM:
    case OP_GATE:
        plan_norm_or_gate(planner, op);
        break;
    case OP_ATTENTION:
        plan_attention(planner, op);
        break;
    case OP_POLICY_DENSE:
    case OP_POLICY_CONVOLUTION:
    case OP_POLICY_ATTENTION:
        planner_plain_kernel(planner, "policy", op, grid_of_groups(POLICY_GROUPS))->arguments.variant =
            policy_variant_of(op);
        break;
    case OP_VALUE:
        plan_result(planner, op, RESULT_VALUE);
        break;
    case OP_ERROR:
        plan_result(planner, op, RESULT_ERROR);
        break;
    case OP_MOVES_LEFT:
        plan_result(planner, op, RESULT_MOVES_LEFT);
        break;
    }
}

static bool are_alike(const Command *a, const Command *b) {
    const GpuProduct *p = &a->product;
    const GpuProduct *q = &b->product;
    return a->kind == b->kind && p->type == q->type && p->is_pedantic == q->is_pedantic &&
           p->matrices == q->matrices && p->rows == q->rows && p->inputs == q->inputs &&
           p->outputs == q->outputs && a->arguments.activation == b->arguments.activation &&
           a->arguments.bias_rows == b->arguments.bias_rows && a->arguments.has_skip == b->arguments.has_skip;
}

static void number_shapes(Plan *plan) {
    int shapes = 0;
    for (Command *command = plan->commands; command < plan->commands + plan->count; command++) {
        if (command->kind != COMMAND_PRODUCT)
            continue;
        const Command *first = plan->commands;
        while (!are_alike(first, command))
            first++;
        command->shape = first == command ? shapes++ : first->shape;
    }
}

bool plan_make(Plan *plan, const Net *net, const Device *device, const Path *path, Error *error) {
    *plan = (Plan){.commands = calloc((size_t)net->op_count * COMMANDS_PER_OP, sizeof(Command))};
    const int buffers = net->buffer_count + net->op_count * TEMPORARIES_PER_OP;
    Planner planner = {.plan = plan,
                       .net = net,
                       .device = device,
                       .path = path,
                       .buffers = calloc((size_t)buffers, sizeof(PlannedBuffer)),
                       .buffer_count = net->buffer_count,
                       .next = net->ops,
                       .element_size = path_has(path, CANDIDATE_FP16) ? 2 : 4};
    const bool ok = (plan->commands && planner.buffers) || FAIL(error, "out of memory");
    if (ok) {
        for (int i = 0; i < net->buffer_count; i++)
            planner.buffers[i].size = net->buffers[i].size * (size_t)planner.element_size;
        while (planner.next < net->ops + net->op_count)
            plan_op(&planner, planner.next++);
        plan_slots(&planner);
        number_shapes(plan);
    }
    free(planner.buffers);
    return ok;
}

void plan_free(Plan *plan) {
    free(plan->commands);
    *plan = (Plan){0};
}

size_t plan_largest_slot(const Plan *plan) {
    size_t largest = 1;
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        largest = MAX(largest, plan->slot_sizes[slot]);
    return largest;
}

bool plans_are_equal(const Plan *a, const Plan *b) {
    bool are_equal = a->count == b->count;
    for (int i = 0; i < a->count && are_equal; i++)
        are_equal = are_alike(&a->commands[i], &b->commands[i]) &&
                    strcmp(a->commands[i].macros, b->commands[i].macros) == 0;
    return are_equal;
}
