#include <stdlib.h>

#include "backends/compose/children.h"
#include "backends/compose/compose.h"
#include "os/clock.h"

// A child's recent work, from which its speed follows. In these sums an older batch counts less than a newer
// one.
typedef struct Throughput {
    double positions, milliseconds;
} Throughput;

typedef struct Demux {
    Children children;
    int least_part; // The key minimum-split-size, in positions.
    SpinLock lock;  // Guards the throughputs.
    Throughput throughputs[MAX_CHILDREN];
} Demux;

typedef struct Part {
    Batch batch;
    BatchStatus status;
    double milliseconds;
} Part;

// The children whose parts one thread evaluates. All that compute on the CPU share the calling thread, so
// that `Threads` is not exceeded. Each other child gets one of the lane's helpers, which only waits for its
// device.
typedef struct Assignment {
    Demux *self;
    Part *parts;
    uint32_t children; // Bit i stands for child i.
    int lane_number;
    double start;
} Assignment;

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

// In positions per millisecond. A child that has not been timed yet counts as very fast, so that it gets
// work. The lock must be held.
static double speed_of(const Demux *self, int child) {
    const Throughput *throughput = &self->throughputs[child];
    if (self->children.at[child].is_dropped)
        return 0;
    if (throughput->positions > 0)
        return throughput->positions / throughput->milliseconds;
    return 1e9;
}

// How strongly a child that has `share` positions claims the next one: the more, the sooner it would finish
// with it. A child without any comes before all others, if the batch may be split into another part.
static double claim_of(double speed, int share, bool may_add_part) {
    if (share > 0)
        return speed / (share + 1);
    if (may_add_part)
        return speed * 1e30;
    return 0;
}

// Splits the batch among the children in proportion to their speeds. Even a slow child gets a position if
// there are enough, so that it is timed again, and one slow batch does not shut it out for good.
static void share_out(Demux *self, const Batch *batch, Part *parts) {
    const int count = self->children.count;
    double speeds[MAX_CHILDREN];
    int shares[MAX_CHILDREN] = {0};
    int parts_left = MAX(batch->count / MAX(self->least_part, 1), 1);
    spin_lock(&self->lock);
    for (int i = 0; i < count; i++)
        speeds[i] = speed_of(self, i);
    spin_unlock(&self->lock);
    for (int left = batch->count; left > 0;) {
        int best = 0;
        double best_claim = 0;
        for (int i = 0; i < count; i++) {
            const double claim = claim_of(speeds[i], shares[i], parts_left != 0);
            if (claim > best_claim) {
                best = i;
                best_claim = claim;
            }
        }
        int step = 1;
        if (shares[best] == 0) { // A new part starts at the least size.
            step = CLAMP(self->least_part, 1, left);
            parts_left--;
        }
        shares[best] += step;
        left -= step;
    }
    for (int i = 0, first = 0; i < count; first += shares[i++])
        parts[i] = (Part){
            .batch = {shares[i], shares[i], batch->requests + first, batch->results + first, batch->cancel}};
}

static void run_assignment(void *item) {
    const Assignment *assignment = item;
    Children *children = &assignment->self->children;
    for (int i = 0; i < children->count; i++) {
        if (!(assignment->children >> i & 1))
            continue;
        Part *part = &assignment->parts[i];
        Error error;
        if (children->at[i].is_dropped)
            part->status = BATCH_FAILED;
        else
            part->status =
                child_evaluate(children, i, assignment->lane_number, &(Batch *){&part->batch}, 1, &error);
        part->milliseconds = clock_ms() - assignment->start;
    }
}

static void run_parts(Demux *self, Part *parts, Lane *lane) {
    Assignment assignments[MAX_CHILDREN + 1] = {{self, parts, 0, lane_number(lane), clock_ms()}};
    int count = 1;
    for (int i = 0; i < self->children.count; i++) {
        if (!parts[i].batch.count)
            continue;
        if (self->children.at[i].backend->uses_cpu) {
            assignments[0].children |= 1U << i;
        } else {
            assignments[count] = assignments[0];
            assignments[count++].children = 1U << i;
        }
    }
    // Without a CPU child, the calling thread takes the first device's part.
    const bool skips_first = !assignments[0].children && count > 1;
    helpers_run_each(lane->state, run_assignment, assignments + skips_first, sizeof *assignments,
                     count - skips_first);
}

static bool demux_open_lane(Lane *lane, Error *error) {
    lane->state = calloc(MAX_CHILDREN, sizeof(Helper));
    return lane->state || FAIL(error, "out of memory");
}

static void demux_close_lane(Lane *lane) {
    Helper *helpers = lane->state;
    for (int i = 0; helpers && i < MAX_CHILDREN; i++)
        helper_dismiss(&helpers[i]);
    free(helpers);
}

static BatchStatus demux_wait(Lane *lane, Error *error) {
    Demux *self = lane->backend->state;
    Part parts[MAX_CHILDREN] = {0};
    share_out(self, &lane->batch, parts);
    run_parts(self, parts, lane);
    for (int i = 0; i < self->children.count; i++) {
        Part *part = &parts[i];
        if (part->status == BATCH_FAILED) {
            part->status = children_evaluate(&self->children, i, lane_number(lane), &part->batch, error);
        } else if (part->status == BATCH_DONE && part->batch.count) {
            const double memory = 0.8; // The weight that the earlier batches keep.
            spin_lock(&self->lock);
            self->throughputs[i] =
                (Throughput){memory * self->throughputs[i].positions + part->batch.count,
                             memory * self->throughputs[i].milliseconds + MAX(part->milliseconds, 1e-6)};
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
    .open_lane = demux_open_lane,
    .close_lane = demux_close_lane,
    .wait = demux_wait,
};
