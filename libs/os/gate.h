// A lock that many threads hold at once, and that one of them can turn into its own for a while.
#pragma once

#include "os/thread.h"

typedef struct Gate {
    Monitor monitor; // Guards the rest. Start with it initialised, and the rest zeroed.
    int inside;
    bool is_closed;
} Gate;

void gate_enter(Gate *gate);
void gate_leave(Gate *gate);

// For a thread that is inside. If it returns true, that thread is alone there until it calls gate_open(). If
// false, another thread had the same wish, and has had its turn meanwhile.
bool gate_close(Gate *gate);
void gate_open(Gate *gate);
