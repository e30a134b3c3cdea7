#include "library/batch.h"

bool batch_check(Call *call, const char *const *positions, size_t count) {
    if (count && !positions)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "the positions are NULL");
    Game game = {0};
    bool ok = true;
    for (size_t i = 0; i < count && ok && !call->self->must_stop; i++)
        ok = call_parse(call, &game, positions[i], (int64_t)i);
    game_free(&game);
    return ok && (!call->self->must_stop || error_stopped(&call->error, "the evaluation"));
}

const Game *batch_fetch(void *context, int64_t index, Game *scratch, Error *error) {
    const char *const *positions = *(const char *const **)context;
    return game_parse(scratch, positions[index], (Notifier){0}, error) ? scratch : NULL;
}
