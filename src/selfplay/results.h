// What becomes of a finished game: its training file, its lines on standard output, PGN, and the score.
#pragma once

#include "selfplay/players.h"
#include "selfplay/self_game.h"

typedef struct Results {
    const Players *players;
    char folder[PATH_SIZE]; // Of the training files. It is this process's own, since the client deletes it.
    FILE *pgn;              // Or NULL. The monitor guards it too.
    bool shows_progress;
    double start_time;

    Monitor monitor;  // Guards the rest.
    int counts[2][3]; // Player 1's losses, draws and wins, by its colour.
    int64_t playouts, searches;
    double last_progress;
} Results;

// Makes the folder within `parent`. Call results_close() even after a failure.
bool results_open(Results *results, const Players *players, const char *parent, Error *error);
void results_close(Results *results);

// Also ends the game's checkpoint.
bool results_add(Results *results, SelfGame *game, Error *error);

// On a terminal, rewrites one line of standard error now and then.
void results_show_progress(Results *results, int64_t moves);

bool results_conclude(Results *results, Error *error);
