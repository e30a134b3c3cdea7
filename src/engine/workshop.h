// The engine's working thread. It owns the backend and the graph, and does everything that takes time:
// loading, clearing, and running searches. So the thread that talks to the host is never held up.
#pragma once

#include "engine/kit.h"

typedef struct Workshop Workshop;

// Failures go to `errors`, and other remarks to `notices`, both from the working thread.
Workshop *workshop_create(Notifier notices, Notifier errors, Error *error);

// Any search must have answered.
void workshop_destroy(Workshop *workshop);

// Replaces the job that is still waiting, if any. That one's search must have answered.
void workshop_submit(Workshop *workshop, const Job *job);

// Saves the graph as soon as it can: within a search, or else before the job that is waiting.
void workshop_save(Workshop *workshop, const char *path);
void workshop_await_save(Workshop *workshop);

// Where autosaves go. An empty path turns them off.
void workshop_set_autosave(Workshop *workshop, const char *path);

// Makes one now if they are on, and blocks until all saves are done. Any thread may call it.
void workshop_autosave(Workshop *workshop);

void workshop_await_idle(Workshop *workshop);
