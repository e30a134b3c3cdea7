#include "engine/engine.h"

#include <stdlib.h>

#include "engine/engine_thread.h"
#include "engine/search_plan.h"
#include "os/clock.h"
#include "os/resources.h"

struct Engine {
    const Settings *settings;
    SearchListener listener;
    Notifier errors;
    EngineThread *thread;
    Game game; // Empty after a bad position.
    bool must_clear_graph, is_new_game, has_prepared;
    int most_megabytes; // The most that the graph may have when RamLimitMb sets its size.
    TimeBank bank;
    int promised_mate;
    Search *search;
    bool is_on_clock; // Whether `search` runs on a game's clock. The next two count only then.
    TimeBudget budget;
    // Replaces `bank` if the search's move is played, so a ponder miss costs nothing.
    TimeBank bank_if_played;
};

static bool autosaves(const Settings *settings) {
    return settings->graph_file[0] && settings->autosave_seconds;
}

void engine_note_settings(Engine *engine) {
    engine_thread_set_autosave(engine->thread,
                               autosaves(engine->settings) ? engine->settings->graph_file : "");
}

void engine_autosave(Engine *engine) {
    engine_thread_autosave(engine->thread);
}

Engine *engine_create(const Settings *settings, SearchListener listener, Notifier errors, Error *error) {
    Engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        error_set(error, "out of memory");
        return NULL;
    }
    *engine = (Engine){.settings = settings, .listener = listener, .errors = errors};
    engine->most_megabytes = (int)CLAMP(allowed_memory() / 4 * 3 >> 20, 1, MAX_GRAPH_MEGABYTES);
    if (game_parse(&engine->game, "startpos", listener.notifier, error))
        engine->thread = engine_thread_create(listener.notifier, errors, error);
    if (engine->thread) {
        engine_note_settings(engine);
        return engine;
    }
    engine_destroy(engine);
    return NULL;
}

void engine_destroy(Engine *engine) {
    engine_stop(engine);
    if (engine->thread)
        engine_thread_destroy(engine->thread);
    game_free(&engine->game);
    free(engine);
}

static void conclude_search(Engine *engine) {
    const double used = search_await_answer(engine->search);
    if (engine->is_on_clock && used >= 0) {
        engine->bank = engine->bank_if_played;
        time_settle(&engine->bank, engine->budget, used);
    }
    engine->promised_mate = search_solved_mate(engine->search);
    search_release(engine->search);
    engine->search = NULL;
}

void engine_stop(Engine *engine) {
    if (!engine->search)
        return;
    search_stop(engine->search);
    conclude_search(engine);
}

void engine_await_answer(Engine *engine) {
    if (engine->search && !search_is_open_ended(engine->search))
        conclude_search(engine);
}

void engine_await_ready(Engine *engine) {
    if (!engine->has_prepared && autosaves(engine->settings)) // By now the host has set its options.
        engine_prepare(engine);
    engine_thread_await_save(engine->thread);
    if (!engine->search || search_has_answered(engine->search))
        engine_thread_await_idle(engine->thread);
}

// Fills in the rest of the job from the settings, and hands it to the engine's thread.
static void submit(Engine *engine, Job job) {
    const Settings *settings = engine->settings;
    job.backend = settings->backend;
    job.backend.must_play_at_once = !settings->is_benchmark;
    job.may_take_less = settings->ram_limit_megabytes > 0;
    job.graph_megabytes = settings->hash_megabytes;
    if (job.may_take_less)
        job.graph_megabytes = MIN(settings->ram_limit_megabytes, engine->most_megabytes);
    job.resumes = autosaves(settings);
    Error never; // The option was checked when it was set.
    search_params_of(settings, &job.params, &never);
    job.clears_graph = engine->must_clear_graph;
    job.starts_game = engine->is_new_game;
    job.is_benchmark = settings->is_benchmark;
    memcpy(job.tablebases, settings->syzygy_paths, PATH_SIZE);
    memcpy(job.graph_file, settings->graph_file, PATH_SIZE);
    engine_thread_submit(engine->thread, &job);
    engine->must_clear_graph = engine->is_new_game = false;
    engine->has_prepared = true;
}

void engine_prepare(Engine *engine) {
    engine_stop(engine);
    submit(engine, (Job){0});
}

void engine_new_game(Engine *engine) {
    engine_stop(engine);
    engine->is_new_game = true;
    engine->promised_mate = 0;
    engine_prepare(engine);
    engine->bank = (TimeBank){0};
}

static bool has_graph_file(const Engine *engine, Error *error) {
    return engine->settings->graph_file[0] || FAIL(error, "set GraphFile first");
}

bool engine_save_graph(Engine *engine, Error *error) {
    if (!has_graph_file(engine, error))
        return false;
    engine_thread_save(engine->thread, engine->settings->graph_file);
    return true;
}

bool engine_load_graph(Engine *engine, Error *error) {
    if (!has_graph_file(engine, error))
        return false;
    engine_stop(engine);
    submit(engine, (Job){.loads_graph = true});
    engine_thread_await_idle(engine->thread);
    return true;
}

void engine_run_task(Engine *engine, EngineTask task) {
    engine_stop(engine);
    submit(engine, (Job){.task = task});
    engine_thread_await_idle(engine->thread);
}

void engine_forget(Engine *engine) {
    engine->must_clear_graph = true;
    engine->promised_mate = 0;
}

bool engine_set_position(Engine *engine, const char *text, Error *error) {
    engine_prepare(engine);
    return game_parse(&engine->game, text, engine->listener.notifier, error);
}

const Position *engine_position(const Engine *engine) {
    return engine->game.count ? game_position(&engine->game) : NULL;
}

static TimeBudget plan_time(Engine *engine, const GoRequest *request) {
    const Settings *settings = engine->settings;
    const Position *position = game_position(&engine->game);
    // Unless the host has asked for a number of nodes, the search may end early, as when the move is forced.
    TimeBudget budget = {
        .target = CLOCK_NEVER, .latest = CLOCK_NEVER, .may_end_early = !request->limits.nodes};
    TimePolicy policy;
    Error never; // The option was checked when it was set.
    // A host that sends only the other side's clock still expects an answer.
    const bool has_other_limit = request->has_movetime || request->limits.nodes || request->limits.depth;
    Color side = position->side;
    if (!request->has_clock[side] && !has_other_limit)
        side = opponent_of(side);
    engine->is_on_clock = request->has_clock[side] && !request->limits.infinite &&
                          time_policy_parse(settings->time_manager, &policy, (Notifier){0}, &never);
    if (engine->is_on_clock) {
        policy.slowmover *= (double)settings->slowmover;
        engine->bank_if_played = engine->bank;
        budget = time_for_move(&policy, &engine->bank_if_played, request->clocks[side],
                               settings->move_overhead_ms, position->ply);
        engine->budget = budget;
    }
    if (request->has_movetime) {
        const TimeBudget fixed = time_for_movetime(request->movetime, settings->move_overhead_ms);
        if (fixed.target < budget.target)
            budget = fixed;
        budget.most = fmin(budget.most, fixed.target);
    }
    return budget;
}

void engine_go(Engine *engine, const GoRequest *request) {
    engine_stop(engine);
    const Settings *settings = engine->settings;
    Error error = {.message = "there is no position to search: the last one was refused"};
    SearchParams params;
    SearchLimits limits = request->limits;
    const bool is_isolated = search_is_isolated(settings, &limits);
    if (engine->game.count) {
        limits.time = plan_time(engine, request);
        limits.promised_mate = is_isolated ? 0 : engine->promised_mate;
        if (search_plan(settings, game_position(&engine->game), &params, &limits, &error))
            engine->search = search_start(&engine->game, &params, &limits, engine->listener, &error);
    }
    if (engine->search) {
        const bool has_deadline = isfinite(limits.time.target);
        const bool saves_meanwhile = autosaves(settings) && !has_deadline;
        submit(engine, (Job){.search = engine->search,
                             .is_timed = limits.infinite || limits.ponder || has_deadline,
                             .is_isolated = is_isolated,
                             .autosave_seconds = saves_meanwhile ? settings->autosave_seconds : 0});
    } else {
        notify(engine->errors, "%s", error.message);
        engine->listener.answer(engine->listener.context, NULL, ANSWER_FAILED);
    }
}

void engine_ponder_hit(Engine *engine) {
    if (engine->search)
        search_ponder_hit(engine->search);
}
