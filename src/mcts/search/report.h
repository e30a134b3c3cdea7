// What a search has found, as a copy that needs no access to the graph.
#pragma once

#include <math.h>
#include <string.h>

#include "chess/tablebase.h"
#include "mcts/contempt.h"

enum { MAX_PV_LENGTH = 128 };

// For the side to move at the root.
typedef struct MoveReport {
    Move move;
    uint32_t visits, in_flight;
    Score score; // The root's, if the move has no visit.
    Bounds bounds;
    float prior;
    float q, u, puct;     // Selection's value, its exploration term, and their sum with the moves-left term.
    TableVerdict verdict; // Zero unless the root is in the tables.
    bool is_claimable;    // It lets a draw be claimed by the 50-move rule, and is ranked as if nobody would.
    bool has_own_wl;
    float own_wl;         // The net's own value of the position after the move, if `has_own_wl`.
    bool lacks_mate_line; // A mate is proven, but the graph no longer holds a line of that length to it.
    int pv_length;
    // It ends where the game would. Only the report's first `line_count` moves are sure to have more than the
    // move itself.
    Move pv[MAX_PV_LENGTH];
} MoveReport;

typedef struct SearchReport {
    Position position;
    NetTraits traits;
    Contempt contempt;

    int depth, seldepth; // The mean and the greatest depth of this search's visits; the root is 1.
    double elapsed_ms;
    int64_t nodes;                 // The root's visits, with those of earlier searches.
    int64_t playouts, evaluations; // The visits of this search alone, and how many of them used the net.
    double working_ms;             // Since the root's evaluation arrived. Rates are measured over this.
    int64_t table_hits;
    bool is_in_tables;
    bool is_by_policy; // The moves are ranked by their priors alone.
    int fullness;      // Of the graph, in thousandths.

    MoveReport root; // `prior` is that of the visited moves together.
    int move_count;
    int line_count;              // How many of the moves MultiPV shows.
    MoveReport moves[MAX_MOVES]; // The best first. None if the game is over, or the search has failed.
} SearchReport;

// Makes the move at `index` the first.
void report_promote(SearchReport *report, int index);

// A move's score as a user is to see it: with the tablebases, a claim of the 50-move rule and contempt.
typedef struct ShownScore {
    Score score;
    float mu;         // As contempt_for_display() gives it.
    int mate;         // As mate_distance() gives it.
    bool is_by_table; // The outcome is sure, but no line to a mate is known.
} ShownScore;

ShownScore report_shown_score(const SearchReport *report, const MoveReport *move);

// A move without a visit has only the score of the position before it, unless a rule or a table gives one.
static inline bool report_has_score(const SearchReport *report, const MoveReport *move) {
    return move->visits || move->is_claimable || report->is_in_tables;
}

// lc0's `centipawn` scale.
static inline double centipawns_of(double wl) {
    return 90 * tan(1.5637541897 * wl);
}

// lc0's WDL_mu score. `mu` is the centre of the logistic curve that fits the chances of a win, a draw and a
// loss. It is in pawns, and at 1 the chance of a win is a half. Near a sure result it is unreliable, and a
// curve in the value takes over.
double mu_centipawns(Score score, double mu, bool has_wdl);

// The chances of a win, a draw and a loss, which add up to 1000.
void thousandths_of(Score score, int wdl[3]);
