// The nets mode: well-known nets, and downloading them.
#include <stdio.h>
#include <string.h>

#include "cli/isolate.h"
#include "cli/modes.h"
#include "net/discover.h"
#include "net/fetch.h"
#include "options/options.h"

#define LEELA(file) "https://storage.lczero.org/files/networks-contrib/" file ".pb.gz"
#define MAIA(elo)                                                                                            \
    {                                                                                                        \
        "maia-" #elo, "https://github.com/CSSLab/maia-chess/releases/download/v1.0/maia-" #elo ".pb.gz",     \
            "1.3", "Plays like a person rated " #elo ", with NodesLimit 1", 0, 0                             \
    }

typedef struct KnownNet {
    const char *name, *url, *megabytes, *use;
    // The net suits a GPU that has at least this much memory, and evaluates a net of t1's shape at least this
    // many times a second.
    int gpu_gigabytes, t1_rate; // A rate of 0 is never chosen for a GPU.
} KnownNet;

// The first is the choice if no other suits. The rates follow from each net's multiply-adds, such that it
// would run at about 1,000 evaluations a second. Memory is rounded down, so a card that is sold as 4 GB has
// 3.
static const KnownNet NETS[] = {
    {"t1", LEELA("t1-256x10-distilled-swa-2432500"), "30-40", "For a CPU or a small GPU", 0, 0},
    {"t3", LEELA("t3-512x15x16h-distill-swa-2767500"), "150", "For a GPU", 1, 4000},
    {"bt3", LEELA("BT3-768x15x24h-swa-2790000"), "190", "For a GPU", 3, 7000},
    {"bt4", LEELA("BT4-1024x15x32h-swa-6147500-policytune-332"), "365", "For a large GPU", 3, 13000},
    MAIA(1100),
    MAIA(1200),
    MAIA(1300),
    MAIA(1400),
    MAIA(1500),
    MAIA(1600),
    MAIA(1700),
    MAIA(1800),
    MAIA(1900),
};
// clang-format on

// Sends one line: the GPU's memory in gigabytes, and its evaluations per second. It sends none if the CPU
// would play.
bool measure_gpu_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    (void)argument;
    const BackendOps *ops = first_gpu_backend();
    if (!ops)
        return true;
    const int gigabytes = (int)(ops->gpu_memory(ops) >> 30);
    notify(STDERR_NOTICES, "timing the GPU");
    Backend *backend = backend_open(&settings->backend, SIGNS_OF_LIFE, error);
    if (backend && backend->measured_rate > 0)
        notify(lines, "%d %.0f", gigabytes, backend->measured_rate);
    backend_close(backend);
    return backend != NULL;
}

static void choose_net(void *context, const char *line) {
    const KnownNet **choice = context;
    int64_t gigabytes = 0;
    int64_t rate = 0;
    text_to_integer(text_next_word(&line), &gigabytes);
    text_to_integer(text_next_word(&line), &rate);
    for (const KnownNet *net = NETS; net < NETS + COUNT_OF(NETS); net++)
        if (net->t1_rate && gigabytes >= net->gpu_gigabytes && rate >= net->t1_rate)
            *choice = net;
}

// The GPU is timed, because memory says little of speed: an integrated GPU may report all of the system's.
static const KnownNet *net_for_this_machine(void) {
    static Settings settings;
    settings_init(&settings);
    text_copy(text_of(SYNTHETIC_NET("t1")), settings.backend.weights, sizeof settings.backend.weights);
    const KnownNet *choice = NETS;
    Error error;
    if (run_isolated("measure-gpu", "", &settings, BACKEND_SILENCE_SECONDS, (Notifier){choose_net, &choice},
                     &error) != TASK_DONE)
        notify(STDERR_NOTICES, "the GPU cannot be timed, so the choice is for the CPU: %s", error.message);
    return choice;
}

static void list_nets(void) {
    const KnownNet *choice = net_for_this_machine();
    printf("  %-10s %6s  %s\n", "Name", "MB", "Use");
    for (const KnownNet *net = NETS; net < NETS + COUNT_OF(NETS); net++)
        printf("%c %-10s %6s  %s\n", net == choice ? '*' : ' ', net->name, net->megabytes, net->use);
    printf("\n* suits this machine: leeward nets get %s\n", choice->name);
}

// A net goes by its short name or its file's.
static const char *url_of(const char *argument) {
    Text text = text_of(argument);
    if (text_strip_prefix(&text, "http://") || text_strip_prefix(&text, "https://"))
        return argument;
    for (const KnownNet *net = NETS; net < NETS + COUNT_OF(NETS); net++) {
        const char *file = path_name(net->url);
        if (text_is_any_case(text, net->name) || text_is_any_case(text, file) ||
            text_is_any_case(text_between(file, strchr(file, '.')), argument))
            return net->url;
    }
    return NULL;
}

static bool get_net(const char *argument, Error *error) {
    const char *url = argument ? url_of(argument) : net_for_this_machine()->url;
    char path[PATH_SIZE];
    char found[PATH_SIZE];
    if (!url)
        return FAIL(error, "'%s' is neither an http or https address nor a name from: leeward nets list",
                    argument);
    notify(STDERR_NOTICES, "getting %s", url);
    if (!net_fetch(url, path, STDERR_NOTICES, error))
        return false;
    puts(path);
    if (!net_discover(found))
        notify(STDERR_NOTICES, "it is too small to be found unasked; set WeightsFile to it");
    else if (strcmp(found, path) != 0)
        notify(STDERR_NOTICES, "the engine finds %s first; set WeightsFile to use the new one", found);
    else
        notify(STDERR_NOTICES, "the engine now plays with it, unless WeightsFile names another");
    return true;
}

bool run_nets(char **arguments, int count, Notifier notices, Error *error) {
    (void)notices;
    if (count == 0 || (count == 1 && strcmp(arguments[0], "list") == 0)) {
        list_nets();
        return true;
    }
    // For a shell's completion, which cannot wait for the GPU to be timed.
    if (count == 1 && strcmp(arguments[0], "names") == 0) {
        for (const KnownNet *net = NETS; net < NETS + COUNT_OF(NETS); net++)
            puts(net->name);
        return true;
    }
    if (count <= 2 && strcmp(arguments[0], "get") == 0)
        return get_net(count == 2 ? arguments[1] : NULL, error);
    return FAIL(error, "usage: leeward nets list, or leeward nets get [NAME | URL]");
}
