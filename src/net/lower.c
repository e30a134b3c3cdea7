#include "net/lower.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "net/architecture.h"
#include "net/describe.h"
#include "net/plan.h"
#include "net/unknown_fields.h"

static bool lower(Net *net, const Pb__Net *file, HeadChoice heads, Error *error) {
    Builder builder = {.net = net, .error = error};
    if (!format_read(file, &builder.format, error))
        return false;
    const char *remedy = "run it as if it had none, add the backend option ignore_unknown_fields=true";
    if (!heads.ignores_unknown_fields && !check_fields_are_known(file, remedy, error))
        return false;
    builder.weights = file->weights;
    net->traits = builder.format.traits;
    net->traits.has_moves_left &= !heads.without_moves_left;

    builder_start(&builder);
    const Flow body = builder.format.is_tower ? build_tower(&builder) : build_attention_body(&builder);
    build_heads(&builder, body, heads);
    if (builder.failed)
        return false;
    plan_buffers(net);
    describe_net(net, file, &builder.format, body.channels);
    return true;
}

Net *net_lower(const Pb__Net *file, uint64_t file_hash, HeadChoice heads, Error *error) {
    Net *net = calloc(1, sizeof *net);
    if (!net)
        error_set(error, "out of memory");
    if (!net || !lower(net, file, heads, error)) {
        net_free(net);
        return NULL;
    }
    char choice[128];
    snprintf(choice, sizeof choice, "%s %s %d%s", heads.policy ? heads.policy : "vanilla",
             heads.value ? heads.value : "winner", net->traits.has_moves_left,
             heads.with_error ? " error" : "");
    net->hash = hash_bytes(file_hash, choice, strlen(choice));
    return net;
}
