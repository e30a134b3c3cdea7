// From the weights of an lc0 file to a list of ops.
#pragma once

#include "net/net.h"
#include "weights.pb-c.h"

// Builds the net. The data of the message's tensors is lost in doing so: only their sizes may be read
// afterwards.
Net *net_lower(const Pb__Net *file, uint64_t file_hash, HeadChoice heads, Error *error);
