// What a search has found, as a copy that needs no access to the graph.
#pragma once

#include <math.h>

#include "base/random.h"
#include "chess/tablebase.h"
#include "mcts/contempt.h"

enum { MAX_PV_LENGTH = 128 };

// For the side to move at the root.
typedef struct MoveReport {
    Move move;
    uint32_t visits, in_flight;
    Score score; // The root's, if the move has no visit.
    Bounds bounds;
    float prior, q, u, claim; // As selection sees them.
    TableVerdict verdict;     // Zero unless the root is in the tables.
    bool is_claimable; // It lets a draw be claimed by the 50-move rule, and is ranked as if nobody would.
    bool has_own_wl;
    float own_wl;         // The net's opinion of the position after the move.
    bool lacks_mate_line; // A mate is proven, but the graph no longer holds a line of that length to it.
    int pv_length;
    Move pv[MAX_PV_LENGTH]; // Beyond the first `line_count` moves it may be the move alone. It ends where the
                            // game would.
} MoveReport;

typedef struct SearchReport {
    Position position;
    NetTraits traits;
    Contempt contempt;

    int depth, seldepth; // The mean and the greatest depth of this search's visits; the root is 1.
    double elapsed_ms;
    int64_t nodes;                 // With those of earlier searches.
    int64_t playouts, evaluations; // Of this search.
    double working_ms;             // Since its first result, for rates.
    int64_t table_hits;
    bool is_in_tables;
    bool is_by_policy; // The moves are ranked by their priors alone.
    int fullness;      // Of the graph, in thousandths.

    MoveReport root; // `prior` is that of the visited moves together.
    int move_count, line_count;
    MoveReport moves[MAX_MOVES]; // The best first. None if the game is over, or the search has failed.
} SearchReport;

// Makes the move at `index` the first.
void report_promote(SearchReport *report, int index);

// temperature.c: the index of the move to play, which is 0 unless a temperature is set.
int sample_move(const SearchReport *report, const TemperatureParams *params, Random *random);

// lc0's `centipawn` scale.
static inline double centipawns_of(double wl) {
    return 90 * tan(1.5637541897 * wl);
}

// Moves until mate: positive if the move wins, negative if it loses, 0 if neither is proven.
static inline int mate_distance(Bounds bounds, Score score) {
    return is_proven(bounds) && !bounds.by_table ? bounds.lower * ((int)score.m / 2 + 1) : 0;
}
