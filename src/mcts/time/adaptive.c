#include "mcts/time/adaptive.h"

#include <math.h>

// The clock is divided as if this many moves were left. The number never runs down to nothing, since a game
// that has come a long way is likely to go on. What a move saves simply stays on the clock.
static double horizon(GameClock clock, int game_ply) {
    const double opening_moves = 26, least_moves = 17, ramp_plies = 80;
    const double moves = least_moves + (opening_moves - least_moves) * fmax(1 - game_ply / ramp_plies, 0);
    return clock.moves_to_go > 0 ? fmin(moves, clock.moves_to_go) : moves;
}

void adaptive_plan(TimeBudget *budget, GameClock clock, int game_ply, double slowmover) {
    const double longest_stretch = 3, largest_share = 0.4;
    const double moves = horizon(clock, game_ply);
    const double share = (clock.remaining + clock.increment * (moves - 1)) / moves;
    const double ceiling = clock.remaining * (clock.moves_to_go == 1 ? 1 : largest_share);
    budget->target = fmin(share * slowmover, ceiling);
    budget->most = fmin(longest_stretch * budget->target, ceiling);
}

double adaptive_due(TimeBudget budget, Standing standing) {
    const double when_settled = 0.45, per_doubt = 1.6, for_rival = 1.6, least = 0.2;
    const double factor = (when_settled + per_doubt * (1 - standing.leading_share)) *
                          (standing.has_better_rival ? for_rival : 1);
    // Inherited visits count half, or a good guess of the opponent's move would gain time but no depth.
    const double due = factor * budget.target - standing.inherited_ms / 2;
    return fmin(fmax(due, least * budget.target), budget.most);
}
