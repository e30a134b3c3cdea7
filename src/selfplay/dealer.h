// Decides which games are played: first those that an earlier process left, and then new ones.
#pragma once

#include "selfplay/book.h"
#include "selfplay/match.h"
#include "selfplay/players.h"

// Each holds a file open, and systems often allow a process only 1,024 of those.
enum { MAX_OPEN_GAMES = 256 };

typedef struct Dealer {
    const SelfplaySettings *settings;
    uint64_t identity, seed;
    char folder[PATH_SIZE]; // Of the checkpoints.
    Book book;
    Match match;       // Zeroed unless the run is one.
    Color first_color; // Player 1's, in the first new game.
    int64_t total;     // Of the games for this process to deal.

    Monitor monitor; // Guards the rest.
    Journal *claimed;
    int claimed_count, dealt;
    int next_number; // Of the next new game, unless a match has that one already.
    Line *discards;  // Openings that end in a move that had too few visits to be played.
    int discard_count;
} Dealer;

// Reads the book. Call dealer_close() even after a failure.
bool dealer_open(Dealer *dealer, const Settings *common, Notifier notices, Error *error);
void dealer_close(Dealer *dealer);

// Takes over the games that runs of that identity have left in the folder; `claimed_count` says how many.
// A run through the book, or of a number of mirrored games, is a match, and goes on where it was.
bool dealer_claim(Dealer *dealer, const char *folder, uint64_t identity, Error *error);

typedef enum { DEAL_GAME, DEAL_NO_MORE, DEAL_FAILED } DealStatus;

DealStatus dealer_deal(Dealer *dealer, SelfGame *game, Error *error);

// Keeps the game so far, with that move after it, as a possible opening.
void dealer_discard(Dealer *dealer, SelfGame *game, Move move);
