// The engine's working thread. It owns the backend and the graph, and does everything that takes time:
// loading, clearing, and running searches. So the thread that talks to the host is never held up.
#pragma once

#include "engine/search_resources.h"

typedef struct EngineThread EngineThread;

// Failures go to `errors`, and other remarks to `notices`, both from the working thread.
EngineThread *engine_thread_create(Notifier notices, Notifier errors, Error *error);

// Any search must have answered.
void engine_thread_destroy(EngineThread *self);

// Replaces the job that is still waiting, if any. That one's search must have answered.
void engine_thread_submit(EngineThread *self, const Job *job);

// Saves the graph as soon as it can: within a search, or else before the job that is waiting.
void engine_thread_save(EngineThread *self, const char *path);
void engine_thread_await_save(EngineThread *self);

// Where autosaves go. An empty path turns them off.
void engine_thread_set_autosave(EngineThread *self, const char *path);

// Makes an autosave now if those are on, and blocks until all saves are done. Any thread may call it.
void engine_thread_autosave(EngineThread *self);

void engine_thread_await_idle(EngineThread *self);
