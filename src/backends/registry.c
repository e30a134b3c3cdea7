#include "backends/registry.h"

#include <stdlib.h>
#include <string.h>

#include "backends/blas/blas.h"
#include "backends/cpu/cpu.h"
#include "backends/random.h"
#include "backends/trivial.h"
#include "net/discover.h"

static const BackendOps *const BACKENDS[] = {
    &cpu_backend,
#ifdef HAVE_BLAS
    &blas_backend,
#endif
    &random_backend,
    &trivial_backend,
};

const char *backend_name_at(int index) {
    return index == 0 ? AUTO_BACKEND : index <= COUNT_OF(BACKENDS) ? BACKENDS[index - 1]->name : NULL;
}

bool backend_find_weights(const char *weights, char path[PATH_SIZE]) {
    if (!*weights || strcmp(weights, AUTODISCOVER) == 0 || strcmp(weights, "<built in>") == 0)
        return net_discover(path);
    return text_copy(text_of(weights), path, PATH_SIZE);
}

// The options may name the backend too, as `backend=blas` or `blas(...)`: lczero-client passes no other flag.
// Leaves *ops NULL if nothing names one.
static bool select_backend(const char *flag, KeyList *keys, const BackendOps **ops, Error *error) {
    KeyList child = *keys;
    if (keys_children(*keys, &child, 1) > 1)
        return FAIL(error,
                    "the backend options describe several backends, and this build runs one at a time");
    *keys = child;
    Text name = keys_name(child);
    if (!keys_text(child, "backend", &name) && !name.length)
        name = text_of(flag);
    if (strcmp(flag, AUTO_BACKEND) != 0 && !text_is(name, flag))
        return FAIL(error, "the backend is %s, but its options name '%.*s'", flag, TEXT_ARGS(name));

    char known[128] = "";
    for (int i = 0; i < COUNT_OF(BACKENDS); i++) {
        if (text_is(name, BACKENDS[i]->name))
            *ops = BACKENDS[i];
        text_append(known, sizeof known, "%s%s", i ? ", " : "", BACKENDS[i]->name);
    }
    return *ops || text_is(name, AUTO_BACKEND) ||
           FAIL(error, "this build has no backend '%.*s'; it has %s", TEXT_ARGS(name), known);
}

static Net *load_net(const char *path, KeyList keys, Error *error) {
    Text policy = text_of("vanilla");
    Text value = text_of("winner");
    bool moves_left = true;
    char policy_name[32];
    char value_name[32];
    keys_text(keys, "policy_head", &policy);
    keys_text(keys, "value_head", &value);
    if (!text_copy(policy, policy_name, sizeof policy_name) ||
        !text_copy(value, value_name, sizeof value_name)) {
        error_set(error, "no net has a head with so long a name");
        return NULL;
    }
    if (!keys_flag(keys, "mlh", &moves_left, error))
        return NULL;
    return net_load(path, (HeadChoice){policy_name, value_name, !moves_left}, error);
}

static Backend *start(const BackendOps *ops, const BackendConfig *config, Error *error) {
    Backend *backend = calloc(1, sizeof *backend);
    if (!backend) {
        error_set(error, "out of memory");
        return NULL;
    }
    backend->ops = ops;
    if (config->net) {
        backend->traits = config->net->traits;
        backend->multiply_adds = net_multiply_adds(config->net);
    }
    if (ops->open(backend, config, error) &&
        keys_integer(config->keys, "minibatch-size", 1, MAX_BATCH, &backend->batch_size, error))
        return backend;
    error_prefix(error, "cannot start the %s backend", ops->name);
    backend_close(backend);
    return NULL;
}

Backend *backend_open(const BackendChoice *choice, Notifier notifier, Error *error) {
    KeyTree tree;
    KeyList keys = {&tree, 0};
    const BackendOps *ops = NULL;
    if (!keys_parse(&tree, choice->options, error)) {
        error_prefix(error, "backend options");
        return NULL;
    }
    if (!select_backend(choice->name, &keys, &ops, error))
        return NULL;

    char path[PATH_SIZE];
    if ((!ops || ops->needs_net) && !backend_find_weights(choice->weights, path)) {
        if (ops) {
            error_set(error, "the %s backend needs a net, and none was found; name one with --weights",
                      ops->name);
            return NULL;
        }
        notify(notifier, "no net found: playing with the weak built-in evaluator 'trivial'. "
                         "Put an lc0 net beside the program, or set WeightsFile");
        ops = &trivial_backend;
    }
    ops = ops ? ops : &cpu_backend;

    Net *net = ops->needs_net ? load_net(path, keys, error) : NULL;
    Backend *backend =
        net || !ops->needs_net ? start(ops, &(BackendConfig){net, keys, notifier}, error) : NULL;
    if (backend && net)
        notify(notifier, "loaded %s (%s) on %s (%s)", path, net->summary, ops->name, backend->details);
    if (backend)
        keys_report_unread(&tree, "the backend", notifier);
    net_free(net);
    return backend;
}
