// The ceiling for a net's speed: its products through the vendor's library, with nothing between or after
// them.
#include "backends/gpu/gpu.h"

enum { TIMING_MS = 500 };

typedef struct BarePass {
    const Pipeline *pipeline;
    int size;
    DeviceMemory spare;
} BarePass;

static void enqueue_products(const void *context) {
    const BarePass *pass = context;
    const Plan *plan = &pass->pipeline->plan;
    Stream *stream = pass->pipeline->context->streams[0];
    for (int index = 0; index < plan->count; index++) {
        if (plan->commands[index].kind != COMMAND_PRODUCT)
            continue;
        GpuProduct product = pipeline_product(pass->pipeline, 0, index, pass->size, &(Epilogue){0});
        product.out = pass->spare;
        stream->device->ops->multiply(stream, &product, &(Epilogue){0});
    }
}

// Every product writes to a spare buffer, so that their inputs keep the numbers of a real batch.
static double time_products(Gpu *gpu, Pipeline *pipeline, Error *error) {
    Device *device = gpu->context.device;
    BarePass pass = {.pipeline = pipeline, .size = pipeline_full_size(pipeline)};
    const size_t largest = plan_largest_slot(&pipeline->plan);
    if (!trial_fill(&gpu->trial, pipeline, pass.size, error) ||
        !device->ops->allocate(device, largest * (size_t)pass.size, NULL, &pass.spare, error))
        return 0;
    enqueue_products(&pass); // A warm-up: the library has not seen some of them without their epilogue.
    const double milliseconds =
        trial_time_work(&gpu->trial, &gpu->context, (Work){enqueue_products, &pass}, TIMING_MS, error);
    device->ops->drain(gpu->context.streams[0]);
    device->ops->release(device, pass.spare);
    return milliseconds > 0 ? 1000 * pass.size / milliseconds : 0;
}

double gpu_bare_product_rate(Gpu *gpu, Error *error) {
    const Path playing = gpu->pipeline->path;
    const CandidateRules rules = gpu->context.device->candidates;
    Path path = playing;
    path.on &= ONLY(CANDIDATE_FP16) | ONLY(CANDIDATE_HALF_SUMS) | ONLY(CANDIDATE_PEDANTIC);
    if (rules.library_sums_in_half && !path_has(&path, CANDIDATE_HALF_SUMS))
        path.on = 0;
    double rate = 0;
    if (gpu_switch(gpu, &path, error))
        rate = time_products(gpu, gpu->pipeline, error);
    Error ignored; // The first failure is the one to report.
    if (!gpu_switch(gpu, &playing, rate > 0 ? error : &ignored))
        return 0;
    return rate;
}
