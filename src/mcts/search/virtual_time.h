// A search's part in keeping a simulated device's virtual clock. With a real clock, these do nothing.
#pragma once

#include "mcts/search/worker_state.h"

void virtual_time_start(Search *search, const Backend *backend);

// Charges the processor's time for a batch that has been gathered.
void virtual_time_after_gathering(const Worker *worker);

// A real timekeeper would have answered without a batch that ends too late. So this freezes the answer.
void virtual_time_after_waiting(const Worker *worker);

// Before the backend may go away.
void virtual_time_end(Search *search);
