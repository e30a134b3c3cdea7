// The ledger of a match: which of its games are finished, and how they ended. With it, a match that was
// killed goes on where it was. docs/selfplay.md has the format.
#pragma once

#include "selfplay/self_game.h"

typedef enum { PLAYER_LOSS, PLAYER_DRAW, PLAYER_WIN } PlayerOutcome;

typedef struct MatchTotals {
    int counts[2][3]; // Player 1's, by its colour and the outcome.
    int64_t playouts, searches;
} MatchTotals;

// A game that was dropped for its length counts for nothing.
void totals_add(MatchTotals *totals, const SelfGame *game);

// A zeroed Match stands for a run that is not a match, and the functions below do nothing with it.
typedef struct Match {
    Journal ledger;
    bool is_resumed;
    int64_t size;            // Its games are numbered from 0 up to this.
    uint64_t seed;           // That the openings and colours come from.
    uint64_t first_identity; // The identity of game 0's checkpoint. That of game n is n higher.
    // What earlier processes have finished.
    uint8_t *finished; // A bit for each game.
    int64_t finished_count;
    MatchTotals totals;
} Match;

// Takes over a match of that identity that nobody is playing, or else starts one with `seed`. Call
// match_close() even after a failure.
bool match_open(Match *match, const char *folder, uint64_t identity, int64_t size, uint64_t seed,
                Error *error);
void match_close(Match *match);

bool match_was_finished(const Match *match, int64_t number);

// One thread at a time may add. The game is on disk after match_sync().
bool match_add(Match *match, const SelfGame *game, Error *error);
bool match_sync(Match *match, Error *error);

// Deletes the ledger, so that the same command plays a new match.
bool match_end(Match *match, Error *error);
