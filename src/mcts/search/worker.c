#include "mcts/search/worker.h"

#include <stdlib.h>

#include "mcts/search/evaluation.h"
#include "os/clock.h"

// An edge counts the visits in flight of all threads in 26 bits.
enum { MAX_COLLISIONS = 1 << 18 };

bool worker_init(Worker *worker, Search *search, Lane *lane, int batch_size, Error *error) {
    *worker = (Worker){.search = search, .lane = lane, .batch_size = batch_size};
    // Enough that the first visit of a descent always reaches a leaf. Later ones may run out, and collide.
    worker->step_capacity = 2 * MAX_DEPTH + 64 * batch_size;
    worker->steps = malloc((size_t)worker->step_capacity * sizeof(Step));
    worker->leaves = malloc((size_t)batch_size * sizeof(Leaf));
    lane->batch.cancel = &search->halted;
    if (!worker->steps || !worker->leaves)
        return FAIL(error, "out of memory for a search thread");
    return game_copy(&worker->path, &search->game, MAX_DEPTH, error);
}

void worker_free(Worker *worker) {
    game_free(&worker->path);
    free(worker->steps);
    free(worker->leaves);
}

// Few in a small search, which thus stays close to one that takes a visit at a time.
static int64_t collision_budget(const CollisionParams *params, int64_t horizon) {
    const double most = MIN(params->most, MAX_COLLISIONS);
    if (horizon >= params->ramp_end)
        return (int64_t)most;
    if (horizon <= params->ramp_start)
        return 1;
    const double progress = (double)(horizon - params->ramp_start) / (params->ramp_end - params->ramp_start);
    return llround(1 + (most - 1) * pow(progress, params->ramp_power));
}

// Takes up to `wanted` visits from what the node limit has left.
static int64_t claim_visits(Search *search, int64_t wanted) {
    int64_t left = search->allowance;
    while (left > 0 && !atomic_compare_exchange_weak(&search->allowance, &left, left - MIN(left, wanted))) {
    }
    return CLAMP(left, 0, wanted);
}

static void gather(Worker *worker) {
    Search *search = worker->search;
    const SearchParams *params = &search->params;
    const Batch *batch = &worker->lane->batch;
    int64_t collisions_left = collision_budget(&params->collisions, search->horizon);
    // A collision costs time and blurs the search, and only buys a fuller batch. That pays on a GPU alone.
    if (worker->lane->backend->uses_cpu || !worker->lane->backend->net_hash)
        collisions_left = MIN(collisions_left, worker->batch_size);
    const int64_t known_limit = MAX((int64_t)(params->out_of_order_factor * (float)worker->batch_size), 1);
    for (;;) {
        // Results that were known already take no place in the batch, unless they must wait their turn.
        const int64_t known = worker->tally.playouts;
        const int64_t places = worker->batch_size - batch->count;
        const int64_t room = params->out_of_order ? MIN(places, known_limit - known) : places - known;
        const int64_t visits = search->halted ? 0 : claim_visits(search, MIN(room, collisions_left));
        if (visits <= 0)
            return;

        const int first_step = worker->step_count;
        const int leaves_before = batch->count;
        descend(worker, (uint32_t)visits);
        const int64_t collisions = visits - (worker->tally.playouts - known) - (batch->count - leaves_before);
        search->allowance += collisions;
        collisions_left -= collisions;
        if (params->out_of_order && worker->tally.playouts > known) {
            back_up(worker, first_step, false);
            if (batch->count == leaves_before)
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
    Node *node = graph_node(search->graph, step->child);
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

static void abandon_leaf(Worker *worker, int place) {
    Node *node = graph_node(worker->search->graph, worker->steps[worker->leaves[place].step].child);
    spin_lock(&node->lock);
    node->state = NODE_ABANDONED;
    spin_unlock(&node->lock);
}

void worker_gather(Worker *worker) {
    worker->lane->batch.count = worker->step_count = 0;
    worker->tally = (Tally){.batches = 1};
    gather(worker);
}

void worker_absorb(Worker *worker, BatchStatus status) {
    Search *search = worker->search;
    for (int place = 0; place < worker->lane->batch.count; place++)
        (status == BATCH_DONE ? store_result : abandon_leaf)(worker, place);
    back_up(worker, 0, true);
    if (status == BATCH_FAILED)
        search->halted = worker->failed = true;
    if (!graph_has_room(search->graph))
        search->graph_is_full = true;
    if (worker->tally.playouts)
        search_account(search, &worker->tally);
}

void worker_run(void *context) {
    Worker *worker = context;
    const Search *search = worker->search;
    while (!search->halted && !search->graph_is_full && !search->wants_solver && !task_is_due(search)) {
        worker_gather(worker);
        worker_absorb(worker,
                      worker->lane->batch.count ? lane_evaluate(worker->lane, &worker->error) : BATCH_DONE);
        if (!worker->tally.playouts && !search->halted)
            clock_sleep_ms(0.05); // Every visit ran into another thread's batch.
    }
}
