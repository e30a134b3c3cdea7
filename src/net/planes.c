#include "net/planes.h"

#include <string.h>

#include "chess/fen.h"

enum { ARMAGEDDON_PLANE = 110 };

static bool is_canonical(InputFormat format) {
    return format >= INPUT_CANONICAL && format != INPUT_CERES;
}

static Bitboard as_seen_by(Color side, Bitboard set) {
    return side == WHITE ? set : flip_ranks(set);
}

ALWAYS_INLINE Bitboard orient_set(Orientation orientation, Bitboard set) {
    if (!orientation.flips || set == ALL_SQUARES)
        return as_seen_by(orientation.side, set);
    Bitboard oriented = 0;
    while (set)
        oriented |= square_bit(orient_square(orientation, pop_square(&set)));
    return oriented;
}

// With our king on the h1-a8 diagonal, the board is flipped if that makes the first of these sets that
// changes at all a smaller number.
static bool prefers_diagonal_flip(const Position *position, Orientation plain) {
    const Bitboard *type = position->by_type;
    const Bitboard sets[] = {position_occupied(position),
                             position->by_color[position->side],
                             type[KING],
                             type[QUEEN],
                             type[ROOK],
                             type[KNIGHT],
                             type[BISHOP]};
    const Orientation flipped = {plain.side, plain.flips | FLIP_DIAGONAL};
    for (int i = 0; i < COUNT_OF(sets); i++)
        if (orient_set(flipped, sets[i]) != orient_set(plain, sets[i]))
            return orient_set(flipped, sets[i]) < orient_set(plain, sets[i]);
    return false;
}

Orientation planes_orientation(const Position *position, InputFormat format) {
    Orientation orientation = {position->side, 0};
    if (!is_canonical(format) || position->castling_rooks)
        return orientation;
    const int king = position_king(position, position->side);
    if (file_of(king) <= FILE_D)
        orientation.flips |= FLIP_FILES;
    if (position->by_type[PAWN])
        return orientation;
    if (rank_of(orient_square(orientation, king)) >= 4)
        orientation.flips |= FLIP_RANKS;
    const int placed = orient_square(orientation, king);
    const int diagonal = file_of(placed) + rank_of(placed);
    if (diagonal > 7 || (diagonal == 7 && prefers_diagonal_flip(position, orientation)))
        orientation.flips |= FLIP_DIAGONAL;
    return orientation;
}

ALWAYS_INLINE void write_slot(Bitboard *restrict slot, const GameEntry *entry, bool is_filler,
                              Orientation orientation) {
    const Position *position = &entry->position;
    const Bitboard ours = orient_set(orientation, position->by_color[orientation.side]);
    for (int type = 0; type < PIECE_TYPES; type++) {
        const Bitboard men = orient_set(orientation, position->by_type[type]);
        slot[type] = men & ours;
        slot[PIECE_TYPES + type] = men & ~ours;
    }
    slot[BOARD_PLANES] = entry->repeated_for_net ? ALL_SQUARES : 0;
    // An en passant square gives away the move before the first position, so a filler takes that move back.
    if (is_filler && position->en_passant != NO_SQUARE)
        slot[position->side == orientation.side ? PIECE_TYPES + PAWN : PAWN] ^= orient_set(
            orientation, square_bit(position->en_passant - 8) | square_bit(position->en_passant + 8));
}

// Whether a copy of the game's first position may stand in for an earlier one. `index` is negative, and
// counts back from the game's first position.
static bool allows_filler(const Position *first, HistoryFill fill, int index) {
    if (fill == FILL_NO)
        return index == -1 && first->en_passant != NO_SQUARE;
    return fill == FILL_ALWAYS || !position_is_standard_start(first);
}

// Returns the number of slots written.
ALWAYS_INLINE int write_history(const Game *game, InputFormat format, HistoryFill fill,
                                Orientation orientation, Bitboard *planes) {
    const bool canonical = is_canonical(format);
    const bool repeats_only = format == INPUT_CANONICAL_V2 || format == INPUT_CANONICAL_V2_ARMAGEDDON;
    const int present = game->count - 1;
    int slot = 0;
    for (int index = present; slot < HISTORY_SLOTS; index--) {
        const GameEntry *entry = &game->entries[MAX(index, 0)];
        const Position *position = &entry->position;
        if (canonical && index != present &&
            (position->castling_rooks != game_position(game)->castling_rooks ||
             position->en_passant != NO_SQUARE))
            break;
        if (index < 0 && (repeats_only || !allows_filler(position, fill, index)))
            break;
        if (!repeats_only || index == present || entry->repeated_for_net)
            write_slot(planes + (ptrdiff_t)STEP_PLANES * slot++, entry, index < 0, orientation);
        if (canonical && position->clock == 0)
            break;
    }
    return slot;
}

static void write_castling(const Position *position, InputFormat format, Bitboard *planes) {
    for (Bitboard rooks = position->castling_rooks; rooks;) {
        const int rook = pop_square(&rooks);
        const Color owner = rank_of(rook) == 0 ? WHITE : BLACK;
        const int h_side = rook > position_king(position, owner);
        if (format == INPUT_CLASSICAL)
            planes[(owner == position->side ? 0 : 2) + h_side] = ALL_SQUARES;
        else
            planes[h_side] |= square_bit(relative_square(position->side, rook));
    }
}

static void encode_for_ceres(const Game *game, Orientation orientation, InputPlanes *planes) {
    const Position *position = game_position(game);
    Bitboard *squares = planes->squares;
    *planes = (InputPlanes){.clock = (float)position->clock};
    for (int slot = 0; slot < HISTORY_SLOTS; slot++)
        write_slot(squares + (ptrdiff_t)STEP_PLANES * slot, &game->entries[MAX(game->count - 1 - slot, 0)],
                   false, orientation);
    write_castling(position, INPUT_CLASSICAL, squares + CASTLING_PLANE);

    // Ceres finds a double step by comparing the last two boards. So it counts even if no pawn can take it,
    // and an en passant square in a FEN does not.
    const Bitboard pawns_now = squares[PIECE_TYPES + PAWN];
    const Bitboard pawns_before = squares[STEP_PLANES + PIECE_TYPES + PAWN];
    const Bitboard left = pawns_before & ~pawns_now, reached = pawns_now & ~pawns_before;
    squares[SIDE_PLANE] = reached & (left >> 16);
}

Orientation planes_encode(const Game *game, InputFormat format, HistoryFill fill, InputPlanes *planes) {
    const Position *position = game_position(game);
    const Orientation orientation = planes_orientation(position, format);
    if (format == INPUT_CERES) {
        encode_for_ceres(game, orientation, planes);
        return orientation;
    }
    const Bitboard if_black = position->side == BLACK ? ALL_SQUARES : 0;
    Bitboard *squares = planes->squares;
    // The usual orientations are spelt out, so that each gets code without tests.
    int slots = 0;
    if (orientation.flips)
        slots = write_history(game, format, fill, orientation, squares);
    else if (position->side == WHITE)
        slots = write_history(game, format, fill, (Orientation){WHITE, 0}, squares);
    else
        slots = write_history(game, format, fill, (Orientation){BLACK, 0}, squares);
    memset(squares + (ptrdiff_t)STEP_PLANES * slots, 0,
           (size_t)(INPUT_PLANES - STEP_PLANES * slots) * sizeof *squares);
    write_castling(position, format, squares + CASTLING_PLANE);

    if (!is_canonical(format)) {
        squares[SIDE_PLANE] = if_black;
    } else if (position->en_passant != NO_SQUARE) {
        const int far_square = relative_square(position->side, square_at(file_of(position->en_passant), 7));
        squares[SIDE_PLANE] = square_bit(orient_square(orientation, far_square));
    }
    if (format >= INPUT_HECTOPLIES_ARMAGEDDON)
        squares[ARMAGEDDON_PLANE] = if_black;
    squares[CLOCK_PLANE] = squares[INPUT_PLANES - 1] = ALL_SQUARES;
    planes->clock = (float)position->clock / (format >= INPUT_HECTOPLIES ? 100.0F : 1.0F);
    return orientation;
}

void planes_to_floats(const InputPlanes *planes, float *floats) {
    memset(floats, 0, sizeof(float[INPUT_PLANES][SQUARES]));
    for (ptrdiff_t plane = 0; plane < INPUT_PLANES; plane++)
        for (Bitboard squares = planes->squares[plane]; squares;)
            floats[plane * SQUARES + pop_square(&squares)] = plane == CLOCK_PLANE ? planes->clock : 1;
}
