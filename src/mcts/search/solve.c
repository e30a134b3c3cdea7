// When the exhaustive search for mates runs, and for how long. The graph proves only the mates that the net
// leads it to, and stops at the first; this finds the shortest.
#include "mcts/search/mate_line.h"

// In positions, of which it tries a few million a second.
enum {
    LEAST_EFFORT = 200000,
    EFFORT_PER_PLAYOUT = 50,
    MENDING_EFFORT = 1000000,
    PROMISE_EFFORT = 5000000,
    MOST_EFFORT = 20000000, // It settles mates in 4, and most in 5.
};

// A mate in 2 costs about as much as one evaluation, and a mate in 3 a millisecond or two.
static int affordable_moves(const SearchLimits *limits) {
    return limits->time.target >= 200 && (!limits->nodes || limits->nodes >= 500) ? 3 : 2;
}

// It finds a mate from the end of `path`, and stores it. NULL choices are all legal moves.
static MateLine solve(Search *search, Game *path, const MoveList *choices, int most_moves, int64_t *effort) {
    const MateLine line = mate_find(path, (MateQuery){choices, most_moves, effort, &search->halted});
    monitor_enter(&search->monitor);
    mate_line_store(search, path, &line);
    monitor_leave(&search->monitor);
    return line;
}

// The shortest mate, and with MultiPV the next shortest ones for the other lines.
static void solve_root(Search *search, Game *path, int most_moves, int64_t effort) {
    MoveList choices = search->limits.root_moves.count ? search->limits.root_moves : search->legal_moves;
    MateLine line = solve(search, path, &choices, most_moves, &effort);
    monitor_enter(&search->monitor);
    search->mate = line;
    search->has_refuted_mate |= line.is_refuted && most_moves >= search->limits.mate;
    monitor_leave(&search->monitor);
    effort = LEAST_EFFORT;
    for (int lines = 1; line.length && lines < search->params.multi_pv; lines++) {
        const int index = move_list_find(&choices, line.moves[0]);
        choices.moves[index] = choices.moves[--choices.count];
        line = solve(search, path, &choices, most_moves, &effort);
    }
}

void solve_at_start(Search *search, Game *path) {
    const SearchLimits *limits = &search->limits;
    if (limits->mate)
        solve_root(search, path, limits->mate, MOST_EFFORT);
    else if (search->params.sticky_endgames && !plays_by_policy(search))
        solve_root(search, path, MAX(limits->promised_mate - 1, affordable_moves(limits)),
                   limits->promised_mate ? PROMISE_EFFORT : LEAST_EFFORT);
}

// Solves again from the winner's last turn in the walk. False if that fails.
static bool fill_gap(Search *search, Game *path, const MateWalk *walk, int64_t *effort) {
    const bool is_winners_turn = (walk->plies - walk->length) % 2;
    const int known = is_winners_turn ? walk->length : walk->length - 1;
    const MoveList last_move = {.count = 1, .moves = {walk->moves[walk->length - 1]}};
    for (int i = 0; i < known; i++)
        game_push(path, walk->moves[i]);
    const MateLine line =
        solve(search, path, is_winners_turn ? NULL : &last_move, (walk->plies - known + 1) / 2, effort);
    path->count -= known;
    return line.length > 0;
}

// A proof outlives its line when the collector drops a position, and when the solver has stored only another
// defence. And a line's distances stop agreeing when a later search finds a shorter mate within it.
static void mend_line(Search *search, Game *path, Move first, int64_t *effort) {
    int filled_at = 0;
    for (int round = 0; round < 4 * MAX_PV_LENGTH; round++) {
        monitor_enter(&search->monitor);
        const MateWalk walk = mate_line_walk(search, first);
        if (walk.end == WALK_OUTDATED)
            mate_line_update(search, &walk);
        monitor_leave(&search->monitor);
        if (walk.end == WALK_OUTDATED)
            filled_at = 0;
        else if (walk.end == WALK_GAP && walk.length != filled_at && fill_gap(search, path, &walk, effort))
            filled_at = walk.length;
        else
            return;
    }
}

// A line that is shown as a mate, lacks its moves, and has not been tried. A mended line may change places.
static Move next_line_to_mend(Search *search, const MoveList *tried) {
    const SearchReport *report = &search->snapshot;
    Move move = NO_MOVE;
    monitor_enter(&search->monitor);
    report_build(search, &search->snapshot);
    for (int i = report->line_count - 1; i >= 0; i--)
        if (report->moves[i].lacks_mate_line && move_list_find(tried, report->moves[i].move) < 0)
            move = report->moves[i].move;
    monitor_leave(&search->monitor);
    return move;
}

static void mend_lines(Search *search, Game *path, int64_t effort) {
    MoveList tried = {0};
    for (Move move; (move = next_line_to_mend(search, &tried)) != NO_MOVE;) {
        mend_line(search, path, move, &effort);
        tried.moves[tried.count++] = move;
    }
}

// A mate of the same length as the graph's is welcome too, since its line is whole.
void solve_on_call(Search *search, Game *path) {
    const int64_t effort = CLAMP(EFFORT_PER_PLAYOUT * search->tally.playouts, LEAST_EFFORT, MOST_EFFORT);
    if (search->mate_to_shorten)
        solve_root(search, path, search->mate_to_shorten, effort);
    const bool has_time = search->limits.time.target >= 1000;
    mend_lines(search, path, has_time ? MAX(effort, MENDING_EFFORT) : effort);
    search->mate_to_shorten = 0;
    search->wants_solver = false;
}

int search_solved_mate(Search *search) {
    monitor_enter(&search->monitor);
    const int moves = (search->mate.length + 1) / 2;
    monitor_leave(&search->monitor);
    return moves;
}
