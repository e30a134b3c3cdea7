// One game's state: all that its checkpoint keeps, and its result.
#pragma once

#include "base/random.h"
#include "chess/line.h"
#include "selfplay/eval_cache.h"
#include "selfplay/journal.h"
#include "selfplay/pgn_file.h"
#include "selfplay/record.h"

// The most extreme scores that the game's searches have given. When it has been played out, they show from
// which threshold on resigning would have been wrong.
typedef struct ResignStats {
    float least_score[2]; // The lowest expected score, from 0 to 1, that each colour gave itself.
    float most_chance[3]; // The highest chance given to Black's win, a draw, and White's win.
} ResignStats;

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
    ResignStats resign_stats;
    Journal journal;
    int64_t search_place;     // In the journal, where the entries of the present search start.
    JournalEntry evaluations; // Those of that search that are not in the journal yet.
    GameStatus status;
    int outcome;                // White's, once it has ended.
    PgnTrace pgn_trace;         // How to find the game in the PGN file, once it is about to be written.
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

// checkpoint.c: a search can take minutes, so the journal keeps its seed and its evaluations until it ends.
// After a kill, the same search then runs again from the cache in no time. checkpoint_begin_search() returns
// the seed to use: that of the interrupted search, or else `new_seed`.
int checkpoint_begin_search(SelfGame *self, int new_seed, const EvalCache *cache);
bool checkpoint_evaluation(SelfGame *self, uint64_t key, int move_count, const EvalResult *result,
                           Error *error);
void checkpoint_end_search(SelfGame *self);

// checkpoint.c: forces all that has been added to the journal onto the disk.
bool checkpoint_sync(SelfGame *self, Error *error);

// checkpoint.c: notes the training file's path, before that is written. If the process dies before it has
// reported the game, whoever resumes the game deletes that file.
bool checkpoint_file(SelfGame *self, const char *path, Error *error);

// checkpoint.c: notes the result, before that is written anywhere else. Whoever resumes the game then has the
// same result, even by resignation, and can tell whether the PGN file has the game.
bool checkpoint_end(SelfGame *self, Error *error);

// checkpoint.c: replays the journal. False if it does not hold a game.
bool checkpoint_resume(SelfGame *self);
