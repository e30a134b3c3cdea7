#include "chess/material.h"

#include "chess/movegen.h"

static const int VALUES[PIECE_TYPES] = {[PAWN] = 1, [KNIGHT] = 3, [BISHOP] = 3, [ROOK] = 5, [QUEEN] = 9};

// For this many plies any capture is tried, so that one piece may be taken in answer to the loss of another.
// After that only the exchange on the last square goes on.
enum { FREE_PLIES = 2 };

static int value_taken(const Position *position, Move move) {
    int value = move_kind(move) == MOVE_EN_PASSANT ? VALUES[PAWN] : 0;
    if (position->by_color[opponent_of(position->side)] & square_bit(move_to(move)))
        value = VALUES[position_type_at(position, move_to(move))];
    return value + (move_is_promotion(move) ? VALUES[move_kind(move)] - VALUES[PAWN] : 0);
}

static Move cheapest_capture(const Position *position, const MoveList *moves, int square) {
    Move cheapest = NO_MOVE;
    for (const Move *move = moves->moves; move < moves->moves + moves->count; move++)
        if (move_to(*move) == square && move_kind(*move) != MOVE_CASTLE &&
            (cheapest == NO_MOVE ||
             position_type_at(position, move_from(*move)) < position_type_at(position, move_from(cheapest))))
            cheapest = *move;
    return cheapest;
}

static int gain_of(const Position *position, Move move, int free_plies) {
    Position after;
    MoveList replies;
    position_play(position, move, &after);
    generate_moves(&after, &replies);
    const Move recapture = cheapest_capture(&after, &replies, move_to(move));
    int loss = 0; // The opponent need not capture.
    for (const Move *reply = replies.moves; reply < replies.moves + replies.count; reply++) {
        if (value_taken(&after, *reply) > loss && (free_plies > 0 || *reply == recapture)) {
            const int gain = gain_of(&after, *reply, free_plies - 1);
            loss = MAX(loss, gain);
        }
    }
    return value_taken(position, move) - loss;
}

int material_gain(const Position *position, Move move) {
    return gain_of(position, move, FREE_PLIES);
}
