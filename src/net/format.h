// What a weight file's header says, after the fix-ups that older files need.
#pragma once

#include "net/net.h"
#include "weights.pb-c.h"

// The values are those of the file format.
typedef enum { POLICY_CLASSICAL = 1, POLICY_CONVOLUTION = 2, POLICY_ATTENTION = 3 } PolicyFormat;

typedef struct NetFormat {
    NetTraits traits;
    bool is_tower;        // Otherwise an attention body.
    bool dense_embedding; // PE_DENSE, not PE_MAP.
    PolicyFormat policy;
    Activation activation, ffn_activation, smolgen_activation;
} NetFormat;

// Refuses whatever cannot be run. After success, file->weights is present.
bool format_read(const Pb__Net *file, NetFormat *format, Error *error);
