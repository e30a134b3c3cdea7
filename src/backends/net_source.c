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
        return;
    }
    const bool is_found = discovers ? net_discover(source->path) : net_find_embedded(source->path);
    if (!is_found) {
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
    int format = 0;
    if (!keys_flag(keys, "mlh", &moves_left, error) || !keys_flag(keys, "error_head", &with_error, error) ||
        !keys_flag(keys, "ignore_unknown_fields", &ignores_fields, error) ||
        !keys_integer(keys, "input_format", INPUT_CLASSICAL, INPUT_CANONICAL_V2_ARMAGEDDON, &format, error))
        return NULL;
    if (format && !input_format_exists(format)) {
        error_set(error, "input_format must be 1 to 5, 132 or 133, not %d", format);
        return NULL;
    }
    char heads[sizeof source->heads];
    snprintf(heads, sizeof heads, "%s %s %d %d %d %d", policy_name, value_name, moves_left, with_error,
             ignores_fields, format);
    if (!source->net || strcmp(heads, source->heads) != 0) {
        const HeadChoice choice = {policy_name, value_name,     !moves_left,
                                   with_error,  ignores_fields, (InputFormat)format};
        net_free(source->net);
        source->net = load(source->path, choice, error);
        memcpy(source->heads, heads, sizeof heads);
    }
    return source->net;
}

void net_source_free(NetSource *source) {
    net_free(source->net);
    source->net = NULL;
}

KeyList keys_for_same_net(KeyList keys, KeyTree *kept) {
    static const char *const NAMES[] = {
        "policy_head",  "value_head", "mlh",    "error_head", "ignore_unknown_fields",
        "input_format", "v1temp",     "v2temp", "v2frac",     "blun_pos",
        "blun_neg",     "gpu",        "libdir", "plugins",
    };
    *kept = *NO_KEYS.tree;
    Text value;
    for (int i = 0; i < COUNT_OF(NAMES); i++)
        if (keys_text(keys, NAMES[i], &value))
            kept->items[kept->count++] = (KeyItem){.name = text_of(NAMES[i]), .value = value};
    return (KeyList){kept, 0};
}
