#include "os/clock.h"
#include "os/gate.h"
#include "os/helper.h"
#include "unit.h"

enum { THREADS = 4, ROUNDS = 2000 };

typedef struct Visitor {
    Gate *gate;
    atomic_int *inside;
    int turns, crowded_turns;
} Visitor;

static void visit(void *item) {
    Visitor *self = item;
    for (int round = 0; round < ROUNDS; round++) {
        gate_enter(self->gate);
        ++*self->inside;
        clock_sleep_ms(0);
        --*self->inside;
        if (round % 10 == 0 && gate_close(self->gate)) {
            self->turns++;
            self->crowded_turns += *self->inside != 0;
            gate_open(self->gate);
        }
        gate_leave(self->gate);
    }
}

TEST(threads_are_alone_behind_a_closed_gate) {
    Gate gate = {0};
    monitor_init(&gate.monitor);
    atomic_int inside = 0;
    Visitor visitors[THREADS];
    for (int i = 0; i < THREADS; i++)
        visitors[i] = (Visitor){.gate = &gate, .inside = &inside};
    thread_run_each(visit, visitors, sizeof *visitors, THREADS);
    int turns = 0;
    for (int i = 0; i < THREADS; i++) {
        turns += visitors[i].turns;
        assert_int_equal(visitors[i].crowded_turns, 0);
    }
    assert_true(turns >= ROUNDS / 10);
    monitor_destroy(&gate.monitor);
}

static void count_tasks_of_this_thread(void *item) {
    static _Thread_local int tasks;
    *(int *)item = ++tasks;
}

TEST(threads_of_helpers_stay_between_tasks) {
    Helper helpers[THREADS - 1] = {0};
    for (int round = 1; round <= 50; round++) {
        int tasks[THREADS] = {0};
        helpers_run_each(helpers, count_tasks_of_this_thread, tasks, sizeof *tasks, THREADS);
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(tasks[i], round);
    }
    for (int i = 0; i < COUNT_OF(helpers); i++)
        helper_dismiss(&helpers[i]);
}
