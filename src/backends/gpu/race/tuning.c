// The two candidates that only choose numbers: the batch size, and the library's algorithm for each product.
#include <string.h>

#include "backends/gpu/race/steps.h"

// The gain that a choice must show. A larger batch must show more, since it searches worse.
static const double ALGORITHM_GAIN = 1.02;
static const double BATCH_GAIN = 1.05;
enum { ALGORITHM_TIMING_MS = 5 };

// A wave is the batch size that just keeps all of the card busy. This times one to four waves, and picks the
// smallest that is nearly as fast as the fastest.
Verdict choose_batch_size(Race *race, Path *path) {
    const int wave = race->context->device->batch_size / 2;
    int sizes[4];
    double rates[COUNT_OF(sizes)];
    double best = 0;
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        sizes[i] = pipeline_batch_size(race->best, (i + 1) * wave);
        if (i && sizes[i] == sizes[i - 1])
            rates[i] = rates[i - 1];
        else
            rates[i] = race_rate(race, race->best, sizes[i]);
        best = MAX(best, rates[i]);
    }
    if (race->is_broken)
        return VERDICT_FAILED;
    int chosen = 0;
    while (chosen < COUNT_OF(sizes) - 1 && rates[chosen] * BATCH_GAIN < best)
        chosen++;
    path->batch_size = sizes[chosen];
    race->record->outcomes[CANDIDATE_WHOLE_WAVES].rate = (float)rates[chosen];
    error_set(&race->detail, "batches of %d", path->batch_size);
    return VERDICT_FASTER;
}

typedef struct TimedProduct {
    Stream *stream;
    GpuProduct product;
    Epilogue epilogue;
} TimedProduct;

static void enqueue_product(const void *context) {
    const TimedProduct *timed = context;
    Epilogue epilogue = timed->epilogue;
    timed->stream->device->ops->multiply(timed->stream, &timed->product, &epilogue);
}

// Times each of the library's algorithms for one command. The commands before it have run, so it reads real
// numbers, and it overwrites none of its inputs.
static int fastest_algorithm(Race *race, int index, int size) {
    TimedProduct timed = {.stream = race->context->streams[0]};
    timed.product = pipeline_product(race->best, 0, index, size, &timed.epilogue);
    const int count =
        race->context->device->ops->count_algorithms(timed.stream, &timed.product, &timed.epilogue);
    int best = 0;
    double best_time = 0;
    for (int i = 0; i < count && count > 1 && !race->is_broken; i++) {
        timed.product.algorithm = i;
        enqueue_product(&timed); // The first call loads its code.
        const double time = trial_time_work(&race->trial, race->context, (Work){enqueue_product, &timed},
                                            ALGORITHM_TIMING_MS, &race->detail);
        race->is_broken = time == 0;
        if (!i || time * ALGORITHM_GAIN < best_time) {
            best = i;
            best_time = time;
        }
    }
    return best;
}

Verdict choose_algorithms(Race *race, Path *path) {
    const Plan *plan = &race->best->plan;
    const int size = pipeline_full_size(race->best);
    race->is_broken = !trial_fill(&race->trial, race->best, size, &race->detail);
    memset(path->algorithms, 0, sizeof path->algorithms);
    int shapes = 0;
    int changed = 0;
    for (int index = 0; index < plan->count && !race->is_broken; index++) {
        const Command *command = &plan->commands[index];
        if (command->kind == COMMAND_PRODUCT && command->shape == shapes && shapes < MAX_TIMED_SHAPES) {
            path->algorithms[shapes] = (uint8_t)fastest_algorithm(race, index, size);
            changed += path->algorithms[shapes++] != 0;
        }
        pipeline_enqueue_command(race->best, 0, index, size);
    }
    if (race->is_broken)
        return VERDICT_FAILED;
    error_set(&race->detail, "%d of %d products leave the library's first choice", changed, shapes);
    return changed ? VERDICT_FASTER : VERDICT_SLOWER;
}
