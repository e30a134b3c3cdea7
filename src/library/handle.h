// What a leeward_engine holds, and how each call on it begins and ends.
#pragma once

#include "engine/engine.h"
#include "engine/search_stream.h"
#include "library/leeward.h"
#include "library/nets.h"
#include "library/notices.h"
#include "os/c_locale.h"

struct leeward_queue {
    leeward_engine *owner;
    SearchStream *stream;
    Game game; // The one that is being put.
    int64_t count;
    leeward_queue *next;
};

// What other threads leave for the one that is in a call. Whoever holds `monitor` owns the rest of it.
typedef struct Inbox {
    Monitor monitor;
    bool is_in_call;
    bool has_failure;
    Error failure;         // The first that the engine has reported during this call.
    SearchStream *awaited; // What leeward_stop() must stop, if a call waits for it.
    bool wants_progress, has_answer;
    Analysis *progress, *answer; // The answer is NULL if the search has failed.
} Inbox;

struct leeward_engine {
    // The thread that is in a call owns these, and lends them to the engine's thread for a task.
    Settings settings;
    Engine *engine;
    Backend *inspector; // NULL until activations are asked for.
    leeward_queue *queues;

    Log *log;
    Notices notices;
    atomic_bool must_stop;
    Inbox inbox;
};

// One call of the API. While it lasts, its thread has the "C" locale and the engine's log.
typedef struct Call {
    leeward_engine *self; // NULL if the call has not begun, or needs no engine.
    Error error;
    leeward_status kind; // What a failure is reported as, unless the error's code says more.
    SavedLocale locale;
    Log *outer_log;
} Call;

// Fails if another call is running. Pauses all queues but `queue`. call_end() follows even a failure.
bool call_begin(Call *call, leeward_engine *self, const leeward_queue *queue);
void call_begin_alone(Call *call); // For a call without an engine.
leeward_status call_end(Call *call, bool ok, leeward_error *error);

// For `return REFUSE(call, LEEWARD_BAD_ARGUMENT, ...)`.
#define REFUSE(call, status, ...) ((call)->kind = (status), FAIL(&(call)->error, __VA_ARGS__))

// Fails if the engine has reported a failure during this call.
bool call_has_held(Call *call);

// Runs `work` on the engine's thread, once the net is loaded. That thread outlives the call, as the parent of
// a GPU's race must.
typedef bool CallWork(Call *call, SearchResources *resources, void *context);
bool call_run(Call *call, CallWork *work, void *context);

// Where the engine reports its failures.
Notifier failure_notifier(leeward_engine *self);

// Skips what a line from a log or a file may start with: UCI's word `position`, or a byte order mark.
const char *position_proper(const char *text);

// `index` is for the message, and is negative for a position that is not one of many.
bool call_parse(Call *call, Game *game, const char *position, int64_t index);
