#include "selfplay/record.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "chess/movegen.h"
#include "os/files.h"

static Bitboard mirror_files(Bitboard set) {
    set = (set >> 1 & 0x5555555555555555ULL) | (set & 0x5555555555555555ULL) << 1;
    set = (set >> 2 & 0x3333333333333333ULL) | (set & 0x3333333333333333ULL) << 2;
    return (set >> 4 & 0x0f0f0f0f0f0f0f0fULL) | (set & 0x0f0f0f0f0f0f0f0fULL) << 4;
}

int record_index(const Position *position, Move move) {
    return policy_index(move, planes_orientation(position, INPUT_CLASSICAL));
}

void record_position(Record *record, const Game *game, HistoryFill fill) {
    const Position *position = game_position(game);
    InputPlanes input;
    planes_encode(game, INPUT_CLASSICAL, fill, &input);
    *record = (Record){.version = 6,
                       .input_format = INPUT_CLASSICAL,
                       .black_to_move = position->side == BLACK,
                       .clock = (uint8_t)position->clock};
    for (int i = 0; i < HISTORY_PLANES; i++)
        record->planes[i] = mirror_files(input.squares[i]);
    for (int i = 0; i < COUNT_OF(record->castling); i++)
        record->castling[i] = input.squares[HISTORY_PLANES + i] != 0;
    for (int i = 0; i < POLICY_SIZE; i++)
        record->probabilities[i] = -1;
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++)
        record->probabilities[record_index(position, moves.moves[i])] = 0;
}

// Rounding can leave the sums just outside the ranges that the rescorer checks.
static Score in_range(Score score) {
    const float wl = CLAMP(score.wl, -1, 1);
    return (Score){wl, CLAMP(score.d, 0, 1 - fabsf(wl)), fmaxf(score.m, 0)};
}

static Score score_of_move(const MoveReport *move) {
    return in_range((Score){move->score.wl, move->score.d, move->score.m + (move->visits ? 1.0F : 0)});
}

// The policy target is each move's share of the visits. After a search of the root alone, it is the net's
// priors.
static void record_policy(Record *record, const SearchReport *report, const EvalResult *net) {
    MoveList moves;
    float priors[MAX_MOVES];
    generate_moves(&report->position, &moves);
    eval_priors(net, moves.count, 1, priors);
    double visits = 0;
    double divergence = 0;
    for (int i = 0; i < report->move_count; i++)
        visits += report->moves[i].visits;
    for (const MoveReport *move = report->moves; move < report->moves + report->move_count; move++) {
        const double prior = fmaxf(priors[move_list_find(&moves, move->move)], FLT_MIN);
        const double share = visits > 0 ? move->visits / visits : prior;
        record->probabilities[record_index(&report->position, move->move)] = (float)share;
        divergence += share > 0 ? share * log(share / prior) : 0;
    }
    record->policy_divergence = (float)fmax(divergence, 0) + FLT_MIN;
    record->visits = (uint32_t)visits + 1;
}

void record_search(Record *record, const SearchReport *report, int played, const EvalResult *net) {
    const MoveReport *best = &report->moves[0];
    record_policy(record, report, net);
    record->best_index = (uint16_t)record_index(&report->position, best->move);
    record->played_index = (uint16_t)record_index(&report->position, report->moves[played].move);
#define SET(stem, score)                                                                                     \
    record->stem##_q = (score).wl;                                                                           \
    record->stem##_d = (score).d;                                                                            \
    record->stem##_m = (score).m
    SET(root, in_range(report->root.score));
    SET(best, score_of_move(best));
    SET(played, score_of_move(&report->moves[played]));
    SET(net, *net);
#undef SET
    bool is_best_proven = is_proven(best->bounds);
    for (int i = 1; i < report->move_count; i++)
        is_best_proven &= report->moves[i].bounds.upper <= best->bounds.lower;
    record->marks |= is_best_proven ? RECORD_BEST_IS_PROVEN : 0;
}

void records_conclude(Record *records, int count, int outcome, bool is_adjudicated) {
    for (int i = 0; i < count; i++) {
        records[i].result_q = (float)(records[i].black_to_move ? -outcome : outcome);
        records[i].result_d = outcome == OUTCOME_DRAW ? 1 : 0;
        records[i].plies_left = records[count - 1].best_m + (float)(count - 1 - i);
        records[i].marks |= is_adjudicated ? RECORD_ADJUDICATED : 0;
    }
}

bool records_write(const Record *records, int count, const char *path, Error *error) {
    const int gzip_window = 16 + MAX_WBITS;
    z_stream stream = {.next_in = (const Bytef *)records,
                       .avail_in = (uInt)((size_t)count * sizeof *records)};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL(error, "out of memory");
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    Bytef *packed = stream.next_out = malloc(stream.avail_out);
    bool ok = false;
    if (packed && deflate(&stream, Z_FINISH) == Z_STREAM_END)
        ok = file_write_whole(path, packed, stream.total_out, error);
    else
        error_set(error, "out of memory");
    deflateEnd(&stream);
    free(packed);
    return ok;
}
