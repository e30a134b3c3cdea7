#include <math.h>
#include <string.h>

#include "backends/cpu/cpu.h"
#include "backends/samples.h"
#include "net/synthetic.h"
#include "unit.h"

enum { POSITIONS = 32 };

static Net *synthesize(const char *shape) {
    Error error;
    Net *net = net_synthesize(shape, &error);
    if (!net)
        fail_msg("%s", error.message);
    return net;
}

TEST(synthetic_nets_have_their_shapes_and_distinct_hashes) {
    static const char *const SHAPES[][2] = {{"t1", "256x10x8h transformer"},
                                            {"15x192", "15x192 SE tower"},
                                            {"small-transformer", "64x2x2h transformer"},
                                            {"small-tower", "2x32 SE tower"}};
    uint64_t hashes[COUNT_OF(SHAPES)];
    for (int i = 0; i < COUNT_OF(SHAPES); i++) {
        Net *net = synthesize(SHAPES[i][0]);
        assert_string_equal(net->summary, SHAPES[i][1]);
        assert_true(net->traits.has_wdl && net->traits.has_moves_left);
        hashes[i] = net->hash;
        for (int earlier = 0; earlier < i; earlier++)
            assert_int_not_equal(hashes[earlier], hashes[i]);
        if (i == 0) // As for a file of that shape.
            assert_int_equal(lround(net_multiply_adds(net) / 1e5), 6393);
        net_free(net);
    }
}

TEST(synthetic_net_is_the_same_each_time) {
    Net *first = synthesize("small-transformer");
    Net *second = synthesize("small-transformer");
    assert_int_equal(first->hash, second->hash);
    assert_int_equal(first->tensor_count, second->tensor_count);
    for (int i = 1; i < first->tensor_count; i++)
        assert_memory_equal(first->tensors[i].data, second->tensors[i].data,
                            first->tensors[i].count * sizeof(float));
    net_free(first);
    net_free(second);
}

TEST(synthetic_shape_that_is_unknown_is_refused) {
    Error error;
    assert_null(net_synthesize("bt5", &error));
    assert_non_null(strstr(error.message, "no shape 'bt5'; the shapes are bt4, "));
}

// A value that is stuck, or a flat policy, would let a wrong backend pass a comparison.
static void check_outputs(const Batch *batch) {
    float lowest = 1;
    float highest = -1;
    float odds = 0; // The mean of the best move's prior over that of an average move.
    for (int i = 0; i < batch->count; i++) {
        const EvalResult *result = &batch->results[i];
        const int move_count = batch->requests[i].move_count;
        float priors[MAX_MOVES];
        float best = 0;
        eval_priors(result, move_count, 1, priors);
        for (int move = 0; move < move_count; move++)
            best = fmaxf(best, priors[move]);
        odds += best * (float)move_count / (float)batch->count;
        lowest = fminf(lowest, result->wl);
        highest = fmaxf(highest, result->wl);
        assert_true(fabsf(result->wl) < 0.99F && result->m > 10 && result->m < 150);
    }
    assert_true(highest - lowest > 0.2F);
    assert_true(odds > 2 && odds < 15);
}

TEST(synthetic_outputs_vary_with_the_position) {
    static const char *const SHAPES[] = {"small-transformer", "small-tower"};
    for (int i = 0; i < COUNT_OF(SHAPES); i++) {
        Net *net = synthesize(SHAPES[i]);
        KeyTree tree;
        Error error;
        assert_true(keys_parse(&tree, "precision=fp32", &error));
        Backend *cpu = backend_start(&cpu_backend, &(BackendConfig){.net = net, .keys = {&tree, 0}}, &error);
        assert_non_null(cpu);
        Lane *lane = backend_lane(cpu, 0, POSITIONS, &error);
        assert_true(lane && lane_fill_with_samples(lane, 0, POSITIONS, &error));
        assert_int_equal(lane_evaluate(lane, &error), BATCH_DONE);
        check_outputs(&lane->batch);
        backend_close(cpu);
        net_free(net);
    }
}
