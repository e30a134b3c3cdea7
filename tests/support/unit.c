#include "unit.h"

Game game_of(const char *text) {
    Game parsed = {0};
    Game game = {0};
    Error error;
    if (!game_parse(&parsed, text, (Notifier){0}, &error) || !game_copy(&game, &parsed, 512, &error))
        fail_msg("%s: %s", text, error.message);
    game_free(&parsed);
    return game;
}
