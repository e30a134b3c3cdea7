// Syzygy tablebases, through Fathom. Any number of sets of tables may be open, and used on any threads.
#pragma once

#include "chess/game.h"

// What the tables say of a move at the root, for its player.
typedef struct TableVerdict {
    int outcome; // 1, 0 or -1, with the 50-move rule.
    int plies;   // To the next capture or pawn move; 0 if unknown.
    int rank;    // Only the moves of the highest rank keep the best outcome safe.
} TableVerdict;

typedef enum { TABLES_SILENT, TABLES_KNOW_OUTCOMES, TABLES_KNOW_DISTANCES } TableKnowledge;

typedef struct Tablebase Tablebase;

// The tables in the folders, which PATH_LIST_SEPARATOR divides, and their subfolders. It says what it found.
// NULL is the set without tables, and no failure, since hosts often name a folder that does not exist. A
// damaged file is named, and left out.
Tablebase *tablebase_open(const char *folders, Notifier notifier);
void tablebase_close(Tablebase *tables);

// Fails on the first damaged table. Fathom prints a remark of its own when it is given one that is cut short.
bool tablebase_check(const char *folders, Error *error);

// The outcome for the side to move. It is known only just after a capture or a pawn move.
bool tablebase_probe(const Tablebase *tables, const Position *position, int *outcome);

// Judges each of the legal moves. With `hurries`, only the fastest wins get the highest rank; otherwise any
// that leaves time to win does.
TableKnowledge tablebase_judge(const Tablebase *tables, const Game *game, const MoveList *moves, bool hurries,
                               TableVerdict *verdicts);
