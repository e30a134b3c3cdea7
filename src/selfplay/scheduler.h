// Decides which games are played: first those that an earlier process left, and then new ones.
#pragma once

#include "selfplay/book.h"
#include "selfplay/match.h"
#include "selfplay/players.h"

// Each game in progress holds its checkpoint open, and systems often allow a process only 1,024 open files.
enum { MAX_OPEN_GAMES = 256 };

typedef struct Scheduler {
    const SelfplaySettings *settings;
    uint64_t identity, seed;
    char folder[PATH_SIZE]; // Of the checkpoints.
    Book book;
    Match match;       // Zeroed unless the run is a match.
    Color first_color; // Player 1's, in the first new game.
    int64_t total;     // The games that this process is to start or resume.

    Monitor monitor; // Guards the rest.
    Journal *claimed;
    int claimed_count, started;
    int next_number; // The number of the next new game, unless the match has that game already.
    Line *discards;  // Openings that end in a move that had too few visits to be played.
    int discard_count;
} Scheduler;

// Reads the book. Call scheduler_close() even after a failure.
bool scheduler_open(Scheduler *scheduler, const Settings *common, Notifier notices, Error *error);
void scheduler_close(Scheduler *scheduler);

// Takes over the games that runs of that identity have left in the folder; `claimed_count` says how many.
// A run through the book, or of a number of mirrored games, is a match, and goes on where it was.
bool scheduler_claim(Scheduler *scheduler, const char *folder, uint64_t identity, Error *error);

typedef enum { NEXT_GAME_READY, NEXT_GAME_NONE, NEXT_GAME_FAILED } NextGame;

NextGame scheduler_next_game(Scheduler *scheduler, SelfGame *game, Error *error);

// Keeps the game so far, with that move after it, as a possible opening.
void scheduler_discard(Scheduler *scheduler, SelfGame *game, Move move);
