// The eval mode: positions in, the net's opinion of each out, as JSON lines.
#include <stdio.h>
#include <stdlib.h>

#include "chess/notation.h"
#include "cli/modes.h"
#include "cli/position_input.h"
#include "cli/result_file.h"
#include "engine/evaluate.h"

typedef struct Row {
    Game game;
    TextBuilder line;
} Row;

// The positions are taken in rounds of one batch for each thread.
typedef struct Evaluation {
    const Settings *settings;
    Backend *backend;
    Row *rows;
    int round_size, waiting;
} Evaluation;

static const Game *fetch(void *context, int64_t index, Game *scratch, Error *error) {
    (void)scratch, (void)error;
    return &((Evaluation *)context)->rows[index].game;
}

static void deliver(void *context, int64_t index, const MoveList *moves, const EvalRequest *request,
                    const EvalResult *result) {
    (void)request;
    const Evaluation *run = context;
    const Settings *settings = run->settings;
    TextBuilder *line = &run->rows[index].line;
    float priors[MAX_MOVES];
    eval_priors(result, moves->count, settings->search.policy_temperature, priors);
    builder_print(line, "\"q\":%.7g,\"d\":%.7g,\"m\":%.7g,", (double)result->wl, (double)result->d,
                  (double)result->m);
    if (result->error > 0)
        builder_print(line, "\"q_variance\":%.7g,", (double)result->error);
    add_game_over(line, &run->rows[index].game);
    builder_print(line, "\"policy\":{");
    for (int i = 0; i < moves->count; i++)
        builder_print(line, "%s\"%s\":%.7g", i ? "," : "",
                      move_to_uci(moves->moves[i], settings->display.chess960).text, (double)priors[i]);
    builder_print(line, "}}\n");
}

// Evaluates and prints the rows that wait, and with `has_bad_row` the error in the row after them.
static bool flush(Evaluation *run, bool has_bad_row, Error *error) {
    const EvalJob job = {.count = run->waiting, .fetch = fetch, .deliver = deliver, .context = run};
    if (!evaluate_all(run->backend, &run->settings->search, &job, error))
        return false;
    for (const Row *row = run->rows; row < run->rows + run->waiting + has_bad_row; row++) {
        if (!builder_check(&row->line, error))
            return false;
        fputs(builder_text(&row->line).start, stdout);
    }
    run->waiting = 0;
    return fflush(stdout) == 0 || FAIL(error, "cannot write to standard output");
}

static bool evaluate_input(Evaluation *run, PositionInput *input, Error *error) {
    for (;;) {
        Row *row = &run->rows[run->waiting];
        const EntryStatus status = position_input_next(input, &row->line, error);
        if (status == ENTRY_FAILED) {
            flush(run, false, error);
            return false;
        }
        if (status == ENTRY_END)
            return flush(run, false, error) && position_input_check(input, error);
        if (status == ENTRY_GAME && !game_copy(&row->game, input->game, 0, error))
            return false;
        run->waiting += status == ENTRY_GAME;
        const bool is_due = run->waiting == run->round_size || position_input_is_idle(input);
        if ((is_due || status == ENTRY_BAD) && !flush(run, status == ENTRY_BAD, error))
            return false;
    }
}

bool run_eval(Settings *settings, Error *error) {
    if (is_same_file("", fileno(stdout), input_path(settings), fileno(stdin)))
        return FAIL(error, "cannot write to standard output: that is the input");
    Evaluation run = {.settings = settings};
    PositionInput input;
    if (position_input_open(&input, settings, false, STDERR_NOTICES, error))
        run.backend = backend_open(&settings->backend, STDERR_NOTICES, error);
    if (run.backend) {
        settle_if_quick(run.backend, STDERR_NOTICES);
        run.round_size = evaluate_round_size(run.backend, &settings->search);
        run.rows = calloc((size_t)run.round_size, sizeof *run.rows);
    }
    const bool ok =
        run.backend && (run.rows || FAIL(error, "out of memory")) && evaluate_input(&run, &input, error);
    for (int i = 0; run.rows && i < run.round_size; i++) {
        game_free(&run.rows[i].game);
        builder_free(&run.rows[i].line);
    }
    free(run.rows);
    position_input_close(&input);
    backend_close(run.backend);
    return ok;
}
