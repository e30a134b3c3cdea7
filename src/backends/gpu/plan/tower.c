// 3x3 convolutions: by cuDNN, or as a product between Winograd's two transforms.
#include "backends/gpu/plan/planner.h"
#include "backends/math/winograd.h"

// A thread of kernels/tower.cl needs 128 registers, and does better with 168. One of NVIDIA's multiprocessors
// has 65,536, so it can hold 512 such threads at most, and 384 in comfort.
enum { MAX_EXCITED_CHANNELS = 512, RESIDENT_THREADS = 384, WARP_THREADS = 32 };

static int points_buffer(Planner *planner, int channels) {
    return planner_temporary(planner, (size_t)WINOGRAD_POINTS * WINOGRAD_TILES *
                                          (size_t)(channels * planner->element_size));
}

// If the four ops of squeeze-excite follow the convolution, and one work group can hold all of its channels,
// this returns the first of them, and they count as planned. Otherwise NULL.
static const NetOp *take_squeeze_excite(Planner *planner, const NetOp *convolution) {
    static const OpKind KINDS[] = {OP_POOL, OP_DENSE, OP_DENSE, OP_EXCITE};
    const NetOp *ops = planner->next;
    if (ops + COUNT_OF(KINDS) > planner->net->ops + planner->net->op_count ||
        round_up(convolution->outputs, WARP_THREADS) >
            MIN(planner->device->max_threads, MAX_EXCITED_CHANNELS))
        return NULL;
    for (int i = 0; i < COUNT_OF(KINDS); i++)
        if (ops[i].kind != KINDS[i])
            return NULL;
    planner->next += COUNT_OF(KINDS);
    return ops;
}

static const NetOp *convolution_of(const Planner *planner, BufferId buffer) {
    const NetOp *next = planner->next;
    const bool has_next = next < planner->net->ops + planner->net->op_count;
    if (has_next && next->kind == OP_CONVOLUTION && next->in == buffer)
        return next;
    return NULL;
}

// Plans one launch of kernels/tower.cl for all that lies between this convolution's product and the next
// one's.
static void plan_fused_transform(Planner *planner, const NetOp *op, int products) {
    const NetOp *se = take_squeeze_excite(planner, op);
    const NetOp *last = se ? &se[3] : op;
    const int threads = se ? round_up(op->outputs, WARP_THREADS) : GROUP_SIZE;
    const bool writes_points = convolution_of(planner, last->out) != NULL;
    const bool writes_board = planner_readers(planner, last->out) > writes_points;
    Command *command = planner_kernel(planner, "between_convolutions", "TOWER_KERNEL", threads,
                                      grid_of_groups(divide_up(op->outputs, threads)));
    command_define(command, "RESIDENT_GROUPS", MAX(RESIDENT_THREADS / threads, 1));
    command_define(command, "CHANNELS", op->outputs);
    command_define(command, "ACTIVATION", (int)last->activation);
    command_define(command, "HAS_SKIP", last->skip != 0);
    command_define(command, "HIDDEN", se ? se[1].outputs : 0);
    command_define(command, "WRITES_BOARD", writes_board);
    command_define(command, "WRITES_POINTS", writes_points);
    command->slots[BUFFER_IN] = products;
    command->slots[BUFFER_SKIP] = last->skip;
    command->slots[BUFFER_OUT] = writes_board ? last->out : 0;
    command->tensors[KERNEL_BIAS].id = op->bias;
    if (se) {
        command_define(command, "HIDDEN_ACTIVATION", (int)se[1].activation);
        command->tensors[KERNEL_WEIGHTS2] = (TensorUse){se[1].weights, LAYOUT_TRANSPOSED, &se[1]};
        command->tensors[KERNEL_BIAS2].id = se[1].bias;
        command->tensors[KERNEL_WEIGHTS3] = (TensorUse){se[2].weights, LAYOUT_TRANSPOSED, &se[2]};
        command->tensors[KERNEL_BIAS3].id = se[2].bias;
    }
    if (writes_points) {
        command->slots[BUFFER_EXTRA] = points_buffer(planner, op->outputs);
        planner->buffers[last->out].at_points = command->slots[BUFFER_EXTRA];
    }
}

void plan_convolution(Planner *planner, const NetOp *op) {
    if (planner->device->convolves) {
        plan_dense(planner, op);
        return;
    }
    int points = planner->buffers[op->in].at_points;
    if (!points) {
        points = points_buffer(planner, op->inputs);
        const NetOp spread = {.inputs = op->inputs, .in = op->in, .out = points};
        planner_plain_kernel(planner, "winograd_in", &spread, grid_of_threads(WINOGRAD_TILES * op->inputs));
    }
    const int products = points_buffer(planner, op->outputs);
    plan_bare_product(planner, op, points, products);
    if (path_has(planner->path, CANDIDATE_FUSED_TOWER)) {
        plan_fused_transform(planner, op, products);
        return;
    }
    NetOp gather = *op;
    gather.in = products;
    gather.weights = 0;
    planner_plain_kernel(planner, "winograd_out", &gather, grid_of_threads(WINOGRAD_TILES * op->outputs));
}
