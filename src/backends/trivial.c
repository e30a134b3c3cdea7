#include "backends/trivial.h"

#include <math.h>
#include <stdlib.h>

#include "net/policy.h"

// All scores here are in pawns.
static const float WORTH[PIECE_TYPES] = {1, 3.1F, 3.3F, 5, 9.5F, 0};

static float placement(const Position *position, Color color, PieceType type, int square) {
    static const float CENTRE_BONUS[PIECE_TYPES] = {0.02F, 0.09F, 0.05F, 0.01F, 0.01F, 0.06F};
    const float centrality = (float)(14 - abs(2 * file_of(square) - 7) - abs(2 * rank_of(square) - 7)) / 2;
    const float rank = (float)rank_of(relative_square(color, square));
    const float bonus = CENTRE_BONUS[type] * centrality;
    if (type == KING && position_pieces(position, opponent_of(color), QUEEN) &&
        count_squares(position_occupied(position)) > 14)
        return -bonus - 0.2F * rank;
    return type == PAWN ? bonus + 0.015F * rank * rank : bonus;
}

// What `taker` gains by taking a man of that type on the square, if it looks one recapture ahead.
static float capture_gain(const Position *position, Color taker, PieceType victim, int square,
                          Bitboard absent) {
    const Bitboard occupied = position_occupied(position) & ~absent;
    const Bitboard takers = position_attackers(position, taker, square, occupied) & occupied;
    if (!takers)
        return 0;
    if (!(position_attackers(position, opponent_of(taker), square, occupied) & occupied))
        return WORTH[victim];
    for (int type = PAWN; type < KING; type++)
        if (takers & position->by_type[type])
            return fmaxf(0, WORTH[victim] - WORTH[type]);
    return 0;
}

static float score_position(const Position *position) {
    float score = 0;
    float best_capture = 0;
    for (Bitboard men = position_occupied(position); men;) {
        const int square = pop_square(&men);
        const Color color = position->by_color[WHITE] & square_bit(square) ? WHITE : BLACK;
        const PieceType type = position_type_at(position, square);
        const float worth = WORTH[type] + placement(position, color, type, square);
        score += color == position->side ? worth : -worth;
        if (color != position->side)
            best_capture = fmaxf(best_capture, capture_gain(position, position->side, type, square, 0));
    }
    return score + 0.9F * best_capture;
}

static float score_move(const Position *position, Move move) {
    const Color us = position->side;
    const Color them = opponent_of(us);
    const int from = move_from(move);
    const int to = move_to(move);
    if (position->by_color[us] & square_bit(to))
        return 0.6F; // Castling.
    const PieceType mover = position_type_at(position, from);
    const PieceType placed = move_is_promotion(move) ? (PieceType)move_kind(move) : mover;
    const float taken = position->by_color[them] & square_bit(to) ? WORTH[position_type_at(position, to)] : 0;
    return taken + WORTH[placed] - WORTH[mover] - capture_gain(position, them, placed, to, square_bit(from)) +
           0.8F * capture_gain(position, them, mover, from, 0) + placement(position, us, placed, to) -
           placement(position, us, mover, from);
}

Move trivial_best_move(const Position *position, const MoveList *moves) {
    Move best = moves->moves[0];
    for (int i = 1; i < moves->count; i++)
        if (score_move(position, moves->moves[i]) > score_move(position, best))
            best = moves->moves[i];
    return best;
}

static void evaluate(const EvalRequest *request, EvalResult *result) {
    Position position = {.side = WHITE}; // The planes show every position as White's.
    for (int plane = 0; plane < BOARD_PLANES; plane++) {
        position.by_type[plane % PIECE_TYPES] |= request->planes.squares[plane];
        position.by_color[plane / PIECE_TYPES] |= request->planes.squares[plane];
    }
    // A lead fades as the 50-move counter runs, which makes it push pawns and trade.
    const float lead = score_position(&position) * fmaxf(0.3F, 1 - request->planes.clock / 150);
    result->wl = lead / (fabsf(lead) + 3);
    result->d = 0.5F * (1 - fabsf(result->wl));
    result->m = result->error = 0;
    for (int i = 0; i < request->move_count; i++) {
        const PolicyMove *move = policy_move(request->policy_indices[i]);
        const MoveKind kind =
            move->promotion == POLICY_PLAIN ? MOVE_PLAIN : (MoveKind)(PROMOTE_QUEEN - move->promotion);
        result->logits[i] = 3 * tanhf(0.4F * score_move(&position, move_make(move->from, move->to, kind)));
    }
}

static bool trivial_open(Backend *backend, const BackendConfig *config, Error *error) {
    (void)config;
    (void)error;
    backend->traits = (NetTraits){.input_format = INPUT_CLASSICAL, .has_wdl = true};
    backend->batch_size = 32;
    backend->uses_cpu = true;
    return true;
}

static BatchStatus trivial_wait(Lane *lane, Error *error) {
    (void)error;
    for (int i = 0; i < lane->batch.count; i++)
        evaluate(&lane->batch.requests[i], &lane->batch.results[i]);
    return BATCH_DONE;
}

const BackendOps trivial_backend = {.name = "trivial", .open = trivial_open, .wait = trivial_wait};
