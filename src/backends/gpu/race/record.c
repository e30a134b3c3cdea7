#include "backends/gpu/race/record.h"

#include <stdlib.h>
#include <string.h>

// Raise it when a change to the record, the plans or the race outdates what is stored. The kernels' source is
// part of the key by itself.
enum { RECORD_VERSION = 1 };

CacheKey race_record_key(const GpuContext *context, const RaceRules *rules) {
    const unsigned settings[] = {RECORD_VERSION,
                                 rules->keys.forced,
                                 rules->keys.forbidden,
                                 rules->start.on,
                                 (unsigned)rules->start.batch_size,
                                 (unsigned)context->min_batch,
                                 (unsigned)context->max_batch};
    CacheKey key = {"gpu-race", context->device->identity.hash};
    cache_key_add(&key, &context->net->hash, sizeof context->net->hash);
    cache_key_add(&key, settings, sizeof settings);
    return key;
}

void race_record_init(RaceRecord *record, const RaceRules *rules) {
    memset(record, 0, sizeof *record);
    record->path = rules->start;
    record->on_trial = NOTHING_ON_TRIAL;
}

void race_record_load(RaceRecord *record, CacheKey key) {
    Blob stored = {0};
    if (cache_read(key, &stored) && stored.size == sizeof *record)
        memcpy(record, stored.data, sizeof *record);
    free(stored.data);
}

void race_record_save(const RaceRecord *record, CacheKey key) {
    RaceRecord copy = *record;
    cache_write(key, (Blob){&copy, sizeof copy}, &(Error){0});
}

void race_record_judge(RaceRecord *record, int candidate, Verdict verdict, const char *detail) {
    Outcome *outcome = &record->outcomes[candidate];
    outcome->verdict = verdict;
    outcome->detail[0] = '\0';
    text_append(outcome->detail, sizeof outcome->detail, "%s", detail);
    record->on_trial = NOTHING_ON_TRIAL;
    record->interruptions = 0;
}

CandidateSet race_record_ruled_out(const RaceRecord *record) {
    CandidateSet set = 0;
    for (int i = 0; i < CANDIDATE_COUNT; i++)
        if (record->outcomes[i].verdict >= VERDICT_INEXACT)
            set |= ONLY(i);
    return set;
}

bool race_record_has_fault(const RaceRecord *record) {
    for (int i = 0; i <= STARTING_PATH; i++)
        if (record->outcomes[i].verdict >= VERDICT_WRONG)
            return true;
    return false;
}

void race_record_suspect(RaceRecord *record, CandidateSet on, CandidateSet safe,
                         const EvalRequest *position) {
    for (int i = 0; i <= STARTING_PATH; i++)
        if (record->outcomes[i].verdict < VERDICT_INEXACT)
            record->outcomes[i] = (Outcome){0};
    record->suspects = on & ~safe;
    record->path.on = safe;
    record->is_complete = false;
    record->on_trial = NOTHING_ON_TRIAL;
    record->has_hard_position = position != NULL;
    if (position)
        memcpy(&record->hard_position, position, request_size(position->move_count));
}

static const char *verdict_text(const RaceRecord *record, int candidate) {
    static const char *const TEXTS[] = {
        [VERDICT_UNTRIED] = "not tried yet",
        [VERDICT_IDLE] = "of no use here",
        [VERDICT_FASTER] = "replaced by a faster one",
        [VERDICT_SLOWER] = "not faster",
        [VERDICT_INEXACT] = "too coarse for this net",
        [VERDICT_WRONG] = "DROPPED, wrong",
        [VERDICT_FAILED] = "DROPPED, does not run",
        [VERDICT_CRASHED] = "DROPPED, killed or hung its process",
        [VERDICT_FAILED_IN_PLAY] = "DROPPED, failed in play",
    };
    const Verdict verdict = record->outcomes[candidate].verdict;
    if (candidate == STARTING_PATH)
        return verdict == VERDICT_FASTER ? "right at every batch size" : TEXTS[verdict];
    if (verdict == VERDICT_UNTRIED && (record->suspects & ONLY(candidate)))
        return "off since a failure in play, until the next race";
    if (path_has(&record->path, (Candidate)candidate) && verdict != VERDICT_IDLE)
        return "chosen";
    return TEXTS[verdict];
}

void race_record_report_one(const RaceRecord *record, int candidate, const char *prefix, Notifier lines) {
    const Outcome *outcome = &record->outcomes[candidate];
    char line[512] = "";
    text_append(line, sizeof line, "%s%s: %s", prefix,
                candidate == STARTING_PATH ? "plain path" : candidate_name((Candidate)candidate),
                verdict_text(record, candidate));
    if (outcome->rate > 0)
        text_append(line, sizeof line, ", %.0f evaluations/s", (double)outcome->rate);
    if (outcome->detail[0])
        text_append(line, sizeof line, "; %s", outcome->detail);
    notify(lines, "%s", line);
}

void race_record_report(const RaceRecord *record, const RaceRules *rules, CandidateSet offered,
                        Notifier lines) {
    race_record_report_one(record, STARTING_PATH, "", lines);
    for (Candidate i = 0; i < CANDIDATE_COUNT; i++) {
        if (!(offered & ONLY(i)))
            continue;
        if (rules->keys.forbidden & ONLY(i))
            notify(lines, "%s: forbidden", candidate_name(i));
        else if ((rules->keys.forced & ONLY(i)) && !record->outcomes[i].detail[0])
            notify(lines, "%s: forced", candidate_name(i));
        else
            race_record_report_one(record, (int)i, "", lines);
    }
}
