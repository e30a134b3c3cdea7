#include "student.h"

#include <stdio.h>

#include "backends/registry.h"
#include "chess/movegen.h"

Backend *student_open(const char *weights, Error *error) {
    BackendChoice choice = {.name = "cpu", .options = "precision=fp32"};
    snprintf(choice.weights, sizeof choice.weights, "%s", weights);
    return backend_open(&choice, (Notifier){0}, error);
}

bool student_guess(Backend *student, const Game *game, Move shunned, Random *random, Move *guess,
                   Error *error) {
    const float temperature = 1.4F; // About the search's default PolicyTemperature.
    MoveList moves;
    generate_moves(game_position(game), &moves);
    Lane *lane = backend_lane(student, 0, 1, error);
    if (!lane)
        return false;
    lane_add(lane, game, &moves, FILL_NO);
    if (lane_evaluate(lane, error) != BATCH_DONE)
        return false;
    float priors[MAX_MOVES];
    eval_priors(lane->batch.results, moves.count, temperature, priors);
    *guess = moves.moves[0];
    double total = 0;
    for (int i = 0; i < moves.count; i++) {
        const double weight = moves.moves[i] == shunned ? 0 : (double)priors[i];
        total += weight;
        if (random_unit(random) * total < weight)
            *guess = moves.moves[i];
    }
    return true;
}
