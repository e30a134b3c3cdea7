#include "backends/onnx/self_test.h"

#include <stdlib.h>

#include "backends/accuracy.h"

bool evaluator_is_reduced(const OnnxEvaluator *evaluator) {
    return evaluator->setup->provider->kind != PROVIDER_CPU ||
           model_precision(&evaluator->model) != ONNX_FLOAT32;
}

static bool judge(const Batch *batch, const Reference *reference, NetError limit, Error *error) {
    NetError sums = {0};
    for (int i = 0; i < batch->count; i++) {
        const int move_count = batch->requests[i].move_count;
        if (!result_is_finite(&batch->results[i], move_count))
            return FAIL(error, "in batches of %d its output is not finite", batch->count);
        if (reference->expected)
            net_error_add(&sums, &reference->expected[i % reference->count], &batch->results[i], move_count);
    }
    return net_error_check(net_error_mean(sums, batch->count), limit, batch->count, error);
}

static bool test_size(OnnxEvaluator *evaluator, const Reference *reference, int size, Error *error) {
    const Batch batch = {.count = size,
                         .capacity = size,
                         .requests = malloc((size_t)size * sizeof(EvalRequest)),
                         .results = malloc((size_t)size * sizeof(EvalResult))};
    OnnxBuffers buffers = {0};
    bool ok = (batch.requests && batch.results) || FAIL(error, "out of memory");
    for (int i = 0; ok && i < size; i++)
        batch.requests[i] = reference->requests[i % reference->count];
    ok = ok && evaluator_run(evaluator, &buffers, &batch, error) == BATCH_DONE &&
         judge(&batch, reference, evaluator_is_reduced(evaluator) ? START_LIMIT : FULL_LIMIT, error);
    evaluator_release_buffers(evaluator, &buffers);
    free(batch.requests);
    free(batch.results);
    return ok;
}

bool evaluator_self_test(OnnxEvaluator *evaluator, const Reference *reference, Error *error) {
    const OnnxSetup *setup = evaluator->setup;
    bool ok = test_size(evaluator, reference, reference->count, error);
    for (int step = 0; ok && step < setup->steps && setup->provider->kind != PROVIDER_CPU; step++)
        ok = test_size(evaluator, reference,
                       setup->batch ? (step + 1) * setup->batch : evaluator_usual_batch(evaluator), error);
    return ok;
}
