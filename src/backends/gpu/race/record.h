// What is known of the candidates for one card, driver and net. It is kept in the cache after each step.
#pragma once

#include "backends/backend.h"
#include "backends/gpu/context.h"

typedef enum {
    VERDICT_UNTRIED,
    VERDICT_IDLE, // It would change nothing for this net, or needs one that is ruled out.
    VERDICT_FASTER,
    VERDICT_SLOWER,
    // From here on the candidate is ruled out for good.
    VERDICT_INEXACT, // This net does not bear its rounding.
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

// It holds no pointers.
typedef struct RaceRecord {
    uint64_t
        subject; // The hash of its key, by which another process can tell that it has the same net and card.
    Path path;   // The fastest that has passed so far.
    Outcome outcomes[CANDIDATE_COUNT + 1];
    bool is_complete;

    int on_trial;      // It is stored first, so that a trial that takes the machine down leaves a trace.
    int interruptions; // Of that trial, by the engine's own sudden end.

    // After a failure in play: what was on, and the position if the failure was one's.
    CandidateSet suspects;
    bool has_hard_position;
    EvalRequest hard_position;
} RaceRecord;

// What a race is about.
typedef struct RaceRules {
    CandidateKeys keys;
    Path start; // The plain path, with what the keys force.
} RaceRules;

CacheKey race_record_key(const GpuContext *context, const RaceRules *rules);

// A record of nothing.
void race_record_init(RaceRecord *record, const RaceRules *rules);

// Leaves the record alone if the cache has none.
void race_record_load(RaceRecord *record, CacheKey key);
void race_record_save(const RaceRecord *record, CacheKey key);

void race_record_judge(RaceRecord *record, int candidate, Verdict verdict, const char *detail);

CandidateSet race_record_ruled_out(const RaceRecord *record);

// Whether any outcome shows a fault, rather than a path that does not pay.
bool race_record_has_fault(const RaceRecord *record);

// `on` has failed in play, and `safe` has taken over. The race opens again, and starts by finding the
// culprit. `position` may be NULL.
void race_record_suspect(RaceRecord *record, CandidateSet on, CandidateSet safe, const EvalRequest *position);

// One line, such as "one_pass: not faster, 9100 evaluations/s", after `prefix`.
void race_record_report_one(const RaceRecord *record, int candidate, const char *prefix, Notifier lines);

// A line for the starting path and for each candidate that the device offers.
void race_record_report(const RaceRecord *record, const RaceRules *rules, CandidateSet offered,
                        Notifier lines);
