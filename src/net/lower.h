// From the weights of an lc0 file to a list of ops.
#pragma once

#include "net/net.h"
#include "weights.pb-c.h"

// It uses up the message's tensors, which may only be freed afterwards.
Net *net_lower(const Pb__Net *file, uint64_t file_hash, HeadChoice heads, Error *error);
