// One game of a PGN file with all that was written on it: tags, comments, marks and variations.
#pragma once

#include "base/buffer.h"
#include "chess/game.h"
#include "chess/pgn.h"
#include "chess/san.h"

enum { MAX_VARIATION_DEPTH = 200 };

typedef enum {
    ITEM_TAG,
    ITEM_MOVE,
    ITEM_NAG,
    ITEM_COMMENT,
    ITEM_OPEN, // A variation starts, in place of the last move before it at its own depth.
    ITEM_CLOSE,
} ItemKind;

typedef struct PgnItem {
    ItemKind kind;
    int depth;   // 0 in the main line. A bracket has the depth of what it encloses.
    int number;  // A NAG's value, or the ply of the position before a move.
    Move move;   // NO_MOVE is a null move.
    SanText san; // As the standard spells it, however it was written.
    Text name;   // A tag's.
    Text text;   // A comment, or a tag's value with its backslashes.
} PgnItem;

// A zeroed one is empty. Its texts point into what was read.
typedef struct PgnGame {
    Position start;
    int plies; // Of the main line.
    const char *result;
    PgnItem *items; // In the order of the text.
    int count;
    Buffer store;
} PgnGame;

void pgn_game_free(PgnGame *game);

// Reads the next game as pgn_read() does, with the comments that follow its result if no game follows them.
// With `main_line_only` it keeps just the tags and the moves, and does not check the variations.
PgnStatus pgn_game_read(const char **cursor, PgnGame *game, bool main_line_only, Notifier notifier,
                        Error *error);

// The value of the first tag of that name, in any case. Empty if there is none.
Text pgn_game_tag(const PgnGame *game, const char *name);

// Makes `positions` the start position, with room for the main line.
bool pgn_game_start(const PgnGame *game, Game *positions, Error *error);

// The index of the first move of the main line from `index` on, or the count of the items.
int pgn_game_next_move(const PgnGame *game, int index);

// The index of the bracket that closes the one at `open`.
int pgn_game_variation_end(const PgnGame *game, int open);
