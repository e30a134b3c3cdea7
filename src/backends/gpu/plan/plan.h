// A net's ops as the commands of one path: launches of our kernels, and products for the vendor's library.
// A plan is only a description, and touches no device.
#pragma once

#include "backends/gpu/plan/commands.h"

// Call plan_free() even after a failure.
bool plan_make(Plan *plan, const Net *net, const Device *device, const Path *path, Error *error);
void plan_free(Plan *plan);

// The size of the largest slot, in bytes for each position of a batch.
size_t plan_largest_slot(const Plan *plan);

// Whether two plans do the same work. A candidate that changes nothing in a net's plan is not worth a trial.
bool plans_are_equal(const Plan *a, const Plan *b);

// How the policy kernel reads a move for that op: one of READ_DENSE, READ_CONVOLUTION and READ_ATTENTION.
int policy_variant_of(const NetOp *op);
