// What a bug report needs: the machine, the vendors' libraries, the files in use, and a test of each backend.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/verify.h"
#include "cli/modes.h"
#include "engine/flags.h"
#include "os/allowance.h"
#include "os/cache.h"
#include "simd/isa.h"

static void print_indented(void *context, const char *text) {
    (void)context;
    printf("  %s\n", text);
    fflush(stdout); // If a driver crashes the next step, this much is on record.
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

static void report_libraries(const Settings *settings) {
    KeyTree tree;
    Error error;
    if (!keys_parse(&tree, settings->backend.options, &error))
        keys_parse(&tree, "", &error); // The last section reports it.
    puts("\nLibraries and devices");
    for (int i = 0; backend_at(i); i++)
        if (backend_at(i)->survey)
            backend_at(i)->survey((KeyList){&tree, 0}, LINES);
    backends_report_missing(LINES);
}

static const Net *report_files(const Settings *settings, NetSource *source) {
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
    net_source_locate(source, settings->backend.weights);
    const Net *net = net_source_load(source, NO_KEYS, &error);
    if (net)
        notify(LINES, "Net: %s (%s)", source->path, net->summary);
    else
        notify(LINES, "Net: %s", error.message);
    return net;
}

static void test_backends(const Settings *settings, const Net *net) {
    static Probe probe;
    Error error = {"they need a net"};
    puts("\nSelf-tests, against plain C in fp32");
    if (!net || !probe_record_on_cpu(&probe, net, "isa=c", &error)) {
        notify(LINES, "not run: %s", error.message);
        return;
    }
    for (int i = 0; backend_at(i); i++) {
        if (!backend_at(i)->needs_net)
            continue;
        Backend *backend = open_for_survey(backend_at(i), settings, net, &error);
        Difference worst;
        if (backend && probe_check(&probe, backend, &worst, &error))
            notify(LINES, "%s: ok on %s; the value is off by %.1e and the policy by %.1e",
                   backend_at(i)->name, backend->details, (double)worst.value, (double)worst.policy);
        else
            notify(LINES, "%s: %s", backend_at(i)->name, error.message);
        backend_close(backend);
    }
}

bool run_doctor(Settings *settings, Error *error) {
    print_version();
    report_processor();
    report_libraries(settings);
    NetSource source;
    test_backends(settings, report_files(settings, &source));
    net_source_free(&source);

    puts("\nWith these settings");
    Backend *backend = backend_open(&settings->backend, LINES, error);
    Probe probe;
    const bool can_play = backend && probe_record(&probe, backend, error);
    if (can_play)
        notify(LINES, "The engine can play, on %s.", backend->ops->name);
    else
        notify(LINES, "The engine cannot play: %s", error->message);
    backend_close(backend);
    return can_play;
}
