// What becomes of a finished game: its training file, its lines on standard output, PGN, and the score.
#pragma once

#include "selfplay/match.h"
#include "selfplay/players.h"

typedef struct Results {
    const Players *players;
    char folder[PATH_SIZE]; // Of the training files. It is this process's own, since the client deletes it.
    Match *match;           // The monitor guards additions to the ledger.
    PgnFile pgn;            // The monitor guards additions to the file.
    bool shows_progress;
    double start_time;

    Monitor monitor;    // Guards the rest.
    MatchTotals totals; // This process's games. The match has those of earlier ones.
    double last_progress;
} Results;

// Makes the folder within `parent`. Call results_close() even after a failure.
bool results_open(Results *results, const Players *players, Match *match, const char *parent,
                  Notifier notices, Error *error);
void results_close(Results *results);

// Also ends the game's checkpoint.
bool results_add(Results *results, SelfGame *game, Error *error);

// On a terminal, rewrites one line of standard error now and then.
void results_show_progress(Results *results, int64_t moves);

// Prints the final score, and ends the match.
bool results_conclude(Results *results, Error *error);
