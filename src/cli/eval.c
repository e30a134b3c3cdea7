// The eval mode: positions in, the net's opinion of each out, as JSON lines.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "chess/movegen.h"
#include "chess/notation.h"
#include "cli/modes.h"
#include "os/lines.h"

// What is printed of a position besides the net's output.
typedef struct PositionFacts {
    MoveList moves;
    const char *ending; // NULL while the game goes on.
} PositionFacts;

// One thread's part of a round of lines.
typedef struct BatchShare {
    Lane *lane;
    PositionFacts *facts; // By place in the batch.
    bool failed;
    Error error;
} BatchShare;

typedef struct Evaluation {
    const Settings *settings;
    BatchShare shares[MAX_THREADS];
    int share_count, batch_size, waiting;
    int64_t bad_lines;
} Evaluation;

static void evaluate_share(void *item) {
    BatchShare *share = item;
    share->failed = lane_evaluate(share->lane, &share->error) != BATCH_DONE;
}

static void print_result(const Settings *settings, const EvalResult *result, const PositionFacts *facts) {
    const MoveList *moves = &facts->moves;
    float priors[MAX_MOVES];
    eval_priors(result, moves->count, settings->search.policy_temperature, priors);
    printf("{\"q\":%.7g,\"d\":%.7g,\"m\":%.7g,", (double)result->wl, (double)result->d, (double)result->m);
    if (result->error > 0)
        printf("\"q_variance\":%.7g,", (double)result->error);
    if (facts->ending)
        printf("\"game_over\":\"%s\",", facts->ending);
    printf("\"policy\":{");
    for (int i = 0; i < moves->count; i++)
        printf("%s\"%s\":%.7g", i ? "," : "", move_to_uci(moves->moves[i], settings->display.chess960).text,
               (double)priors[i]);
    puts("}}");
}

static bool flush(Evaluation *run, Error *error) {
    const int used = divide_up(run->waiting, run->batch_size);
    if (used)
        thread_run_each(evaluate_share, run->shares, sizeof(BatchShare), used);
    for (BatchShare *share = run->shares; share < run->shares + used; share++) {
        if (share->failed)
            return FAIL(error, "%s", share->error.message);
        for (int i = 0; i < share->lane->batch.count; i++)
            print_result(run->settings, &share->lane->batch.results[i], &share->facts[i]);
        share->lane->batch.count = 0;
    }
    run->waiting = 0;
    return fflush(stdout) == 0 || FAIL(error, "cannot write to standard output");
}

// The message quotes the line, which may hold any bytes. No FEN or move has one beyond ASCII, so those become
// '?', which keeps the JSON valid.
static void print_error(int64_t line_number, const char *message) {
    printf("{\"error\":\"line %lld: ", (long long)line_number);
    for (const unsigned char *c = (const unsigned char *)message; *c; c++) {
        if (*c == '"' || *c == '\\')
            putchar('\\');
        putchar(*c < ' ' || *c > '~' ? '?' : *c);
    }
    puts("\"}");
}

static const char *ending_of(const Game *game, const MoveList *moves) {
    const Position *position = game_position(game);
    if (!moves->count)
        return position_checkers(position, position->side) ? "checkmate" : "stalemate";
    if (position_lacks_mating_material(position))
        return "insufficient_material";
    if (position->clock >= FIFTY_MOVE_PLIES)
        return "fifty_moves";
    return game_last(game)->repetitions >= 2 ? "repetition" : NULL;
}

static void add_position(Evaluation *run, const Game *game) {
    BatchShare *share = &run->shares[run->waiting++ / run->batch_size];
    assert(share->lane);
    PositionFacts *facts = &share->facts[share->lane->batch.count];
    generate_moves(game_position(game), &facts->moves);
    facts->ending = ending_of(game, &facts->moves);
    lane_add(share->lane, game, &facts->moves, run->settings->search.history_fill);
}

static bool evaluate_lines(Evaluation *run, LineReader *input, Error *error) {
    Game game = {0};
    const char *line = NULL;
    Error problem;
    bool ok = true;
    for (LineStatus status; ok && (status = line_reader_next(input, &line, &problem)) != LINE_END;) {
        if (status == LINE_READ && game_parse(&game, line, STDERR_NOTICES, &problem)) {
            add_position(run, &game);
        } else {
            ok = flush(run, error);
            print_error(line_reader_number(input), problem.message);
            run->bad_lines++;
        }
        // A program that waits for each answer before it sends the next line must get it.
        if (ok && (run->waiting == run->share_count * run->batch_size || line_reader_is_idle(input)))
            ok = flush(run, error);
    }
    game_free(&game);
    return ok && flush(run, error) &&
           (!run->bad_lines ||
            FAIL(error, "%lld of the lines were not positions", (long long)run->bad_lines));
}

bool run_eval(Settings *settings, Error *error) {
    Backend *backend = backend_open(&settings->backend, STDERR_NOTICES, error);
    // Calibrate first only where that is quick. For a larger net or a GPU it takes half a minute, which would
    // only pay for very many positions.
    if (backend && backend->multiply_adds < 2e9 && !backend->refines_slowly)
        backend_settle(backend, STDERR_NOTICES);
    Evaluation *run = backend ? calloc(1, sizeof *run) : NULL;
    LineReader *input = run ? line_reader_open(NULL, error) : NULL;
    bool ok = input || (backend && FAIL(error, "out of memory"));
    if (ok) {
        run->settings = settings;
        run->share_count = backend_thread_count(backend, settings->search.threads);
        run->batch_size = settings->search.batch_size;
        if (!run->batch_size)
            run->batch_size = MAX(backend->batch_size, 32);
    }
    for (int i = 0; ok && i < run->share_count; i++) {
        run->shares[i].lane = backend_lane(backend, i, run->batch_size, error);
        run->shares[i].facts = malloc((size_t)run->batch_size * sizeof(PositionFacts));
        ok = run->shares[i].lane && (run->shares[i].facts || FAIL(error, "out of memory"));
    }
    ok = ok && evaluate_lines(run, input, error);
    for (int i = 0; run && i < run->share_count; i++)
        free(run->shares[i].facts);
    free(run);
    line_reader_close(input);
    backend_close(backend);
    return ok;
}
