#include "backends/gpu/execute.h"

#include "backends/math/winograd.h"

enum { POINTS_PER_BOARD = WINOGRAD_POINTS * WINOGRAD_TILES };

static int scaled(int offset, int positions) {
    return offset < 0 ? -1 : offset * positions;
}

bool gpu_product_of(const GpuNet *net, const GpuStep *step, int positions, GpuProduct *product) {
    const NetOp *op = &step->op;
    *product = (GpuProduct){1,
                            positions * op->rows,
                            op->inputs,
                            op->outputs,
                            scaled(step->in, positions),
                            scaled(step->out, positions),
                            step->weights};
    if (op->kind == OP_PLANES) {
        product->inputs *= op->window * op->window;
        product->in = net->scratch * positions;
    } else if (op->kind == OP_CONVOLUTION && !net->device->convolves) {
        product->matrices = WINOGRAD_POINTS;
        product->rows = positions * WINOGRAD_TILES;
        product->in = net->scratch * positions;
        product->out = product->in + POINTS_PER_BOARD * op->inputs * positions;
    }
    return op->kind == OP_PLANES || op->kind == OP_CONVOLUTION || op->kind == OP_DENSE;
}

static void launch_groups(Stream *stream, Launch launch, Kernel kernel, int groups) {
    launch.kernel = kernel;
    launch.groups = groups;
    stream->device->ops->launch(stream, &launch);
}

static void launch_threads(Stream *stream, Launch launch, Kernel kernel, int threads) {
    launch_groups(stream, launch, kernel, divide_up(threads, GROUP_SIZE));
}

// A thread for each quad of the output.
static void launch_quads(Stream *stream, Launch launch, Kernel kernel) {
    const KernelArguments *a = &launch.arguments;
    launch_threads(stream, launch, kernel, a->positions * a->rows * divide_up(a->outputs, QUAD));
}

static void multiply_plainly(Stream *stream, const GpuProduct *product) {
    stream->device->ops->multiply(stream, product, &(Epilogue){.skip = -1});
}

static void run_planes(Stream *stream, Launch launch, const GpuProduct *product, int window) {
    Launch expand = launch;
    expand.arguments.out = product->in;
    expand.arguments.outputs = product->inputs;
    expand.arguments.variant = window;
    launch_quads(stream, expand, KERNEL_expand_planes);
    multiply_plainly(stream, product);
    launch.arguments.in = product->out;
    launch.arguments.bias_rows = launch.arguments.rows;
    launch_quads(stream, launch, KERNEL_finish);
}

static void run_winograd(Stream *stream, Launch launch, const GpuProduct *product) {
    Launch spread = launch;
    spread.arguments.out = product->in;
    launch_threads(stream, spread, KERNEL_winograd_in, product->rows * product->inputs);
    multiply_plainly(stream, product);
    launch.arguments.in = product->out;
    launch_threads(stream, launch, KERNEL_winograd_out, product->rows * product->outputs);
}

// Our kernel does what the vendor's library has not fused.
static void run_with_epilogue(Stream *stream, Launch launch, const GpuProduct *product, bool is_convolution) {
    const DeviceOps *ops = stream->device->ops;
    KernelArguments *a = &launch.arguments;
    Epilogue rest = {launch.bias, a->skip, (Activation)a->activation};
    (is_convolution ? ops->convolve : ops->multiply)(stream, product, &rest);
    a->in = product->out;
    a->bias_rows = rest.bias.address != 0;
    a->skip = rest.skip;
    a->activation = (int)rest.activation;
    if (a->bias_rows || a->skip >= 0 || a->activation != ACTIVATION_NONE)
        launch_quads(stream, launch, KERNEL_finish);
}

static void run_kernel(const GpuNet *net, Stream *stream, Launch launch, const NetOp *op) {
    KernelArguments *a = &launch.arguments;
    switch (op->kind) {
    case OP_BOARD:
        launch_threads(stream, launch, KERNEL_sum_board, a->positions * a->outputs);
        break;
    case OP_POOL:
    case OP_EXCITE:
        launch_quads(stream, launch, op->kind == OP_POOL ? KERNEL_pool : KERNEL_excite);
        break;
    case OP_NORM:
        launch_groups(stream, launch, KERNEL_layer_norm, a->positions * a->rows);
        break;
    case OP_GATE:
        a->variant = true;
        a->bias_rows = a->rows;
        launch_quads(stream, launch, KERNEL_finish);
        break;
    case OP_ATTENTION:
        a->variant = op->heads;
        launch_groups(stream, launch, KERNEL_attention, a->positions * op->heads);
        break;
    case OP_VALUE:
    case OP_ERROR:
    case OP_MOVES_LEFT:
        a->variant = op->kind == OP_VALUE   ? RESULT_VALUE
                     : op->kind == OP_ERROR ? RESULT_ERROR
                                            : RESULT_MOVES_LEFT;
        launch_threads(stream, launch, KERNEL_copy_result, a->positions * a->inputs);
        break;
    default:
        a->variant = net->policy_variant;
        launch_groups(stream, launch, KERNEL_policy, a->positions * POLICY_GROUPS);
    }
}

void gpu_enqueue(const GpuNet *net, Stream *stream, int positions) {
    for (const GpuStep *step = net->steps; step < net->steps + net->step_count; step++) {
        const NetOp *op = &step->op;
        const Launch launch = {.weights = step->weights,
                               .bias = step->bias,
                               .arguments = {.in = scaled(step->in, positions),
                                             .side = scaled(step->side, positions),
                                             .skip = scaled(step->skip, positions),
                                             .out = scaled(step->out, positions),
                                             .positions = positions,
                                             .rows = op->rows,
                                             .inputs = op->inputs,
                                             .outputs = op->outputs,
                                             .activation = (int)op->activation,
                                             .bias_rows = op->bias != 0,
                                             .epsilon = op->epsilon}};
        GpuProduct product;
        if (!gpu_product_of(net, step, positions, &product))
            run_kernel(net, stream, launch, op);
        else if (op->kind == OP_PLANES)
            run_planes(stream, launch, &product, op->window);
        else if (product.matrices > 1)
            run_winograd(stream, launch, &product);
        else
            run_with_epilogue(stream, launch, &product, op->kind == OP_CONVOLUTION);
    }
}
