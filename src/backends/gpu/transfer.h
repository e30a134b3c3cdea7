// A batch's way to the device and back.
#pragma once

#include "backends/gpu/pipeline.h"

// Its port holds the requests, and after them the results.
typedef struct Transfer {
    Device *device;
    Port *port;
    int capacity;
    // How the net's policy op reads a move, and the outputs of its value head.
    int policy_variant, value_outputs;
} Transfer;

// Close it even after a failure.
bool transfer_open(Transfer *transfer, const GpuContext *context, int capacity, bool is_timed, Error *error);
void transfer_close(Transfer *transfer);

void transfer_pack(const Transfer *transfer, int place, const EvalRequest *request);

// Queues the first `count` requests, in several passes if they need that, and then the port's mark.
bool transfer_submit(Transfer *transfer, const Pipeline *pipeline, int stream, int count, Error *error);

// Reads one result. The port's mark must have been awaited.
void transfer_unpack(const Transfer *transfer, int place, EvalResult *result);
