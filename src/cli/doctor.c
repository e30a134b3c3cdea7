// What a bug report needs: the machine, the vendors' libraries, the files in use, and a test of each backend.
// Only the tasks, in child processes, load a driver.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/onnx/onnx.h"
#include "backends/verify.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "cli/survey.h"
#include "options/flags.h"
#include "os/cache.h"
#include "os/resources.h"
#include "simd/isa.h"

static void report_processor(void) {
    char sets[128] = "";
    for (Isa isa = ISA_C; isa < ISA_COUNT; isa++)
        if (isa_is_supported(isa))
            text_append(sets, sizeof sets, " %s", isa_name(isa));
    puts("\nProcessor");
    notify(INDENTED_LINES, "Instruction sets:%s", sets);
    notify(INDENTED_LINES, "Cores allowed: %d", allowed_cores());
}

static const char *state_of_folder(const char *path) {
    if (access(path, F_OK) != 0)
        return " (not made yet)";
    return access(path, W_OK) != 0 ? " (read-only)" : "";
}

typedef enum { NET_UNREADABLE, NET_WITH_OPS, NET_ONNX } NetKind;

static NetKind report_files(const Settings *settings) {
    NetSource source;
    char path[PATH_SIZE];
    Error error;
    puts("\nFiles");
    notify(INDENTED_LINES, "Config: %s", config_find(settings, path) ? path : "none");
    if (cache_folder(path))
        notify(INDENTED_LINES, "Cache: %s%s", path, state_of_folder(path));
    else
        notify(INDENTED_LINES, "Cache: none; set %s", path_user_variables(FOLDERS_CACHE));
    net_source_locate(&source, settings->backend.weights);
    const Net *net = net_source_load(&source, NO_KEYS, &error);
    if (!net) {
        notify(INDENTED_LINES, "Net: %s", error.message);
        return NET_UNREADABLE;
    }
    notify(INDENTED_LINES, "Net: %s (%s)", source.path, net->summary);
    const NetKind kind = net->onnx ? NET_ONNX : NET_WITH_OPS;
    net_source_free(&source);
    return kind;
}

static bool record_expected(Probe *probe, const Net *net, const Settings *settings, Error *error) {
    if (!net->onnx)
        return probe_record_on_cpu(probe, net, "isa=c", error);
    KeyTree given;
    KeyTree kept;
    const BackendConfig config = {.net = net,
                                  .keys = keys_for_same_net(survey_keys(settings, &given), &kept)};
    Backend *cpu = backend_start(&onnx_backends[PROVIDER_CPU], &config, error);
    const bool ok = cpu && probe_record(probe, cpu, error);
    backend_close(cpu);
    return ok;
}

bool test_backend_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    static Probe probe;
    NetSource source;
    Difference worst;
    Backend *backend = open_for_survey(name, settings, false, &source, error);
    const bool ok = backend && record_expected(&probe, source.net, settings, error) &&
                    probe_check(&probe, backend, &worst, error);
    if (ok)
        notify(lines, "%s: ok on %s; the value is off by %.1e and the policy by %.1e", name, backend->details,
               (double)worst.value, (double)worst.policy);
    backend_close(backend);
    net_source_free(&source);
    return ok;
}

static void test_backends(const Settings *settings, NetKind net) {
    Error error;
    printf("\nSelf-tests, against %s\n", net == NET_ONNX ? "ONNX Runtime on the CPU" : "plain C in fp32");
    if (net == NET_UNREADABLE) {
        notify(INDENTED_LINES, "not run: they need a net");
        return;
    }
    bool has_tried = false;
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        if (!is_worth_trying(ops, net == NET_ONNX, settings))
            continue;
        has_tried = true;
        if (run_isolated("test-backend", ops->name, settings, BACKEND_SILENCE_SECONDS, INDENTED_LINES,
                         &error) != TASK_DONE)
            notify(INDENTED_LINES, "%s: %s", ops->name, error.message);
    }
    if (!has_tried)
        notify(INDENTED_LINES, "not run: this net needs ONNX Runtime");
}

bool test_settings_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    (void)argument;
    static Probe probe;
    Backend *backend = backend_open(&settings->backend, lines, error);
    if (backend && backend->refines_slowly) {
        finish_race(backend, lines);
        backend_report(backend, lines);
    }
    const bool can_play = backend && probe_record(&probe, backend, error);
    const BackendOps *ops = backend ? backend->ops : NULL;
    backend_close(backend); // A driver may still crash here.
    if (can_play)
        notify(lines, "The engine can play, on %s.", ops->name);
    return can_play;
}

bool run_doctor(Settings *settings, Error *error) {
    print_version();
    report_processor();
    report_libraries(settings);
    test_backends(settings, report_files(settings));

    puts("\nWith these settings");
    if (run_isolated("test-settings", "", settings, BACKEND_SILENCE_SECONDS, INDENTED_LINES, error) ==
        TASK_DONE)
        return true;
    notify(INDENTED_LINES, "The engine cannot play: %s", error->message);
    return false;
}
