#include "backends/samples.h"

#include "base/random.h"
#include "chess/movegen.h"
#include "os/clock.h"

enum { HISTORY_PLIES = 8 };

bool sample_make(Sample *sample, const char *position, int plies, uint64_t seed, Error *error) {
    Random random = {seed};
    Game start = {0};
    sample->game = (Game){0};
    const bool ok =
        game_parse(&start, position, (Notifier){0}, error) && game_copy(&sample->game, &start, plies, error);
    game_free(&start);
    for (int ply = 0; ok; ply++) {
        generate_moves(game_position(&sample->game), &sample->moves);
        if (ply == plies || !sample->moves.count)
            break;
        game_push(&sample->game, sample->moves.moves[random_next(&random) % (uint64_t)sample->moves.count]);
    }
    return ok;
}

bool sample_number(Sample *sample, int number, Error *error) {
    return sample_make(sample, BENCH_POSITIONS[number % BENCH_POSITION_COUNT], HISTORY_PLIES,
                       (uint64_t)number, error);
}

bool sample_varied(Sample *sample, int number, Error *error) {
    static const int PLIES[] = {2, 1, HISTORY_PLIES, 3};
    const int plies = number < BENCH_POSITION_COUNT ? 0 : PLIES[number % COUNT_OF(PLIES)];
    if (!sample_make(sample, BENCH_POSITIONS[number % BENCH_POSITION_COUNT], plies, (uint64_t)number, error))
        return false;
    if (number % 5 == 4)
        sample->game.entries[sample->game.count - 1].position.clock = 40 + number * 7 % 60;
    return true;
}

bool samples_encode_from(EvalRequest *requests, int first, int count, NetTraits traits, Error *error) {
    for (int i = 0; i < count; i++) {
        Sample sample;
        if (!sample_varied(&sample, first + i, error))
            return false;
        request_encode(&requests[i], &sample.game, &sample.moves, traits.input_format, FILL_FEN_ONLY);
        game_free(&sample.game);
    }
    return true;
}

bool lane_fill_with_samples(Lane *lane, int first, int count, Error *error) {
    lane->batch.count = 0;
    for (int number = first; number < first + count; number++) {
        Sample sample;
        if (!sample_number(&sample, number, error))
            return false;
        lane_add(lane, &sample.game, &sample.moves, FILL_FEN_ONLY);
        game_free(&sample.game);
    }
    return true;
}

double backend_measure_rate(Backend *backend, int batch_size, double milliseconds, Error *error) {
    Lane *lane = backend_lane(backend, 0, batch_size, error);
    if (!lane || !lane_fill_with_samples(lane, 0, batch_size, error))
        return 0;
    for (int i = 0; i < batch_size; i++)
        lane->batch.requests[i].may_be_fast = true;
    // The fastest batch counts, since the first ones may compile kernels.
    double fastest = CLOCK_NEVER;
    const double end = clock_ms() + milliseconds;
    for (int batches = 0; batches < 2 || clock_ms() < end; batches++) {
        const double start = clock_ms();
        if (lane_evaluate(lane, error) != BATCH_DONE)
            return 0;
        fastest = fmin(fastest, clock_ms() - start);
    }
    return 1000 * batch_size / fmax(fastest, 1e-6);
}
