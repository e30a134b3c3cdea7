#include <string.h>

#include "base/random.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "unit.h"

static uint64_t key_of(const char *text) {
    Game game = game_of(text);
    const uint64_t key = game_position(&game)->key;
    game_free(&game);
    return key;
}

static bool is_drawn(const char *text) {
    Game game = game_of(text);
    const bool drawn = game_is_drawn_by_rule(&game);
    game_free(&game);
    return drawn;
}

TEST(fen_variants_give_one_position) {
    const char *const variants[] = {
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR   w\tKQkq -",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w HAha - 0 1",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - bm e4; id \"start\";",
        "startpos moves g1f3 g8f6 f3g1 f6g8",
    };
    for (int i = 0; i < COUNT_OF(variants); i++)
        assert_int_equal(key_of(variants[i]), key_of("startpos"));
    assert_int_not_equal(key_of("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w Kkq - 0 1"),
                         key_of("startpos"));
}

TEST(squares_that_a_fen_leaves_out_are_empty) {
    assert_int_equal(key_of("K1k1r b"), key_of("K1k1r3/8/8/8/8/8/8/8 b - - 0 1"));
    assert_int_equal(key_of("k//3p/8/8/8/K7 w - - 0 1"), key_of("k7/8/3p4/8/8/8/K7/8 w - - 0 1"));
}

TEST(illegal_positions_are_refused) {
    const char *const texts[] = {
        "8/8/8/8/8/8/8/8 w - - 0 1",    "k7/8/8/8/8/8/8/KK6 w - - 0 1",
        "k7/8/8/8/8/8/8/K6P w - - 0 1", "k7/8/8/8/8/8/8/R3K3 w - - 0 1",
        "k7/8/8/8/8/8/8/K8 w - - 0 1",  "k7/8/8/8/8/8/8/8/K7 w - - 0 1",
        "k7/8/8/8/8/8/8/K7 x - - 0 1",  "k7/8/8/8 w - - 0 1",
        "startpos moves e2e5",          "",
    };
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Game game = {0};
        Error error = {.message = ""};
        if (game_parse(&game, texts[i], (Notifier){0}, &error) || !error.message[0] || game.count)
            fail_msg("accepted: %s", texts[i]);
        game_free(&game);
    }
}

TEST(en_passant_counts_for_repetition_only_if_legal) {
    assert_int_equal(key_of("8/8/8/8/k2Pp2Q/8/8/3K4 b - d3 0 1"), key_of("8/8/8/8/k2Pp2Q/8/8/3K4 b - - 0 1"));
    assert_int_not_equal(key_of("8/8/8/8/k2Pp3/8/8/3K4 b - d3 0 1"),
                         key_of("8/8/8/8/k2Pp3/8/8/3K4 b - - 0 1"));
}

TEST(draws_by_rule) {
    assert_false(is_drawn("startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1"));
    assert_true(is_drawn("startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8"));
    assert_false(is_drawn("k7/8/8/8/8/8/8/K6R w - - 99 80"));
    assert_true(is_drawn("k7/8/8/8/8/8/8/K6R w - - 99 80 moves h1h2"));
    assert_true(is_drawn("k7/8/8/8/8/8/8/K6N w - - 0 1"));
    assert_false(is_drawn("k7/8/8/8/8/8/8/K5NN w - - 0 1"));
}

TEST(castling_is_read_either_way) {
    Game game = game_of("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1");
    const Move move = move_from_uci(game_position(&game), text_of("e1g1"));
    assert_int_equal(move_kind(move), MOVE_CASTLE);
    assert_int_equal(move, move_from_uci(game_position(&game), text_of("e1h1")));
    assert_string_equal(move_to_uci(move, false).text, "e1g1");
    assert_string_equal(move_to_uci(move, true).text, "e1h1");
    game_free(&game);
}

TEST(keys_and_notation_hold_over_random_games) {
    Random random = {7};
    for (int round = 0; round < 100; round++) {
        Game game = game_of(round % 2 ? "startpos" : "rk4br/pppppppp/8/8/8/8/PPPPPPPP/RK4BR w HAha - 0 1");
        for (int ply = 0; ply < 300; ply++) {
            const Position *position = game_position(&game);
            assert_int_equal(position->key, position_compute_key(position));
            MoveList moves;
            generate_moves(position, &moves);
            if (!moves.count)
                break;
            const Move move = moves.moves[random_next(&random) % (uint64_t)moves.count];
            assert_int_equal(move_from_uci(position, text_of(move_to_uci(move, ply % 2).text)), move);
            game_push(&game, move);
        }
        game_free(&game);
    }
}
