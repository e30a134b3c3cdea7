// What only a C program can do to the library. The Python tests beside this file cover its results.
#include <math.h>
#include <string.h>

#include "library/leeward.h"
#include "os/clock.h"
#include "os/thread.h"
#include "unit.h"

static leeward_engine *open_random(void) {
    const leeward_option options[] = {{"backend", "random"}, {"Threads", "2"}, {"hash", "16"}};
    leeward_engine *engine = NULL;
    assert_int_equal(leeward_open(options, COUNT_OF(options), &engine, NULL), LEEWARD_OK);
    return engine;
}

static void assert_fails(leeward_status status, const leeward_error *error, leeward_status code,
                         const char *words) {
    assert_int_equal(status, code);
    assert_int_equal(error->code, code);
    if (!strstr(error->message, words))
        fail_msg("'%s' lacks '%s'", error->message, words);
}

TEST(library_errors_have_a_code_and_a_message) {
    leeward_error error;
    leeward_engine *engine = NULL;
    assert_fails(leeward_open(&(leeward_option){"cpuct", "x"}, 1, &engine, &error), &error,
                 LEEWARD_BAD_OPTION, "cpuct: 'x'");
    assert_fails(leeward_open(&(leeward_option){"cpuct", NULL}, 1, &engine, &error), &error,
                 LEEWARD_BAD_OPTION, "NULL");
    assert_fails(leeward_open(&(leeward_option){"weights", "absent"}, 1, &engine, &error), &error,
                 LEEWARD_FAILED, "absent");
    assert_null(engine);
    assert_fails(leeward_new_game(NULL, &error), &error, LEEWARD_BAD_ARGUMENT, "NULL");

    engine = open_random();
    const char *const positions[] = {"startpos", "startpos moves e2e5", NULL};
    const leeward_outputs none = {0};
    leeward_result *result = NULL;
    assert_int_equal(leeward_evaluate(engine, positions, 1, &none, NULL), LEEWARD_OK);
    assert_fails(leeward_evaluate(engine, positions, 3, &none, &error), &error, LEEWARD_BAD_POSITION,
                 "index 1: illegal");
    assert_fails(leeward_evaluate(engine, positions + 2, 1, &none, &error), &error, LEEWARD_BAD_POSITION,
                 "NULL");
    assert_fails(leeward_search(engine, "startpos", &(leeward_limits){.movetime_ms = NAN}, NULL, NULL,
                                &result, &error),
                 &error, LEEWARD_BAD_ARGUMENT, "finite");
    assert_fails(leeward_save_graph(engine, "", &error), &error, LEEWARD_BAD_ARGUMENT, "path");
    assert_int_equal(leeward_close(engine), LEEWARD_OK);
}

typedef struct Caller {
    leeward_engine *engine;
    pthread_t thread;
    bool stops_by_call;
    int calls;
} Caller;

static int call_back_in(void *context, const leeward_result *result) {
    Caller *caller = context;
    leeward_result *other = NULL;
    assert_true(pthread_equal(pthread_self(), caller->thread) && result->move_count == 20);
    assert_int_equal(
        leeward_search(caller->engine, "startpos", &(leeward_limits){.nodes = 1}, NULL, NULL, &other, NULL),
        LEEWARD_BUSY);
    assert_int_equal(leeward_close(caller->engine), LEEWARD_BUSY);
    caller->calls++;
    if (caller->stops_by_call)
        leeward_stop(caller->engine);
    return !caller->stops_by_call;
}

TEST(threads_let_a_callback_stop_the_search_and_do_nothing_else) {
    leeward_engine *engine = open_random();
    for (int stops_by_call = 0; stops_by_call < 2; stops_by_call++) {
        Caller caller = {engine, pthread_self(), stops_by_call, 0};
        leeward_result *result = NULL;
        assert_int_equal(
            leeward_search(engine, "startpos", &(leeward_limits){0}, call_back_in, &caller, &result, NULL),
            LEEWARD_OK);
        assert_true(caller.calls == 1 && result->nodes > 0);
        assert_string_equal(result->bestmove, result->moves[0].move);
        leeward_free(result);
    }
    leeward_close(engine);
}

typedef struct Stopper {
    leeward_engine *engine;
    atomic_bool is_done;
} Stopper;

static void keep_stopping(void *context) {
    Stopper *stopper = context;
    while (!stopper->is_done) {
        clock_sleep_ms(5);
        leeward_stop(stopper->engine);
    }
}

TEST(threads_stop_a_search_and_a_queue_from_outside) {
    Stopper stopper = {.engine = open_random()};
    leeward_result *result = NULL;
    leeward_queue *queue = NULL;
    size_t capacity = 0;
    Thread thread;
    assert_int_equal(leeward_queue_open(stopper.engine, 1000000000, &queue, &capacity, NULL), LEEWARD_OK);
    assert_int_equal(leeward_queue_put(queue, "startpos", NULL), LEEWARD_OK);
    assert_true(thread_start(&thread, keep_stopping, &stopper, &(Error){0}));
    assert_int_equal(
        leeward_search(stopper.engine, "startpos", &(leeward_limits){0}, NULL, NULL, &result, NULL),
        LEEWARD_OK);
    assert_int_equal(strlen(result->bestmove), 4);
    leeward_free(result);
    assert_int_equal(leeward_queue_take(queue, &result, NULL), LEEWARD_STOPPED);
    stopper.is_done = true;
    thread_join(&thread);
    leeward_close(stopper.engine); // With the queue still open.
}

TEST(threads_take_turns_between_two_queues_and_searches) {
    leeward_engine *engine = open_random();
    leeward_queue *queues[2];
    leeward_result *result = NULL;
    leeward_error error;
    size_t capacity = 0;
    assert_int_equal(leeward_set(engine, &(leeward_option){"minibatch_size", "4"}, 1, NULL), LEEWARD_OK);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(leeward_queue_open(engine, 50 + i, &queues[i], &capacity, NULL), LEEWARD_OK);
        assert_fails(leeward_queue_take(queues[i], &result, &error), &error, LEEWARD_BAD_ARGUMENT, "empty");
        for (size_t put = 0; put < capacity; put++)
            assert_int_equal(leeward_queue_put(queues[i], "startpos", NULL), LEEWARD_OK);
        assert_fails(leeward_queue_put(queues[i], "startpos", &error), &error, LEEWARD_BAD_ARGUMENT, "full");
    }
    assert_fails(leeward_set(engine, &(leeward_option){"backend", "trivial"}, 1, &error), &error,
                 LEEWARD_BUSY, "cannot change");
    for (size_t taken = 0; taken < 2 * capacity; taken++) {
        assert_int_equal(leeward_queue_take(queues[taken % 2], &result, NULL), LEEWARD_OK);
        assert_int_equal(result->nodes, 50 + taken % 2);
        leeward_free(result);
        assert_int_equal(leeward_search(engine, "startpos", &(leeward_limits){.movetime_ms = 1}, NULL, NULL,
                                        &result, NULL),
                         LEEWARD_OK);
        leeward_free(result);
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(leeward_queue_close(queues[i]), LEEWARD_OK);
    assert_int_equal(leeward_set(engine, &(leeward_option){"backend", "trivial"}, 1, NULL), LEEWARD_OK);
    leeward_close(engine);
}
