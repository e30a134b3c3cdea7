#include "review/sweeps.h"

#include <stdlib.h>

#include "chess/movegen.h"
#include "os/clock.h"
#include "review/grades.h"
#include "review/human.h"

// The first sweep treats all moves alike. The later ones share what is left by the doubt about each grade.
enum { SWEEPS = 4 };
static const double FIRST_SWEEP_SHARE = 0.4, TRAP_SHARE = 0.2;

// For one search, in multiples of a position's average effort.
static const double MOST_EFFORT = 4;

// Effort is counted in visits, or else in milliseconds.
typedef struct Sweeper {
    Searcher *searcher;
    const SweepPlan *plan;
    const Game *game;
    GameReview *review;
    int *weights; // By ply.
    double unit, budget, visits, start_time;
} Sweeper;

static double spent(const Sweeper *self) {
    return self->plan->effort.visits ? self->visits : clock_ms() - self->start_time;
}

static void report_progress(void *context) {
    const Sweeper *self = context;
    if (self->plan->progress)
        self->plan->progress(self->plan->context, fmin(spent(self) / self->budget, 1));
}

static Game game_until(const Sweeper *self, int ply) {
    return (Game){.entries = self->game->entries, .count = ply + 1};
}

// `known` is the visits that those moves have had from earlier searches.
static bool weigh(Sweeper *self, int ply, const MoveList *moves, double amount, int64_t known,
                  Finding *finding, Error *error) {
    const Game game = game_until(self, ply);
    Effort effort = {.milliseconds = fmin(amount, MOST_EFFORT * self->unit)};
    if (self->plan->effort.visits)
        effort.visits = known + (int64_t)ceil(effort.milliseconds);
    if (!searcher_weigh(self->searcher, &game, moves, effort, finding, error))
        return false;
    const int64_t fresh = MAX(finding->visits - known, 0);
    self->visits += fmin((double)fresh, effort.milliseconds);
    self->review->visits += fresh;
    return true;
}

// Empty if the move was forced, or the game is over.
static void list_alternatives(const Sweeper *self, int ply, MoveList *moves) {
    const Game game = game_until(self, ply);
    generate_moves(game_position(&game), moves);
    const int played = move_list_find(moves, self->review->verdicts[ply].move);
    if (played >= 0)
        moves->moves[played] = moves->moves[--moves->count];
    else if (game_is_drawn_by_rule(&game))
        moves->count = 0;
}

static bool search_alternatives(Sweeper *self, int ply, double amount, Error *error) {
    Verdict *verdict = &self->review->verdicts[ply];
    MoveList moves;
    Finding finding;
    list_alternatives(self, ply, &moves);
    if (!moves.count)
        return true;
    if (!weigh(self, ply, &moves, amount, verdict->visits, &finding, error))
        return false;
    if (finding.visits >= verdict->visits || finding.best.chances.mate) {
        verdict->alternative = finding.best;
        verdict->visits = finding.visits;
    }
    return true;
}

static bool is_checkmate(const Position *position) {
    return position_checkers(position, position->side) && !has_legal_move(position);
}

static bool move_was_best(const Verdict *verdict) {
    return verdict->move != NO_MOVE && (!verdict->alternative.length ||
                                        !chances_are_better(verdict->alternative.chances, verdict->played));
}

// Derives the values at `ply` from those of the next position, and from the alternative.
static void conclude(Sweeper *self, int ply) {
    Verdict *verdict = &self->review->verdicts[ply];
    const GameEntry *entry = &self->game->entries[ply];
    if (ply == self->review->plies) {
        const Chances over = is_checkmate(&entry->position) ? (Chances){.wl = -1} : (Chances){.d = 1};
        verdict->chances = verdict->played =
            verdict->alternative.length ? verdict->alternative.chances : over;
        return;
    }
    const Chances reply = verdict[1].chances;
    const bool mates = reply.mate < 0 || is_checkmate(&entry[1].position);
    verdict->played = (Chances){-reply.wl, reply.d, -reply.mate + mates};
    verdict->chances = move_was_best(verdict) ? verdict->played : verdict->alternative.chances;
    const Game game = game_until(self, ply + 1);
    searcher_record_move(self->searcher, &game, verdict->move, move_was_best(verdict));
}

// A grade compares the alternative with the move played. That move's value rests on the opponent's
// alternatives, and on the first alternative from there on that is better than what was played.
static void weigh_doubts(Sweeper *self) {
    const Verdict *verdicts = self->review->verdicts;
    const int plies = self->review->plies;
    memset(self->weights, 0, (size_t)(plies + 1) * sizeof *self->weights);
    self->weights[plies] = 1;
    for (int ply = plies - 1, source = plies; ply >= 0; ply--) {
        const int doubt = verdicts[ply].alternative.length ? grade_doubt(&verdicts[ply]) : 0;
        self->weights[ply] += doubt;
        self->weights[ply + 1] += doubt / 3;
        self->weights[source] += doubt / 3;
        if (!move_was_best(&verdicts[ply]))
            source = ply;
    }
    for (int ply = 0; ply <= plies; ply++)
        if (!verdicts[ply].alternative.length || verdicts[ply].alternative.chances.mate)
            self->weights[ply] = 0;
}

// Shares out by the weights what the sweep may spend until `limit`. What one search leaves goes to the rest.
static bool sweep(Sweeper *self, double limit, bool is_first, Error *error) {
    int64_t weight_left = 0;
    for (int ply = 0; ply <= self->review->plies; ply++)
        weight_left += self->weights[ply];
    for (int ply = self->review->plies; ply >= 0; ply--) {
        const int weight = self->weights[ply];
        const double amount = weight ? (limit - spent(self)) * weight / (double)weight_left : 0;
        weight_left -= weight;
        if ((is_first || amount >= 1) && !search_alternatives(self, ply, fmax(amount, 1), error))
            return false;
        conclude(self, ply);
    }
    for (int ply = 0; ply < self->review->plies; ply++)
        grade_move(self->game, ply, &self->review->verdicts[ply]);
    return true;
}

static bool find_trap(Sweeper *self, int ply, const NaturalMoves *natural, double amount, Error *error) {
    Verdict *verdict = &self->review->verdicts[ply];
    const float safe = expected_score(verdict->chances) - BLUNDER_DROP;
    for (int i = 0; i < natural->count && !verdict->trap.length && safe >= 0; i++) {
        const MoveList move = {.count = 1, .moves = {natural->moves[i]}};
        Finding finding = {.best = verdict->alternative};
        if (move.moves[0] != finding.best.moves[0] && !weigh(self, ply, &move, amount, 0, &finding, error))
            return false;
        if (expected_score(finding.best.chances) <= safe) {
            verdict->trap = finding.best;
            verdict->chance_of_trap = natural->chances[i];
        }
    }
    const Game game = game_until(self, ply + 1);
    searcher_record_move(self->searcher, &game, verdict->move, move_was_best(verdict));
    return true;
}

static bool find_traps(Sweeper *self, Error *error) {
    NaturalMoves *naturals = calloc((size_t)self->review->plies + 1, sizeof *naturals);
    if (!naturals)
        return FAIL(error, "out of memory");
    bool ok = human_foresee(self->plan->human, self->searcher, self->game, self->review, naturals, error);
    int count = 0;
    for (int ply = 0; ply < self->review->plies; ply++)
        count += naturals[ply].count;
    const double amount = TRAP_SHARE * self->budget / MAX(count, 1);
    for (int ply = self->review->plies - 1; ok && ply >= 0; ply--)
        ok = find_trap(self, ply, &naturals[ply], amount, error);
    free(naturals);
    return ok;
}

bool sweep_game(Searcher *searcher, const SweepPlan *plan, const Game *game, GameReview *review,
                Error *error) {
    Sweeper self = {searcher, plan, game, review, .start_time = clock_ms()};
    self.weights = malloc((size_t)game->count * sizeof *self.weights);
    if (!self.weights)
        return FAIL(error, "out of memory");
    self.unit = plan->effort.visits ? (double)plan->effort.visits : plan->effort.milliseconds;
    self.budget = self.unit * game->count;
    searcher->tick = report_progress;
    searcher->context = &self;
    graph_clear(&searcher->graph); // So that a game's review does not depend on the games before it.

    const double for_sweeps = self.budget * (plan->human ? 1 - TRAP_SHARE : 1);
    for (int ply = 0; ply < game->count; ply++)
        self.weights[ply] = 1;
    bool ok = sweep(&self, FIRST_SWEEP_SHARE * for_sweeps, true, error);
    for (int left = SWEEPS - 1; ok && left > 0; left--) {
        weigh_doubts(&self);
        ok = sweep(&self, spent(&self) + (for_sweeps - spent(&self)) / left, false, error);
    }
    ok = ok && (!plan->human || find_traps(&self, error));
    searcher->context = NULL;
    free(self.weights);
    return ok;
}
