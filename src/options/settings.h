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
    // Each player may have its own values of these.
    int visits, playouts, movetime, least_visits, resign_earliest_move;
    float resign_percentage;
    bool resigns_by_wdl, reuses_tree;
    // These hold for the whole run.
    int games, parallelism, workers, cache_entries, policy_mode_size, value_mode_size;
    bool is_training, shares_trees, mirrors_openings, shows_moves, shows_thinking, is_interactive;
    float resign_playthrough, discarded_start_chance, opening_stop_chance;
    BookOrder book_order;
    char book[PATH_SIZE], pgn_file[PATH_SIZE], summary_file[PATH_SIZE];
    char training_folder[PATH_SIZE], checkpoint_folder[PATH_SIZE], client_version[64];
} SelfplaySettings;

// Where the engine's moves come from: a search, or straight from one of the net's heads.
typedef enum { PLAY_SEARCH, PLAY_POLICY_HEAD, PLAY_VALUE_HEAD } MoveSource;

// Of the input and the outputs of an ONNX model.
typedef struct TensorNames {
    char input[ONNX_NAME_SIZE], policy[ONNX_NAME_SIZE], wdl[ONNX_NAME_SIZE], value[ONNX_NAME_SIZE];
    char moves_left[ONNX_NAME_SIZE];
} TensorNames;

typedef enum { DATA_F32, DATA_F16, DATA_BF16 } ExportedType;

typedef struct ConvertSettings {
    char input[PATH_SIZE], output[PATH_SIZE];
    // For leela2onnx.
    TensorNames exported;
    ExportedType data_type;
    int opset, ir_version, batch_size;
    char policy_head[32], value_head[32];
    char hlo_output[PATH_SIZE]; // Stays empty: any other value is refused.
    bool is_for_pytorch, ignores_unknown_fields;
    // For onnx2leela. The formats go by lc0's names for them.
    TensorNames wrapped;
    char input_format[64], policy_format[64], value_format[64], moves_left_format[64];
    bool validates, fixes_rule50, fixes_wdl_softmax;
} ConvertSettings;

// For the modes that study games and positions: review, analyse and eval.
typedef struct StudySettings {
    int nodes, movetime; // For each move of a review. 0 is not given.
    int analysis_nodes;
    char pgn[PATH_SIZE], output[PATH_SIZE], html[PATH_SIZE], human[PATH_SIZE];
} StudySettings;

enum { MAX_OPTIONS = 224 };

typedef struct Settings {
    BackendChoice backend;
    SearchParams search;
    DisplaySettings display;
    BenchSettings bench;
    SelfplaySettings selfplay;
    ConvertSettings convert;
    StudySettings study;
    MoveSource move_source;
    MoveSource move_source_of_mode; // The mode's own, which comes back when ValueOnly is turned off.

    int hash_megabytes, ram_limit_megabytes;
    int move_overhead_ms, nodes_limit, autosave_seconds, elo;
    float slowmover, rating_advantage;
    bool preload, limits_strength, is_value_only;
    // No option sets this. A benchmark waits until the backend is at its full speed, and nobody needs to be
    // told that each of its positions starts with an empty graph.
    bool is_benchmark;
    char time_manager[512], contempt[1024], opponent[512];
    char log_file[PATH_SIZE], config_file[PATH_SIZE], syzygy_paths[PATH_SIZE], graph_file[PATH_SIZE];

    // The values of the options that have no effect, by row of the option table. `uci` still shows them.
    union {
        int integer;
        float real;
        bool flag;
    } unread[MAX_OPTIONS];
} Settings;
