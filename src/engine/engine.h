// The engine as a host sees it: a position, and searches of it that report by callback.
// Call it from one thread. Only the functions that say so block.
#pragma once

#include "engine/search_resources.h"
#include "mcts/time/manager.h"
#include "options/settings.h"

typedef struct Engine Engine;

// What `go` asks for. The first limit that is reached ends the search.
typedef struct GoRequest {
    GameClock clocks[2];
    bool has_clock[2], has_movetime;
    double movetime;
    SearchLimits limits; // Without its time budget, which the engine works out from the fields above.
} GoRequest;

// The engine reads `settings` whenever it starts something, and keeps no pointer into it on other threads.
// The callbacks come from any thread. A failed answer may have a NULL report.
Engine *engine_create(const Settings *settings, SearchListener listener, Notifier errors, Error *error);
void engine_destroy(Engine *engine);

// engine_prepare(), engine_new_game() and engine_set_position() first make a running search answer. They then
// start loading the net, if the settings have changed it.
void engine_prepare(Engine *engine);
void engine_new_game(Engine *engine);

// `text` is as for game_parse(). After a failure there is no position, and searches fail.
bool engine_set_position(Engine *engine, const char *text, Error *error);

// NULL if the last position was refused.
const Position *engine_position(const Engine *engine);

// Makes a running search answer, and blocks until the engine's thread has run the task, or has reported why
// not.
void engine_run_task(Engine *engine, EngineTask task);

// Makes the next search start from an empty graph.
void engine_forget(Engine *engine);

// Saving and loading use the GraphFile option, and report by callback. A running search goes on after a save.
// A load makes it answer, and blocks.
bool engine_save_graph(Engine *engine, Error *error);
bool engine_load_graph(Engine *engine, Error *error);

// Call this after each change of the settings. Most take effect at the next search, but autosave may act
// before that.
void engine_note_settings(Engine *engine);

// With autosave on, it saves what is new, and blocks until that is done. Any thread may call this one.
void engine_autosave(Engine *engine);

// Gives exactly one answer, whatever happens. A running search answers first.
void engine_go(Engine *engine, const GoRequest *request);
void engine_ponder_hit(Engine *engine);

// Blocks for a few milliseconds at most, until a running search has answered.
void engine_stop(Engine *engine);

// Blocks until the search has answered, unless that needs a `stop` or a `ponderhit` first.
void engine_await_answer(Engine *engine);

// Blocks while the graph is being saved; and while a net is being loaded, unless a search is running.
void engine_await_ready(Engine *engine);
