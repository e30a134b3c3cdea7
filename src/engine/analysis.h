// What a search has found, as a user is to see it. Scores allow for the tablebases, for a claim of the
// 50-move rule and for contempt, as those of UCI's `info` lines do. All are for the side to move at the root.
#pragma once

#include "mcts/search/report.h"

typedef struct MoveAnalysis {
    Move move;
    uint32_t visits;
    float prior;
    bool has_score; // False for a move without a visit, unless a rule or a table gives its outcome.
    Score score;
    int mate; // In moves: positive if the move wins, negative if it loses, 0 if no mate is proven.
    int pv_length;
    const Move *pv; // It starts with the move itself.
} MoveAnalysis;

typedef struct Analysis {
    Position position;
    Move best; // NO_MOVE without a legal move.
    // The best move's, or the net's own if that move has no visit. Without a legal move, the game's result.
    Score score;
    int mate;
    int depth, seldepth;
    int64_t nodes, evaluations;
    double elapsed_ms; // 0 in a stream, where searches share their time.
    int move_count;
    MoveAnalysis moves[]; // The best first.
} Analysis;

// One block, which free() releases. NULL if memory has run out.
Analysis *analysis_of_report(const SearchReport *report);

// Likewise, for a position without a legal move.
Analysis *analysis_of_ended_game(const Position *position);
