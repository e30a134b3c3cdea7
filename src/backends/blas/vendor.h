// The BLAS library, opened at run time. accelerate.c implements this on macOS, and openblas.c elsewhere.
#pragma once

#include "backends/cpu/kernels.h"

// Opens the library, and has it compute on the calling thread alone: each search thread calls it, and the
// Threads option must bound them all. `name` is for the line that announces the backend.
bool vendor_open(char *name, size_t size, Error *error);

// Call it once for each vendor_open() that has succeeded. The last call gives a program around the library
// its BLAS threads back.
void vendor_close(void);

// Sends one line, with the library's version or the reason why it does not open.
void vendor_survey(Notifier lines);

// out = in * weights + kept * out, where `kept` is 0 or 1. The bias, skip and activation are the caller's.
void vendor_multiply(const Product *product, float kept);
