#include "backends/gpu/race/steps.h"

#include <math.h>

Verdict race_build(Race *race, const Path *path, Pipeline **pipeline) {
    *pipeline = pipeline_create(race->context, path, &race->detail);
    LoadStatus status = *pipeline ? LOAD_UNFINISHED : LOAD_NO_MEMORY;
    while (status == LOAD_UNFINISHED) {
        status = pipeline_load_part(*pipeline, false, &race->detail);
        race->link.pulse();
    }
    if (status == LOAD_READY)
        return VERDICT_FASTER;
    pipeline_free(*pipeline);
    *pipeline = NULL;
    return status == LOAD_FAILED ? VERDICT_FAILED : VERDICT_UNTRIED;
}

Verdict race_verdict_of(Race *race, CheckResult result) {
    static const Verdict VERDICTS[] = {[CHECK_PASSED] = VERDICT_FASTER,
                                       [CHECK_INEXACT] = VERDICT_INEXACT,
                                       [CHECK_WRONG] = VERDICT_WRONG,
                                       [CHECK_BROKEN] = VERDICT_FAILED};
    race->is_broken |= result == CHECK_BROKEN;
    return VERDICTS[result];
}

Verdict race_check(Race *race, Pipeline *pipeline, int size, NetError limit) {
    const bool has_graph = pipeline_record(pipeline, size);
    const Verdict verdict =
        race_verdict_of(race, trial_check(&race->trial, pipeline, size, limit, &race->detail));
    // If graphs are forced and cannot be had, the pipeline runs without, as it will in play.
    if (has_graph || verdict != VERDICT_FASTER || (race->rules->keys.forced & ONLY(CANDIDATE_GRAPHS)))
        return verdict;
    error_set(&race->detail, "the graph for batches of %d cannot be recorded", size);
    return VERDICT_FAILED;
}

// The libraries choose their kernels by size, so one size says nothing of another. The caller has checked the
// full batch.
Verdict race_check_every_size(Race *race, Pipeline *pipeline) {
    Verdict verdict = VERDICT_FASTER;
    for (int size = 0; verdict == VERDICT_FASTER && (size = pipeline_next_size(pipeline, size));)
        if (size != pipeline_full_size(pipeline))
            verdict = race_check(race, pipeline, size, REDUCED_GATE);
    return verdict;
}

double race_rate(Race *race, Pipeline *pipeline, int size) {
    pipeline_record(pipeline, size);
    const double rate = race->is_broken ? 0 : trial_rate(&race->trial, pipeline, size, &race->detail);
    race->is_broken = rate == 0;
    return rate;
}

// The two pipelines are timed in turn, twice, because a card's speed drifts. A batch of an eighth of the full
// size counts too, because a search starts with small batches.
Verdict race_duel(Race *race, Pipeline *challenger, double margin, float *rate) {
    Pipeline *const pipelines[2] = {race->best, challenger};
    const int full = pipeline_full_size(challenger);
    const int sizes[2] = {full, pipeline_batch_size(challenger, divide_up(full, 8))};
    double rates[2][2] = {{0}};
    for (int round = 0; round < 2; round++)
        for (int which = 0; which < 2; which++)
            for (int size = 0; size < 2; size++)
                rates[which][size] = fmax(rates[which][size], race_rate(race, pipelines[which], sizes[size]));
    if (race->is_broken)
        return VERDICT_FAILED;
    *rate = (float)rates[1][0];
    const double best_time = sizes[0] / rates[0][0] + sizes[1] / rates[0][1];
    const double time = sizes[0] / rates[1][0] + sizes[1] / rates[1][1];
    return time < (1 - margin) * best_time ? VERDICT_FASTER : VERDICT_SLOWER;
}
