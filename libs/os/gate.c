#include "os/gate.h"

#include "os/clock.h"

static void step_in(Gate *gate) {
    while (gate->is_closed)
        monitor_wait_until(&gate->monitor, CLOCK_NEVER);
    gate->inside++;
}

static void step_out(Gate *gate) {
    if (--gate->inside == 1 && gate->is_closed)
        monitor_wake_all(&gate->monitor);
}

void gate_enter(Gate *gate) {
    monitor_enter(&gate->monitor);
    step_in(gate);
    monitor_leave(&gate->monitor);
}

void gate_leave(Gate *gate) {
    monitor_enter(&gate->monitor);
    step_out(gate);
    monitor_leave(&gate->monitor);
}

bool gate_close(Gate *gate) {
    monitor_enter(&gate->monitor);
    const bool is_first = !gate->is_closed;
    if (is_first) {
        gate->is_closed = true;
        while (gate->inside > 1)
            monitor_wait_until(&gate->monitor, CLOCK_NEVER);
    } else {
        step_out(gate);
        step_in(gate);
    }
    monitor_leave(&gate->monitor);
    return is_first;
}

void gate_open(Gate *gate) {
    monitor_enter(&gate->monitor);
    gate->is_closed = false;
    monitor_wake_all(&gate->monitor);
    monitor_leave(&gate->monitor);
}
