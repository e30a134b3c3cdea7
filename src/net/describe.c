#include "net/describe.h"

#include <ctype.h>

#include "base/text.h"

#define DESCRIBE(net, ...) text_append((net)->description, sizeof(net)->description, __VA_ARGS__)

static const char *const ACTIVATION_NAMES[ACTIVATION_COUNT] = {"none",  "relu", "squared relu", "mish",
                                                               "swish", "selu", "sigmoid",      "tanh"};

static void describe_body(Net *net, const Pb__Weights *weights, const NetFormat *format, int channels) {
    if (format->is_tower) {
        text_append(net->summary, sizeof net->summary, "%zux%d %stower", weights->n_residual, channels,
                    weights->residual[0]->se ? "SE " : "");
        DESCRIBE(net, "Network: %s\nBlocks: %zu\nFilters: %d\n", net->summary, weights->n_residual, channels);
    } else {
        text_append(net->summary, sizeof net->summary, "%dx%zux%uh transformer", channels, weights->n_encoder,
                    weights->headcount);
        DESCRIBE(net, "Network: %s\nEncoders: %zu\nEmbedding size: %d\nAttention heads: %u\n", net->summary,
                 weights->n_encoder, channels, weights->headcount);
        DESCRIBE(net, "Input embedding: %s\n", format->dense_embedding ? "PE_DENSE" : "PE_MAP");
        DESCRIBE(net, "FFN activation: %s\n", ACTIVATION_NAMES[format->ffn_activation]);
        if (weights->encoder[0]->mha->smolgen)
            DESCRIBE(net, "Smolgen activation: %s\n", ACTIVATION_NAMES[format->smolgen_activation]);
    }
    DESCRIBE(net, "Default activation: %s\nInput format: %d\n", ACTIVATION_NAMES[format->activation],
             (int)format->traits.input_format);
}

static void describe_heads(Net *net, const Pb__Weights *weights, const NetFormat *format) {
    static const char *const POLICY_NAMES[] = {NULL, "classical", "convolution", "attention"};
    DESCRIBE(net, "Policy: %s\nValue: %s\nMoves left: %s\n", POLICY_NAMES[format->policy],
             format->traits.has_wdl ? "WDL" : "scalar", format->traits.has_moves_left ? "yes" : "no");
    const Pb__PolicyHeads *policy = weights->policy_heads;
    const Pb__ValueHeads *value = weights->value_heads;
    if (policy)
        DESCRIBE(net, "Policy heads:%s%s%s%s\n", policy->vanilla ? " vanilla" : "",
                 policy->optimistic_st ? " optimistic" : "", policy->soft ? " soft" : "",
                 policy->opponent ? " opponent" : "");
    if (value)
        DESCRIBE(net, "Value heads:%s%s%s\n", value->winner ? " winner" : "", value->q ? " q" : "",
                 value->st ? " st" : "");
}

static void describe_origin(Net *net, const Pb__Net *file) {
    const Pb__EngineVersion *version = file->min_version;
    const Pb__TrainingParams *training = file->training_params;
    if (version)
        DESCRIBE(net, "Minimal lc0 version: %u.%u.%u\n", version->major, version->minor, version->patch);
    if (training && training->has_training_steps)
        DESCRIBE(net, "Training steps: %u\n", training->training_steps);
    if (training && training->has_learning_rate)
        DESCRIBE(net, "Learning rate: %g\n", (double)training->learning_rate);
    if (training && training->has_policy_loss)
        DESCRIBE(net, "Policy loss: %g\nMSE loss: %g\nAccuracy: %g\n", (double)training->policy_loss,
                 (double)training->mse_loss, (double)training->accuracy);
    if (file->license.len) {
        DESCRIBE(net, "License: ");
        for (size_t i = 0; i < MIN(file->license.len, 500); i++)
            DESCRIBE(net, "%c", iscntrl(file->license.data[i]) ? ' ' : file->license.data[i]);
        DESCRIBE(net, "\n");
    }
}

void describe_net(Net *net, const Pb__Net *file, const NetFormat *format, int channels) {
    describe_body(net, file->weights, format, channels);
    describe_heads(net, file->weights, format);
    describe_origin(net, file);
}
