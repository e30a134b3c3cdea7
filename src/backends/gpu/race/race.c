#include "backends/gpu/race/race.h"

#include "backends/gpu/race/steps.h"

// The share of the time that a candidate must save. One that costs accuracy must save more.
static const double EXACT_MARGIN = 0.01;
static const double LESS_EXACT_MARGIN = 0.03;

static void begin_trial(Race *race, int candidate) {
    race->detail.message[0] = '\0';
    race->record->on_trial = candidate;
    race->link.publish(race->record);
    race->link.pulse(); // The record is stored once this returns.
}

static void end_trial(Race *race, int candidate, Verdict verdict) {
    race_record_judge(race->record, candidate, verdict, race->detail.message);
    race->link.publish(race->record);
}

static CandidateSet with(const Race *race, CandidateSet set, Candidate candidate) {
    return candidates_with(race->context->device->candidates, set, candidate);
}

static bool fails_again(Race *race, const Path *path) {
    Pipeline *pipeline = NULL;
    race_build(race, path, &pipeline);
    CheckResult result = CHECK_PASSED;
    if (pipeline)
        result = trial_check_finite(&race->trial, pipeline, &race->record->hard_position, &race->detail);
    pipeline_free(pipeline);
    return race_verdict_of(race, result) != VERDICT_FASTER;
}

// Finds the candidate that caused a failure in play. Each suspect runs by itself on the position that failed.
// If none fails again, the riskiest one is ruled out.
static void find_culprit(Race *race) {
    RaceRecord *record = race->record;
    const CandidateSet suspects = record->suspects;
    for (Candidate suspect = 0; suspect < CANDIDATE_COUNT && record->has_hard_position; suspect++) {
        Path path = record->path;
        path.on = with(race, path.on, suspect);
        if (!(suspects & ONLY(suspect)) || (path.on & race_record_ruled_out(record)))
            continue;
        begin_trial(race, (int)suspect);
        const bool fails = fails_again(race, &path);
        error_set(&race->detail, "%s", fails ? "it fails on that position again" : "");
        end_trial(race, (int)suspect, fails ? VERDICT_FAILED_IN_PLAY : VERDICT_UNTRIED);
        if (race->is_broken)
            return;
    }
    record->suspects = 0;
    if (!(suspects & race_record_ruled_out(record)))
        race_record_judge(record, (int)riskiest_candidate(suspects), VERDICT_FAILED_IN_PLAY,
                          "the failure did not come again, and this is its likeliest cause");
    race->link.publish(record);
}

// Checks the starting path at every batch size, where opening the backend has checked only a few positions
// and sizes. If it fails in fp16, the race falls back to fp32, unless the user has forced fp16.
static void try_starting_path(Race *race) {
    RaceRecord *record = race->record;
    const CandidateSet in_fp32 =
        candidates_without(race->context->device->candidates, record->path.on, CANDIDATE_FP16);
    const bool may_leave_fp16 = in_fp32 != record->path.on && !(race->rules->keys.forced & ~in_fp32);
    begin_trial(race, STARTING_PATH);
    Verdict verdict = race_build(race, &record->path, &race->best);
    if (race->best)
        verdict = race_check(race, race->best, pipeline_full_size(race->best), REDUCED_GATE);
    if (verdict == VERDICT_FASTER)
        verdict = race_check_every_size(race, race->best);
    if (verdict >= VERDICT_INEXACT && may_leave_fp16) {
        pipeline_free(race->best);
        race->best = NULL;
        record->path.on = in_fp32;
        end_trial(race, CANDIDATE_FP16, verdict);
        if (!race->is_broken)
            try_starting_path(race);
        return;
    }
    if (verdict == VERDICT_FASTER || verdict == VERDICT_INEXACT)
        record->outcomes[STARTING_PATH].rate =
            (float)race_rate(race, race->best, pipeline_full_size(race->best));
    end_trial(race, STARTING_PATH, verdict);
}

static bool changes_plan(Race *race, const Path *path) {
    Plan plan;
    const bool is_same = plan_make(&plan, race->context->net, race->context->device, path, &race->detail) &&
                         plans_are_equal(&plan, &race->best->plan);
    plan_free(&plan);
    return !is_same;
}

static Verdict complete_path(Race *race, Candidate candidate, Path *path) {
    if (ONLY(candidate) & INT8_CANDIDATES)
        return choose_int8_layers(race, path);
    if (candidate == CANDIDATE_WHOLE_WAVES)
        return choose_batch_size(race, path);
    if (candidate == CANDIDATE_TIMED_ALGORITHMS)
        return choose_algorithms(race, path);
    if (candidate == CANDIDATE_GRAPHS || changes_plan(race, path))
        return VERDICT_FASTER;
    return VERDICT_IDLE;
}

// The cheap steps come first: only a winner is checked at every size.
static Verdict judge_challenger(Race *race, Candidate candidate, Pipeline *challenger) {
    const bool is_less_exact = (ONLY(candidate) & LESS_EXACT_CANDIDATES) != 0;
    const NetError limit = is_less_exact ? REDUCED_BUDGET : REDUCED_GATE;
    float *rate = &race->record->outcomes[candidate].rate;
    Verdict verdict = race_check(race, challenger, pipeline_full_size(challenger), limit);
    if (verdict == VERDICT_FASTER && !(race->rules->keys.forced & ONLY(candidate)))
        verdict = race_duel(race, challenger, is_less_exact ? LESS_EXACT_MARGIN : EXACT_MARGIN, rate);
    return verdict == VERDICT_FASTER ? race_check_every_size(race, challenger) : verdict;
}

static void try_candidate(Race *race, Candidate candidate, Path path) {
    Pipeline *challenger = NULL;
    begin_trial(race, (int)candidate);
    Verdict verdict = complete_path(race, candidate, &path);
    if (verdict == VERDICT_FASTER && candidate == CANDIDATE_WHOLE_WAVES) {
        race->best->path = path; // Only the batch size is new, and every size has been checked.
    } else if (verdict == VERDICT_FASTER) {
        verdict = race_build(race, &path, &challenger);
        if (challenger)
            verdict = judge_challenger(race, candidate, challenger);
    }
    if (verdict == VERDICT_FASTER)
        race->record->path = path;
    const bool has_won = challenger && verdict == VERDICT_FASTER;
    pipeline_free(has_won ? race->best : challenger);
    if (has_won)
        race->best = challenger;
    end_trial(race, (int)candidate, verdict);
}

static void consider(Race *race, Candidate candidate) {
    RaceRecord *record = race->record;
    const CandidateKeys keys = race->rules->keys;
    const CandidateSet barred =
        keys.forbidden | ~race->context->device->candidates.offered | race_record_ruled_out(record);
    if (record->outcomes[candidate].verdict != VERDICT_UNTRIED || (barred & ONLY(candidate)))
        return;
    Path path = record->path;
    path.on = with(race, path.on, candidate);
    if (path_has(&record->path, candidate) && !(ONLY(candidate) & MEASURED_CANDIDATES))
        race_record_judge(record, (int)candidate, VERDICT_FASTER, "");
    else if ((path.on & barred) || (keys.forced & ~path.on))
        race_record_judge(record, (int)candidate, VERDICT_IDLE, "");
    else
        try_candidate(race, candidate, path);
}

// Returns whether the race is complete. A trial that ends with no verdict was short of memory, and a later
// run tries it again.
static bool run_trials(Race *race, Error *error) {
    RaceRecord *record = race->record;
    const Verdict *start = &record->outcomes[STARTING_PATH].verdict;
    if (record->suspects)
        find_culprit(race);
    if (*start == VERDICT_UNTRIED && !race->is_broken)
        try_starting_path(race);
    else if (*start < VERDICT_WRONG && !race->is_broken)
        race_build(race, &record->path, &race->best);
    if (*start >= VERDICT_WRONG)
        return true;
    if (!race->best)
        return FAIL(error, "%s", race->detail.message);
    bool is_complete = true;
    for (Candidate candidate = 0; candidate < CANDIDATE_COUNT && !race->is_broken; candidate++) {
        consider(race, candidate);
        const Outcome *outcome = &record->outcomes[candidate];
        if (outcome->verdict == VERDICT_UNTRIED && outcome->detail[0])
            is_complete = FAIL(error, "%s", outcome->detail);
    }
    if (race->is_broken)
        return FAIL(error, "%s", race->detail.message);
    return is_complete;
}

RaceEnd race_run(GpuContext *context, const RaceRules *rules, RaceRecord *record, RaceLink link,
                 Error *error) {
    Race race = {.context = context, .rules = rules, .record = record, .link = link};
    record->is_complete =
        trial_open(&race.trial, context, RACE_POSITIONS, link.pulse, error) && run_trials(&race, error);
    link.publish(record);
    pipeline_free(race.best);
    trial_close(&race.trial);
    return race.is_broken && !record->is_complete ? RACE_RESTART : RACE_ENDED;
}
