#include "chess/mate.h"

#include "chess/movegen.h"

typedef struct Solver {
    Game *game;
    MateQuery query;
    int64_t positions_left;
    // Killer moves, by the number of moves left: the last that mated, and the last that escaped. The same
    // move usually does so again.
    Move last_mate[MAX_MATE_MOVES + 1], last_escape[MAX_MATE_MOVES + 1];
} Solver;

static bool has_given_up(const Solver *solver) {
    return solver->positions_left < 0 || atomic_load_explicit(solver->query.halt, memory_order_relaxed);
}

static void put_first(MoveList *moves, Move move) {
    const int index = move_list_find(moves, move);
    if (index > 0) {
        moves->moves[index] = moves->moves[0];
        moves->moves[0] = move;
    }
}

// Which moves could give check, for a test that is far cheaper than playing them.
typedef struct Checks {
    Bitboard knights, diagonal, straight;       // The men by how they attack. Pawns count as diagonal.
    Bitboard by_jump, by_diagonal, by_straight; // The squares from which such men would attack the king.
    Bitboard unmasking;                         // Men that may give a discovered check by moving away.
} Checks;

static Checks find_checks(const Position *position) {
    const Bitboard *type = position->by_type;
    const Bitboard ours = position->by_color[position->side];
    const int king = position_king(position, opponent_of(position->side));
    const Bitboard occupied = position_occupied(position);
    Checks checks = {type[KNIGHT],
                     type[BISHOP] | type[QUEEN] | type[PAWN],
                     type[ROOK] | type[QUEEN],
                     attacks.knight[king],
                     bishop_attacks(king, occupied),
                     rook_attacks(king, occupied),
                     0};
    const Bitboard blockers = ours & (checks.by_diagonal | checks.by_straight);
    for (Bitboard sliders =
             ours & ((bishop_attacks(king, occupied ^ blockers) & (type[BISHOP] | type[QUEEN])) |
                     (rook_attacks(king, occupied ^ blockers) & checks.straight));
         sliders;)
        checks.unmasking |= attacks.between[king][pop_square(&sliders)] & blockers;
    return checks;
}

static bool is_mating_move(const Position *position, Move move) {
    Position after;
    position_play(position, move, &after);
    return position_checkers(&after, after.side) && !has_legal_move(&after);
}

int mate_in_one(const Position *position, const MoveList *moves) {
    const Checks checks = find_checks(position);
    const Bitboard targets = checks.by_jump | checks.by_diagonal | checks.by_straight;
    for (int i = 0; i < moves->count; i++) {
        const Move move = moves->moves[i];
        const Bitboard from = square_bit(move_from(move));
        const Bitboard to = square_bit(move_to(move));
        const bool is_special = (from & checks.unmasking) | move_kind(move);
        if (!(is_special | (to & targets)))
            continue;
        Bitboard kinds = checks.straight;
        if (to & checks.by_jump)
            kinds = checks.knights;
        else if (to & checks.by_diagonal)
            kinds = checks.diagonal;
        if ((is_special || from & kinds) && is_mating_move(position, move))
            return i;
    }
    return -1;
}

static Move find_attack(Solver *solver, const MoveList *choices, int moves_left);

// Whether the side to move is mated now, or within `moves_left` more moves of the attacker. Giving up counts
// as an escape, so what is found is always true.
static bool is_lost(Solver *solver, int moves_left) {
    const Position *position = game_position(solver->game);
    MoveList replies;
    generate_moves(position, &replies);
    if (!replies.count || game_is_drawn_by_rule(solver->game))
        return !replies.count && position_checkers(position, position->side);
    put_first(&replies, solver->last_escape[moves_left]);
    for (int i = 0; i < replies.count; i++) {
        game_push(solver->game, replies.moves[i]);
        const bool escapes =
            game_is_drawn_by_rule(solver->game) || find_attack(solver, NULL, moves_left) == NO_MOVE;
        game_pop(solver->game);
        if (escapes) {
            solver->last_escape[moves_left] = replies.moves[i];
            return false;
        }
    }
    return true;
}

// A move that mates within `moves_left` moves, itself included; or NO_MOVE. It tries `choices`, or all legal
// moves if that is NULL.
static Move find_attack(Solver *solver, const MoveList *choices, int moves_left) {
    const Position *position = game_position(solver->game);
    MoveList moves;
    if (choices)
        moves = *choices;
    else
        generate_moves(position, &moves);
    if (moves_left == 1) {
        const int index = mate_in_one(position, &moves);
        solver->positions_left--;
        return index < 0 ? NO_MOVE : moves.moves[index];
    }
    put_first(&moves, solver->last_mate[moves_left]);
    for (int i = 0; i < moves.count && !has_given_up(solver); i++) {
        solver->positions_left--;
        game_push(solver->game, moves.moves[i]);
        const bool mates = is_lost(solver, moves_left - 1);
        game_pop(solver->game);
        if (mates)
            return solver->last_mate[moves_left] = moves.moves[i];
    }
    return NO_MOVE;
}

// A reply after which the mate still takes `moves_left` moves. There is one, since no shorter mate exists.
static Move longest_defence(Solver *solver, int moves_left) {
    MoveList replies;
    generate_moves(game_position(solver->game), &replies);
    for (int i = 0; i + 1 < replies.count; i++) {
        game_push(solver->game, replies.moves[i]);
        const bool holds_out = moves_left == 1 || find_attack(solver, NULL, moves_left - 1) == NO_MOVE;
        game_pop(solver->game);
        if (holds_out)
            return replies.moves[i];
    }
    return replies.moves[replies.count - 1];
}

// Plays out the mate in `moves` that starts with `first`, against the longest defence. The line is empty if
// the search is halted on the way.
static MateLine trace(Solver *solver, Move first, int moves) {
    MateLine line = {0};
    solver->positions_left = INT64_MAX; // This is less work than finding the mate was.
    for (Move move = first; !has_given_up(solver);) {
        game_push(solver->game, line.moves[line.length++] = move);
        if (line.length == 2 * moves - 1)
            break;
        const int moves_left = moves - (line.length + 1) / 2;
        if (line.length % 2)
            move = longest_defence(solver, moves_left);
        else
            move = find_attack(solver, NULL, moves_left);
    }
    solver->game->count -= line.length;
    return line.length == 2 * moves - 1 ? line : (MateLine){0};
}

MateLine mate_find(Game *game, MateQuery query) {
    Solver solver = {.game = game, .query = query, .positions_left = *query.positions_left};
    for (int moves = 1; moves <= MIN(query.most_moves, MAX_MATE_MOVES); moves++) {
        const Move first = find_attack(&solver, query.first_moves, moves);
        *query.positions_left = solver.positions_left;
        if (first != NO_MOVE)
            return trace(&solver, first, moves);
    }
    return (MateLine){.is_refuted = query.most_moves <= MAX_MATE_MOVES && !has_given_up(&solver)};
}
