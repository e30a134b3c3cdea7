#include "backends/compose/children.h"
#include "backends/compose/compose.h"

typedef struct RoundRobin {
    Children children;
    atomic_uint turn;
} RoundRobin;

static bool roundrobin_open(Backend *backend, const BackendConfig *config, Error *error) {
    KeyList lists[MAX_CHILDREN];
    return children_open(backend, config, sizeof(RoundRobin), lists, error) != NULL;
}

static BatchStatus roundrobin_wait(Lane *lane, Error *error) {
    RoundRobin *self = lane->backend->state;
    // A dropped child's turn is skipped, or the one after it would get a double share.
    int index = 0;
    for (int tries = 0; tries < self->children.count; tries++) {
        index = (int)(self->turn++ % (unsigned)self->children.count);
        if (!self->children.at[index].is_dropped)
            break;
    }
    return children_evaluate(&self->children, index, lane_number(lane), &lane->batch, error);
}

const BackendOps roundrobin_backend = {
    .name = "roundrobin",
    WRAPPER_OPS,
    .open = roundrobin_open,
    .close = children_close,
    .wait = roundrobin_wait,
};
