// Chooses the layers that run in int8. A binary search on the card finds how many layers from the top of
// their ranking can be in int8 within the allowed error.
#include <string.h>

#include "backends/gpu/plan/row_shape.h"
#include "backends/gpu/race/steps.h"

static void set_ops(Path *path, const int *ops, int count) {
    memset(path->int8_ops, 0, sizeof path->int8_ops);
    for (int i = 0; i < count; i++)
        path->int8_ops[ops[i] / 8] |= (uint8_t)(1 << ops[i] % 8);
}

static Verdict try_path(Race *race, const Path *path) {
    Pipeline *pipeline = NULL;
    Verdict verdict = race_build(race, path, &pipeline);
    if (pipeline)
        verdict = race_check(race, pipeline, pipeline_full_size(pipeline), REDUCED_BUDGET);
    pipeline_free(pipeline);
    return verdict;
}

// In a convolutional net only the heads could run in int8, which would use up the allowed error and gain
// nothing.
static bool is_mostly_dense(const Net *net) {
    double work = 0;
    for (const NetOp *op = net->ops; op < net->ops + net->op_count; op++)
        if (plan_allows_int8(op))
            work += (double)op->rows * op->inputs * op->outputs;
    return work > 0.25 * net_multiply_adds(net);
}

Verdict choose_int8_layers(Race *race, Path *path) {
    if (!race->int8_count && is_mostly_dense(race->context->net) && !rank_int8_layers(race))
        return VERDICT_UNTRIED;
    const int count = race->int8_count;
    int passed = 0;
    int failed = count + 1;
    Verdict verdict = VERDICT_IDLE;
    // The first trial has all of the layers. Once one has passed, the search stops within 3% of the boundary.
    for (int trying = count; trying > passed && (!passed || failed - passed > count / 32);
         trying = (passed + failed) / 2) {
        set_ops(path, race->int8_ranking, trying);
        verdict = try_path(race, path);
        if (verdict == VERDICT_UNTRIED || verdict == VERDICT_FAILED)
            return verdict;
        if (verdict == VERDICT_FASTER)
            passed = trying;
        else
            failed = trying;
    }
    if (!passed)
        return verdict;
    set_ops(path, race->int8_ranking, passed);
    error_set(&race->detail, "%d of %d layers", passed, count);
    return VERDICT_FASTER;
}
