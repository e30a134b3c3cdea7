#include "library/queue.h"

#include <stdlib.h>

#include "library/result.h"

static leeward_engine *owner_of(const leeward_queue *queue) {
    return queue ? queue->owner : NULL;
}

typedef struct Opening {
    int64_t nodes;
    leeward_queue **queue;
    size_t *capacity;
} Opening;

static bool open_queue(Call *call, SearchResources *resources, void *context) {
    const Opening *opening = context;
    leeward_engine *self = call->self;
    if (!opening->queue || !opening->capacity)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "there is no place for the queue or its capacity");
    *opening->queue = NULL;
    if (opening->nodes < 1)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "each search needs at least one node");
    Backend *backend = nets_refined(resources, false, &self->must_stop);
    if (self->must_stop)
        return error_stopped(&call->error, "the search");
    leeward_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return FAIL(&call->error, "out of memory");
    queue->stream =
        search_stream_open(backend, resources->tables, &self->settings, opening->nodes, &call->error);
    if (!queue->stream) {
        free(queue);
        return false;
    }
    queue->owner = self;
    queue->next = self->queues;
    self->queues = *opening->queue = queue;
    *opening->capacity = (size_t)search_stream_room(queue->stream);
    resources->borrowers++;
    return true;
}

leeward_status leeward_queue_open(leeward_engine *engine, int64_t nodes, leeward_queue **queue,
                                  size_t *capacity, leeward_error *error) {
    Call call;
    Opening opening = {.nodes = nodes, .queue = queue};
    opening.capacity = capacity;
    return call_end(&call, call_begin(&call, engine, NULL) && call_run(&call, open_queue, &opening), error);
}

static bool put(Call *call, leeward_queue *queue, const char *position) {
    if (!search_stream_room(queue->stream))
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the queue is full; take a result first");
    return call_parse(call, &queue->game, position, queue->count++) &&
           search_stream_put(queue->stream, &queue->game, &call->error);
}

leeward_status leeward_queue_put(leeward_queue *queue, const char *position, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, owner_of(queue), queue) && put(&call, queue, position), error);
}

// Lets leeward_stop() reach the stream, or with NULL no longer.
static void await_stream(leeward_engine *self, SearchStream *stream) {
    monitor_enter(&self->inbox.monitor);
    self->inbox.awaited = stream;
    if (stream && self->must_stop)
        search_stream_stop(stream);
    monitor_leave(&self->inbox.monitor);
}

static bool take(Call *call, leeward_queue *queue, leeward_result **result) {
    if (!result)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "there is no place for the result");
    *result = NULL;
    if (!search_stream_pending(queue->stream))
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the queue is empty; put a position first");
    // A search answers before its last batches have left the lanes.
    engine_await_ready(call->self->engine);
    await_stream(call->self, queue->stream);
    Analysis *analysis = search_stream_take(queue->stream, &call->error);
    await_stream(call->self, NULL);
    if (analysis)
        *result = result_take(analysis, call->self->settings.display.chess960, &call->error);
    return *result != NULL;
}

leeward_status leeward_queue_take(leeward_queue *queue, leeward_result **result, leeward_error *error) {
    Call call;
    return call_end(&call, call_begin(&call, owner_of(queue), queue) && take(&call, queue, result), error);
}

void queue_free(leeward_queue *queue) {
    leeward_queue **link = &queue->owner->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    search_stream_close(queue->stream);
    game_free(&queue->game);
    free(queue);
}

static bool give_backend_back(Call *call, SearchResources *resources, void *context) {
    (void)call, (void)context;
    resources->borrowers--;
    return true;
}

leeward_status leeward_queue_close(leeward_queue *queue) {
    Call call;
    if (!queue)
        return LEEWARD_OK;
    const bool ok = call_begin(&call, queue->owner, queue);
    if (ok) {
        queue_free(queue);
        call_run(&call, give_backend_back, NULL);
    }
    return call_end(&call, ok, NULL);
}
