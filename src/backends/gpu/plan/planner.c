#include "backends/gpu/plan/planner.h"

int planner_temporary(Planner *planner, size_t size) {
    planner->buffers[planner->buffer_count].size = size;
    return planner->buffer_count++;
}

void command_define(Command *command, const char *macro, int value) {
    text_append(command->macros, sizeof command->macros, "#define %s %d\n", macro, value);
}

Command *planner_kernel(Planner *planner, const char *kernel, const char *family, int threads, Grid grid) {
    Command *command = &planner->plan->commands[planner->plan->count++];
    command->kernel = kernel;
    command->threads = threads;
    command->grid = grid;
    command_define(command, family, 1);
    command_define(command, "HALF", path_has(planner->path, CANDIDATE_FP16));
    command_define(command, "THREADS", threads);
    return command;
}

Command *planner_plain_kernel(Planner *planner, const char *kernel, const NetOp *op, Grid grid) {
    Command *command = planner_kernel(planner, kernel, "PLAIN_KERNELS", GROUP_SIZE, grid);
    command->slots[BUFFER_IN] = op->in;
    command->slots[BUFFER_SIDE] = op->side;
    command->slots[BUFFER_SKIP] = op->skip;
    command->slots[BUFFER_OUT] = op->out;
    command->tensors[KERNEL_WEIGHTS].id = op->weights;
    command->tensors[KERNEL_BIAS].id = op->bias;
    command->arguments = (KernelArguments){.rows = op->rows,
                                           .inputs = op->inputs,
                                           .outputs = op->outputs,
                                           .activation = (int)op->activation,
                                           .has_side = op->side != 0,
                                           .has_skip = op->skip != 0,
                                           .bias_rows = op->bias != 0,
                                           .epsilon = op->epsilon};
    return command;
}

Grid grid_of_threads(int threads) {
    return (Grid){threads, GROUP_SIZE, 1};
}

Grid grid_of_groups(int groups) {
    return (Grid){groups, 1, 1};
}

Grid grid_of_quads(int rows, int channels) {
    return grid_of_threads(rows * divide_up(channels, QUAD));
}

int planner_readers(const Planner *planner, BufferId buffer) {
    int count = 0;
    for (const NetOp *op = planner->net->ops; op < planner->net->ops + planner->net->op_count; op++)
        count += op->in == buffer || op->side == buffer || op->skip == buffer;
    return count;
}

const NetOp *planner_take(Planner *planner, OpKind kind, BufferId in) {
    const NetOp *op = planner->next;
    if (op == planner->net->ops + planner->net->op_count || op->kind != kind || op->in != in ||
        planner_readers(planner, in) != 1)
        return NULL;
    return planner->next++;
}

bool planner_is_int8(const Planner *planner, const NetOp *op) {
    return path_has_int8_op(planner->path, (int)(op - planner->net->ops)) && plan_allows_int8(op);
}
