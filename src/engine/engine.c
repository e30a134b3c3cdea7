#include "engine/engine.h"

#include <stdlib.h>

#include "engine/strength.h"
#include "engine/style.h"
#include "engine/workshop.h"
#include "os/clock.h"
#include "os/resources.h"

struct Engine {
    const Settings *settings;
    SearchListener listener;
    Notifier errors;
    Workshop *workshop;
    Game game; // Empty after a bad position.
    bool must_clear_graph, is_new_game, has_prepared;
    int most_megabytes; // For the graph, under RamLimitMb.
    TimeBank bank;
    int promised_mate;
    Search *search;
    bool is_on_clock; // Whether that search is. If so, it has:
    TimeBudget budget;
    TimeBank bank_if_played; // A ponder search that misses leaves the bank as it was.
};

static bool autosaves(const Settings *settings) {
    return settings->graph_file[0] && settings->autosave_seconds;
}

void engine_note_settings(Engine *engine) {
    workshop_set_autosave(engine->workshop, autosaves(engine->settings) ? engine->settings->graph_file : "");
}

void engine_autosave(Engine *engine) {
    workshop_autosave(engine->workshop);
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
        engine->workshop = workshop_create(listener.notifier, errors, error);
    if (engine->workshop) {
        engine_note_settings(engine);
        return engine;
    }
    engine_destroy(engine);
    return NULL;
}

void engine_destroy(Engine *engine) {
    engine_stop(engine);
    if (engine->workshop)
        workshop_destroy(engine->workshop);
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
    workshop_await_save(engine->workshop);
    if (!engine->search || search_has_answered(engine->search))
        workshop_await_idle(engine->workshop);
}

// Contempt has its lead from the options that name it.
static bool read_params(const Settings *settings, SearchParams *params, Error *error) {
    *params = settings->search;
    params->contempt.elo_lead = settings->rating_advantage;
    return contempt_lead(settings->contempt, settings->opponent, &params->contempt.elo_lead, error);
}

// `job` has what is particular to it, and gets the rest from the settings.
static void submit(Engine *engine, Job job) {
    const Settings *settings = engine->settings;
    job.backend = settings->backend;
    job.may_take_less = settings->ram_limit_megabytes > 0;
    job.graph_megabytes = job.may_take_less ? MIN(settings->ram_limit_megabytes, engine->most_megabytes)
                                            : settings->hash_megabytes;
    job.resumes = autosaves(settings);
    Error never; // The option was checked when it was set.
    read_params(settings, &job.params, &never);
    job.clears_graph = engine->must_clear_graph;
    job.starts_game = engine->is_new_game;
    job.waits_for_calibration = settings->waits_for_calibration;
    memcpy(job.tablebases, settings->syzygy_paths, PATH_SIZE);
    memcpy(job.graph_file, settings->graph_file, PATH_SIZE);
    workshop_submit(engine->workshop, &job);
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
    workshop_save(engine->workshop, engine->settings->graph_file);
    return true;
}

bool engine_load_graph(Engine *engine, Error *error) {
    if (!has_graph_file(engine, error))
        return false;
    engine_stop(engine);
    submit(engine, (Job){.loads_graph = true});
    workshop_await_idle(engine->workshop);
    return true;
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
    // With no measure of work to fulfil, a forced move may as well be played at once.
    TimeBudget budget = {
        .target = CLOCK_NEVER, .latest = CLOCK_NEVER, .may_end_early = !request->limits.nodes};
    TimePolicy policy;
    Error never; // The option was checked when it was set.
    // A host that sends only the other side's clock still expects an answer.
    const bool has_other_limit = request->has_movetime || request->limits.nodes || request->limits.depth;
    const Color side =
        request->has_clock[position->side] || has_other_limit ? position->side : opponent_of(position->side);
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
    }
    return budget;
}

void engine_go(Engine *engine, const GoRequest *request) {
    engine_stop(engine);
    const Settings *settings = engine->settings;
    Error error = {"there is no position to search: the last one was refused"};
    SearchParams params;
    SearchLimits limits = request->limits;
    const bool is_weakened = settings->limits_strength && !limits.infinite && !limits.mate;
    const bool is_isolated = is_weakened || settings->style != PLAY_SEARCH;
    if (engine->game.count && read_params(settings, &params, &error)) {
        limits.time = plan_time(engine, request);
        if (settings->nodes_limit && (!limits.nodes || limits.nodes > settings->nodes_limit))
            limits.nodes = settings->nodes_limit;
        if (is_weakened)
            strength_limit(settings->elo, &params, &limits);
        limits.promised_mate = is_isolated ? 0 : engine->promised_mate;
        style_apply(settings->style, game_position(&engine->game), &params, &limits);
        engine->search = search_start(&engine->game, &params, &limits, engine->listener, &error);
    }
    if (engine->search) {
        const bool has_deadline = isfinite(limits.time.target);
        submit(engine, (Job){.search = engine->search,
                             .is_timed = limits.infinite || limits.ponder || has_deadline,
                             .is_isolated = is_isolated,
                             .autosave_seconds =
                                 has_deadline || !autosaves(settings) ? 0 : settings->autosave_seconds});
    } else {
        notify(engine->errors, "%s", error.message);
        engine->listener.answer(engine->listener.context, NULL, ANSWER_FAILED);
    }
}

void engine_ponder_hit(Engine *engine) {
    if (engine->search)
        search_ponder_hit(engine->search);
}
