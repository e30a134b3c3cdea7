// What a bug report needs: the machine, the vendors' libraries, the files in use, and a test of each backend.
// Only the tasks, in child processes, load a driver.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/verify.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "engine/flags.h"
#include "os/allowance.h"
#include "os/cache.h"
#include "simd/isa.h"

// A survey only loads libraries and lists devices, but a driver may take many seconds to wake its cards.
enum { SURVEY_SILENCE_SECONDS = 60 };

static void print_indented(void *context, const char *text) {
    (void)context;
    printf("  %s\n", text);
    fflush(stdout); // The next step may take minutes.
}

static const Notifier LINES = {print_indented, NULL};

static void report_processor(void) {
    char sets[128] = "";
    for (Isa isa = ISA_C; isa < ISA_COUNT; isa++)
        if (isa_is_supported(isa))
            text_append(sets, sizeof sets, " %s", isa_name(isa));
    puts("\nProcessor");
    notify(LINES, "Instruction sets:%s", sets);
    notify(LINES, "Cores allowed: %d", allowed_cores());
}

bool survey_libraries_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    KeyTree tree;
    if (!keys_parse(&tree, settings->backend.options, error))
        keys_parse(&tree, "", error); // The last section reports it.
    const BackendOps *ops = backend_named(text_of(name), error);
    if (ops && ops->survey)
        ops->survey((KeyList){&tree, 0}, lines);
    return ops != NULL;
}

static void report_libraries(const Settings *settings) {
    Error error;
    puts("\nLibraries and devices");
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        if (ops->survey && run_isolated("survey-libraries", ops->name, settings, SURVEY_SILENCE_SECONDS,
                                        LINES, &error) != TASK_DONE)
            notify(LINES, "The libraries of %s: %s", ops->name, error.message);
    }
    backends_report_missing(LINES);
}

// Returns whether the net loads.
static bool report_files(const Settings *settings) {
    NetSource source;
    char path[PATH_SIZE];
    Error error;
    puts("\nFiles");
    notify(LINES, "Config: %s", config_find(settings, path) ? path : "none");
    if (cache_folder(path))
        notify(LINES, "Cache: %s%s", path,
               access(path, F_OK)   ? " (not made yet)"
               : access(path, W_OK) ? " (read-only)"
                                    : "");
    else
        notify(LINES, "Cache: none; set %s", path_user_variables(FOLDERS_CACHE));
    net_source_locate(&source, settings->backend.weights);
    const Net *net = net_source_load(&source, NO_KEYS, &error);
    const bool has_net = net != NULL;
    if (has_net)
        notify(LINES, "Net: %s (%s)", source.path, net->summary);
    else
        notify(LINES, "Net: %s", error.message);
    net_source_free(&source);
    return has_net;
}

bool test_backend_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    static Probe probe;
    NetSource source;
    Difference worst;
    Backend *backend = open_for_survey(name, settings, &source, error);
    const bool ok = backend && probe_record_on_cpu(&probe, source.net, "isa=c", error) &&
                    probe_check(&probe, backend, &worst, error);
    if (ok)
        notify(lines, "%s: ok on %s; the value is off by %.1e and the policy by %.1e", name, backend->details,
               (double)worst.value, (double)worst.policy);
    backend_close(backend);
    net_source_free(&source);
    return ok;
}

static void test_backends(const Settings *settings, bool has_net) {
    Error error;
    puts("\nSelf-tests, against plain C in fp32");
    if (!has_net) {
        notify(LINES, "not run: they need a net");
        return;
    }
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        if (ops->needs_net && run_isolated("test-backend", ops->name, settings, BACKEND_SILENCE_SECONDS,
                                           LINES, &error) != TASK_DONE)
            notify(LINES, "%s: %s", ops->name, error.message);
    }
}

bool test_settings_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    (void)argument;
    static Probe probe;
    Backend *backend = backend_open(&settings->backend, lines, error);
    const char *name = backend && probe_record(&probe, backend, error) ? backend->ops->name : NULL;
    backend_close(backend);
    if (name)
        notify(lines, "The engine can play, on %s.", name);
    return name != NULL;
}

bool run_doctor(Settings *settings, Error *error) {
    print_version();
    report_processor();
    report_libraries(settings);
    test_backends(settings, report_files(settings));

    puts("\nWith these settings");
    if (run_isolated("test-settings", "", settings, BACKEND_SILENCE_SECONDS, LINES, error) == TASK_DONE)
        return true;
    notify(LINES, "The engine cannot play: %s", error->message);
    return false;
}
