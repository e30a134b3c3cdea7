#include "backends/gpu/trial.h"

#include "os/clock.h"

// No format that we use is this coarse.
static const NetError COARSEST = {.q = 0.04F, .d = 0.04F, .m = 0.15F, .kl = 0.02F, .worst_q = 0.4F};

enum { TIMING_MS = 100, MOST_TIMINGS = 50 };

bool trial_open(Trial *trial, const GpuContext *context, int positions, Pulse pulse, Error *error) {
    *trial = (Trial){.pulse = pulse};
    return reference_take_samples(&trial->reference, context->net->traits, positions, error) &&
           reference_evaluate(&trial->reference, reference_on_own_cpu(context->net), pulse, error) &&
           transfer_open(&trial->transfer, context, context->max_batch, true, error);
}

void trial_close(Trial *trial) {
    transfer_close(&trial->transfer);
    reference_free(&trial->reference);
}

static bool await(Trial *trial, Error *error) {
    Device *device = trial->transfer.device;
    const bool ok = device->ops->await(device, trial->transfer.port, error);
    if (trial->pulse)
        trial->pulse();
    return ok;
}

static bool evaluate(Trial *trial, const Pipeline *pipeline, int stream, int size, Error *error) {
    const bool is_queued = transfer_submit(&trial->transfer, pipeline, stream, size, error);
    return await(trial, is_queued ? error : &(Error){0}) && is_queued;
}

static void pack_samples(const Trial *trial, int first, int size) {
    const Reference *reference = &trial->reference;
    for (int place = 0; place < size; place++)
        transfer_pack(&trial->transfer, place, &reference->requests[(first + place) % reference->count]);
}

static CheckResult judge(NetError found, NetError limit, bool is_half, int size, Error *error) {
    if (net_error_check(found, is_half ? limit : FULL_LIMIT, size, error))
        return CHECK_PASSED;
    return is_half && net_error_is_within(found, COARSEST) ? CHECK_INEXACT : CHECK_WRONG;
}

// Adds the batch's errors to the sums. False if an output is not finite.
static bool add_errors(const Trial *trial, int first, int size, NetError *sums) {
    const Reference *reference = &trial->reference;
    for (int place = 0; place < size; place++) {
        const int sample = (first + place) % reference->count;
        const int move_count = reference->requests[sample].move_count;
        EvalResult result;
        transfer_unpack(&trial->transfer, place, &result);
        if (!result_is_finite(&result, move_count))
            return false;
        net_error_add(sums, &reference->expected[sample], &result, move_count);
    }
    return true;
}

CheckResult trial_check(Trial *trial, Pipeline *pipeline, int size, NetError limit, Error *error) {
    const int streams = pipeline->context->stream_count;
    const int batches = MAX(divide_up(trial->reference.count, size), streams);
    NetError sums = {0};
    for (int batch = 0; batch < batches; batch++) {
        pack_samples(trial, batch * size, size);
        if (!evaluate(trial, pipeline, batch % streams, size, error))
            return CHECK_BROKEN;
        if (!add_errors(trial, batch * size, size, &sums)) {
            error_set(error, "in batches of %d its output is not finite", size);
            return CHECK_WRONG;
        }
    }
    return judge(net_error_mean(sums, batches * size), limit, path_has(&pipeline->path, CANDIDATE_FP16), size,
                 error);
}

CheckResult trial_check_finite(Trial *trial, Pipeline *pipeline, const EvalRequest *request, Error *error) {
    const int size = pipeline_full_size(pipeline);
    for (int place = 0; place < size; place++)
        transfer_pack(&trial->transfer, place, request);
    if (!evaluate(trial, pipeline, 0, size, error))
        return CHECK_BROKEN;
    for (int place = 0; place < size; place++) {
        EvalResult result;
        transfer_unpack(&trial->transfer, place, &result);
        if (!result_is_finite(&result, request->move_count))
            return CHECK_WRONG;
    }
    return CHECK_PASSED;
}

bool trial_fill(Trial *trial, Pipeline *pipeline, int size, Error *error) {
    pack_samples(trial, 0, size);
    return evaluate(trial, pipeline, 0, size, error);
}

double trial_time_work(Trial *trial, const GpuContext *context, Work work, double least_ms, Error *error) {
    Device *device = context->device;
    Stream *stream = context->streams[0];
    Port *port = trial->transfer.port;
    double fastest = CLOCK_NEVER;
    const double end = clock_ms() + least_ms;
    for (int run = 0; run < MOST_TIMINGS && (!run || clock_ms() < end); run++) {
        device->ops->start_timer(stream, port);
        work.enqueue(work.context);
        device->ops->mark(stream, port);
        if (!await(trial, error) || (stream->failed && !FAIL(error, "%s", stream->error.message)))
            return 0;
        fastest = fmin(fastest, device->ops->elapsed_ms(device, port));
    }
    return fmax(fastest, 1e-6);
}

typedef struct SizedPass {
    const Pipeline *pipeline;
    int size;
} SizedPass;

static void enqueue_sized_pass(const void *context) {
    const SizedPass *pass = context;
    pipeline_enqueue(pass->pipeline, 0, pass->size);
}

// The batch that fills the requests also warms the card up.
double trial_rate(Trial *trial, Pipeline *pipeline, int size, Error *error) {
    if (!trial_fill(trial, pipeline, size, error))
        return 0;
    const Work work = {enqueue_sized_pass, &(SizedPass){pipeline, size}};
    const double milliseconds = trial_time_work(trial, pipeline->context, work, TIMING_MS, error);
    return milliseconds > 0 ? 1000 * size / milliseconds : 0;
}
