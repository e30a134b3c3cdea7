#include "backends/onnx/session.h"

#include <stdlib.h>
#include <string.h>

#include "backends/onnx/provider_options.h"

static unsigned optimization_level(const OnnxSetup *setup) {
    // With all optimisations, some runtimes fail to load Ceres's nets.
    if (setup->optimize <= ORT_OPTIMIZE_EXTENDED || setup->model->kind == ONNX_KIND_CERES)
        return (unsigned)MIN(setup->optimize, ORT_OPTIMIZE_EXTENDED);
    return ORT_OPTIMIZE_ALL;
}

static bool configure(const OnnxSetup *setup, int step, OrtSessionOptions *options, Error *error) {
    const OrtFunctions *api = &setup->runtime->api;
    const ProviderKind kind = setup->provider->kind;
    OrtStatus *status = api->SetSessionGraphOptimizationLevel(options, optimization_level(setup));
    if (!status)
        status = api->SetIntraOpNumThreads(options, setup->threads);
    if (!status)
        status = api->SetSessionExecutionMode(options, ORT_RUN_SEQUENTIALLY);
    if (!status && kind == PROVIDER_DIRECTML) // Its memory cannot be addressed by offsets.
        status = api->DisableMemPattern(options);
    if (!status && kind != PROVIDER_CPU) // For read_placement().
        status = api->SetSessionLogSeverityLevel(options, ORT_LOG_VERBOSE);
    // TensorRT takes a range of sizes through its profile instead.
    if (!status && setup->batch && *setup->model->batch_name && kind != PROVIDER_TENSORRT)
        status = api->AddFreeDimensionOverrideByName(options, setup->model->batch_name,
                                                     (int64_t)(step + 1) * setup->batch);
    return runtime_check(setup->runtime, status, error) && provider_append(setup, step, options, error);
}

typedef struct PlacementReader {
    const char *provider;
    Placement *placement;
} PlacementReader;

// Before release 1.24, only the log tells where the nodes are. It has a line for each provider that got any:
// " Node(s) placed on [CPUExecutionProvider]. Number of nodes: 3".
static void read_placement(void *context, const char *message) {
    static const char BEFORE[] = " placed on [";
    static const char AFTER[] = "]. Number of nodes: ";
    const PlacementReader *reader = context;
    Placement *placement = reader->placement;
    const char *start = strstr(message, BEFORE);
    const char *end = start ? strstr(start, AFTER) : NULL;
    if (!end)
        return;
    const Text provider = runtime_short_name(text_between(start + strlen(BEFORE), end));
    const int count = (int)strtol(end + strlen(AFTER), NULL, 10);
    placement->is_known = true;
    if (text_is(provider, reader->provider))
        placement->own_nodes = count;
    else
        text_append(placement->elsewhere, sizeof placement->elsewhere, "%s%d node%s on %.*s",
                    *placement->elsewhere ? " and " : "", count, count == 1 ? "" : "s", TEXT_ARGS(provider));
}

static OrtSession *load_model(const OnnxSetup *setup, const OrtSessionOptions *options, Placement *placement,
                              Error *error) {
    const Runtime *runtime = setup->runtime;
    const char *provider = setup->provider->name;
    OrtSession *session = NULL;
    runtime_listen((Notifier){read_placement, &(PlacementReader){provider, placement}});
    OrtStatus *status = runtime->api.CreateSessionFromArray(runtime->environment, setup->model->bytes,
                                                            setup->model->size, options, &session);
    runtime_listen((Notifier){0});
    if (!runtime_check(runtime, status, error)) {
        error_prefix(error, "ONNX Runtime %s cannot load the model", runtime->version);
        return NULL;
    }
    if (placement->own_nodes || !*placement->elsewhere)
        return session;
    error_set(error, "the %s provider takes no part of the model: the runtime has put %s", provider,
              placement->elsewhere);
    runtime->api.ReleaseSession(session);
    return NULL;
}

OrtSession *session_create(const OnnxSetup *setup, int step, Placement *placement, Error *error) {
    const Runtime *runtime = setup->runtime;
    OrtSessionOptions *options = NULL;
    *placement = (Placement){.is_known = setup->provider->kind == PROVIDER_CPU};
    if (!runtime_check(runtime, runtime->api.CreateSessionOptions(&options), error))
        return NULL;
    OrtSession *session =
        configure(setup, step, options, error) ? load_model(setup, options, placement, error) : NULL;
    runtime->api.ReleaseSessionOptions(options);
    return session;
}

bool session_try_provider(OnnxSetup *setup, Error *error) {
    const Runtime *runtime = setup->runtime;
    OrtSessionOptions *options = NULL;
    if (!runtime_check(runtime, runtime->api.CreateSessionOptions(&options), error))
        return false;
    const bool ok = provider_append(setup, 0, options, error);
    runtime->api.ReleaseSessionOptions(options);
    if (ok)
        setup->card = card_describe(setup->provider, setup->gpu);
    return ok;
}
