// The one GPU executor: a pipeline's commands as launches and products, directly or through a graph.
#include "backends/gpu/pipeline.h"
#include "os/clock.h"

// Recording stops at the first size that takes longer than this: a search may have to wait for one recording,
// and a pass that slow gains little from a graph.
enum { LONGEST_RECORDING_MS = 50 };

static Launch launch_of(const Pipeline *pipeline, int stream, int index, int size) {
    const Command *command = &pipeline->plan.commands[index];
    const Grid grid = command->grid;
    Launch launch = {.kernel = pipeline->loaded[index].kernel,
                     .name = command->kernel,
                     .groups = divide_up(size * grid.items, grid.per_group) * grid.across,
                     .threads = command->threads,
                     .arguments = command->arguments};
    launch.arguments.positions = size;
    for (int i = 0; i < KERNEL_BUFFERS; i++)
        launch.operands[i] = pipeline->slots[stream][command->slots[i]];
    for (int i = 0; i < KERNEL_TENSORS; i++)
        launch.operands[KERNEL_BUFFERS + i] = pipeline->loaded[index].tensors[i];
    return launch;
}

GpuProduct pipeline_product(const Pipeline *pipeline, int stream, int index, int size, Epilogue *epilogue) {
    const Command *command = &pipeline->plan.commands[index];
    const DeviceMemory *slots = pipeline->slots[stream];
    const DeviceMemory *tensors = pipeline->loaded[index].tensors;
    const Path *path = &pipeline->path;
    GpuProduct product = command->product;
    product.rows *= size;
    product.in = slots[command->slots[BUFFER_IN]];
    product.out = slots[command->slots[BUFFER_OUT]];
    product.weights = tensors[KERNEL_WEIGHTS];
    // The library lists different algorithms for each batch size, and only those of the full batch were
    // timed.
    if (path_has(path, CANDIDATE_TIMED_ALGORITHMS) && size == pipeline_full_size(pipeline) &&
        command->shape < MAX_TIMED_SHAPES)
        product.algorithm = path->algorithms[command->shape];
    *epilogue = (Epilogue){tensors[KERNEL_BIAS], slots[command->slots[BUFFER_SKIP]],
                           (Activation)command->arguments.activation};
    return product;
}

void pipeline_enqueue_command(const Pipeline *pipeline, int stream, int index, int size) {
    const DeviceOps *ops = pipeline->context->device->ops;
    Stream *queue = pipeline->context->streams[stream];
    const CommandKind kind = pipeline->plan.commands[index].kind;
    Launch launch = launch_of(pipeline, stream, index, size);
    if (kind != COMMAND_KERNEL) {
        Epilogue rest;
        const GpuProduct product = pipeline_product(pipeline, stream, index, size, &rest);
        if (kind == COMMAND_CONVOLUTION)
            ops->convolve(queue, &product, &rest);
        else
            ops->multiply(queue, &product, &rest);
        if (!rest.bias.address && !rest.skip.address && rest.activation == ACTIVATION_NONE)
            return;
        launch.operands[BUFFER_IN] = product.out;
        launch.arguments.bias_rows = rest.bias.address != 0;
        launch.arguments.has_skip = rest.skip.address != 0;
        launch.arguments.activation = (int)rest.activation;
    }
    ops->launch(queue, &launch);
}

typedef struct Pass {
    const Pipeline *pipeline;
    int stream, size;
} Pass;

static void enqueue_pass(const void *context) {
    const Pass *pass = context;
    for (int index = 0; index < pass->pipeline->plan.count; index++)
        pipeline_enqueue_command(pass->pipeline, pass->stream, index, pass->size);
}

void pipeline_enqueue(const Pipeline *pipeline, int stream, int size) {
    const GpuContext *context = pipeline->context;
    if (pipeline->graphs[stream][size])
        context->device->ops->replay(context->streams[stream], pipeline->graphs[stream][size]);
    else
        enqueue_pass(&(Pass){pipeline, stream, size});
}

bool pipeline_record(Pipeline *pipeline, int size) {
    const GpuContext *context = pipeline->context;
    const DeviceOps *ops = context->device->ops;
    if (!path_has(&pipeline->path, CANDIDATE_GRAPHS))
        return true;
    for (int stream = 0; stream < context->stream_count && !pipeline->cannot_record; stream++) {
        if (pipeline->graphs[stream][size])
            continue;
        const Pass pass = {pipeline, stream, size};
        ops->drain(context->streams[stream]); // It also makes the device current on this thread.
        enqueue_pass(&pass);
        ops->drain(context->streams[stream]);
        pipeline->graphs[stream][size] = ops->record(context->streams[stream], (Work){enqueue_pass, &pass});
        pipeline->cannot_record = !pipeline->graphs[stream][size];
    }
    return !pipeline->cannot_record;
}

bool pipeline_lacks_graphs(const Pipeline *pipeline) {
    return path_has(&pipeline->path, CANDIDATE_GRAPHS) && !pipeline->cannot_record &&
           pipeline->recorded_up_to < pipeline->capacity;
}

void pipeline_record_next(Pipeline *pipeline) {
    const int size = pipeline_next_size(pipeline, pipeline->recorded_up_to);
    const double start = clock_ms();
    pipeline_record(pipeline, size);
    pipeline->recorded_up_to = clock_ms() - start > LONGEST_RECORDING_MS ? pipeline->capacity : size;
}
