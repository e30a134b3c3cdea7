// One game's state: all that its checkpoint keeps, and its result.
#pragma once

#include "base/random.h"
#include "chess/line.h"
#include "selfplay/eval_cache.h"
#include "selfplay/journal.h"
#include "selfplay/pgn_file.h"
#include "selfplay/record.h"

// The worst that the searches have said, which shows afterwards where resigning would have been wrong.
typedef struct Doubts {
    float least_score[2]; // From 0 to 1, that each colour gave itself.
    float most_chance[3]; // Of Black's win, a draw, and White's win.
} Doubts;

typedef enum { GAME_GOES_ON, GAME_ENDED, GAME_RESIGNED, GAME_TOO_LONG } GameStatus;

typedef struct SelfGame {
    int id;
    Color player1;
    bool may_resign;
    Random random;
    Line line; // With the book's moves.
    int book_plies;
    Game game;
    Record *records; // One for each move after the book; NULL without training.
    Doubts doubts;
    Journal journal;
    int64_t search_place;     // In the journal, where the entries of the present search start.
    JournalEntry evaluations; // Those of that search that are not in the journal yet.
    GameStatus status;
    int outcome;                // White's, once it has ended.
    PgnTrace pgn_trace;         // Of its text, once that is about to be written.
    int64_t playouts, searches; // In this process.
} SelfGame;

// The memory serves one game after another. Call self_game_free() even after a failure.
bool self_game_init(SelfGame *self, bool is_training, Error *error);
void self_game_free(SelfGame *self);

// Sets the board up after the opening. It leaves the fields above `line` alone.
void self_game_begin(SelfGame *self, const Line *opening);

// Plays the move, and sets the status. Its record must be in place.
void self_game_push(SelfGame *self, Move move);

static inline int self_game_record_count(const SelfGame *self) {
    return self->records ? self->line.count - self->book_plies : 0;
}

// 0 for player 1.
static inline int self_game_mover(const SelfGame *self) {
    return game_position(&self->game)->side != self->player1;
}

// checkpoint.c: each adds to the journal what has just happened.
bool checkpoint_start(SelfGame *self, Error *error);
bool checkpoint_move(SelfGame *self, Error *error);

// checkpoint.c: a search can take minutes, so its seed and its evaluations are kept until it ends. The same
// search then runs again from the cache in no time. The first function gives the seed to use.
int checkpoint_begin_search(SelfGame *self, int new_seed, const EvalCache *cache);
bool checkpoint_evaluation(SelfGame *self, uint64_t key, int move_count, const EvalResult *result,
                           Error *error);
void checkpoint_end_search(SelfGame *self);

// checkpoint.c: puts all of the above on disk.
bool checkpoint_sync(SelfGame *self, Error *error);

// checkpoint.c: before the training file is written. If the process dies before it has reported the game,
// whoever resumes it deletes that file.
bool checkpoint_file(SelfGame *self, const char *path, Error *error);

// checkpoint.c: before the result is written anywhere else. Whoever resumes the game then has the same
// result, even by resignation, and can tell whether the PGN file has the game.
bool checkpoint_end(SelfGame *self, Error *error);

// checkpoint.c: replays the journal. False if it does not hold a game.
bool checkpoint_resume(SelfGame *self);
