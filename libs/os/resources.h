// How much of the machine this process may use, by its affinity mask and its container's limits.
#pragma once

#include "base/common.h"

int allowed_cores(void);

// In bytes.
int64_t allowed_memory(void);
