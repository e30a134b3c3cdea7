#include "uci/uci.h"

#include <stdio.h>

#include "engine/output.h"
#include "options/options.h"
#include "os/lines.h"
#include "os/log.h"
#include "os/termination.h"
#include "uci/go.h"
#include "uci/info.h"
#include "version.h"

typedef struct Session {
    Settings *settings;
    Engine *engine;
    InfoFormat format;
} Session;

static void advertise(const Settings *settings, const Option *option) {
    static const char *const TYPES[] = {
        [OPTION_FLAG] = "check",   [OPTION_INTEGER] = "spin",  [OPTION_REAL] = "string",
        [OPTION_CHOICE] = "combo", [OPTION_BACKEND] = "combo", [OPTION_TEXT] = "string",
        [OPTION_PATH] = "string",  [OPTION_BUTTON] = "button"};
    char value[PATH_SIZE];
    char range[512] = "";
    option_format(settings, option, value, sizeof value);
    if (option->type == OPTION_INTEGER)
        text_append(range, sizeof range, " min %.0f max %.0f", option->min, option->max);
    for (int i = 0;
         (option->type == OPTION_CHOICE || option->type == OPTION_BACKEND) && option_choice(option, i); i++)
        text_append(range, sizeof range, " var %s", option_choice(option, i));
    output_line("option name %s type %s%s%s%s", option->name, TYPES[option->type],
                option->type == OPTION_BUTTON ? "" : " default ", value, range);
}

static void introduce(const Settings *settings) {
    output_begin_block();
    // Nibbler turns on its Leela mode when it sees "Lc0".
    output_line("id name Leeward " LEEWARD_VERSION " (Lc0-compatible)");
    output_line("id author The Leeward authors");
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->name)
            advertise(settings, option);
    output_line("uciok");
    output_end_block();
}

// The name may hold blanks, and the value anything, the word "value" too.
static bool set_option(Session *session, const char *arguments, Error *error) {
    if (!text_is(text_next_word(&arguments), "name"))
        return FAIL(error, "expected: setoption name NAME value VALUE");
    char name[256] = "";
    for (Text word = text_next_word(&arguments); word.length && !text_is(word, "value");
         word = text_next_word(&arguments))
        text_append(name, sizeof name, "%s%.*s", name[0] ? " " : "", TEXT_ARGS(word));
    const Option *option = option_named(text_of(name));
    if (!option)
        return FAIL(error, "unknown option '%s'", name);
    if (option == option_named(text_of("SaveGraph")))
        return engine_save_graph(session->engine, error);
    if (option == option_named(text_of("LoadGraph")))
        return engine_load_graph(session->engine, error);
    if (option == option_named(text_of("ClearTree")))
        engine_forget(session->engine);
    if (option_set(session->settings, option, text_trim(text_of(arguments)), OUTPUT_NOTICES, error)) {
        engine_note_settings(session->engine);
        return true;
    }
    error_prefix(error, "%s", option->name);
    return false;
}

static void go(Session *session, const char *arguments) {
    const Settings *settings = session->settings;
    const Position *position = engine_position(session->engine);
    engine_stop(session->engine); // A running search reads session->format, which is about to change.
    session->format =
        (InfoFormat){settings->display, settings->search.multi_pv > 1, settings->search.draw_score};
    GoRequest request;
    Error error;
    int perft_depth = -1;
    if (!go_parse(arguments, position, &request, &perft_depth, OUTPUT_NOTICES, &error)) {
        notify(OUTPUT_FAILURES, "%s", error.message);
        info_answer(&session->format, NULL, ANSWER_FAILED);
    } else if (perft_depth >= 0 && position) {
        go_perft(position, perft_depth, settings->display.chess960);
    } else {
        engine_go(session->engine, &request);
    }
}

static bool obey(Session *session, Text command, const char *arguments, Error *error) {
    Engine *engine = session->engine;
    if (text_is(command, "position"))
        return engine_set_position(engine, arguments, error);
    if (text_is(command, "setoption"))
        return set_option(session, arguments, error);
    if (text_is(command, "go")) {
        go(session, arguments);
    } else if (text_is(command, "stop")) {
        engine_stop(engine);
    } else if (text_is(command, "ponderhit")) {
        engine_ponder_hit(engine);
    } else if (text_is(command, "isready")) {
        engine_await_ready(engine);
        output_line("readyok");
    } else if (text_is(command, "ucinewgame")) {
        engine_new_game(engine);
    } else if (text_is(command, "uci")) {
        introduce(session->settings);
    } else if (text_is(command, "wait")) {
        engine_await_answer(engine);
    } else if (!text_is(command, "debug") && !text_is(command, "register")) {
        return FAIL(error, "unknown command '%.*s'", TEXT_ARGS(command));
    }
    return true;
}

static void serve(Session *session, LineReader *input) {
    const char *line = NULL;
    Error error;
    for (LineStatus status;
         !ferror(stdout) && (status = line_reader_next(input, &line, &error)) != LINE_END;) {
        if (status == LINE_READ) {
            LOG(">> ", line);
            const Text command = text_next_word(&line);
            if (text_is(command, "quit"))
                return;
            if (obey(session, command, line, &error))
                continue;
        }
        notify(OUTPUT_ERRORS, "%s", error.message);
    }
}

static void autosave(void *engine) {
    engine_autosave(engine);
}

bool uci_run(Settings *settings, Error *error) {
    LineReader *input = line_reader_open(NULL, error);
    Session session = {.settings = settings};
    const SearchListener listener = {info_progress, info_answer, OUTPUT_NOTICES, &session.format};
    session.engine = input ? engine_create(settings, listener, OUTPUT_FAILURES, error) : NULL;
    const bool ok = session.engine && termination_watch(autosave, session.engine, error);
    if (ok) {
        if (settings->preload)
            engine_prepare(session.engine);
        serve(&session, input);
        engine_stop(session.engine);
        engine_autosave(session.engine);
        termination_unwatch();
    }
    if (session.engine)
        engine_destroy(session.engine);
    line_reader_close(input);
    return ok;
}
