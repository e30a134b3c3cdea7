// An engine's life: opening, options, its graph, and closing.
#include <stdlib.h>

#include "library/handle.h"
#include "library/options.h"
#include "library/program.h"
#include "library/queue.h"
#include "library/search.h"
#include "options/options.h"
#include "version.h"

const char *leeward_version(void) {
    return LEEWARD_VERSION;
}

void leeward_free(void *result) {
    free(result);
}

// A damaged table is refused, where the program would play on without it: Fathom would print of it.
static bool read_options(Call *call, Settings *settings, const leeward_option *options, size_t count) {
    char tables_before[PATH_SIZE];
    memcpy(tables_before, settings->syzygy_paths, PATH_SIZE);
    if (!options_apply(settings, options, count, notices_notifier(&call->self->notices), &call->error)) {
        call->kind = LEEWARD_BAD_OPTION;
        return false;
    }
    return strcmp(tables_before, settings->syzygy_paths) == 0 ||
           tablebase_check(settings->syzygy_paths, &call->error);
}

static bool start_engine(Call *call, const leeward_option *options, size_t count) {
    leeward_engine *self = call->self;
    settings_init(&self->settings);
    self->settings.search.traces_all_lines = true;
    if (!read_options(call, &self->settings, options, count))
        return false;
    self->engine =
        engine_create(&self->settings, search_listener(self), failure_notifier(self), &call->error);
    return self->engine && call_run(call, NULL, NULL) && call_has_held(call);
}

static leeward_status refuse(leeward_status status, const char *message, leeward_error *error) {
    Call call;
    call_begin_alone(&call);
    return call_end(&call, REFUSE(&call, status, "%s", message), error);
}

leeward_status leeward_open(const leeward_option *options, size_t count, leeward_engine **engine,
                            leeward_error *error) {
    if (!engine)
        return refuse(LEEWARD_BAD_ARGUMENT, "there is no place for the engine", error);
    *engine = NULL;
    program_locate();
    leeward_engine *self = calloc(1, sizeof *self);
    Log *log = self ? log_create() : NULL;
    if (!log) {
        free(self);
        return refuse(LEEWARD_FAILED, "out of memory", error);
    }
    self->log = log;
    monitor_init(&self->inbox.monitor);
    Call call;
    const bool ok = call_begin(&call, self, NULL) && start_engine(&call, options, count);
    const leeward_status status = call_end(&call, ok, error);
    if (ok)
        *engine = self;
    else
        leeward_close(self);
    return status;
}

leeward_status leeward_close(leeward_engine *engine) {
    Call call;
    if (!engine)
        return LEEWARD_OK;
    if (!call_begin(&call, engine, NULL))
        return call_end(&call, false, NULL);
    while (engine->queues)
        queue_free(engine->queues);
    if (engine->engine) {
        engine_autosave(engine->engine);
        engine_destroy(engine->engine);
    }
    backend_close(engine->inspector);
    call_end(&call, true, NULL);
    monitor_destroy(&engine->inbox.monitor);
    log_free(engine->log);
    free(engine);
    return LEEWARD_OK;
}

static bool adopt_settings(Call *call, const Settings *settings) {
    leeward_engine *self = call->self;
    if (!backend_choices_are_equal(&settings->backend, &self->settings.backend)) {
        backend_close(self->inspector);
        self->inspector = NULL;
    }
    self->settings = *settings;
    engine_note_settings(self->engine);
    return call_run(call, NULL, NULL) && call_has_held(call);
}

static bool change_options(Call *call, const leeward_option *options, size_t count) {
    Settings *copies = malloc(2 * sizeof *copies);
    if (!copies)
        return FAIL(&call->error, "out of memory");
    Settings *before = &copies[0];
    Settings *after = &copies[1];
    *before = *after = call->self->settings;
    bool ok = read_options(call, after, options, count);
    if (ok && call->self->queues &&
        (!backend_choices_are_equal(&after->backend, &before->backend) ||
         strcmp(after->syzygy_paths, before->syzygy_paths) != 0))
        ok = REFUSE(call, LEEWARD_BUSY,
                    "the net and the tablebases cannot change while many positions are being searched");
    if (ok && !adopt_settings(call, after)) {
        const Error cause = call->error;
        adopt_settings(call, before);
        call->error = cause;
        ok = false;
    }
    if (!ok && strcmp(after->log_file, before->log_file) != 0) // Setting that option has opened the file.
        log_open(before->log_file, &(Error){0});
    free(copies);
    return ok;
}

leeward_status leeward_set(leeward_engine *engine, const leeward_option *options, size_t count,
                           leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, engine, NULL) && change_options(&call, options, count), error);
}

static bool calibrate(Call *call, SearchResources *resources, void *context) {
    (void)context;
    nets_refined(resources, true, &call->self->must_stop);
    return !call->self->must_stop || error_stopped(&call->error, "the calibration");
}

leeward_status leeward_calibrate(leeward_engine *engine, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, calibrate, NULL), error);
}

static bool describe(Call *call, SearchResources *resources, void *context) {
    leeward_info *info = context;
    const Backend *backend = resources->backend;
    if (!info)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "there is no place for the description");
    *info = (leeward_info){.input_format = (int)backend->traits.input_format,
                           .has_wdl = backend->traits.has_wdl,
                           .has_moves_left = backend->traits.has_moves_left,
                           .chess960 = call->self->settings.display.chess960};
    text_copy(text_of(backend->ops->name), info->backend, sizeof info->backend);
    text_copy(text_of(backend->details), info->details, sizeof info->details);
    return true;
}

leeward_status leeward_describe(leeward_engine *engine, leeward_info *info, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, describe, info), error);
}

leeward_status leeward_new_game(leeward_engine *engine, leeward_error *error) {
    Call call;
    bool ok = call_begin(&call, engine, NULL);
    if (ok) {
        engine_new_game(engine->engine);
        engine_forget(engine->engine);
        ok = call_run(&call, NULL, NULL);
    }
    return call_end(&call, ok, error);
}

// The engine takes the path from GraphFile, which must keep its value for autosave.
static bool use_graph_file(Call *call, const char *path, bool (*use)(Engine *engine, Error *error)) {
    leeward_engine *self = call->self;
    char *option = self->settings.graph_file;
    char before[PATH_SIZE];
    memcpy(before, option, PATH_SIZE);
    if (!path || !*path || !text_copy(text_of(path), option, PATH_SIZE))
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the graph's path must have 1 to %d bytes", PATH_SIZE - 1);
    const bool ok = use(self->engine, &call->error);
    memcpy(option, before, PATH_SIZE);
    engine_await_ready(self->engine);
    return ok && call_has_held(call);
}

leeward_status leeward_save_graph(leeward_engine *engine, const char *path, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, engine, NULL) && use_graph_file(&call, path, engine_save_graph),
                    error);
}

leeward_status leeward_load_graph(leeward_engine *engine, const char *path, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, engine, NULL) && use_graph_file(&call, path, engine_load_graph),
                    error);
}
