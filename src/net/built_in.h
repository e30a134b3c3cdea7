// Our own small net, built_in.pb.gz, which the build puts into the program.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Stands for the built-in net wherever a path is expected.
#define BUILT_IN_NET "<built in>"

// The built-in net's weight file, not compressed.
extern const uint8_t BUILT_IN_NET_BYTES[];
extern const size_t BUILT_IN_NET_SIZE;
