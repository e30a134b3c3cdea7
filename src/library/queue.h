// A leeward_queue is a search stream on the engine's backend.
#pragma once

#include "library/handle.h"

// Takes it out of its engine's list. The engine's thread still counts it as a borrower.
void queue_free(leeward_queue *queue);
