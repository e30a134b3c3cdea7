#include <stdio.h>

#include "cli/modes.h"

bool run_describenet(Settings *settings, Error *error) {
    NetSource source;
    const char *path = source.path;
    if (!net_source_locate(&source, settings->backend.weights))
        return FAIL(error, "no net was found; name one with --weights");
    Net *net = net_load(path, (HeadChoice){0}, error);
    if (!net)
        return false;
    printf("File: %s\n%sMultiply-adds: %.1f million\n", path, net->description, net_multiply_adds(net) / 1e6);
    net_free(net);
    return true;
}
