#include "backends/compose/children.h"

#include <stdlib.h>
#include <string.h>

#include "os/resources.h"

static void describe(Backend *backend) {
    const Children *children = backend->state;
    backend->details[0] = '\0';
    backend->can_refine = false;
    for (int i = 0; i < children->count; i++) {
        const Backend *child = children->at[i].backend;
        backend->can_refine |= child->can_refine;
        backend->refines_slowly |= child->refines_slowly;
        backend->is_reduced |= child->is_reduced;
        text_append(backend->details, sizeof backend->details, "%s%s", i ? ", " : "", child->ops->name);
        if (child->details[0])
            text_append(backend->details, sizeof backend->details, " (%s)", child->details);
    }
}

bool children_refine(Backend *backend, const atomic_bool *interrupt) {
    const Children *children = backend->state;
    for (int i = 0; i < children->count; i++) {
        Backend *child = children->at[i].backend;
        child->progress = backend->progress;
        if (child->can_refine && !child->ops->refine(child, interrupt))
            return false;
    }
    return true;
}

void children_adopt(Backend *backend) {
    const Children *children = backend->state;
    for (int i = 0; i < children->count; i++)
        if (children->at[i].backend->can_refine)
            children->at[i].backend->ops->adopt(children->at[i].backend);
    describe(backend);
}

void children_report(const Backend *backend, Notifier lines) {
    const Children *children = backend->state;
    for (int i = 0; i < children->count; i++) {
        const Backend *child = children->at[i].backend;
        if (child->refines_slowly)
            notify(lines, "Child %d of %s, %s:", i + 1, children->owner, child->ops->name);
        backend_report(child, lines);
    }
}

bool children_add(Backend *backend, Backend *child, Error *error) {
    Children *children = backend->state;
    if (!child)
        return false;
    if (children->count && child->traits.input_format != backend->traits.input_format) {
        backend_close(child);
        return FAIL(error, "its children read different input formats");
    }
    if (child->virtual_clock) {
        backend_close(child);
        return FAIL(error, "only the outermost backend can have a virtual clock");
    }
    if (!children->count)
        backend->traits = child->traits;
    backend->traits.has_wdl &= child->traits.has_wdl;
    backend->traits.has_moves_left &= child->traits.has_moves_left;
    backend->multiply_adds = MAX(backend->multiply_adds, child->multiply_adds);
    if (!backend->net_hash)
        backend->net_hash = child->net_hash;
    backend->uses_cpu |= child->uses_cpu;
    children->at[children->count++].backend = child;
    describe(backend);
    return true;
}

void *children_open(Backend *backend, const BackendConfig *config, size_t state_size,
                    KeyList lists[MAX_CHILDREN], Error *error) {
    Children *children = backend->state = calloc(1, state_size);
    lists[0] = config->keys;
    const int count = keys_children(config->keys, lists, MAX_CHILDREN);
    if (!children) {
        error_set(error, "out of memory");
        return NULL;
    }
    if (count > MAX_CHILDREN) {
        error_set(error, "it has more than %d children", MAX_CHILDREN);
        return NULL;
    }
    children->owner = backend->ops->name;
    children->notifier = config->notifier;
    backend->batch_size = MAX_BATCH;
    bool wants_all_cores = false;
    for (int i = 0; i < MAX(count, 1); i++) {
        if (!children_add(backend, config->open_child(config->opener, lists[i], count > 0, error), error))
            return NULL;
        const Backend *child = children->at[i].backend;
        backend->batch_size = MIN(backend->batch_size, child->batch_size);
        backend->threads += child->threads;
        wants_all_cores |= !child->threads;
    }
    backend->threads = MIN(backend->threads + (wants_all_cores ? allowed_cores() : 0), MAX_THREADS);
    return children;
}

void children_close(Backend *backend) {
    Children *children = backend->state;
    for (int i = 0; children && i < children->count; i++)
        backend_close(children->at[i].backend);
    free(children);
}

static BatchStatus run_on(Backend *child, int lane_number, Batch *const *batches, int batch_count,
                          Error *error) {
    int total = 0;
    for (int b = 0; b < batch_count; b++)
        total += batches[b]->count;
    Lane *lane = backend_lane(child, lane_number, round_up(MAX(total, 1), 64), error);
    if (!lane)
        return BATCH_FAILED;
    lane->batch.cancel = batches[0]->cancel;
    for (int b = 0; b < batch_count; b++)
        for (int i = 0; i < batches[b]->count; i++)
            memcpy(&lane->batch.requests[lane->batch.count++], &batches[b]->requests[i],
                   request_size(batches[b]->requests[i].move_count));
    const BatchStatus status = lane_evaluate(lane, error);
    const EvalResult *result = lane->batch.results;
    for (int b = 0; b < batch_count && status == BATCH_DONE; b++)
        for (int i = 0; i < batches[b]->count; i++)
            memcpy(&batches[b]->results[i], result++, result_size(batches[b]->requests[i].move_count));
    return status;
}

BatchStatus child_evaluate(Children *children, int index, int lane_number, Batch *const *batches,
                           int batch_count, Error *error) {
    ChildBackend *child = &children->at[index];
    const BatchStatus status = run_on(child->backend, lane_number, batches, batch_count, error);
    if (status == BATCH_FAILED && !atomic_exchange(&child->is_dropped, true))
        notify(children->notifier, "WARNING: %s drops its child %d, %s: %s", children->owner, index + 1,
               child->backend->ops->name, error->message);
    return status;
}

BatchStatus children_evaluate(Children *children, int first, int lane_number, Batch *batch, Error *error) {
    for (int i = 0; i < children->count; i++) {
        const int index = (first + i) % children->count;
        if (children->at[index].is_dropped)
            continue;
        const BatchStatus status = child_evaluate(children, index, lane_number, &batch, 1, error);
        if (status != BATCH_FAILED)
            return status;
    }
    return children_exhausted(children, error);
}

BatchStatus children_exhausted(const Children *children, Error *error) {
    error_set(error, "every child of %s has failed", children->owner);
    return BATCH_FAILED;
}
