#include "backends/onnx/evaluator.h"

#include <stdlib.h>
#include <string.h>

// On one core, a run of more positions is no faster, since its activations leave the cache. It would also
// delay `stop`, which takes effect between runs.
enum { ONE_CORE_BATCH = 8, MANY_CORES_BATCH = 32 };

static bool is_on_cpu(const OnnxEvaluator *evaluator) {
    return evaluator->setup->provider->kind == PROVIDER_CPU;
}

static int largest_run(const OnnxSetup *setup) {
    if (setup->batch)
        return setup->batch * setup->steps;
    if (setup->provider->kind != PROVIDER_CPU)
        return MAX_BATCH;
    return MAX(setup->min_batch, setup->threads == 1 ? ONE_CORE_BATCH : MANY_CORES_BATCH);
}

int evaluator_usual_batch(const OnnxEvaluator *evaluator) {
    return MIN(evaluator->largest, evaluator->setup->batch ? MAX_BATCH : USUAL_GPU_BATCH);
}

// Ordinary memory works too, so a failure here is no error.
static void find_pinned_memory(OnnxEvaluator *evaluator) {
    const Runtime *runtime = evaluator->setup->runtime;
    OrtMemoryInfo *kind = NULL;
    Error ignored;
    OrtStatus *status = runtime->api.CreateMemoryInfo("CudaPinned", ORT_DEVICE_ALLOCATOR,
                                                      evaluator->setup->gpu, ORT_MEMORY_CPU_OUTPUT, &kind);
    if (!runtime_check(runtime, status, &ignored))
        return;
    runtime_check(runtime, runtime->api.CreateAllocator(evaluator->sessions[0], kind, &evaluator->pinned),
                  &ignored);
    runtime->api.ReleaseMemoryInfo(kind);
}

static bool start(OnnxEvaluator *evaluator, Error *error) {
    const OnnxSetup *setup = evaluator->setup;
    const OrtFunctions *api = &setup->runtime->api;
    for (int step = 0; step < setup->steps; step++) {
        evaluator->sessions[step] = session_create(setup, step, &evaluator->placement, error);
        if (!evaluator->sessions[step])
            return false;
    }
    if (setup->provider->vendor == VENDOR_NVIDIA)
        find_pinned_memory(evaluator);
    OrtStatus *status =
        api->CreateCpuMemoryInfo(ORT_DEVICE_ALLOCATOR, ORT_MEMORY_DEFAULT, &evaluator->host_memory);
    if (!status)
        status = api->CreateRunOptions(&evaluator->run_options);
    if (!status) // Otherwise each run would log as much as its session's creation.
        status = api->RunOptionsSetRunLogSeverityLevel(evaluator->run_options, ORT_LOG_WARNING);
    return runtime_check(setup->runtime, status, error);
}

OnnxEvaluator *evaluator_open(const OnnxSetup *setup, Error *error) {
    OnnxEvaluator *evaluator = calloc(1, sizeof *evaluator);
    if (!evaluator) {
        error_set(error, "out of memory");
        return NULL;
    }
    evaluator->setup = setup;
    evaluator->model = *setup->model;
    evaluator->model.bytes = NULL;
    evaluator->largest = largest_run(setup);
    monitor_init(&evaluator->monitor);
    if (start(evaluator, error))
        return evaluator;
    evaluator_close(evaluator);
    return NULL;
}

void evaluator_close(OnnxEvaluator *evaluator) {
    if (!evaluator)
        return;
    const OrtFunctions *api = &evaluator->setup->runtime->api;
    api->ReleaseAllocator(evaluator->pinned);
    api->ReleaseRunOptions(evaluator->run_options);
    api->ReleaseMemoryInfo(evaluator->host_memory);
    for (int step = 0; step < MAX_STEPS; step++)
        api->ReleaseSession(evaluator->sessions[step]);
    monitor_destroy(&evaluator->monitor);
    free(evaluator);
}

static size_t bytes_of(const OnnxPort *port, int rows) {
    return (size_t)rows * (size_t)port->size * (size_t)onnx_type_size(port->type);
}

static void unbind(const OnnxEvaluator *evaluator, OnnxBuffers *buffers) {
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        evaluator->setup->runtime->api.ReleaseValue(buffers->values[role]);
        buffers->values[role] = NULL;
    }
    buffers->bound_size = 0;
}

void evaluator_release_buffers(const OnnxEvaluator *evaluator, OnnxBuffers *buffers) {
    const Runtime *runtime = evaluator->setup->runtime;
    unbind(evaluator, buffers);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        void *memory = buffers->tensors.at[role];
        if (evaluator->pinned && memory)
            runtime_check(runtime, runtime->api.AllocatorFree(evaluator->pinned, memory), &(Error){0});
        else
            free(memory);
    }
    *buffers = (OnnxBuffers){0};
}

// The memory is zeroed. So a prior state is all zeros, and the rows that pad a run are never garbage.
static bool reserve(const OnnxEvaluator *evaluator, OnnxBuffers *buffers, int rows, Error *error) {
    const Runtime *runtime = evaluator->setup->runtime;
    if (buffers->capacity >= rows)
        return true;
    evaluator_release_buffers(evaluator, buffers);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        if (!onnx_has(&evaluator->model, role))
            continue;
        const size_t size = MAX(bytes_of(&evaluator->model.ports[role], rows), 1); // A state may be empty.
        void **memory = &buffers->tensors.at[role];
        if (!evaluator->pinned)
            *memory = malloc(size);
        else if (!runtime_check(runtime, runtime->api.AllocatorAlloc(evaluator->pinned, size, memory), error))
            return false;
        if (!*memory)
            return FAIL(error, "out of memory for a batch of %d", rows);
        memset(*memory, 0, size);
    }
    buffers->capacity = rows;
    return true;
}

static bool bind_buffers(const OnnxEvaluator *evaluator, OnnxBuffers *buffers, int rows, Error *error) {
    const Runtime *runtime = evaluator->setup->runtime;
    if (buffers->bound_size == rows)
        return true;
    unbind(evaluator, buffers);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        const OnnxPort *port = &evaluator->model.ports[role];
        if (!onnx_has(&evaluator->model, role))
            continue;
        int64_t shape[ONNX_MAX_RANK];
        memcpy(shape, port->shape, sizeof shape);
        shape[0] = rows;
        OrtStatus *status = runtime->api.CreateTensorWithDataAsOrtValue(
            evaluator->host_memory, buffers->tensors.at[role], bytes_of(port, rows), shape,
            (size_t)port->rank, port->type, &buffers->values[role]);
        if (!runtime_check(runtime, status, error))
            return false;
    }
    buffers->bound_size = rows;
    return true;
}

// The rows of the run that evaluates `count` positions.
static int padded_size(const OnnxEvaluator *evaluator, int count) {
    const OnnxSetup *setup = evaluator->setup;
    if (!setup->batch)
        return MAX(count, setup->min_batch);
    const bool takes_range = setup->provider->kind == PROVIDER_TENSORRT && !evaluator->model.batch_size;
    return takes_range ? count : round_up(count, setup->batch);
}

// Only the outputs that we use are asked for, so the runtime may skip the others.
static bool run_session(OnnxEvaluator *evaluator, const OnnxBuffers *buffers, Error *error) {
    const OnnxSetup *setup = evaluator->setup;
    const char *names[ONNX_ROLE_COUNT];
    OrtValue *values[ONNX_ROLE_COUNT];
    size_t count = 0;
    size_t inputs = 0;
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        if (!buffers->values[role])
            continue;
        names[count] = evaluator->model.ports[role].name;
        values[count++] = buffers->values[role];
        inputs += role < ONNX_FIRST_OUTPUT;
    }
    OrtSession *session = evaluator->sessions[setup->batch ? (buffers->bound_size - 1) / setup->batch : 0];
    if (!is_on_cpu(evaluator))
        monitor_enter(&evaluator->monitor);
    OrtStatus *status =
        setup->runtime->api.Run(session, evaluator->run_options, names, (const OrtValue *const *)values,
                                inputs, names + inputs, count - inputs, values + inputs);
    if (!is_on_cpu(evaluator))
        monitor_leave(&evaluator->monitor);
    if (runtime_check(setup->runtime, status, error))
        return true;
    error_prefix(error, "ONNX Runtime %s cannot run the model", setup->runtime->version);
    return false;
}

BatchStatus evaluator_run(OnnxEvaluator *evaluator, OnnxBuffers *buffers, const Batch *batch, Error *error) {
    const OnnxModel *model = &evaluator->model;
    const CeresSettings *ceres = &evaluator->setup->ceres;
    if (!reserve(evaluator, buffers, padded_size(evaluator, MIN(batch->capacity, evaluator->largest)), error))
        return BATCH_FAILED;
    for (int first = 0; first < batch->count; first += evaluator->largest) {
        const int count = MIN(batch->count - first, evaluator->largest);
        if (batch_is_cancelled(batch))
            return BATCH_CANCELLED;
        for (int row = 0; row < count; row++)
            tensors_write_request(&buffers->tensors, model, ceres, row, &batch->requests[first + row]);
        if (!bind_buffers(evaluator, buffers, padded_size(evaluator, count), error) ||
            !run_session(evaluator, buffers, error))
            return BATCH_FAILED;
        for (int row = 0; row < count; row++)
            tensors_read_result(&buffers->tensors, model, ceres, row, &batch->requests[first + row],
                                &batch->results[first + row]);
    }
    return BATCH_DONE;
}
