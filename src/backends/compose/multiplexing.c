// The multiplexing backend. It has no threads of its own: a caller that finds a child free evaluates its own
// batch there, together with those of the callers that are waiting.
#include "backends/compose/children.h"
#include "backends/compose/compose.h"
#include "os/clock.h"

// A caller's batch in the queue. It lives on that caller's stack.
typedef struct Ticket {
    Batch *batch;
    enum { TICKET_WAITING, TICKET_TAKEN, TICKET_DONE } state;
    struct Ticket *next;
} Ticket;

// A child's lanes: how many it has, and which are in use. `max_batch` is the most positions to merge for one.
typedef struct LanePool {
    int count, taken, max_batch;
    bool is_taken[MAX_THREADS];
} LanePool;

typedef struct Multiplexer {
    Children children;
    Monitor monitor; // Guards the rest.
    LanePool pools[MAX_CHILDREN];
    Ticket *queue; // A ticket for every caller, the oldest first.
} Multiplexer;

static bool multiplexing_open(Backend *backend, const BackendConfig *config, Error *error) {
    KeyList lists[MAX_CHILDREN];
    bool ok = children_open(backend, config, sizeof(Multiplexer), lists, error) != NULL;
    Multiplexer *self = backend->state;
    if (!self)
        return false;
    monitor_init(&self->monitor);
    for (int i = 0; ok && i < self->children.count; i++) {
        const Backend *child = self->children.at[i].backend;
        LanePool *pool = &self->pools[i];
        pool->max_batch = MAX(child->batch_size, 256);
        ok = keys_integer(lists[i], "threads", 0, MAX_THREADS, &pool->count, error) &&
             keys_integer(lists[i], "max_batch", 1, MAX_BATCH, &pool->max_batch, error);
        pool->count = backend_thread_count(child, pool->count);
    }
    return ok;
}

static void multiplexing_close(Backend *backend) {
    Multiplexer *self = backend->state;
    if (self)
        monitor_destroy(&self->monitor);
    children_close(backend);
}

enum { ALL_BUSY = -1, ALL_DROPPED = -2 };

static int least_busy_child(const Multiplexer *self) {
    int best = ALL_DROPPED;
    for (int i = 0; i < self->children.count; i++) {
        const LanePool *pool = &self->pools[i];
        if (self->children.at[i].is_dropped)
            continue;
        if (pool->taken < pool->count && (best < 0 || pool->taken < self->pools[best].taken))
            best = i;
        best = MAX(best, ALL_BUSY);
    }
    return best;
}

// Evaluates `own` on that child, with the other waiting batches that fit. It leaves the monitor meanwhile. If
// the child fails or the batch is cancelled, all of them go back to waiting.
static void serve(Multiplexer *self, int child, Ticket *own, Error *error) {
    LanePool *pool = &self->pools[child];
    Ticket *tickets[MAX_THREADS] = {own};
    Batch *batches[MAX_THREADS] = {own->batch};
    int count = 1;
    int room = pool->max_batch - own->batch->count;
    own->state = TICKET_TAKEN;
    for (Ticket *ticket = self->queue; ticket; ticket = ticket->next) {
        if (ticket->state == TICKET_WAITING && ticket->batch->count <= room) {
            room -= ticket->batch->count;
            ticket->state = TICKET_TAKEN;
            batches[count] = ticket->batch;
            tickets[count++] = ticket;
        }
    }
    int lane = 0;
    while (pool->is_taken[lane])
        lane++;
    pool->is_taken[lane] = true;
    pool->taken++;

    monitor_leave(&self->monitor);
    const BatchStatus status = child_evaluate(&self->children, child, lane, batches, count, error);
    monitor_enter(&self->monitor);

    pool->is_taken[lane] = false;
    pool->taken--;
    for (int i = 0; i < count; i++)
        tickets[i]->state = status == BATCH_DONE ? TICKET_DONE : TICKET_WAITING;
    monitor_wake_all(&self->monitor);
}

static BatchStatus await_ticket(Multiplexer *self, Ticket *own, Error *error) {
    while (own->state != TICKET_DONE) {
        const int child = own->state == TICKET_WAITING ? least_busy_child(self) : ALL_BUSY;
        if (own->state == TICKET_WAITING && batch_is_cancelled(own->batch))
            return BATCH_CANCELLED;
        if (child == ALL_DROPPED)
            return children_exhausted(&self->children, error);
        if (child == ALL_BUSY)
            monitor_wait_until(&self->monitor, CLOCK_NEVER);
        else
            serve(self, child, own, error);
    }
    return BATCH_DONE;
}

static Ticket **link_to(Multiplexer *self, const Ticket *ticket) {
    Ticket **link = &self->queue;
    while (*link != ticket)
        link = &(*link)->next;
    return link;
}

static BatchStatus multiplexing_wait(Lane *lane, Error *error) {
    Multiplexer *self = lane->backend->state;
    Ticket own = {.batch = &lane->batch};
    monitor_enter(&self->monitor);
    *link_to(self, NULL) = &own;
    const BatchStatus status = await_ticket(self, &own, error);
    *link_to(self, &own) = own.next;
    monitor_leave(&self->monitor);
    return status;
}

const BackendOps multiplexing_backend = {
    .name = "multiplexing",
    WRAPPER_OPS,
    .open = multiplexing_open,
    .close = multiplexing_close,
    .wait = multiplexing_wait,
};
