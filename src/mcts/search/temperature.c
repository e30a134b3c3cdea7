#include "mcts/search/temperature.h"

#include <math.h>

static double temperature_at(const TemperatureParams *params, int game_ply) {
    const int moves = game_ply / 2;
    if (params->cutoff_move && moves + 1 >= params->cutoff_move)
        return params->endgame;
    if (params->initial == 0 || !params->decay_moves)
        return params->initial;
    const double left =
        (double)(params->decay_delay_moves + params->decay_moves - moves) / params->decay_moves;
    return fmax((double)params->initial * CLAMP(left, 0, 1), params->endgame);
}

// Each move's weight before the temperature is applied: its visits, or its prior. A move that is much worse
// than the most visited one, or that spoils a tablebase result, gets 0. Returns the largest weight.
static double fill_weights(const SearchReport *report, const TemperatureParams *params, bool by_prior,
                           double *weights) {
    const MoveReport *most_visited = report->moves;
    for (int i = 1; i < report->move_count; i++)
        if (report->moves[i].visits > most_visited->visits)
            most_visited = &report->moves[i];
    double largest = 0;
    for (int i = 0; i < report->move_count; i++) {
        const MoveReport *move = &report->moves[i];
        const double visits = report->is_by_policy ? 0 : move->visits;
        const double weight = by_prior ? (double)move->prior : fmax(0, visits + (double)params->visit_offset);
        // The cutoff is in per cent of expected score, and Q spans 2.
        const bool is_poor = !report->is_by_policy && move->q < most_visited->q - params->value_cutoff / 50;
        const bool is_unsafe = move->verdict.rank < report->moves[0].verdict.rank;
        weights[i] = is_unsafe || is_poor ? 0 : weight;
        largest = MAX(largest, weights[i]); // GCC 12 for Arm crashes on fmax() here.
    }
    return largest;
}

int sample_move(const SearchReport *report, const TemperatureParams *params, Random *random) {
    const double temperature = temperature_at(params, report->position.ply);
    if (temperature <= 0)
        return 0;
    double weights[MAX_MOVES];
    double largest = fill_weights(report, params, false, weights);
    if (largest <= 0)
        largest = fill_weights(report, params, true, weights);
    // One pass picks by weight: each move takes over with the chance of its share of the total so far.
    int chosen = 0;
    double total = 0;
    for (int i = 0; i < report->move_count && largest > 0; i++) {
        const double weight = pow(weights[i] / largest, 1 / temperature);
        total += weight;
        if (random_unit(random) * total < weight)
            chosen = i;
    }
    return chosen;
}
