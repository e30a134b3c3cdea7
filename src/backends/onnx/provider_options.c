#include "backends/onnx/provider_options.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(3) static void add(ProviderOptions *options, const char *name, const char *format, ...) {
    char *value = options->text + options->text_size;
    const size_t room = sizeof options->text - options->text_size;
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(value, room, format, arguments);
    va_end(arguments);
    assert(length < room && options->count < MAX_PROVIDER_OPTIONS);
    options->text_size += length + 1;
    options->names[options->count] = name;
    options->values[options->count++] = value;
}

// A runtime refuses an option that is newer than itself, so one that is off is left out.
static void add_switch(ProviderOptions *options, const char *name, bool is_on) {
    if (is_on)
        add(options, name, "1");
}

// TensorRT needs a shape for every input whose size is free, as in "planes:256x112x8x8,state:256x64x4".
static void add_shapes(ProviderOptions *options, const char *name, const OnnxModel *model, int batch_size) {
    char shapes[2 * ONNX_NAME_SIZE + 256] = "";
    for (OnnxRole role = ONNX_INPUT; role < ONNX_FIRST_OUTPUT; role++) {
        const OnnxPort *port = &model->ports[role];
        if (!onnx_has(model, role))
            continue;
        text_append(shapes, sizeof shapes, "%s%s:%d", *shapes ? "," : "", port->name, batch_size);
        for (int i = 1; i < port->rank; i++)
            text_append(shapes, sizeof shapes, "x%lld", (long long)port->shape[i]);
    }
    add(options, name, "%s", shapes);
}

// With a profile, TensorRT builds as the session is created. Without one it would build in the middle of a
// search, whenever a batch has a new size.
static void add_profile(ProviderOptions *options, const OnnxSetup *setup, int step) {
    int least = setup->min_batch;
    int usual = MAX(USUAL_GPU_BATCH, least);
    int most = MAX_BATCH;
    if (setup->batch) {
        least = step * setup->batch + 1;
        usual = most = (step + 1) * setup->batch;
    }
    add_shapes(options, "trt_profile_min_shapes", setup->model, least);
    add_shapes(options, "trt_profile_opt_shapes", setup->model, usual);
    add_shapes(options, "trt_profile_max_shapes", setup->model, most);
}

static void add_tensorrt(ProviderOptions *options, const OnnxSetup *setup, int step) {
    const OnnxModel *model = setup->model;
    // Ceres's makers report that its float16 nets come out badly wrong unless this is on.
    const bool needs_fp16 = model->kind == ONNX_KIND_CERES && model_precision(model) == ONNX_FLOAT16;
    add(options, "trt_builder_optimization_level", "%d", MIN(setup->optimize, 5));
    add_switch(options, "trt_fp16_enable", setup->optimize >= 6 || needs_fp16);
    add_switch(options, "trt_bf16_enable", setup->optimize >= 7 && setup->runtime->release >= 23);
    add_switch(options, "trt_int8_enable", setup->optimize >= 8);
    add(options, "trt_layer_norm_fp32_fallback", "1");
    add(options, "trt_force_sequential_engine_build", "1");
    add(options, "trt_context_memory_sharing_enable", "1");
    add(options, "trt_max_partition_iterations", "1000");
    add(options, "trt_min_subgraph_size", "1");
    if (*setup->plugins)
        add(options, "trt_extra_plugin_lib_paths", "%s", setup->plugins);
    if (!model->batch_size)
        add_profile(options, setup, step);
    if (*setup->engine_folder) {
        add(options, "trt_engine_cache_enable", "1");
        add(options, "trt_engine_cache_path", "%s", setup->engine_folder);
        add(options, "trt_engine_cache_prefix", "step%d", step + 1);
        add(options, "trt_timing_cache_enable", "1");
        add(options, "trt_timing_cache_path", "%s", setup->engine_folder);
    }
}

static void add_migraphx(ProviderOptions *options, const OnnxSetup *setup) {
    add_switch(options, "migraphx_exhaustive_tune", setup->optimize >= 5);
    add_switch(options, "migraphx_fp16_enable", setup->optimize >= 6);
    add_switch(options, "migraphx_bf16_enable", setup->optimize >= 7);
    add_switch(options, "migraphx_fp8_enable", setup->optimize >= 8);
    if (*setup->engine_folder)
        add(options, "migraphx_model_cache_dir", "%s", setup->engine_folder);
}

// Core ML numbers no devices. As in lc0, `gpu` chooses among its sets of them.
static void add_coreml(ProviderOptions *options, const OnnxSetup *setup) {
    static const char *const UNITS[] = {"CPUAndGPU", "CPUAndNeuralEngine", "ALL"};
    add(options, "ModelFormat", "MLProgram");
    add(options, "MLComputeUnits", "%s", UNITS[MIN(setup->gpu, COUNT_OF(UNITS) - 1)]);
    add(options, "AllowLowPrecisionAccumulationOnGPU", "1");
}

static void make_options(ProviderOptions *options, const OnnxSetup *setup, ProviderKind kind, int step) {
    options->count = options->text_size = 0;
    if (kind == PROVIDER_COREML)
        add_coreml(options, setup);
    else
        add(options, "device_id", "%d", setup->gpu);
    // By default cuDNN times its algorithms anew for each batch size, and a search has many.
    if (kind == PROVIDER_CUDA)
        add(options, "cudnn_conv_algo_search", "HEURISTIC");
    if (kind == PROVIDER_TENSORRT && setup->model)
        add_tensorrt(options, setup, step);
    if (kind == PROVIDER_MIGRAPHX && setup->model)
        add_migraphx(options, setup);
}

void provider_options_make(ProviderOptions *options, const OnnxSetup *setup, int step) {
    make_options(options, setup, setup->provider->kind, step);
}

// Three providers take their options through an object of a type of their own, with like functions for each.
#define DEFINE_APPEND(function, Type, stem, append)                                                          \
    static OrtStatus *function(const OrtFunctions *api, const ProviderOptions *options,                      \
                               OrtSessionOptions *session) {                                                 \
        Type *object = NULL; /* NOLINT(bugprone-macro-parentheses) */                                        \
        OrtStatus *status = api->Create##stem##ProviderOptions(&object);                                     \
        if (status)                                                                                          \
            return status;                                                                                   \
        status =                                                                                             \
            api->Update##stem##ProviderOptions(object, options->names, options->values, options->count);     \
        if (!status)                                                                                         \
            status = api->SessionOptionsAppendExecutionProvider_##append(session, object);                   \
        api->Release##stem##ProviderOptions(object);                                                         \
        return status;                                                                                       \
    }
DEFINE_APPEND(append_cuda, OrtCUDAProviderOptionsV2, CUDA, CUDA_V2)
DEFINE_APPEND(append_tensorrt, OrtTensorRTProviderOptionsV2, TensorRT, TensorRT_V2)
DEFINE_APPEND(append_rocm, OrtROCMProviderOptions, ROCM, ROCM)

static OrtStatus *append(const OnnxSetup *setup, ProviderKind kind, int step, OrtSessionOptions *session) {
    const OrtFunctions *api = &setup->runtime->api;
    ProviderOptions options;
    make_options(&options, setup, kind, step);
    if (kind == PROVIDER_CUDA)
        return append_cuda(api, &options, session);
    if (kind == PROVIDER_TENSORRT)
        return append_tensorrt(api, &options, session);
    if (kind == PROVIDER_ROCM)
        return append_rocm(api, &options, session);
    const char *name = kind == PROVIDER_DIRECTML ? "DML" : PROVIDERS[kind].name;
    return api->SessionOptionsAppendExecutionProvider(session, name, options.names, options.values,
                                                      options.count);
}

bool provider_append(const OnnxSetup *setup, int step, OrtSessionOptions *session, Error *error) {
    const Runtime *runtime = setup->runtime;
    const Provider *provider = setup->provider;
    if (provider->kind == PROVIDER_CPU) // Every session has it, after the others.
        return true;
    OrtStatus *status = append(setup, provider->kind, step, session);
    // A node that TensorRT cannot take is better off on CUDA than on the CPU.
    if (!status && provider->kind == PROVIDER_TENSORRT &&
        runtime_has_provider(runtime, text_of(PROVIDERS[PROVIDER_CUDA].name)))
        status = append(setup, PROVIDER_CUDA, step, session);
    if (runtime_check(runtime, status, error))
        return true;
    error_prefix(error, "the %s provider of ONNX Runtime %s does not start", provider->name,
                 runtime->version);
    return false;
}
