// A game: its positions from the first one given, with what the rules and the nets need of their history.
#pragma once

#include "base/error.h"
#include "chess/position.h"

enum { MAX_GAME_PLIES = 20000, FIFTY_MOVE_PLIES = 100 };

typedef struct GameEntry {
    Position position;
    int repetitions; // Earlier occurrences, by the rules of chess.
    int cycle;       // Plies since the last of those, or 0.
    // A repetition as the nets' input has it: the en passant square must match too, even if no capture can
    // use it.
    bool repeated_for_net;
    // A hash of the set of positions that have occurred twice since the clock was reset: those whose
    // return would end the game. 0 for the empty set.
    uint64_t twice_seen;
    // For self-play, which must search a tree. If the first entry is given a number other than 0, this is a
    // hash of the moves so far, so a search keeps transpositions apart. Otherwise it stays 0.
    uint64_t path;
} GameEntry;

// A zeroed Game is empty, and ready for game_parse() or game_copy().
typedef struct Game {
    GameEntry *entries;
    int count, capacity;
} Game;

void game_free(Game *game);

// Reads "startpos [moves ...]", "[fen] FEN [moves ...]" or an EPD line. On failure the game is empty.
bool game_parse(Game *game, const char *text, Notifier notifier, Error *error);

// The copy has room for `extra_plies` more.
bool game_copy(Game *copy, const Game *game, int extra_plies, Error *error);

// The move must be legal, and there must be room.
void game_push(Game *game, Move move);

static inline void game_pop(Game *game) {
    game->count--;
}

static inline const GameEntry *game_last(const Game *game) {
    return &game->entries[game->count - 1];
}

static inline const Position *game_position(const Game *game) {
    return &game_last(game)->position;
}

// Threefold repetition, the 50-move rule or lack of material. A mate on the board outranks it.
bool game_is_drawn_by_rule(const Game *game);
