// A search with no thread of its own, for playing many games at once: its owner takes each batch, has it
// evaluated along with those of other searches, and hands it back.
#pragma once

#include "mcts/search/search.h"

typedef struct SteppedSearch SteppedSearch;

// The game must have a legal move. The search keeps to the limits on nodes; the owner watches the time.
// It reads the backend's traits and batch size, and never submits a batch to it.
SteppedSearch *stepped_start(const Game *game, const SearchParams *params, const SearchLimits *limits,
                             Graph *graph, Backend *backend, Error *error);
void stepped_free(SteppedSearch *self);

// The next batch, which may be empty, or NULL once a limit is reached. The first is the root alone.
// Fill in its results, and call stepped_absorb().
Batch *stepped_gather(SteppedSearch *self);
void stepped_absorb(SteppedSearch *self);

// What the search has found so far. The first batch must have been absorbed.
const SearchReport *stepped_report(SteppedSearch *self);

// The same, with the move to play first, which a temperature may have picked.
const SearchReport *stepped_answer(SteppedSearch *self);

// The net's own output for the root, with the logits in the order of generate_moves(). The first batch
// must have been absorbed.
const EvalResult *stepped_root_result(const SteppedSearch *self);
