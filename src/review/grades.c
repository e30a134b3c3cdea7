#include "review/grades.h"

#include <math.h>

#include "chess/material.h"
#include "chess/movegen.h"
#include "chess/pgn_marks.h"

enum {
    // In points.
    ONLY_MOVE_LEAD = 10, // Over the best alternative.
    AS_GOOD = 1,         // A move that drops no more than this counts as the best.
    STILL_PLAYABLE = 40, // A move that leaves less earns no praise.
    ALREADY_WON = 90,    // If the alternative has this much, only a mate makes a sacrifice worth a mark.
    CLOSE_CALL = 3,      // A drop this near a threshold is in doubt.

    LEAST_SACRIFICE = 2, // In pawns: an exchange, or a piece for a pawn.
    // In moves. Missing such a mate is worth a remark, even if the game is still won.
    SHORT_MATE = 3,
};

static const struct {
    const char *name;
    int nag;
} GRADES[GRADE_COUNT] = {
    [GRADE_NONE] = {"none", NAG_NONE},
    [GRADE_GOOD] = {"good", NAG_GOOD},
    [GRADE_BRILLIANT] = {"brilliant", NAG_BRILLIANT},
    [GRADE_INACCURACY] = {"inaccuracy", NAG_DUBIOUS},
    [GRADE_MISTAKE] = {"mistake", NAG_MISTAKE},
    [GRADE_BLUNDER] = {"blunder", NAG_BLUNDER},
};

int grade_nag(Grade grade) {
    return GRADES[grade].nag;
}

const char *grade_name(Grade grade) {
    return GRADES[grade].name;
}

bool chances_are_better(Chances a, Chances b) {
    if (a.mate == b.mate)
        return a.wl > b.wl;
    return (a.mate ? 1.0 / a.mate : 0) > (b.mate ? 1.0 / b.mate : 0);
}

static int men_at(const Game *game, int ply) {
    return count_squares(position_occupied(&game->entries[ply].position));
}

// Whether the player's move before this one offered material too, and nothing was taken.
static bool renews_offer(const Game *game, int ply, const Verdict *verdict) {
    return ply >= 2 && men_at(game, ply) == men_at(game, ply - 1) &&
           material_gain(&game->entries[ply - 2].position, verdict[-2].move) <= -LEAST_SACRIFICE;
}

// Material that is lost whatever one does, as to a fork, is not given up.
static bool gives_up_material(const Position *position, int gain) {
    if (gain > -LEAST_SACRIFICE)
        return false;
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++)
        if (material_gain(position, moves.moves[i]) >= gain + LEAST_SACRIFICE)
            return true;
    return false;
}

static Grade praise(const Game *game, int ply, Verdict *verdict) {
    const Position *position = &game->entries[ply].position;
    const float alternative = expected_score(verdict->alternative.chances);
    const bool is_only_move = expected_score(verdict->played) - alternative >= ONLY_MOVE_LEAD;
    const int gain = material_gain(position, verdict->move);
    verdict->is_sacrifice = gives_up_material(position, gain) && !renews_offer(game, ply, verdict);
    if (verdict->is_sacrifice && is_only_move)
        return GRADE_BRILLIANT;
    if (verdict->is_sacrifice)
        return alternative < ALREADY_WON || verdict->played.mate > 0 ? GRADE_GOOD : GRADE_NONE;
    // Anybody finds a recapture, a promotion, a way out of check and a mate in one.
    const bool is_obvious = men_at(game, ply + 1) < men_at(game, ply) || move_is_promotion(verdict->move) ||
                            position_checkers(position, position->side) || verdict->played.mate == 1;
    return is_only_move && !is_obvious ? GRADE_GOOD : GRADE_NONE;
}

void grade_move(const Game *game, int ply, Verdict *verdict) {
    const float drop = verdict_drop(verdict);
    const bool misses_mate =
        verdict->chances.mate > 0 && verdict->chances.mate <= SHORT_MATE && verdict->played.mate <= 0;
    verdict->is_sacrifice = false;
    if (drop >= BLUNDER_DROP)
        verdict->grade = GRADE_BLUNDER;
    else if (drop >= MISTAKE_DROP)
        verdict->grade = GRADE_MISTAKE;
    else if (drop >= INACCURACY_DROP || misses_mate)
        verdict->grade = GRADE_INACCURACY;
    else if (verdict->alternative.length && drop <= AS_GOOD &&
             expected_score(verdict->played) >= STILL_PLAYABLE)
        verdict->grade = praise(game, ply, verdict);
    else
        verdict->grade = GRADE_NONE;
    // A faster mate was there.
    if (!grade_is_fault(verdict->grade) && verdict->chances.mate > 0 &&
        verdict->chances.mate != verdict->played.mate)
        verdict->grade = GRADE_NONE;
}

int grade_doubt(const Verdict *verdict) {
    static const float THRESHOLDS[] = {-ONLY_MOVE_LEAD, INACCURACY_DROP, MISTAKE_DROP, BLUNDER_DROP};
    const float loss = expected_score(verdict->alternative.chances) - expected_score(verdict->played);
    for (int i = 0; i < COUNT_OF(THRESHOLDS); i++)
        if (fabsf(loss - THRESHOLDS[i]) < CLOSE_CALL)
            return 6;
    return verdict->grade == GRADE_NONE ? 1 : 3;
}

static double move_accuracy(float drop) {
    return CLAMP(103.1668 * exp(-0.04354 * (double)drop) - 3.1669 + 1, 0, 100);
}

// The standard deviation of the expected score over a few positions that end with the one after `ply`. Moves
// count for more where the game swings.
static double volatility(const GameReview *review, int ply) {
    const int size = MIN(CLAMP(review->plies / 10, 2, 8), review->plies + 1);
    const int first = MAX(ply + 2 - size, 0);
    double sum = 0;
    double squares = 0;
    for (int i = first; i < first + size; i++) {
        const double lead = 50 * (double)review->verdicts[i].chances.wl * (i % 2 ? -1 : 1);
        sum += lead;
        squares += lead * lead;
    }
    return CLAMP(sqrt(fmax(squares / size - sum * sum / size / size, 0)), 0.5, 12);
}

float game_accuracy(const GameReview *review, Color first, Color player) {
    double weighted = 0;
    double weights = 0;
    double reciprocals = 0;
    int count = 0;
    for (int ply = player != first; ply < review->plies; ply += 2, count++) {
        const double accuracy = move_accuracy(verdict_drop(&review->verdicts[ply]));
        weighted += accuracy * volatility(review, ply);
        weights += volatility(review, ply);
        reciprocals += 1 / fmax(accuracy, 1);
    }
    return count ? (float)(weighted / weights + count / reciprocals) / 2 : -1;
}
