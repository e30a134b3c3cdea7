// The nets mode: well-known nets, and downloading them.
#include <stdio.h>
#include <string.h>

#include "cli/modes.h"
#include "net/discover.h"
#include "net/fetch.h"

#define LEELA(file) "https://storage.lczero.org/files/networks-contrib/" file ".pb.gz"
#define MAIA(elo)                                                                                            \
    {                                                                                                        \
        "maia-" #elo, "https://github.com/CSSLab/maia-chess/releases/download/v1.0/maia-" #elo ".pb.gz",     \
            "1.3", "Plays like a person rated " #elo ", with NodesLimit 1", 0                                \
    }

typedef struct KnownNet {
    const char *name, *url, *megabytes, *use;
    int gpu_gigabytes; // It is the choice for a GPU with at least this much memory. 0 is never.
} KnownNet;

// The first is the choice where no other is. A card's memory stands in for its speed, and a card of "8 GB"
// has 7.
// clang-format off
static const KnownNet NETS[] = {
    {"t1", LEELA("t1-256x10-distilled-swa-2432500"), "30-40", "For a CPU or a small GPU", 0},
    {"t3", LEELA("t3-512x15x16h-distill-swa-2767500"), "150", "For a GPU", 5},
    {"bt3", LEELA("BT3-768x15x24h-swa-2790000"), "190", "For a GPU", 9},
    {"bt4", LEELA("BT4-1024x15x32h-swa-6147500-policytune-332"), "365", "For a large GPU", 14},
    MAIA(1100), MAIA(1200), MAIA(1300), MAIA(1400), MAIA(1500), MAIA(1600), MAIA(1700), MAIA(1800), MAIA(1900),
};
// clang-format on

static const KnownNet *net_for_this_machine(void) {
    int64_t memory = 0;
    for (int i = 0; backend_at(i) && !memory; i++)
        memory = backend_at(i)->gpu_memory ? backend_at(i)->gpu_memory(backend_at(i)) : 0;
    const KnownNet *choice = NETS;
    for (const KnownNet *net = NETS; net < NETS + COUNT_OF(NETS); net++)
        choice = net->gpu_gigabytes && memory >> 30 >= net->gpu_gigabytes ? net : choice;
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
    if (count <= 2 && strcmp(arguments[0], "get") == 0)
        return get_net(count == 2 ? arguments[1] : NULL, error);
    return FAIL(error, "usage: leeward nets list, or leeward nets get [NAME | URL]");
}
