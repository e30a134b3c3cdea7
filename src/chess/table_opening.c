#include "chess/table_opening.h"

#include "base/random.h"

typedef struct Opening {
    int men[2][PIECE_TYPES]; // How many there are, by colour and type.
    MaterialSet *opened;
    void (*probe)(const void *context, const Position *position);
    const void *context;
    Random random;
} Opening;

// The men on random squares, with White to move.
static Position scatter_men(Opening *self) {
    Position position = {.side = WHITE, .en_passant = NO_SQUARE};
    for (Color color = WHITE; color <= BLACK; color++) {
        for (PieceType type = PAWN; type <= KING; type++) {
            while (count_squares(position_pieces(&position, color, type)) < self->men[color][type]) {
                const int inner_square = 8 + (int)(random_next(&self->random) % 48);
                const Bitboard free = square_bit(inner_square) & ~position_occupied(&position);
                position.by_color[color] |= free;
                position.by_type[type] |= free;
            }
        }
    }
    return position;
}

static bool attacks_a_black_man(const Position *position) {
    for (Bitboard men = position->by_color[BLACK]; men;)
        if (position_attackers(position, WHITE, pop_square(&men), position_occupied(position)))
            return true;
    return false;
}

static void open_from(Opening *self);

// Goes on with each way in which `color` can take a man of that type: a pawn that takes may promote.
static void open_after_capture(Opening *self, Color color, PieceType victim) {
    int *own = self->men[color];
    self->men[opponent_of(color)][victim]--;
    open_from(self);
    for (PieceType promoted = KNIGHT; promoted < KING && own[PAWN] && victim != PAWN; promoted++) {
        own[PAWN]--, own[promoted]++;
        open_from(self);
        own[PAWN]++, own[promoted]--;
    }
    self->men[opponent_of(color)][victim]++;
}

static void open_from(Opening *self) {
    Position position = scatter_men(self);
    if (material_set_contains(self->opened, material_of(&position)))
        return;
    material_set_add(self->opened, material_of(&position));
    while (attacks_a_black_man(&position))
        position = scatter_men(self);
    self->probe(self->context, &position);
    for (Color color = WHITE; color <= BLACK; color++)
        for (PieceType victim = PAWN; victim < KING; victim++)
            if (self->men[opponent_of(color)][victim])
                open_after_capture(self, color, victim);
}

void open_tables_for(const Position *position, MaterialSet *opened,
                     void (*probe)(const void *context, const Position *position), const void *context) {
    Opening self = {.opened = opened, .probe = probe, .context = context};
    for (Color color = WHITE; color <= BLACK; color++)
        for (PieceType type = PAWN; type <= KING; type++)
            self.men[color][type] = count_squares(position_pieces(position, color, type));
    open_from(&self);
}
