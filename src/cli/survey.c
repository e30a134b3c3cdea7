// What describenet, doctor, gpucheck and sysbench share.
#include <stdio.h>

#include "cli/isolate.h"
#include "cli/modes.h"

bool survey_libraries_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    KeyTree tree;
    if (!keys_parse(&tree, settings->backend.options, error))
        keys_parse(&tree, "", error); // The last section reports it.
    const BackendOps *ops = backend_named(text_of(name), error);
    if (ops && ops->survey)
        ops->survey((KeyList){&tree, 0}, lines);
    return ops != NULL;
}

void report_libraries(const Settings *settings) {
    Error error;
    puts("\nLibraries and devices");
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        if (ops->survey && run_isolated("survey-libraries", ops->name, settings, SURVEY_SILENCE_SECONDS,
                                        INDENTED_LINES, &error) != TASK_DONE)
            notify(INDENTED_LINES, "The libraries of %s: %s", ops->name, error.message);
    }
    backends_report_missing(INDENTED_LINES);
}

Backend *open_for_survey(const char *name, const Settings *settings, bool may_race, NetSource *source,
                         Error *error) {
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
    const BackendConfig config = {.net = net,
                                  .net_path = may_race ? source->path : NULL,
                                  .keys = {&kept, 0},
                                  .notifier = SIGNS_OF_LIFE};
    notify(SIGNS_OF_LIFE, "loaded the net");
    Backend *backend = backend_start(ops, &config, error);
    notify(SIGNS_OF_LIFE, "started the backend");
    if (backend && (may_race || !backend->refines_slowly))
        backend_settle(backend, SIGNS_OF_LIFE);
    return backend;
}

void finish_race(Backend *backend, Notifier waiting) {
    if (backend->can_refine)
        notify(waiting, "racing the GPU's fast paths, once for this card and net");
    backend_settle(backend, SIGNS_OF_LIFE);
}
