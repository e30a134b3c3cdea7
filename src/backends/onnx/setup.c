#include "backends/onnx/setup.h"

#include <limits.h>

#include "backends/onnx/locate.h"

bool setup_find_runtime(OnnxSetup *setup, const Provider *provider, KeyList keys, Error *error) {
    *setup = (OnnxSetup){.provider = provider, .optimize = 3};
    if (!keys_integer(keys, "gpu", 0, INT_MAX, &setup->gpu, error))
        return false;
    // Every runtime has the CPU provider, so whoever lacks that one may as well get the best for the machine.
    const Provider *advised = provider->kind == PROVIDER_CPU ? provider_for_machine() : provider;
    setup->runtime = runtime_find(keys, provider->name, advised->install, error);
    if (setup->runtime && provider->vendor == VENDOR_NVIDIA)
        preload_nvidia_libraries(setup->runtime->file, provider->kind == PROVIDER_TENSORRT);
    return setup->runtime != NULL;
}

// `datatype` and `fp16` are lc0's keys, and `precision` is the one that our other backends have.
static bool read_type(OnnxSetup *setup, KeyList keys, Error *error) {
    static const struct {
        const char *datatype, *precision;
        OnnxType type;
    } TYPES[] = {
        {"f32", "fp32", ONNX_FLOAT32}, {"f16", "fp16", ONNX_FLOAT16}, {"bf16", "bf16", ONNX_BFLOAT16}};
    const ProviderKind kind = setup->provider->kind;
    bool is_half = kind != PROVIDER_CPU && !(kind == PROVIDER_COREML && setup->runtime->release < 24);
    if (!keys_flag(keys, "fp16", &is_half, error))
        return false;
    setup->conversion.type = is_half ? ONNX_FLOAT16 : ONNX_FLOAT32;
    Text datatype;
    Text precision = text_of("auto");
    const bool has_datatype = keys_text(keys, "datatype", &datatype);
    keys_text(keys, "precision", &precision);
    const bool is_named = has_datatype || !(text_is(precision, "auto") || text_is(precision, "fast"));
    setup->is_type_forced = is_named || keys_text(keys, "fp16", &(Text){0});
    for (int i = 0; i < COUNT_OF(TYPES); i++) {
        if (has_datatype ? text_is(datatype, TYPES[i].datatype) : text_is(precision, TYPES[i].precision)) {
            setup->conversion.type = TYPES[i].type;
            return true;
        }
    }
    if (has_datatype)
        return FAIL(error, "datatype must be f32, f16 or bf16, not '%.*s'", TEXT_ARGS(datatype));
    return !is_named ||
           FAIL(error, "precision must be auto, fast, fp32, fp16 or bf16, not '%.*s'", TEXT_ARGS(precision));
}

static bool has_squared_relu(const Net *net) {
    for (int i = 0; i < net->op_count; i++)
        if (net->ops[i].activation == ACTIVATION_RELU_SQUARED)
            return true;
    return false;
}

static bool read_conversion(OnnxSetup *setup, const Net *net, KeyList keys, Error *error) {
    const ProviderKind kind = setup->provider->kind;
    OnnxExportOptions *options = &setup->conversion;
    *options = (OnnxExportOptions){
        .alt_mish = kind == PROVIDER_CPU || kind == PROVIDER_COREML,
        .alt_layernorm = kind == PROVIDER_DIRECTML && has_squared_relu(net),
        .wdl_logits = true,
    };
    bool avoids_shape_operator = true; // The exporter always does.
    if (!read_type(setup, keys, error) || !keys_integer(keys, "opset", 1, INT_MAX, &options->opset, error) ||
        !keys_integer(keys, "ir", -1, INT_MAX, &options->ir_version, error) ||
        !keys_flag(keys, "alt_mish", &options->alt_mish, error) ||
        !keys_flag(keys, "alt_layernorm", &options->alt_layernorm, error) ||
        !keys_flag(keys, "no_shape", &avoids_shape_operator, error))
        return false;
    options->ir_version = MAX(options->ir_version, 0);
    return true;
}

static bool read_sizes(OnnxSetup *setup, int fixed_size, KeyList keys, Error *error) {
    const Provider *provider = setup->provider;
    setup->batch = provider->wants_fixed_sizes ? 16 : 0;
    setup->steps = provider->wants_fixed_sizes ? 4 : 1;
    setup->min_batch = provider->kind == PROVIDER_TENSORRT ? 4 : 1;
    if (!keys_integer(keys, "batch", INT_MIN, INT_MAX, &setup->batch, error) ||
        !keys_integer(keys, "steps", 1, MAX_STEPS, &setup->steps, error) ||
        !keys_integer(keys, "min_batch", 1, MAX_BATCH, &setup->min_batch, error))
        return false;
    if (fixed_size || setup->batch <= 0)
        setup->steps = 1;
    setup->batch = fixed_size ? fixed_size : CLAMP(setup->batch, 0, MAX_BATCH / setup->steps);
    return true;
}

static bool take_model(OnnxSetup *setup, const Net *net, KeyList keys, Error *error) {
    setup->net = net_share(net);
    setup->model = net->onnx;
    if (net->onnx->kind == ONNX_KIND_CERES && !ceres_read_settings(keys, &setup->ceres, error))
        return false;
    Text plugins = text_of("");
    if (setup->provider->kind == PROVIDER_TENSORRT)
        keys_text(keys, "plugins", &plugins);
    if (net->onnx->needs_trt_plugins && !plugins.length)
        return FAIL(error, "the net has nodes of TensorRT plugins; use onnx-trt, and name its maker's plugin "
                           "library with plugins=");
    return text_copy(plugins, setup->plugins, sizeof setup->plugins) || FAIL(error, "plugins is too long");
}

bool setup_convert(OnnxSetup *setup, const Net *net, Error *error) {
    setup_drop_model(setup);
    setup->model = setup->exported = onnx_export(net, setup->conversion, error);
    return setup->model != NULL;
}

bool setup_take_net(OnnxSetup *setup, const Net *net, KeyList keys, Error *error) {
    setup->threads = setup->provider->kind == PROVIDER_CPU ? 1 : 0;
    if (!keys_integer(keys, "threads", 0, 1024, &setup->threads, error) ||
        !keys_integer(keys, "optimize", 0, INT_MAX, &setup->optimize, error) ||
        !read_sizes(setup, net->onnx ? net->onnx->batch_size : 0, keys, error) ||
        !read_conversion(setup, net, keys, error))
        return false;
    return net->onnx ? take_model(setup, net, keys, error) : setup_convert(setup, net, error);
}

void setup_drop_model(OnnxSetup *setup) {
    onnx_model_free(setup->exported);
    net_free(setup->net);
    setup->model = setup->exported = NULL;
    setup->net = NULL;
}
