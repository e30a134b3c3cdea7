#include "backends/net_source.h"

#include <stdio.h>
#include <string.h>

#include "net/built_in.h"
#include "net/discover.h"
#include "net/load.h"
#include "net/synthetic.h"

// As in lc0, "<built in>" is the net that is appended to the program, if one is.
void net_source_locate(NetSource *source, const char *weights) {
    *source = (NetSource){0};
    const bool discovers = !*weights || strcmp(weights, AUTODISCOVER) == 0;
    if (!discovers && strcmp(weights, BUILT_IN_NET) != 0) {
        snprintf(source->path, PATH_SIZE, "%s", weights);
    } else if (!(discovers ? net_discover(source->path) : net_find_embedded(source->path))) {
        snprintf(source->path, PATH_SIZE, BUILT_IN_NET);
        source->is_fallback = discovers;
    }
}

bool net_source_is_built_in(const NetSource *source) {
    return strcmp(source->path, BUILT_IN_NET) == 0;
}

static Net *load(const char *path, HeadChoice heads, Error *error) {
    Text rest = text_of(path);
    char shape[32];
    if (text_strip_prefix(&rest, SYNTHETIC_PREFIX) &&
        text_copy(text_next_part(&rest, '>'), shape, sizeof shape))
        return net_synthesize(shape, error);
    return net_load(path, heads, error);
}

const Net *net_source_load(NetSource *source, KeyList keys, Error *error) {
    Text policy = text_of("vanilla");
    Text value = text_of("winner");
    bool moves_left = true;
    bool with_error = false;
    bool ignores_fields = false;
    char policy_name[32];
    char value_name[32];
    keys_text(keys, "policy_head", &policy);
    keys_text(keys, "value_head", &value);
    if (!text_copy(policy, policy_name, sizeof policy_name) ||
        !text_copy(value, value_name, sizeof value_name)) {
        error_set(error, "no net has a head with so long a name");
        return NULL;
    }
    if (!keys_flag(keys, "mlh", &moves_left, error) || !keys_flag(keys, "error_head", &with_error, error) ||
        !keys_flag(keys, "ignore_unknown_fields", &ignores_fields, error))
        return NULL;
    char heads[sizeof source->heads];
    snprintf(heads, sizeof heads, "%s %s %d %d %d", policy_name, value_name, moves_left, with_error,
             ignores_fields);
    if (!source->net || strcmp(heads, source->heads) != 0) {
        net_free(source->net);
        source->net =
            load(source->path,
                 (HeadChoice){policy_name, value_name, !moves_left, with_error, ignores_fields, 0}, error);
        memcpy(source->heads, heads, sizeof heads);
    }
    return source->net;
}

void net_source_free(NetSource *source) {
    net_free(source->net);
    source->net = NULL;
}
