// The games of a PGN file, one at a time.
#include <stdlib.h>

#include "base/text_builder.h"
#include "chess/fen.h"
#include "chess/notation.h"
#include "chess/pgn_stream.h"
#include "library/handle.h"
#include "library/package/package.h"

struct leeward_games {
    PgnStream *stream;
    bool chess960;
    // What the last game points to.
    TextBuilder text, moves;
    FenText fen;
    Error fault;
};

static bool open_games(const leeward_pgn *pgn, leeward_games **games, Error *error) {
    leeward_games *self = *games = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    self->chess960 = pgn->chess960;
    if (pgn->path)
        self->stream = pgn_stream_open(pgn->path, pgn->main_line_only, (Notifier){0}, error);
    else
        self->stream = pgn_stream_of_text(pgn->text, pgn->size, pgn->main_line_only, (Notifier){0}, error);
    if (self->stream)
        return true;
    free(self);
    *games = NULL;
    return false;
}

leeward_status leeward_games_open(const leeward_pgn *pgn, leeward_games **games, leeward_error *error) {
    Call call;
    call_begin_alone(&call);
    return call_end(&call, open_games(pgn, games, &call.error), error);
}

static void write_main_line(leeward_games *self, const PgnGame *game) {
    self->fen = fen_write(&game->start);
    for (int ply = 0, index = -1; ply < game->plies; ply++) {
        index = pgn_game_next_move(game, index + 1);
        builder_print(&self->moves, " %s", move_to_uci(game->items[index].move, self->chess960).text);
    }
}

static bool read_game(leeward_games *self, leeward_game *game, Error *error) {
    *game = (leeward_game){0};
    PgnEntry entry;
    const EntryStatus status = pgn_stream_next(self->stream, &entry, error);
    if (status == ENTRY_END || status == ENTRY_FAILED)
        return status == ENTRY_END;
    builder_clear(&self->text);
    builder_clear(&self->moves);
    builder_add(&self->text, entry.text);
    if (entry.game)
        write_main_line(self, entry.game);
    else
        self->fault = *error;
    *game = (leeward_game){.number = entry.number,
                           .pgn = builder_text(&self->text).start,
                           .fault = entry.game ? NULL : self->fault.message,
                           .fen = entry.game ? self->fen.text : "",
                           .moves = builder_text(&self->moves).start};
    return builder_check(&self->text, error) && builder_check(&self->moves, error);
}

leeward_status leeward_games_next(leeward_games *games, leeward_game *game, leeward_error *error) {
    Call call;
    call_begin_alone(&call);
    return call_end(&call, read_game(games, game, &call.error), error);
}

void leeward_games_close(leeward_games *games) {
    if (!games)
        return;
    pgn_stream_close(games->stream);
    builder_free(&games->text);
    builder_free(&games->moves);
    free(games);
}
