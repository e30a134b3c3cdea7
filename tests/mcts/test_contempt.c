#include <math.h>

#include "mcts/contempt.h"
#include "unit.h"

static const ContemptParams NEUTRAL = {.max_elo_lead = 420,
                                       .attenuation = 1,
                                       .objectivity = 1,
                                       .draw_rate_reference = 0.5F,
                                       .book_exit_bias = 0.65F,
                                       .max_scale = 1.4F};
static const Score LEVEL = {0, 0.5F, 60};

TEST(contempt_favours_the_engine_and_is_hidden_again) {
    ContemptParams params = NEUTRAL;
    params.elo_lead = 100;
    const Contempt contempt = contempt_for(&params, BLACK, true);
    Score ours = contempt_apply(&contempt, LEVEL, BLACK);
    assert_true(ours.wl > 0.05F);
    assert_float_equal(contempt_apply(&contempt, LEVEL, WHITE).wl, -ours.wl, 1e-6F);
    contempt_for_display(&contempt, &ours, BLACK);
    assert_float_equal(ours.wl, 0, 1e-4F);
}

TEST(contempt_is_off_in_analysis) {
    ContemptParams params = NEUTRAL;
    params.elo_lead = 100;
    const Contempt contempt = contempt_for(&params, WHITE, false);
    assert_float_equal(contempt_apply(&contempt, LEVEL, WHITE).wl, 0, 0);
}

TEST(draw_rate_target_is_met_in_level_positions) {
    ContemptParams params = NEUTRAL;
    params.draw_rate_target = 0.8F;
    const Contempt contempt = contempt_for(&params, WHITE, true);
    assert_float_equal(contempt_apply(&contempt, LEVEL, WHITE).d, 0.8F, 1e-4F);
}
