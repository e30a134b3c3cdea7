// What steers a search. The option table gives each field its name, default and range.
#pragma once

#include "net/planes.h"
#include "os/thread.h"

// The weight of exploration at a node of n visits is init + factor * ln(1 + n / base).
typedef struct Cpuct {
    float init, base, factor;
} Cpuct;

typedef enum { FPU_REDUCTION, FPU_ABSOLUTE, FPU_SAME } FpuStrategy;

// First play urgency: the value of a move that has no visit yet.
typedef struct Fpu {
    FpuStrategy strategy;
    float value;
} Fpu;

// The term of PUCT that makes the winner prefer short games, and the loser long ones.
typedef struct MovesLeftParams {
    float max_effect, threshold, slope;
    float constant_factor, scaled_factor, quadratic_factor;
    float draw_plies; // What a draw adds to a line's length, so that it never looks like a quick end.
} MovesLeftParams;

typedef struct TemperatureParams {
    float initial, endgame;
    int decay_moves, decay_delay_moves, cutoff_move;
    float value_cutoff, visit_offset;
} TemperatureParams;

// How many visits of a batch may run into a leaf that is already in flight: it grows with the search.
typedef struct CollisionParams {
    int most, ramp_start, ramp_end;
    float ramp_power;
} CollisionParams;

typedef enum { CONTEMPT_PLAY, CONTEMPT_WHITE, CONTEMPT_BLACK, CONTEMPT_DISABLE } ContemptMode;

typedef struct ContemptParams {
    ContemptMode mode;
    float elo_lead, max_elo_lead, attenuation;
    float calibration_elo, objectivity;
    float draw_rate_reference, draw_rate_target, book_exit_bias, max_scale;
} ContemptParams;

typedef struct SearchParams {
    int threads;    // 0 leaves it to the backend.
    int batch_size; // 0 leaves it to the backend.
    int seed;       // 0 is a new one for each search.
    int multi_pv;
    bool traces_all_lines;  // No option sets this. Each move is reported with its PV, shown or not.
    int multi_pv_share;     // The least part of the visits that each line gets, in per cent.
    float choice_share;     // The move played has at least this part of the most visited one's visits.
    bool hurries_in_tables; // In a tablebase win, only the moves that win fastest are searched.

    Cpuct cpuct, root_cpuct;
    bool root_has_own_cpuct;
    bool explores_as_lc0; // No option sets this. The weight then counts only visits that have a result.
    Fpu fpu, root_fpu;
    MovesLeftParams moves_left;
    float draw_score; // What a draw is worth to White, from -1 to 1.
    bool two_fold_draws, sticky_endgames, finishes_endgames;

    float policy_temperature;
    HistoryFill history_fill;
    bool keeps_accuracy; // The leaves get the default precision of the root, `auto`, in place of `fast`.
    ContemptParams contempt;
    float noise_share, noise_alpha;
    TemperatureParams temperature;

    CollisionParams collisions;
    bool out_of_order;
    float out_of_order_factor;

    float smart_pruning_factor;
    int smart_pruning_min_batches;
    float min_kld_gain;
    int kld_interval;
    bool nodes_as_playouts;
    float nps_limit;
} SearchParams;
