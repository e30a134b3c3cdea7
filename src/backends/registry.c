#include "backends/registry.h"

#include <stdatomic.h>
#include <string.h>

#include "backends/compose/compose.h"
#include "backends/cpu/cpu.h"

typedef struct Opener {
    NetSource source;
    Text flag;        // The Backend option.
    bool has_wrapper; // Otherwise one backend is all that needs the net.
    Notifier notifier;
} Opener;

static Backend *open_child(void *context, KeyList keys, bool is_own_list, Error *error);

static bool is_wrapper(Text name) {
    Error unknown;
    const BackendOps *ops = backend_named(name, &unknown);
    return ops && ops->is_wrapper;
}

static BackendConfig config_for(Opener *opener, KeyList keys) {
    return (BackendConfig){.net_path = opener->source.path,
                           .keys = keys,
                           .notifier = opener->notifier,
                           .open_child = open_child,
                           .opener = opener};
}

static Backend *open_best(Opener *opener, KeyList keys, Error *error) {
    BackendConfig config = config_for(opener, keys);
    config.net = net_source_load(&opener->source, keys, error);
    if (!config.net)
        return NULL;
    Text isa;
    // The built-in net is for playing at once, and a GPU takes seconds to start.
    const bool wants_cpu = keys_text(keys, "isa", &isa) || net_source_is_built_in(&opener->source);
    config.is_automatic = true;
    for (int i = 0; AUTO_GPU_BACKENDS[i] && !wants_cpu; i++) {
        const BackendOps *ops = backend_named(text_of(AUTO_GPU_BACKENDS[i]), error);
        Backend *backend = ops ? backend_start(ops, &config, error) : NULL;
        if (backend)
            return backend;
        notify(opener->notifier, "passed over: %s", error->message);
    }
    config.spare_net = opener->has_wrapper ? NULL : opener->source.net;
    return backend_start(&cpu_backend, &config, error);
}

static Backend *open_named(Opener *opener, Text name, KeyList keys, Error *error) {
    if (text_is(name, AUTO_BACKEND))
        return open_best(opener, keys, error);
    const BackendOps *ops = backend_named(name, error);
    if (!ops)
        return NULL;
    if (!text_is(name, ops->name))
        notify(opener->notifier, "the backend %s stands in for lc0's %.*s", ops->name, TEXT_ARGS(name));
    BackendConfig config = config_for(opener, keys);
    if (ops->needs_net)
        config.net = net_source_load(&opener->source, keys, error);
    opener->has_wrapper |= ops->is_wrapper;
    config.spare_net = opener->has_wrapper ? NULL : opener->source.net;
    return config.net || !ops->needs_net ? backend_start(ops, &config, error) : NULL;
}

// The nearest `backend` key that does not name a wrapper, which would contain itself without end.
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
    return inherited_type(opener, keys, &inherited) || !name.length ? inherited : name;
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
    Opener opener = {.flag = text_of(choice->name), .notifier = notifier};
    net_source_locate(&opener.source, choice->weights);
    Backend *backend = open_outermost(&opener, (KeyList){&tree, 0}, error);
    if (backend && opener.source.net)
        notify(notifier, "loaded %s (%s) on %s (%s)", opener.source.path, opener.source.net->summary,
               backend->ops->name, backend->details);
    static atomic_flag has_advised = ATOMIC_FLAG_INIT;
    if (backend && opener.source.net && opener.source.is_fallback && !atomic_flag_test_and_set(&has_advised))
        notify(notifier,
               "no net found, so the small built-in one plays. For a stronger one, run: leeward nets get");
    if (backend)
        keys_report_unread(&tree, "the backend", notifier);
    net_source_free(&opener.source);
    return backend;
}
