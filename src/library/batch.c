#include "library/batch.h"

// On one thread, the check would take a tenth of the time that many cores need for a small net.
enum { MOST_CHECKERS = 16, LEAST_SHARE = 4096 };

typedef struct Checker {
    Call call; // A copy, for an error of its own.
    const char *const *positions;
    size_t next, end; // It has failed if these differ at last.
} Checker;

static void check_share(void *item) {
    Checker *self = item;
    Game game = {0};
    while (self->next < self->end && !self->call.self->must_stop &&
           call_parse(&self->call, &game, self->positions[self->next], (int64_t)self->next))
        self->next++;
    game_free(&game);
}

bool batch_check(Call *call, const Backend *backend, const char *const *positions, size_t count) {
    if (count && !positions)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the positions are NULL");
    const int threads = backend_thread_count(backend, call->self->settings.search.threads);
    const size_t shares = MIN(1 + count / LEAST_SHARE, (size_t)MIN(threads, MOST_CHECKERS));
    Checker checkers[MOST_CHECKERS];
    for (size_t i = 0; i < shares; i++)
        checkers[i] = (Checker){*call, positions, count * i / shares, count * (i + 1) / shares};
    thread_run_each(check_share, checkers, sizeof *checkers, (int)shares);
    if (call->self->must_stop)
        return error_stopped(&call->error, "the evaluation");
    for (size_t i = 0; i < shares; i++)
        if (checkers[i].next < checkers[i].end)
            return REFUSE(call, checkers[i].call.kind, "%s", checkers[i].call.error.message);
    return true;
}

const Game *batch_fetch(void *context, int64_t index, Game *scratch, Error *error) {
    const char *const *positions = *(const char *const **)context;
    return game_parse(scratch, position_proper(positions[index]), (Notifier){0}, error) ? scratch : NULL;
}
