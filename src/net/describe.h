// A net in words, for describenet and the line that announces it.
#pragma once

#include "net/format.h"

// Fills the summary and the description of a net that has been built. `channels` is the body's width.
void describe_net(Net *net, const Pb__Net *file, const NetFormat *format, int channels);
