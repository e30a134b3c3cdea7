// Matrix products: by the vendor's library, or by one of our two kernels.
#include "backends/gpu/plan/planner.h"

static Tail tail_of(const NetOp *op) {
    return (Tail){op->out, op->bias, op->kind == OP_PLANES ? op->rows : 1, op->skip, op->activation};
}

static ProductType type_of(const Path *path) {
    if (!path_has(path, CANDIDATE_FP16))
        return PRODUCT_FP32;
    return path_has(path, CANDIDATE_HALF_SUMS) ? PRODUCT_FP16_SUMS : PRODUCT_FP16;
}

static void set_operands(Command *command, const NetOp *op, Layout layout, int in, Tail tail) {
    command->slots[BUFFER_IN] = in;
    command->slots[BUFFER_SKIP] = tail.skip;
    command->slots[BUFFER_OUT] = tail.in;
    command->tensors[KERNEL_WEIGHTS] = (TensorUse){op->weights, layout, op};
    command->tensors[KERNEL_BIAS].id = tail.bias;
    command->arguments.activation = (int)tail.activation;
    command->arguments.has_skip = tail.skip != 0;
    command->arguments.bias_rows = tail.bias ? tail.bias_rows : 0;
}

// The three add_*_product() functions each append a product that writes to `tail.in`, and does the tail
// itself.
static Command *add_library_product(Planner *planner, const NetOp *op, int in, Tail tail) {
    Command *command = planner_plain_kernel(planner, "finish", op, grid_of_quads(op->rows, op->outputs));
    const bool is_direct = op->kind == OP_CONVOLUTION && planner->device->convolves;
    command->kind = is_direct ? COMMAND_CONVOLUTION : COMMAND_PRODUCT;
    command->product = product_shape(op, planner->device);
    command->product.type = type_of(planner->path);
    command->product.is_pedantic = path_has(planner->path, CANDIDATE_PEDANTIC);
    if (is_direct && command->product.type == PRODUCT_FP16_SUMS)
        command->product.type = PRODUCT_FP16;
    set_operands(command, op, LAYOUT_ROWS, in, tail);
    return command;
}

static void add_portable_product(Planner *planner, const NetOp *op, int in, Tail tail) {
    const GpuProduct shape = product_shape(op, planner->device);
    const Grid grid = {shape.rows, PRODUCT_TILE, shape.matrices * divide_up(shape.outputs, PRODUCT_TILE)};
    Command *command = planner_kernel(planner, "product", "PRODUCT_KERNEL", PRODUCT_THREADS, grid);
    command_define(command, "ACTIVATION", (int)tail.activation);
    command->arguments =
        (KernelArguments){.rows = shape.rows, .inputs = shape.inputs, .outputs = shape.outputs};
    set_operands(command, op, LAYOUT_PACKED, in, tail);
}

static void add_tensor_product(Planner *planner, const NetOp *op, int in, Tail tail) {
    const bool is_int8 = planner_is_int8(planner, op);
    const Grid grid = {op->rows, TENSOR_PRODUCT_TILE, divide_up(op->outputs, TENSOR_PRODUCT_TILE)};
    Command *command =
        planner_kernel(planner, "tensor_product", "TENSOR_PRODUCT_KERNEL", PRODUCT_THREADS, grid);
    command_define(command, "ROWS", op->rows);
    command_define(command, "INPUTS", round_up(op->inputs, is_int8 ? INT8_ALIGNMENT : 1));
    command_define(command, "OUTPUTS", op->outputs);
    command_define(command, "IS_INT8", is_int8);
    command_define(command, "HALF_SUMS", !is_int8 && path_has(planner->path, CANDIDATE_HALF_SUMS));
    command_define(command, "HAS_BIAS", tail.bias != 0);
    command_define(command, "HAS_SKIP", tail.skip != 0);
    command_define(command, "ACTIVATION", (int)tail.activation);
    set_operands(command, op, is_int8 ? LAYOUT_INT8 : LAYOUT_ROWS, in, tail);
    if (is_int8)
        command->tensors[KERNEL_WEIGHTS2] = (TensorUse){op->weights, LAYOUT_INT8_SCALES, op};
}

// `own_product` means our portable kernel where the vendor's library cannot do a tail, as CLBlast cannot.
// That kernel then takes every layer.
static bool uses_portable_product(const Planner *planner) {
    return path_has(planner->path, CANDIDATE_OWN_PRODUCT) && !planner->device->fuses_epilogue;
}

// Whether to give the tail to the library. For a convolution that always pays: cuDNN's fast path takes the
// bias in any case, and leaves only an activation that it lacks.
static bool library_does_tail(const Planner *planner, const NetOp *op) {
    return planner->device->fuses_epilogue &&
           (op->activation == ACTIVATION_NONE || op->activation == ACTIVATION_RELU ||
            op->kind == OP_CONVOLUTION);
}

// Where the library can do a tail, it is hard to beat. So our kernel for tensor cores takes only the large
// layers whose activation the library lacks.
static bool uses_tensor_product(const Planner *planner, const NetOp *op) {
    return path_has(planner->path, CANDIDATE_OWN_PRODUCT) && op->kind == OP_DENSE && op->rows == SQUARES &&
           !library_does_tail(planner, op) && op->inputs % 8 == 0 && op->outputs % 8 == 0;
}

void plan_bare_product(Planner *planner, const NetOp *op, int in, int out) {
    if (uses_portable_product(planner))
        add_portable_product(planner, op, in, (Tail){.in = out});
    else
        add_library_product(planner, op, in, (Tail){.in = out});
}

// The library gives only the integer sums, and a pass over those scales them.
static void plan_int8_dense(Planner *planner, const NetOp *op) {
    const int in = plan_int8_input(planner, op);
    Tail tail = tail_of(op);
    if (path_has(planner->path, CANDIDATE_OWN_INT8)) {
        add_tensor_product(planner, op, in, tail);
        return;
    }
    tail.in = planner_temporary(planner, (size_t)op->rows * (size_t)op->outputs * sizeof(int32_t));
    Command *command = add_library_product(planner, op, in, (Tail){.in = tail.in});
    command->product.type = PRODUCT_INT8;
    command->product.inputs = round_up(op->inputs, INT8_ALIGNMENT);
    command->tensors[KERNEL_WEIGHTS].layout = LAYOUT_INT8;
    plan_int8_tail(planner, op, tail, in);
}

void plan_dense(Planner *planner, const NetOp *op) {
    if (planner_is_int8(planner, op)) {
        plan_int8_dense(planner, op);
    } else if (uses_portable_product(planner)) {
        add_portable_product(planner, op, op->in, tail_of(op));
    } else if (uses_tensor_product(planner, op)) {
        add_tensor_product(planner, op, op->in, tail_of(op));
    } else if (library_does_tail(planner, op)) {
        add_library_product(planner, op, op->in, tail_of(op));
    } else {
        plan_bare_product(planner, op, op->in, op->out);
        plan_tail(planner, op, tail_of(op));
    }
}

// The input layer: the planes' bits are expanded to numbers, and then multiplied. Its bias differs from
// square to square, which no library supports, so the tail is always ours.
void plan_planes(Planner *planner, const NetOp *op) {
    const int width = product_shape(op, planner->device).inputs;
    const int planes = planner_temporary(planner, (size_t)op->rows * (size_t)(width * planner->element_size));
    const NetOp expansion = {.rows = op->rows, .outputs = width, .out = planes};
    Command *command =
        planner_plain_kernel(planner, "expand_planes", &expansion, grid_of_quads(op->rows, width));
    command->arguments.variant = op->window;
    if (uses_portable_product(planner)) {
        add_portable_product(planner, op, planes, tail_of(op));
    } else {
        plan_bare_product(planner, op, planes, op->out);
        plan_tail(planner, op, tail_of(op));
    }
}
