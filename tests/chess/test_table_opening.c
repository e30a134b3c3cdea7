#include <stdlib.h>

#include "chess/movegen.h"
#include "chess/table_opening.h"
#include "unit.h"

static int probes;

static void count_probe(const void *context, const Position *position) {
    (void)context;
    probes++;
    assert_int_equal(position->side, WHITE);
    for (Bitboard men = position->by_color[BLACK]; men;)
        assert_false(position_attackers(position, WHITE, pop_square(&men), position_occupied(position)));
}

// Every material that a run of captures can lead to must have been opened.
static void expect_opened(const MaterialSet *opened, const Position *position) {
    assert_true(material_set_contains(opened, material_of(position)));
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++) {
        Position after;
        position_play(position, moves.moves[i], &after);
        if (count_squares(position_occupied(&after)) < count_squares(position_occupied(position)))
            expect_opened(opened, &after);
    }
}

TEST(each_table_that_captures_reach_is_opened_once) {
    MaterialSet *opened = calloc(1, sizeof *opened);
    assert_non_null(opened);
    // The pawn takes the rook and promotes, and the king takes back.
    Game game = game_of("fen 1rk5/P7/8/8/8/8/8/K7 w - - 0 1");
    open_tables_for(game_position(&game), opened, count_probe, NULL);
    expect_opened(opened, game_position(&game));
    // KPvKR, KPvK, KvK, and one for each of the four pieces against the bare king.
    assert_int_equal(probes, 7);
    open_tables_for(game_position(&game), opened, count_probe, NULL);
    assert_int_equal(probes, 7);
    game_free(&game);
    free(opened);
}
