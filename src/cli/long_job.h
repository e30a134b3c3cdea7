// A large net's calibration and a GPU's race take up to minutes. A job waits for them once it proves long.
#pragma once

#include "backends/backend.h"

typedef struct LongJob {
    Backend *backend;
    int64_t visits; // That have been made or asked for. The job adds to it.
    bool has_settled;
} LongJob;

// True at most once: when the backend can get faster, and the visits take about as long as that does.
static inline bool long_job_should_settle(LongJob *job) {
    const int64_t enough = job->backend->uses_cpu ? 2000 : 1000000;
    if (job->has_settled || !job->backend->can_refine || job->visits < enough)
        return false;
    job->has_settled = true;
    return true;
}
