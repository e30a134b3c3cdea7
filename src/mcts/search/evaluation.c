#include "mcts/search/evaluation.h"

#include "chess/progress.h"

Score score_from_net(const Search *search, const Position *position, const EvalResult *result, int move_count,
                     float *priors) {
    const SearchParams *params = &search->params;
    Color winner = WHITE;
    if (params->finishes_endgames && is_mating_ending(position, &winner)) {
        // The outcome is known, and the net's doubts would drown the way there. Its policy gets less say too.
        eval_priors(result, move_count, 2 * params->policy_temperature, priors);
        return (Score){winner == position->side ? 0.995F : -0.995F, 0.005F, plies_to_win(position, winner)};
    }
    eval_priors(result, move_count, params->policy_temperature, priors);
    Score score = {result->wl, result->d, result->m};
    if (params->finishes_endgames && !search->traits.has_moves_left) {
        const float undecided_plies = 200;
        score.m = fabsf(score.wl) < 0.7F
                      ? undecided_plies
                      : plies_to_win(position, score.wl > 0 ? position->side : opponent_of(position->side));
    }
    return contempt_apply(&search->contempt, score, position->side);
}
