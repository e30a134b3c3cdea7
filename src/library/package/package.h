// What the Python package's own copy of the library has beyond leeward.h: games from PGN, and their review.
// It is not installed and may change, together with python/leeward/_native.py.
#pragma once

#include "library/leeward.h"

typedef struct leeward_games leeward_games;

// The file at `path`, or if that is NULL the bytes of `text`, which must outlive the reader.
typedef struct leeward_pgn {
    const char *path, *text;
    size_t size;
    int main_line_only; // Variations are not checked.
    int chess960;       // How castling is written.
} leeward_pgn;

typedef struct leeward_game {
    int64_t number;          // From 1. It is 0 after the last game.
    const char *pgn;         // As UTF-8.
    const char *fault;       // NULL, or why it cannot be read.
    const char *fen, *moves; // Of the main line.
} leeward_game;

leeward_status leeward_games_open(const leeward_pgn *pgn, leeward_games **games, leeward_error *error);

// The game's texts are valid until the next call.
leeward_status leeward_games_next(leeward_games *games, leeward_game *game, leeward_error *error);

// Harmless on NULL.
void leeward_games_close(leeward_games *games);

// The review mode's flags of the same names.
typedef struct leeward_review_options {
    int nodes, movetime;
    const char *human;
} leeward_review_options;

// A Verdict, with its moves as text.
typedef struct leeward_verdict {
    char move[6], san[16], grade[16], line[128], trap[128];
    float drop, q, d, line_q, line_d, human_played, human_line, human_trap;
    int mate, line_mate;
} leeward_verdict;

typedef struct leeward_review {
    const char *pgn;
    float white_accuracy, black_accuracy; // Negative for a player without a move.
    int move_count;
    const leeward_verdict *moves;
} leeward_review;

// `pgn` is that of a game without a fault. The review and the page are results, for leeward_free().
leeward_status leeward_review_game(leeward_engine *engine, const char *pgn,
                                   const leeward_review_options *options, leeward_review **review,
                                   leeward_error *error);
leeward_status leeward_review_page(const char *const *pgns, size_t count, char **html, leeward_error *error);
