#include "backends/cpu/calibration.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/balance.h"
#include "backends/cpu/cost.h"
#include "backends/cpu/ranking.h"
#include "backends/cpu/variant.h"
#include "backends/samples.h"

enum { CHUNK = 4 };

// `fast` has to be this many times as fast as `auto`, to be worth its error.
static const double LEAST_GAIN = 1.15;

static const NetError *const BUDGETS[GRADE_COUNT] = {&REDUCED_BUDGET, &FAST_BUDGET};

typedef enum { PHASE_SURVEY, PHASE_RANKING, PHASE_REFERENCE, PHASE_NARROWING, PHASE_TRIAL, PHASE_DONE } Phase;

// One grade's binary search, over the number of changes.
typedef struct Bracket {
    int passed, failed; // The most that have passed, and the fewest that have failed.
    NetError error;     // With those that have passed.
} Bracket;

struct Calibration {
    const Program *full;
    Workspace workspace;
    // The positions that trials run on. In `requests`, those for the ranking come after them.
    int position_count;
    EvalRequest *requests;
    EvalResult *expected, results[CHUNK];
    Survey survey;
    Ranking ranking;
    double full_cost; // Of the net in fp32.

    Phase phase;
    int cursor; // The next instruction while ranking, and the next position after that.
    Bracket brackets[GRADE_COUNT];
    bool is_cut_short;

    // The trial under way: whose it is, how many changes it has, and its errors summed so far.
    Grade grade;
    int trying;
    NetError sums;
    uint8_t *formats;
    Variant variant;
};

// A larger net gets fewer positions, so that its calibration does not take too long.
static int trial_positions(double multiply_adds) {
    if (multiply_adds < 1e8)
        return 256;
    if (multiply_adds < 2e9)
        return 96;
    return 64;
}

Calibration *calibration_start(const Program *full, NetTraits traits, double multiply_adds, Error *error) {
    Calibration *self = calloc(1, sizeof *self);
    if (self) {
        self->full = full;
        self->position_count = trial_positions(multiply_adds);
        self->requests = calloc((size_t)self->position_count + RANKING_POSITIONS, sizeof *self->requests);
        self->expected = calloc((size_t)self->position_count, sizeof *self->expected);
        self->formats = calloc((size_t)full->matrix_count, 1);
    }
    if (!self || !self->requests || !self->expected || !self->formats)
        error_set(error, "out of memory");
    else if (survey_start(&self->survey, full, traits, error) && ranking_start(&self->ranking, full, error) &&
             workspace_reserve(&self->workspace, full, CHUNK, error) &&
             samples_encode(self->requests, self->position_count + RANKING_POSITIONS, traits, error))
        return self;
    calibration_free(self);
    return NULL;
}

void calibration_free(Calibration *calibration) {
    if (!calibration)
        return;
    variant_free(&calibration->variant);
    survey_free(&calibration->survey);
    ranking_free(&calibration->ranking);
    pages_release(&calibration->workspace.pages);
    free(calibration->requests);
    free(calibration->expected);
    free(calibration->formats);
    free(calibration);
}

static double cost_with(const Calibration *self, int changes) {
    double cost = self->full_cost;
    for (int i = 0; i < changes; i++)
        cost -= self->ranking.changes[i].saving;
    return cost;
}

// The number of changes to try next, or 0 once there is no more than 3% of the time to gain. The first trial
// has every change, which most convolutional nets pass. Each later one halves what is open, in terms of
// speed.
static int next_guess(const Calibration *self, Grade grade) {
    const Bracket *bracket = &self->brackets[grade];
    const double slow = cost_with(self, bracket->passed);
    const double fast = cost_with(self, bracket->failed - 1);
    if (slow <= 1.03 * fast)
        return 0;
    if (bracket->failed > self->ranking.count)
        return self->ranking.count;
    int guess = bracket->passed + 1;
    while (cost_with(self, guess) > sqrt(slow * fast))
        guess++;
    return guess;
}

// Starts the next trial, or ends the calibration. `fast` goes first, since its trials tell about `auto` too.
static void start_trial(Calibration *self) {
    variant_free(&self->variant);
    self->grade = next_guess(self, GRADE_FAST) ? GRADE_FAST : GRADE_AUTO;
    self->trying = next_guess(self, self->grade);
    self->cursor = 0;
    self->sums = (NetError){0};
    ranking_apply(&self->ranking, self->trying, self->formats);
    self->is_cut_short =
        self->trying && !variant_start(&self->variant, self->full, self->formats, NULL, &(Error){0});
    self->phase = self->trying && !self->is_cut_short ? PHASE_NARROWING : PHASE_DONE;
}

static void run_reference(Calibration *self, const atomic_bool *interrupt) {
    const Batch batch = {CHUNK, CHUNK, self->requests + self->cursor, self->expected + self->cursor,
                         interrupt};
    if (program_run(self->full, &self->workspace, &batch) == BATCH_DONE)
        self->cursor += CHUNK;
    if (self->cursor == self->position_count)
        start_trial(self);
}

static void run_trial(Calibration *self, const atomic_bool *interrupt) {
    const Batch batch = {CHUNK, CHUNK, self->requests + self->cursor, self->results, interrupt};
    if (program_run(&self->variant.program, &self->workspace, &batch) != BATCH_DONE)
        return;
    for (int i = 0; i < CHUNK; i++)
        net_error_add(&self->sums, &self->expected[self->cursor++], &self->results[i],
                      batch.requests[i].move_count);
    // The mean is over all positions, so it can only grow, and a trial can fail before its end.
    const NetError error = net_error_mean(self->sums, self->position_count);
    if (self->cursor < self->position_count && net_error_is_within(error, *BUDGETS[self->grade]))
        return;
    for (Grade grade = GRADE_AUTO; grade < GRADE_COUNT; grade++) {
        Bracket *bracket = &self->brackets[grade];
        if (self->trying <= bracket->passed || self->trying >= bracket->failed)
            continue;
        if (!net_error_is_within(error, *BUDGETS[grade]))
            bracket->failed = self->trying;
        else if (self->cursor == self->position_count)
            *bracket = (Bracket){self->trying, bracket->failed, error};
    }
    start_trial(self);
}

static void run_survey(Calibration *self) {
    if (survey_advance(&self->survey))
        return;
    survey_free(&self->survey);
    self->phase = PHASE_RANKING;
}

static void rank_instruction(Calibration *self) {
    const Batch batch = {RANKING_POSITIONS, RANKING_POSITIONS, self->requests + self->position_count,
                         self->results, NULL};
    ranking_step(&self->ranking, self->cursor++, &self->workspace, &batch);
    if (self->cursor < self->full->count)
        return;
    ranking_sort(&self->ranking);
    self->full_cost = program_cost(self->full);
    self->cursor = 0;
    for (Grade grade = GRADE_AUTO; grade < GRADE_COUNT; grade++)
        self->brackets[grade].failed = self->ranking.count + 1;
    self->phase = self->ranking.count ? PHASE_REFERENCE : PHASE_DONE;
}

bool calibration_run(Calibration *calibration, const atomic_bool *interrupt) {
    while (calibration->phase != PHASE_DONE && !(interrupt && *interrupt)) {
        if (calibration->phase == PHASE_SURVEY)
            run_survey(calibration);
        else if (calibration->phase == PHASE_RANKING)
            rank_instruction(calibration);
        else if (calibration->phase == PHASE_REFERENCE)
            run_reference(calibration, interrupt);
        else if (calibration->phase == PHASE_TRIAL)
            run_trial(calibration, interrupt);
        else if (!variant_advance(&calibration->variant))
            calibration->phase = PHASE_TRIAL;
    }
    return calibration->phase == PHASE_DONE;
}

bool calibration_choose(const Calibration *calibration, Choice *choice) {
    const Program *full = calibration->full;
    for (Grade grade = GRADE_AUTO; grade < GRADE_COUNT; grade++) {
        ranking_apply(&calibration->ranking, calibration->brackets[grade].passed, choice->formats[grade]);
        choice->errors[grade] = calibration->brackets[grade].error;
    }
    if (cost_with(calibration, calibration->brackets[GRADE_AUTO].passed) <
        LEAST_GAIN * cost_with(calibration, calibration->brackets[GRADE_FAST].passed)) {
        memcpy(choice->formats[GRADE_FAST], choice->formats[GRADE_AUTO], (size_t)full->matrix_count);
        choice->errors[GRADE_FAST] = choice->errors[GRADE_AUTO];
    }
    return !calibration->is_cut_short && !calibration->ranking.has_gaps;
}
