#include "review/human.h"

#include "backends/registry.h"
#include "engine/evaluate.h"
#include "review/grades.h"

typedef struct Forecast {
    const Game *game;
    GameReview *review;
    NaturalMoves *naturals;
} Forecast;

// One evaluation for each move is too little work for a GPU, or for a calibration.
Backend *human_open(const char *path, Notifier notifier, Error *error) {
    BackendChoice choice = {.name = "cpu", .options = "precision=fp32"};
    text_append(choice.weights, sizeof choice.weights, "%s", path);
    Backend *backend = backend_open(&choice, notifier, error);
    if (!backend)
        error_prefix(error, "the human net");
    return backend;
}

static const Game *fetch(void *context, int64_t ply, Game *scratch, Error *error) {
    const Forecast *forecast = context;
    const Game past = {.entries = forecast->game->entries, .count = (int)ply + 1};
    return game_copy(scratch, &past, 0, error) ? scratch : NULL;
}

static void deliver(void *context, int64_t ply, const MoveList *moves, const EvalRequest *request,
                    const EvalResult *result) {
    (void)request;
    const Forecast *forecast = context;
    Verdict *verdict = &forecast->review->verdicts[ply];
    float chances[MAX_MOVES];
    eval_priors(result, moves->count, 1, chances);
    const int played = move_list_find(moves, verdict->move);
    verdict->chance_of_played = chances[played];
    if (verdict->alternative.length)
        verdict->chance_of_alternative = chances[move_list_find(moves, verdict->alternative.moves[0])];
    chances[played] = 0;
    for (NaturalMoves *natural = &forecast->naturals[ply]; natural->count < COUNT_OF(natural->moves);) {
        int likeliest = 0;
        for (int i = 1; i < moves->count; i++)
            likeliest = chances[i] > chances[likeliest] ? i : likeliest;
        if (chances[likeliest] < NATURAL_CHANCE)
            break;
        natural->moves[natural->count] = moves->moves[likeliest];
        natural->chances[natural->count++] = chances[likeliest];
        chances[likeliest] = 0;
    }
}

bool human_foresee(Backend *human, const Searcher *searcher, const Game *game, GameReview *review,
                   NaturalMoves *naturals, Error *error) {
    Forecast forecast = {game, review, naturals};
    const SearchParams params = {.threads = 1, .history_fill = searcher->params.history_fill};
    const EvalJob job = {review->plies, fetch, deliver, .context = &forecast, .stop = searcher->stop};
    return evaluate_all(human, &params, &job, error);
}
