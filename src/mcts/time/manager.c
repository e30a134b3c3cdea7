#include "mcts/time/manager.h"

#include <math.h>

#include "base/keys.h"
#include "mcts/time/adaptive.h"

// With a clock at zero or a tiny movetime, the root's evaluation may still take this long: a move from the
// net is far better than a guess.
enum { EVALUATION_GRACE_MS = 100 };

enum {
    // Even a move that is played at once costs its lag. Where the increment does not cover that, the lag of
    // this many more moves is kept back.
    LONGEST_REMAINDER_MOVES = 150,
    // The mean lag starts as if this many moves had had none, so that one stall is not taken for a trend.
    PRIOR_LAGLESS_MOVES = 5,
};

static bool read_legacy_keys(KeyList keys, TimePolicy *policy, Error *error) {
    return keys_real(keys, "midpoint-move", 1, 1000, &policy->midpoint_move, error) &&
           keys_real(keys, "steepness", 1, 50, &policy->steepness, error) &&
           keys_real(keys, "immediate-use", 0, 1, &policy->immediate_use, error) &&
           keys_real(keys, "first-move-bonus", 0, 100, &policy->first_move_bonus, error) &&
           keys_real(keys, "book-ply-bonus", 0, 100, &policy->book_ply_bonus, error);
}

bool time_policy_parse(const char *text, TimePolicy *policy, Notifier notifier, Error *error) {
    KeyTree tree;
    KeyList keys = {&tree, 0};
    if (!keys_parse(&tree, text, error))
        return false;
    if (keys_children(keys, &keys, 1) > 1)
        return FAIL(error, "it names several time managers");
    const Text name = keys_name(keys);
    TimePolicy read = {.midpoint_move = 51.5,
                       .steepness = 7,
                       .immediate_use = 1,
                       .first_move_bonus = 1.8,
                       .book_ply_bonus = 0.25,
                       .slowmover = 1};
    read.is_adaptive = text_is(name, "adaptive");
    double percent = text_is(name, "alphazero") ? 12 : 0;
    if (text_is(name, "smooth") || text_is(name, "simple"))
        notify(notifier, "WARNING: the time manager '%.*s' is not built in; 'legacy' stands in for it",
               TEXT_ARGS(name));
    else if (name.length && !read.is_adaptive && !text_is(name, "legacy") && !text_is(name, "alphazero"))
        return FAIL(error, "there is no time manager '%.*s'; there are adaptive, legacy and alphazero",
                    TEXT_ARGS(name));
    if ((!read.is_adaptive && !read_legacy_keys(keys, &read, error)) ||
        !keys_real(keys, "slowmover", 0, 100, &read.slowmover, error) ||
        (percent > 0 && !keys_real(keys, "alphazero-time-pct", 0.01, 100, &percent, error)))
        return false;
    keys_report_unread(&tree, "the time manager", notifier);
    read.fixed_share = percent / 100;
    *policy = read;
    return true;
}

// The median number of moves still to play, if the lengths of games have a log-logistic distribution.
static double expected_moves_left(const TimePolicy *policy, int game_ply) {
    const double move = game_ply / 2.0;
    const double midpoint = policy->midpoint_move;
    return fmax(midpoint * pow(1 + 2 * pow(move / midpoint, policy->steepness), 1 / policy->steepness) - move,
                1);
}

// An even share of the time for the moves that are expected, plus time that earlier moves have saved.
static double legacy_share(const TimePolicy *policy, TimeBank *bank, GameClock clock, double reserve,
                           int game_ply) {
    double moves = expected_moves_left(policy, game_ply);
    if (clock.moves_to_go > 0)
        moves = fmin(moves, clock.moves_to_go);
    const double bonus = fmax(bank->saved, 0) * policy->immediate_use;
    const double pool = fmax(0, clock.remaining + clock.increment * (moves - 1) - reserve - bonus);
    double share = pool / moves;
    if (!bank->has_searched)
        share *= 1 + policy->first_move_bonus + policy->book_ply_bonus * MIN(game_ply, 12);
    if (policy->slowmover < 1 || share * policy->slowmover > 200) {
        bank->saved -= share * (policy->slowmover - 1);
        share *= policy->slowmover;
    }
    bank->saved -= bonus;
    bank->has_searched = true;
    return share + bonus;
}

// Measures the last move's lag, by comparing the clock with what it should have been, and returns the time to
// keep back for the lag of later moves. One move's lag counts for no more than the overhead, since the user
// may have set the clock, or the host may round it.
static double lag_reserve(TimeBank *bank, GameClock clock, double overhead, int game_ply) {
    if (game_ply > 0 && game_ply == bank->next_ply) {
        bank->total_lag += CLAMP(bank->next_clock - clock.remaining, -overhead, overhead);
        bank->lag_count++;
    }
    const double lag = bank->total_lag / (bank->lag_count + PRIOR_LAGLESS_MOVES);
    return fmax(lag - clock.increment, 0) *
           (clock.moves_to_go > 0 ? clock.moves_to_go : LONGEST_REMAINDER_MOVES);
}

TimeBudget time_for_move(const TimePolicy *policy, TimeBank *bank, GameClock clock, double overhead,
                         int game_ply) {
    const double reserve = overhead + lag_reserve(bank, clock, overhead, game_ply);
    const double usable = fmax(clock.remaining - reserve, 0);
    TimeBudget budget = {.may_end_early = true};
    if (policy->is_adaptive)
        adaptive_plan(&budget, (GameClock){usable, clock.increment, clock.moves_to_go}, game_ply,
                      policy->slowmover);
    else if (policy->fixed_share > 0)
        budget.target = usable * policy->fixed_share;
    else
        budget.target = fmin(legacy_share(policy, bank, clock, reserve, game_ply), usable);
    bank->next_ply = clock.moves_to_go == 1 ? 0 : game_ply + 2;
    bank->next_clock = clock.remaining + clock.increment;
    budget.latest = fmax(budget.target, clock.remaining > 0 ? clock.remaining / 2 : EVALUATION_GRACE_MS);
    return budget;
}

void time_settle(TimeBank *bank, TimeBudget budget, double used) {
    bank->saved += budget.target - used;
    bank->next_clock -= fmin(used, fmax(budget.target, budget.most));
}

// The overhead takes a twentieth at most. All of it would leave nothing of a short movetime, and the user has
// asked for that much search.
TimeBudget time_for_movetime(double movetime, double overhead) {
    movetime = fmax(movetime, 0);
    const double target = movetime - fmin(overhead, movetime / 20);
    return (TimeBudget){.target = target, .latest = fmax(target, EVALUATION_GRACE_MS)};
}
