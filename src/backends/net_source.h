// The net that backends are opened with. It is read when the first one needs it, and again only for one
// whose keys choose other heads.
#pragma once

#include "base/keys.h"
#include "net/net.h"
#include "os/paths.h"

#define AUTODISCOVER "<autodiscover>"

// In place of a path, the net of that shape from net_synthesize().
#define SYNTHETIC_PREFIX "<random "
#define SYNTHETIC_NET(shape) SYNTHETIC_PREFIX shape ">"

typedef struct NetSource {
    char path[PATH_SIZE];
    bool is_fallback; // Discovery found none, so it is the built-in net.
    Net *net;
    char heads[96]; // That `net` has.
} NetSource;

// `weights` is the option's value: a path, a request for discovery, or one for the net within the program.
void net_source_locate(NetSource *source, const char *weights);

bool net_source_is_built_in(const NetSource *source);

// Valid until the next call.
const Net *net_source_load(NetSource *source, KeyList keys, Error *error);
void net_source_free(NetSource *source);
