#include "chess/progress.h"

#include <math.h>
#include <stdlib.h>

static bool can_force_mate(const Position *position, Color color) {
    const Bitboard bishops = position_pieces(position, color, BISHOP);
    return position->by_color[color] & (position->by_type[ROOK] | position->by_type[QUEEN]) ||
           (bishops & DARK_SQUARES && bishops & ~DARK_SQUARES) ||
           (bishops && position_pieces(position, color, KNIGHT));
}

bool is_mating_ending(const Position *position, Color *winner) {
    *winner = has_several(position->by_color[BLACK]) ? BLACK : WHITE;
    return !has_several(position->by_color[opponent_of(*winner)]) && can_force_mate(position, *winner);
}

static int steps_between(int a, int b) {
    return abs(file_of(a) - file_of(b)) + abs(rank_of(a) - rank_of(b));
}

// With one bishop and no major piece, only a corner of the bishop's colour will do.
static int mating_corner(const Position *position, Color winner, int king) {
    const Bitboard bishops = position_pieces(position, winner, BISHOP);
    const bool any_will_do =
        !bishops || position->by_color[winner] & (position->by_type[ROOK] | position->by_type[QUEEN]);
    int nearest = -1;
    for (Bitboard corners = 0x8100000000000081; corners;) {
        const int corner = pop_square(&corners);
        const bool will_do =
            any_will_do || bishops & (square_bit(corner) & DARK_SQUARES ? DARK_SQUARES : ~DARK_SQUARES);
        if (will_do && (nearest < 0 || steps_between(king, corner) < steps_between(king, nearest)))
            nearest = corner;
    }
    return nearest;
}

// The squares that the king could walk to if the winner stood still.
static int room_of(const Position *position, Color winner, int king) {
    const Bitboard occupied = position_occupied(position) ^ square_bit(king);
    Bitboard seen = square_bit(king);
    int room = 0;
    for (Bitboard open = seen; open; room++) {
        Bitboard around = attacks.king[pop_square(&open)] & ~seen;
        for (seen |= around; around;) {
            const int square = pop_square(&around);
            open |= position_attackers(position, winner, square, occupied) ? 0 : square_bit(square);
        }
    }
    return room;
}

static int steps_to_promote(const Position *position, Color color) {
    const Bitboard pawns = position_pieces(position, color, PAWN);
    return pawns ? 7 - rank_of(last_square(color == WHITE ? pawns : flip_ranks(pawns))) : 7;
}

float plies_to_win(const Position *position, Color winner) {
    const Bitboard *type = position->by_type;
    const Bitboard defenders = position->by_color[opponent_of(winner)] & ~type[KING];
    const int king = position_king(position, opponent_of(winner));
    const float for_queen =
        position_pieces(position, winner, QUEEN) ? 0 : 4 + 2 * (float)steps_to_promote(position, winner);
    if (defenders)
        return 60 + for_queen +
               (float)(4 * count_squares(defenders) + 4 * count_squares(defenders & ~type[PAWN]));
    const int corner = mating_corner(position, winner, king);
    const int own_king = position_king(position, winner);
    return for_queen + 3 * sqrtf((float)room_of(position, winner, king)) +
           (float)(2 * steps_between(king, corner) + steps_between(king, own_king) +
                   MAX(steps_between(own_king, corner), 3));
}
