// What doctor and sysbench share.
#include "cli/isolate.h"
#include "cli/modes.h"

Backend *open_for_survey(const char *name, const Settings *settings, NetSource *source, Error *error) {
    net_source_locate(source, settings->backend.weights);
    const BackendOps *ops = backend_named(text_of(name), error);
    const Net *net = ops ? net_source_load(source, NO_KEYS, error) : NULL;
    if (!net)
        return NULL;
    // The user's keys are meant for one backend, and others may refuse them. These two only say where things
    // are.
    static const char *const KEPT[] = {"gpu", "libdir"};
    KeyTree given;
    KeyTree kept = *NO_KEYS.tree;
    Text value;
    for (int i = 0; i < COUNT_OF(KEPT); i++)
        if (keys_parse(&given, settings->backend.options, error) &&
            keys_own_text((KeyList){&given, 0}, KEPT[i], &value))
            kept.items[kept.count++] = (KeyItem){.name = text_of(KEPT[i]), .value = value};
    const BackendConfig config = {.net = net, .keys = {&kept, 0}, .notifier = SIGNS_OF_LIFE};
    notify(SIGNS_OF_LIFE, "loaded the net");
    Backend *backend = backend_start(ops, &config, error);
    notify(SIGNS_OF_LIFE, "started the backend");
    if (backend)
        backend_settle(backend, SIGNS_OF_LIFE);
    return backend;
}
