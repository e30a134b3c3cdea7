#include "chess/progress.h"

#include <math.h>
#include <stdlib.h>

#include "chess/game.h"

static bool can_force_mate(const Position *position, Bitboard men) {
    const Bitboard bishops = men & position->by_type[BISHOP];
    return men & (position->by_type[ROOK] | position->by_type[QUEEN]) ||
           (bishops & DARK_SQUARES && bishops & ~DARK_SQUARES) ||
           (bishops && men & position->by_type[KNIGHT]);
}

bool is_mating_ending(const Position *position, Color *winner) {
    *winner = has_several(position->by_color[BLACK]) ? BLACK : WHITE;
    return !has_several(position->by_color[opponent_of(*winner)]) &&
           can_force_mate(position, position->by_color[*winner]);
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
    if (!pawns)
        return 7;
    return 7 - rank_of(last_square(color == WHITE ? pawns : flip_ranks(pawns)));
}

// How far a bare king is from being mated, in no particular unit. It grows with the king's room, its distance
// from the other king, and the distances of both from the corner.
static float king_hunt_length(const Position *position, Color winner) {
    const int king = position_king(position, opponent_of(winner));
    const int corner = mating_corner(position, winner, king);
    const int own_king = position_king(position, winner);
    return 3 * sqrtf((float)room_of(position, winner, king)) +
           (float)(2 * steps_between(king, corner) + steps_between(king, own_king) +
                   MAX(steps_between(own_king, corner), 3));
}

float plies_to_win(const Position *position, Color winner) {
    const Bitboard *type = position->by_type;
    const Bitboard defenders = position->by_color[opponent_of(winner)] & ~type[KING];
    const float for_queen =
        position_pieces(position, winner, QUEEN) ? 0 : 4 + 2 * (float)steps_to_promote(position, winner);
    if (defenders)
        return 60 + for_queen +
               (float)(4 * count_squares(defenders) + 4 * count_squares(defenders & ~type[PAWN]));
    return for_queen + king_hunt_length(position, winner);
}

// The plies of best play for each unit of king_hunt_length().
static float hunting_pace(const Position *position, Color winner) {
    const Bitboard men = position->by_color[winner] & ~position->by_type[KING];
    if (men & position->by_type[QUEEN])
        return has_several(men) ? 0.3F : 0.4F;
    if (men & position->by_type[ROOK])
        return has_several(men) ? 0.5F : 0.75F;
    return has_several(men & position->by_type[BISHOP]) ? 0.9F : 1.5F;
}

bool loses_needed_man(const Position *position, Color winner) {
    const Bitboard men = position->by_color[winner];
    const int king = position_king(position, opponent_of(winner));
    if (men & position->by_type[PAWN])
        return false;
    for (Bitboard prey = position->side == winner ? 0 : men & attacks.king[king]; prey;) {
        const int square = pop_square(&prey);
        if (!position_attackers(position, winner, square, men) &&
            !can_force_mate(position, men ^ square_bit(square)))
            return true;
    }
    return false;
}

float chance_to_mate_in_time(const Position *position, Color winner) {
    const int plies_left = FIFTY_MOVE_PLIES - position->clock;
    if (plies_left <= 0 || position_pieces(position, winner, PAWN)) // A pawn's moves reset the counter.
        return 1;
    const float needed = hunting_pace(position, winner) * king_hunt_length(position, winner);
    // It rises smoothly from none at 0.5 of the estimate to certainty at 1.3.
    const float x = CLAMP(((float)plies_left / needed - 0.5F) / 0.8F, 0, 1);
    return x * x * (3 - 2 * x);
}
