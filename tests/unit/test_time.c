#include "mcts/time_manager.h"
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
    const char *const managers[] = {"legacy", "legacy(slowmover=50)", "alphazero"};
    const double clocks[] = {1, 50, 199, 201, 5000, 1e9};
    for (int m = 0; m < COUNT_OF(managers); m++) {
        const TimePolicy policy = policy_of(managers[m]);
        for (int c = 0; c < COUNT_OF(clocks); c++) {
            for (int moves_to_go = 0; moves_to_go < 3; moves_to_go++) {
                TimeBank bank = {.saved = 4000};
                const TimeBudget budget =
                    time_for_move(&policy, &bank, (GameClock){clocks[c], 10000, moves_to_go}, 200, 400);
                assert_true(budget.target >= 0 && budget.target <= budget.latest &&
                            budget.latest < clocks[c]);
            }
        }
    }
}
