#include "backends/cpu/calibration.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/execute.h"
#include "backends/cpu/ranking.h"
#include "backends/samples.h"

enum { CHUNK = 8 };

typedef enum { PHASE_RANKING, PHASE_REFERENCE, PHASE_NARROWING, PHASE_TRIAL, PHASE_DONE } Phase;

struct Calibration {
    const Program *full;
    Workspace workspace;
    // The positions that trials run on. In `requests`, those for the ranking come after them.
    int position_count;
    EvalRequest *requests;
    EvalResult *expected, results[CHUNK];
    Ranking ranking;

    Phase phase;
    int cursor; // The next instruction while ranking, and the next position after that.
    // The binary search: the most changes that have passed, the fewest that have failed, and those on trial.
    int passed, failed, trying;
    uint8_t *formats;
    Variant variant;
    // The errors summed over the trial so far, and the mean error of the best trial that has passed.
    NetError sums, error;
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
    else if (ranking_start(&self->ranking, full, error) &&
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
    ranking_free(&calibration->ranking);
    pages_release(&calibration->workspace.pages);
    free(calibration->requests);
    free(calibration->expected);
    free(calibration->formats);
    free(calibration);
}

// Starts the next trial of the binary search, or ends the calibration. The first trial has every change,
// which most convolutional nets pass. The search stops within 3% of the boundary.
static void start_trial(Calibration *self) {
    const int changes = self->ranking.count;
    Error error;
    variant_free(&self->variant);
    self->trying = self->failed > changes ? changes : (self->passed + self->failed) / 2;
    self->cursor = 0;
    self->sums = (NetError){0};
    ranking_apply(&self->ranking, self->trying, self->formats);
    const bool is_open = self->trying > self->passed && self->failed - self->passed > changes / 32;
    if (is_open && variant_start(&self->variant, self->full, self->formats, &error)) {
        self->phase = PHASE_NARROWING;
    } else {
        self->phase = PHASE_DONE;
        ranking_apply(&self->ranking, self->passed, self->formats);
    }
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
    if (!net_error_is_within(error, REDUCED_BUDGET)) {
        self->failed = self->trying;
    } else if (self->cursor == self->position_count) {
        self->passed = self->trying;
        self->error = error;
    } else {
        return;
    }
    start_trial(self);
}

static void rank_instruction(Calibration *self) {
    const Batch batch = {RANKING_POSITIONS, RANKING_POSITIONS, self->requests + self->position_count,
                         self->results, NULL};
    ranking_step(&self->ranking, self->cursor++, &self->workspace, &batch);
    if (self->cursor < self->full->count)
        return;
    ranking_sort(&self->ranking);
    self->cursor = 0;
    self->failed = self->ranking.count + 1;
    self->phase = self->ranking.count ? PHASE_REFERENCE : PHASE_DONE;
}

bool calibration_run(Calibration *calibration, const atomic_bool *interrupt) {
    while (calibration->phase != PHASE_DONE && !(interrupt && *interrupt)) {
        if (calibration->phase == PHASE_RANKING)
            rank_instruction(calibration);
        else if (calibration->phase == PHASE_REFERENCE)
            run_reference(calibration, interrupt);
        else if (calibration->phase == PHASE_TRIAL)
            run_trial(calibration, interrupt);
        else if (!variant_advance(&calibration->variant, calibration->full))
            calibration->phase = PHASE_TRIAL;
    }
    return calibration->phase == PHASE_DONE;
}

const uint8_t *calibration_formats(const Calibration *calibration, NetError *error) {
    *error = calibration->error;
    return calibration->formats;
}
