#include "selfplay/self_game.h"

#include <stdlib.h>

#include "chess/movegen.h"

bool self_game_init(SelfGame *self, bool is_training, Error *error) {
    self->records = is_training ? malloc(MAX_LINE_PLIES * sizeof(Record)) : NULL;
    const Game one_position = {&(GameEntry){.path = 1}, 1, 1};
    return (self->records || !is_training || FAIL(error, "out of memory for the training records")) &&
           game_copy(&self->game, &one_position, MAX_LINE_PLIES, error);
}

void self_game_free(SelfGame *self) {
    journal_close(&self->journal);
    game_free(&self->game);
    free(self->records);
}

static void judge(SelfGame *self) {
    const Position *position = game_position(&self->game);
    MoveList moves;
    generate_moves(position, &moves);
    const bool is_mate = !moves.count && position_checkers(position, position->side);
    self->outcome = OUTCOME_DRAW;
    if (is_mate)
        self->outcome = position->side == WHITE ? OUTCOME_LOSS : OUTCOME_WIN;
    if (!moves.count || game_is_drawn_by_rule(&self->game))
        self->status = GAME_ENDED;
    else if (position->ply >= MAX_LINE_PLIES)
        self->status = GAME_TOO_LONG;
    else
        self->status = GAME_GOES_ON;
}

void self_game_begin(SelfGame *self, const Line *opening) {
    if (self->records) // Otherwise each slot would keep the memory of its longest game.
        pages_discard(self->records, MAX_LINE_PLIES * sizeof(Record));
    self->line = *opening;
    self->book_plies = opening->count;
    self->resign_stats = (ResignStats){.least_score = {1, 1}};
    self->pgn_trace = (PgnTrace){0};
    self->playouts = self->searches = 0;
    // Training targets must be those of a tree, in which each position has its own history.
    self->game.entries[0] = (GameEntry){.position = opening->start, .path = 1};
    self->game.count = 1;
    for (int i = 0; i < opening->count; i++)
        game_push(&self->game, opening->moves[i]);
    judge(self);
}

void self_game_push(SelfGame *self, Move move) {
    self->line.moves[self->line.count++] = move;
    game_push(&self->game, move);
    judge(self);
}
