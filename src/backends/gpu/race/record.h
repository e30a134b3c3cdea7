// What is known of the candidates for one card, driver and net. It is kept in the cache after each step.
#pragma once

#include "backends/backend.h"
#include "backends/gpu/context.h"

typedef enum {
    VERDICT_UNTRIED,
    VERDICT_IDLE, // It would change nothing for this net, or needs a candidate that is ruled out.
    VERDICT_FASTER,
    VERDICT_SLOWER,
    // From here on the candidate is ruled out for good.
    VERDICT_INEXACT, // Its rounding changes this net's outputs too much.
    // From here on something is wrong.
    VERDICT_WRONG,
    VERDICT_FAILED, // It does not compile or run.
    VERDICT_CRASHED,
    VERDICT_FAILED_IN_PLAY,
} Verdict;

typedef struct Outcome {
    Verdict verdict;
    float rate; // Evaluations per second in a full batch, or 0 if it was not timed.
    char detail[200];
} Outcome;

// The starting path has an outcome too, after the candidates'.
enum { STARTING_PATH = CANDIDATE_COUNT, NOTHING_ON_TRIAL = -1 };

// It holds no pointers, because its bytes are stored in the cache and sent between processes.
typedef struct RaceRecord {
    // The hash of the record's cache key, by which the racing process checks that it has the same net and
    // card.
    uint64_t subject;
    Path path; // The fastest that has passed so far.
    Outcome outcomes[CANDIDATE_COUNT + 1];
    bool is_complete;

    // The candidate being tried. It is stored before the trial, so that one that takes the machine down
    // leaves a trace.
    int on_trial;
    int interruptions; // How often the engine has ended suddenly during that trial.

    // After a failure in play: the candidates that may have caused it, and the position if one gave a wrong
    // output.
    CandidateSet suspects;
    bool has_hard_position;
    EvalRequest hard_position;
} RaceRecord;

// What the user's keys and the device allow a race to do.
typedef struct RaceRules {
    CandidateKeys keys;
    Path start; // The plain path, with what the keys force.
} RaceRules;

CacheKey race_record_key(const GpuContext *context, const RaceRules *rules);

// Makes a record in which nothing has been tried yet.
void race_record_init(RaceRecord *record, const RaceRules *rules);

// Leaves the record alone if the cache has none.
void race_record_load(RaceRecord *record, CacheKey key);
void race_record_save(const RaceRecord *record, CacheKey key);

void race_record_judge(RaceRecord *record, int candidate, Verdict verdict, const char *detail);

CandidateSet race_record_ruled_out(const RaceRecord *record);

// Whether any outcome shows a fault, rather than a path that does not pay.
bool race_record_has_fault(const RaceRecord *record);

// Notes that the candidates `on` have failed in play, and that the set `safe` has taken over. The race opens
// again, and starts by finding the culprit. `position` may be NULL.
void race_record_suspect(RaceRecord *record, CandidateSet on, CandidateSet safe, const EvalRequest *position);

// One line, such as "one_pass: not faster, 9100 evaluations/s", after `prefix`.
void race_record_report_one(const RaceRecord *record, int candidate, const char *prefix, Notifier lines);

// A line for the starting path and for each candidate that the device offers.
void race_record_report(const RaceRecord *record, const RaceRules *rules, CandidateSet offered,
                        Notifier lines);
