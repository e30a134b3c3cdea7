#include "backends/onnx/engine_build.h"

#include "backends/gpu/race/wire.h"
#include "backends/onnx/engine_cache.h"
#include "backends/onnx/self_test.h"
#include "os/clock.h"

// The process says nothing while it builds, so the limit on its silence is one on the whole build.
enum { MOST_SECONDS = 4 * 3600, POLL_MS = 5, FIRST_REPORT_MS = 3000, REPORT_MS = 30000 };

static void receive_line(void *context, const char *line) {
    EngineBuild *build = context;
    Text rest = text_of(line);
    if (text_strip_prefix(&rest, WIRE_ENDED))
        error_set(&build->refusal, "%.*s", rest.length, rest.start);
}

bool engine_build_start(EngineBuild *build, const OnnxSetup *setup, const BackendConfig *config,
                        Error *error) {
    char options[2 * PATH_SIZE] = BUILD_KEY "=true";
    keys_flatten(config->keys, "backend", options, sizeof options);
    const char *const arguments[] = {RACE_MODE, setup->provider->backend, options, config->net_path, NULL};
    *build =
        (EngineBuild){.setup = setup, .start_ms = clock_ms(), .next_report_ms = clock_ms() + FIRST_REPORT_MS};
    build->child = child_start(arguments, MOST_SECONDS, (Notifier){receive_line, build}, error);
    return build->child != NULL;
}

static void explain_failure(const EngineBuild *build, ChildOutcome outcome, Error *error) {
    if (build->refusal.message[0])
        *error = build->refusal;
    else if (outcome.end == CHILD_EXITED && outcome.code == 0)
        error_set(error, "it has built another; the net's file may have changed");
    else
        child_explain_death(build->child, outcome, error);
    error_prefix(error, "%s has not built its engine", build->setup->provider->backend);
}

BuildState engine_build_poll(EngineBuild *build, Notifier progress, Error *error) {
    ChildOutcome outcome;
    if (child_poll(build->child, POLL_MS, &outcome)) {
        // The mark decides, since a vendor's library may crash as the process exits.
        const bool is_done = engine_cache_is_whole(build->setup);
        if (!is_done)
            explain_failure(build, outcome, error);
        engine_build_stop(build);
        return is_done ? BUILD_DONE : BUILD_FAILED;
    }
    if (clock_ms() >= build->next_report_ms) {
        build->next_report_ms = clock_ms() + REPORT_MS;
        notify(progress, "%s has been building its engine for %.0f s", build->setup->provider->backend,
               (clock_ms() - build->start_ms) / 1000);
    }
    return BUILD_RUNNING;
}

void engine_build_stop(EngineBuild *build) {
    if (build->child)
        child_close(build->child);
    build->child = NULL;
}

bool engine_build_here(const OnnxSetup *setup, const Reference *samples, Error *error) {
    engine_cache_claim(setup);
    if (engine_cache_is_whole(setup))
        return true;
    OnnxEvaluator *evaluator = evaluator_open(setup, error);
    if (!evaluator)
        return false;
    // An engine that computes wrongly is kept too. Whoever loads it tests it, and need not wait to hear so.
    evaluator_self_test(evaluator, samples, &(Error){0});
    evaluator_close(evaluator);
    return engine_cache_mark_whole(setup, error);
}
