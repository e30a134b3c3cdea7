#include "backends/registry.h"

#include <stdatomic.h>
#include <string.h>

#include "backends/compose/compose.h"
#include "backends/cpu/cpu.h"
#include "backends/hardware.h"
#include "backends/onnx/availability.h"
#include "backends/onnx/onnx.h"
#include "backends/verify.h"
#include "os/log.h"

typedef struct Opener {
    NetSource source;
    Text flag;        // The Backend option.
    bool has_wrapper; // Otherwise one backend is all that needs the net.
    bool must_play_at_once;
    Notifier notifier;
} Opener;

static const BackendOps *const ONNX_CPU = &onnx_backends[PROVIDER_CPU];

static Backend *open_child(void *context, KeyList keys, bool is_own_list, Error *error);
static Backend *open_reference(void *context, KeyList keys, Error *error);
static Backend *open_stand_in(void *context, KeyList keys, Error *error);

static bool is_wrapper(Text name) {
    Error unknown;
    const BackendOps *ops = backend_named(name, &unknown);
    return ops && ops->is_wrapper;
}

static BackendConfig config_for(Opener *opener, KeyList keys) {
    return (BackendConfig){.net_path = opener->source.path,
                           .keys = keys,
                           .notifier = opener->notifier,
                           .opener = opener,
                           .open_child = open_child,
                           .open_reference = open_reference,
                           .open_stand_in = opener->must_play_at_once ? open_stand_in : NULL};
}

static Backend *open_reference(void *context, KeyList keys, Error *error) {
    Opener *opener = context;
    KeyTree kept;
    BackendConfig config = config_for(opener, keys_for_same_net(keys, &kept));
    config.net = net_source_load(&opener->source, config.keys, error);
    if (!config.net)
        return NULL;
    if (config.net->onnx)
        return backend_start(ONNX_CPU, &config, error);
    return open_trusted_cpu(config.net, "", error);
}

// Without a `net_path` a GPU starts no race, which would compete with the build for the card.
static Backend *open_stand_in(void *context, KeyList keys, Error *error) {
    static const char *const NAMES[] = {"cuda-auto", "onnx-cuda", "onnx-rocm", "opencl", "cpu", "onnx-cpu"};
    const Opener *opener = context;
    KeyTree kept;
    const BackendConfig config = {.net = opener->source.net,
                                  .keys = keys_for_same_net(keys, &kept),
                                  .notifier = opener->notifier,
                                  .is_automatic = true};
    for (int i = 0; i < COUNT_OF(NAMES); i++) {
        const BackendOps *ops = backend_named(text_of(NAMES[i]), error);
        Backend *backend = ops ? backend_start(ops, &config, error) : NULL;
        if (backend)
            return backend;
        LOG("passed over: ", error->message);
    }
    return NULL;
}

// Whether the user has reason to expect that GPU backend to play. `ops` is NULL if the build lacks it.
static bool is_missed(const char *name, const BackendOps *ops, KeyList keys) {
    const unsigned vendors = strcmp(name, "opencl") == 0 ? ANY_VENDOR : VENDOR_NVIDIA;
    return (gpu_vendors() & vendors) || keys_text(keys, "gpu", &(Text){0}) || (ops && ops->gpu_memory(ops));
}

static Backend *open_best_gpu(const BackendConfig *config, Error *error) {
    for (const char *const *name = AUTO_GPU_BACKENDS; *name; name++) {
        const BackendOps *ops = backend_named(text_of(*name), error);
        Backend *backend = ops ? backend_start(ops, config, error) : NULL;
        if (backend)
            return backend;
        if (is_missed(*name, ops, config->keys))
            notify(config->notifier, "passed over: %s", error->message);
        else
            LOG("passed over: ", error->message);
    }
    return NULL;
}

// Of the providers that are not installed, only the one that suits the machine's GPU is worth a word. Without
// any runtime, the error of onnx-cpu says all.
static Backend *open_best_provider(const BackendConfig *config, Error *error) {
    const bool has_runtime =
        onnx_availability(provider_of(ONNX_CPU), config->keys, NULL, error) == ONNX_READY;
    for (int i = 0; has_runtime && backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        if (!ops->runs_onnx || ops == ONNX_CPU)
            continue;
        if (onnx_availability(provider_of(ops), config->keys, NULL, error) == ONNX_ABSENT) {
            if (provider_of(ops) == provider_for_machine())
                notify(config->notifier, "passed over: %s: %s", ops->name, error->message);
            continue;
        }
        Backend *backend = backend_start(ops, config, error);
        if (backend)
            return backend;
        notify(config->notifier, "passed over: %s", error->message);
    }
    return backend_start(ONNX_CPU, config, error);
}

static Backend *open_best(Opener *opener, KeyList keys, Error *error) {
    BackendConfig config = config_for(opener, keys);
    config.net = net_source_load(&opener->source, keys, error);
    if (!config.net)
        return NULL;
    config.is_automatic = true;
    if (config.net->onnx)
        return open_best_provider(&config, error);
    // The built-in net is for playing at once, and a GPU takes seconds to start.
    const bool wants_cpu = keys_text(keys, "isa", &(Text){0}) || net_source_is_built_in(&opener->source);
    Backend *gpu = wants_cpu ? NULL : open_best_gpu(&config, error);
    if (gpu)
        return gpu;
    config.spare_net = opener->has_wrapper ? NULL : opener->source.net;
    return backend_start(&cpu_backend, &config, error);
}

// Settings that name onnx-cpu must play on a machine without the runtime too, and may have keys that only
// `cpu` knows. For a net that has ops, `cpu` then stands in. `reason` says why.
static bool cpu_stands_in_for_onnx(const Net *net, KeyList keys, Error *reason) {
    static const char *const OWN_PRECISIONS[] = {"bf16", "int16", "int8"};
    if (net->onnx)
        return false;
    Text precision = text_of("");
    keys_text(keys, "precision", &precision);
    bool has_own_key = keys_text(keys, "isa", &(Text){0}) || keys_text(keys, "chunk", &(Text){0});
    for (int i = 0; i < COUNT_OF(OWN_PRECISIONS); i++)
        has_own_key |= text_is(precision, OWN_PRECISIONS[i]);
    if (has_own_key) {
        error_set(reason, "the keys isa and chunk, and a precision of bf16, int16 or int8, are those of cpu");
        return true;
    }
    return onnx_availability(provider_of(ONNX_CPU), keys, NULL, reason) != ONNX_READY;
}

static Backend *open_named(Opener *opener, Text name, KeyList keys, Error *error) {
    if (text_is(name, AUTO_BACKEND))
        return open_best(opener, keys, error);
    const BackendOps *ops = backend_named(name, error);
    if (!ops)
        return NULL;
    BackendConfig config = config_for(opener, keys);
    if (ops->needs_net) {
        config.net = net_source_load(&opener->source, keys, error);
        if (!config.net)
            return NULL;
        Error reason;
        if (ops == ONNX_CPU && cpu_stands_in_for_onnx(config.net, keys, &reason)) {
            notify(opener->notifier, "%s is not used: %s", ops->name, reason.message);
            ops = &cpu_backend;
        }
    }
    if (!text_is(name, ops->name))
        notify(opener->notifier, "the backend %s stands in for lc0's %.*s", ops->name, TEXT_ARGS(name));
    opener->has_wrapper |= ops->is_wrapper;
    config.spare_net = opener->has_wrapper ? NULL : opener->source.net;
    return backend_start(ops, &config, error);
}

// Gives the type of a list that names none: the nearest `backend` key around it, or else the Backend option.
// Wrappers do not count, since one would contain itself without end. Returns false if that leaves `auto`.
static bool inherited_type(const Opener *opener, KeyList keys, Text *name) {
    for (; keys.index >= 0; keys = keys_parent(keys))
        if (keys_own_text(keys, "backend", name) && !is_wrapper(*name))
            return true;
    const bool has_flag = !is_wrapper(opener->flag) && !text_is(opener->flag, AUTO_BACKEND);
    *name = has_flag ? opener->flag : text_of(AUTO_BACKEND);
    return has_flag;
}

// A list's name is its type if a backend is called that. Otherwise it is only a label.
static Text type_of_list(const Opener *opener, KeyList keys) {
    Text name = keys_name(keys);
    Text inherited;
    Error unknown;
    if (keys_own_text(keys, "backend", &name) || backend_named(name, &unknown))
        return name;
    if (inherited_type(opener, keys, &inherited) || !name.length)
        return inherited;
    return name;
}

static Backend *open_child(void *context, KeyList keys, bool is_own_list, Error *error) {
    Text name;
    if (is_own_list)
        name = type_of_list(context, keys);
    else
        inherited_type(context, keys, &name);
    return open_named(context, name, keys, error);
}

// The options may name the backend too, as `backend=blas` or `blas(...)`: lczero-client passes no other flag.
static Backend *open_outermost(Opener *opener, KeyList keys, Error *error) {
    if (is_wrapper(opener->flag))
        return open_named(opener, opener->flag, keys, error);
    Text name = type_of_list(opener, keys);
    KeyList child = keys;
    const int children = is_wrapper(name) ? 0 : keys_children(keys, &child, 1);
    if (children > 1)
        return open_named(opener, text_of(multiplexing_backend.name), keys, error);
    name = type_of_list(opener, child);
    if (text_is(opener->flag, AUTO_BACKEND) || text_is(name, opener->flag.start))
        return open_named(opener, name, child, error);
    error_set(error, "the backend is %s, but its options name '%.*s'", opener->flag.start, TEXT_ARGS(name));
    return NULL;
}

bool backend_choices_are_equal(const BackendChoice *a, const BackendChoice *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->options, b->options) == 0 &&
           strcmp(a->weights, b->weights) == 0;
}

void backend_choice_add_key(BackendChoice *choice, const char *item) {
    const Text options = text_trim(text_of(choice->options));
    const bool needs_comma = options.length && options.start[options.length - 1] != ',';
    text_append(choice->options, sizeof choice->options, "%s%s", needs_comma ? "," : "", item);
}

Backend *backend_open(const BackendChoice *choice, Notifier notifier, Error *error) {
    KeyTree tree;
    if (!keys_parse(&tree, choice->options, error)) {
        error_prefix(error, "backend options");
        return NULL;
    }
    Opener opener = {
        .flag = text_of(choice->name), .must_play_at_once = choice->must_play_at_once, .notifier = notifier};
    net_source_locate(&opener.source, choice->weights);
    Backend *backend = open_outermost(&opener, (KeyList){&tree, 0}, error);
    if (backend && opener.source.net)
        notify(notifier, "loaded %s (%s) on %s (%s)", opener.source.path, opener.source.net->summary,
               backend->ops->name, backend->details);
    static atomic_flag has_advised = ATOMIC_FLAG_INIT;
    if (backend && opener.source.net && opener.source.is_fallback && !atomic_flag_test_and_set(&has_advised))
        notify(notifier,
               "no net found, so the small built-in one plays. For a stronger one, run: leeward nets get");
    // The modes add this key themselves, so the user is not to hear that a backend had no use for it.
    keys_text((KeyList){&tree, 0}, FORGET_RACE_KEY, &(Text){0});
    if (backend)
        keys_report_unread(&tree, "the backend", notifier);
    net_source_free(&opener.source);
    return backend;
}
