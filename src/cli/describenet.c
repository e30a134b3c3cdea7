#include <stdio.h>

#include "backends/cpu/cpu.h"
#include "cli/modes.h"

static bool print_precision(Net *net, KeyList keys, Error *error) {
    Backend *cpu =
        backend_start(&cpu_backend, &(BackendConfig){.net = net, .spare_net = net, .keys = keys}, error);
    if (!cpu)
        return false;
    fflush(stdout);
    if (cpu->can_refine)
        notify(STDERR_NOTICES, "calibrating, once for this net");
    backend_settle(cpu, (Notifier){0});
    printf("CPU precision: %s\n", cpu->details);
    backend_close(cpu);
    return true;
}

bool run_describenet(Settings *settings, Error *error) {
    NetSource source;
    KeyTree tree;
    net_source_locate(&source, settings->backend.weights);
    const Net *net = keys_parse(&tree, settings->backend.options, error)
                         ? net_source_load(&source, (KeyList){&tree, 0}, error)
                         : NULL;
    if (net)
        printf("File: %s\n%sMultiply-adds: %.1f million\n", source.path, net->description,
               net_multiply_adds(net) / 1e6);
    const bool ok = net && print_precision(source.net, (KeyList){&tree, 0}, error);
    net_source_free(&source);
    return ok;
}
