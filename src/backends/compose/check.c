#include <math.h>
#include <stdlib.h>

#include "backends/compose/children.h"
#include "backends/compose/compose.h"
#include "backends/verify.h"

enum { WORKER, REFERENCE };
enum { DECADES = 8 };

typedef enum { MODE_CHECK, MODE_DISPLAY, MODE_HISTOGRAM, MODE_COUNT } CheckMode;

typedef struct Checker {
    Children children;
    CheckMode mode;
    double frequency, absolute, relative;
    _Atomic int64_t batches;
} Checker;

static bool read_keys(Checker *self, KeyList keys, Error *error) {
    static const char *const MODES[MODE_COUNT] = {"check", "display", "histo"};
    Text mode = text_of(MODES[0]);
    keys_text(keys, "mode", &mode);
    while (self->mode < MODE_COUNT && !text_is(mode, MODES[self->mode]))
        self->mode++;
    self->frequency = 0.2;
    self->absolute = 1e-5;
    self->relative = 1e-4;
    return (self->mode < MODE_COUNT ||
            FAIL(error, "mode must be check, display or histo, not '%.*s'", TEXT_ARGS(mode))) &&
           keys_real(keys, "freq", 0, 1, &self->frequency, error) &&
           keys_real(keys, "atol", 0, 1, &self->absolute, error) &&
           keys_real(keys, "rtol", 0, 1, &self->relative, error);
}

static bool check_open(Backend *backend, const BackendConfig *config, Error *error) {
    KeyList lists[MAX_CHILDREN];
    Checker *self = children_open(backend, config, sizeof(Checker), lists, error);
    if (!self || !read_keys(self, config->keys, error))
        return false;
    backend->batch_size = self->children.at[WORKER].backend->batch_size;
    backend->threads = self->children.at[WORKER].backend->threads;
    if (self->children.count == 1)
        return children_add(backend, config->open_reference(config->opener, lists[WORKER], error), error);
    return self->children.count == 2 || FAIL(error, "it takes two children, the worker and the reference");
}

static bool is_close(const Checker *self, double a, double b) {
    return fabs(a - b) <= fmax(self->absolute, self->relative * fmax(fabs(a), fabs(b)));
}

static bool results_are_close(const Checker *self, const EvalResult *a, const EvalResult *b, int move_count) {
    float priors[2][MAX_MOVES];
    eval_priors(a, move_count, 1, priors[0]);
    eval_priors(b, move_count, 1, priors[1]);
    bool close = is_close(self, a->wl, b->wl) && is_close(self, a->d, b->d);
    for (int i = 0; i < move_count; i++)
        close &= is_close(self, priors[0][i], priors[1][i]);
    return close;
}

static void report(const Checker *self, const Batch *worked, const EvalResult *reference) {
    Difference worst = {0};
    int by_decade[DECADES] = {0};
    bool close = true;
    for (int i = 0; i < worked->count; i++) {
        const int moves = worked->requests[i].move_count;
        const Difference one = result_difference(&worked->results[i], &reference[i], moves);
        worst = (Difference){fmaxf(worst.value, one.value), fmaxf(worst.policy, one.policy)};
        by_decade[(int)CLAMP(-log10f(fmaxf(one.value, one.policy)), 0, DECADES - 1)]++;
        close &= results_are_close(self, &worked->results[i], &reference[i], moves);
    }
    char histogram[256] = "";
    for (int decade = 0; decade < DECADES && self->mode == MODE_HISTOGRAM; decade++)
        text_append(histogram, sizeof histogram, "%s 1e-%d: %d",
                    decade ? "," : "; positions with errors up to", decade, by_decade[decade]);
    if (self->mode != MODE_CHECK || !close)
        notify(self->children.notifier,
               "%s for a batch of %d: the value is off by %.1e and the policy by %.1e at most%s",
               self->mode == MODE_CHECK ? "*** ERROR check failed" : "check", worked->count,
               (double)worst.value, (double)worst.policy, histogram);
}

static BatchStatus check_wait(Lane *lane, Error *error) {
    Checker *self = lane->backend->state;
    Children *children = &self->children;
    const BatchStatus status = children_evaluate(children, WORKER, lane_number(lane), &lane->batch, error);
    const double number = (double)self->batches++;
    const bool is_due = ceil(self->frequency * (number + 1)) > ceil(self->frequency * number);
    if (status != BATCH_DONE || !is_due || children->at[WORKER].is_dropped ||
        children->at[REFERENCE].is_dropped)
        return status;

    Batch again = lane->batch;
    again.results = malloc((size_t)again.capacity * sizeof *again.results);
    if (again.results &&
        child_evaluate(children, REFERENCE, lane_number(lane), &(Batch *){&again}, 1, error) == BATCH_DONE)
        report(self, &lane->batch, again.results);
    free(again.results);
    return status;
}

const BackendOps check_backend = {
    .name = "check",
    WRAPPER_OPS,
    .open = check_open,
    .close = children_close,
    .wait = check_wait,
};
