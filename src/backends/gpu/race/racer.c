#include "backends/gpu/race/racer.h"

#include <string.h>
#include <unistd.h>

#include "os/clock.h"

// A large net takes a while to load, and so does one of CLBlast's compiles.
enum { SILENCE_SECONDS = 180, POLL_MS = 2, LOCK_POLL_MS = 5, LOCK_PATIENCE_MS = 120000 };

_Static_assert(sizeof WIRE_RECORD + RECORD_TEXT_SIZE <= CHILD_LINE_SIZE, "a record must fit a line");

// Reports a candidate's verdict. If nobody has asked for progress, it reports only faults.
static void announce(const Racer *racer, int candidate) {
    if (racer->progress.emit)
        race_record_report_one(&racer->record, candidate, "", racer->progress);
    else if (racer->record.outcomes[candidate].verdict >= VERDICT_WRONG)
        race_record_report_one(&racer->record, candidate, "WARNING: the GPU's ", racer->notifier);
}

static void drop_candidate_on_trial(Racer *racer, const char *detail) {
    const int candidate = racer->record.on_trial;
    race_record_judge(&racer->record, candidate, VERDICT_CRASHED, detail);
    announce(racer, candidate);
}

static void receive_record(Racer *racer, Text text) {
    const RaceRecord before = racer->record;
    if (!record_from_text(&racer->record, text))
        return;
    race_record_save(&racer->record, racer->key);
    for (int i = 0; i <= STARTING_PATH; i++)
        if (racer->record.outcomes[i].verdict != before.outcomes[i].verdict)
            announce(racer, i);
}

static void receive_line(void *context, const char *line) {
    Racer *racer = context;
    Text rest = text_of(line);
    if (text_is(rest, WIRE_PULSE)) {
        racer->pulses++;
    } else if (text_strip_prefix(&rest, WIRE_RECORD)) {
        receive_record(racer, rest);
    } else if (text_strip_prefix(&rest, WIRE_ENDED)) {
        racer->has_ended = true;
        error_set(&racer->reason, "%.*s", rest.length, rest.start);
    }
}

static void answer_pulses(Racer *racer) {
    for (; racer->answers < racer->pulses; racer->answers++) {
        child_send(racer->child, "");
        if (racer->answers == 0) {
            char text[RECORD_TEXT_SIZE];
            record_to_text(&racer->record, text);
            child_send(racer->child, text);
        }
    }
}

static void give_up(Racer *racer, const char *reason) {
    racer->has_ended = true;
    error_set(&racer->reason, "%s", reason);
}

// Reads the record again once the lock is ours, since another engine may have raced meanwhile. If the record
// has a trial open, that engine was killed, or the machine went down with it. Hosts and clouds kill engines
// all the time, so only a second such end counts against the candidate.
static void take_over_record(Racer *racer) {
    RaceRecord *record = &racer->record;
    race_record_load(record, racer->key);
    if (record->on_trial != NOTHING_ON_TRIAL && ++record->interruptions > 1)
        drop_candidate_on_trial(racer, "the engine has ended twice during its trial");
    record->on_trial = NOTHING_ON_TRIAL;
    racer->has_ended = record->is_complete;
}

static void await_lock(Racer *racer) {
    racer->has_lock = cache_lock(racer->key, &racer->lock);
    if (racer->has_lock) {
        take_over_record(racer);
        return;
    }
    clock_sleep_ms(LOCK_POLL_MS);
    racer->waited_ms += LOCK_POLL_MS;
    if (racer->waited_ms > LOCK_PATIENCE_MS)
        give_up(racer, "another engine is racing them");
}

static void launch(Racer *racer) {
    const char *const arguments[] = {RACE_MODE, racer->backend, racer->options, racer->weights, NULL};
    Error error;
    racer->record.subject = racer->key.hash;
    racer->at_launch = racer->record;
    racer->pulses = racer->answers = 0;
    racer->child = child_start(arguments, SILENCE_SECONDS, (Notifier){receive_line, racer}, &error);
    if (!racer->child)
        give_up(racer, error.message);
}

static bool has_new_verdict(const Racer *racer) {
    for (int i = 0; i <= STARTING_PATH; i++)
        if (racer->record.outcomes[i].verdict != racer->at_launch.outcomes[i].verdict)
            return true;
    return false;
}

// Deals with the end of the racing process. A new one is started only if this one has reached a new verdict,
// so there are at most as many processes as candidates.
static void handle_child_end(Racer *racer, ChildOutcome outcome) {
    Error cause;
    child_explain_death(racer->child, outcome, &cause);
    child_close(racer->child);
    racer->child = NULL;
    if (racer->record.on_trial != NOTHING_ON_TRIAL)
        drop_candidate_on_trial(racer, cause.message);
    race_record_save(&racer->record, racer->key);
    if (!racer->has_ended && !has_new_verdict(racer))
        give_up(racer, cause.message);
}

static void listen_to_child(Racer *racer) {
    const double start = clock_ms();
    ChildOutcome outcome;
    answer_pulses(racer);
    if (child_poll(racer->child, POLL_MS, &outcome))
        handle_child_end(racer, outcome);
    racer->raced_ms += clock_ms() - start;
}

bool racer_run(Racer *racer, const atomic_bool *interrupt) {
    while (racer->child || !racer->has_ended) {
        if (interrupt && *interrupt)
            return false;
        // The time limit applies only between steps, so that a step that hangs is seen as a hang, and not as
        // a slow card.
        if (racer->raced_ms > 1000 * racer->seconds && (!racer->child || racer->pulses > racer->answers)) {
            give_up(racer, "its time is up");
            break;
        }
        if (!racer->has_lock)
            await_lock(racer);
        else if (!racer->child)
            launch(racer);
        else
            listen_to_child(racer);
    }
    racer_stop(racer);
    if (!racer->record.is_complete && racer->reason.message[0])
        notify(racer->notifier,
               "the race of the GPU's fast paths stops short, and goes on at the next start: %s",
               racer->reason.message);
    racer->reason.message[0] = '\0';
    return true;
}

void racer_stop(Racer *racer) {
    racer->has_ended = true;
    if (racer->child) {
        child_close(racer->child);
        racer->child = NULL;
        racer->record.on_trial = NOTHING_ON_TRIAL; // It is not the candidate's fault.
        race_record_save(&racer->record, racer->key);
    }
    if (racer->has_lock && racer->lock >= 0)
        close(racer->lock);
    racer->has_lock = false;
}
