// What doctor and sysbench share.
#include "cli/modes.h"

Backend *open_for_survey(const BackendOps *ops, const Settings *settings, const Net *net, Error *error) {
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
    Backend *backend = backend_start(ops, &(BackendConfig){.net = net, .keys = {&kept, 0}}, error);
    if (backend)
        backend_settle(backend, (Notifier){0});
    return backend;
}
