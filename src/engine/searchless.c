#include "engine/searchless.h"

#include "chess/movegen.h"

void searchless_apply(MoveSource move_source, const Position *position, SearchParams *params,
                      SearchLimits *limits) {
    if (move_source == PLAY_SEARCH)
        return;
    MoveList moves = limits->root_moves;
    if (!moves.count)
        generate_moves(position, &moves);
    limits->nodes = move_source == PLAY_POLICY_HEAD ? 1 : 1 + moves.count;
    limits->playouts = limits->depth = 0;
    limits->time.may_end_early = false;
    params->threads = 1;
    params->keeps_accuracy = true;
    // For the value head, a move without a visit outranks every other, so each gets exactly one.
    params->root_fpu = (Fpu){FPU_ABSOLUTE, move_source == PLAY_POLICY_HEAD ? 0 : 100};
}
