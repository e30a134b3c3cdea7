// Leela's V6 training record: one searched position. Every value is for the side to move.
#pragma once

#include "backends/backend.h"
#include "mcts/search/report.h"
#include "net/policy.h"

enum { RECORD_BEST_IS_PROVEN = 1 << 3, RECORD_ADJUDICATED = 1 << 5 };

typedef struct __attribute__((packed, aligned(4))) Record {
    uint32_t version, input_format;
    float probabilities[POLICY_SIZE]; // Shares of the visits; -1 for a move that is not legal.
    uint64_t planes[HISTORY_PLANES];  // File a is the top bit of each rank's byte.
    uint8_t castling[4], black_to_move, clock, marks, unused;
    float root_q, best_q, root_d, best_d, root_m, best_m, plies_left, result_q, result_d;
    float played_q, played_d, played_m, net_q, net_d, net_m;
    uint32_t visits;
    uint16_t played_index, best_index;
    float policy_divergence, reserved;
} Record;

_Static_assert(sizeof(Record) == 8356, "the format fixes it");

// Starts a record with what the position alone gives. Legal moves get a probability of 0.
void record_position(Record *record, const Game *game, HistoryFill fill);

// A move's index in a record, which is the same whatever input format the net has.
int record_index(const Position *position, Move move);

// `played` indexes the report's moves. `net` has its logits in the order of generate_moves().
void record_search(Record *record, const SearchReport *report, int played, const EvalResult *net);

// `outcome` is White's.
void records_conclude(Record *records, int count, int outcome, bool is_adjudicated);

// As gzip. The file appears whole or not at all.
bool records_write(const Record *records, int count, const char *path, Error *error);
