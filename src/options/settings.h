// The value of every option. It holds no pointers, so a copy is a snapshot.
#pragma once

#include "backends/registry.h"
#include "mcts/params.h"

typedef enum {
    SCORE_CENTIPAWN,
    SCORE_CENTIPAWN_WITH_DRAWSCORE,
    SCORE_CENTIPAWN_2019,
    SCORE_CENTIPAWN_2018,
    SCORE_WIN_PERCENTAGE,
    SCORE_Q,
    SCORE_W_L,
    SCORE_WDL_MU,
} ScoreType;

typedef struct DisplaySettings {
    ScoreType score_type;
    bool chess960, show_wdl, show_moves_left, show_eps;
    bool per_pv_counters, verbose_move_stats, live_move_stats;
} DisplaySettings;

// For the benchmark modes.
typedef struct BenchSettings {
    int nodes, movetime, position_count;
    int batches, first_batch_size, last_batch_size, batch_step;
    int tune_seconds;
    char fen[PATH_SIZE];
} BenchSettings;

typedef enum { BOOK_SEQUENTIAL, BOOK_SHUFFLED, BOOK_RANDOM } BookOrder;

typedef struct SelfplaySettings {
    // A player's own.
    int visits, playouts, movetime, least_visits, resign_earliest_move;
    float resign_percentage;
    bool resigns_by_wdl, reuses_tree;
    // The whole run's.
    int games, parallelism, workers, cache_entries, policy_mode_size, value_mode_size;
    bool is_training, shares_trees, mirrors_openings, shows_moves, shows_thinking, is_interactive;
    float resign_playthrough, discarded_start_chance, opening_stop_chance;
    BookOrder book_order;
    char book[PATH_SIZE], pgn_file[PATH_SIZE], summary_file[PATH_SIZE];
    char training_folder[PATH_SIZE], checkpoint_folder[PATH_SIZE], client_version[64];
} SelfplaySettings;

// What the first argument chose. The last two play without a search.
typedef enum { PLAY_SEARCH, PLAY_POLICY_HEAD, PLAY_VALUE_HEAD } PlayStyle;

enum { MAX_OPTIONS = 192 };

typedef struct Settings {
    BackendChoice backend;
    SearchParams search;
    DisplaySettings display;
    BenchSettings bench;
    SelfplaySettings selfplay;
    PlayStyle style;
    PlayStyle style_of_mode; // What `style` returns to when ValueOnly is turned off.

    int hash_megabytes, ram_limit_megabytes;
    int move_overhead_ms, nodes_limit, autosave_seconds, elo;
    float slowmover, rating_advantage;
    bool preload, limits_strength, is_value_only;
    bool waits_for_calibration; // However long it takes. It is no option: the benchmarks set it.
    char time_manager[512], contempt[1024], opponent[512];
    char log_file[PATH_SIZE], config_file[PATH_SIZE], syzygy_paths[PATH_SIZE], graph_file[PATH_SIZE];

    // Options that nothing reads still show their value. By row of the option table.
    union {
        int integer;
        float real;
        bool flag;
    } unread[MAX_OPTIONS];
} Settings;
