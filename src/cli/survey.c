// What describenet, doctor, gpucheck and sysbench share.
#include "cli/survey.h"

#include <stdio.h>

#include "backends/onnx/availability.h"
#include "backends/onnx/onnx.h"
#include "cli/isolate.h"
#include "cli/modes.h"

static void show_progress(void *context, const char *text) {
    (void)context;
    notify(STDERR_NOTICES, "%s", text);
    notify(SIGNS_OF_LIFE, "%s", text);
}

const Notifier BUILD_PROGRESS = {show_progress, NULL};

KeyList survey_keys(const Settings *settings, KeyTree *tree) {
    if (!keys_parse(tree, settings->backend.options, &(Error){0}))
        return NO_KEYS;
    return (KeyList){tree, 0};
}

bool survey_libraries_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    KeyTree tree;
    const BackendOps *ops = backend_named(text_of(name), error);
    if (ops && ops->survey)
        ops->survey(survey_keys(settings, &tree), lines);
    return ops != NULL;
}

bool has_provider_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    (void)lines;
    KeyTree tree;
    const BackendOps *ops = backend_named(text_of(name), error);
    if (!ops || !ops->runs_onnx)
        return FAIL(error, "%s is no ONNX backend", name);
    return onnx_availability(provider_of(ops), survey_keys(settings, &tree), NULL, error) == ONNX_READY;
}

// A provider that crashes is tried, so that the report shows the crash.
bool is_worth_trying(const BackendOps *ops, bool is_onnx_net, const Settings *settings) {
    if (!ops->runs_onnx)
        return ops->needs_net && !is_onnx_net;
    return run_isolated("has-provider", ops->name, settings, SURVEY_SILENCE_SECONDS, (Notifier){0},
                        &(Error){0}) != TASK_FAILED;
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
    KeyTree given;
    KeyTree kept;
    const bool builds_engine = ops->runs_onnx && provider_of(ops)->builds_engine;
    const BackendConfig config = {.net = net,
                                  .net_path = may_race || builds_engine ? source->path : NULL,
                                  .keys = keys_for_same_net(survey_keys(settings, &given), &kept),
                                  .notifier = builds_engine ? BUILD_PROGRESS : SIGNS_OF_LIFE};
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
