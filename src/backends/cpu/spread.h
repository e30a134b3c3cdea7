// Spreads the work on a large net's matrices over the processor's cores. Much of it is the system handing out
// memory, which they can also do side by side.
#pragma once

#include <stddef.h>

enum { MOST_SPREAD_THREADS = 8 };

// `thread` is below MOST_SPREAD_THREADS, and no two calls that overlap have the same.
typedef void MatrixJob(void *context, int matrix, int thread);

// Does the job for each matrix's number below `count`. `words` is about how much they hold together.
void spread_over_matrices(MatrixJob *job, void *context, int count, size_t words);
