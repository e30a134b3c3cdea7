// The net that backends are opened with. It is read when the first one needs it, and again only for one
// whose keys choose other heads.
#pragma once

#include "base/keys.h"
#include "net/net.h"
#include "os/paths.h"

#define AUTODISCOVER "<autodiscover>"

// In place of a path, SYNTHETIC_NET("t1") stands for the net that net_synthesize() makes of that shape.
#define SYNTHETIC_PREFIX "<random "
#define SYNTHETIC_NET(shape) SYNTHETIC_PREFIX shape ">"

typedef struct NetSource {
    char path[PATH_SIZE];
    bool is_fallback; // Discovery found none, so it is the built-in net.
    Net *net;
    char heads[96]; // The keys that `net` was loaded with, as text to compare.
} NetSource;

// `weights` is the option's value: a path, a request for discovery, or one for the net within the program.
void net_source_locate(NetSource *source, const char *weights);

bool net_source_is_built_in(const NetSource *source);

// The net with the heads that the keys choose. It is valid until the next call.
const Net *net_source_load(NetSource *source, KeyList keys, Error *error);
void net_source_free(NetSource *source);

// Copies into `kept` only the keys that say what the net computes and where libraries and devices are. The
// others are meant for one backend, and another may refuse them. There is room for more items afterwards.
KeyList keys_for_same_net(KeyList keys, KeyTree *kept);
