// The two players: their settings with each colour, and what evaluates their positions.
#pragma once

#include "chess/tablebase.h"
#include "options/settings.h"
#include "selfplay/eval_cache.h"

// The flags by which self-play's defaults differ from the engine's; NULL after the last.
extern const char *const SELFPLAY_DEFAULTS[];

enum { MAX_EVALUATORS = 4 };

typedef struct Evaluator {
    Backend *backend;
    EvalCache cache;
} Evaluator;

// How one player plays with one colour. `evaluator` is an index into the Players' evaluators.
typedef struct PlayerConfig {
    Settings settings;
    int evaluator;
} PlayerConfig;

typedef struct Players {
    Settings common;            // From the flags without a prefix.
    PlayerConfig configs[2][2]; // By player and colour.
    uint64_t identity;          // A hash of the nets, and of the flags that bear on how a game goes.
    Evaluator evaluators[MAX_EVALUATORS];
    int evaluator_count;
    Tablebase *tables;
} Players;

// A flag may start with player1. or player2., with white. or black., or with one of each. A flag with both
// wins over one with a colour, that over one with a player, and that over one without a prefix.
bool players_configure(Players *players, char **arguments, int count, Notifier notices, Error *error);

// Opens the backends. Those with the same net and settings are shared. Call players_close() even after a
// failure.
bool players_open(Players *players, Notifier notices, Error *error);
void players_close(Players *players);
