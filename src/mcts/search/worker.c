#include "mcts/search/worker.h"

#include <stdlib.h>

#include "mcts/search/backup.h"
#include "mcts/search/descend.h"
#include "mcts/search/evaluation.h"
#include "mcts/search/graph_access.h"
#include "mcts/search/stop.h"

// An edge counts the visits in flight of all threads in 26 bits.
enum { MAX_COLLISIONS = 1 << 18 };

int worker_batch_size(const SearchParams *params, const Backend *backend) {
    return params->batch_size ? params->batch_size : backend->batch_size;
}

bool worker_init(Worker *worker, Search *search, Lane *lane, int batch_size, Error *error) {
    *worker = (Worker){.search = search, .lane = lane, .batch_size = batch_size};
    // Enough that the first visit of a descent always reaches a leaf. Later ones may run out, and collide.
    worker->step_capacity = 2 * MAX_DEPTH + 64 * batch_size;
    worker->steps = malloc((size_t)worker->step_capacity * sizeof(Step));
    worker->leaves = malloc((size_t)batch_size * sizeof(Leaf));
    lane->batch.cancel = &search->signals.halted;
    if (!worker->steps || !worker->leaves)
        return FAIL(error, "out of memory for a search thread");
    return game_copy(&worker->path, &search->setup.game, MAX_DEPTH, error);
}

void worker_free(Worker *worker) {
    game_free(&worker->path);
    free(worker->steps);
    free(worker->leaves);
}

bool workers_enlist(Search *search, Worker *workers, int count, Error *error) {
    search->work.workers = workers;
    search->work.worker_count = count;
    search->work.pins =
        (NodeId **)malloc((1 + 2 * (size_t)count * workers->step_capacity) * sizeof(NodeId *));
    return search->work.pins || FAIL(error, "out of memory for the search threads");
}

// How many visits of one batch may collide, by lc0's formula. A small search gets few, and so stays close to
// one that makes a single visit at a time.
static int64_t collision_budget(const CollisionParams *params, int64_t search_size) {
    const double most = MIN(params->most, MAX_COLLISIONS);
    if (search_size >= params->ramp_end)
        return (int64_t)most;
    if (search_size <= params->ramp_start)
        return 1;
    const double progress =
        (double)(search_size - params->ramp_start) / (params->ramp_end - params->ramp_start);
    return llround(1 + (most - 1) * pow(progress, params->ramp_power));
}

// Takes up to `wanted` visits from what the node limit has left.
static int64_t claim_visits(Search *search, int64_t wanted) {
    int64_t left = search->signals.unclaimed_visits;
    while (left > 0 && !atomic_compare_exchange_weak(&search->signals.unclaimed_visits, &left,
                                                     left - MIN(left, wanted))) {
    }
    return CLAMP(left, 0, wanted);
}

static void gather(Worker *worker, int size) {
    Search *search = worker->search;
    const SearchParams *params = &search->setup.params;
    const Batch *batch = &worker->lane->batch;
    int64_t collisions_left = collision_budget(&params->collisions, search->signals.search_size);
    // A collision costs time and blurs the search, and only buys a fuller batch. That pays on a GPU alone.
    if (worker->lane->backend->uses_cpu)
        collisions_left = MIN(collisions_left, size);
    else if (size < worker->batch_size) // A batch that is kept small should at least be filled.
        collisions_left = MAX(collisions_left, MIN(size, params->collisions.most));
    const int64_t known_limit = MAX((int64_t)(params->out_of_order_factor * (float)size), 1);
    while (make_room_in_graph(search)) {
        // Send down as many visits as the batch has places for. With OutOfOrderEval, results that were known
        // already are backed up at once and take no place, up to a limit.
        const int64_t known = worker->tally.playouts;
        const int64_t places = size - batch->count;
        const int64_t room = params->out_of_order ? MIN(places, known_limit - known) : places - known;
        const int64_t visits = search->signals.halted ? 0 : claim_visits(search, MIN(room, collisions_left));
        if (visits <= 0)
            return;

        const int first_step = worker->step_count;
        const int leaves_before = batch->count;
        descend(worker, (uint32_t)visits);
        const int64_t collisions = visits - (worker->tally.playouts - known) - (batch->count - leaves_before);
        // A collision is no visit, so the node limit gets it back.
        search->signals.unclaimed_visits += collisions;
        // Where they have found the graph full, the collector is about to make room for them.
        collisions_left -= graph_has_room(search->work.graph) ? collisions : MIN(collisions, 1);
        if (params->out_of_order && worker->tally.playouts > known) {
            back_up(worker, first_step, false);
            if (batch->count == leaves_before) // None of these steps waits for the net.
                worker->step_count = first_step;
        }
        if (collisions_left <= 0)
            return;
    }
}

static void store_result(Worker *worker, int place) {
    const Search *search = worker->search;
    const EvalResult *result = &worker->lane->batch.results[place];
    const Leaf *leaf = &worker->leaves[place];
    Step *step = &worker->steps[leaf->step];
    Node *node = graph_node(search->work.graph, step->child);
    float priors[MAX_MOVES];
    const Score own = score_from_net(search, &leaf->position, result, node->move_count, priors);
    spin_lock(&node->lock);
    node_set_evaluation(node, own, leaf->moves, priors);
    node->trust = trust_for_error(result->error);
    spin_unlock(&node->lock);

    step->result = (Summary){own, UNBOUNDED, 1};
    step->done = 1;
    tally_visits(&worker->tally, 1, leaf->depth);
    worker->tally.evaluations++;
}

// The next visit that reaches the leaf will put it into a batch again.
static void abandon_leaf(Worker *worker, int place) {
    Node *node = graph_node(worker->search->work.graph, worker->steps[worker->leaves[place].step].child);
    spin_lock(&node->lock);
    node->state = NODE_ABANDONED;
    spin_unlock(&node->lock);
}

void worker_gather(Worker *worker, int size) {
    worker->lane->batch.count = 0;
    worker->tally = (Tally){.batches = 1};
    gate_enter(&worker->search->gate);
    gather(worker, size);
    gate_leave(&worker->search->gate);
}

void worker_absorb(Worker *worker, BatchStatus status) {
    Search *search = worker->search;
    gate_enter(&search->gate);

    // Store each leaf's value and priors in its node.
    for (int place = 0; place < worker->lane->batch.count; place++) {
        if (status == BATCH_DONE)
            store_result(worker, place);
        else
            abandon_leaf(worker, place);
    }

    // Pass the values up to the root, and take this batch's visits out of flight.
    back_up(worker, 0, true);
    worker->step_count = 0;

    // Tell the other threads what has come of the batch, and test the stopping rules.
    if (status == BATCH_FAILED)
        search->signals.halted = worker->failed = true;
    if (worker->tally.playouts)
        account_for_batch(search, &worker->tally);
    gate_leave(&search->gate);
}
