#include "mcts/search/solve.h"

#include "mcts/search/mate_line.h"
#include "mcts/search/report_builder.h"

// Effort is counted in positions, of which the solver tries a few million a second.
enum {
    LEAST_EFFORT = 200000,
    EFFORT_PER_PLAYOUT = 50,  // A long search can afford a long look.
    REPAIR_EFFORT = 1000000,  // For filling the gaps in lines, if the search has a second or more.
    PROMISE_EFFORT = 5000000, // For the rest of a mate that our last move has announced.
    MOST_EFFORT = 20000000,   // It settles mates in 4, and most in 5.
};

// A mate in 2 costs about as much as one evaluation, and a mate in 3 a millisecond or two.
static int affordable_moves(const SearchLimits *limits) {
    return limits->time.target >= 200 && (!limits->nodes || limits->nodes >= 500) ? 3 : 2;
}

// Looks for a mate from the end of `path` that starts with one of `choices`, or with any move if that is
// NULL, and stores it in the graph.
static MateLine solve(Search *search, Game *path, const MoveList *choices, int most_moves, int64_t *effort) {
    const MateLine line = mate_find(path, (MateQuery){choices, most_moves, effort, &search->signals.halted});
    monitor_enter(&search->reading.monitor);
    mate_line_store(search, path, &line);
    monitor_leave(&search->reading.monitor);
    return line;
}

// The shortest mate, and with MultiPV the next shortest ones for the other lines.
static void solve_root(Search *search, Game *path, int most_moves, int64_t effort) {
    MoveList choices =
        search->setup.limits.root_moves.count ? search->setup.limits.root_moves : search->setup.legal_moves;
    MateLine line = solve(search, path, &choices, most_moves, &effort);
    monitor_enter(&search->reading.monitor);
    monitor_enter(&search->progress.monitor);
    search->progress.solver.mate = line;
    search->progress.solver.has_refuted_mate |= line.is_refuted && most_moves >= search->setup.limits.mate;
    monitor_leave(&search->progress.monitor);
    monitor_leave(&search->reading.monitor);
    effort = LEAST_EFFORT;
    for (int lines = 1; line.length && lines < search->setup.params.multi_pv; lines++) {
        const int index = move_list_find(&choices, line.moves[0]);
        choices.moves[index] = choices.moves[--choices.count];
        line = solve(search, path, &choices, most_moves, &effort);
    }
}

void solve_at_start(Search *search, Game *path) {
    const SearchLimits *limits = &search->setup.limits;
    if (limits->mate)
        solve_root(search, path, limits->mate, MOST_EFFORT);
    else if (search->setup.params.sticky_endgames && !plays_by_policy(search))
        solve_root(search, path, MAX(limits->promised_mate - 1, affordable_moves(limits)),
                   limits->promised_mate ? PROMISE_EFFORT : LEAST_EFFORT);
}

// Finds the moves that a line lacks, by solving from the winner's last turn in it. False if that fails.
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

// Makes the graph hold a whole line for the mate that starts with `first`.
// A proof outlives its line when the collector drops a position, and when the solver has stored only another
// defence. And a line's distances stop agreeing when a later search finds a shorter mate within it.
static void repair_line(Search *search, Game *path, Move first, int64_t *effort) {
    int filled_at = 0;
    for (int round = 0; round < 4 * MAX_PV_LENGTH; round++) {
        monitor_enter(&search->reading.monitor);
        const MateWalk walk = mate_line_walk(search, first);
        if (walk.end == WALK_OUTDATED)
            mate_line_update(search, &walk);
        monitor_leave(&search->reading.monitor);
        if (walk.end == WALK_OUTDATED)
            filled_at = 0;
        else if (walk.end == WALK_GAP && walk.length != filled_at && fill_gap(search, path, &walk, effort))
            filled_at = walk.length;
        else
            return;
    }
}

// The first move of a line that is shown as a mate, lacks some of its moves, and has not been tried; or
// NO_MOVE. The report is built anew each time, since a repair can change the order of the lines.
static Move next_line_to_repair(Search *search, const MoveList *tried) {
    const SearchReport *report = &search->reading.snapshot;
    Move move = NO_MOVE;
    monitor_enter(&search->reading.monitor);
    report_build(search, &search->reading.snapshot);
    for (int i = report->line_count - 1; i >= 0; i--)
        if (report->moves[i].lacks_mate_line && move_list_find(tried, report->moves[i].move) < 0)
            move = report->moves[i].move;
    monitor_leave(&search->reading.monitor);
    return move;
}

static void repair_lines(Search *search, Game *path, int64_t effort) {
    MoveList tried = {0};
    for (Move move; (move = next_line_to_repair(search, &tried)) != NO_MOVE;) {
        repair_line(search, path, move, &effort);
        tried.moves[tried.count++] = move;
    }
}

bool solve_request_if_needed(Search *search, const RootSummary *summary) {
    SolverProgress *solver = &search->progress.solver;
    if (!has_timekeeper(search))
        return false;
    if (summary->shortest_mate > 1 && summary->shortest_mate != solver->shortened_mate &&
        !solver->mate.length && !plays_by_policy(search)) {
        solver->mate_to_shorten = solver->shortened_mate = summary->shortest_mate;
        search->signals.wants_solver = true;
    }
    const bool shows_mate = summary->shortest_mate || summary->not_lost < search->setup.params.multi_pv;
    if (shows_mate && summary->mates != solver->repaired_mates) {
        solver->repaired_mates = summary->mates;
        search->signals.wants_solver = true;
    }
    return search->signals.wants_solver;
}

void solve_on_call(Search *search, Game *path) {
    const int64_t effort =
        CLAMP(EFFORT_PER_PLAYOUT * search->progress.tally.playouts, LEAST_EFFORT, MOST_EFFORT);
    // A mate of the same length as the graph's is welcome too, since the solver's line has no gaps.
    if (search->progress.solver.mate_to_shorten)
        solve_root(search, path, search->progress.solver.mate_to_shorten, effort);
    const bool has_time = search->setup.limits.time.target >= 1000;
    repair_lines(search, path, has_time ? MAX(effort, REPAIR_EFFORT) : effort);
    search->progress.solver.mate_to_shorten = 0;
    search->signals.wants_solver = false;
}
