// FEN, EPD and move lists. A position that is accepted can be written, read back, encoded and played from.
#include "chess/fen.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "chess/san.h"
#include "fuzz.h"
#include "selfplay/record.h"

static void check_position(const Position *position) {
    const FenText fen = fen_write(position);
    Position again;
    Error error;
    if (fen_parse(&(const char *){fen.text}, &again, (Notifier){0}, &error))
        assert(again.key == position->key);
    else
        assert(strstr(error.message, "counter")); // Moves can take one past the limit.
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++) {
        const Move move = moves.moves[i];
        position_play(position, move, &again);
        assert(again.key == position_compute_key(&again) && !position_checkers(&again, position->side));
        assert(move_from_uci(position, text_of(move_to_uci(move, true).text)) == move);
        assert(move_from_san(position, text_of(move_to_san(position, move).text), &error) == move);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Record record;
    Game game = {0};
    Error error = {0};
    if (game_parse(&game, fuzz_text(data, size), (Notifier){0}, &error)) {
        check_position(game_position(&game));
        record_position(&record, &game, FILL_ALWAYS);
    } else {
        assert(error.message[0]);
    }
    game_free(&game);
    return 0;
}
