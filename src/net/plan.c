#include "net/plan.h"

#include <assert.h>

// A buffer is live from the op that writes it to the last that reads it. Every architecture that the builder
// knows has only a handful live at once.
enum { MAX_LIVE = 16, ALIGNMENT = 16 };

static bool is_read_from(const Net *net, BufferId buffer, int first_op) {
    for (const NetOp *op = net->ops + first_op; op < net->ops + net->op_count; op++)
        if (op->in == buffer || op->side == buffer || op->skip == buffer)
            return true;
    return false;
}

static size_t end_of(const NetBuffer *buffer) {
    return (buffer->offset + buffer->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

// Gives the buffer the lowest offset at which it overlaps none of the live ones.
static void place(NetBuffer *buffer, const Net *net, const BufferId *live, int live_count) {
    buffer->offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < live_count; i++) {
            const NetBuffer *other = &net->buffers[live[i]];
            if (buffer->offset < end_of(other) && other->offset < end_of(buffer)) {
                buffer->offset = end_of(other);
                moved = true;
            }
        }
    }
}

void plan_buffers(Net *net) {
    BufferId live[MAX_LIVE];
    int live_count = 0;
    for (int i = 0; i < net->op_count; i++) {
        const BufferId out = net->ops[i].out;
        if (!out)
            continue;
        int kept = 0;
        for (int j = 0; j < live_count; j++)
            if (is_read_from(net, live[j], i))
                live[kept++] = live[j];
        place(&net->buffers[out], net, live, kept);
        net->activation_size = MAX(net->activation_size, end_of(&net->buffers[out]));
        assert(kept < MAX_LIVE);
        live[kept] = out;
        live_count = kept + 1;
    }
}
