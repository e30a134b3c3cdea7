#include <math.h>

#include "mcts/time/adaptive.h"
#include "mcts/time/manager.h"
#include "unit.h"

static TimePolicy policy_of(const char *text) {
    TimePolicy policy;
    Error error;
    assert_true(time_policy_parse(text, &policy, (Notifier){0}, &error));
    return policy;
}

TEST(first_move_gets_what_lc0_gives_it) {
    const TimePolicy policy = policy_of("legacy");
    TimeBank bank = {0};
    assert_in_range((int)time_for_move(&policy, &bank, (GameClock){60000, 0, 0}, 200, 1).target, 3575, 3577);
}

TEST(saved_time_goes_to_the_next_move) {
    const TimePolicy policy = policy_of("legacy");
    const GameClock clock = {60000, 0, 0};
    TimeBank empty = {.has_searched = true};
    TimeBank bank = empty;
    const TimeBudget plain = time_for_move(&policy, &empty, clock, 200, 20);
    time_settle(&bank, plain, plain.target - 1000);
    assert_in_range((int)(time_for_move(&policy, &bank, clock, 200, 20).target - plain.target), 950, 1000);
}

TEST(no_budget_exceeds_the_clock) {
    const char *const managers[] = {"legacy", "legacy(slowmover=50)", "alphazero", "adaptive",
                                    "adaptive(slowmover=50)"};
    const double clocks[] = {1, 50, 199, 201, 5000, 1e9};
    for (int m = 0; m < COUNT_OF(managers); m++) {
        const TimePolicy policy = policy_of(managers[m]);
        for (int c = 0; c < COUNT_OF(clocks); c++) {
            for (int moves_to_go = 0; moves_to_go < 3; moves_to_go++) {
                TimeBank bank = {.saved = 4000};
                const TimeBudget budget =
                    time_for_move(&policy, &bank, (GameClock){clocks[c], 10000, moves_to_go}, 200, 400);
                assert_true(budget.target >= 0 && budget.target <= budget.latest &&
                            budget.latest < clocks[c] && budget.most <= fmax(clocks[c] - 200, 0));
            }
        }
    }
}

// The clock after a game in which each move takes its whole budget, and `lag` more. It stops at a flag fall.
static double clock_after(const char *manager, int moves, GameClock control, double lag) {
    const TimePolicy policy = policy_of(manager);
    TimeBank bank = {0};
    GameClock clock = control;
    const Standing in_doubt = {.leading_share = 0.6};
    for (int move = 0; move < moves; move++) {
        const TimeBudget budget = time_for_move(&policy, &bank, clock, 200, 2 * move);
        const double used = budget.most > 0 ? adaptive_due(budget, in_doubt) : budget.target;
        time_settle(&bank, budget, used);
        clock.remaining -= used + lag;
        if (clock.remaining <= 0)
            break;
        clock.remaining += clock.increment;
        if (clock.moves_to_go && --clock.moves_to_go == 0)
            clock = (GameClock){clock.remaining + control.remaining, control.increment, control.moves_to_go};
    }
    return clock.remaining;
}

TEST(lag_does_not_lose_a_long_game) {
    const char *const managers[] = {"legacy", "adaptive"};
    for (int i = 0; i < COUNT_OF(managers); i++) {
        assert_true(clock_after(managers[i], 180, (GameClock){2000, 0, 0}, 6) > 0);
        assert_true(clock_after(managers[i], 180, (GameClock){60000, 0, 0}, 100) > 0);
        assert_true(clock_after(managers[i], 180, (GameClock){60000, 20, 0}, 100) > 0);
        assert_true(clock_after(managers[i], 400, (GameClock){10000, 0, 40}, 150) > 0);
    }
}

TEST(time_is_spent_where_lag_is_no_danger) {
    assert_in_range((int)clock_after("legacy", 150, (GameClock){60000, 0, 0}, 0), 199, 300);
    assert_in_range((int)clock_after("legacy", 150, (GameClock){60000, 100, 0}, 50), 199, 400);
}

TEST(clock_of_another_position_is_not_lag) {
    const TimePolicy policy = policy_of("legacy");
    TimeBank bank = {0};
    time_for_move(&policy, &bank, (GameClock){60000, 0, 0}, 200, 10);
    time_for_move(&policy, &bank, (GameClock){30000, 0, 0}, 200, 11);
    assert_int_equal(bank.lag_count, 0);
}

TEST(adaptive_keeps_time_for_a_long_game) {
    const TimePolicy policy = policy_of("adaptive");
    TimeBank bank = {0};
    GameClock clock = {2000, 0, 0};
    const Standing usual = {.leading_share = 0.7, .inherited_ms = 10};
    for (int move = 0; move < 70; move++) {
        const TimeBudget budget = time_for_move(&policy, &bank, clock, 200, 2 * move);
        time_settle(&bank, budget, adaptive_due(budget, usual));
        clock.remaining -= adaptive_due(budget, usual);
    }
    assert_in_range((int)clock.remaining, 300, 600);
}

TEST(doubt_gets_time_and_inherited_visits_save_it) {
    const TimeBudget budget = {.target = 1000, .most = 2500};
    assert_int_equal(lround(adaptive_due(budget, (Standing){.leading_share = 1})), 450);
    assert_int_equal(lround(adaptive_due(budget, (Standing){.leading_share = 0.5})), 1250);
    assert_int_equal(lround(adaptive_due(budget, (Standing){0.5, .has_better_rival = true})), 2000);
    assert_int_equal(lround(adaptive_due(budget, (Standing){0.1, .has_better_rival = true})), 2500);
    assert_int_equal(lround(adaptive_due(budget, (Standing){0.5, .inherited_ms = 1000})), 750);
    assert_int_equal(lround(adaptive_due(budget, (Standing){0.5, .inherited_ms = 1e9})), 200);
}
