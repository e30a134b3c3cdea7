// Which buffers share an allocation. Each holds a slot from the command that writes it to the last that uses
// it.
#include <assert.h>

#include "backends/gpu/plan/planner.h"

// Picks the smallest free slot that is large enough. If there is none, it picks the largest free one, which
// will grow; and if none is free, a new one.
static int choose_slot(const size_t sizes[MAX_SLOTS], const int busy_until[MAX_SLOTS], int now, size_t size) {
    int best = 0;
    int slot = FIRST_SHARED_SLOT;
    for (; slot < MAX_SLOTS && sizes[slot]; slot++) {
        if (busy_until[slot] >= now)
            continue;
        const bool best_fits = sizes[best] >= size;
        const bool fits_more_tightly = sizes[slot] >= size && sizes[slot] < sizes[best];
        if ((best_fits && fits_more_tightly) || (!best_fits && sizes[slot] > sizes[best]))
            best = slot;
    }
    assert(best || slot < MAX_SLOTS); // A handful of buffers are live at once in any architecture.
    return best ? best : slot;
}

void plan_slots(Planner *planner) {
    Plan *plan = planner->plan;
    for (int now = 0; now < plan->count; now++)
        for (int i = 0; i <= BUFFER_EXTRA; i++)
            planner->buffers[plan->commands[now].slots[i]].last_use = now;

    int busy_until[MAX_SLOTS] = {0};
    for (int now = 0; now < plan->count; now++) {
        int *slots = plan->commands[now].slots;
        for (int i = 0; i <= BUFFER_EXTRA; i++) {
            PlannedBuffer *buffer = &planner->buffers[slots[i]];
            if (slots[i] && !buffer->slot) {
                buffer->slot = choose_slot(plan->slot_sizes, busy_until, now, buffer->size);
                busy_until[buffer->slot] = buffer->last_use;
                plan->slot_sizes[buffer->slot] = MAX(plan->slot_sizes[buffer->slot], buffer->size);
            }
            slots[i] = buffer->slot;
        }
        slots[BUFFER_REQUESTS] = SLOT_REQUESTS;
        slots[BUFFER_RESULTS] = SLOT_RESULTS;
    }
    plan->slot_sizes[SLOT_REQUESTS] = sizeof(GpuRequest);
    plan->slot_sizes[SLOT_RESULTS] = RESULT_FLOATS * sizeof(float);
}
