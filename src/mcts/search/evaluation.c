#include "mcts/search/evaluation.h"

#include "chess/progress.h"

Score score_from_net(const Search *search, const Position *position, const EvalResult *result, int move_count,
                     float *priors) {
    const SearchParams *params = &search->setup.params;
    Color winner = WHITE;
    if (params->finishes_endgames && is_mating_ending(position, &winner)) {
        // The outcome is known, and the noise in the net's values would hide which moves get nearer to the
        // mate. So the value is fixed, a rule of thumb gives the distance, and the policy is flattened.
        eval_priors(result, move_count, 2 * params->policy_temperature, priors);
        return (Score){winner == position->side ? 0.995F : -0.995F, 0.005F, plies_to_win(position, winner)};
    }
    eval_priors(result, move_count, params->policy_temperature, priors);
    Score score = {result->wl, result->d, result->m};
    if (params->finishes_endgames && !search->work.traits.has_moves_left) {
        // A rule of thumb stands in for the moves-left head, once one side is clearly winning.
        const float undecided_plies = 200;
        const Color leader = score.wl > 0 ? position->side : opponent_of(position->side);
        score.m = fabsf(score.wl) < 0.7F ? undecided_plies : plies_to_win(position, leader);
    }
    return contempt_apply(&search->setup.contempt, score, position->side);
}
