// The trainer's kernels are compiled for the machine that runs them, so the compiler's own vectors will do.
#pragma once

enum { LANES = 8 };
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
