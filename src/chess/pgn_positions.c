#include "chess/pgn_positions.h"

EntryStatus pgn_positions_next(PgnPositions *positions, Error *error) {
    if (positions->played != NO_MOVE) {
        game_push(&positions->game, positions->played);
    } else {
        const EntryStatus status = pgn_stream_next(positions->stream, &positions->entry, error);
        if (status != ENTRY_GAME)
            return status;
        if (!pgn_game_start(positions->entry.game, &positions->game, error))
            return ENTRY_FAILED;
        positions->index = -1;
    }
    const PgnGame *game = positions->entry.game;
    positions->index = pgn_game_next_move(game, positions->index + 1);
    positions->played = positions->index < game->count ? game->items[positions->index].move : NO_MOVE;
    return ENTRY_GAME;
}

void pgn_positions_free(PgnPositions *positions) {
    game_free(&positions->game);
}
