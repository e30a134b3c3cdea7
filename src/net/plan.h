// Places a net's buffers, so that those never in use at the same time share memory and stay in cache.
#pragma once

#include "net/net.h"

// Sets each buffer's offset, a multiple of 16 floats, and the net's activation_size.
void plan_buffers(Net *net);
