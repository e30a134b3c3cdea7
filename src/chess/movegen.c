#include "chess/movegen.h"

typedef struct Generator {
    const Position *position;
    Color us, them;
    int king;
    Bitboard occupied;
    Bitboard pinned;
    Bitboard targets; // Where a man other than the king may land: not on our own, and meeting any check.
    Move *next;
} Generator;

static Bitboard find_pinned(const Generator *g) {
    const Bitboard *type = g->position->by_type;
    const Bitboard enemies = g->position->by_color[g->them];
    Bitboard snipers = enemies & ((bishop_attacks(g->king, enemies) & (type[BISHOP] | type[QUEEN])) |
                                  (rook_attacks(g->king, enemies) & (type[ROOK] | type[QUEEN])));
    Bitboard pinned = 0;
    while (snipers) {
        const Bitboard blockers = attacks.between[g->king][pop_square(&snipers)] & g->occupied;
        if (!has_several(blockers))
            pinned |= blockers;
    }
    return pinned;
}

static Bitboard legal_targets(const Generator *g, int from) {
    return g->pinned & square_bit(from) ? g->targets & attacks.line[g->king][from] : g->targets;
}

static void add_moves(Generator *g, int from, Bitboard reached) {
    for (reached &= legal_targets(g, from); reached;)
        *g->next++ = move_make(from, pop_square(&reached), MOVE_PLAIN);
}

static void add_pawn_moves(Generator *g) {
    const int step = pawn_step(g->us);
    for (Bitboard pawns = position_pieces(g->position, g->us, PAWN); pawns;) {
        const int from = pop_square(&pawns);
        const int rank = rank_of(relative_square(g->us, from));
        Bitboard reached = square_bit(from + step) & ~g->occupied;
        if (reached && rank == 1)
            reached |= square_bit(from + 2 * step) & ~g->occupied;
        reached |= attacks.pawn[g->us][from] & g->position->by_color[g->them];
        if (rank < 6) {
            add_moves(g, from, reached);
            continue;
        }
        for (reached &= legal_targets(g, from); reached;) {
            const int to = pop_square(&reached);
            for (int kind = PROMOTE_QUEEN; kind >= PROMOTE_KNIGHT; kind--)
                *g->next++ = move_make(from, to, (MoveKind)kind);
        }
    }
    for (Bitboard pawns = position_en_passant_capturers(g->position); pawns;)
        *g->next++ = move_make(pop_square(&pawns), g->position->en_passant, MOVE_EN_PASSANT);
}

static void add_piece_moves(Generator *g) {
    const Bitboard *type = g->position->by_type;
    const Bitboard ours = g->position->by_color[g->us];
    for (Bitboard men = ours & type[KNIGHT]; men;) {
        const int from = pop_square(&men);
        add_moves(g, from, attacks.knight[from]);
    }
    for (Bitboard men = ours & (type[BISHOP] | type[QUEEN]); men;) {
        const int from = pop_square(&men);
        add_moves(g, from, bishop_attacks(from, g->occupied));
    }
    for (Bitboard men = ours & (type[ROOK] | type[QUEEN]); men;) {
        const int from = pop_square(&men);
        add_moves(g, from, rook_attacks(from, g->occupied));
    }
}

static void add_king_steps(Generator *g) {
    const Bitboard without_king = g->occupied ^ square_bit(g->king);
    for (Bitboard reached = attacks.king[g->king] & ~g->position->by_color[g->us]; reached;) {
        const int to = pop_square(&reached);
        if (!position_attackers(g->position, g->them, to, without_king))
            *g->next++ = move_make(g->king, to, MOVE_PLAIN);
    }
}

static Bitboard path_to(int from, int to) {
    return attacks.between[from][to] | square_bit(to);
}

static void add_castling(Generator *g) {
    for (Bitboard rooks = g->position->castling_rooks & home_rank(g->us); rooks;) {
        const int rook = pop_square(&rooks);
        const Move move = move_make(g->king, rook, MOVE_CASTLE);
        // The rook is taken off the board too: in Chess960 it may shield the king's target.
        const Bitboard others = g->occupied ^ square_bit(g->king) ^ square_bit(rook);
        Bitboard king_path = path_to(g->king, castled_king_square(move));
        bool legal = !((king_path | path_to(rook, castled_rook_square(move))) & others);
        while (legal && king_path)
            legal = !position_attackers(g->position, g->them, pop_square(&king_path), others);
        if (legal)
            *g->next++ = move;
    }
}

void generate_moves(const Position *position, MoveList *list) {
    Generator g = {
        .position = position,
        .us = position->side,
        .them = opponent_of(position->side),
        .king = position_king(position, position->side),
        .occupied = position_occupied(position),
        .targets = ~position->by_color[position->side],
        .next = list->moves,
    };
    const Bitboard checkers = position_checkers(position, g.us);
    if (!has_several(checkers)) {
        if (checkers)
            g.targets = path_to(g.king, first_square(checkers));
        g.pinned = find_pinned(&g);
        add_pawn_moves(&g);
        add_piece_moves(&g);
    }
    add_king_steps(&g);
    if (!checkers)
        add_castling(&g);
    list->count = (int)(g.next - list->moves);
}

bool has_legal_move(const Position *position) {
    const int king = position_king(position, position->side);
    const Bitboard without_king = position_occupied(position) ^ square_bit(king);
    for (Bitboard steps = attacks.king[king] & ~position->by_color[position->side]; steps;)
        if (!position_attackers(position, opponent_of(position->side), pop_square(&steps), without_king))
            return true;
    MoveList list;
    generate_moves(position, &list);
    return list.count > 0;
}

uint64_t perft(const Position *position, int depth) {
    if (depth == 0)
        return 1;
    MoveList list;
    generate_moves(position, &list);
    if (depth == 1)
        return (uint64_t)list.count;
    uint64_t total = 0;
    for (int i = 0; i < list.count; i++) {
        Position after;
        position_play(position, list.moves[i], &after);
        total += perft(&after, depth - 1);
    }
    return total;
}
