#include "engine/style.h"

#include "chess/movegen.h"

void style_apply(PlayStyle style, const Position *position, SearchParams *params, SearchLimits *limits) {
    if (style == PLAY_SEARCH)
        return;
    MoveList moves = limits->root_moves;
    if (!moves.count)
        generate_moves(position, &moves);
    limits->nodes = style == PLAY_POLICY_HEAD ? 1 : 1 + moves.count;
    limits->playouts = limits->depth = 0;
    limits->time.may_end_early = false;
    params->threads = 1;
    params->root_fpu = (Fpu){FPU_ABSOLUTE, style == PLAY_POLICY_HEAD ? 0 : 100};
}
