// Each thread fills its batch from the searches that are ready, the oldest first, and starts a new search
// only while there is room left. A search whose leaves do not all fit is continued in the thread's next
// batch. So every batch is full until the input runs out.
#include "engine/search_stream.h"

#include <assert.h>
#include <stdlib.h>

#include "chess/movegen.h"
#include "engine/search_plan.h"
#include "mcts/search/stepped.h"
#include "os/clock.h"

enum {
    BYTES_PER_NODE = 320, // In a graph, generously. One that fills up only drops its least used nodes.
    // A search gathers at most this share of its nodes at a time, and so stays close to one that makes single
    // visits. Other searches fill the batch.
    NODES_PER_LEAF = 16,
    LEAST_LEAVES = 8,
    // Results wait for a slow search before them. Meanwhile others must find work for each place in a batch.
    PENDING_PER_PLACE = 4,
};

typedef struct Entry {
    Game game;
    Analysis *result; // NULL until it is done.
} Entry;

// A running search. It belongs to the thread that has taken it from its list.
typedef struct Slot {
    struct Slot *next;
    int64_t number; // Of its position in the stream.
    Graph graph;
    SteppedSearch *search;
    Batch *leaves;
    int sent, received; // Of the leaves.
} Slot;

typedef struct StreamThread {
    SearchStream *stream;
    Thread thread;
    Lane *lane;
    Slot *owners[MAX_BATCH]; // By place in the batch.
    Slot *unsent;            // A search with leaves that did not fit into the last batch.
} StreamThread;

struct SearchStream {
    // These never change.
    Backend *backend;
    const Tablebase *tables;
    Settings settings;
    int64_t nodes;
    int batch_size, graph_megabytes, capacity, thread_count, slot_count;
    StreamThread *threads;
    Slot *slots;
    Entry *entries; // A ring, by the positions' numbers.

    bool is_running; // Only the caller's thread uses it.
    atomic_bool has_failed;
    _Atomic int64_t batches, evaluations;
    atomic_int idle_threads; // It changes only within the monitor.

    Monitor monitor; // Guards the rest.
    int64_t put, started, taken;
    Slot *ready; // The oldest first.
    Slot *unused;
    bool must_pause;
    Error error;
};

static Entry *entry_of(const SearchStream *self, int64_t number) {
    return &self->entries[number % self->capacity];
}

static void fail(SearchStream *self, const Error *error) {
    monitor_enter(&self->monitor);
    if (!self->has_failed)
        self->error = *error;
    self->has_failed = true;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
}

static Slot *pop(Slot **list) {
    Slot *slot = *list;
    *list = slot->next;
    return slot;
}

// The oldest search that is ready, or else a slot for the next position. NULL if there is neither, or if the
// thread is to end.
static Slot *claim_slot(SearchStream *self, bool waits) {
    Slot *slot = NULL;
    monitor_enter(&self->monitor);
    while (!slot && !self->must_pause && !self->has_failed) {
        if (self->ready) {
            slot = pop(&self->ready);
        } else if (self->unused && self->started < self->put) {
            slot = pop(&self->unused);
            slot->number = self->started++;
        } else if (waits) {
            self->idle_threads++;
            monitor_wait_until(&self->monitor, CLOCK_NEVER);
            self->idle_threads--;
        } else {
            break;
        }
    }
    monitor_leave(&self->monitor);
    return slot;
}

static void make_ready(SearchStream *self, Slot *slot) {
    monitor_enter(&self->monitor);
    Slot **place = &self->ready;
    while (*place && (*place)->number < slot->number)
        place = &(*place)->next;
    slot->next = *place;
    *place = slot;
    monitor_leave(&self->monitor);
}

static bool finish(SearchStream *self, Slot *slot, Analysis *result, Error *error) {
    stepped_free(slot->search);
    slot->search = NULL;
    monitor_enter(&self->monitor);
    entry_of(self, slot->number)->result = result;
    slot->next = self->unused;
    self->unused = slot;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    return result || FAIL(error, "out of memory for a search's result");
}

static bool start_search(SearchStream *self, Slot *slot, const Game *game, Error *error) {
    SearchParams params;
    SearchLimits limits = {.time = {.target = CLOCK_NEVER, .latest = CLOCK_NEVER},
                           .nodes = self->nodes,
                           .solves_at_start = true};
    if (!search_plan(&self->settings, game_position(game), &params, &limits, error) ||
        (!slot->graph.megabytes && !graph_reserve(&slot->graph, self->graph_megabytes, error)))
        return false;
    params.batch_size = (int)MIN(MAX(limits.nodes / NODES_PER_LEAF, LEAST_LEAVES), self->batch_size);
    params.traces_all_lines = true;
    params.nps_limit = 0;
    graph_clear(&slot->graph);
    slot->graph.tables = self->tables;
    slot->search = stepped_start(game, &params, &limits, &slot->graph, self->backend, error);
    return slot->search != NULL;
}

// Steps the slot's search until it needs the net, and then sets the thread's `unsent`; or until it ends.
static bool advance(StreamThread *thread, Slot *slot, Error *error) {
    SearchStream *self = thread->stream;
    if (!slot->search) {
        const Game *game = &entry_of(self, slot->number)->game;
        if (!has_legal_move(game_position(game)))
            return finish(self, slot, analysis_of_ended_game(game_position(game)), error);
        if (!start_search(self, slot, game, error))
            return false;
    }
    while (!self->has_failed) {
        slot->leaves = stepped_gather(slot->search);
        if (!slot->leaves)
            return finish(self, slot, analysis_of_report(stepped_answer(slot->search)), error);
        if (slot->leaves->count) {
            slot->sent = slot->received = 0;
            thread->unsent = slot;
            break;
        }
        stepped_absorb(slot->search);
    }
    return true;
}

// The batch stays empty only if the thread is to end.
static bool fill_batch(StreamThread *thread, Error *error) {
    Batch *batch = &thread->lane->batch;
    for (batch->count = 0; batch->count < thread->stream->batch_size;) {
        Slot *slot = thread->unsent;
        if (!slot) {
            slot = claim_slot(thread->stream, batch->count == 0);
            if (!slot)
                break;
            if (!advance(thread, slot, error))
                return false;
            continue;
        }
        const EvalRequest *request = &slot->leaves->requests[slot->sent++];
        thread->owners[batch->count] = slot;
        memcpy(&batch->requests[batch->count++], request, request_size(request->move_count));
        if (slot->sent == slot->leaves->count)
            thread->unsent = NULL;
    }
    return true;
}

static void deliver_results(StreamThread *thread) {
    SearchStream *self = thread->stream;
    const Batch *batch = &thread->lane->batch;
    for (int i = 0; i < batch->count; i++) {
        Slot *slot = thread->owners[i];
        memcpy(&slot->leaves->results[slot->received++], &batch->results[i],
               result_size(batch->requests[i].move_count));
        if (slot->received == slot->leaves->count) {
            stepped_absorb(slot->search);
            make_ready(self, slot);
        }
    }
    self->batches++;
    self->evaluations += batch->count;
    if (self->idle_threads) // The caller would wake too, which costs a small net several per cent.
        monitor_wake_all(&self->monitor);
}

static void run_thread(void *context) {
    StreamThread *thread = context;
    Error error;
    while (fill_batch(thread, &error)) {
        if (!thread->lane->batch.count || thread->stream->has_failed)
            return;
        const BatchStatus status = lane_evaluate(thread->lane, &error);
        if (status != BATCH_DONE) // If it was cancelled, the stream has its error already.
            break;
        deliver_results(thread);
    }
    fail(thread->stream, &error);
}

// Other work may have used the lanes since the last pause, so they are fetched again.
static bool resume(SearchStream *self, Error *error) {
    self->is_running = true;
    for (int i = 0; i < self->thread_count; i++) {
        StreamThread *thread = &self->threads[i];
        thread->stream = self;
        thread->lane = backend_lane(self->backend, i, self->batch_size, error);
        if (!thread->lane)
            return false;
        thread->lane->batch.cancel = &self->has_failed;
        if (!thread_start(&thread->thread, run_thread, thread, error))
            return false;
    }
    return true;
}

void search_stream_pause(SearchStream *self) {
    if (!self->is_running)
        return;
    monitor_enter(&self->monitor);
    self->must_pause = true;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    for (int i = 0; i < self->thread_count; i++)
        thread_join(&self->threads[i].thread);
    self->must_pause = self->is_running = false;
}

void search_stream_stop(SearchStream *self) {
    fail(self, &(Error){.message = "the searches were stopped", .code = ERROR_STOPPED});
}

static void choose_sizes(SearchStream *self) {
    const Settings *settings = &self->settings;
    self->thread_count = backend_thread_count(self->backend, settings->search.threads);
    self->batch_size = settings->search.batch_size ? settings->search.batch_size : self->backend->batch_size;
    const int places = self->thread_count * self->batch_size;
    self->capacity = PENDING_PER_PLACE * places;
    const int budget =
        settings->ram_limit_megabytes ? settings->ram_limit_megabytes : settings->hash_megabytes;
    const int most_megabytes = CLAMP(budget / self->thread_count, 1, MAX_GRAPH_MEGABYTES);
    self->graph_megabytes = (int)MIN(1 + self->nodes / ((1 << 20) / BYTES_PER_NODE), most_megabytes);
    // A small search touches only a little of its megabyte, so it is not counted against Hash.
    const bool is_small = self->nodes * BYTES_PER_NODE < 1 << 18;
    self->slot_count = is_small ? places : CLAMP(budget / self->graph_megabytes, self->thread_count, places);
}

SearchStream *search_stream_open(Backend *backend, const Tablebase *tables, const Settings *settings,
                                 int64_t nodes, Error *error) {
    assert(nodes > 0);
    SearchStream *self = calloc(1, sizeof *self);
    error_set(error, "out of memory for the searches");
    if (!self)
        return NULL;
    self->backend = backend;
    self->tables = tables;
    self->settings = *settings;
    self->nodes = MIN(nodes, (int64_t)UINT32_MAX);
    choose_sizes(self);
    monitor_init(&self->monitor);
    self->threads = calloc((size_t)self->thread_count, sizeof *self->threads);
    self->slots = calloc((size_t)self->slot_count, sizeof *self->slots);
    self->entries = calloc((size_t)self->capacity, sizeof *self->entries);
    if (!self->threads || !self->slots || !self->entries) {
        search_stream_close(self);
        return NULL;
    }
    for (int i = 0; i < self->slot_count; i++) {
        self->slots[i].next = self->unused;
        self->unused = &self->slots[i];
    }
    return self;
}

void search_stream_close(SearchStream *self) {
    if (!self)
        return;
    search_stream_stop(self);
    search_stream_pause(self);
    for (int i = 0; self->slots && i < self->slot_count; i++) {
        stepped_free(self->slots[i].search);
        graph_release(&self->slots[i].graph);
    }
    for (int i = 0; self->entries && i < self->capacity; i++) {
        game_free(&self->entries[i].game);
        free(self->entries[i].result);
    }
    monitor_destroy(&self->monitor);
    free(self->threads);
    free(self->slots);
    free(self->entries);
    free(self);
}

// Only the caller's thread changes these two counts, so it reads them without the monitor.
int search_stream_pending(const SearchStream *self) {
    return (int)(self->put - self->taken);
}

int search_stream_room(const SearchStream *self) {
    return self->capacity - search_stream_pending(self);
}

double search_stream_fullness(const SearchStream *self) {
    const int64_t batches = self->batches;
    return batches ? (double)self->evaluations / (double)(batches * self->batch_size) : 0;
}

bool search_stream_put(SearchStream *self, const Game *game, Error *error) {
    assert(search_stream_room(self) > 0 && game->count > 0);
    if (!game_copy(&entry_of(self, self->put)->game, game, 0, error))
        return false;
    monitor_enter(&self->monitor);
    self->put++;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    return true;
}

Analysis *search_stream_take(SearchStream *self, Error *error) {
    assert(search_stream_pending(self) > 0);
    if (!self->is_running && !self->has_failed && !resume(self, error))
        fail(self, error);
    Entry *entry = entry_of(self, self->taken);
    Analysis *result = NULL;
    monitor_enter(&self->monitor);
    while (!entry->result && !self->has_failed)
        monitor_wait_until(&self->monitor, CLOCK_NEVER);
    if (self->has_failed) {
        *error = self->error;
    } else {
        result = entry->result;
        entry->result = NULL;
        self->taken++;
    }
    monitor_leave(&self->monitor);
    return result;
}
