#include "chess/position.h"

#include "base/random.h"

static struct {
    uint64_t piece[2][PIECE_TYPES][SQUARES], castling_rook[SQUARES], en_passant[8], black_to_move;
} keys;

__attribute__((constructor)) static void fill_keys(void) {
    Random random = {0};
    for (int square = 0; square < SQUARES; square++) {
        for (int type = 0; type < PIECE_TYPES; type++) {
            keys.piece[WHITE][type][square] = random_next(&random);
            keys.piece[BLACK][type][square] = random_next(&random);
        }
        keys.castling_rook[square] = random_next(&random);
    }
    for (int file = 0; file < 8; file++)
        keys.en_passant[file] = random_next(&random);
    keys.black_to_move = random_next(&random);
}

PieceType position_type_at(const Position *position, int square) {
    int type = PAWN;
    while (type < KING && !(position->by_type[type] & square_bit(square)))
        type++;
    return (PieceType)type;
}

Bitboard position_en_passant_capturers(const Position *position) {
    const int target = position->en_passant;
    if (target == NO_SQUARE)
        return 0;
    const Color us = position->side;
    const Color them = opponent_of(us);
    const Bitboard victim = square_bit(target - pawn_step(us));
    Bitboard legal = 0;
    for (Bitboard pawns = attacks.pawn[them][target] & position_pieces(position, us, PAWN); pawns;) {
        const Bitboard pawn = square_bit(pop_square(&pawns));
        const Bitboard occupied = position_occupied(position) ^ pawn ^ victim ^ square_bit(target);
        if (!(position_attackers(position, them, position_king(position, us), occupied) & ~victim))
            legal |= pawn;
    }
    return legal;
}

bool position_lacks_mating_material(const Position *position) {
    const Bitboard *type = position->by_type;
    if (type[PAWN] | type[ROOK] | type[QUEEN])
        return false;
    if (type[KNIGHT])
        return !has_several(type[KNIGHT] | type[BISHOP]);
    return !(type[BISHOP] & DARK_SQUARES) || !(type[BISHOP] & ~DARK_SQUARES);
}

static uint64_t key_of_squares(const uint64_t square_keys[SQUARES], Bitboard set) {
    uint64_t key = 0;
    while (set)
        key ^= square_keys[pop_square(&set)];
    return key;
}

static uint64_t en_passant_key(const Position *position) {
    return position_en_passant_capturers(position) ? keys.en_passant[file_of(position->en_passant)] : 0;
}

uint64_t position_compute_key(const Position *position) {
    uint64_t key = key_of_squares(keys.castling_rook, position->castling_rooks) ^ en_passant_key(position);
    for (int color = WHITE; color <= BLACK; color++)
        for (int type = 0; type < PIECE_TYPES; type++)
            key ^= key_of_squares(keys.piece[color][type], position_pieces(position, color, type));
    return position->side == BLACK ? key ^ keys.black_to_move : key;
}

// Puts a man on an empty square, or takes it off again.
static void toggle(Position *position, Color color, PieceType type, int square) {
    position->by_type[type] ^= square_bit(square);
    position->by_color[color] ^= square_bit(square);
    position->key ^= keys.piece[color][type][square];
}

void position_pass(const Position *before, Position *after) {
    *after = *before;
    after->side = opponent_of(before->side);
    after->ply++;
    after->clock++;
    after->en_passant = NO_SQUARE;
    after->key ^= keys.black_to_move ^ en_passant_key(before);
}

void position_play(const Position *before, Move move, Position *after) {
    const Color us = before->side;
    const Color them = opponent_of(us);
    const int from = move_from(move);
    const int to = move_to(move);
    const PieceType mover = position_type_at(before, from);

    *after = *before;
    after->side = them;
    after->ply++;
    after->clock = mover == PAWN ? 0 : before->clock + 1;
    after->en_passant = NO_SQUARE;
    after->key ^= keys.black_to_move ^ en_passant_key(before);

    toggle(after, us, mover, from);
    if (move_kind(move) == MOVE_CASTLE) {
        toggle(after, us, ROOK, to);
        toggle(after, us, KING, castled_king_square(move));
        toggle(after, us, ROOK, castled_rook_square(move));
    } else {
        const int victim = move_kind(move) == MOVE_EN_PASSANT ? to - pawn_step(us) : to;
        if (before->by_color[them] & square_bit(victim)) {
            toggle(after, them, position_type_at(before, victim), victim);
            after->clock = 0;
        }
        toggle(after, us, move_is_promotion(move) ? (PieceType)move_kind(move) : mover, to);
    }

    const Bitboard touched = square_bit(from) | square_bit(to) | (mover == KING ? home_rank(us) : 0);
    after->key ^= key_of_squares(keys.castling_rook, before->castling_rooks & touched);
    after->castling_rooks &= ~touched;

    const int passed = from + pawn_step(us);
    if (mover == PAWN && to == passed + pawn_step(us) &&
        (attacks.pawn[us][passed] & position_pieces(after, them, PAWN))) {
        after->en_passant = passed;
        after->key ^= en_passant_key(after);
    }
}
