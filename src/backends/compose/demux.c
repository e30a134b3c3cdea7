#include "backends/compose/children.h"
#include "backends/compose/compose.h"
#include "os/clock.h"

// What a child has done of late: sums in which each batch counts less than the next.
typedef struct Record {
    double positions, milliseconds;
} Record;

typedef struct Demux {
    Children children;
    int least_part;
    SpinLock lock; // Guards the records.
    Record records[MAX_CHILDREN];
} Demux;

typedef struct Part {
    Batch batch;
    BatchStatus status;
    double milliseconds;
} Part;

// The children that one thread sees to. Those that compute on the CPU all share the caller's, which keeps to
// `Threads`; the others' threads only wait for a device.
typedef struct Errand {
    Demux *self;
    Part *parts;
    uint32_t children; // A bit for each.
    int lane_number;
    double start;
} Errand;

static bool demux_open(Backend *backend, const BackendConfig *config, Error *error) {
    KeyList lists[MAX_CHILDREN];
    Demux *self = children_open(backend, config, sizeof(Demux), lists, error);
    if (!self)
        return false;
    backend->batch_size = backend->threads = 0;
    for (int i = 0; i < self->children.count; i++) {
        const Backend *child = self->children.at[i].backend;
        backend->batch_size = MIN(backend->batch_size + child->batch_size, MAX_BATCH);
        backend->threads = MAX(backend->threads, backend_thread_count(child, 0));
    }
    return keys_integer(config->keys, "minimum-split-size", 0, MAX_BATCH, &self->least_part, error);
}

// In proportion to their speeds. Each gets a position if there are enough, so that a slow start is forgotten.
static void share_out(Demux *self, const Batch *batch, Part *parts) {
    const int count = self->children.count;
    double speeds[MAX_CHILDREN];
    int shares[MAX_CHILDREN] = {0};
    int most_parts = MAX(batch->count / MAX(self->least_part, 1), 1);
    spin_lock(&self->lock);
    for (int i = 0; i < count; i++) {
        const Record *record = &self->records[i];
        speeds[i] = self->children.at[i].is_dropped ? 0
                    : record->positions > 0         ? record->positions / record->milliseconds
                                                    : 1e9;
    }
    spin_unlock(&self->lock);
    for (int left = batch->count; left > 0;) {
        int best = 0;
        double best_claim = 0;
        for (int i = 0; i < count; i++) {
            const double claim = shares[i] ? speeds[i] / (shares[i] + 1) : most_parts ? speeds[i] * 1e30 : 0;
            best = claim > best_claim ? i : best;
            best_claim = MAX(claim, best_claim);
        }
        const int step = shares[best] ? 1 : CLAMP(self->least_part, 1, left);
        most_parts -= !shares[best];
        shares[best] += step;
        left -= step;
    }
    for (int i = 0, first = 0; i < count; first += shares[i++])
        parts[i] = (Part){
            .batch = {shares[i], shares[i], batch->requests + first, batch->results + first, batch->cancel}};
}

static void run_errand(void *item) {
    const Errand *errand = item;
    Children *children = &errand->self->children;
    for (int i = 0; i < children->count; i++) {
        if (!(errand->children >> i & 1))
            continue;
        Part *part = &errand->parts[i];
        Error error;
        part->status = children->at[i].is_dropped ? BATCH_FAILED
                                                  : child_evaluate(children, i, errand->lane_number,
                                                                   &(Batch *){&part->batch}, 1, &error);
        part->milliseconds = clock_ms() - errand->start;
    }
}

static void run_parts(Demux *self, Part *parts, int lane_number) {
    Errand errands[MAX_CHILDREN + 1] = {{self, parts, 0, lane_number, clock_ms()}};
    int count = 1;
    for (int i = 0; i < self->children.count; i++) {
        if (!parts[i].batch.count)
            continue;
        if (self->children.at[i].backend->uses_cpu) {
            errands[0].children |= 1U << i;
        } else {
            errands[count] = errands[0];
            errands[count++].children = 1U << i;
        }
    }
    const bool skips_first = !errands[0].children && count > 1;
    thread_run_each(run_errand, errands + skips_first, sizeof *errands, count - skips_first);
}

static BatchStatus demux_wait(Lane *lane, Error *error) {
    Demux *self = lane->backend->state;
    Part parts[MAX_CHILDREN] = {0};
    share_out(self, &lane->batch, parts);
    run_parts(self, parts, lane_number(lane));
    for (int i = 0; i < self->children.count; i++) {
        Part *part = &parts[i];
        if (part->status == BATCH_FAILED) {
            part->status = children_evaluate(&self->children, i, lane_number(lane), &part->batch, error);
        } else if (part->status == BATCH_DONE && part->batch.count) {
            const double memory = 0.8;
            spin_lock(&self->lock);
            self->records[i] =
                (Record){memory * self->records[i].positions + part->batch.count,
                         memory * self->records[i].milliseconds + MAX(part->milliseconds, 1e-6)};
            spin_unlock(&self->lock);
        }
        if (part->status != BATCH_DONE)
            return part->status;
    }
    return BATCH_DONE;
}

const BackendOps demux_backend = {
    .name = "demux",
    WRAPPER_OPS,
    .open = demux_open,
    .close = children_close,
    .wait = demux_wait,
};
