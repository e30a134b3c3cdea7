// Opening goes: find the runtime, get a model, have the CPU evaluate a few positions, build an engine if the
// provider needs one, create the sessions, and test them on those positions.
//
// Where someone is waiting to play, the last three steps are left to refining, and another backend stands in
// until they are done.
#include "backends/onnx/onnx.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "backends/net_source.h"
#include "backends/onnx/availability.h"
#include "backends/onnx/engine_build.h"
#include "backends/onnx/engine_cache.h"
#include "backends/onnx/self_test.h"
#include "backends/samples.h"
#include "base/random.h"
#include "os/clock.h"
#include "os/paths.h"

enum { TIMING_MS = 100, LOAD_POLL_MS = 5 };

typedef struct Onnx {
    OnnxSetup setup;
    Notifier notifier;
    Reference reference;
    bool has_fixed_batch_size; // By its key.
    OnnxEvaluator *evaluator;

    // While `stand_in` plays, `evaluator` and `failure` belong to the loader until it sets `has_loaded`.
    Backend *stand_in;
    EngineBuild build;
    Thread loader;
    atomic_bool has_loaded;
    bool is_refined;
    Error failure; // Why there is no evaluator after refining.
} Onnx;

static const char *name_of_precision(OnnxType type) {
    if (type == ONNX_FLOAT32)
        return "fp32";
    return type == ONNX_FLOAT16 ? "fp16" : "bf16";
}

static void describe_stand_in(Backend *backend) {
    const Onnx *self = backend->state;
    const Backend *stand_in = self->stand_in;
    text_append(backend->details, sizeof backend->details, "%s; %s (%s) plays in its place",
                self->is_refined ? "it has failed" : "building", stand_in->ops->name, stand_in->details);
    backend->threads = stand_in->threads;
    backend->uses_cpu = stand_in->uses_cpu;
    backend->is_reduced = stand_in->is_reduced;
}

static void describe_evaluator(Backend *backend) {
    const Onnx *self = backend->state;
    const OnnxSetup *setup = &self->setup;
    assert(self->evaluator); // There is a stand-in until there is one.
    const Placement *placement = &self->evaluator->placement;
    text_append(backend->details, sizeof backend->details, "%s%s%s, ONNX Runtime %s", setup->card.name,
                *setup->card.name ? ", " : "", name_of_precision(model_precision(&self->evaluator->model)),
                setup->runtime->version);
    if (*placement->elsewhere)
        text_append(backend->details, sizeof backend->details, "; %s", placement->elsewhere);
    backend->is_reduced = evaluator_is_reduced(self->evaluator);
    backend->uses_cpu = setup->provider->kind == PROVIDER_CPU;
    if (!backend->uses_cpu)
        backend->threads = 2; // One gathers a batch while the other's is being computed.
    else
        backend->threads =
            setup->threads == 1 ? 0 : 1; // With threads of its own, the runtime uses the cores.
}

static void describe(Backend *backend) {
    const Onnx *self = backend->state;
    backend->details[0] = '\0';
    backend->can_refine = backend->refines_slowly = self->stand_in && !self->is_refined;
    if (self->stand_in)
        describe_stand_in(backend);
    else
        describe_evaluator(backend);
    if (!self->has_fixed_batch_size || !backend->batch_size)
        backend->batch_size =
            self->stand_in ? self->stand_in->batch_size : evaluator_usual_batch(self->evaluator);
}

static void warn_of_placement(const Onnx *self) {
    const Placement *placement = &self->evaluator->placement;
    const char *provider = self->setup.provider->name;
    if (!placement->is_known)
        notify(self->notifier,
               "WARNING: this runtime does not say whether the %s provider runs the whole model", provider);
    else if (*placement->elsewhere)
        notify(self->notifier,
               "WARNING: the %s provider does not run the whole model: the runtime has put %s. That is slow, "
               "unless they only compute shapes",
               provider, placement->elsewhere);
}

static Backend *open_cpu_provider(const Net *net, KeyList keys, Error *error) {
    KeyTree kept;
    const BackendConfig config = {.net = net, .keys = keys_for_same_net(keys, &kept)};
    return backend_start(&onnx_backends[PROVIDER_CPU], &config, error);
}

// Our own CPU code is the reference for a net that has ops, and the CPU provider for a model. That provider
// cannot run every model that a GPU can: it lacks TensorRT's plugins, and most operators in bf16.
static bool make_reference(Backend *backend, const BackendConfig *config, Error *error) {
    Onnx *self = backend->state;
    const Net *net = config->net;
    if (!reference_take_samples(&self->reference, net->traits, START_POSITIONS, error))
        return false;
    if (!net->onnx)
        return reference_evaluate(&self->reference, reference_on_own_cpu(net), NULL, error);
    const ReferenceSource source = {net, backend->net_hash, open_cpu_provider, config->keys};
    if (self->setup.provider->kind != PROVIDER_CPU &&
        !reference_evaluate(&self->reference, source, NULL, error))
        notify(self->notifier, "WARNING: the results of %s cannot be checked against the CPU's: %s",
               backend->ops->name, error->message);
    return true;
}

typedef enum { LOAD_DONE, LOAD_REFUSED, LOAD_WRONG } LoadResult;

static LoadResult load(Onnx *self, Error *error) {
    const OnnxSetup *setup = &self->setup;
    self->evaluator = evaluator_open(setup, error);
    if (!self->evaluator)
        return LOAD_REFUSED;
    if (evaluator_self_test(self->evaluator, &self->reference, error))
        return LOAD_DONE;
    const OnnxType type = model_precision(&self->evaluator->model);
    error_prefix(error, "it fails its self-test in %s%s", name_of_precision(type),
                 setup->exported && type != ONNX_FLOAT32 ? "; try precision=fp32" : "");
    evaluator_close(self->evaluator);
    self->evaluator = NULL;
    return LOAD_WRONG;
}

// Where the choice of fp16 was ours, a net that does not bear it runs in fp32.
static bool load_or_widen(Onnx *self, const Net *net, Error *error) {
    OnnxSetup *setup = &self->setup;
    const LoadResult result = load(self, error);
    if (result != LOAD_WRONG || !setup->exported || setup->is_type_forced ||
        setup->conversion.type == ONNX_FLOAT32)
        return result == LOAD_DONE;
    notify(self->notifier, "falling back to fp32: %s", error->message);
    setup->conversion.type = ONNX_FLOAT32;
    return setup_convert(setup, net, error) && load(self, error) == LOAD_DONE;
}

static bool await_build(Onnx *self, Error *error) {
    BuildState state = self->build.child ? BUILD_RUNNING : BUILD_DONE;
    while (state == BUILD_RUNNING)
        state = engine_build_poll(&self->build, self->notifier, error);
    return state == BUILD_DONE;
}

// Returns at once if a stand-in can play meanwhile.
static bool build_and_load(Onnx *self, const BackendConfig *config, Error *error) {
    const OnnxSetup *setup = &self->setup;
    const char *name = setup->provider->backend;
    if (config->open_stand_in) {
        self->stand_in = config->open_stand_in(config->opener, config->keys, error);
        if (!self->stand_in) {
            error_prefix(error,
                         "its engine is not built yet, and no other backend can play meanwhile; run "
                         "leeward tune --backend=%s with this net and these options first",
                         name);
            return false;
        }
    }
    const bool can_store = *setup->engine_folder && config->net_path;
    notify(self->notifier, "%s is building an engine for this net and card, which takes minutes; %s", name,
           can_store ? "later starts load it from the cache" : "WARNING: there is no cache to keep it in");
    if (can_store && !engine_build_start(&self->build, setup, config, error))
        return false;
    return self->stand_in || (await_build(self, error) && load(self, error) == LOAD_DONE);
}

static bool load_or_build(Onnx *self, const BackendConfig *config, Error *error) {
    bool builds_anew = false;
    if (!keys_flag(config->keys, FORGET_RACE_KEY, &builds_anew, error))
        return false;
    engine_cache_locate(&self->setup);
    if (!builds_anew && engine_cache_is_whole(&self->setup)) {
        if (load(self, error) == LOAD_DONE)
            return true;
        // The runtime's word for a damaged or foreign file. A new engine would cure no other failure.
        if (!strstr(error->message, "deserialize"))
            return false;
        notify(self->notifier, "the stored engine is of no use: %s", error->message);
        builds_anew = true;
    }
    if (builds_anew)
        engine_cache_unmark(&self->setup);
    return build_and_load(self, config, error);
}

static bool outruns_cpu(Backend *backend, Error *error) {
    const Onnx *self = backend->state;
    backend->measured_rate = backend_measure_rate(backend, backend->batch_size, TIMING_MS, error);
    return backend->measured_rate > 0 &&
           reference_is_outrun(&self->reference, backend->ops->name, backend->measured_rate, error);
}

// The backend of the building process never evaluates a batch.
static bool open_for_build(Backend *backend, const Net *net, Error *error) {
    Onnx *self = backend->state;
    engine_cache_locate(&self->setup);
    return reference_take_samples(&self->reference, net->traits, START_POSITIONS, error) &&
           engine_build_here(&self->setup, &self->reference, error);
}

// Saved analysis names its evaluator by this hash, and other settings give other values.
static uint64_t hash_with_settings(const Net *net, const OnnxSetup *setup) {
    if (setup->model->kind != ONNX_KIND_CERES)
        return net->hash;
    return hash_bytes(net->hash, &setup->ceres, sizeof setup->ceres);
}

static bool onnx_open(Backend *backend, const BackendConfig *config, Error *error) {
    Onnx *self = backend->state = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    const Provider *provider = provider_of(backend->ops);
    OnnxSetup *setup = &self->setup;
    self->notifier = config->notifier;
    self->has_fixed_batch_size = keys_text(config->keys, "minibatch-size", &(Text){0});
    bool is_for_build = false;
    if (!keys_flag(config->keys, BUILD_KEY, &is_for_build, error) ||
        !setup_find_runtime(setup, provider, config->keys, error) || !session_try_provider(setup, error) ||
        !setup_take_net(setup, config->net, config->keys, error))
        return false;
    if (is_for_build)
        return open_for_build(backend, config->net, error);
    if (provider->kind == PROVIDER_COREML && setup->runtime->release < 24)
        notify(self->notifier, "WARNING: Core ML is very slow before ONNX Runtime 1.24; this is %s",
               setup->runtime->version);
    backend->net_hash = hash_with_settings(config->net, setup);
    if (!make_reference(backend, config, error))
        return false;
    if (provider->builds_engine && !load_or_build(self, config, error))
        return false;
    if (!provider->builds_engine && !load_or_widen(self, config->net, error))
        return false;
    describe(backend);
    if (self->stand_in)
        return true;
    setup_drop_model(setup);
    warn_of_placement(self);
    return !config->is_automatic || backend->uses_cpu || outruns_cpu(backend, error);
}

static void onnx_close(Backend *backend) {
    Onnx *self = backend->state;
    if (!self)
        return;
    engine_build_stop(&self->build);
    thread_join(&self->loader);
    backend_close(self->stand_in);
    evaluator_close(self->evaluator);
    reference_free(&self->reference);
    setup_drop_model(&self->setup);
    free(self);
}

// Even from the cache, a large engine takes many seconds to load, and a search must not wait for that.
static void load_in_background(void *context) {
    Onnx *self = context;
    load(self, &self->failure);
    self->has_loaded = true;
}

// One short step of refining. Returns whether it is over, with an evaluator or without.
static bool refine_step(Onnx *self, Notifier progress) {
    if (self->build.child)
        return engine_build_poll(&self->build, progress, &self->failure) == BUILD_FAILED;
    if (!self->loader.started)
        return !thread_start(&self->loader, load_in_background, self, &self->failure);
    if (!self->has_loaded) {
        clock_sleep_ms(LOAD_POLL_MS);
        return false;
    }
    thread_join(&self->loader);
    return true;
}

static bool onnx_refine(Backend *backend, const atomic_bool *interrupt) {
    Onnx *self = backend->state;
    while (!self->is_refined && !(interrupt && *interrupt)) {
        self->is_refined = refine_step(self, backend->progress.emit ? backend->progress : self->notifier);
        if (self->is_refined && self->evaluator)
            notify(self->notifier,
                   "the engine of %s is ready; in a game it takes over at the next ucinewgame",
                   backend->ops->name);
        else if (self->is_refined)
            notify(self->notifier, "WARNING: %s goes on playing in place of %s: %s",
                   self->stand_in->ops->name, backend->ops->name, self->failure.message);
    }
    return self->is_refined;
}

static void onnx_adopt(Backend *backend) {
    Onnx *self = backend->state;
    setup_drop_model(&self->setup);
    if (self->evaluator) {
        backend_close(self->stand_in);
        self->stand_in = NULL;
        warn_of_placement(self);
    }
    describe(backend);
}

static bool onnx_open_lane(Lane *lane, Error *error) {
    lane->state = calloc(1, sizeof(OnnxBuffers));
    return lane->state || FAIL(error, "out of memory");
}

static void onnx_close_lane(Lane *lane) {
    const Onnx *self = lane->backend->state;
    if (lane->state && !self->stand_in)
        evaluator_release_buffers(self->evaluator, lane->state);
    free(lane->state);
}

// The stand-in's lane borrows our batch, which saves copying it there and back.
static BatchStatus wait_on_stand_in(Backend *stand_in, const Lane *lane, Error *error) {
    Lane *inner = backend_lane(stand_in, lane_number(lane), lane->batch.capacity, error);
    if (!inner)
        return BATCH_FAILED;
    const Batch own = inner->batch;
    inner->batch = lane->batch;
    const BatchStatus status = lane_evaluate(inner, error);
    inner->batch = own;
    return status;
}

static BatchStatus onnx_wait(Lane *lane, Error *error) {
    const Onnx *self = lane->backend->state;
    if (self->stand_in)
        return wait_on_stand_in(self->stand_in, lane, error);
    return evaluator_run(self->evaluator, lane->state, &lane->batch, error);
}

static int64_t onnx_gpu_memory(const BackendOps *ops) {
    OnnxCard card;
    if (onnx_availability(provider_of(ops), NO_KEYS, &card, &(Error){0}) != ONNX_READY)
        return 0;
    return MAX(card.memory, 1);
}

// The tune mode opens the backend with FORGET_RACE_KEY, and that has built the engine anew.
static bool onnx_tune(Backend *backend, double seconds, Notifier progress, Error *error) {
    (void)seconds;
    const char *folder = ((const Onnx *)backend->state)->setup.engine_folder;
    if (!*folder)
        return FAIL(error, "there is no cache folder that can be written; set %s",
                    path_user_variables(FOLDERS_CACHE));
    notify(progress, "the engine is stored in %s", folder);
    return true;
}

#define ONNX_OPS                                                                                             \
    .needs_net = true, .runs_onnx = true, .open = onnx_open, .close = onnx_close,                            \
    .open_lane = onnx_open_lane, .close_lane = onnx_close_lane, .wait = onnx_wait
#define ON_GPU ONNX_OPS, .gpu_memory = onnx_gpu_memory
#define WITH_ENGINE ON_GPU, .refine = onnx_refine, .adopt = onnx_adopt, .tune = onnx_tune

const BackendOps onnx_backends[PROVIDER_COUNT] = {
    [PROVIDER_CPU] = {.name = "onnx-cpu", ONNX_OPS, .survey = onnx_survey},
    [PROVIDER_CUDA] = {.name = "onnx-cuda", ON_GPU},
    [PROVIDER_TENSORRT] = {.name = "onnx-trt", WITH_ENGINE},
    [PROVIDER_DIRECTML] = {.name = "onnx-dml", ON_GPU},
    [PROVIDER_COREML] = {.name = "onnx-coreml", ON_GPU},
    [PROVIDER_ROCM] = {.name = "onnx-rocm", ON_GPU},
    [PROVIDER_MIGRAPHX] = {.name = "onnx-migraphx", WITH_ENGINE},
};
