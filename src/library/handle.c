#include "library/handle.h"

#include <inttypes.h>

void call_begin_alone(Call *call) {
    *call = (Call){.kind = LEEWARD_FAILED};
    c_locale_enter(&call->locale);
}

bool call_begin(Call *call, leeward_engine *self, const leeward_queue *queue) {
    call_begin_alone(call);
    if (!self)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the engine or its queue is NULL");
    Inbox *inbox = &self->inbox;
    monitor_enter(&inbox->monitor);
    const bool is_free = !inbox->is_in_call;
    if (is_free) {
        inbox->is_in_call = true;
        self->must_stop = inbox->has_failure = false;
    }
    monitor_leave(&inbox->monitor);
    if (!is_free)
        return REFUSE(call, LEEWARD_BUSY, "the engine is in another call, and can only be stopped meanwhile");
    call->self = self;
    call->outer_log = log_in_use();
    log_use(self->log);
    for (leeward_queue *each = self->queues; each; each = each->next)
        if (each != queue)
            search_stream_pause(each->stream);
    return true;
}

leeward_status call_end(Call *call, bool ok, leeward_error *error) {
    c_locale_leave(&call->locale);
    if (call->self) {
        log_use(call->outer_log);
        monitor_enter(&call->self->inbox.monitor);
        call->self->inbox.is_in_call = false;
        monitor_leave(&call->self->inbox.monitor);
    }
    if (ok)
        return LEEWARD_OK;
    const leeward_status status = call->error.code == ERROR_STOPPED ? LEEWARD_STOPPED : call->kind;
    if (error) {
        *error = (leeward_error){.code = status};
        text_append(error->message, sizeof error->message, "%s", call->error.message);
    }
    return status;
}

// A failure between calls, as of an autosave, has no call to fail. It becomes a warning.
static void keep_failure(void *context, const char *text) {
    leeward_engine *self = context;
    monitor_enter(&self->inbox.monitor);
    const bool fails_call = self->inbox.is_in_call && !self->inbox.has_failure;
    if (fails_call) {
        error_set(&self->inbox.failure, "%s", text);
        self->inbox.has_failure = true;
    }
    monitor_leave(&self->inbox.monitor);
    notify(notices_notifier(&self->notices), "%s%s", fails_call ? "error: " : "WARNING: ", text);
}

Notifier failure_notifier(leeward_engine *self) {
    return (Notifier){keep_failure, self};
}

bool call_has_held(Call *call) {
    Inbox *inbox = &call->self->inbox;
    monitor_enter(&inbox->monitor);
    const bool has_failure = inbox->has_failure;
    if (has_failure)
        call->error = inbox->failure;
    inbox->has_failure = false;
    monitor_leave(&inbox->monitor);
    return !has_failure;
}

typedef struct Task {
    Call *call;
    CallWork *work;
    void *context;
    bool ok;
} Task;

static void run_task(SearchResources *resources, void *context) {
    Task *task = context;
    task->ok = !task->work || task->work(task->call, resources, task->context);
}

bool call_run(Call *call, CallWork *work, void *context) {
    Task task = {call, work, context, false};
    error_set(&call->error, "the net could not be loaded");
    engine_run_task(call->self->engine, (EngineTask){run_task, &task});
    if (!task.ok)
        call_has_held(call); // If the task has not run, that gives the reason.
    return task.ok;
}

const char *position_proper(const char *text) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    const char *rest = text;
    return text_is(text_next_word(&rest), "position") ? rest : text;
}

bool call_parse(Call *call, Game *game, const char *position, int64_t index) {
    const Notifier notices = call->self ? notices_notifier(&call->self->notices) : (Notifier){0};
    if (position ? game_parse(game, position_proper(position), notices, &call->error)
                 : FAIL(&call->error, "it is NULL"))
        return true;
    call->kind = LEEWARD_BAD_POSITION;
    if (index < 0)
        error_prefix(&call->error, "bad position");
    else
        error_prefix(&call->error, "bad position at index %" PRId64, index);
    return false;
}

void leeward_stop(leeward_engine *engine) {
    if (!engine)
        return;
    Inbox *inbox = &engine->inbox;
    monitor_enter(&inbox->monitor);
    engine->must_stop = inbox->is_in_call;
    if (inbox->awaited)
        search_stream_stop(inbox->awaited);
    monitor_wake_all(&inbox->monitor);
    monitor_leave(&inbox->monitor);
}

int leeward_next_notice(leeward_engine *engine, char *text, size_t size) {
    return engine && text && size && notices_take(&engine->notices, text, size);
}
