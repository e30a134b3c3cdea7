// The simulated-gpu backend. A thread of its own plays the device: it takes the batches in the order of their
// submission, has the child evaluate each, and holds the results back until the batch's time is up.
// With a virtual clock, it holds nothing back, and waiting for a batch moves that clock on to the batch's
// end.
#include <stdlib.h>

#include "backends/compose/children.h"
#include "backends/compose/compose.h"
#include "os/clock.h"

// One lane's batch, from submit() until wait() returns.
typedef struct Submission {
    Batch batch;
    double time, end;
    bool is_done;
    BatchStatus status;
    Error error;
    struct Submission *next;
} Submission;

typedef struct SimulatedGpu {
    Children children;
    double batch_ms, position_ms;
    VirtualClock virtual_clock;
    bool is_virtual;
    Thread device;
    Monitor monitor;   // Guards the rest.
    Submission *queue; // The oldest first. It stays there while the device works on it.
    bool must_end;
    int64_t batches, positions, late_batches;
    double free_time, busy_ms, idle_ms;
} SimulatedGpu;

// The device keeps to its own timetable, so that a thread that wakes late costs the next batch no time.
static void run_batch(SimulatedGpu *self, Submission *submission) {
    const double free_time = self->is_virtual ? self->virtual_clock.device_free : self->free_time;
    const double start = fmax(submission->time, free_time);
    const double cost = self->batch_ms + self->position_ms * submission->batch.count;
    monitor_leave(&self->monitor);
    const double child_start = clock_ms();
    submission->status = children_evaluate(&self->children, 0, 0, &submission->batch, &submission->error);
    const double child_ms = self->is_virtual ? 0 : clock_ms() - child_start;
    const double end = start + fmax(cost, child_ms);
    if (!self->is_virtual && end > clock_ms())
        clock_sleep_ms(end - clock_ms());
    monitor_enter(&self->monitor);
    if (self->batches++ || self->is_virtual)
        self->idle_ms += start - free_time;
    self->positions += submission->batch.count;
    self->late_batches += child_ms > cost;
    self->busy_ms += end - start;
    self->virtual_clock.device_free = self->free_time = submission->end = end;
}

static void run_device(void *context) {
    SimulatedGpu *self = context;
    monitor_enter(&self->monitor);
    while (!self->must_end) {
        Submission *submission = self->queue;
        if (!submission) {
            monitor_wait_until(&self->monitor, CLOCK_NEVER);
            continue;
        }
        run_batch(self, submission);
        self->queue = submission->next;
        submission->is_done = true;
        monitor_wake_all(&self->monitor);
    }
    monitor_leave(&self->monitor);
}

static bool simulated_open(Backend *backend, const BackendConfig *config, Error *error) {
    KeyList lists[MAX_CHILDREN];
    const bool has_children = children_open(backend, config, sizeof(SimulatedGpu), lists, error) != NULL;
    SimulatedGpu *self = backend->state;
    if (!self)
        return false;
    monitor_init(&self->monitor);
    // Our estimate for BT4 on an H100.
    self->batch_ms = 0.9;
    self->position_ms = 0.054;
    backend->batch_size = 256;
    backend->threads = 2;
    backend->uses_cpu = false;
    if (!keys_flag(config->keys, "virtual_clock", &self->is_virtual, error))
        return false;
    backend->virtual_clock = self->is_virtual ? &self->virtual_clock : NULL;
    return has_children && (self->children.count == 1 || FAIL(error, "it takes one child")) &&
           keys_real(config->keys, "batch_ms", 0, 60000, &self->batch_ms, error) &&
           keys_real(config->keys, "position_ms", 0, 1000, &self->position_ms, error) &&
           thread_start(&self->device, run_device, self, error);
}

static void report_use(const Backend *backend) {
    const SimulatedGpu *self = backend->state;
    const double mean = (double)self->positions / (double)self->batches;
    notify(
        self->children.notifier,
        "the simulated GPU ran %lld batches of %.1f positions on average, which is %.1f%% of its batch size, "
        "and was busy %.1f%% of the time; its child was too slow for %lld of them",
        (long long)self->batches, mean, 100 * mean / backend->batch_size,
        100 * self->busy_ms / fmax(self->busy_ms + self->idle_ms, 1e-9), (long long)self->late_batches);
}

static void simulated_close(Backend *backend) {
    SimulatedGpu *self = backend->state;
    if (self) {
        monitor_enter(&self->monitor);
        self->must_end = true;
        monitor_wake_all(&self->monitor);
        monitor_leave(&self->monitor);
        thread_join(&self->device);
        if (self->batches)
            report_use(backend);
        monitor_destroy(&self->monitor);
    }
    children_close(backend);
}

static bool simulated_open_lane(Lane *lane, Error *error) {
    lane->state = malloc(sizeof(Submission));
    return lane->state || FAIL(error, "out of memory");
}

static void simulated_close_lane(Lane *lane) {
    free(lane->state);
}

static bool simulated_submit(Lane *lane, Error *error) {
    (void)error;
    SimulatedGpu *self = lane->backend->state;
    Submission *submission = lane->state;
    *submission =
        (Submission){.batch = lane->batch, .time = self->is_virtual ? self->virtual_clock.now : clock_ms()};
    submission->batch.cancel = NULL; // A device finishes what it has been given.
    monitor_enter(&self->monitor);
    Submission **end = &self->queue;
    while (*end)
        end = &(*end)->next;
    *end = submission;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    return true;
}

static BatchStatus simulated_wait(Lane *lane, Error *error) {
    SimulatedGpu *self = lane->backend->state;
    const Submission *submission = lane->state;
    monitor_enter(&self->monitor);
    while (!submission->is_done)
        monitor_wait_until(&self->monitor, CLOCK_NEVER);
    self->virtual_clock.now = fmax(self->virtual_clock.now, submission->end);
    monitor_leave(&self->monitor);
    if (submission->status == BATCH_FAILED)
        *error = submission->error;
    return submission->status;
}

const BackendOps simulated_gpu_backend = {
    .name = "simulated-gpu",
    WRAPPER_OPS,
    .open = simulated_open,
    .close = simulated_close,
    .open_lane = simulated_open_lane,
    .close_lane = simulated_close_lane,
    .submit = simulated_submit,
    .wait = simulated_wait,
};
