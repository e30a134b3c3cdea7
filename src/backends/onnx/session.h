// A session is a model as the runtime has prepared it for one provider.
#pragma once

#include "backends/onnx/setup.h"

// Where the runtime has put a session's nodes. It gives the CPU whatever a provider cannot take.
typedef struct Placement {
    bool is_known;
    int own_nodes;       // On the provider. One that compiles counts all that it has fused as one.
    char elsewhere[128]; // Such as "3 nodes on CPU". Empty if there are none.
} Placement;

// For that step, counted from 0. It fails if the provider takes none of the nodes.
OrtSession *session_create(const OnnxSetup *setup, int step, Placement *placement, Error *error);

// Loads the provider and its libraries without a model, and describes its card in the setup.
bool session_try_provider(OnnxSetup *setup, Error *error);
